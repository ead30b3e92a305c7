package splice

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"

	"sigs.k8s.io/kustomize/kyaml/yaml"
)

// typist writes random trees in the styles that people use, and keeps the data that it meant.
type typist struct {
	*rand.Rand
	indent, listIndent int
	comments           int
	maps, lists        []Path
	scalars            []Path
}

func (y *typist) pick(options ...string) string { return options[y.IntN(len(options))] }

func (y *typist) comment() string {
	if y.IntN(4) > 0 {
		return ""
	}
	y.comments++
	return fmt.Sprintf("%s# note %d: [é] - {x", y.pick(" ", "   "), y.comments)
}

func (y *typist) scalar(path Path) (string, any) {
	y.scalars = append(y.scalars, path)
	forms := [][2]string{
		{"word", "word"}, {"naïve 日本", "naïve 日本"}, {`"a \" # b"`, `a " # b`}, {"'it''s'", "it's"}, {"a-b/c=d", "a-b/c=d"},
		{`""`, ""}, {"!!str 5", "5"}, {"'a\tb'", "a\tb"}, {"'---'", "---"},
	}
	form := forms[y.IntN(len(forms))]
	return form[0], form[1]
}

func (y *typist) flow(path Path, depth int) (string, any) {
	var parts []string
	pad, count := y.pick("", " "), y.IntN(3)
	switch choice := y.IntN(3); {
	case choice == 0 && depth > 0:
		y.lists = append(y.lists, path)
		data := []any{}
		for i := range count {
			text, item := y.flow(path.With(i), depth-1)
			parts, data = append(parts, text), append(data, item)
		}
		return "[" + pad + strings.Join(parts, ","+pad) + pad + "]", data
	case choice == 1 && depth > 0:
		y.maps = append(y.maps, path)
		data := map[string]any{}
		for i := range count {
			key := fmt.Sprint("f", i)
			text, item := y.flow(path.With(key), depth-1)
			parts, data[key] = append(parts, key+": "+text), item
		}
		return "{" + pad + strings.Join(parts, ", ") + pad + "}", data
	}
	return y.scalar(path)
}

func (y *typist) blockMap(path Path, column, depth int) (string, any) {
	y.maps = append(y.maps, path)
	var text strings.Builder
	data := map[string]any{}
	for i := range 1 + y.IntN(3) {
		key, quote := fmt.Sprint("ké", i), y.pick("", "", `"`, "'")
		value, item := y.value(path.With(key), column, depth)
		if i > 0 && y.IntN(5) == 0 {
			text.WriteString(y.comment() + "\n")
		}
		text.WriteString(strings.Repeat(" ", column) + quote + key + quote + ":" + value)
		data[key] = item
	}
	return text.String(), data
}

func (y *typist) blockList(path Path, column, depth int) (string, any) {
	y.lists = append(y.lists, path)
	var text strings.Builder
	var data []any
	for i := range 1 + y.IntN(3) {
		var body string
		var item any
		if depth > 0 && y.IntN(2) == 0 {
			body, item = y.blockMap(path.With(i), column+2, depth-1)
		} else {
			body, item = y.flow(path.With(i), 1)
			body += y.comment() + "\n"
		}
		text.WriteString(strings.Repeat(" ", column) + "- " + strings.TrimLeft(body, " "))
		data = append(data, item)
	}
	return text.String(), data
}

// value writes what follows a key's colon.
func (y *typist) value(path Path, column, depth int) (string, any) {
	margin := strings.Repeat(" ", column+y.indent+4)
	switch choice := y.IntN(8); {
	case choice < 2 && depth > 0:
		text, data := y.blockMap(path, column+y.indent, depth-1)
		return y.comment() + "\n" + text, data
	case choice == 2 && depth > 0:
		text, data := y.blockList(path, column+y.listIndent, depth-1)
		return y.comment() + "\n" + text, data
	case choice == 3:
		y.maps, y.lists = append(y.maps, path), append(y.lists, path)
		return y.pick("", " ~", " null") + y.comment() + "\n", nil
	case choice == 4:
		return " |-\n" + margin + "a: b\n\n" + margin + "# text\n", "a: b\n\n# text"
	case choice == 5:
		y.scalars = append(y.scalars, path)
		return " one\n" + margin + "two\n", "one two"
	}
	text, data := y.flow(path, 2)
	return " " + text + y.comment() + "\n", data
}

// changeData is the oracle: the same change made on plain data.
func changeData(data any, path Path, change func(any) any) any {
	if len(path) == 0 {
		return change(data)
	}
	if index, ok := path[0].(int); ok {
		list := data.([]any)
		list[index] = changeData(list[index], path[1:], change)
		return list
	}
	fields, _ := data.(map[string]any)
	if fields == nil {
		fields = map[string]any{}
	}
	fields[path[0].(string)] = changeData(fields[path[0].(string)], path[1:], change)
	return fields
}

func (y *typist) change() (op Op, oracle func(any) any) {
	word := y.pick("Sync", "-1", "on", "a,b", "x: y", "it's")
	switch choice := y.IntN(3); {
	case choice == 0 && len(y.scalars) > 0:
		return Op{Path: y.scalars[y.IntN(len(y.scalars))], Value: String(word)}, func(any) any { return word }
	case choice == 1 && len(y.lists) > 0:
		return Op{Verb: Insert, Path: y.lists[y.IntN(len(y.lists))], Value: String(word), Index: End}, func(old any) any {
			list, _ := old.([]any)
			return append(list, word)
		}
	}
	op = Op{Path: y.maps[y.IntN(len(y.maps))].With("new", "key"), Value: List(String(word))}
	return op, func(any) any { return []any{word} }
}

func TestAnyStyleTakesAnEditAndLosesNothing(t *testing.T) {
	for seed := range uint64(4000) {
		y := &typist{Rand: rand.New(rand.NewPCG(seed, 1))}
		y.indent, y.listIndent = 2+2*y.IntN(2), 2*y.IntN(3)
		body, data := y.blockMap(Path{0}, 0, 3)
		newline := y.pick("\n", "\r\n")
		before := y.pick("", "\ufeff") + y.pick("", "--- # one\n") + strings.TrimSuffix(body, "\n") + y.pick("", "\n", "\n\n# end\n")
		before = strings.ReplaceAll(before, "\n", newline)
		op, oracle := y.change()
		after, err := Apply([]byte(before), YAML, op)
		if err != nil {
			t.Fatalf("seed %d: %v at %v in\n%s", seed, err, op.Path, before)
		}
		var got any
		if err := yaml.Unmarshal(after, &got); err != nil || !reflect.DeepEqual(got, changeData(data, op.Path[1:], oracle)) {
			t.Fatalf("seed %d: wrong data (%v) at %v:\n%s\nbecame\n%s", seed, err, op.Path, before, after)
		}
		if lost := lostLines(before, string(after)); lost > 2 || strings.Count(string(after), "# note") != y.comments {
			t.Fatalf("seed %d: %d lines changed, or a comment was lost:\n%s\nbecame\n%s", seed, lost, before, after)
		}
		if strings.Contains(before, "\r\n") && strings.Count(string(after), "\n") != strings.Count(string(after), "\r\n") {
			t.Fatalf("seed %d: mixed line ends in %q", seed, after)
		}
		if strings.HasSuffix(before, "\n") != strings.HasSuffix(string(after), "\n") {
			t.Fatalf("seed %d: the end of %q became that of %q", seed, before, after)
		}
		if op.Verb == Set && op.Value.kind == text {
			if again, err := Apply(after, YAML, op); err != nil || string(again) != string(after) {
				t.Fatalf("seed %d: a second edit gave %q, %v", seed, again, err)
			}
		}
	}
}

// lostLines counts the lines of before that lie between the common start and the common end of both texts.
func lostLines(before, after string) int {
	split := func(s string) []string { return strings.Split(strings.ReplaceAll(s, "\r", ""), "\n") }
	old, now := split(before), split(after)
	for len(old) > 0 && len(now) > 0 && old[0] == now[0] {
		old, now = old[1:], now[1:]
	}
	for len(old) > 0 && len(now) > 0 && old[len(old)-1] == now[len(now)-1] {
		old, now = old[:len(old)-1], now[:len(now)-1]
	}
	return len(old)
}

func FuzzApply(f *testing.F) {
	for _, seed := range []string{
		"metadata:\n  annotations: {a: b}\n  l: [a]\n", "{\"metadata\": {}}", "x: &a {}\nmetadata:\n  <<: *a\n  annotations: *a\n",
		"metadata:\n  l: |\n    a: b\n", "metadata:\n  l:\n  - a\n  - ? b\n--- !!map\n",
		"metadata:\n  {{- with .a }}\n  annotations: {{ toYaml . | nindent 4 }}\n  {{- end }}\n",
	} {
		f.Add([]byte(seed))
	}
	list := Path{0, "metadata", "l"}
	ops := []Op{
		annotate("w", "1"), appendTo("x", "metadata", "l"), {Verb: Remove, Path: list.With(0)}, {Verb: Extend, Path: list, Value: Block("a\n")},
		{Path: list.With(Inside{}, "a"), Value: Int(1)}, {Verb: Insert, Path: list, Value: Map().With("a", Int(1))},
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		for _, syntax := range []Syntax{YAML, Template} {
			for _, op := range ops[1:] {
				_, _ = Apply(data, syntax, op) // must not panic or hang
			}
			after, err := Apply(data, syntax, ops[0])
			if err != nil {
				continue
			}
			roots, _ := Read(after, syntax)
			if len(roots) == 0 || roots[0].Source() == "" {
				t.Fatalf("%q became %q, which doesn't parse", data, after)
			}
			var got struct {
				Metadata struct{ Annotations map[string]any }
			}
			if syntax == YAML && yaml.Unmarshal(after, &got) == nil && got.Metadata.Annotations["w"] != "1" {
				t.Fatalf("%q became %q, which lacks the annotation", data, after)
			}
		}
	})
}
