package main

import (
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/syncmend/syncmend/internal/dev/testtool"
	"github.com/syncmend/syncmend/internal/dev/worldtest"
)

// inRepo runs syncmend on a folder, with only these variables, and returns the finished command with its output.
func inRepo(t testing.TB, dir, line string, env ...string) (*exec.Cmd, string) {
	cmd := exec.Command(testtool.Binary(t), append(strings.Fields(line), dir, "--quiet", "--repo-url", worldtest.URL)...)
	cmd.Env = append([]string{}, env...)
	out, _ := cmd.CombinedOutput()
	return cmd, string(out)
}

func TestRendersAreKeptInTheUsersCacheUnlessThatIsOff(t *testing.T) {
	dir := testtool.WriteTree(t, worldtest.Fleet(2, 2))
	home := t.TempDir()
	_, fresh := inRepo(t, dir, "scan --offline --no-render-cache", "HOME="+home)
	inRepo(t, dir, "scan --offline", "HOME="+home, "SYNCMEND_NO_RENDER_CACHE=true")
	if kept := testtool.ReadTree(t, home); len(kept) > 0 || !strings.Contains(fresh, "hook-deadlock") {
		t.Fatalf("%d files were kept, and the scan says:\n%s", len(kept), fresh)
	}
	for range 2 {
		if _, out := inRepo(t, dir, "scan --offline", "HOME="+home); out != fresh || len(testtool.ReadTree(t, home)) < 3 {
			t.Errorf("with %d files kept, the scan says:\n%s", len(testtool.ReadTree(t, home)), out)
		}
	}
}

func TestAnUnusableCacheFolderNeverHidesADeadlock(t *testing.T) {
	files := worldtest.Fleet(1, 1)
	const base = "kustomize/service-0000/base/"
	host := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_, _ = w.Write([]byte(files[base+"migrate.yaml"]))
	}))
	defer host.Close()
	files[base+"kustomization.yaml"] = "resources: [account.yaml, config.yaml, web.yaml, " + host.URL + "/migrate.yaml]"
	dir, unusable := testtool.WriteTree(t, files), filepath.Join(os.DevNull, "folder")

	cmd, out := inRepo(t, dir, "scan --cache-dir "+unusable, "TMPDIR="+t.TempDir())
	if cmd.ProcessState.ExitCode() != 1 || !strings.Contains(out, "hook-deadlock") {
		t.Errorf("with a temporary folder: %s\n%s", cmd.ProcessState, out)
	}
	for _, command := range []string{"scan", "fix"} {
		cmd, out = inRepo(t, dir, command+" --cache-dir "+unusable, "TMPDIR="+unusable)
		if cmd.ProcessState.ExitCode() != 2 || !strings.Contains(out, "can't write to the cache") {
			t.Errorf("%s with nowhere to write: %s\n%s", command, cmd.ProcessState, out)
		}
	}
}

// BenchmarkCache gives the processor time of whole runs on 500 apps, workers included.
func BenchmarkCache(b *testing.B) {
	files := worldtest.Fleet(500, 25)
	dir := testtool.WriteTree(b, files)
	const edited = "charts/service-0001/values.yaml"
	seconds := map[string]float64{}
	for b.Loop() {
		cache := b.TempDir()
		run := func(unit, line string) {
			cmd, out := inRepo(b, dir, line+" --offline --cache-dir "+cache)
			if cmd.ProcessState.ExitCode() != 1 {
				b.Fatalf("%s: %s\n%s", line, cmd.ProcessState, out)
			}
			seconds[unit] += (cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()).Seconds()
		}
		run("cold-cpu-s", "scan")
		run("second-cpu-s", "scan")
		run("one-fix-cpu-s", "fix --app "+worldtest.FleetApp(0))
		files[edited] += "# edited\n"
		testtool.Must(b, os.WriteFile(filepath.Join(dir, edited), []byte(files[edited]), 0o644))
		run("edited-cpu-s", "scan")
	}
	for unit, total := range seconds {
		b.ReportMetric(total/float64(b.N), unit)
	}
}
