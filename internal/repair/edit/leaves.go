package edit

import (
	"bytes"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/syncmend/syncmend/internal/argo"
	"github.com/syncmend/syncmend/internal/kube"
	"github.com/syncmend/syncmend/internal/model"
)

// leaf is the path of a scalar or list, with a separator that no key holds.
type leaf string

const separator = "\x00"

func leafAt(keys ...string) leaf { return leaf(strings.Join(keys, separator) + separator) }

func leafOf(path kube.Path) leaf {
	var l leaf
	for _, step := range path {
		l = l.child(fmt.Sprint(step))
	}
	return l
}

func syncOptionsLeaf() leaf { return leafAt("spec", "syncPolicy", "syncOptions") }

func (l leaf) child(key string) leaf { return l + leaf(key+separator) }

func (l leaf) isUnder(parent leaf) bool { return strings.HasPrefix(string(l), string(parent)) }

func (l leaf) keys() []string {
	return strings.Split(strings.TrimSuffix(string(l), separator), separator)
}

// difference is a leaf before and after. An absent leaf is nil, and so an empty map is the same as none.
type difference struct{ before, after any }

func differencesOf(before, after *model.Object) map[leaf]difference {
	if before == after {
		return nil
	}
	hasSameJSON := len(before.JSON) > 0 && bytes.Equal(before.JSON, after.JSON)
	if hasSameJSON {
		return nil
	}
	changes := map[leaf]difference{}
	addDifferences(changes, "", wholeBody(before), wholeBody(after))
	return changes
}

// wholeBody has the schemas that the Body of a CRD leaves out.
func wholeBody(obj *model.Object) map[string]any {
	var body map[string]any
	if json.Unmarshal(obj.JSON, &body) != nil {
		return obj.Body
	}
	return body
}

func addDifferences(changes map[leaf]difference, at leaf, before, after any) {
	if reflect.DeepEqual(before, after) {
		return
	}
	old, oldIsMap := members(at, before)
	now, nowIsMap := members(at, after)
	// Items are compared by position, which means nothing once a list has grown or shrunk.
	_, wasList := before.([]any)
	_, isList := after.([]any)
	wasResized := (wasList || isList) && len(old) != len(now) && at != syncOptionsLeaf()
	if !oldIsMap || !nowIsMap || wasResized {
		changes[at] = difference{before, after}
		return
	}
	for key, value := range old {
		addDifferences(changes, at.child(key), value, now[key])
	}
	for key, value := range now {
		if _, seen := old[key]; !seen {
			addDifferences(changes, at.child(key), nil, value)
		}
	}
}

// members opens a value that is compared part by part. Sync options are a set, and other lists go by position.
func members(at leaf, value any) (kube.Fields, bool) {
	list, isList := value.([]any)
	if !isList {
		fields := kube.AsFields(value)
		return fields, fields != nil || value == nil
	}
	fields := kube.Fields{}
	for i, item := range list {
		if option, isString := item.(string); isString && at == syncOptionsLeaf() {
			times, _ := fields[option].(int)
			fields[option] = times + 1
		} else {
			fields[strconv.Itoa(i)] = item
		}
	}
	return fields, true
}

// carriesInput reports whether a leaf of an Application or a set is only input to what that object yields.
// A change there is judged by its effect.
func carriesInput(obj *model.Object, l leaf) bool {
	keys := l.keys()
	if len(keys) < 2 || keys[0] != "spec" {
		return false
	}
	if obj.Is(argo.Group, "ApplicationSet") {
		return slices.Contains([]string{"generators", "template", "templatePatch"}, keys[1])
	}
	return obj.Is(argo.Group, "Application") && (slices.Contains(keys, "helm") || slices.Contains(keys, "kustomize"))
}

// isChecksum knows the annotation by which a chart restarts pods when a file that they read changes.
func isChecksum(l leaf, c difference) bool {
	keys := l.keys()
	name := strings.ToLower(keys[len(keys)-1])
	isDigest := strings.Contains(name, "checksum") || strings.Contains(name, "hash") || strings.Contains(name, "sha256")
	return isDigest && c.before != nil && c.after != nil && len(keys) > 2 && keys[len(keys)-2] == "annotations"
}
