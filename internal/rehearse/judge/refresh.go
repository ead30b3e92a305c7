package judge

import (
	"slices"
	"strconv"
	"time"

	"github.com/syncmend/syncmend/internal/kube"
	"github.com/syncmend/syncmend/internal/rehearse/kubeapi"
)

// refresh is a request that Argo CD has yet to answer.
type refresh struct {
	resource   kubeapi.Resource
	annotation string
	// asked is the object as it was with the request on it.
	asked kube.Fields
}

// askForRefresh has Argo CD look again at the unsettled apps, or at all of them if all seem settled.
func (t *trial) askForRefresh(now *state) {
	ask := func(resource kubeapi.Resource, object kube.Fields, annotation, value string) {
		if !t.isWatched(object) {
			return
		}
		if asked, err := t.api.Annotate(resource, object, annotation, value); err == nil {
			t.refreshes = append(t.refreshes, refresh{resource: resource, annotation: annotation, asked: asked})
		}
	}
	allSettled := now.allSettled()
	for _, app := range now.apps {
		if allSettled || !Settled(app) {
			ask(kubeapi.Applications, app, kubeapi.RefreshAnnotation, "normal")
		}
	}
	for _, set := range now.sets {
		ask(kubeapi.ApplicationSets, set, kubeapi.SetRefreshAnnotation, "true")
	}
	t.wakeWorkloads(now)
}

// wakeWorkloads ends the back-off of each controller that could not create a Pod, as for want of a ServiceAccount.
func (t *trial) wakeWorkloads(now *state) {
	hasPods := map[string]bool{}
	for _, pod := range now.pods {
		hasPods[ownerOf(pod)] = true
	}
	for resource, workloads := range now.workloads {
		for _, workload := range workloads {
			wantsNone := workload.Get("spec", "replicas") == int64(0) || jobHasEnded(workload)
			if resource != kubeapi.Deployments && !wantsNone && !hasPods[kubeapi.UID(workload)] {
				_, _ = t.api.Annotate(resource, workload, "syncmend.dev/woken", time.Now().Format(time.RFC3339Nano))
			}
		}
	}
}

// refreshed reports whether Argo CD has answered every request.
func (t *trial) refreshed() bool {
	t.refreshes = slices.DeleteFunc(t.refreshes, func(request refresh) bool {
		object := t.api.Find(request.resource, kubeapi.Namespace(request.asked), kubeapi.Name(request.asked))
		if object == nil {
			return true
		}
		// The controller of an ApplicationSet leaves the annotation in place when it fails.
		answered := object.Get("metadata", "annotations", request.annotation) == nil || setError(object) != ""
		return answered && versionOf(object) >= versionOf(request.asked)
	})
	return len(t.refreshes) == 0
}

// versionOf relies on etcd, whose revisions only grow.
func versionOf(object kube.Fields) int {
	version, _ := strconv.Atoi(object.String("metadata", "resourceVersion"))
	return version
}
