package diff

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/syncmend/syncmend/internal/dev/testtool"
	"github.com/syncmend/syncmend/internal/model"
)

func checkWithGit(t *testing.T, edits []model.Edit) {
	t.Helper()
	files := map[string]string{}
	for _, e := range edits {
		if e.Before != nil {
			files[e.Path] = string(e.Before)
		}
	}
	dir := testtool.WriteTree(t, files)
	git := exec.CommandContext(t.Context(), testtool.Path(t, "git"), "-c", "core.autocrlf=false", "apply", "--whitespace=nowarn")
	git.Dir, git.Stdin = dir, strings.NewReader(unified(edits))
	if out, err := git.CombinedOutput(); err != nil {
		t.Fatalf("git apply: %v\n%s", err, out)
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
		{Path: "one-secret-line.yaml", Before: []byte("password: x\n"), After: []byte("password: x\na: 1\n")},
		{Path: "empty.yaml", Before: []byte{}, After: []byte("a: 1\n")},
	}
	random := rand.New(rand.NewPCG(1, 1))
	vocabulary := []string{"a: 1", "kind: Secret", "data:", "  key: dmFsdWU=", "", "---", "password: correct-horse"}
	for i := range 300 {
		var lines []string
		for range 1 + random.IntN(25) {
			lines = append(lines, vocabulary[random.IntN(len(vocabulary))])
		}
		newline, end := []string{"\n", "\r\n"}[i%2], i%3 > 0
		join := func() []byte {
			text := strings.Join(lines, newline)
			if end {
				text += newline
			}
			return []byte("# start" + newline + text)
		}
		before := join()
		for range 1 + random.IntN(3) {
			at := random.IntN(len(lines) + 1)
			lines = slices.Replace(lines, at, min(at+random.IntN(2), len(lines)), "new: line")
		}
		edits = append(edits, model.Edit{Path: fmt.Sprintf("f%d.yaml", i), Before: before, After: join()})
	}
	checkWithGit(t, edits)
}

func TestDiffKeepsSecretValuesOutOfItsContext(t *testing.T) {
	before := "data:\n  first: aHVudGVyMg==\nkind: Secret\nmetadata:\n  name: db\nstringData:\n  second: opensesame\n"
	edits := []model.Edit{{Path: "s.yaml", Before: []byte(before), After: []byte(strings.Replace(before, "metadata:\n  name: db\n", "metadata:\n  a: b\n  name: db\n  c: d\n", 1))}}
	if diff := unified(edits); strings.Contains(diff, "aHVudGVyMg") || strings.Contains(diff, "opensesame") {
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
			if diff := unified(edits); strings.Contains(diff, "opensesame") {
				t.Errorf("the diff shows a value:\n%s", diff)
			}
			checkWithGit(t, edits)
		})
	}
}
