package discover

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/syncmend/syncmend/internal/argo"
	"github.com/syncmend/syncmend/internal/model"
)

// leftOut is an Application or an ApplicationSet that may be in no world, with the reason.
type leftOut struct {
	object *model.Object
	reason string
}

// whyNotScannable is empty for a whole Application or ApplicationSet.
func whyNotScannable(object *model.Object) string {
	spec := object.Body.Map("spec")
	switch {
	case object.Name == "":
		return "it has no name"
	case strings.ContainsAny(placeholder.ReplaceAllString(object.Name, ""), "${<"):
		return "its name is not valid"
	case !isSet(object):
		return whyAppNotScannable(object)
	case spec["generators"] == nil:
		return "it has no generators"
	case spec.Map("template") == nil:
		return "it has no template"
	}
	return ""
}

func whyAppNotScannable(app *model.Object) string {
	sources := argo.SourcesOf(app.Body)
	isWritten := func(s argo.Source) bool { return len(s.Fields) > 0 }
	isPlaceholder := func(s argo.Source) bool { return hasPlaceholder(s.Path) || hasPlaceholder(s.Chart) }
	switch {
	case !slices.ContainsFunc(sources, isWritten):
		return "it has no source"
	case app.Body.Map("spec", "destination") == nil:
		return "it has no destination"
	case hasPlaceholder(app.Name) && slices.ContainsFunc(sources, isPlaceholder):
		return "its name and its source both have a placeholder, so there is no telling what it deploys"
	}
	return ""
}

// scanned is what the worlds hold.
type scanned struct {
	// names holds the kind and name of each app and set, and files the files that they are rendered from.
	names, files map[string]bool
}

func scannedIn(worlds []*model.World) scanned {
	s := scanned{names: map[string]bool{}, files: map[string]bool{}}
	add := func(object *model.Object) {
		s.names[object.String()] = true
		s.files[object.Origin.File] = true
	}
	for _, world := range worlds {
		for _, app := range world.Apps {
			add(app.Object)
		}
		for _, set := range world.Sets {
			add(set.Object)
		}
	}
	return s
}

// noteLeftOut compares the worlds with all that was seen on the way to them, so that no app is dropped without a note.
// A manifest with the name of a scanned app is a patch for it or a copy of it, and needs none.
func (ld *load) noteLeftOut(worlds []*model.World) {
	inWorlds := scannedIn(worlds)
	all := slices.Clone(ld.passedOver)
	for _, f := range ld.index.files {
		if !ld.expectsScan(f) {
			continue
		}
		if f.templatesApps && !inWorlds.files[f.name] {
			ld.note(model.Location{File: f.name},
				"left out the Applications in this template; scan a folder that has the filled-in file")
		} else if f.definesApps {
			all = append(all, leftOutOf(f, inWorlds)...)
		}
	}
	// One note serves the apps of a folder that share a reason.
	type noteKey struct{ dir, reason string }
	var keys []noteKey
	objects := map[noteKey][]*model.Object{}
	noted := map[string]bool{}
	for _, app := range all {
		name := app.object.String()
		where := locationOf(app.object).String() + " " + name
		isScanned := inWorlds.names[name] && isAppOrSet(app.object)
		if isScanned || noted[where] {
			continue
		}
		noted[where] = true
		key := noteKey{path.Dir(app.object.Origin.File), app.reason}
		if objects[key] == nil {
			keys = append(keys, key)
		}
		objects[key] = append(objects[key], app.object)
	}
	for _, key := range keys {
		ld.note(locationOf(objects[key][0]), "left out %s: %s", describeLeftOut(objects[key]), key.reason)
	}
}

// expectsScan is false for a file that is no manifest by itself, lies outside the roots, or has a note already.
func (ld *load) expectsScan(f *file) bool {
	if !f.definesApps && !f.templatesApps {
		return false
	}
	isPart := ld.layout.fragments[f.name] || ld.index.chartOf(f.name) != ""
	return !isPart && ld.inRoots(f.name) && !ld.notedUnused[f.name]
}

// leftOutOf lists the apps that a file spells out, unless the worlds have apps from it, perhaps under other names.
func leftOutOf(f *file, inWorlds scanned) []leftOut {
	var apps []leftOut
	objects, _ := f.objects() // Whatever renders the file reports its error.
	for _, object := range objects {
		switch {
		case hasMistypedAPIVersion(object):
			apps = append(apps, leftOut{object, "its apiVersion is not " + argo.Group + "/v1alpha1"})
		case isAppOrSet(object) && !inWorlds.files[f.name]:
			reason := cmp.Or(whyNotScannable(object), "nothing that was rendered yields it")
			apps = append(apps, leftOut{object, reason})
		}
	}
	return apps
}

// hasMistypedAPIVersion is false for the Application kinds of other projects.
func hasMistypedAPIVersion(object *model.Object) bool {
	hasArgoKind := object.Kind == argo.ApplicationKind || object.Kind == argo.ApplicationSetKind
	meansArgo := object.Group == "" || strings.HasPrefix(object.Group, "argo")
	return hasArgoKind && meansArgo && object.Group != argo.Group
}

func describeLeftOut(objects []*model.Object) string {
	first := "the " + objects[0].String()
	if len(objects) == 1 {
		return first
	}
	return fmt.Sprintf("%s, and %d more in its folder for the same reason", first, len(objects)-1)
}
