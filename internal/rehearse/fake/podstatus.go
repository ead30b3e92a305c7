package fake

import (
	"time"

	"github.com/syncmend/syncmend/internal/kube"
)

// stage is how far a Pod has come. From running on, its containers have started.
type stage int

const (
	unseen stage = iota
	unscheduled
	unmounted
	waiting
	running
	ready
	crashing
	ended
)

// podState is all that the fake kubelet tells of a Pod.
type podState struct {
	stage           stage
	reason, message string
	exitCode        int
}

func (s podState) phase() string {
	switch {
	case s.stage < running:
		return "Pending"
	case s.stage != ended:
		return "Running"
	case s.exitCode == 0:
		return "Succeeded"
	default:
		return "Failed"
	}
}

// status is the merge patch that gives a Pod this state.
func (s podState) status(pod kube.Fields) kube.Fields {
	if s.stage == unscheduled {
		scheduled := condition("PodScheduled", false, "Unschedulable", "0/1 nodes are available: "+s.message+".")
		return kube.Fields{"conditions": []any{scheduled}}
	}
	readiness := condition("Ready", s.stage == ready, "", "")
	if s.stage == ready { // backdated, so that minReadySeconds has passed
		readiness["lastTransitionTime"] = timestamp(time.Now().Add(-time.Hour))
	}
	var containers []any
	for _, container := range pod.List("spec", "containers") {
		containers = append(containers, s.containerStatus(container))
	}
	return kube.Fields{
		"phase":             s.phase(),
		"conditions":        []any{condition("PodScheduled", true, "", ""), readiness},
		"containerStatuses": containers,
	}
}

func (s podState) containerStatus(container kube.Fields) kube.Fields {
	now := timestamp(time.Now())
	exit := kube.Fields{"exitCode": s.exitCode, "reason": s.reason, "startedAt": now, "finishedAt": now}
	status := kube.Fields{
		"name": container.String("name"), "image": container.String("image"), "imageID": "",
		"ready": s.stage == ready, "restartCount": 0,
	}
	switch s.stage {
	case unmounted:
		status["state"] = kube.Fields{"waiting": kube.Fields{"reason": "ContainerCreating"}}
	case waiting:
		status["state"] = kube.Fields{"waiting": kube.Fields{"reason": s.reason, "message": s.message}}
	case crashing:
		message := "back-off 5m0s restarting failed container=" + container.String("name")
		status["state"] = kube.Fields{"waiting": kube.Fields{"reason": "CrashLoopBackOff", "message": message}}
		status["lastState"] = kube.Fields{"terminated": exit}
		status["restartCount"] = 6
	case ended:
		status["state"] = kube.Fields{"terminated": exit}
	default:
		status["state"] = kube.Fields{"running": kube.Fields{"startedAt": now}}
	}
	return status
}
