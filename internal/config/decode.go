package config

import (
	"cmp"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/syncmend/syncmend/internal/text/suggest"
)

// maxValues bounds what aliases can expand to.
const maxValues = 100_000

// decoder fills a struct from YAML by its JSON tags. Unlike the library's, it knows the line of every key, and
// keeps the text of a scalar, so that an unquoted version 2.10 doesn't become 2.1.
type decoder struct {
	// lines maps a key's path, such as clusters[0].name, to its line.
	lines  map[string]int
	values int
}

type entry struct{ key, value *yaml.Node }

func isNull(node *yaml.Node) bool { return node.ShortTag() == "!!null" }

func (d *decoder) resolve(node *yaml.Node) (*yaml.Node, error) {
	if d.values++; d.values > maxValues {
		return nil, errorAt(node.Line, "the settings expand past the limit of %d values", maxValues)
	}
	return cmp.Or(node.Alias, node), nil
}

func (d *decoder) decode(node *yaml.Node, into reflect.Value, at string) error {
	node, err := d.resolve(node)
	if err != nil || isNull(node) {
		return err
	}
	switch into.Kind() {
	case reflect.Pointer:
		into.Set(reflect.New(into.Type().Elem()))
		return d.decode(node, into.Elem(), at)
	case reflect.Struct:
		return d.decodeStruct(node, into, at)
	case reflect.Map:
		return d.decodeMap(node, into, at)
	case reflect.Slice:
		return d.decodeList(node, into, at)
	case reflect.String:
		if node.Kind != yaml.ScalarNode {
			return wrongType(node, at, "a string")
		}
		into.SetString(node.Value)
	case reflect.Bool:
		if node.Decode(into.Addr().Interface()) != nil {
			return wrongType(node, at, "true or false")
		}
	default:
		if node.ShortTag() != "!!int" || node.Decode(into.Addr().Interface()) != nil {
			return wrongType(node, at, "a whole number")
		}
	}
	return nil
}

func wrongType(node *yaml.Node, at, want string) error {
	return errorAt(node.Line, "%s must be %s", cmp.Or(at, "the file"), want)
}

func (d *decoder) decodeStruct(node *yaml.Node, into reflect.Value, at string) error {
	entries, err := d.entries(node, at)
	if err != nil {
		return err
	}
	fields := fieldsByKey(into.Type())
	for _, e := range entries {
		field, known := fields[e.key.Value]
		if !known {
			return unknownKey(e.key, at, slices.Sorted(maps.Keys(fields)))
		}
		keyPath := strings.TrimPrefix(at+"."+e.key.Value, ".")
		d.lines[keyPath] = e.key.Line
		if err := d.decode(e.value, into.FieldByIndex(field.Index), keyPath); err != nil {
			return err
		}
	}
	return nil
}

func fieldsByKey(structType reflect.Type) map[string]reflect.StructField {
	fields := map[string]reflect.StructField{}
	for _, field := range reflect.VisibleFields(structType) {
		key, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		fields[key] = field
	}
	return fields
}

func unknownKey(key *yaml.Node, at string, known []string) error {
	if at != "" {
		at = " in " + at
	}
	if nearest := suggest.Nearest(key.Value, known); len(nearest) > 0 {
		return errorAt(key.Line, "unknown key %q%s; did you mean %q?", key.Value, at, nearest[0])
	}
	return errorAt(key.Line, "unknown key %q%s; the keys are %s", key.Value, at, strings.Join(known, ", "))
}

func (d *decoder) decodeMap(node *yaml.Node, into reflect.Value, at string) error {
	entries, err := d.entries(node, at)
	if err != nil {
		return err
	}
	into.Set(reflect.MakeMap(into.Type()))
	for _, e := range entries {
		keyPath := fmt.Sprintf("%s[%q]", at, e.key.Value)
		d.lines[keyPath] = e.key.Line
		value := reflect.New(into.Type().Elem()).Elem()
		if err := d.decode(e.value, value, keyPath); err != nil {
			return err
		}
		into.SetMapIndex(reflect.ValueOf(e.key.Value), value)
	}
	return nil
}

func (d *decoder) decodeList(node *yaml.Node, into reflect.Value, at string) error {
	if node.Kind != yaml.SequenceNode {
		return wrongType(node, at, "a list")
	}
	into.Set(reflect.MakeSlice(into.Type(), len(node.Content), len(node.Content)))
	for i, item := range node.Content {
		itemPath := fmt.Sprintf("%s[%d]", at, i)
		d.lines[itemPath] = item.Line
		if err := d.decode(item, into.Index(i), itemPath); err != nil {
			return err
		}
	}
	return nil
}

// entries lists a map's own keys, then those that it merges in with << and doesn't have itself.
func (d *decoder) entries(node *yaml.Node, at string) ([]entry, error) {
	var all []entry
	seen := map[string]bool{}
	for queue := []*yaml.Node{node}; len(queue) > 0; queue = queue[1:] {
		next, err := d.resolve(queue[0])
		if err != nil {
			return nil, err
		}
		if next.Kind != yaml.MappingNode {
			return nil, wrongType(next, at, "a map of keys and values")
		}
		own := map[string]int{}
		for i := 0; i < len(next.Content); i += 2 {
			key, err := d.resolve(next.Content[i])
			if err != nil {
				return nil, err
			}
			value := next.Content[i+1]
			switch first, twice := own[key.Value]; {
			case twice:
				return nil, errorAt(key.Line, "the key %q is given twice, first on line %d", key.Value, first)
			case key.ShortTag() == "!!merge" && value.Kind == yaml.SequenceNode:
				queue = append(queue, value.Content...)
			case key.ShortTag() == "!!merge":
				queue = append(queue, value)
			case !seen[key.Value]:
				all = append(all, entry{key, value})
			}
			own[key.Value] = key.Line
			seen[key.Value] = true
		}
	}
	return all, nil
}
