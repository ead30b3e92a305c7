package facts

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/syncmend/syncmend/internal/kube"
)

// Outcome is what a sample yields under some values. Its texts still have the placeholders of names.
type Outcome struct {
	// Objects are by ID.
	Objects map[string]Object
	// Reachable are the rules that hold, or would if their own value were set.
	Reachable []Rule
}

// Apply plays a sample's rules one depth at a time, so that a rule of Then corrects what shallower rules did.
func (s Sample) Apply(values kube.Fields) Outcome {
	outcome := Outcome{Objects: make(map[string]Object, len(s.Objects))}
	s.add(outcome.Objects, s.Objects, "")
	for rules := s.Rules; len(rules) > 0; {
		outcome.Reachable = append(outcome.Reachable, rules...)
		var deeper []Rule
		var removed []string
		for _, rule := range rules {
			matches := rule.matches(values)
			for _, value := range matches {
				text, _ := value.(string)
				s.add(outcome.Objects, rule.Add, text)
				rule.change(outcome.Objects, value)
			}
			if len(matches) > 0 {
				removed = append(removed, rule.Remove...)
				deeper = append(deeper, rule.Then...)
			}
		}
		for _, id := range removed {
			delete(outcome.Objects, id)
		}
		rules = deeper
	}
	return outcome
}

func (s Sample) add(objects map[string]Object, added []Object, value string) {
	for _, object := range added {
		if _, exists := objects[object.ID]; exists {
			continue
		}
		if value != "" {
			object.Body = withValue(object.Body, value)
		}
		object.Size = s.Sizes[object.ID]
		objects[object.ID] = object
	}
}

func (r Rule) change(objects map[string]Object, value any) {
	edit := func(id string, change func(*Object)) {
		if object, exists := objects[id]; exists {
			change(&object)
			objects[id] = object
		}
	}
	text, _ := value.(string)
	for id, patch := range r.Patch {
		edit(id, func(o *Object) { o.Body = kube.MergePatch(o.Body, withValue(patch, text)) })
	}
	for id, size := range r.Sizes {
		edit(id, func(o *Object) { o.Size = size })
	}
	if annotations := kube.AsFields(value); annotations != nil {
		for _, id := range r.Annotates {
			edit(id, func(o *Object) {
				o.Body = kube.MergePatch(o.Body, kube.Fields{"metadata": kube.Fields{"annotations": annotations}})
			})
		}
	}
}

func withValue(body kube.Fields, value string) kube.Fields {
	return Substitute(body, func(text string) string { return strings.ReplaceAll(text, ValueMark, value) })
}

// matches returns each value under which the rule holds.
func (r Rule) matches(values kube.Fields) []any {
	return slices.DeleteFunc(lookUp(values, r.Path), func(value any) bool { return !r.HoldsFor(value) })
}

// HoldsFor reports whether the rule holds when its value is set to this.
func (r Rule) HoldsFor(value any) bool {
	switch is := r.Is.(type) {
	case nil:
		text, isText := value.(string)
		return Truthy(value) && (!isText || text != r.Default)
	case bool:
		return Truthy(value) == is
	default:
		return fmt.Sprint(value) == fmt.Sprint(is)
	}
}

// lookUp returns the values that are set at a path. It passes over a reference that says it is optional.
func lookUp(value any, path []string) []any {
	if len(path) == 0 {
		return []any{value}
	}
	fields := kube.AsFields(value)
	var children []any
	switch key := path[0]; {
	case key == ListSuffix:
		children, _ = value.([]any)
	case key == "*":
		for _, name := range slices.Sorted(maps.Keys(fields)) {
			children = append(children, fields[name])
		}
	case key == "name" && fields.Bool("optional"), key == "secretName" && fields.Bool("optional"):
	default:
		if child, set := fields[key]; set {
			children = []any{child}
		}
	}
	var found []any
	for _, child := range children {
		found = append(found, lookUp(child, path[1:])...)
	}
	return found
}

// Truthy reports whether a template's "if" takes a value for true.
func Truthy(value any) bool {
	switch v := value.(type) {
	case nil:
		return false
	case bool:
		return v
	case string:
		return v != ""
	case float64:
		return v != 0
	case int:
		return v != 0
	case int64:
		return v != 0
	case []any:
		return len(v) > 0
	}
	return len(kube.AsFields(value)) > 0
}
