package discover

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/syncmend/syncmend/internal/dev/testtool"
	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/repo/render"
	"github.com/syncmend/syncmend/internal/source"
)

const (
	repoURL   = "https://github.com/example/gitops.git"
	chartYAML = "apiVersion: v2\nname: chart\nversion: 1.0.0\n"
	settings  = "---\napiVersion: v1\nkind: ConfigMap\nmetadata: {name: settings}\n"
)

type files = map[string]string

// app is an Application of this repo. Each further line goes into its spec.
func app(name, dir string, lines ...string) string {
	text := fmt.Sprintf(`---
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: %s
spec:
  source: {repoURL: '%s', path: %s}
`, name, repoURL, dir)
	if !strings.Contains(strings.Join(lines, ""), "destination:") {
		lines = append(lines, "destination: {server: 'https://kubernetes.default.svc', namespace: argocd}")
	}
	return text + "  " + strings.Join(lines, "\n  ") + "\n"
}

func set(generator, name, dir, destination string) string {
	return fmt.Sprintf(`---
apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
metadata: {name: set}
spec:
  generators: [%s]
  template:
    metadata: {name: '%s'}
    spec: {source: {repoURL: '%s', path: '%s'}, destination: %s}
`, generator, name, repoURL, dir, destination)
}

func object(apiVersion, kind, name string) string {
	return fmt.Sprintf("---\napiVersion: %s\nkind: %s\nmetadata: {name: %s}\n", apiVersion, kind, name)
}

func openTree(t testing.TB, dir string) *source.Tree {
	t.Helper()
	tree, err := source.Open(dir)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = tree.Close() })
	return tree
}

// writeRepo adds the folder "manifests", for apps whose content doesn't matter.
func writeRepo(t testing.TB, repo files) *source.Tree {
	t.Helper()
	repo["manifests/settings.yaml"] = settings
	return openTree(t, testtool.WriteTree(t, repo))
}

func newLoader(opts Options) *Loader {
	opts.Renderer = render.New(render.Options{Runner: render.Jobs()})
	return New(opts)
}

func mustLoad(t testing.TB, loader *Loader, tree *source.Tree) *model.Repo {
	t.Helper()
	repo, err := loader.Load(t.Context(), tree)
	if err != nil {
		t.Fatal(err)
	}
	return repo
}

func loadRepo(t testing.TB, repo files, opts Options) *model.Repo {
	t.Helper()
	if opts.RepoURLs == nil {
		opts.RepoURLs = []string{repoURL}
	}
	return mustLoad(t, newLoader(opts), writeRepo(t, repo))
}

// outline spells a repo as "world: root root>child; world: ...".
func outline(repo *model.Repo) string {
	var worlds []string
	for _, world := range repo.Worlds {
		var names []string
		for _, a := range world.Apps {
			name := a.Name
			if a.Parent != nil {
				name = a.Parent.Name + ">" + name
			}
			names = append(names, name)
		}
		slices.Sort(names)
		worlds = append(worlds, world.Name+": "+strings.Join(names, " "))
	}
	return strings.Join(worlds, "; ")
}

func find(t *testing.T, repo *model.Repo, name string) *model.App {
	t.Helper()
	for _, world := range repo.Worlds {
		for _, a := range world.Apps {
			if a.Name == name {
				return a
			}
		}
	}
	t.Fatalf("no app %s in %s", name, outline(repo))
	return nil
}

func noteOn(repo *model.Repo, text string) *model.Note {
	if at := slices.IndexFunc(repo.Notes, func(n model.Note) bool { return strings.Contains(n.Message, text) }); at >= 0 {
		return &repo.Notes[at]
	}
	return nil
}
