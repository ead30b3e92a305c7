package manifest

import (
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
	"sigs.k8s.io/yaml"

	"github.com/syncmend/syncmend/internal/kube"
	"github.com/syncmend/syncmend/internal/model"
)

const clean = `apiVersion: v1
kind: ConfigMap
metadata:
  name: café
  annotations:
    argocd.argoproj.io/sync-wave: "1"
data:
  script: |
    a	b
    ---
  list: "x"
`

func utf16(t *testing.T, order unicode.Endianness, text string) string {
	encoded, err := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(text)
	if err != nil {
		t.Fatal(err)
	}
	return encoded
}

func mustParse(t *testing.T, text string) []*model.Object {
	t.Helper()
	objects, err := Parse("a.yaml", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return objects
}

func TestEverySpellingGivesTheSameObject(t *testing.T) {
	want := mustParse(t, clean)[0]
	crlf := strings.ReplaceAll(clean, "\n", "\r\n")
	indented, _ := json.MarshalIndent(want.Body, "", "\t")
	for name, c := range map[string]struct {
		text string
		line int
	}{
		"BOM":              {"\uFEFF" + clean, 1},
		"BOM and comment":  {"\uFEFF# note\n---\n" + clean, 3},
		"CRLF":             {"---\r\n" + crlf, 2},
		"CR":               {strings.ReplaceAll("null\n---\n"+clean, "\n", "\r"), 3},
		"mixed endings":    {strings.Replace(clean, "\n", "\r\n", 4), 1},
		"UTF-16 LE":        {utf16(t, unicode.LittleEndian, crlf), 1},
		"UTF-16 BE":        {utf16(t, unicode.BigEndian, clean), 1},
		"no final newline": {strings.TrimSpace(clean), 1},
		"empty documents":  {"---\n--- # note\n\n# only a comment\n---\nnull\n---\n" + clean + "...\n---\n", 8},
		"directive":        {"%YAML 1.1\n---\n" + clean, 3},
		"JSON with tabs":   {"\n" + string(indented), 2},
		"flow":             {`{apiVersion: v1, kind: ConfigMap, metadata: {name: café, annotations: {argocd.argoproj.io/sync-wave: '1'}}, data: {script: "a\tb\n---\n", list: x}}`, 1},
		"list":             {"kind: List\nitems:\n- " + string(want.JSON), 1},
		"empty lists":      {"kind: List\nitems: null\n---\nkind: List\nitems: []\n---\n" + clean, 7},
		"merge key":        {strings.Replace(clean, `  list: "x"`, "  <<: {list: merged}\n  list: x", 1), 1},
	} {
		t.Run(name, func(t *testing.T) {
			parsed, err := Read("a.yaml", []byte(c.text))
			if err != nil || len(parsed.Objects) != 1 || len(parsed.Duplicates) > 0 {
				t.Fatalf("got %+v, %v", parsed, err)
			}
			got := parsed.Objects[0]
			if string(got.JSON) != string(want.JSON) || got.Ref != want.Ref || got.Size != len(want.JSON) || got.Origin.Line != c.line {
				t.Errorf("got %s at line %d, want %s at line %d", got.JSON, got.Origin.Line, want.JSON, c.line)
			}
		})
	}
}

func TestScalarsFollowYAML11(t *testing.T) {
	object := mustParse(t, "kind: A\nv: [on, yes, No, y, 010, 0x1F, 1.10, 1_000, 1e3, 2024-01-02, 1:30, ~, 9007199254740993]\nkeys: {on: a, 1: b, 1.5: c}\n")[0]
	const want = `{"keys":{"1":"b","1.5":"c","true":"a"},"kind":"A","v":[true,true,false,true,8,31,1.1,1000,1000,"2024-01-02","1:30",null,9007199254740993]}`
	if string(object.JSON) != want {
		t.Errorf("got %s", object.JSON)
	}
}

func TestALastBlockScalarEndsItsLine(t *testing.T) {
	if got := mustParse(t, "kind: A\ntext: |\n  last")[0].Body.String("text"); got != "last\n" {
		t.Errorf("got %q", got)
	}
}

func TestErrorsNameFileLineAndCause(t *testing.T) {
	const head = "apiVersion: v1\nkind: Secret\nmetadata: {name: a}\n"
	bomb := head + "a0: &a0 [x, x, x, x, x, x, x, x, x]\n"
	for i := 1; i < 12; i++ {
		bomb += fmt.Sprintf("a%d: &a%[1]d [%s]\n", i, strings.Repeat(fmt.Sprintf("*a%d,", i-1), 9))
	}
	for name, c := range map[string]struct{ text, want string }{
		"tab":             {head + "data:\n\tk: v\n", "a.yaml:5: invalid YAML: the line is indented with a tab"},
		"tab after text":  {head + "data:\n  k: v\n\tl: v\n", "a.yaml:6: invalid YAML: the line is indented with a tab"},
		"second document": {head + "---\n" + head + "data: a: b\n", "a.yaml:8: invalid YAML: mapping values are not allowed"},
		"indent":          {head + "data:\n    k: v\n  l: v\n", "a.yaml:6: invalid YAML: did not find expected key"},
		"separator":       {head + "--- kind: B\n", "a.yaml:4: invalid YAML: only a comment may follow"},
		"no kind":         {head + "---\n# note\nname: x\n", "a.yaml:6: the document has no kind"},
		"scalar":          {head + "---\ntext\n", "a.yaml:5: the document is not a mapping"},
		"template":        {head + "data: {{ hunter2 }}\n", "unquoted {{ }}"},
		"wrong tag":       {head + "data: !!int hunter2\n", "cannot decode"},
		"unknown anchor":  {head + "data: *hunter2\n", "a.yaml:4: invalid YAML: unknown anchor"},
		"infinity":        {head + "data: .inf\n", "JSON has no infinity"},
		"nesting":         {head + "data: " + strings.Repeat("[", MaxDepth+1) + strings.Repeat("]", MaxDepth+1), "limit of 500 levels"},
		"deeper nesting":  {head + "data: " + strings.Repeat("[", 20_000), "limit of 500 levels"},
		"alias bomb":      {bomb, "limit on alias expansion"},
		"string bomb":     {head + "a: &a " + strings.Repeat("x", 1<<20) + "\nb: [" + strings.Repeat("*a,", 70) + "]\n", "limit of 64 MiB"},
		"many values":     {head + "a: [" + strings.Repeat("0,", MaxNodes) + "]", "more values than the limit"},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := Parse("a.yaml", []byte(c.text))
			if _, typed := errors.AsType[*Error](err); !typed || !strings.Contains(err.Error(), c.want) || strings.Contains(err.Error(), "hunter2") {
				t.Errorf("got %v, want %s", err, c.want)
			}
		})
	}
}

func TestABadDocumentKeepsTheOthers(t *testing.T) {
	objects, err := Parse("a.yaml", []byte("kind: A\n---\nkind: [\n---\nkind: C\n"))
	if err == nil || len(objects) != 2 || objects[1].Origin.Line != 5 {
		t.Errorf("got %v, %v", objects, err)
	}
}

func TestWhatIsNoManifestIsNoError(t *testing.T) {
	for _, text := range []string{"", "replicas: 2\n", "- op: add\n", "{{ template }}: [\n"} {
		if objects := mustParse(t, text); len(objects) > 0 {
			t.Errorf("%q gave %v", text, objects)
		}
	}
}

func TestDuplicateKeysAreReportedAndTheLastWins(t *testing.T) {
	parsed, err := Read("a.yaml", []byte("---\nkind: A\nmetadata:\n  name: first\n  name: last\n"))
	if err != nil || parsed.Objects[0].Name != "last" || fmt.Sprint(parsed.Duplicates) != `[a.yaml:5: duplicate key "name"; the last one counts]` {
		t.Errorf("got %+v, %v", parsed, err)
	}
}

func TestObjectFields(t *testing.T) {
	hook := mustParse(t, "apiVersion: batch/v1\nkind: Job\nmetadata: {generateName: migrate-, namespace: shop}\n")[0]
	if want := (kube.Ref{Group: "batch", Kind: "Job", Namespace: "shop", Name: "migrate-"}); hook.Ref != want || hook.Version != "v1" {
		t.Errorf("got %+v", hook)
	}
	crd := mustParse(t, "apiVersion: apiextensions.k8s.io/v1\nkind: CustomResourceDefinition\nspec: {versions: [{name: v1, schema: {big: 1}}]}\n")[0]
	version := crd.Body.List("spec", "versions")[0]
	if version["schema"] != nil || version["name"] != "v1" || !strings.Contains(string(crd.JSON), "big") || crd.Size != len(crd.JSON) {
		t.Errorf("got body %v and JSON %s", crd.Body, crd.JSON)
	}
}

func TestUnquotedValues(t *testing.T) {
	object := mustParse(t, "kind: A\nmetadata:\n  name: a\n  labels: {on-call: yes, empty: }\n  annotations: {argocd.argoproj.io/sync-wave: 1, fine: '1'}\n")[0]
	got := Unquoted(object)
	if len(got) != 2 || !strings.Contains(got[0], "sync-wave of A a") || !strings.Contains(got[1], "label on-call") {
		t.Errorf("got %q", got)
	}
}

func TestMaskedHidesSecretValues(t *testing.T) {
	const secret = `{kind: Secret, metadata: {name: a, annotations: {kubectl.kubernetes.io/last-applied-configuration: hunter2}}, data: {key: hunter2}, stringData: hunter2}`
	for _, text := range []string{secret, "{kind: Wrapper, spec: {manifests: [" + secret + "]}}", "{kind: SopsSecret, spec: {secretTemplates: [{stringData: {key: hunter2}}]}}"} {
		object := mustParse(t, text)[0]
		masked, err := Masked(object)
		if err != nil || strings.Contains(string(masked), "hunter2") || !strings.Contains(string(masked), "key:") || !strings.Contains(string(object.JSON), "hunter2") {
			t.Errorf("got %s, %v", masked, err)
		}
	}
	masked, _ := Masked(mustParse(t, "{kind: ConfigMap, data: {key: plain}, size: 30000000}")[0])
	if want := "data:\n  key: plain\nkind: ConfigMap\nsize: 30000000\n"; string(masked) != want {
		t.Errorf("got %s", masked)
	}
}

// FuzzParse checks that nothing panics, that errors are placed, and that each document is what Argo CD's library reads.
func FuzzParse(f *testing.F) {
	for _, seed := range []string{clean, "---\r\nkind: List\r\nitems:\r\n- kind: A\r\n...\r\n", `{"kind":"A"} {"kind":"B"}`, "a: &a {kind: A}\n<<: *a\n", "\xff\xfek\x00",
		"a:\n- b: 'c''d'\n  e: >-\n    f\n    g\n\n  h: \"i\\n\" # j\n-\n  - k\n    l\nm: [1, {n: o}]\np: {}\n"} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		objects, err := Parse("a.yaml", data)
		if placed, ok := errors.AsType[*Error](err); err != nil && (!ok || placed.Location.File != "a.yaml" || placed.Location.Line < 1) {
			t.Fatalf("an error with no place: %v", err)
		}
		for _, object := range objects {
			if _, err := Masked(object); err != nil || object.Kind == "" {
				t.Fatalf("%s: %v", object.JSON, err)
			}
		}
		for _, part := range Split(decode(data)) {
			document, err := part.decode("a.yaml")
			if err != nil || document.Value == nil {
				continue
			}
			var got, want any
			encoded, _ := json.Marshal(document.Value)
			if err := errors.Join(json.Unmarshal(encoded, &got), yaml.Unmarshal(part.Text, &want)); err != nil || !reflect.DeepEqual(got, want) {
				t.Fatalf("%q: got %#v, the library %#v, %v", part.Text, got, want, err)
			}
		}
	})
}

func BenchmarkParseLargeCRD(b *testing.B) {
	var text strings.Builder
	text.WriteString("apiVersion: apiextensions.k8s.io/v1\nkind: CustomResourceDefinition\nspec:\n  versions:\n  - schema:\n")
	for i := range 4000 {
		fmt.Fprintf(&text, "      field%d:\n        description: |-\n          What the field is for, at some length,\n          on two lines.\n        enum:\n        - One\n        type: string\n", i)
	}
	data := []byte(text.String())
	b.SetBytes(int64(len(data)))
	for b.Loop() {
		if _, err := Parse("crd.yaml", data); err != nil {
			b.Fatal(err)
		}
	}
}
