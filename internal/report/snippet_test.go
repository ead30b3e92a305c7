package report

import (
	"strings"
	"testing"

	"github.com/syncmend/syncmend/internal/model"
)

// A line may be quoted unless it holds the word hunter2.
func TestSecretValuesAreNeverQuoted(t *testing.T) {
	files := map[string]string{
		"secret.yaml":        "kind: Secret\nmetadata:\n  name: db\n  annotations:\n    wave: '1'\nstringData: # hunter2\n  dsn: hunter2\n  file: | # hunter2\n    name: hunter2\n---\nkind: Job\nspec: {}",
		"kind-last.yaml":     "metadata:\n  name: db\nmisindented: hunter2\nkind: Secret",
		"flow.yaml":          "{kind: Secret, metadata: {name: db}, data: {a: hunter2}}",
		"applied.yaml":       "kind: Secret\nmetadata:\n  annotations:\n    last-applied: |\n      {\"data\":{\"a\":\"hunter2\"}}",
		"template.yaml":      "kind: {{ .Values.kind }}\ndata: # hunter2\n{{- if .Values.a }}\n  a: hunter2",
		"kustomization.yaml": "secretGenerator:\n- name: db\n  literals: # hunter2\n  - a=hunter2\n  type: Opaque",
		"values.yaml":        "db:\n  existingSecret: db\n  password: hunter2\n  url: postgres://me:hunter2@db/x\nenv:\n  - name: PASS\n    value: hunter2",
		"db.env":             "A=hunter2",
	}
	tree := openTree(t, files)
	for file, text := range files {
		for i, line := range strings.Split(text, "\n") {
			_, quoted := quoteLine(tree, model.Location{File: file, Line: i + 1}, nil)
			if want := !strings.Contains(line, "hunter2"); quoted != want {
				t.Errorf("%s: %q: quoted is %t", file, line, quoted)
			}
		}
	}
}

func TestLinesAreQuotedHoweverTheFileIsSaved(t *testing.T) {
	files := map[string]string{"bom.yaml": "\ufeffa: 1\r\nb: 2\r\n", "utf16.yaml": "\xff\xfea\x00:\x00 \x001\x00\n\x00"}
	tree := openTree(t, files)
	for file := range files {
		if line, _ := quoteLine(tree, model.Location{File: file, Line: 1}, nil); line != "a: 1" {
			t.Errorf("%s: got %q", file, line)
		}
		if line, quoted := quoteLine(tree, model.Location{File: file, Line: 9}, nil); quoted {
			t.Errorf("%s: got %q past the end", file, line)
		}
	}
}
