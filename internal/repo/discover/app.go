package discover

import (
	"cmp"
	"slices"
	"time"

	"github.com/syncmend/syncmend/internal/argo"
	"github.com/syncmend/syncmend/internal/kube"
	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/repo/appset"
)

// Argo CD's defaults for a retry's backoff.
const (
	defaultBackoff    = 5 * time.Second
	defaultFactor     = 2
	defaultMaxBackoff = 3 * time.Minute
)

// newApp reads what an Application says of itself.
func newApp(l lead, clusters []appset.Cluster) *model.App {
	spec := l.Object.Body.Map("spec")
	policy := spec.Map("syncPolicy")
	return &model.App{
		Name: l.Object.Name, Pattern: l.Pattern, Object: l.Object, Params: l.Params, Steps: l.Steps,
		Project:   cmp.Or(spec.String("project"), "default"),
		Cluster:   clusterOf(l, clusters),
		Namespace: spec.String("destination", "namespace"),
		Automated: policy.Map("automated") != nil && policy.Get("automated", "enabled") != false,
		Retry:     retryOf(policy.Map("retry")),
		Options:   policy.Strings("syncOptions"),
		Gaps:      slices.Clone(l.Gaps),
		Remarks:   slices.Clone(l.Remarks),
	}
}

func retryOf(block kube.Fields) *argo.Retry {
	if block == nil {
		return nil
	}
	backoff := block.Map("backoff")
	retry := &argo.Retry{
		Duration: durationOf(backoff, "duration", defaultBackoff), MaxDuration: durationOf(backoff, "maxDuration", defaultMaxBackoff),
		Factor: defaultFactor, Refresh: block.Bool("refresh"),
	}
	retry.Limit, _ = block.Int("limit")
	if factor, ok := backoff.Int("factor"); ok {
		retry.Factor = factor
	}
	return retry
}

// durationOf reads a bare number as seconds, as Argo CD does.
func durationOf(backoff kube.Fields, key string, otherwise time.Duration) time.Duration {
	if seconds, ok := backoff.Int(key); ok {
		return time.Duration(seconds) * time.Second
	}
	if duration, err := time.ParseDuration(backoff.String(key)); err == nil {
		return duration
	}
	return otherwise
}

// writtenSources describes the sources of an app that is not rendered.
func writtenSources(app *model.Object) []model.Source {
	var sources []model.Source
	for _, s := range appset.Sources(app.Body.Map("spec")) {
		written := model.Source{
			Type: model.Directory, Path: s.String("path"), Chart: s.String("chart"),
			RepoURL: withoutUser(s.String("repoURL")), Revision: s.String("targetRevision"),
		}
		switch {
		case s["helm"] != nil || written.Chart != "":
			written.Type = model.Helm
		case s["kustomize"] != nil:
			written.Type = model.Kustomize
		case s["plugin"] != nil:
			written.Type = model.Plugin
		}
		sources = append(sources, written)
	}
	return sources
}
