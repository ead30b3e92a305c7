package judge

import (
	"slices"

	"github.com/syncmend/syncmend/internal/analysis/needs"
	"github.com/syncmend/syncmend/internal/argo"
	"github.com/syncmend/syncmend/internal/kube"
	"github.com/syncmend/syncmend/internal/rehearse/kubeapi"
)

// waitsOnlyForItsTurn reports whether nothing that an operation lists as running could hold it. Operations have a queue
// of their own, so a busy controller may answer several refreshes before it looks at one again.
func (t *trial) waitsOnlyForItsTurn(app kube.Fields) bool {
	if app.String("status", "resourceHealthSource") == "appTree" {
		return false // the status doesn't show the health of objects
	}
	tasks := app.List("status", "operationState", "syncResult", "resources")
	return !slices.ContainsFunc(tasks, func(task kube.Fields) bool {
		return task.String("hookPhase") == string(argo.Running) && t.mayHold(app, task)
	})
}

func (t *trial) mayHold(app, task kube.Fields) bool {
	kind := kube.GroupKind{Group: task.String("group"), Kind: task.String("kind")}
	if kind == (kube.GroupKind{Group: "batch", Kind: "Job"}) {
		return !jobHasEnded(t.api.Find(kubeapi.Jobs, task.String("namespace"), task.String("name")))
	}
	for _, compared := range app.List("status", "resources") {
		isSame := compared["kind"] == task["kind"] && compared["name"] == task["name"]
		health := argo.Health(compared.String("health", "status"))
		if isSame && compared["namespace"] == task["namespace"] && health != "" {
			isAbsent := health == argo.Missing && kind.Group != argo.Group // the comparison is older than the apply
			return health != argo.Healthy && health != argo.Degraded && !isAbsent
		}
	}
	// The status has no health for a hook, nor for an object that ignores its health check.
	isCustomHook := !kube.IsBuiltInGroup(kind.Group) && task.String("hookType") != ""
	return needs.HasBuiltInHealth(kind) || isCustomHook || kind.Kind == argo.ApplicationKind
}

// seesChildAsItWas reports whether an app still takes a settled child for missing or unfinished. On a busy machine the
// controller's cache can lag by minutes, and a refresh only reads that cache.
func (t *trial) seesChildAsItWas(app kube.Fields) bool {
	return slices.ContainsFunc(app.List("status", "resources"), func(compared kube.Fields) bool {
		health := argo.Health(compared.String("health", "status"))
		isChild := compared["group"] == argo.Group && compared["kind"] == argo.ApplicationKind
		if !isChild || health == "" || health == argo.Healthy {
			return false
		}
		return Settled(t.api.Find(kubeapi.Applications, compared.String("namespace"), compared.String("name")))
	})
}
