package rules_test

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/syncmend/syncmend/internal/analysis/rules"
	"github.com/syncmend/syncmend/internal/dev/testtool"
)

func readManual(t *testing.T, name string) (path, text string) {
	t.Helper()
	path = filepath.Join(testtool.Root(t), "docs", name)
	data, err := os.ReadFile(path)
	testtool.Must(t, err)
	return path, string(data)
}

var ruleTable = regexp.MustCompile(`(?m)^\| Rule \| Fault \|\n(\|.*\n)+`)

func TestTheManualListsEveryRuleWithTheFirstSentenceOfItsPage(t *testing.T) {
	table := "| Rule | Fault |\n|---|---|\n"
	for _, id := range rules.IDs() {
		page, _ := rules.Page(id)
		body, hasHeading := strings.CutPrefix(page, "# "+id+"\n\n")
		if !hasHeading {
			t.Errorf("the Doc of %s must start with its id as a heading", id)
		}
		summary, _, _ := strings.Cut(strings.ReplaceAll(body, "\n", " "), ". ")
		name := "`" + id + "`"
		if _, err := os.Stat("pages/" + id + ".md"); err == nil {
			name = fmt.Sprintf("[%s](../internal/analysis/rules/pages/%s.md)", name, id)
		}
		table += fmt.Sprintf("| %s | %s |\n", name, strings.TrimRight(summary, ". "))
	}
	path, manual := readManual(t, "rules.md")
	if *update {
		testtool.Must(t, os.WriteFile(path, []byte(ruleTable.ReplaceAllLiteralString(manual, table)), 0o644))
	} else if ruleTable.FindString(manual) != table {
		t.Errorf("docs/rules.md is stale; run this test with -update. Its table should be:\n%s", table)
	}
}

// exampleBlock matches a fenced block of the manual that follows the name of its file.
var exampleBlock = regexp.MustCompile("(?s)`([\\w/.-]+\\.(?:go|txtar))`:\n\n```\\w*\n(.*?)```")

// The example is laid over this package with the go command's -overlay, so it is compiled as a real rule would be.
func TestTheManualsExampleRuleCompilesAndPassesItsFixtures(t *testing.T) {
	_, manual := readManual(t, "architecture.md")
	files := map[string]string{}
	for _, block := range exampleBlock.FindAllStringSubmatch(manual, -1) {
		files[block[1]] = block[2]
	}
	list, err := os.ReadFile("all.go")
	testtool.Must(t, err)
	const lastRule = "\t\tother(),\n"
	files["all.go"] = strings.Replace(string(list), lastRule, files["all.go"]+lastRule, 1)
	dir := testtool.WriteTree(t, files)

	replaced := map[string]string{}
	for name := range files {
		if filepath.Ext(name) == ".go" {
			replaced[name] = filepath.Join(dir, name)
		}
	}
	overlay, err := json.Marshal(map[string]any{"Replace": replaced})
	testtool.Must(t, err)
	testtool.Must(t, os.WriteFile(filepath.Join(dir, "overlay.json"), overlay, 0o644))
	output, err := exec.CommandContext(t.Context(), "go", "test", "-overlay", filepath.Join(dir, "overlay.json"), "-vet=off",
		".", "-v", "-run", "^TestFixtures$/^job-restart-policy$", "-fixtures", filepath.Join(dir, "testdata"),
	).CombinedOutput()
	if passed := strings.Count(string(output), "--- PASS: TestFixtures/job-restart-policy/"); err != nil || passed != 2 {
		t.Errorf("%d of the example's 2 fixtures passed: %v\n%s", passed, err, output)
	}
}
