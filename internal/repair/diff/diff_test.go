package diff

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/syncmend/syncmend/internal/dev/testtool"
	"github.com/syncmend/syncmend/internal/model"
)

func gitApply(t *testing.T, edits []model.Edit) (dir string, err error) {
	t.Helper()
	files := map[string]string{}
	for _, e := range edits {
		if e.Before != nil {
			files[e.Path] = string(e.Before)
		}
	}
	dir = testtool.WriteTree(t, files)
	git := exec.CommandContext(t.Context(), testtool.Path(t, "git"), "-c", "core.autocrlf=false", "apply", "--whitespace=nowarn")
	git.Dir, git.Stdin = dir, strings.NewReader(Of(edits, nil).Text)
	if out, err := git.CombinedOutput(); err != nil {
		return dir, fmt.Errorf("git apply: %w\n%s", err, out)
	}
	return dir, nil
}

func checkWithGit(t *testing.T, edits []model.Edit) {
	t.Helper()
	dir, err := gitApply(t, edits)
	if err != nil {
		t.Fatal(err)
	}
	for _, e := range edits {
		if got, _ := os.ReadFile(filepath.Join(dir, e.Path)); string(got) != string(e.After) {
			t.Errorf("%s: git made %q, want %q", e.Path, got, e.After)
		}
	}
}

func TestGitAppliesEveryDiff(t *testing.T) {
	edits := []model.Edit{
		{Path: "new/namespace.yaml", After: []byte("a: 1\n")},
		{Path: "with space/é.yaml", Before: []byte("a: 1"), After: []byte("a: 1\nb: 2")},
		{Path: `odd "name".yaml`, Before: []byte("\ufeffa: 1\r\n"), After: []byte("\ufeffa: 2\r\n")},
		{Path: "one-line.yaml", Before: []byte("b: x\n"), After: []byte("b: x\na: 1\n")},
		{Path: "empty.yaml", Before: []byte{}, After: []byte("a: 1\n")},
	}
	checkWithGit(t, edits)
}

// randomEdit changes or adds a few harmless lines of a file in which each credential is opensesame.
func randomEdit(random *rand.Rand, path string) (edit model.Edit, touchesCredential bool) {
	entries := []string{
		"a: 1", "", "# note", "secretName: db", "list:\n- b\n- c", "password: opensesame # yearly",
		"jwtSecret: |\n  opensesame\n  opensesame", "'stringData': {a: opensesame}", "b: {{ .Values.b }}",
		"env:\n- name: API_KEY\n  value: opensesame", "values: |\n  token: opensesame", "---",
	}
	before := []string{"first: line"}
	after := []string{"first: line"}
	followsChange := false
	for i := range 1 + random.IntN(20) {
		if random.IntN(6) == 0 {
			after = append(after, fmt.Sprintf("new%d: line", i))
			if random.IntN(2) == 0 {
				before = append(before, fmt.Sprintf("old%d: line", i))
			}
			followsChange = true
			continue
		}
		entry := entries[random.IntN(len(entries))]
		if entry == "# note" {
			// A comment below a credential counts as a part of it.
			entry = "c: 1\n" + entry
		}
		firstLine, _, _ := strings.Cut(entry, "\n")
		if followsChange && strings.Contains(firstLine, "opensesame") {
			touchesCredential = true
		}
		followsChange = false
		before = append(before, entry)
		after = append(after, entry)
	}
	newline := []string{"\n", "\r\n"}[random.IntN(2)]
	ending := []string{"\n", "\nlast: line"}[random.IntN(2)]
	join := func(entries []string) []byte {
		return []byte(strings.ReplaceAll(strings.Join(entries, "\n")+ending, "\n", newline))
	}
	return model.Edit{Path: path, Before: join(before), After: join(after)}, touchesCredential
}

func TestADiffShowsNoCredentialAndAppliesUnlessItSaysSo(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	var applicable, masked []model.Edit
	for i := range 500 {
		edit, touchesCredential := randomEdit(random, fmt.Sprintf("f%d.yaml", i))
		diff := Of([]model.Edit{edit}, nil)
		if strings.Contains(diff.Text, "opensesame") || diff.Masked != touchesCredential {
			t.Fatalf("masked: %t, want %t, for\n%s\nin\n%s", diff.Masked, touchesCredential, edit.Before, diff.Text)
		}
		if diff.Masked {
			masked = append(masked, edit)
		} else {
			applicable = append(applicable, edit)
		}
	}
	checkWithGit(t, applicable)
	for _, edit := range masked[:10] {
		if _, err := gitApply(t, []model.Edit{edit}); err == nil {
			t.Errorf("git applied the masked diff of %s", edit.Path)
		}
	}
}

func TestGitNeverWritesTheMaskIntoAFile(t *testing.T) {
	edits := []model.Edit{{Path: "v.yaml", Before: []byte("a: 1\n"), After: []byte("a: 1\npassword: opensesame\n")}}
	diff := Of(edits, nil)
	if _, err := gitApply(t, edits); err == nil || !diff.Masked || strings.Contains(diff.Text, "opensesame") {
		t.Errorf("git says %v to %+v", err, diff)
	}
}

func TestDiffKeepsSecretValuesOutOfItsContext(t *testing.T) {
	before := "data:\n  first: aHVudGVyMg==\nkind: Secret\nmetadata:\n  name: db\nstringData:\n  second: opensesame\n"
	edits := []model.Edit{{Path: "s.yaml", Before: []byte(before), After: []byte(strings.Replace(before, "metadata:\n  name: db\n", "metadata:\n  a: b\n  name: db\n  c: d\n", 1))}}
	if diff := Of(edits, nil).Text; strings.Contains(diff, "aHVudGVyMg") || strings.Contains(diff, "opensesame") {
		t.Errorf("the diff shows a value:\n%s", diff)
	}
	checkWithGit(t, edits)
}

func TestDiffLeavesOutASecretLineJustBeforeAChange(t *testing.T) {
	for name, file := range map[string]struct{ head, added, tail string }{
		"a generator that ends the file": {"secretGenerator:\n- name: db\n  literals:\n  - p=opensesame\n", "  options: {}\n", ""},
		"a generator":                    {"secretGenerator:\n- name: db\n  literals:\n  - p=opensesame\n", "  options: {}\n", "resources: []\n"},
		"data above metadata":            {"kind: Secret\nstringData:\n  p: opensesame\n", "metadata: {}\n", "type: Opaque\n"},
		"a chart's values":               {"db:\n  pass: opensesame\n", "  annotations: {}\n", "  port: 5432\n"},
	} {
		t.Run(name, func(t *testing.T) {
			edits := []model.Edit{{Path: "s.yaml", Before: []byte(file.head + file.tail), After: []byte(file.head + file.added + file.tail)}}
			if diff := Of(edits, nil).Text; strings.Contains(diff, "opensesame") {
				t.Errorf("the diff shows a value:\n%s", diff)
			}
			checkWithGit(t, edits)
		})
	}
}
