package kustomize

import (
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	jsonpatch "gopkg.in/evanphx/json-patch.v4"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/resid"

	"github.com/syncmend/syncmend/internal/kube"
	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/repo/manifest"
)

// patchAdapter rewrites patches so that they pass over what is unseen, and do what they can to a stand-in.
type patchAdapter struct {
	// skeletons holds each stand-in as JSON, as the operations so far have left it, under its input's index.
	skeletons map[int][]byte
	inputs    []*input
}

func (b *build) adaptPatches() {
	a := patchAdapter{skeletons: map[int][]byte{}, inputs: b.inputs}
	for id, in := range b.inputs {
		if in.object != nil && in.object.StandIn != nil {
			a.skeletons[id] = markObject(in.object, id, map[string]string{standInMark: strconv.Itoa(id)})
		}
	}
	// A unit's patches run after those of the units below it, which were opened later.
	for _, u := range slices.Backward(b.units) {
		if u.lacksParts() {
			a.adapt(u)
		}
	}
}

//nolint:staticcheck // repos still use the deprecated fields
func (a patchAdapter) adapt(u *unit) {
	k := &u.kustomization
	var patches, latePatches []types.Patch
	for _, name := range k.PatchesStrategicMerge {
		patches = append(patches, a.adaptPatch(u, types.Patch{Path: string(name)})...)
	}
	for _, patch := range k.Patches {
		patches = append(patches, a.adaptPatch(u, patch)...)
	}
	for _, patch := range k.PatchesJson6902 {
		latePatches = append(latePatches, a.adaptPatch(u, patch)...)
	}
	k.PatchesStrategicMerge = nil
	k.Patches = patches
	k.PatchesJson6902 = latePatches
}

func (a patchAdapter) adaptPatch(u *unit, patch types.Patch) []types.Patch {
	text := []byte(patch.Patch)
	if patch.Path != "" {
		text = u.made[patch.Path]
	}
	if patch.Target == nil {
		return withTargets(u, patch, text)
	}
	documents, _ := manifest.Documents("", text)
	if len(documents) != 1 || len(a.skeletons) == 0 {
		return []types.Patch{patch}
	}
	if operations, isJSONPatch := documents[0].Value.([]any); isJSONPatch {
		return a.split(u, patch, operations)
	}
	return []types.Patch{patch}
}

// withTargets gives each document of a merge patch a target. A target may match nothing; a patch without one may not.
func withTargets(u *unit, patch types.Patch, text []byte) []types.Patch {
	var patches []types.Patch
	for _, part := range manifest.Split(text) {
		parsed, err := manifest.ReadStream("", part.Text)
		if err != nil {
			return []types.Patch{patch}
		}
		for _, object := range parsed.Objects {
			kind := resid.Gvk{Group: object.Group, Kind: object.Kind}
			target := resid.ResId{Gvk: kind, Name: regexp.QuoteMeta(object.Name)}
			if object.Namespace != resid.DefaultNamespace {
				target.Namespace = object.Namespace
			}
			document := part.Text
			if len(parsed.Objects) > 1 {
				document = object.JSON
			}
			selector := &types.Selector{ResId: target}
			patches = append(patches, types.Patch{Path: u.make(document), Target: selector, Options: patch.Options})
		}
	}
	return patches
}

// split keeps a JSON patch for the real objects, and gives each stand-in the operations that its skeleton can take.
func (a patchAdapter) split(u *unit, patch types.Patch, operations []any) []types.Patch {
	standIns := map[string][]string{}
	for _, id := range slices.Sorted(maps.Keys(a.skeletons)) {
		if maySelect(patch.Target, a.inputs[id].object) {
			if usable := a.try(id, operations); len(usable) > 0 {
				text, _ := json.Marshal(usable)
				standIns[string(text)] = append(standIns[string(text)], strconv.Itoa(id))
			}
		}
	}
	patches := []types.Patch{narrowed(patch, "!"+standInMark)}
	for _, text := range slices.Sorted(maps.Keys(standIns)) {
		partial := types.Patch{Path: u.make([]byte(text)), Target: patch.Target, Options: patch.Options}
		patches = append(patches, narrowed(partial, standInMark+" in ("+strings.Join(standIns[text], ",")+")"))
	}
	return patches
}

func narrowed(patch types.Patch, selector string) types.Patch {
	target := *patch.Target
	target.AnnotationSelector = strings.TrimSuffix(selector+","+target.AnnotationSelector, ",")
	patch.Target = &target
	return patch
}

// maySelect is a rough test; the library decides. The target may name the object with a prefix or a suffix.
func maySelect(target *types.Selector, object *model.Object) bool {
	matches := func(pattern, text string) bool {
		matched, _ := regexp.MatchString("^(?:"+pattern+")$", text)
		return pattern == "" || matched
	}
	nameMatches := matches(target.Name, object.Name) || strings.Contains(target.Name, object.Name)
	return matches(target.Kind, object.Kind) && nameMatches
}

// try applies the operations to a skeleton, and returns those that it could.
func (a patchAdapter) try(id int, operations []any) []any {
	var usable []any
	for _, operation := range operations {
		fields := maps.Clone(kube.AsFields(operation))
		// The real object has the annotation or label to replace, or the patch would never have worked.
		if fields.String("op") == "replace" && strings.HasPrefix(fields.String("path"), "/metadata/") {
			fields["op"] = "add"
		}
		text, _ := json.Marshal([]any{fields})
		decoded, err := jsonpatch.DecodePatch(text)
		if err != nil {
			continue
		}
		if patched, err := decoded.Apply(a.skeletons[id]); err == nil {
			a.skeletons[id] = patched
			usable = append(usable, fields)
		}
	}
	return usable
}
