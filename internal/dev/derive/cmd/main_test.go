package main

import (
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/syncmend/syncmend/internal/dev/derive"
	"github.com/syncmend/syncmend/internal/dev/testtool"
)

const chart = " ../testdata/widget"

func runIn(dir, arguments string) (string, error) {
	var out strings.Builder
	err := run(slices.Concat([]string{"-data", dir}, strings.Fields(arguments)), &out)
	return out.String(), err
}

func TestAddAndRefresh(t *testing.T) {
	dir := t.TempDir()
	const common = "-entry widget -repo github.com/example/widget -ref main -path chart "
	for _, step := range []struct{ arguments, want string }{
		{common + "-version v1.10.0 -match-chart charts.example.com/widget -skip templates/webhook.yaml" + chart, "widget 1.10.0: objects 7,"},
		{common + "-version 1.9.0 -defaults-only" + chart, "widget 1.9.0: objects 7, rules 0, over the size limit 1"},
		{common + "-version 1.9.0 -defaults-only -match-path github.com/example/widget/chart" + chart, "widget 1.9.0: objects 7,"},
		{"-list", "| widget | chart, git path | 1.9.0 to 1.10.0 | 2 | example/widget |"},
	} {
		if out, err := runIn(dir, step.arguments); err != nil || !strings.Contains(out, step.want) {
			t.Fatalf("%s: got %q, %v; want %q", step.arguments, out, err, step.want)
		}
	}
}

func TestBadRequestsWriteNothing(t *testing.T) {
	const source = " -repo r -ref main -path p -defaults-only"
	for arguments, want := range map[string]string{
		"-entry ../up -version 1.0.0" + source + chart:                    "-entry needs a name",
		"-entry index -version 1.0.0" + source + chart:                    "-entry needs a name",
		"-entry widget -version 1.0.0" + chart:                            "every fact has a source",
		"-entry widget -version 1.0.0" + source:                           "name a chart",
		"-entry widget -version 1.0.0" + source + chart:                   "would match nothing",
		"-entry widget -version 1.0 -match-chart a/b" + source + chart:    "not of the form 1.2.3",
		"-entry widget -version 1.0.0 -values none.yaml" + source + chart: "none.yaml",
	} {
		dir := t.TempDir()
		if _, err := runIn(dir, arguments); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", arguments, err, want)
		}
		if files, _ := os.ReadDir(dir); len(files) > 0 {
			t.Errorf("%s: wrote %v", arguments, files)
		}
	}
}

func TestBrokenEntryIsKept(t *testing.T) {
	dir := testtool.WriteTree(t, map[string]string{"widget.json": "{"})
	err := run(strings.Fields("-data "+dir+" -entry widget -version 1.0.0 -match-chart a/b -repo r -ref m -path p"+chart), io.Discard)
	if err == nil || !strings.Contains(err.Error(), "widget.json") {
		t.Errorf("got %v, want an error that names the file", err)
	}
	if text, _ := os.ReadFile(filepath.Join(dir, "widget.json")); string(text) != "{" {
		t.Errorf("the entry became %q", text)
	}
}

func TestDocsListEveryEntry(t *testing.T) {
	root := testtool.Root(t)
	table, err := derive.Store(filepath.Join(root, "internal", "repo", "catalog", "data")).Table()
	if err != nil {
		t.Fatal(err)
	}
	page, err := os.ReadFile(filepath.Join(root, "docs", "catalog.md"))
	if err != nil {
		t.Fatal(err)
	}
	if !strings.HasSuffix(string(page), table) {
		t.Error("the table at the end of docs/catalog.md is stale; print the new one with -list")
	}
}
