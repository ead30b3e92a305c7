package splice

import "testing"

func removal(path ...any) Op { return Op{Verb: Remove, Path: Path{0}.With(path...)} }

func TestRemovalLeavesTheRestAsItIs(t *testing.T) {
	run(t, YAML, []example{
		{name: "key", op: removal("a", "b"), before: "a:\n  b: 1 # one\n  c: 2\n", after: "a:\n  c: 2\n"},
		{name: "map", op: removal("a"), before: "z: 0\na:\n  b: |\n    x\n\nc: 2\n", after: "z: 0\n\nc: 2\n"},
		{name: "last line", op: removal("b"), before: "a: 1\nb: 2", after: "a: 1"},
		{name: "only key", op: removal("a", "b"), before: "a: # why\n  b: 1\nc: 2\n", after: "a: {} # why\nc: 2\n"},
		{name: "only item", op: removal("a", 0), before: "a:\n- b\nc: 2\n", after: "a: []\nc: 2\n"},
		{name: "after a dash", op: removal("a", 0, "b"), before: "a:\n- b: 1\n  c: 2\n", after: "a:\n- c: 2\n"},
		{name: "before a comment", op: removal(0, "b"), before: "- b: 1\n  # c\n  c: 2\n", after: "-\n  # c\n  c: 2\n"},
		{name: "only key of an item", op: removal(0, "b"), before: "- b: 1\n- c\n", after: "- {}\n- c\n"},
		{name: "first in flow", op: removal("a", "b"), before: "a: {b: 1, c: 2}\n", after: "a: {c: 2}\n"},
		{name: "alone in flow", op: removal("a", "b"), before: "a: { b: 1 }\n", after: "a: {}\n"},
		{name: "JSON", op: removal("b"), before: "{\n  \"a\": 1,\n  \"b\": [2]\n}\n", after: "{\n  \"a\": 1\n}\n"},
	})
	run(t, Template, []example{
		{name: "action", op: removal("b"), before: "a: 1\nb: {{ .Values.b }}\n", after: "a: 1\n"},
		{name: "own conditional", op: removal("b"), before: "a: 1\n{{- if .b }}\nb: 2\n{{- end }}\nc: 3\n", after: "a: 1\nc: 3\n"},
		{
			name: "printed neighbours", op: removal("a", "b"),
			before: "a:\n  b: 1\n  {{- toYaml .c | nindent 2 }}\n", after: "a:\n  {{- toYaml .c | nindent 2 }}\n",
		},
	})
}

func TestWhatAnAnchorSharesIsNotRemoved(t *testing.T) {
	const text = "a: &x\n  b: 1\n  c: 2\nd: *x\n"
	for _, op := range []Op{removal("a", "b"), removal("d", "b"), removal("a", "absent")} {
		if got, err := Apply([]byte(text), YAML, op); err == nil {
			t.Errorf("removing %v gave %q", op.Path, got)
		}
	}
}

func TestQuoteKeepsTheActions(t *testing.T) {
	op := Op{Verb: Quote, Path: Path{0, "a"}}
	run(t, Template, []example{
		{name: "one action", op: op, before: "a: {{ .Values.a }}\n", after: "a: {{ .Values.a | quote }}\n"},
		{name: "several", op: op, before: "a: {{ .x }}.{{ .y }}\n", after: "a: \"{{ .x }}.{{ .y }}\"\n"},
	})
}
