package live

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/observe/evidence"
	"github.com/syncmend/syncmend/internal/text/redact"
)

// DefaultStuckAfter is how long a sync or a rollout may take when Options.StuckAfter is zero.
const DefaultStuckAfter = 10 * time.Minute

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

// Stuck returns evidence for each Application that is stuck, ordered by name.
func Stuck(ctx context.Context, opts Options) ([]model.Evidence, error) {
	s, err := open(opts)
	if err != nil {
		return nil, err
	}
	found, err := s.list(ctx, func(_ model.Evidence, stuck bool) bool { return stuck })
	return evidence.Gather(found), err
}

// Survey returns evidence for each Application that is stuck or healthy, the stuck ones first. An app that is neither,
// such as one whose sync has just begun, is left out unless it is among the named.
func Survey(ctx context.Context, opts Options, named ...string) ([]model.Evidence, error) {
	s, err := open(opts)
	if err != nil {
		return nil, err
	}
	found, err := s.list(ctx, func(e model.Evidence, stuck bool) bool {
		return stuck || e.Recovered || slices.Contains(named, e.App)
	})
	return evidence.Gather(found), err
}

// Verify joins what was reported with the status that those apps have now, and adds the healthy apps.
// The report comes back as it is with an error, and also if it names apps and this Argo CD has none of them: the
// health of another installation's apps says nothing about them.
func Verify(ctx context.Context, opts Options, reported []model.Evidence) ([]model.Evidence, error) {
	if !model.AnyStuck(reported) {
		return reported, nil
	}
	s, err := open(opts)
	if err != nil {
		return reported, err
	}
	hasReportedApp := false
	found, err := s.list(ctx, func(now model.Evidence, _ bool) bool {
		at := slices.IndexFunc(reported, func(e model.Evidence) bool { return MayBeSame(e, now) })
		if at < 0 {
			namesake := slices.ContainsFunc(reported, func(e model.Evidence) bool { return e.App == now.App })
			return now.Recovered && !namesake
		}
		hasReportedApp = true
		return !reported[at].Fresh
	})
	namesApps := slices.ContainsFunc(reported, func(e model.Evidence) bool { return e.App != "" })
	anotherArgoCD := namesApps && !hasReportedApp
	if err != nil || anotherArgoCD {
		return reported, err
	}
	return evidence.Gather(slices.Concat(reported, found)), nil
}

// MayBeSame reports whether nothing tells a reported app from one on the cluster. A cluster may be given by its name
// or by its URL, so only two URLs can be compared.
func MayBeSame(reported, now model.Evidence) bool {
	otherNamespace := reported.AppNamespace != "" && reported.AppNamespace != now.AppNamespace
	bothURLs := strings.Contains(reported.Cluster, "://") && strings.Contains(now.Cluster, "://")
	otherCluster := bothURLs && reported.Cluster != now.Cluster
	return reported.App == now.App && !otherNamespace && !otherCluster
}

// App returns evidence for one Application, stuck or not. name may be written namespace/name.
func App(ctx context.Context, opts Options, name string) (model.Evidence, error) {
	namespace, short, qualified := strings.Cut(name, "/")
	if !qualified {
		namespace, short = opts.Namespace, name
	}
	// A name from an alert must not change the path or the selector that it is put in.
	validNamespace := namespace == "" || isNamespace(namespace)
	if !validNamespace || len(validation.IsDNS1123Subdomain(short)) > 0 {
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
	if e := freshEvidence(app); e.Recovered {
		return e, nil
	}
	return s.withEvents(ctx, app), ctx.Err()
}

func isNamespace(name string) bool { return len(validation.IsDNS1123Label(name)) == 0 }
