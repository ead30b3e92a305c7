package live

import (
	"context"
	"slices"
	"time"

	"github.com/syncmend/syncmend/internal/argo"
	"github.com/syncmend/syncmend/internal/kube"
	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/observe/evidence"
)

// snapshot reads what the diagnosed apps need. Its evidence is of those and of the recovered apps.
func (s *session) snapshot(ctx context.Context, all listing, diagnosed []*listedApp) (evidence.Observed, error) {
	taken := &model.Snapshot{TakenAt: s.now.UTC().Truncate(time.Second), Listed: all.scopes}
	troubled := withTroubledChildren(diagnosed, all.apps)
	var manifests []kube.Fields
	for _, app := range troubled {
		manifests = append(manifests, app.manifest)
	}
	s.backend.collect(ctx, manifests, &collector{snapshot: taken, shared: &shared{warn: s.warn}})
	if ctx.Err() != nil {
		return evidence.Observed{}, ctx.Err()
	}
	// The Applications go in last, since Argo CD's API gives the health of their objects apart.
	for _, app := range all.apps {
		taken.Add(model.LiveObject{Body: app.manifest})
	}
	isDiagnosed := map[kube.Ref]bool{}
	for _, app := range diagnosed {
		isDiagnosed[refOfApp(app.manifest)] = true
	}
	// A child app may have been read again since the list, so the snapshot's copy decides.
	for _, app := range taken.List(argo.Group, argo.ApplicationKind, "") {
		if !isDiagnosed[app.Ref] && !evidence.FromApplication(app.Body).Recovered {
			taken.Undiagnosed = append(taken.Undiagnosed, app.Ref)
		}
	}
	found := evidence.FromSnapshot(taken)
	for i := range found.Apps {
		found.Apps[i].Fresh = true
	}
	return found, nil
}

// withTroubledChildren adds the apps that these apps apply, at any depth, unless they have recovered. A parent may be
// stuck for the sake of one.
func withTroubledChildren(parents, all []*listedApp) []*listedApp {
	candidates := map[kube.Ref]*listedApp{}
	for _, app := range all {
		if !app.evidence.Recovered && !slices.Contains(parents, app) {
			candidates[refOfApp(app.manifest)] = app
		}
	}
	family := slices.Clone(parents)
	for i := 0; i < len(family); i++ {
		for _, resource := range family[i].manifest.List("status", "resources") {
			if child := candidates[refOf(resource)]; child != nil {
				delete(candidates, refOf(resource))
				family = append(family, child)
			}
		}
	}
	return family
}

// trimRecovered drops the bulk of a recovered Application, since a cluster may have thousands. It keeps the spec, the
// states and the list of objects.
func trimRecovered(app kube.Fields) {
	delete(app.Map("metadata"), "managedFields")
	delete(app.Map("metadata", "annotations"), "kubectl.kubernetes.io/last-applied-configuration")
	status := app.Map("status")
	delete(status, "history")
	delete(status, "summary")
	result := status.Map("operationState", "syncResult")
	// A failed operation is excused by its source, so that must stay.
	if result == nil || argo.OperationPhase(status.String("operationState", "phase")) != argo.Succeeded {
		return
	}
	delete(status.Map("sync"), "comparedTo")
	delete(result, "source")
	delete(result, "sources")
	// Only the result tells of a namespace that CreateNamespace made.
	if objects, isList := result["resources"].([]any); isList {
		result["resources"] = slices.Clone(slices.DeleteFunc(objects, func(object any) bool {
			return kube.AsFields(object).String("kind") != "Namespace"
		}))
	}
}

func refOfApp(app kube.Fields) kube.Ref {
	return kube.Ref{
		Group: argo.Group, Kind: argo.ApplicationKind,
		Namespace: app.String("metadata", "namespace"), Name: app.String("metadata", "name"),
	}
}

// refOf reads an entry of an app's resources, or a node of its tree.
func refOf(resource kube.Fields) kube.Ref {
	return kube.Ref{
		Group:     resource.String("group"),
		Kind:      resource.String("kind"),
		Namespace: resource.String("namespace"),
		Name:      resource.String("name"),
	}
}
