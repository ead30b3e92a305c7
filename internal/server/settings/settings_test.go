package settings_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/spf13/pflag"

	"github.com/syncmend/syncmend/internal/dev/testtool"
	"github.com/syncmend/syncmend/internal/server/settings"
)

func fill(t *testing.T, file string, env map[string]string, args ...string) string {
	flags := pflag.NewFlagSet("serve", pflag.ContinueOnError)
	flags.String(settings.FileFlag, filepath.Join(testtool.WriteTree(t, map[string]string{"s.yaml": file}), "s.yaml"), "")
	grace, workers, repos := flags.Duration("grace", 0, ""), flags.Int("workers", 1, ""), flags.StringSlice("app-repo", nil, "")
	if err := flags.Parse(args); err != nil {
		t.Fatal(err)
	}
	if err := settings.Fill(flags, func(name string) string { return env[name] }); err != nil {
		return err.Error()
	}
	return fmt.Sprint(*grace, *workers, *repos)
}

func TestFlagOutranksVariableOutranksFile(t *testing.T) {
	const file = "version: 1\ngrace: 1s\nworkers: 2\napp-repo: [a=o/a, b=o/b]\n"
	got := fill(t, file, map[string]string{"SYNCMEND_GRACE": "2s", "SYNCMEND_WORKERS": "3\n"}, "--grace=3s")
	if got != "3s 3 [a=o/a b=o/b]" {
		t.Fatal(got)
	}
	if got := fill(t, file, map[string]string{"SYNCMEND_APP_REPO": "c=o/c,d=o/d"}); got != "1s 2 [c=o/c d=o/d]" {
		t.Fatal(got)
	}
}

func TestFiles(t *testing.T) {
	for file, want := range map[string]string{
		"":                               "0s 1 []",
		"# nothing\n---\n":               "0s 1 []",
		"{}":                             "0s 1 []",
		"\ufeffworkers: 2\r\ngrace:\r\n": "0s 2 []",
		"\xff\xfeg\x00r\x00a\x00c\x00e\x00:\x00 \x001\x00s\x00": "1s 1 []",
		"workers: 2\ngraec: 1m":                                 `s.yaml:2: there is no setting "graec"; did you mean grace?`,
		"grace: 5":                                              "s.yaml:1: grace must be a duration",
		"workers: [1, 2]":                                       "s.yaml:1: workers must be a whole number",
		"app-repo: {a: b}":                                      "s.yaml:1: app-repo must be a list of strings",
		"workers: 1\nworkers: 2":                                "s.yaml:2: workers is given twice",
		"workers: 1\n---\ngrace: 1s":                            "s.yaml:2: the settings must be one document",
		"- grace":                                               "s.yaml:1: the settings must be a map",
		"version: 2":                                            "only version 1",
		"a: 1\nb: 'open":                                        "s.yaml: yaml: line 2",
		strings.Repeat("#", 2<<20):                              "the limit of 1 MiB",
	} {
		if got := fill(t, file, nil); !strings.Contains(got, want) {
			t.Errorf("%.40q: got %q, want %q", file, got, want)
		}
	}
}
