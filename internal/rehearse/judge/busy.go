package judge

import (
	"regexp"
	"strings"

	"github.com/syncmend/syncmend/internal/analysis/needs"
	"github.com/syncmend/syncmend/internal/argo"
	"github.com/syncmend/syncmend/internal/kube"
	"github.com/syncmend/syncmend/internal/rehearse/kubeapi"
)

// workInHand says who has yet to act on the present state. It is "" if nobody has.
func (t *trial) workInHand(now *state) string {
	for _, app := range now.apps {
		if t.isWatched(app) && (t.argoCDHasWork(app) || t.seesChildAsItWas(app)) {
			return "Argo CD was still working on " + kubeapi.Name(app)
		}
	}
	if workload := now.laggingWorkload(); workload != nil {
		return "Kubernetes was still working on " + kubeapi.RefOf(workload).String()
	}
	if !t.fakes.IdleSince(t.lastNews, now.namespaces) {
		return "an imitated part was still working"
	}
	return ""
}

// isWatched reports whether Argo CD looks at an Application or ApplicationSet at all.
func (t *trial) isWatched(object kube.Fields) bool {
	return kubeapi.Namespace(object) == t.namespace || object["status"] != nil
}

func (t *trial) argoCDHasWork(app kube.Fields) bool {
	operation := app.Map("status", "operationState")
	message := strings.ToLower(operation.String("message"))
	switch {
	case app.Get("status", "sync") == nil:
		return true
	case operation.String("phase") != string(argo.Running):
		return app["operation"] != nil
	case kubeapi.WaitsToRetry(app):
		return operation.String("finishedAt") == kubeapi.LongAgo
	case strings.HasPrefix(message, "waiting for"):
		return t.waitIsOver(app) || t.waitsOnlyForItsTurn(app)
	default:
		return !strings.Contains(message, "sync window")
	}
}

var awaited = regexp.MustCompile(`^waiting for (?:healthy state of|completion of hook) [^/]*/(\w+)/(\S+)`)

// waitIsOver reports whether what an operation says that it waits for has come to an end.
func (t *trial) waitIsOver(app kube.Fields) bool {
	match := awaited.FindStringSubmatch(app.String("status", "operationState", "message"))
	if match == nil {
		return false
	}
	isAwaited := func(each kube.Fields) bool { return each["kind"] == match[1] && each["name"] == match[2] }
	for _, each := range app.List("status", "operationState", "syncResult", "resources") {
		if !isAwaited(each) || each.String("hookPhase") != string(argo.Running) {
			continue
		}
		namespace := each.String("namespace")
		if match[1] == "Job" {
			return jobHasEnded(t.api.Find(kubeapi.Jobs, namespace, match[2]))
		}
		for _, compared := range app.List("status", "resources") {
			health := argo.Health(compared.String("health", "status"))
			// The repo may give any kind a health check of its own.
			hasHealth := health != "" && health != argo.Missing
			if isAwaited(compared) && compared.String("namespace") == namespace && hasHealth {
				return health == argo.Healthy || health == argo.Degraded
			}
		}
		if hasNoHealth(kube.GroupKind{Group: each.String("group"), Kind: match[1]}) {
			return true
		}
	}
	return false
}

// hasNoHealth holds for kinds that an operation says it waits for only until it looks again.
func hasNoHealth(kind kube.GroupKind) bool {
	return (kind.Group == "" || kind.Group == "rbac.authorization.k8s.io") && !needs.HasBuiltInHealth(kind)
}

func jobHasEnded(job kube.Fields) bool {
	return kubeapi.Holds(job, "Complete") || kubeapi.Holds(job, "Failed")
}

// laggingWorkload returns a workload whose status doesn't yet tell what its Pods show, or nil.
func (s *state) laggingWorkload() kube.Fields {
	pods := map[string]int{}
	readyPods := map[string]int{}
	for _, pod := range s.pods {
		if pod.String("status", "phase") != "Succeeded" && pod.String("status", "phase") != "Failed" {
			pods[ownerOf(pod)]++
		}
		if kubeapi.Holds(pod, "Ready") {
			readyPods[ownerOf(pod)]++
		}
	}
	for _, set := range s.workloads[kubeapi.ReplicaSets] {
		readyPods[ownerOf(set)] += readyPods[kubeapi.UID(set)]
		lacksPods := pods[kubeapi.UID(set)] < kubeapi.Number(set, "spec", "replicas")
		if lacksPods && !kubeapi.Holds(set, "ReplicaFailure") {
			return set
		}
	}
	for _, job := range s.workloads[kubeapi.Jobs] {
		if jobLags(job, pods[kubeapi.UID(job)]) {
			return job
		}
	}
	for resource, field := range map[kubeapi.Resource]string{
		kubeapi.Deployments: "readyReplicas", kubeapi.StatefulSets: "readyReplicas", kubeapi.DaemonSets: "numberReady",
	} {
		for _, each := range s.workloads[resource] {
			unseen := kubeapi.Number(each, "status", "observedGeneration") < kubeapi.Number(each, "metadata", "generation")
			if unseen || kubeapi.Number(each, "status", field) != readyPods[kubeapi.UID(each)] {
				return each
			}
		}
	}
	return nil
}

func jobLags(job kube.Fields, livePods int) bool {
	if jobHasEnded(job) || job.Bool("spec", "suspend") {
		return false
	}
	counted := kubeapi.Number(job, "status", "succeeded") + kubeapi.Number(job, "status", "failed")
	betweenPods := livePods == 0 && counted > 0
	uncounted := len(job.Map("status", "uncountedTerminatedPods")) > 0
	return job.Get("status", "startTime") == nil || kubeapi.Number(job, "status", "active") != livePods ||
		betweenPods || uncounted || kubeapi.Holds(job, "FailureTarget")
}

func ownerOf(object kube.Fields) string {
	for _, owner := range object.List("metadata", "ownerReferences") {
		if owner.Bool("controller") {
			return owner.String("uid")
		}
	}
	return ""
}
