package edit

import (
	"cmp"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/repair/splice"
)

type kustomization struct {
	editable
	file string
}

// kustomizations returns those that include an object, the Application's own first.
func (f *finder) kustomizations(s subject) []kustomization {
	var found []kustomization
	for _, l := range slices.Backward(s.obj.Origin.Layers) {
		if l.Kind == model.LayerKustomization {
			found = append(found, f.readKustomization(s, l.File)...)
		}
	}
	return found
}

func (f *finder) readKustomization(s subject, file string) []kustomization {
	for _, doc := range f.fileDocuments(s, file, splice.YAML) {
		if doc.root.IsMap() {
			return []kustomization{{doc, file}}
		}
	}
	return nil
}

func (f *finder) kustomizationIn(s subject, dir string) []kustomization {
	for _, name := range []string{"kustomization.yaml", "kustomization.yml", "Kustomization"} {
		if file := path.Join(dir, name); f.tree.IsFile(file) {
			return f.readKustomization(s, file)
		}
	}
	return nil
}

// patch is a patch that applies to an object.
type patch struct {
	editable
	// exclusive is set when it names that object alone.
	exclusive bool
	// target is that of its entry in the kustomization, and need not exist.
	target editable
}

// patchSites lists the patches that set a field already, and then the patches that could.
func (f *finder) patchSites(s subject, want field) byEffect[site] {
	var sites byEffect[site]
	own := f.kustomizations(s)
	isChartOnly := len(own) == 0 && takesValues(s.obj)
	if s.app == nil || isChartOnly {
		return sites
	}
	merged, mergeable := asMerge(s.obj, want)
	for _, p := range f.allPatches(s) {
		if p.root.IsList() {
			sites.existing = append(sites.existing, operationSites(p.editable, want)...)
			continue
		}
		sites.existing = append(sites.existing, p.writeAll(placed(p.root, want).existing)...)
		if p.exclusive && mergeable {
			sites.added = append(sites.added, p.writeAll(placed(p.root, merged).added)...)
		}
	}
	for _, k := range own {
		if isAnnotation(want) && k.root.Get("commonAnnotations", want.lastKey()).Exists() {
			// They are applied after the patches, here and in all that this kustomization includes.
			f.noteObstacle(fmt.Sprintf("commonAnnotations in %s overwrites %s on every object: "+
				"remove it there, and annotate the objects that need it", k.file, want.lastKey()))
			break
		}
		sites.added = slices.Concat(sites.added, f.kindPatch(s, k, want), f.newPatch(s, k, want))
	}
	return sites
}

// allPatches lists the patches that apply to an object, the last to be applied first.
func (f *finder) allPatches(s subject) []patch {
	var patches []patch
	if source, ok := f.sourceOf(s); ok {
		patches = f.patchesOf(s, kustomization{editable: source.at(source.root.Get("kustomize"))})
	}
	for _, k := range f.kustomizations(s) {
		patches = append(patches, f.patchesOf(s, k)...)
		for _, dir := range k.root.Get("components").Children() {
			for _, component := range f.kustomizationIn(s, path.Join(path.Dir(k.file), dir.Text())) {
				patches = append(patches, f.patchesOf(s, component)...)
			}
		}
	}
	return patches
}

// originalName is what an object is called before Kustomize adds a prefix or a suffix.
func originalName(obj *model.Object) string { return cmp.Or(obj.Origin.Name, obj.Name) }

// asMerge restates a field for a merge patch, in which a list replaces the object's.
func asMerge(obj *model.Object, want field) (field, bool) {
	isBeyondMerge := func(step any) bool { return isIndex(step) || step == splice.Inside{} }
	if want.verb == splice.Remove || len(want.outline) > 0 || slices.ContainsFunc(want.path, isBeyondMerge) {
		return field{}, false
	}
	if want.verb == splice.Insert {
		want.value, _ = wholeList(obj, want)
	}
	return field{path: want.path, value: want.value}, true
}

// patchesOf returns a kustomization's patches that apply to an object, the last to be applied first.
func (f *finder) patchesOf(s subject, k kustomization) []patch {
	var patches []patch
	for _, section := range []string{"patchesStrategicMerge", "patches", "patchesJson6902"} {
		for _, entry := range k.root.Get(section).Children() {
			for _, body := range f.patchBodies(s, k, entry) {
				target := entry.Get("target")
				kind, name := target.Get("kind").Text(), target.Get("name").Text()
				if !target.Exists() {
					kind, name = body.root.Get("kind").Text(), body.root.Get("metadata", "name").Text()
				}
				if (kind == "" || kind == s.obj.Kind) && matchesName(name, s.obj) {
					hasOriginalName := name != "" && name == s.obj.Origin.Name
					namesObject := name == s.obj.Name || hasOriginalName
					patches = append(patches, patch{editable: body, exclusive: kind != "" && namesObject, target: k.at(target)})
				}
			}
		}
	}
	slices.Reverse(patches)
	return patches
}

func (f *finder) patchBodies(s subject, k kustomization, entry splice.Node) []editable {
	if inline := entry.Get("patch", splice.Inside{}); inline.Exists() {
		return []editable{k.at(inline)}
	}
	if strings.Contains(entry.Text(), "\n") {
		return []editable{k.at(entry.Get(splice.Inside{}))}
	}
	bodies := f.fileDocuments(s, path.Join(path.Dir(k.file), cmp.Or(entry.Get("path").Text(), entry.Text())), splice.YAML)
	for i, body := range bodies {
		// The patch file isn't in any origin, so it reaches as far as the kustomization that lists it.
		bodies[i].write = func(want field) []site { return withAddedReach(body.write(want), f.reachOf(k.file)) }
	}
	return bodies
}

func matchesName(pattern string, obj *model.Object) bool {
	if pattern == "" {
		return true
	}
	matcher, err := regexp.Compile("^(?:" + pattern + ")$")
	return err == nil && (matcher.MatchString(obj.Name) || matcher.MatchString(obj.Origin.Name))
}

// operationSites edits the value of a JSON patch operation that sets the field or one of its parents.
func operationSites(doc editable, want field) []site {
	var sites []site
	for _, operation := range slices.Backward(doc.root.Children()) {
		for length := 1; length <= len(want.path); length++ {
			// An operation that appends to a list may have written any of its items.
			mayAppend := want.hasOld && isIndex(want.path[length-1])
			at := operation.Get("path").Text()
			if at != pointer(want.path[:length]) && (!mayAppend || at != pointer(want.path[:length-1])+"/-") {
				continue
			}
			if want.removesPath() && length == len(want.path) {
				sites = append(sites, doc.write(want.at(operation.Path))...)
			} else {
				sites = append(sites, doc.writeAll(placed(operation.Get("value"), want.at(want.path[length:])).all())...)
			}
		}
	}
	return sites
}

func pointer(path splice.Path) string {
	var text strings.Builder
	for _, step := range path {
		key, isKey := step.(string)
		if index, isIndex := step.(int); isIndex {
			key = strconv.Itoa(index)
		} else if !isKey {
			return ""
		}
		text.WriteString("/" + strings.NewReplacer("~", "~0", "/", "~1").Replace(key))
	}
	return text.String()
}
