package discover

import (
	"slices"

	"github.com/syncmend/syncmend/internal/argo"
	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/repo/appset"
)

// newApp reads what an Application says of itself.
func (ld *load) newApp(l appManifest, clusters []appset.Cluster) *model.App {
	spec := ld.specs.Value(l.Object, func() argo.Spec { return argo.DecodeApplication(l.Object.Body).Spec })
	app := &model.App{
		Name:      l.Object.Name,
		Pattern:   l.Pattern,
		Object:    l.Object,
		Params:    l.Params,
		Steps:     l.Steps,
		Guessed:   l.Guessed,
		Project:   spec.Project,
		Cluster:   clusterOf(l, spec.Destination, clusters),
		Namespace: spec.Destination.Namespace,
		Automated: spec.Automated(),
		Retry:     spec.Retry(),
		Options:   spec.SyncOptions,
		Gaps:      slices.Clone(l.Gaps),
		Remarks:   slices.Clone(l.Remarks),
	}
	if assumption := l.Object.Origin.Assumption; assumption != "" {
		app.Remarks = append(app.Remarks, "it is assumed that "+assumption)
	}
	return app
}

// writtenSources describes the sources of an app that is not rendered.
func writtenSources(app *model.Object) []model.Source {
	var sources []model.Source
	for _, s := range argo.SourcesOf(app.Body) {
		written := model.Source{
			Type: model.Directory, Path: s.Path, Chart: s.Chart,
			RepoURL: withoutUser(s.RepoURL), Revision: s.TargetRevision,
		}
		switch {
		case s.Fields["helm"] != nil || written.Chart != "":
			written.Type = model.Helm
		case s.Fields["kustomize"] != nil:
			written.Type = model.Kustomize
		case s.Fields["plugin"] != nil:
			written.Type = model.Plugin
		}
		sources = append(sources, written)
	}
	return sources
}
