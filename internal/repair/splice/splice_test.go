package splice

import (
	"strings"
	"testing"
)

func annotate(key, value string) Op {
	return Op{Path: Path{0, "metadata", "annotations", key}, Value: Quoted(value)}
}

func appendTo(value string, path ...any) Op {
	return Op{Verb: Insert, Path: Path{0}.With(path...), Value: String(value), Index: End}
}

type example struct {
	name, before, after string
	op                  Op
}

// run also tries each example with CRLF line ends and a byte order mark.
func run(t *testing.T, syntax Syntax, examples []example) {
	t.Helper()
	windows := func(s string) string { return "\ufeff" + strings.ReplaceAll(s, "\n", "\r\n") }
	for _, e := range examples {
		if e.op.Path == nil {
			e.op = annotate("w", "1")
		}
		pairs := [][2]string{{e.before, e.after}}
		if strings.Contains(e.before, "\n") && !strings.Contains(e.before, "\r") {
			pairs = append(pairs, [2]string{windows(e.before), windows(e.after)})
		}
		for _, pair := range pairs {
			if got, err := Apply([]byte(pair[0]), syntax, e.op); err != nil || string(got) != pair[1] {
				t.Errorf("%s: error %v\n got %q\nwant %q", e.name, err, got, pair[1])
			}
		}
	}
}

func TestAnnotationsEndAsOneMap(t *testing.T) {
	const block = "metadata:\n  annotations:\n    w: \"1\"\nspec: {}\n"
	run(t, YAML, []example{
		{name: "absent", before: "metadata:\n  name: é # ü\n\nspec: {}\n", after: "metadata:\n  name: é # ü\n  annotations:\n    w: \"1\"\n\nspec: {}\n"},
		{name: "empty", before: "metadata:\n  annotations:\nspec: {}\n", after: block},
		{name: "null", before: "metadata:\n  annotations: null\nspec: {}\n", after: block},
		{name: "tilde", before: "metadata:\n  annotations: ~\nspec: {}\n", after: block},
		{name: "braces", before: "metadata:\n  annotations: { }\nspec: {}\n", after: block},
		{name: "unquoted", before: "metadata:\n  annotations:\n    w: 1\nspec: {}\n", after: block},
		{name: "already there", before: block, after: block},
		{name: "comments", before: "metadata:\n  annotations: {} # none\n    # old: x\n", after: "metadata:\n  annotations: # none\n    # old: x\n    w: \"1\"\n"},
		{name: "wide, single quotes", before: "metadata:\n    name: 'a'", after: "metadata:\n    name: 'a'\n    annotations:\n        w: '1'"},
		{name: "quoted keys", before: "metadata:\n  annotations:\n    \"a\": b\n", after: "metadata:\n  annotations:\n    \"a\": b\n    \"w\": \"1\"\n"},
		{name: "after a block string", before: "metadata:\n  annotations:\n    a: |+\n      # b\n\nx: 1\n", after: "metadata:\n  annotations:\n    a: |+\n      # b\n\n    w: \"1\"\nx: 1\n"},
		{name: "block string ends the file", before: "metadata:\n  annotations:\n    a: |\n      b", after: "metadata:\n  annotations:\n    w: \"1\"\n    a: |\n      b"},
		{name: "mixed line ends", before: "a: 1\nmetadata:\r\n  annotations:\r\nb: 2\n", after: "a: 1\nmetadata:\r\n  annotations:\r\n    w: \"1\"\r\nb: 2\n"},
		{name: "line separator", before: "a: \"x\u2028 y\"\nmetadata:\n  annotations: {w: '2'}\n", after: "a: \"x\u2028 y\"\nmetadata:\n  annotations: {w: '1'}\n"},
		{name: "flow", before: "metadata: { name: é }\n", after: "metadata: { name: é, annotations: {w: \"1\"} }\n"},
		{name: "flow over lines", before: "metadata:\n  annotations: {\n    a: b # c\n  }\n", after: "metadata:\n  annotations: {\n    a: b, # c\n    w: \"1\"\n  }\n"},
		{name: "JSON", before: "{\n\t\"metadata\": {\n\t\t\"name\": \"a\"\n\t}\n}\n",
			after: "{\n\t\"metadata\": {\n\t\t\"name\": \"a\",\n\t\t\"annotations\": {\n\t\t\t\"w\": \"1\"\n\t\t}\n\t}\n}\n"},
		{name: "compact JSON", before: `{"metadata":{"annotations":{}}}`, after: `{"metadata":{"annotations":{"w": "1"}}}`},
		{name: "alias", before: "x: &c\n  a: b\nmetadata:\n  annotations: *c\n", after: "x: &c\n  a: b\nmetadata:\n  annotations:\n    <<: *c\n    w: \"1\"\n"},
		{name: "merged", before: "x: &c\n  annotations:\n    a: b\nmetadata:\n  <<: *c\n",
			after: "x: &c\n  annotations:\n    a: b\nmetadata:\n  <<: *c\n  annotations:\n    a: b\n    w: \"1\"\n"},
		{name: "unused anchor", before: "metadata:\n  annotations: &c\n    w: &v '2'\n", after: "metadata:\n  annotations: &c\n    w: &v '1'\n"},
	})
}

func TestListsDocumentsAndStrings(t *testing.T) {
	inside := Op{Path: Path{0, "values", Inside{}, "job", "on"}, Value: Bool(false)}
	step := Op{Verb: Insert, Path: Path{0, "l"}, Index: 1, Value: Map().With("k", List(String("v")))}
	run(t, YAML, []example{
		{"indentless", "l:\n- a\nb: 1\n", "l:\n- a\n- x=y\nb: 1\n", appendTo("x=y", "l")},
		{"a new list follows the others", "l:\n- a\n", "l:\n- a\nm:\n- x\n", appendTo("x", "m")},
		{"quoted items", "l:\n  -   'a'\n", "l:\n  -   'a'\n  -   'x'\n", appendTo("x", "l")},
		{"flow", "l: [a]\n", "l: [a, \"x,y\"]\n", appendTo("x,y", "l")},
		{"empty", "l: []\n", "l:\n  - \"yes\"\n", appendTo("yes", "l")},
		{"aliased", "a: &l [b]\nl: *l\n", "a: &l [b]\nl:\n  - b\n  - x\n", appendTo("x", "l")},
		{"in the middle", "l:\n- a\n# about b\n- b\n", "l:\n- a\n- k:\n  - v\n# about b\n- b\n", step},
		{"remove", "l:\n- a\n- b", "l:\n- a", Op{Verb: Remove, Path: Path{0, "l", 1}}},
		{"remove in flow", "l: [a, b]\n", "l: [b]\n", Op{Verb: Remove, Path: Path{0, "l", 0}}},
		{"later document", "a: |\n  ---\n--- # two\na: 1\n...\n", "a: |\n  ---\n--- # two\na: 2\n...\n", Op{Path: Path{1, "a"}, Value: Int(2)}},
		{"only comments", "# none\n", "# none\na: 2\n", Op{Path: Path{0, "a"}, Value: Int(2)}},
		{"only braces", "{}\n", "{\n  \"a\": 2\n}\n", Op{Path: Path{0, "a"}, Value: Int(2)}},
		{"inside a string", "values: |\n    a: 1 # c\nb: 2\n", "values: |\n    a: 1 # c\n    job:\n      \"on\": false\nb: 2\n", inside},
		{"inside a new string", "b: 2\n", "b: 2\nvalues: |\n  job:\n    \"on\": false\n", inside},
		{"extend", "p: |-\n   a\nb: 2\n", "p: |-\n   a\n   c\nb: 2\n", Op{Verb: Extend, Path: Path{0, "p"}, Value: Block("c\n")}},
	})
}

func TestTemplates(t *testing.T) {
	beside := annotate("w", "1")
	beside.Beside = "hook"
	run(t, Template, []example{
		{name: "after included labels",
			before: "{{- if .on }}\nmetadata:\n  name: {{ printf \"}}\" }}-é\n  labels:\n    {{- include \"l\" . | nindent 4 }}\n{{- end }}\n",
			after:  "{{- if .on }}\nmetadata:\n  name: {{ printf \"}}\" }}-é\n  labels:\n    {{- include \"l\" . | nindent 4 }}\n  annotations:\n    w: \"1\"\n{{- end }}\n"},
		{name: "after a conditional sibling",
			before: "metadata:\n  name: a\n  {{- if .ns }}\n  namespace: b\n  {{- end }}\n{{- with .d }}\ndata: {}\n{{- end }}\n",
			after:  "metadata:\n  name: a\n  {{- if .ns }}\n  namespace: b\n  {{- end }}\n  annotations:\n    w: \"1\"\n{{- with .d }}\ndata: {}\n{{- end }}\n"},
		{name: "inside with",
			before: "metadata:\n  {{- with .a }}\n  annotations:\n    {{- toYaml . | nindent 6 }}\n  {{- end }}\nb: 1\n",
			after:  "metadata:\n  annotations:\n      w: \"1\"\n  {{- with .a }}\n    {{- toYaml . | nindent 6 }}\n  {{- end }}\nb: 1\n"},
		{name: "inside with, on one line",
			before: "metadata:\n  {{- with .a }}\n  annotations: {{- toYaml . | nindent 4 }}\n  {{- end }}\n",
			after:  "metadata:\n  annotations:\n    w: \"1\"\n  {{- with .a }}\n  {{- toYaml . | nindent 4 }}\n  {{- end }}\n"},
		{name: "in both branches",
			before: "metadata:\n  {{- if .a }}\n  annotations:\n    a: b\n  {{- else }}\n  annotations:\n    c: d\n  {{- end }}\n",
			after:  "metadata:\n  annotations:\n  {{- if .a }}\n    a: b\n  {{- else }}\n    c: d\n  {{- end }}\n    w: \"1\"\n"},
		{name: "beside a conditional hook", op: beside,
			before: "metadata:\n  {{- if .h }}\n  annotations:\n    hook: a\n  {{- end }}\n",
			after:  "metadata:\n  {{- if .h }}\n  annotations:\n    hook: a\n    w: \"1\"\n  {{- end }}\n"},
		{name: "over an inline conditional",
			before: "metadata:\n  annotations:\n    w: {{ if .a }}\"2\"{{ else }}\"3\"{{ end }} # c\n",
			after:  "metadata:\n  annotations:\n    w: \"1\" # c\n"},
		{name: "a part that isn't YAML",
			before: "{{/* a:\n b */}}\nmetadata:\n  name: a\nspec:\n  {{- if .a }}\n  - b\n  {{- else }}\n  c: d\n  {{- end }}\n",
			after:  "{{/* a:\n b */}}\nmetadata:\n  name: a\n  annotations:\n    w: \"1\"\nspec:\n  {{- if .a }}\n  - b\n  {{- else }}\n  c: d\n  {{- end }}\n"},
		{name: "two layers", op: appendTo("x", "spec", "l"),
			before: "spec:\n  name: '{{ `{{ .name }}` }}'\n  l:\n    - {{ .a }}\n",
			after:  "spec:\n  name: '{{ `{{ .name }}` }}'\n  l:\n    - {{ .a }}\n    - x\n"},
		{name: "a block string between actions", op: Op{Path: Path{0, "v", Inside{}, "w"}, Value: Int(1)},
			before: "v: |\n{{- if .a.long.name }}\n  a: b\n{{- end }}\n  c: d\n  {{- toYaml . | nindent 2 }}\nz: 1\n",
			after:  "v: |\n{{- if .a.long.name }}\n  a: b\n{{- end }}\n  c: d\n  {{- toYaml . | nindent 2 }}\n  w: 1\nz: 1\n"},
		{name: "in a define", op: Op{Path: Path{1, "w"}, Value: Quoted("1")},
			before: "{{- define \"a\" -}}\n{{ .x }}\n{{- end }}\n{{- define \"b\" -}}\nw: \"2\"\n{{- end }}\n",
			after:  "{{- define \"a\" -}}\n{{ .x }}\n{{- end }}\n{{- define \"b\" -}}\nw: \"1\"\n{{- end }}\n"},
	})
}

func TestUnsafeEditsAreDeclined(t *testing.T) {
	bomb := "a0: &a0 {k: v}\n"
	for _, pair := range []string{"10", "21", "32", "43", "54", "65", "76", "87", "98"} {
		bomb += "a" + pair[:1] + ": &a" + pair[:1] + " [" + strings.Repeat("*a"+pair[1:]+", ", 20) + "]\n"
	}
	for before, reason := range map[string]string{
		"metadata:\n  annotations: &c\n    a: b\npod: *c\n":         "anchor",
		"metadata:\n  annotations: {a: b}\n  annotations: {c: d}\n": "line 3 is a duplicate",
		"\xff\xfea\x00:\x00":                                          "UTF-16",
		"metadata:\n\tname: a\n":                                      "doesn't parse",
		"metadata:\n  annotations: text\n":                            "shape",
		bomb + "x: &x {annotations: {b: *a9}}\nmetadata:\n  <<: *x\n": "anchor",
	} {
		if got, err := Apply([]byte(before), YAML, annotate("w", "1")); err == nil || !strings.Contains(err.Error(), reason) {
			t.Errorf("%q gave %q and the error %v, want one about %q", before, got, err, reason)
		}
	}
	_, err := Apply([]byte("values: >\n  a: 1\n"), YAML, Op{Path: Path{0, "values", Inside{}, "a"}, Value: Int(2)})
	if err == nil || !strings.Contains(err.Error(), "folded") {
		t.Errorf("a folded string gave the error %v", err)
	}
}
