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

// maxParallel is how many requests are under way at once.
const maxParallel = 8

// A backend is Kubernetes or the Argo CD API.
type backend interface {
	// eachApp returns the scopes in which it has visited every Application.
	eachApp(ctx context.Context, namespace string, visit func(kube.Fields)) ([]model.Scope, error)
	app(ctx context.Context, namespace, name string) (kube.Fields, error)
	// appEvents visits the Application's own events.
	appEvents(ctx context.Context, app kube.Fields, visit func(kube.Fields)) error
	// collect reads what the apps need. What it can't read stays unseen.
	collect(ctx context.Context, apps []kube.Fields, into *collector)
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

// A listedApp is one Application of the list. The manifest of a recovered one is trimmed.
type listedApp struct {
	manifest kube.Fields
	evidence model.Evidence
	stuck    bool
}

// listing is all the Applications that may be read.
type listing struct {
	apps   []*listedApp
	scopes []model.Scope
}

func (s *session) list(ctx context.Context) (listing, error) {
	var all listing
	var err error
	all.scopes, err = s.backend.eachApp(ctx, s.namespace, func(manifest kube.Fields) {
		setKind(manifest, "argoproj.io/v1alpha1", "Application")
		e := freshEvidence(manifest)
		if e.Recovered {
			trimRecovered(manifest)
		}
		all.apps = append(all.apps, &listedApp{manifest: manifest, evidence: e})
	})
	switch {
	case err != nil:
		return listing{}, fmt.Errorf("list Applications: %w", err)
	case len(all.apps) == 0:
		return listing{}, ErrNoApplications
	}
	return all, nil
}

// markStuck decides which apps are stuck.
func (s *session) markStuck(ctx context.Context, apps []*listedApp) {
	inParallel(apps, func(app *listedApp) {
		ownEvents := func() []kube.Fields {
			var events []kube.Fields
			// Without its events, the app's status has to do.
			_ = s.backend.appEvents(ctx, app.manifest, func(event kube.Fields) { events = append(events, event) })
			return events
		}
		app.stuck = deadline{s.now, s.stuckAfter}.isStuck(app.manifest, app.evidence, ownEvents)
	})
}

func inParallel[T any](items []T, do func(T)) {
	var group errgroup.Group
	group.SetLimit(maxParallel)
	for _, item := range items {
		group.Go(func() error {
			do(item)
			return nil
		})
	}
	_ = group.Wait() // none fails
}

func freshEvidence(app kube.Fields) model.Evidence {
	e := evidence.FromApplication(app)
	e.Fresh = true
	return e
}

// setKind fills in what the items of a list, and all answers of Argo CD's API, leave out.
func setKind(object kube.Fields, apiVersion, kind string) {
	object["apiVersion"] = apiVersion
	object["kind"] = kind
}
