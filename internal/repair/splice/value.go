package splice

import (
	"regexp"
	"slices"
	"strconv"

	"sigs.k8s.io/kustomize/kyaml/yaml"
)

type kind int

const (
	null kind = iota
	text
	literal // a number, a boolean or another scalar that is written as it stands
	mapping
	sequence
	anything // equals every value
)

// Value is a tree to write, or one that was read with its aliases and merge keys resolved. It never changes once made.
type Value struct {
	kind kind
	text string
	// style is how a text must be written; 0 leaves that to the file.
	style yaml.Style
	keys  []string
	items []*Value
}

// String is a text that is quoted only if it must be, or if what it replaces was.
func String(s string) *Value { return &Value{kind: text, text: s} }

// Quoted is a text that is always quoted.
func Quoted(s string) *Value { return &Value{kind: text, text: s, style: yaml.DoubleQuotedStyle} }

// Block is a text of whole lines.
func Block(s string) *Value { return &Value{kind: text, text: s, style: yaml.LiteralStyle} }

// Int is a number.
func Int(n int) *Value { return &Value{kind: literal, text: strconv.Itoa(n)} }

// Number is a number that need not be whole.
func Number(n float64) *Value {
	return &Value{kind: literal, text: strconv.FormatFloat(n, 'f', -1, 64)}
}

// Null is null.
func Null() *Value { return &Value{} }

// Bool is true or false.
func Bool(b bool) *Value { return &Value{kind: literal, text: strconv.FormatBool(b)} }

// List is a list.
func List(items ...*Value) *Value { return &Value{kind: sequence, items: items} }

// Map is an empty map, for With to fill.
func Map() *Value { return &Value{kind: mapping} }

// With returns the map with one more entry.
func (v *Value) With(key string, value *Value) *Value {
	return &Value{kind: mapping, keys: append(slices.Clone(v.keys), key), items: append(slices.Clone(v.items), value)}
}

// Text is a scalar's text, without quotes.
func (v *Value) Text() string { return v.text }

// IsString reports whether the value is a text.
func (v *Value) IsString() bool { return v.kind == text }

// Changed returns the tree with the change made. The path starts at v, with no document index.
func (v *Value) Changed(op Op) (*Value, error) { return v.changed(op.Path, op) }

func (v *Value) isCollection() bool { return v.kind == mapping || v.kind == sequence }

const mergeTag = "!!merge"

// booleanInOldYAML is what Kubernetes reads as a boolean, although our parser calls it a string.
var booleanInOldYAML = regexp.MustCompile(`^(?:[yYnN]|[Yy]es|YES|[Nn]o|NO|[Oo]n|ON|[Oo]ff|OFF)$`)

// resolve shares the value of an anchor among its aliases, so that no input can make it expand.
func resolve(node *yaml.Node, seen map[*yaml.Node]*Value) *Value {
	if node.Kind == yaml.AliasNode {
		node = node.Alias
	}
	if value, ok := seen[node]; ok {
		return value
	}
	if node.Anchor != "" {
		seen[node] = &Value{} // what an anchor that contains itself finds
	}
	var value *Value
	switch {
	case node.Kind == yaml.MappingNode:
		value = resolveMap(node, seen)
	case node.Kind == yaml.SequenceNode:
		value = List()
		for _, item := range node.Content {
			value.items = append(value.items, resolve(item, seen))
		}
	case node.ShortTag() == yaml.NodeTagNull:
		value = &Value{}
	case node.ShortTag() != yaml.NodeTagString, node.Style == 0 && booleanInOldYAML.MatchString(node.Value):
		value = &Value{kind: literal, text: node.Value}
	default:
		value = &Value{kind: text, text: node.Value, style: node.Style & (yaml.DoubleQuotedStyle | yaml.SingleQuotedStyle)}
	}
	if node.Anchor != "" {
		seen[node] = value
	}
	return value
}

func resolveMap(node *yaml.Node, seen map[*yaml.Node]*Value) *Value {
	value := Map()
	var merged []*Value
	for i := 0; i+1 < len(node.Content); i += 2 {
		key, item := node.Content[i], resolve(node.Content[i+1], seen)
		switch {
		case key.Tag != mergeTag:
			value.keys = append(value.keys, key.Value)
			value.items = append(value.items, item)
		case item.kind == sequence:
			merged = append(merged, item.items...)
		default:
			merged = append(merged, item)
		}
	}
	if len(merged) == 0 {
		return value
	}
	has := map[string]bool{}
	for _, key := range value.keys {
		has[key] = true
	}
	for _, source := range merged {
		for i, key := range source.keys {
			if !has[key] {
				has[key] = true
				value.keys = append(value.keys, key)
				value.items = append(value.items, source.items[i])
			}
		}
	}
	return value
}

func keyOf(step any) (key string, nth int) {
	if branch, ok := step.(Branch); ok {
		return branch.Key, branch.Nth
	}
	key, _ = step.(string)
	return key, 0
}

// indexOf returns the index among v's items at which a step arrives, or -1.
func (v *Value) indexOf(step any) int {
	if index, ok := step.(int); ok {
		if v.kind != sequence || index < 0 || index >= len(v.items) {
			return -1
		}
		return index
	}
	key, nth := keyOf(step)
	for i, candidate := range v.keys {
		if candidate == key {
			if nth == 0 {
				return i
			}
			nth--
		}
	}
	return -1
}

func (v *Value) at(path Path) *Value {
	for _, step := range path {
		index := v.indexOf(step)
		if index < 0 {
			return &Value{}
		}
		v = v.items[index]
	}
	return v
}

func (v *Value) changed(path Path, op Op) (*Value, error) {
	if len(path) == 0 {
		return v.changedHere(op)
	}
	if path[0] == (Inside{}) {
		if v.text != "" || v.isCollection() {
			return nil, errWrongType
		}
		inner, err := (&Value{}).changed(path[1:], op)
		if err != nil {
			return nil, err
		}
		return Block(Format(inner)), nil
	}
	index := v.indexOf(path[0])
	if index < 0 {
		key, isKey := path[0].(string)
		takesKeys := v.kind == mapping || v.kind == null
		if !isKey || !takesKeys {
			return nil, errWrongType
		}
		child, err := (&Value{}).changed(path[1:], op)
		return v.With(key, child), err
	}
	out := &Value{kind: v.kind, keys: v.keys, items: slices.Clone(v.items)}
	if op.Verb == Remove && len(path) == 1 {
		out.items = slices.Delete(out.items, index, index+1)
		if v.kind == mapping {
			out.keys = slices.Delete(slices.Clone(v.keys), index, index+1)
		}
		return out, nil
	}
	var err error
	out.items[index], err = v.items[index].changed(path[1:], op)
	return out, err
}

func (v *Value) changedHere(op Op) (*Value, error) {
	switch {
	case op.Verb == Set && (!v.isCollection() || len(v.items) == 0 || op.Value.kind == anything):
		return op.Value, nil
	case op.Verb == Insert && (v.kind == sequence || v.kind == null):
		return List(slices.Insert(slices.Clone(v.items), min(max(op.Index, 0), len(v.items)), op.Value)...), nil
	case op.Verb == Extend && v.kind == null:
		return op.Value, nil
	case op.Verb == Extend && v.kind == text:
		return &Value{kind: anything}, nil
	}
	return nil, errWrongType
}

func (v *Value) equal(other *Value) bool { return comparison{}.equal(v, other) }

// comparison remembers the pairs that are equal, which keeps the work linear where aliases share values.
type comparison map[[2]*Value]bool

func (c comparison) equal(a, b *Value) bool {
	if a == b || a.kind == anything || c[[2]*Value{a, b}] {
		return true
	}
	if a.kind != b.kind || a.text != b.text || len(a.items) != len(b.items) {
		return false
	}
	byKey := map[string][]*Value{}
	for i, key := range b.keys {
		byKey[key] = append(byKey[key], b.items[i])
	}
	for i, item := range a.items {
		counterpart := b.items[i]
		if a.kind == mapping {
			same := byKey[a.keys[i]]
			if len(same) == 0 {
				return false
			}
			counterpart = same[0]
			byKey[a.keys[i]] = same[1:]
		}
		if !c.equal(item, counterpart) {
			return false
		}
	}
	if len(a.items) > 0 {
		c[[2]*Value{a, b}] = true
	}
	return true
}

// maxCopied is the most values that are written out to carry over what an alias or merge key supplied.
const maxCopied = 200

// within reports whether the tree has at most *budget values.
func (v *Value) within(budget *int) bool {
	*budget--
	return *budget >= 0 && !slices.ContainsFunc(v.items, func(item *Value) bool { return !item.within(budget) })
}
