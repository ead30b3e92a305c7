package main

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/syncmend/syncmend/internal/dev/testtool"
	"github.com/syncmend/syncmend/internal/text/escape"
)

var (
	runnableBlock = regexp.MustCompile("(?ms)^```console\n(\\$ (?:syncmend|make demo|cd examples).*?)^```$")
	promptLine    = regexp.MustCompile(`(?m)^\$ ((?:.*\\\n)*.*)$`)
)

// Each console block that starts with syncmend, `make demo` or `cd examples` runs beside a fresh copy of examples/.
func TestTheManualsExamplesPrintWhatTheyShow(t *testing.T) {
	root := testtool.Root(t)
	pages, _ := filepath.Glob(filepath.Join(root, "docs", "*.md"))
	top, _ := filepath.Glob(filepath.Join(root, "*.md"))
	blocks := 0
	for _, page := range append(top, pages...) {
		text, err := os.ReadFile(page)
		check(t, err)
		for _, at := range runnableBlock.FindAllSubmatchIndex(text, -1) {
			blocks++
			shown := string(text[at[2]:at[3]])
			t.Run(fmt.Sprintf("%s:%d", filepath.Base(page), strings.Count(string(text[:at[2]]), "\n")+1), func(t *testing.T) {
				if printed := replay(t, shown); !fits(shown, printed) {
					t.Errorf("the page shows\n%s\nbut this is printed:\n%s", shown, printed)
				}
			})
		}
	}
	if blocks == 0 {
		t.Error("the manual has no examples")
	}
}

// replay runs a block's commands in one shell, and returns what a terminal would then hold.
func replay(t *testing.T, block string) string {
	t.Helper()
	root := testtool.Root(t)
	e := &example{t: t, dir: t.TempDir()}
	check(t, os.CopyFS(filepath.Join(e.dir, "examples"), os.DirFS(filepath.Join(root, "examples"))))
	check(t, os.Mkdir(filepath.Join(e.dir, "bin"), 0o755))
	check(t, os.Symlink(testtool.Binary(t), filepath.Join(e.dir, "bin", "syncmend")))
	check(t, os.Symlink(filepath.Join(root, "Makefile"), filepath.Join(e.dir, "Makefile")))

	script := "exec 2>&1\nPATH=$PWD/bin:$PATH\nmake() { command make --assume-old=build \"$@\"; }\n"
	for _, prompt := range promptLine.FindAllStringSubmatch(block, -1) {
		script += `status=$?; printf '%s\n'`
		for line := range strings.SplitSeq(prompt[0], "\n") {
			script += " " + escape.Shell(line)
		}
		script += "; (exit $status)\n" + prompt[1] + "\n"
	}
	noNetwork := httptest.NewServer(http.NotFoundHandler())
	defer noNetwork.Close()
	shell := e.command("bash", "-c", script)
	shell.Env = append(shell.Env, "https_proxy="+noNetwork.URL, "http_proxy="+noNetwork.URL)
	return finish(t, shell).stdout
}

// fits compares a block with what was printed. A line of "..." stands for any lines, and "..." in a line for any text there.
func fits(shown, printed string) bool {
	pattern := ""
	for line := range strings.Lines(shown) {
		if strings.TrimSpace(line) == "..." {
			pattern += `(?:.*\n)*`
		} else {
			pattern += strings.ReplaceAll(regexp.QuoteMeta(line), `\.\.\.`, `.*`)
		}
	}
	return regexp.MustCompile(`^` + pattern + `$`).MatchString(printed)
}

func TestAStaleExampleDoesNotFit(t *testing.T) {
	const printed = "one\ntwo three\nfour\n"
	for shown, want := range map[string]bool{
		printed: true, "one\n...\n": true, "...\ntwo ...\nfour\n": true, "one\ntwo three\n...\nfour\n": true,
		"one\nfour\n": false, "one\ntwo three\n": false, "one...four\n": false, "...\nfive\n": false,
	} {
		if fits(shown, printed) != want {
			t.Errorf("%q: want %t", shown, want)
		}
	}
}
