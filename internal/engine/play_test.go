package engine_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/syncmend/syncmend/internal/dev/testtool"
	"github.com/syncmend/syncmend/internal/dev/worldtest"
	"github.com/syncmend/syncmend/internal/engine"
)

func TestAnEditReplaysOnlyTheWorldsThatItChanges(t *testing.T) {
	files := map[string]string{}
	for _, site := range []string{"prod", "staging"} {
		for name, content := range deadlocked() {
			content = strings.ReplaceAll(content, `path: "`, `path: "`+site+"/")
			files[site+"/"+name] = content
		}
	}
	opts := engine.Options{Dir: testtool.WriteTree(t, files), RepoURLs: []string{worldtest.URL}, Offline: true}
	session, err := engine.Open(opts)
	testtool.Must(t, err)
	defer session.Close()
	before, err := session.Scan(t.Context())
	testtool.Must(t, err)
	if len(before.Graphs) != 2 || len(before.Faults) != 2 {
		t.Fatalf("%d worlds with %d faults, want two with one each", len(before.Graphs), len(before.Faults))
	}

	const secret = "staging/manifests/app0/key.yaml"
	tree := session.Tree.With(map[string][]byte{secret: []byte(strings.Replace(files[secret], `"1"`, `"0"`, 1))})
	repo, err := session.Load(t.Context(), tree)
	testtool.Must(t, err)
	after, err := session.Judge(tree, repo)
	testtool.Must(t, err)

	if len(after.Faults) != 1 || !strings.HasPrefix(after.Report.Findings[0].Location.File, "prod/") {
		t.Fatalf("findings after the edit: %+v, want the one in prod", after.Report.Findings)
	}
	for _, graph := range after.Graphs {
		isUntouched := graph == after.Faults[0].Graph
		if isReused := slices.Contains(before.Graphs, graph); isReused != isUntouched {
			t.Errorf("world %s: reused is %t", graph.World.Name, isReused)
		}
	}
}
