package live

import (
	"cmp"
	"context"
	"fmt"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/syncmend/syncmend/internal/kube"
	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/observe/evidence"
)

// maxParallel is how many apps' events are read at once.
const maxParallel = 8

// A backend is Kubernetes or the Argo CD API.
type backend interface {
	eachApp(ctx context.Context, namespace string, visit func(kube.Fields)) error
	app(ctx context.Context, namespace, name string) (kube.Fields, error)
	// observe returns what it could read of an app's objects and events, even with an error.
	observe(ctx context.Context, app kube.Fields) (observation, error)
}

// A session is one look at Argo CD. All its apps are judged by the same time.
type session struct {
	backend    backend
	namespace  string
	now        time.Time
	stuckAfter time.Duration
	warn       func(message string)
}

func open(opts Options) (*session, error) {
	s := &session{
		namespace:  opts.Namespace,
		now:        time.Now(),
		stuckAfter: cmp.Or(opts.StuckAfter, DefaultStuckAfter),
		warn:       onceEach(opts.Warn),
	}
	if opts.Now != nil {
		s.now = opts.Now()
	}
	var err error
	if opts.ArgoServer != "" {
		s.backend, err = newArgo(opts)
	} else {
		s.backend, err = newKubernetes(opts)
	}
	return s, err
}

// onceEach passes each message on once, and one at a time. warn may be nil.
func onceEach(warn func(message string)) func(message string) {
	var mu sync.Mutex
	told := map[string]bool{}
	return func(message string) {
		mu.Lock()
		defer mu.Unlock()
		if warn != nil && !told[message] {
			told[message] = true
			warn(message)
		}
	}
}

// list lists the Applications once, and returns the evidence of those that are wanted. Only those that have not
// recovered cost further requests.
func (s *session) list(ctx context.Context, wanted func(e model.Evidence, stuck bool) bool) ([]model.Evidence, error) {
	var healthy []model.Evidence
	var troubled []kube.Fields
	err := s.backend.eachApp(ctx, s.namespace, func(app kube.Fields) {
		e := freshEvidence(app)
		switch {
		case !wanted(e, isStuck(app, e, s.now, s.stuckAfter)):
		case e.Recovered:
			healthy = append(healthy, e)
		default:
			troubled = append(troubled, app)
		}
	})
	if err != nil {
		return nil, fmt.Errorf("list Applications: %w", err)
	}
	all := make([]model.Evidence, len(troubled))
	var group errgroup.Group
	group.SetLimit(maxParallel)
	for i, app := range troubled {
		group.Go(func() error {
			all[i] = s.withEvents(ctx, app)
			return ctx.Err()
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	return append(all, healthy...), nil
}

func (s *session) withEvents(ctx context.Context, app kube.Fields) model.Evidence {
	seen, err := s.backend.observe(ctx, app)
	if err != nil && ctx.Err() == nil {
		s.warn("some events are left out: " + err.Error())
	}
	return seen.evidence(app, s.now)
}

func freshEvidence(app kube.Fields) model.Evidence {
	e := evidence.FromApplication(app)
	e.Fresh = true
	return e
}
