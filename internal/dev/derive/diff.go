package derive

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/syncmend/syncmend/internal/kube"
	"github.com/syncmend/syncmend/internal/repo/catalog/facts"
)

// pair matches rendered skeletons with the objects that were expected, and gives the others new IDs.
// An object that a value renamed is recognised by its kind and template.
func pair(expected map[string]facts.Object, templates map[string]string, rendered []skeleton) []skeleton {
	sameKind := func(o facts.Object, p skeleton) bool { return o.Body.String("kind") == p.kind() }
	sameName := func(o facts.Object, p skeleton) bool { return sameKind(o, p) && nameOf(o.Body) == p.name() }
	tests := []func(facts.Object, skeleton) bool{
		func(o facts.Object, p skeleton) bool { return sameName(o, p) && templates[o.ID] == p.template },
		sameName,
		func(o facts.Object, p skeleton) bool {
			return sameKind(o, p) && p.Size == 0 && templates[o.ID] == p.template
		},
	}
	rendered = slices.Clone(rendered)
	unpaired := slices.Sorted(maps.Keys(expected))
	for _, matches := range tests {
		for i, p := range rendered {
			if p.ID != "" {
				continue
			}
			if at := slices.IndexFunc(unpaired, func(id string) bool { return matches(expected[id], p) }); at >= 0 {
				rendered[i].ID = unpaired[at]
				unpaired = slices.Delete(unpaired, at, at+1)
			}
		}
	}
	taken := map[string]bool{}
	for id := range expected {
		taken[id] = true
	}
	for i, p := range rendered {
		for count := 1; rendered[i].ID == ""; count++ {
			if id := strings.TrimSuffix(fmt.Sprintf("%s/%s#%d", p.kind(), p.name(), count), "#1"); !taken[id] {
				rendered[i].ID = id
				taken[id] = true
			}
		}
	}
	return rendered
}

// change is how a render differs from what was expected.
type change struct {
	added   []skeleton
	patches map[string]kube.Fields
	sizes   map[string]int
	removed []string
	// annotated has the IDs of the objects that got each marker as an annotation. It is left out of the rest.
	annotated map[string][]string
}

func (c change) isEmpty() bool { return len(c.added)+len(c.patches)+len(c.sizes)+len(c.removed) == 0 }

// compare looks only at the objects in focus, or at all if there is none.
func compare(expected map[string]facts.Object, paired []skeleton, focus []string) change {
	c := change{patches: map[string]kube.Fields{}, sizes: map[string]int{}, annotated: map[string][]string{}}
	inFocus := func(id string) bool { return focus == nil || slices.Contains(focus, id) }
	seen := map[string]bool{}
	for _, p := range paired {
		if !inFocus(p.ID) {
			continue
		}
		seen[p.ID] = true
		before, existed := expected[p.ID]
		body, markers := withoutProbes(p.Body)
		bodyBefore, markersBefore := withoutProbes(before.Body)
		for _, marker := range markers {
			if !slices.Contains(markersBefore, marker) {
				c.annotated[marker] = append(c.annotated[marker], p.ID)
			}
		}
		if !existed {
			p.Body = body
			c.added = append(c.added, p)
			continue
		}
		if patch := mergePatch(bodyBefore, body); len(patch) > 0 {
			c.patches[p.ID] = patch
		}
		if before.Size > facts.SizeLimit != (p.Size > facts.SizeLimit) {
			c.sizes[p.ID] = p.Size
		}
	}
	for _, id := range slices.Sorted(maps.Keys(expected)) {
		if inFocus(id) && !seen[id] {
			c.removed = append(c.removed, id)
		}
	}
	return c
}

func withoutProbes(body kube.Fields) (clean kube.Fields, markers []string) {
	removals := kube.Fields{}
	for key := range body.Map("metadata", "annotations") {
		if marker, isProbe := strings.CutPrefix(key, probePrefix); isProbe {
			markers = append(markers, marker)
			removals[key] = nil
		}
	}
	if len(markers) == 0 {
		return body, nil
	}
	return kube.MergePatch(body, kube.Fields{"metadata": kube.Fields{"annotations": removals}}), markers
}

// mergePatch returns the patch that turns one body into another. It empties lists and annotations item by item,
// so that the items that other rules put there stay.
func mergePatch(before, after kube.Fields) map[string]any {
	patch := map[string]any{}
	for key := range overlayKeys(before, after) {
		was, is := before.Map(key), after.Map(key)
		isCollection := key == "annotations" || strings.HasSuffix(key, facts.ListSuffix)
		switch {
		case isCollection, was != nil && is != nil:
			put(patch, key, mergePatch(was, is))
		case !reflect.DeepEqual(before[key], after[key]):
			patch[key] = after[key]
		}
	}
	return patch
}

func overlayKeys(a, b kube.Fields) kube.Fields {
	both := kube.Fields{}
	maps.Copy(both, a)
	maps.Copy(both, b)
	return both
}
