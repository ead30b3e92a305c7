package cluster

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"runtime"
	"sync"
	"time"

	"k8s.io/client-go/rest"

	"github.com/syncmend/syncmend/internal/rehearse/kubeapi"
)

// RequireLinux fails for any other value of runtime.GOOS.
func RequireLinux(system string) error {
	if system == "linux" {
		return nil
	}
	return fmt.Errorf("a rehearsal runs only on Linux, not on %s. Use the image that "+
		"`docker build --target rehearse` makes from syncmend's Dockerfile", system)
}

// Options says what to run.
type Options struct {
	Programs Programs
	// Dir is an empty private folder with a short path, which Stop removes. The default is a new temporary one.
	Dir string
	// Namespace is Argo CD's own. The default is argocd.
	Namespace string
	// Settings are the data of argocd-cm, laid over the stock ones. Params are those of argocd-cmd-params-cm.
	Settings, Params map[string]string
	// Controllers are more controllers of kube-controller-manager to run, such as "resourcequota".
	Controllers []string
	// Resync is how often Argo CD compares each app unasked. The default is two minutes.
	Resync time.Duration
	// Env is more environment for every process, such as GOGC.
	Env []string
}

// Cluster is a running control plane with Argo CD.
type Cluster struct {
	API *kubeapi.Client
	// Config and the file Kubeconfig both give full rights.
	Config     *rest.Config
	Kubeconfig string
	// Namespace is Argo CD's own.
	Namespace string
	// RedisAddress and RepoServerAddress are what further components of Argo CD connect to.
	RedisAddress, RepoServerAddress string
	// SigningKey signs the tokens of argocd-server.
	SigningKey string

	options       Options
	dir           string
	ctx           context.Context
	cancel        context.CancelCauseFunc
	authority     *authority
	redisPassword string
	proxyAddress  string

	mu        sync.Mutex
	processes []*process
	listeners []io.Closer
	repos     map[string]string
	refused   map[string]bool
	webhooks  Router
}

// Start returns once Argo CD runs. The cluster ends with ctx, and Stop must be called either way.
func Start(ctx context.Context, options Options) (*Cluster, error) {
	if err := RequireLinux(runtime.GOOS); err != nil {
		return nil, err
	}
	dir := options.Dir
	if dir == "" {
		var err error
		if dir, err = NewDir(); err != nil {
			return nil, err
		}
	}
	c := &Cluster{
		Namespace: cmp.Or(options.Namespace, "argocd"),
		options:   options,
		dir:       dir,
		repos:     map[string]string{},
		refused:   map[string]bool{},
	}
	c.ctx, c.cancel = context.WithCancelCause(ctx)
	for _, step := range []func() error{c.prepareFolder, c.startProxies, c.startKubernetes, c.startArgoCD} {
		if err := step(); err != nil {
			return nil, errors.Join(err, c.Stop())
		}
	}
	return c, nil
}

// NewDir makes a folder for a cluster.
func NewDir() (string, error) {
	const longestForSockets = 75
	parent, err := filepath.Abs(os.TempDir())
	if err != nil {
		return "", err
	}
	if len(parent) > longestForSockets {
		return "", fmt.Errorf("the path of %s is too long to hold sockets: set TMPDIR to a shorter one", parent)
	}
	return os.MkdirTemp(parent, "syncmend-")
}

// Context ends when the cluster stops, or when one of its processes exits. Its cause says why.
func (c *Cluster) Context() context.Context { return c.ctx }

// Stop kills the processes, and removes the cluster's folder.
func (c *Cluster) Stop() error {
	c.cancel(errors.New("the cluster was stopped"))
	c.mu.Lock()
	processes := c.processes
	listeners := c.listeners
	c.mu.Unlock()
	for _, listener := range listeners {
		_ = listener.Close()
	}
	for _, each := range processes {
		<-each.exited
	}
	// A child of a killed process may write one last file.
	err := os.RemoveAll(c.dir)
	for tries := 0; err != nil && tries < 10; tries++ {
		time.Sleep(100 * time.Millisecond)
		err = os.RemoveAll(c.dir)
	}
	return err
}

func (c *Cluster) path(name string) string { return filepath.Join(c.dir, name) }

func (c *Cluster) prepareFolder() error {
	// The repo-server takes every socket in its plugin folder for a plugin, so that folder stays empty.
	for _, folder := range []string{"bin", "plugins", "repos", "tmp"} {
		if err := os.Mkdir(c.path(folder), 0o700); err != nil {
			return err
		}
	}
	// These are all that is on the processes' PATH.
	for _, name := range []string{"git", "helm", "kustomize"} {
		if err := os.Symlink(c.options.Programs[name], c.path("bin/"+name)); err != nil {
			return err
		}
	}
	var err error
	if c.authority, err = newAuthority(); err != nil {
		return err
	}
	return c.write("ca.crt", c.authority.certificatePEM())
}

func (c *Cluster) write(name string, data []byte) error {
	return os.WriteFile(c.path(name), data, 0o600)
}

// startLimit is generous, as a busy machine is slow. A process that exits ends the wait at once.
const startLimit = 5 * time.Minute

// Await repeats an attempt until it succeeds.
func (c *Cluster) Await(what string, attempt func() error) error {
	deadline := time.Now().Add(startLimit)
	for {
		err := attempt()
		if err == nil {
			return nil
		}
		if time.Now().After(deadline) {
			return fmt.Errorf("gave up waiting for %s: %w", what, err)
		}
		select {
		case <-c.ctx.Done():
			return context.Cause(c.ctx)
		case <-time.After(150 * time.Millisecond):
		}
	}
}

// FreeAddress returns a loopback address on which nothing listens.
func FreeAddress() (address, port string, err error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", "", err
	}
	address = listener.Addr().String()
	_, port, err = net.SplitHostPort(address)
	return address, port, errors.Join(err, listener.Close())
}

func (c *Cluster) awaitListener(what, address string) error {
	return c.Await(what, func() error {
		connection, err := net.Dial("tcp", address)
		if err != nil {
			return err
		}
		return connection.Close()
	})
}
