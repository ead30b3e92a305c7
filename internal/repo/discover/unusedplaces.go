package discover

import (
	"bytes"
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/syncmend/syncmend/internal/kube"
	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/repo/manifest"
	"github.com/syncmend/syncmend/internal/repo/render/kustomize"
	"github.com/syncmend/syncmend/internal/source"
)

// maxMoves bounds the renders that are spent on finding where one app's files went.
const maxMoves = 20

// unusedPlaces are the files and folders to which something may have moved: those that no app deploys, and the bases
// and values files that apps can share.
type unusedPlaces struct {
	tree           *source.Tree
	files, folders []string
	// used holds the files and folders that go into some app, and sources those that an Application names.
	used, sources map[string]bool
}

func newUnusedPlaces(tree *source.Tree, worlds []*model.World) *unusedPlaces {
	places := &unusedPlaces{tree: tree, used: map[string]bool{}, sources: map[string]bool{}}
	for _, world := range worlds {
		for _, app := range world.Apps {
			places.markUsed(app)
		}
	}
	for _, file := range tree.Files(".") {
		isManifest := slices.Contains([]string{".yaml", ".yml", ".json", ".jsonnet"}, path.Ext(file))
		if strings.Contains("/"+file, "/templates/") {
			continue
		}
		places.files = append(places.files, file)
		if folder := path.Dir(file); isManifest && !places.sources[folder] && folder != "." {
			places.folders = append(places.folders, folder)
		}
	}
	slices.Sort(places.folders)
	places.folders = slices.Compact(places.folders)
	return places
}

func (u *unusedPlaces) markUsed(app *model.App) {
	used := u.used
	for _, s := range app.Sources {
		if s.Local {
			u.sources[path.Clean(s.Path)] = true
		}
	}
	for _, object := range app.Objects {
		used[object.Origin.File] = true
		used[path.Dir(object.Origin.File)] = true
		for _, layer := range object.Origin.Layers {
			used[layer.File] = true
			used[path.Dir(layer.File)] = true
		}
	}
}

// guesses lists sets of new paths, one for each of an app's absent ones. Where several are absent, each must have
// kept its name.
func (u *unusedPlaces) guesses(app *model.App, live []kube.Ref) [][]string {
	if len(app.Absent) == 1 {
		var guesses [][]string
		for _, place := range u.likelyFor(app.Absent[0], live) {
			guesses = append(guesses, []string{place})
		}
		return guesses
	}
	var paths []string
	for _, absent := range app.Absent {
		namesakes := slices.DeleteFunc(u.likelyFor(absent, nil), func(place string) bool {
			return stem(place) != stem(absent.Path)
		})
		if len(namesakes) != 1 {
			return nil
		}
		paths = append(paths, namesakes[0])
	}
	return [][]string{paths}
}

// likelyFor lists the places that have the absent one's name, lie beside it, or name an object that is live.
func (u *unusedPlaces) likelyFor(absent model.AbsentPath, live []kube.Ref) []string {
	isSourcePath := absent.Field != nil && absent.Field[len(absent.Field)-1] == "path"
	isFolder := isSourcePath || path.Ext(absent.Path) == ""
	places := u.files
	if isFolder {
		places = u.folders
	}
	likeness := map[string]int{}
	var likely []string
	for _, place := range places {
		from, to := shortEnvironment(absent.Path, isFolder), shortEnvironment(place, isFolder)
		isSharedBase := isFolder && !isSourcePath
		isSharedValues := !isFolder && absent.Field != nil && stem(place) == stem(absent.Path)
		isTaken := u.used[place] && !isSharedBase && !isSharedValues
		isOtherEnvironment := from != "" && to != "" && from != to
		isOtherSort := !isFolder && (isYAML(place) != isYAML(absent.Path) || kustomize.IsKustomization(path.Base(place)))
		switch {
		case isOtherEnvironment, isOtherSort, isTaken, isValuesFile(absent) && !u.mayHoldValues(place):
			continue
		case stem(place) == stem(absent.Path):
			likeness[place] = 3
		case within(place, path.Dir(absent.Path)) && path.Dir(absent.Path) != ".", strings.Contains(place, stem(absent.Path)):
			likeness[place] = 1
		}
		if u.namesAny(place, isFolder, live) {
			likeness[place] += 2
		}
		// A status may list objects without proving them live, and then any place may be the one.
		if likeness[place] > 0 || len(live) == 0 {
			likely = append(likely, place)
		}
	}
	slices.SortStableFunc(likely, func(a, b string) int { return cmp.Compare(likeness[b], likeness[a]) })
	return likely[:min(len(likely), maxMoves)]
}

// mayHoldValues is false of a Kubernetes manifest and of a chart's description, both of which Helm would take.
func (u *unusedPlaces) mayHoldValues(file string) bool {
	data, _ := u.tree.ReadFile(file)         // The render reports a file that can't be read,
	objects, _ := manifest.Parse(file, data) // or parsed.
	isNamed := func(object *model.Object) bool { return object.Name != "" }
	return path.Base(file) != "Chart.yaml" && !slices.ContainsFunc(objects, isNamed)
}

// shortEnvironment is the same for the long and the short name of an environment.
func shortEnvironment(place string, isFolder bool) string {
	if isFolder {
		place += "/"
	}
	return shortEnvironments.Replace(strings.ToLower(fileEnvironment(place)))
}

var shortEnvironments = strings.NewReplacer(
	"production", "prod", "prd", "prod", "development", "dev", "staging", "stage", "stg", "stage", "testing", "test")

func isYAML(name string) bool {
	return slices.Contains([]string{".yaml", ".yml", ".json"}, path.Ext(name))
}

func (u *unusedPlaces) namesAny(place string, isFolder bool, live []kube.Ref) bool {
	files := []string{place}
	if isFolder {
		files = slices.DeleteFunc(u.tree.Files(place), func(file string) bool { return path.Dir(file) != place })
	}
	return len(live) > 0 && slices.ContainsFunc(files, func(file string) bool {
		if !isYAML(file) {
			return false
		}
		data, _ := u.tree.ReadFile(file) // What can't be read names nothing.
		return slices.ContainsFunc(live, func(ref kube.Ref) bool { return bytes.Contains(data, []byte(ref.Name)) })
	})
}
