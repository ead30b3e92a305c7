package evidence

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/syncmend/syncmend/internal/argo"
	"github.com/syncmend/syncmend/internal/kube"
	"github.com/syncmend/syncmend/internal/model"
)

// stateOf reads the status of one live object. isOwn tells an object of the app from one that a controller made.
func (r reading) stateOf(live *model.LiveObject, isOwn bool) []model.Symptom {
	switch {
	case live == nil:
		return nil
	case live.Is("", "Pod"):
		return Merge(r.podTroubles(live), Recognise(live.HealthMessage, live.Ref))
	case isOwn && r.isSuspended(live):
		return []model.Symptom{suspended(live.Ref, cmp.Or(live.HealthMessage, pauseReason(live.Body)))}
	}
	list := Merge(r.absentClass(live), Recognise(live.HealthMessage, live.Ref))
	onlyCounts := onlyCountsPods(live.Ref)
	for _, complaint := range kube.Complaints(live.Body) {
		symptoms := Recognise(complaint.Message, live.Ref)
		if symptoms == nil && (!onlyCounts || complaint.Type == "ReplicaFailure") {
			symptoms = []model.Symptom{unready(live.Ref, "reports that "+complaint.String())}
		}
		list = Merge(list, symptoms)
	}
	// An ACME challenge has no conditions, and stays pending while it fails.
	isChallenge := live.Is("acme.cert-manager.io", "Challenge") && live.Body.String("status", "state") != "valid"
	if reason := live.Body.String("status", "reason"); list == nil && isChallenge && reason != "" {
		list = []model.Symptom{unready(live.Ref, "reports: "+reason)}
	}
	hasVerdict := live.Health != "" && live.Health != argo.Missing && live.HealthMessage != ""
	if list == nil && isOwn && hasVerdict && !onlyCounts {
		list = []model.Symptom{unready(live.Ref, withReason("is "+string(live.Health), live.HealthMessage))}
	}
	return list
}

// onlyCountsPods is true of the workloads of Kubernetes itself, whose pods have the reason for any trouble.
func onlyCountsPods(ref kube.Ref) bool { return ref.Group == "apps" || ref.Group == "batch" }

func pauseReason(object kube.Fields) string {
	if field := kube.PausedBy(object); field != "" {
		return "spec." + field + " is true"
	}
	if pauses := object.List("status", "pauseConditions"); len(pauses) > 0 {
		return pauses[0].String("reason")
	}
	return ""
}

// absentClass sees what a Pending claim's events would say, since those expire.
func (r reading) absentClass(live *model.LiveObject) []model.Symptom {
	class := kube.Ref{Group: "storage.k8s.io", Kind: "StorageClass", Name: live.Body.String("spec", "storageClassName")}
	isPending := live.Is("", "PersistentVolumeClaim") && live.Body.String("status", "phase") == "Pending"
	sawClasses := r.cluster.Absent(class) || len(r.cluster.List(class.Group, class.Kind, "")) > 0
	// A claim that names its volume needs no class object.
	needsClass := class.Name != "" && live.Body.String("spec", "volumeName") == ""
	if !isPending || !needsClass || !sawClasses || r.cluster.Object(class) != nil {
		return nil
	}
	return Recognise(fmt.Sprintf("storageclass.storage.k8s.io %q not found", class.Name), live.Ref)
}

func (r reading) podTroubles(pod *model.LiveObject) []model.Symptom {
	for _, condition := range kube.Conditions(pod.Body) {
		if condition.Type == "PodScheduled" && condition.Status == "False" {
			return recognisedOrOwn(pod.Ref, "is not scheduled", cmp.Or(condition.Message, condition.Reason))
		}
	}
	status := pod.Body.Map("status")
	if status.String("phase") == "Failed" && status.String("reason") != "" {
		return []model.Symptom{unready(pod.Ref, withReason("is "+status.String("reason"), status.String("message")))}
	}
	list := outlivedBySidecar(pod)
	inits := status.List("initContainerStatuses")
	for i, container := range slices.Concat(inits, status.List("containerStatuses")) {
		for _, symptom := range r.containerTroubles(pod, container, i < len(inits)) {
			symptom.Container = word(container.String("name"))
			list = Merge(list, []model.Symptom{symptom})
		}
	}
	if list == nil {
		return closedGate(pod)
	}
	return list
}

// closedGate finds a readiness gate that keeps a pod unready, such as a load balancer's own health check.
func closedGate(pod *model.LiveObject) []model.Symptom {
	conditions := kube.Conditions(pod.Body)
	at := slices.IndexFunc(conditions, func(c kube.Condition) bool { return c.Reason == "ReadinessGatesNotReady" })
	if at < 0 {
		return nil
	}
	reason := conditions[at].Message
	for _, gate := range conditions {
		if gate.Status != "True" && strings.Contains(conditions[at].Message, `"`+gate.Type+`"`) {
			reason = gate.String()
		}
	}
	return []model.Symptom{unready(pod.Ref, withReason("waits for a readiness gate", reason))}
}

// outlivedBySidecar finds a pod that should run to an end, and of which one container has and another hasn't.
func outlivedBySidecar(pod *model.LiveObject) []model.Symptom {
	var finished, running string
	for _, container := range pod.Body.List("status", "containerStatuses") {
		switch {
		case container.String("state", "terminated", "reason") == "Completed":
			finished = container.String("name")
		case container.Map("state", "running") != nil:
			running = container.String("name")
		}
	}
	if finished == "" || running == "" || pod.Body.String("spec", "restartPolicy") == "Always" {
		return nil
	}
	return []model.Symptom{unready(pod.Ref, "has finished its container "+finished+", and "+running+" keeps running")}
}

func recognisedOrOwn(object kube.Ref, state, reason string) []model.Symptom {
	if symptoms := Recognise(reason, object); symptoms != nil {
		return symptoms
	}
	return []model.Symptom{unready(object, withReason(state, reason))}
}

func (r reading) containerTroubles(pod *model.LiveObject, status kube.Fields, isInit bool) []model.Symptom {
	name, waiting := "container "+status.String("name"), status.Map("state", "waiting")
	if isInit {
		name = "init " + name
	}
	ended := status.Map("state", "terminated")
	if ended == nil {
		ended = status.Map("lastState", "terminated")
	}
	exitCode, _ := ended.Int("exitCode")
	switch reason := waiting.String("reason"); {
	case status.Bool("ready") && !r.keepsRestarting(status), reason == "PodInitializing", reason == "ContainerCreating":
		return nil
	case strings.Contains(reason, "Image"):
		// The event has the registry's answer, and the state often has only the back-off.
		// Alone, a registry's answer can read like that of a Git repository.
		answer := waiting.String("message")
		if !strings.HasPrefix(answer, "Back-off pulling image") {
			answer = fmt.Sprintf("Back-off pulling image %q: %s", status.String("image"), withReason(reason, answer))
		}
		return Merge(Recognise(answer, pod.Ref), r.eventsAbout(pod, topicImagePull))
	case reason != "" && reason != "CrashLoopBackOff":
		return recognisedOrOwn(pod.Ref, "can't start "+name, withReason(reason, waiting.String("message")))
	case ended.String("reason") == "OOMKilled":
		return Recognise(name+" was OOMKilled", pod.Ref)
	case wasKilled(exitCode) && r.failsLiveness(pod):
		return r.eventsAbout(pod, topicProbe)
	case exitCode != 0 || reason == "CrashLoopBackOff":
		return []model.Symptom{exited(pod.Ref, name, ended)}
	case status.Map("state", "running") == nil:
		return nil
	}
	if probes := r.eventsAbout(pod, topicProbe); probes != nil {
		return probes
	}
	if isInit {
		return []model.Symptom{unready(pod.Ref, "waits for its "+name+", which runs and doesn't finish")}
	}
	return []model.Symptom{unready(pod.Ref, "runs, and its "+name+" doesn't pass its readiness probe")}
}

// wasKilled is true of the statuses that SIGKILL and SIGTERM give, and of a clean stop.
func wasKilled(exitCode int) bool { return exitCode == 137 || exitCode == 143 || exitCode == 0 }

func (r reading) failsLiveness(pod *model.LiveObject) bool {
	return slices.ContainsFunc(r.cluster.Events(pod.Ref), func(event model.Event) bool {
		return strings.HasPrefix(event.Message, "Liveness probe") || strings.HasPrefix(event.Message, "Startup probe")
	})
}

func (r reading) eventsAbout(pod *model.LiveObject, topic string) []model.Symptom {
	var list []model.Symptom
	for _, symptom := range r.eventsOf(pod.Ref) {
		if symptom.Topic == topic {
			list = append(list, symptom)
		}
	}
	return list
}

func exited(pod kube.Ref, container string, ended kube.Fields) model.Symptom {
	words := container + " is in CrashLoopBackOff"
	if code, hasEnded := ended.Int("exitCode"); hasEnded {
		words = withReason(fmt.Sprintf("%s exited with status %d", container, code), ended.String("message"))
	}
	words = excerpt(oneLine(clean(words)), 0)
	return model.Symptom{Sign: model.SignNotOrdering, Topic: topicCrash, Subject: pod, Text: words}
}
