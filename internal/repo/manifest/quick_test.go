package manifest

import (
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"

	yaml2 "go.yaml.in/yaml/v2"
)

// commonYAML must not need the library.
var commonYAML = []string{
	"# note\nkind: Pod # why\nmetadata:\n  name: a#b\n\n  labels: {}\nspec:\n",
	"a:\n- b: 1\n  c:\n  - - d\n    - e\n-\n- \n  f: ~\ng:\n    - http://h:80/i\n    - --flag=1",
	"a: [1, 0, 007, 0x1F, 1_000, 1e3, -2, +.5, 1.2.3, 100m, 2024-01-01, yes, Off, null, 'no', -x]\n",
	"a: {b: [c, {d: e}], \"f\":1, 'g' : [],}\n",
	`{"a":{"b":["c",true]}}`,
	"a: one\n  two  three\n\n  - four\nb:\n  five\n  six # end\n",
	"a: 'it''s  \n  here\n\n  '\n\"b c\": \"\\\"\\n\\u00e9\\\\ x\\\n  \\ y \n z\"\n",
	"a: |\n  \n  one\n\n    two\n     \n  # three\n\n# note\nb: |-\n x\nc:\n- |\n  y\n",
	"a: >\n\n  one\n  two\n\n  three\n    four\n  five\nb: >-\n  é\n  ✓\n",
}

// rareYAML is for the library to read or to refuse.
var rareYAML = []string{
	"", "a", "- a", "a: 1\na: 2\n", "a: &b c\nd: *b\n", "<<: {a: 1}\n", "a: !!str 1\n", "1: a\n", "on: a\n", "a:\tb\n",
	"a: b\r\n", "a: b: c\n", "a: - b\n", "a: b\n c: d\n", "a: [b,\n c]\n", "a: |+\n b\n\n", "a: |2\n   b\n", "a: 'b",
	"a: 9007199254740993\n", "a: .inf\n", "a: b\n...\nc: d\n", "a: \"\\e\"\n", "a: b\u2028c\n", "a: {{ b }}\n",
	"a: " + strings.Repeat("[", 600) + strings.Repeat("]", 600), strings.Repeat("a", 1100) + ": b\n",
}

// agreesWithLibrary reports whether the text was read quickly.
func agreesWithLibrary(t *testing.T, text string) bool {
	got, ok := DecodeQuickly([]byte(text))
	if !ok {
		return false
	}
	var raw any
	err := yaml2.UnmarshalStrict([]byte(text), &raw)
	if want, _ := normalize(raw); err != nil || !reflect.DeepEqual(any(got), want) {
		t.Fatalf("%q gives\n%#v, and the library\n%#v, %v", text, got, want, err)
	}
	return true
}

func TestOnlyCommonYAMLIsReadQuickly(t *testing.T) {
	for _, text := range commonYAML {
		if !agreesWithLibrary(t, text) {
			t.Errorf("%q takes the library", text)
		}
	}
	for _, text := range rareYAML {
		if agreesWithLibrary(t, text) {
			t.Errorf("%q is read quickly", text)
		}
	}
}

// mutated replaces a few short stretches of a common text, each by a piece of YAML's syntax.
func mutated(random *rand.Rand) string {
	pieces := []string{
		"", "", " ", "  ", "\n", "\n ", "\n  ", "\n   ", "-", "- ", ":", ": ", "k: ", "#", " #", "'", `"`, `\`, ",", "?",
		"[", "]", "{", "}", "|", "|\n", ">-\n", "0", "1", ".", "_", "e", "b", "x", "n", "é", "<<", "=", "%", "&", "...",
	}
	text := commonYAML[random.IntN(len(commonYAML))]
	for range 1 + random.IntN(4) {
		start := random.IntN(len(text) + 1)
		end := min(len(text), start+random.IntN(3))
		text = text[:start] + pieces[random.IntN(len(pieces))] + text[end:]
	}
	return text
}

func TestWhatIsReadQuicklyIsWhatTheLibraryReads(t *testing.T) {
	const tries = 50_000
	random, read := rand.New(rand.NewPCG(1, 2)), 0
	for range tries {
		if agreesWithLibrary(t, mutated(random)) {
			read++
		}
	}
	if read < tries/10 {
		t.Errorf("only %d of %d texts were compared", read, tries)
	}
}

func FuzzDecodeQuickly(f *testing.F) {
	for _, text := range append(commonYAML, rareYAML...) {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) { agreesWithLibrary(t, text) })
}
