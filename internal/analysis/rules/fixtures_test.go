package rules_test

import (
	"bytes"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/syncmend/syncmend/internal/analysis/rules"
	"github.com/syncmend/syncmend/internal/dev/testtool"
	"github.com/syncmend/syncmend/internal/engine"
	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/observe/evidence"
	"github.com/syncmend/syncmend/internal/repair"
)

var (
	update   = flag.Bool("update", false, "rewrite what the fixtures and docs/rules.md expect")
	fixtures = flag.String("fixtures", "testdata", "the folder that has a folder of fixtures for each rule")
)

// A fixture is a txtar archive of a repo. Its files "evidence" and "more-evidence" are passed as evidence, and "want"
// holds what the rule must say and patch. One whose name starts with "quiet-" is a near miss, and must raise nothing.
func TestFixtures(t *testing.T) {
	for _, rule := range rules.IDs() {
		t.Run(rule, func(t *testing.T) {
			paths, err := filepath.Glob(filepath.Join(*fixtures, rule, "*.txtar"))
			testtool.Must(t, err)
			faulty := slices.DeleteFunc(slices.Clone(paths), isQuiet)
			if len(faulty) == 0 || len(faulty) == len(paths) {
				t.Fatalf("%s/%s needs a broken fixture and a quiet one", *fixtures, rule)
			}
			for _, path := range paths {
				t.Run(strings.TrimSuffix(filepath.Base(path), ".txtar"), func(t *testing.T) { check(t, rule, path) })
			}
		})
	}
}

func isQuiet(path string) bool { return strings.HasPrefix(filepath.Base(path), "quiet-") }

func check(t *testing.T, rule, path string) {
	archive, err := txtar.ParseFile(path)
	testtool.Must(t, err)
	opts := engine.Options{RepoURLs: []string{"https://github.com/example/gitops.git"}, Offline: true, Level: model.Latches}
	files, want := map[string]string{}, ""
	var sources []evidence.Observed
	for _, file := range archive.Files {
		switch file.Name {
		case "evidence", "more-evidence":
			found, err := evidence.ReadAll(bytes.NewReader(file.Data))
			testtool.Must(t, err)
			sources = append(sources, found)
		case "want":
			want = string(file.Data)
		default:
			files[file.Name] = string(file.Data)
		}
	}
	if sources != nil {
		found := evidence.Together(sources...)
		opts.Evidence = found.Apps
		opts.Snapshot = found.Snapshot
		opts.Level = ""
	}
	opts.Dir = testtool.WriteTree(t, files)
	result, err := repair.Fix(t.Context(), opts)
	testtool.Must(t, err)
	got := summarise(rule, result.Before.Report, sources != nil)
	switch {
	case isQuiet(path) != (got == ""):
		t.Errorf("the rule gave %q", got)
	case *update && got != want:
		archive.Files = slices.DeleteFunc(archive.Files, func(file txtar.File) bool { return file.Name == "want" })
		archive.Files = append(archive.Files, txtar.File{Name: "want", Data: []byte(got)})
		testtool.Must(t, os.WriteFile(path, txtar.Format(archive), 0o644))
	case got != want:
		t.Errorf("-want +got (-update accepts it):\n%s", cmp.Diff(want, got))
	}
}

// summarise writes a rule's findings with their advice and changed lines. With evidence, only the causes count.
func summarise(rule string, report *model.Report, onlyCauses bool) string {
	var text strings.Builder
	for _, f := range report.Findings {
		isBystander := onlyCauses && !f.Cause
		if f.Rule != rule || f.Verdict == model.Heals || isBystander {
			continue
		}
		fmt.Fprintf(&text, "%s: %s: %s [%s]\n", f.Location, f.Verdict, f.Message, f.ID)
		if isRisk := f.Verdict == model.NotOrdering && !onlyCauses && !f.Actionable; isRisk {
			text.WriteString("a risk, which fails no scan\n")
		}
		if f.Fix.Advice != "" {
			fmt.Fprintf(&text, "advice: %s\n", f.Fix.Advice)
		}
		for line := range strings.Lines(f.Fix.Diff) {
			if strings.ContainsAny(line[:1], "+-") && !strings.HasPrefix(line, "--- ") {
				text.WriteString(line)
			}
		}
	}
	return text.String()
}
