package engine_test

import (
	"encoding/json"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/syncmend/syncmend/internal/dev/testtool"
	"github.com/syncmend/syncmend/internal/dev/worldtest"
	"github.com/syncmend/syncmend/internal/engine"
	"github.com/syncmend/syncmend/internal/model"
)

func openSession(t testing.TB, dir, renderCache string) *engine.Session {
	session, err := engine.Open(engine.Options{
		Dir: dir, RepoURLs: []string{worldtest.URL}, Offline: true, CacheDir: t.TempDir(), RenderCache: renderCache,
	})
	testtool.Must(t, err)
	t.Cleanup(session.Close)
	return session
}

// answerOf is the report and every rendered object of a tree with edits, or the error.
func answerOf(t *testing.T, session *engine.Session, edits map[string][]byte) []string {
	tree := session.Tree.With(edits)
	repo, err := session.Load(t.Context(), tree)
	testtool.Must(t, err)
	result, err := session.Judge(tree, repo)
	if err != nil {
		return []string{"no report"}
	}
	report, _ := json.MarshalIndent(result.Report, "", " ")
	answer := []string{string(report)}
	for _, world := range repo.Worlds {
		for _, app := range world.Apps {
			for _, object := range append([]*model.Object{app.Object}, app.Objects...) {
				answer = append(answer, object.Origin.File+" "+string(object.JSON))
			}
		}
	}
	return answer
}

const foldersSet = `apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
metadata: {name: teams}
spec:
  generators: [{git: {repoURL: "` + worldtest.URL + `", files: [{path: "teams/*/app.json"}]}}]
  template:
    metadata: {name: "team-{{name}}"}
    spec:
      source: {repoURL: "` + worldtest.URL + `", path: "{{path}}"}
      destination: {server: "https://kubernetes.default.svc", namespace: default}
`

// Each step takes a file from another repo, so that apps, sets and objects come, go and change.
func TestCachedEqualsFreshOverRandomEdits(t *testing.T) {
	filesOf := func(seed uint64) map[string]string {
		files := worldtest.Generate(seed).Files()
		files["teams.yaml"] = foldersSet
		team := "teams/" + worldtest.FleetApp(int(seed%3))
		files[team+"/app.json"] = `{"name": "` + worldtest.FleetApp(int(seed%7)) + `"}`
		return files
	}
	for seed := range uint64(8) {
		random := rand.New(rand.NewPCG(seed, 17))
		pick := func() (name, text string) {
			files := filesOf(random.Uint64N(100))
			names := slices.Sorted(maps.Keys(files))
			name = names[random.IntN(len(names))]
			return name, files[name]
		}
		files, cache := filesOf(seed), t.TempDir()
		dir := testtool.WriteTree(t, files)
		for step := range 10 {
			name, text := pick()
			file := filepath.Join(dir, name)
			testtool.Must(t, os.MkdirAll(filepath.Dir(file), 0o755))
			testtool.Must(t, os.WriteFile(file, []byte(text), 0o644))
			if random.IntN(4) == 0 {
				testtool.Must(t, os.Remove(file))
			}
			// One session loads the folder and then each of some overlays, as a fix does.
			cached, edits := openSession(t, dir, cache), map[string][]byte{}
			for range 4 {
				if diff := cmp.Diff(answerOf(t, openSession(t, dir, ""), edits), answerOf(t, cached, edits)); diff != "" {
					t.Fatalf("seed %d, step %d (-fresh +cached):\n%s", seed, step, diff)
				}
				if random.IntN(3) == 0 {
					clear(edits)
				}
				name, text := pick()
				edits[name] = []byte(text)
			}
		}
	}
}

func TestALoadWithAnEditKeepsTheOtherObjectsTheVerySame(t *testing.T) {
	files := worldtest.Fleet(4, 4)
	files["teams.yaml"] = foldersSet
	files["teams/a/app.json"] = `{"name": "a"}`
	session := openSession(t, testtool.WriteTree(t, files), "")
	objectsOf := func(edits map[string][]byte) map[*model.Object]bool {
		repo, err := session.Load(t.Context(), session.Tree.With(edits))
		testtool.Must(t, err)
		objects := map[*model.Object]bool{}
		for _, app := range repo.Worlds[0].Apps {
			for _, object := range append([]*model.Object{app.Object}, app.Objects...) {
				objects[object] = true
			}
		}
		return objects
	}
	const app, service = "apps/service-0001.yaml", "kustomize/service-0002/base/service.yaml"
	before := objectsOf(nil)
	var changed []string
	for object := range objectsOf(map[string][]byte{
		app: []byte(files[app] + "    retry: {limit: 9}\n"), service: []byte(files[service] + "  type: NodePort\n"),
	}) {
		if !before[object] {
			changed = append(changed, object.Origin.File)
		}
	}
	if slices.Sort(changed); !slices.Equal(changed, []string{app, service}) {
		t.Errorf("new objects come from %q", changed)
	}
}

// BenchmarkLoadWithAnEdit is what each attempt of a fix pays to see 1,000 apps, before they are judged.
func BenchmarkLoadWithAnEdit(b *testing.B) {
	files := worldtest.Fleet(1000, 25)
	session := openSession(b, testtool.WriteTree(b, files), "")
	_, err := session.Load(b.Context(), session.Tree)
	testtool.Must(b, err)
	for kind, name := range map[string]string{
		"template": "charts/service-0001/templates/web.yaml", "application": "apps/service-0001.yaml",
	} {
		b.Run(kind, func(b *testing.B) {
			text := files[name]
			for b.Loop() {
				text += "# edited\n"
				_, err := session.Load(b.Context(), session.Tree.With(map[string][]byte{name: []byte(text)}))
				testtool.Must(b, err)
			}
		})
	}
}
