package live

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/validate/content"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/observe/evidence"
	"github.com/syncmend/syncmend/internal/text/redact"
)

// DefaultStuckAfter is how long an app may be unsynced or unhealthy when Options.StuckAfter is zero.
const DefaultStuckAfter = 10 * time.Minute

// ErrNotFound is returned by App for an Application that doesn't exist or may not be read.
var ErrNotFound = errors.New("no such Application")

// ErrNoApplications is returned for an empty list, which is how Argo CD answers a token that may read no app.
var ErrNoApplications = errors.New("no Application is visible: check the cluster and the namespace, " +
	"and that a token of Argo CD has the permission `applications, get, */*`")

// Options says where Argo CD is. With ArgoServer set the Argo CD API is used, and otherwise the kubeconfig.
type Options struct {
	// Kubeconfig is empty for kubectl's own rules, or else the pod's service account.
	Kubeconfig string
	Context    string
	// Namespace is where the Applications are. Empty means every namespace that may be read.
	Namespace string

	// ArgoServer is a host or a URL. Token needs `applications, get`, and `projects, get` to see projects.
	ArgoServer string
	Token      string
	// CAFile holds the certificate of an ArgoServer that the system doesn't trust.
	CAFile string

	StuckAfter time.Duration
	Now        func() time.Time
	// Warn is told what could not be read without failing the call, such as events. Its calls never overlap.
	Warn func(message string)
}

// Stuck returns the status of each Application that is stuck, ordered by name.
func Stuck(ctx context.Context, opts Options) ([]model.Evidence, error) {
	s, err := open(opts)
	if err != nil {
		return nil, err
	}
	all, err := s.list(ctx)
	if err != nil {
		return nil, err
	}
	s.markStuck(ctx, all.apps)
	var found []model.Evidence
	for _, app := range all.apps {
		if app.stuck {
			found = append(found, app.evidence)
		}
	}
	return evidence.Gather(found), ctx.Err()
}

// Survey returns evidence for each Application that is stuck or healthy, the stuck ones first, and a snapshot. An app
// that is neither, such as one whose sync has just begun, is only in the snapshot, unless it is among the named.
func Survey(ctx context.Context, opts Options, named ...string) (evidence.Observed, error) {
	s, err := open(opts)
	if err != nil {
		return evidence.Observed{}, err
	}
	all, err := s.list(ctx)
	if err != nil {
		return evidence.Observed{}, err
	}
	s.markStuck(ctx, all.apps)
	var diagnosed []*listedApp
	for _, app := range all.apps {
		isNamed := slices.Contains(named, app.evidence.App) && !app.evidence.Recovered
		if app.stuck || isNamed {
			diagnosed = append(diagnosed, app)
		}
	}
	found, err := s.snapshot(ctx, all, diagnosed)
	return evidence.Together(found), err
}

// Verify joins what was reported with the status that those apps have now, and adds the healthy apps and a snapshot.
// The report comes back as it is with an error, and also if it names apps and this Argo CD has none of them: the
// health of another installation's apps says nothing about them.
func Verify(ctx context.Context, opts Options, reported []model.Evidence) (evidence.Observed, error) {
	report := evidence.Observed{Apps: reported}
	if !model.AnyStuck(reported) {
		return report, nil
	}
	s, err := open(opts)
	if err != nil {
		return report, err
	}
	all, err := s.list(ctx)
	if err != nil {
		return report, err
	}
	hasReportedApp := false
	var diagnosed []*listedApp
	var kept listing
	for _, app := range all.apps {
		isReported := slices.ContainsFunc(reported, func(e model.Evidence) bool { return MayBeSame(e, app.evidence) })
		hasReportedName := slices.ContainsFunc(reported, func(e model.Evidence) bool { return e.App == app.evidence.App })
		hasReportedApp = hasReportedApp || isReported
		if isReported && !app.evidence.Recovered {
			diagnosed = append(diagnosed, app)
		}
		// A namesake would be taken for the reported app.
		if isReported || !hasReportedName {
			kept.apps = append(kept.apps, app)
		}
	}
	if len(kept.apps) == len(all.apps) {
		kept.scopes = all.scopes
	}
	namesApps := slices.ContainsFunc(reported, func(e model.Evidence) bool { return e.App != "" })
	if namesApps && !hasReportedApp {
		return report, nil
	}
	found, err := s.snapshot(ctx, kept, diagnosed)
	if err != nil {
		return report, err
	}
	// What was read a moment ago must not outrank what was read now.
	report.Apps = slices.Clone(reported)
	for i := range report.Apps {
		report.Apps[i].Fresh = false
	}
	return evidence.Together(report, found), nil
}

// MayBeSame reports whether nothing tells a reported app from one on the cluster. A cluster may be given by its name
// or by its URL, so only two URLs can be compared.
func MayBeSame(reported, now model.Evidence) bool {
	otherNamespace := reported.AppNamespace != "" && reported.AppNamespace != now.AppNamespace
	bothURLs := strings.Contains(reported.Cluster, "://") && strings.Contains(now.Cluster, "://")
	otherCluster := bothURLs && reported.Cluster != now.Cluster
	return reported.App == now.App && !otherNamespace && !otherCluster
}

// App returns the status of one Application, stuck or not. name may be written namespace/name.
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
	return freshEvidence(app), nil
}

// isObjectName reports whether a name from a status or an error can stand in a path.
func isObjectName(name string) bool {
	return name != "" && len(content.IsPathSegmentName(name)) == 0
}

func isNamespace(name string) bool { return len(validation.IsDNS1123Label(name)) == 0 }
