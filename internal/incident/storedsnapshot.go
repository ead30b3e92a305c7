package incident

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/syncmend/syncmend/internal/argo"
	"github.com/syncmend/syncmend/internal/kube"
	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/text/redact"
)

// snapshotToStore keeps the few live objects that a finding rests on, in what room the stored evidence leaves. partial
// is set if the finding may not be raised again from them.
func snapshotToStore(query Query, stored []model.Evidence, finding *model.Finding) (*model.Snapshot, bool) {
	if query.Snapshot == nil {
		return nil, false
	}
	// A broken order shows in the repo and the error texts, even without the live objects.
	needsObjects := finding.Verdict == model.NotOrdering
	evidence, _ := json.Marshal(stored)
	room := maxStoredEvidence - len(evidence)
	named, differing := restsOn(query, finding)
	for i, refs := range [][]kube.Ref{slices.Concat(named, differing), named} {
		excerpt, masked := excerptOf(query.Snapshot, finding.App, refs)
		if len(excerpt.All()) == 0 {
			return nil, false
		}
		if encoded, _ := json.Marshal(excerpt); len(encoded) <= room {
			isAboutMasked := slices.ContainsFunc(masked, func(name string) bool { return mentions(finding, name) })
			return excerpt, needsObjects && (i > 0 || isAboutMasked)
		}
	}
	return nil, needsObjects
}

func mentions(finding *model.Finding, name string) bool {
	return name != "" && strings.Contains(finding.Message, name)
}

func clusterOf(snapshot *model.Snapshot, app string) *model.Snapshot {
	return snapshot.Of(&model.App{Name: app})
}

// restsOn lists the objects that a finding names, and then those of its app that differ or have failed.
func restsOn(query Query, finding *model.Finding) (named, differing []kube.Ref) {
	for _, object := range clusterOf(query.Snapshot, finding.App).All() {
		inChain := slices.ContainsFunc(finding.Chain, func(link model.Link) bool {
			return link.Kind == object.Kind && link.Name == object.Name
		})
		if inChain || mentions(finding, object.Kind+" "+object.Name) {
			named = append(named, object.Ref)
		}
	}
	for _, e := range query.Evidence {
		if e.App != finding.App {
			continue
		}
		named = slices.DeleteFunc(named, func(ref kube.Ref) bool { return isNamesake(ref, e) })
		differing = append(differing, e.OutOfSync...)
		for _, symptom := range e.Symptoms {
			differing = append(differing, symptom.Subject)
		}
	}
	return named, differing
}

// isNamesake is true of an object in a namespace where the app has nothing.
func isNamesake(ref kube.Ref, e model.Evidence) bool {
	isBeside := func(own kube.Ref) bool { return own.Namespace == ref.Namespace }
	isUnknown := ref.Namespace == "" || e.Namespace == ""
	return !isUnknown && ref.Namespace != e.Namespace && !slices.ContainsFunc(slices.Concat(e.Live, e.OutOfSync), isBeside)
}

// excerptOf copies an app's Application and some objects, without the values that could be credentials. masked names
// what the objects lost.
func excerptOf(snapshot *model.Snapshot, app string, refs []kube.Ref) (excerpt *model.Snapshot, masked []string) {
	excerpt = &model.Snapshot{}
	safe := func(body kube.Fields) kube.Fields {
		copied, names := redact.WithoutFreeForm(body)
		masked = append(masked, names...)
		dropBookkeeping(copied)
		return copied
	}
	if application := snapshot.ApplicationObject("", app); application != nil {
		body, _ := redact.WithoutFreeForm(application.Body)
		excerpt.Add(model.LiveObject{Body: outlineOfApplication(body, refs)})
	}
	cluster := clusterOf(snapshot, app)
	for _, ref := range refs {
		seen := cluster.Object(ref)
		if seen == nil {
			if cluster.Absent(ref) && !excerpt.Absent(ref) && ref.Name != "" {
				excerpt.Listed = append(excerpt.Listed, model.Scope(ref))
			}
			continue
		}
		object := *seen
		object.Body = safe(seen.Body)
		if states := seen.Comparison; states != nil {
			object.Comparison = &model.Comparison{Normalized: safe(states.Normalized), Predicted: safe(states.Predicted)}
			keepComparedFields(object.Comparison.Normalized)
			keepComparedFields(object.Comparison.Predicted)
		}
		excerpt.Add(object)
	}
	return excerpt, masked
}

// dropBookkeeping removes what changes all the time, or says only who wrote the status.
func dropBookkeeping(body kube.Fields) {
	metadata := body.Map("metadata")
	delete(metadata, "resourceVersion")
	if managers, isList := metadata["managedFields"].([]any); isList {
		metadata["managedFields"] = slices.DeleteFunc(managers, func(entry any) bool {
			return kube.AsFields(entry).String("subresource") == "status"
		})
	}
}

// keepComparedFields removes what a compared state only repeats from the live object.
func keepComparedFields(state kube.Fields) {
	delete(state, "status")
	delete(state.Map("metadata"), "managedFields")
	delete(state.Map("metadata", "annotations"), "kubectl.kubernetes.io/last-applied-configuration")
}

// outlineOfApplication keeps an Application's spec and states, and its entries about some objects.
func outlineOfApplication(app kube.Fields, refs []kube.Ref) kube.Fields {
	keep := func(fields kube.Fields, keys ...string) {
		maps.DeleteFunc(fields, func(key string, _ any) bool { return !slices.Contains(keys, key) })
	}
	keepEntries := func(parent kube.Fields) {
		if entries, isList := parent["resources"].([]any); isList {
			parent["resources"] = slices.DeleteFunc(entries, func(value any) bool {
				entry := kube.AsFields(value)
				isKept := func(ref kube.Ref) bool { return ref.Kind == entry["kind"] && ref.Name == entry["name"] }
				return argo.SyncStatus(entry.String("status")) != argo.OutOfSync && !slices.ContainsFunc(refs, isKept)
			})
		}
	}
	status := app.Map("status")
	keep(app.Map("metadata"), "name", "namespace", "ownerReferences")
	keep(status, "sync", "health", "conditions", "resources", "operationState")
	keep(status.Map("sync"), "status", "revision", "revisions")
	keep(status.Map("operationState"), "phase", "message", "syncResult")
	keep(status.Map("operationState", "syncResult"), "revision", "revisions", "resources")
	// Of an app that doesn't render, this list is the proof of where its manifests went.
	if argo.SyncStatus(status.String("sync", "status")) != argo.SyncUnknown {
		keepEntries(status)
	}
	keepEntries(status.Map("operationState", "syncResult"))
	return app
}
