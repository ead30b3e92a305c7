package action_test

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/syncmend/syncmend/internal/dev/testtool"
)

const releasedBinary = "#!/bin/sh\necho released\n"

func archive(t *testing.T, name string) string {
	var data bytes.Buffer
	content := fstest.MapFS{name: {Data: []byte(releasedBinary), Mode: 0o755}}
	var err error
	if strings.HasSuffix(name, ".exe") {
		writer := zip.NewWriter(&data)
		err = errors.Join(writer.AddFS(content), writer.Close())
	} else {
		zipped := gzip.NewWriter(&data)
		writer := tar.NewWriter(zipped)
		err = errors.Join(writer.AddFS(content), writer.Close(), zipped.Close())
	}
	if err != nil {
		t.Fatal(err)
	}
	return data.String()
}

func release(archives files) files {
	sums := ""
	for name, data := range archives {
		sums += fmt.Sprintf("%x  %s\n", sha256.Sum256([]byte(data)), name)
	}
	return merged(archives, files{"checksums.txt": sums})
}

// install runs the script, and returns its log and what the binary that it names prints.
func install(t *testing.T, mode string, env ...string) (log, printed string, err error) {
	temp := t.TempDir()
	output := filepath.Join(temp, "output")
	command := exec.Command("bash", "install.sh", mode)
	command.Env = append(append(os.Environ(), "RUNNER_OS=Linux", "RUNNER_ARCH=X64", "RUNNER_TEMP="+temp, "GITHUB_OUTPUT="+output, "no_proxy=*",
		"GITHUB_ACTION_PATH=scaffold"), env...)
	out, err := command.CombinedOutput()
	if set, _ := os.ReadFile(output); bytes.HasPrefix(set, []byte("cache-key=")) {
		out = append(out, set...)
	} else if len(set) > 0 {
		text, _ := exec.Command(strings.TrimSpace(strings.TrimPrefix(string(set), "binary="))).Output()
		printed = strings.TrimSpace(string(text))
	}
	return string(out), printed, err
}

func TestTheInstallScriptRunsOnlyACheckedRelease(t *testing.T) {
	testtool.Path(t, "curl")
	testtool.Path(t, "unzip")
	const linux = "syncmend_1.2.3_linux_amd64.tar.gz"
	good := release(files{linux: archive(t, "syncmend"), "syncmend_1.2.3_darwin_arm64.tar.gz": archive(t, "syncmend"),
		"syncmend_1.2.3_windows_amd64.zip": archive(t, "syncmend.exe")})
	for name, c := range map[string]struct {
		served       files
		env          []string
		printed, log string
		fails        bool
	}{
		"Linux":                   {served: good, printed: "released"},
		"macOS":                   {served: good, env: []string{"RUNNER_OS=macOS", "RUNNER_ARCH=ARM64"}, printed: "released"},
		"Windows":                 {served: good, env: []string{"RUNNER_OS=Windows"}, printed: "released"},
		"the input version":       {served: good, env: []string{"SYNCMEND_ACTION_REF=main", "SYNCMEND_VERSION=1.2.3"}, printed: "released"},
		"a fork":                  {served: good, env: []string{"SYNCMEND_ACTION_REPOSITORY=acme/mend"}, printed: "released"},
		"a branch":                {served: good, env: []string{"SYNCMEND_ACTION_REF=main"}, log: "built from its source"},
		"a tag with no release":   {log: "built from its source"},
		"a version with none":     {env: []string{"SYNCMEND_VERSION=1.2.3"}, log: "HTTP status 404", fails: true},
		"a version that is none":  {env: []string{"SYNCMEND_VERSION=../x"}, log: "must be a release", fails: true},
		"a changed archive":       {served: merged(good, files{linux: archive(t, "syncmend") + "x"}), log: "doesn't match its checksum", fails: true},
		"a page for the sums":     {served: merged(good, files{"checksums.txt": "<html>"}), log: "doesn't list", fails: true},
		"a missing archive":       {served: files{"checksums.txt": good["checksums.txt"]}, log: "Can't download " + linux, fails: true},
		"an archive of the wrong": {served: release(files{linux: archive(t, "other")}), log: "doesn't hold syncmend", fails: true},
	} {
		t.Run(name, func(t *testing.T) {
			folder := map[string]string{"a fork": "/acme/mend/releases/download"}[name]
			server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				data, ok := c.served[strings.TrimPrefix(r.URL.Path, folder+"/v1.2.3/")]
				if !ok {
					w.WriteHeader(http.StatusNotFound)
				}
				_, _ = io.WriteString(w, data)
			}))
			defer server.Close()
			if folder != "" {
				c.env = append(c.env, "GITHUB_SERVER_URL="+server.URL, "SYNCMEND_RELEASES_URL=https://github.com/syncmend/syncmend/releases/download")
			}
			log, printed, err := install(t, "download", append([]string{"SYNCMEND_RELEASES_URL=" + server.URL, "SYNCMEND_ACTION_REF=v1.2.3"}, c.env...)...)
			if printed != c.printed || !strings.Contains(log, c.log) || (err != nil) != c.fails || strings.Contains(log, "::error") != c.fails {
				t.Errorf("the binary printed %q; error %v; log:\n%s", printed, err, log)
			}
		})
	}
}

func TestTheInstallScriptBuildsTheActionsSource(t *testing.T) {
	source := testtool.WriteTree(t, files{
		"go.mod":               "module example\n",
		"cmd/syncmend/main.go": "package main\nimport \"os\"\nfunc main() { os.Stdout.WriteString(\"built\") }\n",
	})
	if log, printed, err := install(t, "build", "GITHUB_ACTION_PATH="+source); printed != "built" || err != nil {
		t.Errorf("the binary printed %q; error %v; log:\n%s", printed, err, log)
	}
	if log, _, err := install(t, "build", "GITHUB_ACTION_PATH="+t.TempDir()); err == nil || !strings.Contains(log, "Can't build") {
		t.Errorf("error %v; log:\n%s", err, log)
	}
}

func TestABuildIsKeptUnderAKeyOfItsSource(t *testing.T) {
	keyOf := func(content files) string {
		log, _, err := install(t, "download", "SYNCMEND_ACTION_REF=main", "GITHUB_ACTION_PATH="+testtool.WriteTree(t, content))
		testtool.Must(t, err)
		return regexp.MustCompile(`cache-key=\S+`).FindString(log)
	}
	key := keyOf(files{"a.go": "1"})
	if key == "" || key != keyOf(files{"a.go": "1", "docs/a.md": "more"}) || key == keyOf(files{"a.go": "2"}) {
		t.Errorf("the key %q doesn't follow the source alone", key)
	}
	restored := t.TempDir()
	testtool.Must(t, os.WriteFile(filepath.Join(restored, "syncmend"), []byte(releasedBinary), 0o755))
	if log, printed, err := install(t, "build", "SYNCMEND_CACHE_PATH="+restored); printed != "released" {
		t.Errorf("the binary printed %q; error %v; log:\n%s", printed, err, log)
	}
}

func TestTheActionPinsWhatItUsesAndBuildsWithTheNewestGo(t *testing.T) {
	read := func(name string) string {
		data, err := os.ReadFile(filepath.Join(testtool.Root(t), name))
		testtool.Must(t, err)
		return string(data)
	}
	for _, used := range regexp.MustCompile(`uses: (\S+)`).FindAllStringSubmatch(read("action.yml"), -1) {
		if !regexp.MustCompile(`@[0-9a-f]{40}$`).MatchString(used[1]) {
			t.Errorf("%s is not pinned to a commit", used[1])
		}
	}
	minor := regexp.MustCompile(`(?m)^go (\d+\.\d+)`).FindStringSubmatch(read("go.mod"))[1]
	for _, name := range []string{"action.yml", ".github/workflows/release.yml", ".github/workflows/ci.yml"} {
		if !regexp.MustCompile(`go-version: "` + minor + `"\s+check-latest: true`).MatchString(read(name)) {
			t.Errorf("%s doesn't take the newest Go %s", name, minor)
		}
	}
}
