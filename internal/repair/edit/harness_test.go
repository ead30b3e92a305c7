package edit

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/syncmend/syncmend/internal/analysis/plan"
	"github.com/syncmend/syncmend/internal/argo"
	"github.com/syncmend/syncmend/internal/dev/testtool"
	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/repair/diff"
	"github.com/syncmend/syncmend/internal/repo/discover"
	"github.com/syncmend/syncmend/internal/repo/remote"
	"github.com/syncmend/syncmend/internal/repo/render"
	"github.com/syncmend/syncmend/internal/source"
)

const repoURL = "https://github.com/example/gitops.git"

type files = map[string]string

// repo is a tree under the real loader.
type repo struct {
	t *testing.T
	State
	loader *discover.Loader
	loads  int
}

func open(t *testing.T, dir, argoVersion string) *repo {
	t.Helper()
	tree, err := source.Open(dir)
	testtool.Must(t, err)
	t.Cleanup(func() { _ = tree.Close() })
	fetcher, err := remote.New(remote.Options{Offline: true, CacheDir: t.TempDir()})
	testtool.Must(t, err)
	renderer := render.New(render.Options{Runner: render.Jobs(), Fetcher: fetcher})
	r := &repo{t: t, loader: discover.New(discover.Options{
		Renderer: renderer, Runner: discover.Jobs(), Fetcher: fetcher, RepoURLs: []string{repoURL}, ArgoVersion: argoVersion,
	})}
	r.Tree = tree
	r.Repo, err = r.loader.Load(t.Context(), tree)
	testtool.Must(t, err)
	return r
}

func (r *repo) load(ctx context.Context, tree *source.Tree) (*model.Repo, error) {
	r.loads++
	return r.loader.Load(ctx, tree)
}

// ask is a change whose app and object are still names: "app" or "app Kind name".
type ask struct {
	about   string
	changes func(*model.App, *model.Object) []model.Change
}

func askOne(about string, change func(*model.App, *model.Object) model.Change) ask {
	return ask{about, func(app *model.App, obj *model.Object) []model.Change { return []model.Change{change(app, obj)} }}
}

func wave(about string, n int) ask {
	return askOne(about, func(app *model.App, obj *model.Object) model.Change { return plan.SetWaveOrWeight(app, obj, n) })
}

// syncHook moves a hook into the Sync phase, and into a wave if one is given.
func syncHook(about string, waves ...int) ask {
	return ask{about, func(app *model.App, obj *model.Object) []model.Change {
		changes := plan.SetHook(app, obj, argo.Sync)
		for _, n := range waves {
			changes = append(changes, plan.SetWave(app, obj, n))
		}
		return changes
	}}
}

func option(about string, options ...string) ask {
	return ask{about, func(app *model.App, obj *model.Object) []model.Change {
		if obj != nil {
			return plan.AddObjectOptions(app, obj, options...)
		}
		return []model.Change{plan.AddAppOption(app, options[0])}
	}}
}

func step(app string, index int, label, value string) ask {
	return askOne(app, func(app *model.App, _ *model.Object) model.Change { return plan.AddStep(app, index, label, value) })
}

func labelled(app, label, value string) ask {
	return askOne(app, func(app *model.App, _ *model.Object) model.Change { return plan.SetStage(app, label, value) })
}

func (r *repo) resolve(a ask) []model.Change {
	r.t.Helper()
	name, object, _ := strings.Cut(a.about, " ")
	for _, world := range r.Repo.Worlds {
		for _, app := range world.Apps {
			if app.Name != name {
				continue
			}
			var found *model.Object
			for _, obj := range app.Objects {
				if object != "" && strings.HasPrefix(obj.String(), object) && (found == nil || obj.String() == object) {
					found = obj
				}
			}
			if object != "" && found == nil {
				r.t.Fatalf("%s has no %s; its gaps are %v", name, object, app.Gaps)
			}
			return a.changes(app, found)
		}
	}
	r.t.Fatalf("no app %s; the notes are %v", name, r.Repo.Notes)
	return nil
}

func (r *repo) apply(asks ...ask) (*Result, error) {
	r.t.Helper()
	var changes []model.Change
	for _, a := range asks {
		changes = append(changes, r.resolve(a)...)
	}
	return Apply(r.t.Context(), r.State, r.load, changes)
}

// example is a repo, changes, and either the lines that change or a part of the reason why none do.
type example struct {
	name    string
	files   files
	version string
	asks    []ask
	changed string
	refused string
	reach   string
}

func runExamples(t *testing.T, examples []example) {
	t.Helper()
	for _, e := range examples {
		t.Run(e.name, func(t *testing.T) { e.run(t, open(t, testtool.WriteTree(t, e.files), e.version)) })
	}
}

func (e example) run(t *testing.T, r *repo) {
	result, err := r.apply(e.asks...)
	if refusal, ok := errors.AsType[*Refusal](err); ok && e.refused != "" {
		if !strings.Contains(refusal.Reason, e.refused) || refusal.Snippet == "" || refusal.Location.File == "" {
			t.Errorf("got %+v, want a refusal that says %q", refusal, e.refused)
		}
		return
	}
	testtool.Must(t, err)
	if diff := cmp.Diff(strings.TrimPrefix(e.changed, "\n"), changedLines(result.Edits)); diff != "" || e.refused != "" {
		t.Fatalf("wrong edit (-want +got):\n%s", diff)
	}
	var reach []string
	for _, reached := range result.Reach {
		reach = append(reach, reached.App)
	}
	if got := strings.Join(reach, " "); e.reach != "" && got != e.reach {
		t.Errorf("the edit reaches %q, want %q", got, e.reach)
	}
	if r.resolve(e.asks[0])[0].Target == model.OnChartValues {
		return // its object is gone
	}
	r.State = result.State
	if again, err := r.apply(e.asks...); err != nil || len(again.Edits) > 0 {
		t.Errorf("a second run gave %+v, %v", again, err)
	}
}

// changedLines is a diff without its context and line numbers.
func changedLines(edits []model.Edit) string {
	var out strings.Builder
	for line := range strings.Lines(diff.Of(edits, nil).Text) {
		if name, ok := strings.CutPrefix(line, "+++ b/"); ok {
			out.WriteString(name)
		} else if !strings.HasPrefix(line, "--- ") && strings.ContainsAny(line[:1], "+-") {
			out.WriteString(line)
		}
	}
	return out.String()
}

// application writes an Application. more continues its source, or its spec if it is indented less.
func application(name, path, more string) string {
	return fmt.Sprintf(`apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: %s
  namespace: argocd
spec:
  project: default
  destination:
    server: https://kubernetes.default.svc
    namespace: %[1]s
  source:
    repoURL: %s
    path: %s
%s`, name, repoURL, path, more)
}

func manifest(kind, name, more string) string {
	version := "v1"
	if kind == "Job" {
		version = "batch/v1"
	}
	return fmt.Sprintf("apiVersion: %s\nkind: %s\nmetadata:\n  name: %s\n%s", version, kind, name, more)
}

const chartYAML = "apiVersion: v2\nname: chart\nversion: 1.0.0\n"

func merged(all ...files) files {
	out := files{}
	for _, some := range all {
		maps.Copy(out, some)
	}
	return out
}
