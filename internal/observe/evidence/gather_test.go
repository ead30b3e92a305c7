package evidence

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"github.com/syncmend/syncmend/internal/model"
)

func TestGatherJoinsOnlyWhatIsPlainlyOneApp(t *testing.T) {
	var got []string
	for _, e := range Gather([]model.Evidence{
		{App: "api", AppNamespace: "gitops", Cluster: "east", Detailed: true, Recovered: true},
		{App: "api"},
		{App: "shop", Cluster: "west"},
		{App: "shop", AppNamespace: "gitops", Cluster: "west"},
		{App: "shop", AppNamespace: "gitops", Cluster: "east"},
		{App: "shop", AppNamespace: "gitops"},
		{Text: "it is stuck"},
	}) {
		got = append(got, fmt.Sprintf("%s/%s@%s %v", e.AppNamespace, e.App, e.Cluster, e.Recovered))
	}
	want := []string{
		"/@ false", "gitops/shop@east false", "gitops/shop@west false", "gitops/shop@ false", "gitops/api@east true",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q\nwant %q", got, want)
	}
}

func TestGatherIsTheSameInAnyOrder(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for range 200 {
		all := make([]model.Evidence, 8)
		for i := range all {
			all[i] = randomEvidence(random)
			all[i].App = pick(random, "", "shop", "shop", "api")
			all[i].AppNamespace = pick(random, "", "gitops", "team")
		}
		want := Gather(all)
		for range 5 {
			random.Shuffle(len(all), func(i, j int) { all[i], all[j] = all[j], all[i] })
			if got := Gather(all); !reflect.DeepEqual(got, want) {
				t.Fatalf("got %+v\nwant %+v", got, want)
			}
		}
	}
}
