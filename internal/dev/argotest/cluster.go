package argotest

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"runtime"
	"testing"
	"time"

	"github.com/syncmend/syncmend/internal/analysis/needs"
	"github.com/syncmend/syncmend/internal/dev/testtool"
	"github.com/syncmend/syncmend/internal/rehearse/cluster"
	"github.com/syncmend/syncmend/internal/rehearse/fake"
)

// URL is how the Applications of a test's repo name it.
const URL = "https://github.com/example/gitops.git"

// Options says which Argo CD to run.
type Options struct {
	// Version is "3.4.3", which is the default, "3.1.9" or "2.12.3".
	Version string
	// Settings are the data of argocd-cm, and Params those of argocd-cmd-params-cm.
	Settings, Params map[string]string
	// Controllers are more controllers of kube-controller-manager, such as "resourcequota", "namespace",
	// "ttl-after-finished" and "pvc-protection".
	Controllers []string
	// Resync is how often Argo CD compares each app unasked. The default is 10 s for Start, and 2 minutes for BootAll.
	Resync time.Duration
	// PackSize is the most repos that BootAll gives one cluster. The default is 12.
	PackSize int
	// HasSlot says that the test has called TakeSlot, and runs its clusters there one after another.
	HasSlot bool
	// Env is more environment for every process.
	Env []string
	// Fakes says what the fakes take for granted.
	Fakes fake.Config
}

// Cluster is a running cluster with its fakes.
type Cluster struct {
	*cluster.Cluster
	Fakes *fake.Fakes
}

// Require skips a test unless real Argo CD was asked for.
func Require(t testing.TB) {
	t.Helper()
	if os.Getenv("SYNCMEND_TEST_ARGOCD") == "" {
		t.Skip("runs real Argo CD: set SYNCMEND_TEST_ARGOCD=1, or run make test-argocd")
	}
	if runtime.GOOS != "linux" {
		t.Skip("real Argo CD runs only on Linux")
	}
}

// Programs finds or installs all that a cluster runs. An empty version is the default one.
func Programs(t testing.TB, version string) cluster.Programs {
	t.Helper()
	Require(t)
	programs := cluster.Programs{}
	known := map[string]string{"argocd": "argocd-" + cmp.Or(version, "3.4.3"), "helm": "helm3"}
	for _, name := range cluster.ProgramNames() {
		programs[name] = testtool.Path(t, cmp.Or(known[name], name))
	}
	return programs
}

// Tools returns a folder for `syncmend rehearse --tools`, and takes a slot for the cluster that the test will start.
func Tools(t testing.TB) string {
	t.Helper()
	dir := t.TempDir()
	for name, path := range Programs(t, "") {
		testtool.Must(t, os.Symlink(path, dir+"/"+name))
	}
	TakeSlot(t)
	return dir
}

// Start runs a cluster until the test ends.
func Start(t testing.TB, options Options) *Cluster {
	t.Helper()
	options.Resync = cmp.Or(options.Resync, 10*time.Second)
	c, stop, err := start(t.Context(), Programs(t, options.Version), options)
	testtool.Must(t, err)
	t.Cleanup(func() {
		if err := stop(); err != nil {
			t.Error(err)
		}
	})
	return c
}

func start(ctx context.Context, programs cluster.Programs, options Options) (*Cluster, func() error, error) {
	if options.Fakes.Known == nil {
		known, err := needs.Load(nil, nil)
		if err != nil {
			return nil, nil, err
		}
		options.Fakes.Known = known
	}
	release := func() {}
	if !options.HasSlot {
		var err error
		if release, err = takeSlot(ctx); err != nil {
			return nil, nil, err
		}
	}
	// The cluster outlives the test's context, so that the test's own clean-ups can still use it.
	running, err := cluster.Start(context.WithoutCancel(ctx), cluster.Options{
		Programs:    programs,
		Settings:    options.Settings,
		Params:      options.Params,
		Controllers: options.Controllers,
		Resync:      options.Resync,
		Env:         options.Env,
	})
	if err != nil {
		release()
		return nil, nil, fmt.Errorf("start a cluster: %w", err)
	}
	fakes := fake.Start(running.Context(), running.API, options.Fakes)
	running.RouteWebhooks(fakes.Webhook)
	stop := func() error {
		defer release()
		return running.Stop()
	}
	return &Cluster{Cluster: running, Fakes: fakes}, stop, nil
}
