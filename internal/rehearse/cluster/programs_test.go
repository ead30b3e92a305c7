package cluster

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/syncmend/syncmend/internal/dev/testtool"
)

func TestRedisServesForValkey(t *testing.T) {
	dir := t.TempDir()
	for _, name := range ProgramNames() {
		name = strings.Replace(name, "valkey", "redis", 1)
		testtool.Must(t, os.WriteFile(filepath.Join(dir, name), nil, 0o755))
	}
	programs, err := FindPrograms(dir)
	testtool.Must(t, err)
	if got := programs["valkey-server"]; got != filepath.Join(dir, "redis-server") {
		t.Errorf("got %q", got)
	}
}

func TestAnotherSystemIsToldOfTheImage(t *testing.T) {
	testtool.Must(t, RequireLinux("linux"))
	for _, system := range []string{"darwin", "windows"} {
		if err := RequireLinux(system); err == nil || !strings.Contains(err.Error(), "--target rehearse") {
			t.Errorf("%s: got %v", system, err)
		}
	}
}

func TestTheImageInstallsWhatTheErrorNames(t *testing.T) {
	dockerfile, err := os.ReadFile(filepath.Join(testtool.Root(t), "Dockerfile"))
	testtool.Must(t, err)
	_, packages, _ := strings.Cut(InstallCommand, "conda-forge ")
	if !strings.Contains(string(dockerfile), packages) {
		t.Errorf("the Dockerfile doesn't install %s", packages)
	}
}
