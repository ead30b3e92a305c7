package argoconfig

import (
	"context"
	"maps"
	"strings"

	luaparse "github.com/yuin/gopher-lua/parse"

	"github.com/syncmend/syncmend/internal/argo"
	"github.com/syncmend/syncmend/internal/kube"
	"github.com/syncmend/syncmend/internal/model"
)

// failureOf says why a check fails in Argo CD whatever the object, or gives "". A probe is barer than a real object, so
// an error alone proves nothing. It counts only if the check doesn't parse, or works once it has the open libraries.
func (f Finder) failureOf(ctx context.Context, kind kube.GroupKind, c check) string {
	isTemplate := strings.Contains(c.Script, "{{") || strings.Contains(c.Script, "${")
	if isTemplate {
		return ""
	}
	if _, err := luaparse.Parse(strings.NewReader(c.Script), "health.lua"); err != nil {
		return strings.Join(strings.Fields(luaError(err).Error()), " ")
	}
	healthy := []kube.Fields{healthyProbe(kind)}
	_, err := f.run(ctx, c, healthy)
	if err == nil || c.OpenLibs {
		return ""
	}
	c.OpenLibs = true
	if _, openErr := f.run(ctx, c, healthy); openErr != nil {
		return ""
	}
	return "it uses a library that it isn't given (" + err.Error() + ")"
}

// healthyProbe is an object with the usual signs of health.
func healthyProbe(kind kube.GroupKind) kube.Fields {
	metadata := kube.Fields{"name": "probe", "generation": 1, "labels": kube.Fields{}, "annotations": kube.Fields{}}
	return kube.Fields{
		"apiVersion": kind.Group + "/v1", "kind": kind.Kind, "metadata": metadata, "spec": kube.Fields{},
		"status": kube.Fields{
			"observedGeneration": 1,
			"conditions":         []any{kube.Fields{"type": "Ready", "status": "True", "reason": "Ready", "message": "probe"}},
			"health":             kube.Fields{"status": argo.Healthy},
			"sync":               kube.Fields{"status": argo.Synced},
			"operationState":     kube.Fields{"phase": argo.Succeeded, "message": "probe"},
		},
	}
}

// statusWhileWaiting is the status that Kubernetes gives an object whose needs are unmet. It is nil for other kinds.
func statusWhileWaiting(kind kube.GroupKind) kube.Fields {
	switch kind.String() {
	case "PersistentVolumeClaim", "Pod":
		return kube.Fields{"phase": "Pending"}
	case "Service", "networking.k8s.io/Ingress":
		return kube.Fields{"loadBalancer": kube.Fields{}}
	case "apps/Deployment":
		return kube.Fields{
			"observedGeneration": 1, "replicas": 1, "updatedReplicas": 1, "unavailableReplicas": 1,
			"conditions": []any{
				kube.Fields{"type": "Available", "status": "False", "reason": "MinimumReplicasUnavailable"},
				kube.Fields{"type": "Progressing", "status": "True", "reason": "ReplicaSetUpdated"},
			},
		}
	case "apps/StatefulSet":
		return kube.Fields{"observedGeneration": 1, "replicas": 1, "updatedReplicas": 1, "availableReplicas": 0}
	case "apps/DaemonSet":
		return kube.Fields{"observedGeneration": 1, "desiredNumberScheduled": 1, "numberReady": 0, "numberUnavailable": 1}
	case "batch/Job":
		return kube.Fields{"active": 1, "ready": 0}
	}
	return nil
}

// probeObjects runs a check for a built-in kind on each of the world's objects, since it may go by their fields.
func (f Finder) probeObjects(
	ctx context.Context, kind kube.GroupKind, c check, world *model.World, settings *model.ArgoSettings,
) {
	status := statusWhileWaiting(kind)
	if status == nil {
		return
	}
	var objects []*model.Object
	var probes []kube.Fields
	for _, app := range world.Apps {
		for _, object := range app.Objects {
			if object.GroupKind() != kind {
				continue
			}
			probe := maps.Clone(object.Body)
			probe["metadata"] = kube.MergePatch(object.Body.Map("metadata"), kube.Fields{"generation": 1})
			probe["status"] = status
			objects = append(objects, object)
			probes = append(probes, probe)
		}
	}
	statuses, err := f.run(ctx, c, probes)
	if err != nil {
		return // the probe of the kind as a whole decides
	}
	if settings.HoldsObject == nil {
		settings.HoldsObject = map[*model.Object]bool{}
	}
	for i, object := range objects {
		settings.HoldsObject[object] = statuses[i] != argo.Healthy
	}
}
