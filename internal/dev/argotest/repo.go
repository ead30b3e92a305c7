package argotest

import (
	"cmp"
	"encoding/json"
	"iter"
	"maps"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/syncmend/syncmend/internal/argo"
	"github.com/syncmend/syncmend/internal/dev/testtool"
	"github.com/syncmend/syncmend/internal/kube"
	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/rehearse/cluster"
	"github.com/syncmend/syncmend/internal/repo/manifest"
)

// Repo is a git repository that the cluster's Argo CD reads. Its branch is main, and GitDir can be cloned.
type Repo struct{ *cluster.Repo }

// Serve commits files, by their slash-separated paths, to a new repository that answers to an https URL.
func (c *Cluster) Serve(t testing.TB, url string, files map[string]string) Repo {
	t.Helper()
	created, err := c.NewRepo(url)
	testtool.Must(t, err)
	repo := Repo{created}
	repo.Commit(t, files)
	return repo
}

// Commit replaces the repo's contents, and returns the commit's id. Argo CD sees it at the next Refresh.
func (r Repo) Commit(t testing.TB, files map[string]string) string {
	t.Helper()
	id, err := r.Repo.Commit(asFiles(files))
	testtool.Must(t, err)
	return id
}

func asFiles(files map[string]string) iter.Seq[cluster.File] {
	return func(yield func(cluster.File) bool) {
		for name, text := range files {
			if !yield(cluster.File{Name: name, Data: []byte(text)}) {
				return
			}
		}
	}
}

// Apply applies YAML documents, as kubectl apply --server-side does. It waits for a kind or a namespace that is new.
func (c *Cluster) Apply(t testing.TB, documents string) {
	t.Helper()
	objects, err := manifest.Parse("applied.yaml", []byte(documents))
	testtool.Must(t, err)
	for _, object := range objects {
		c.apply(t, whole(object, "default"))
	}
}

// ApplyRoots applies the Roots of a repo.
func (c *Cluster) ApplyRoots(t testing.TB, files map[string]string) {
	t.Helper()
	for _, root := range Roots(files) {
		c.apply(t, root)
	}
}

// Roots returns what a person applies by hand: the AppProjects, ApplicationSets and Applications in plain YAML that lie
// under no other Application's path.
func Roots(files map[string]string) []kube.Fields {
	objects := slices.DeleteFunc(plainObjects(files), func(object *model.Object) bool { return rank(object) < 0 })
	slices.SortStableFunc(objects, func(a, b *model.Object) int { return cmp.Compare(rank(a), rank(b)) })
	var roots []kube.Fields
	for _, object := range objects {
		applies := func(other *model.Object) bool { return other != object && covers(other, object.Origin.File) }
		if !slices.ContainsFunc(objects, applies) {
			roots = append(roots, whole(object, "argocd"))
		}
	}
	return roots
}

// rank orders Argo CD's own kinds as they are applied. It is negative for any other.
func rank(object *model.Object) int {
	if object.Group != argo.Group {
		return -1
	}
	return slices.Index([]string{argo.AppProjectKind, argo.ApplicationSetKind, argo.ApplicationKind}, object.Kind)
}

func covers(app *model.Object, file string) bool {
	holdsFile := func(source argo.Source) bool {
		return source.Path != "" && strings.HasPrefix(file, path.Clean(source.Path)+"/")
	}
	return app.Kind == argo.ApplicationKind && slices.ContainsFunc(argo.SourcesOf(app.Body), holdsFile)
}

// plainObjects skips the files that don't parse, such as templates.
func plainObjects(files map[string]string) []*model.Object {
	var all []*model.Object
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if extension := path.Ext(name); extension == ".yaml" || extension == ".yml" {
			objects, _ := manifest.Parse(name, []byte(files[name]))
			all = append(all, objects...)
		}
	}
	return all
}

// whole is an object's manifest with its namespace filled in.
func whole(object *model.Object, namespace string) kube.Fields {
	var fields kube.Fields
	_ = json.Unmarshal(object.JSON, &fields) // it was encoded from such fields
	if object.Namespace == "" && !kube.IsClusterScoped(object.Kind) {
		fields.Map("metadata")["namespace"] = namespace
	}
	return fields
}
