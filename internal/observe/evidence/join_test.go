package evidence

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"github.com/syncmend/syncmend/internal/argo"
	"github.com/syncmend/syncmend/internal/kube"
	"github.com/syncmend/syncmend/internal/model"
)

func secrets(names ...string) []kube.Ref {
	var refs []kube.Ref
	for _, name := range names {
		refs = append(refs, kube.Ref{Kind: "Secret", Name: name})
	}
	return refs
}

func lacking(names ...string) []model.Symptom {
	var symptoms []model.Symptom
	for _, ref := range secrets(names...) {
		symptoms = append(symptoms, model.Symptom{Sign: model.SignNoObject, Topic: "no-secret", Missing: ref})
	}
	return symptoms
}

func TestJoinPrefersTheBetterSource(t *testing.T) {
	alert := model.Evidence{
		App: "shop", Repo: "repo", Sync: argo.OutOfSync, Health: argo.Missing, Phase: argo.Failed, RetriesSpent: true,
		Symptoms: lacking("c"),
	}
	stuck := model.Evidence{
		App: "shop", Detailed: true, Sync: argo.OutOfSync, Health: argo.Progressing, Phase: argo.Running,
		Symptoms: lacking("b", "a"), Live: secrets("db"), OutOfSync: secrets("a", "b"),
	}
	stuckAndAlert := stuck
	stuckAndAlert.Repo = "repo"
	stuckAndAlert.Symptoms = lacking("b", "a", "c")
	healthy := model.Evidence{App: "shop", Detailed: true, Sync: argo.Synced, Health: argo.Healthy, Recovered: true}
	healthyNow := healthy
	healthyNow.Fresh = true
	resolved := model.Evidence{App: "shop", Health: argo.Degraded, Recovered: true}
	older := model.Evidence{App: "shop", Live: secrets("a", "tls"), OutOfSync: secrets("db")}
	stuckAndOlder := stuck
	stuckAndOlder.Live = secrets("db", "tls")

	for name, test := range map[string]struct{ a, b, want model.Evidence }{
		"an Application outranks an alert, which adds its facts": {alert, stuck, stuckAndAlert},
		"a healthy Application ends an alert":                    {alert, healthy, healthy},
		"a resolved alert ends no other":                         {alert, resolved, alert},
		"a resolved alert leaves a healthy app healthy":          {healthy, resolved, healthy},
		"of two saved Applications, the stuck one counts":        {stuck, healthy, stuck},
		"the cluster outranks a saved Application":               {stuck, healthyNow, healthyNow},
		"a lesser source only adds objects":                      {stuck, older, stuckAndOlder},
	} {
		for _, sources := range [][]model.Evidence{{test.a, test.b}, {test.b, test.a}} {
			if got := Join(sources); !reflect.DeepEqual(got, test.want) {
				t.Errorf("%s:\n got %+v\nwant %+v", name, got, test.want)
			}
		}
	}
}

func pick[T any](random *rand.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }

func randomEvidence(random *rand.Rand) model.Evidence {
	names := func() []string { return pick(random, nil, []string{"a"}, []string{"b", "a"}, []string{"c", "d"}) }
	return model.Evidence{
		App:          "shop",
		Text:         pick(random, "", "one", "two"),
		Cluster:      pick(random, "", "east", "west"),
		Revision:     pick(random, "", "aaaaaaa", "bbbbbbb"),
		Paths:        names(),
		Sync:         pick(random, "", argo.Synced, argo.OutOfSync),
		Health:       pick(random, "", argo.Healthy, argo.Missing),
		Phase:        pick(random, "", argo.Running, argo.Failed),
		Detailed:     pick(random, false, true),
		RetriesSpent: pick(random, false, true),
		Stale:        pick(random, false, true),
		Recovered:    pick(random, false, false, true),
		Fresh:        pick(random, false, false, true),
		Symptoms:     lacking(names()...),
		Live:         secrets(names()...),
		OutOfSync:    secrets(names()...),
	}
}

func TestJoinIsTheSameInAnyOrder(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 300 {
		sources := make([]model.Evidence, 2+random.IntN(4))
		for i := range sources {
			sources[i] = randomEvidence(random)
		}
		before := fmt.Sprint(sources)
		want := Join(sources)
		if after := fmt.Sprint(sources); after != before {
			t.Fatalf("Join changed its input from\n%s\nto\n%s", before, after)
		}
		for _, source := range sources {
			for _, symptom := range source.Symptoms {
				if source.Recovered == want.Recovered && !slices.Contains(want.Symptoms, symptom) {
					t.Fatalf("Join lost %+v of %+v", symptom, sources)
				}
			}
		}
		for range 6 {
			random.Shuffle(len(sources), func(i, j int) { sources[i], sources[j] = sources[j], sources[i] })
			if got := Join(sources); !reflect.DeepEqual(got, want) {
				t.Fatalf("got %+v\nwant %+v\nfrom %+v", got, want, sources)
			}
		}
	}
}
