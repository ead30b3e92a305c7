package evidence

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/syncmend/syncmend/internal/dev/testtool"
)

func TestObjectsInAFenceAreReadAsWithoutIt(t *testing.T) {
	const (
		application = `{"apiVersion": "argoproj.io/v1alpha1", "kind": "Application", "metadata": {"name": "orders"},
  "spec": {"destination": {"namespace": "orders"}, "syncPolicy": {"automated": {}}},
  "status": {"sync": {"status": "OutOfSync"}}}` + "\n"
		pullError = `Failed to pull image "example/shop:1": manifest unknown`
		objects   = `apiVersion: v1
kind: Pod
metadata: {name: shop-1, namespace: shop}
---
apiVersion: v1
kind: Event
metadata: {name: shop-1.a, namespace: shop}
involvedObject: {kind: Pod, name: shop-1, namespace: shop}
message: '` + pullError + "'\n"
	)
	together := func(texts ...string) Observed {
		var sources []Observed
		for _, text := range texts {
			found, err := ReadAll(strings.NewReader(text))
			testtool.Must(t, err)
			sources = append(sources, found)
		}
		return Together(sources...)
	}
	fenced := func(text string) string { return "```yaml\n" + text + "```\n" }
	want := together(application, objects)
	if len(want.Apps) != 1 || want.Apps[0].Symptoms != nil {
		t.Fatalf("another app's pod counts: %+v", want.Apps)
	}
	issue := fenced(application) + "\n" + fenced(objects)
	for name, got := range map[string]Observed{
		"one fence":     together(application, fenced(objects)),
		"never closed":  together(application, "~~~\n"+objects),
		"two fences":    together(issue),
		"in an issue":   ReadIssue("", issue),
		"as its prose":  ReadIssue("", objects+fenced(application)),
		"in one stream": ReadIssue("", fenced(objects+"---\n"+application)),
	} {
		if diff := cmp.Diff(want.Apps, got.Apps); diff != "" || len(got.Snapshot.All()) != len(want.Snapshot.All()) {
			t.Errorf("%s gives %d objects, and:\n%s", name, len(got.Snapshot.All()), diff)
		}
	}
	if got := FromIssue("Please look", "It hangs.\n"+issue); len(got) != 1 || got[0].Symptoms != nil {
		t.Errorf("among prose, another app's pod counts: %+v", got)
	}
	if got := FromIssue("", fenced(application)+fenced(pullError+"\n")); len(got) != 1 || got[0].Symptoms == nil {
		t.Errorf("an error text in a fence is lost: %+v", got)
	}
}
