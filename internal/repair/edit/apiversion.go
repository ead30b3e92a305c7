package edit

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/syncmend/syncmend/internal/kube"
	"github.com/syncmend/syncmend/internal/model"
)

// withPatchVersions extends the sites that change an object's apiVersion. Kustomize finds a patch's object by its
// version too, so every patch that names the old one changes along, in each app that shares the object's file.
func (f *finder) withPatchVersions(s subject, want field, sites []site) []site {
	apps := slices.SortedFunc(maps.Keys(f.users()[s.obj.Origin.File]), func(a, b *model.App) int {
		return strings.Compare(a.Name, b.Name)
	})
	var along []site
	for _, app := range apps {
		for _, obj := range app.Objects {
			other := subject{world: s.world, app: app, obj: obj}
			if other.sharesTextWith(s) && originalName(obj) == originalName(s.obj) {
				along = append(along, f.patchVersionSites(other, want)...)
			}
		}
	}
	for i := range sites {
		for _, more := range along {
			sites[i] = both(sites[i], more)
		}
	}
	return sites
}

func (f *finder) patchVersionSites(s subject, want field) []site {
	_, served := kube.SplitAPIVersion(want.value.Text())
	var sites []site
	for _, p := range f.allPatches(s) {
		if p.root.IsMap() {
			sites = append(sites, p.writeAll(placed(p.root, want).existing)...)
		}
		if version := p.target.root.Get("version"); version.Text() == s.obj.Version {
			sites = append(sites, p.target.write(field{path: version.Path, value: valueOf(served)})...)
		}
	}
	return sites
}

// questionSites add the kind where a template asks whether an object's removed version is served. `helm template`
// says yes to every bare version that Helm was built with, whatever Argo CD tells it of the cluster.
func (f *finder) questionSites(s subject, change model.Change) []site {
	if !slices.Equal(change.Path, kube.Path{"apiVersion"}) || s.obj.Origin.Kind != model.FromTemplate {
		return nil
	}
	question := regexp.MustCompile(
		`APIVersions\.Has\s+"` + regexp.QuoteMeta(s.obj.Body.String("apiVersion")) + `((?:/\w+)?)"`)
	var sites []site
	for _, file := range append([]string{s.obj.Origin.File}, f.helperFiles(s.obj)...) {
		data, _ := f.tree.ReadFile(file) // What can't be read asks nothing.
		for nth, match := range question.FindAllSubmatch(data, -1) {
			if len(match[1]) > 0 || !f.mayEdit(s, file) {
				continue
			}
			sites = append(sites, site{f.reachOf(file), func(d *draft) error {
				before, err := d.read(file)
				if found := question.FindAllSubmatchIndex(before, -1); nth < len(found) {
					start, end := found[nth][2], found[nth][3]
					d.put(file, before, slices.Concat(before[:start], []byte("/"+s.obj.Kind), before[end:]))
				}
				return err
			}})
		}
	}
	return sites[:min(len(sites), maxMatches)]
}
