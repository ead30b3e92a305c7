// Package live finds stuck Applications on a running Argo CD. It sends nothing but GET requests.
package live

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/syncmend/syncmend/internal/kube"
	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/observe/evidence"
	"github.com/syncmend/syncmend/internal/text/redact"
)

// DefaultStuckAfter is how long a sync or a rollout may take when Options.StuckAfter is zero.
const DefaultStuckAfter = 10 * time.Minute

const maxParallel = 8

// ErrNotFound is returned by App for an Application that doesn't exist or may not be read.
var ErrNotFound = errors.New("no such Application")

// Options says where Argo CD is. With ArgoServer set the Argo CD API is used, and otherwise the kubeconfig.
type Options struct {
	// Kubeconfig is empty for kubectl's own rules, or else the pod's service account.
	Kubeconfig string
	Context    string
	// Namespace is where the Applications are. Empty means every namespace that may be read.
	Namespace string

	// ArgoServer is a host or a URL. Token needs only `applications, get`.
	ArgoServer string
	Token      string
	// CAFile holds the certificate of an ArgoServer that the system doesn't trust.
	CAFile string

	StuckAfter time.Duration
	Now        func() time.Time
	// Warn is told what could not be read without failing the call, such as events. Its calls never overlap.
	Warn func(message string)
}

// A backend is Kubernetes or the Argo CD API.
type backend interface {
	eachApp(ctx context.Context, namespace string, visit func(kube.Fields)) error
	app(ctx context.Context, namespace, name string) (kube.Fields, error)
	// observe returns what it could read of an app's objects and events, even with an error.
	observe(ctx context.Context, app kube.Fields) (observation, error)
}

// Stuck returns evidence for each Application that is stuck, ordered by name.
func Stuck(ctx context.Context, opts Options) ([]model.Evidence, error) {
	s, err := open(opts)
	if err != nil {
		return nil, err
	}
	var apps []kube.Fields
	err = s.backend.eachApp(ctx, opts.Namespace, func(app kube.Fields) {
		if isStuck(app, s.now, cmp.Or(opts.StuckAfter, DefaultStuckAfter)) {
			apps = append(apps, app)
		}
	})
	if err != nil {
		return nil, fmt.Errorf("list Applications: %w", err)
	}
	all := make([]model.Evidence, len(apps))
	var group errgroup.Group
	group.SetLimit(maxParallel)
	for i, app := range apps {
		group.Go(func() error {
			all[i] = s.evidenceOf(ctx, app)
			return ctx.Err()
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	slices.SortFunc(all, func(a, b model.Evidence) int {
		return cmp.Or(cmp.Compare(a.App, b.App), cmp.Compare(a.AppNamespace, b.AppNamespace))
	})
	return all, nil
}

// App returns evidence for one Application, stuck or not. name may be written namespace/name.
func App(ctx context.Context, opts Options, name string) (model.Evidence, error) {
	namespace, short, qualified := strings.Cut(name, "/")
	if !qualified {
		namespace, short = opts.Namespace, name
	}
	if !isName(short) || namespace != "" && !isName(namespace) {
		return model.Evidence{}, fmt.Errorf("%w: %q is not a name", ErrNotFound, redact.Text(name))
	}
	s, err := open(opts)
	if err != nil {
		return model.Evidence{}, err
	}
	app, err := s.backend.app(ctx, namespace, short)
	if err != nil {
		return model.Evidence{}, fmt.Errorf("read Application %s: %w", name, err)
	}
	return s.evidenceOf(ctx, app), ctx.Err()
}

// isName keeps a name from an alert from changing the path or the selector that it is put in.
func isName(name string) bool {
	return name != "" && name[0] != '.' && strings.Trim(name, "abcdefghijklmnopqrstuvwxyz0123456789.-") == ""
}

type session struct {
	backend backend
	now     time.Time
	warn    func(message string)
}

func open(opts Options) (*session, error) {
	s := &session{now: time.Now()}
	if opts.Now != nil {
		s.now = opts.Now()
	}
	var mu sync.Mutex
	told := map[string]bool{}
	s.warn = func(message string) {
		mu.Lock()
		defer mu.Unlock()
		if opts.Warn != nil && !told[message] {
			told[message] = true
			opts.Warn(message)
		}
	}
	var err error
	if opts.ArgoServer != "" {
		s.backend, err = newArgo(opts)
	} else {
		s.backend, err = newKubernetes(opts)
	}
	return s, err
}

func (s *session) evidenceOf(ctx context.Context, app kube.Fields) model.Evidence {
	if e := evidence.FromApplication(app); e.Recovered {
		return e
	}
	seen, err := s.backend.observe(ctx, app)
	if err != nil && ctx.Err() == nil {
		s.warn("some events are left out: " + err.Error())
	}
	return seen.evidence(app, s.now)
}

// isStuck passes over a sync that is under way and has not failed, although its app is OutOfSync meanwhile.
func isStuck(app kube.Fields, now time.Time, patience time.Duration) bool {
	status := app.Map("status")
	operation := status.Map("operationState")
	overdue := func(stamps ...string) bool { return now.Sub(parseTime(cmp.Or(stamps...))) >= patience }
	created := app.String("metadata", "creationTimestamp")
	e := evidence.FromApplication(app)
	switch {
	case e.Recovered:
		return false
	case e.Health == "Degraded", e.Phase == "Failed", e.Phase == "Error":
		return true
	case e.Phase == "Running", e.Phase == "Terminating":
		retries, _ := operation.Int("retryCount")
		return retries > 0 || overdue(operation.String("startedAt"), created)
	case e.Sync == "OutOfSync", e.Sync == "Unknown", e.Health == "Missing":
		return true
	case e.Health == "Progressing":
		return overdue(status.String("health", "lastTransitionTime"), operation.String("finishedAt"), created)
	}
	return e.Sync == "" && overdue(created)
}

func parseTime(stamp string) time.Time {
	t, _ := time.Parse(time.RFC3339, stamp)
	return t
}
