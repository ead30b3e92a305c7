package fake

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/syncmend/syncmend/internal/kube"
	"github.com/syncmend/syncmend/internal/rehearse/kubeapi"
)

// podStart is how long a Pod takes to start. With no delay, it would win every race that a real one loses.
const podStart = 3 * time.Second

// PodFault makes some Pods slow, or makes them fail.
type PodFault struct {
	// Prefix is the start of "namespace/name". Image, if set, is a part of the image of one of the Pod's containers.
	Prefix, Image string

	// Held keeps a Pod that hasn't started in ContainerCreating.
	Held bool
	// PullFails keeps a Pod that hasn't started in ImagePullBackOff.
	PullFails bool
	// ExitCode, unless 0, ends the containers. A Pod that may restart them is then in CrashLoopBackOff.
	ExitCode int
	// Reason goes with ExitCode, such as "OOMKilled". The default is "Error".
	Reason string
	// NeverReady lets the containers run and fail their readiness probe.
	NeverReady bool
}

// AddFault applies a fault to the Pods that it selects, now and later. It returns the function that lifts it.
func (f *Fakes) AddFault(fault PodFault) (lift func()) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.faults = append(f.faults, fault)
	return func() {
		f.mu.Lock()
		defer f.mu.Unlock()
		f.faults = slices.DeleteFunc(f.faults, func(other PodFault) bool { return other == fault })
	}
}

func (f *Fakes) faultOf(pod kube.Fields) PodFault {
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, fault := range f.faults {
		hasImage := func(container kube.Fields) bool { return strings.Contains(container.String("image"), fault.Image) }
		hasPrefix := strings.HasPrefix(kubeapi.Key(pod), fault.Prefix)
		if hasPrefix && slices.ContainsFunc(pod.List("spec", "containers"), hasImage) {
			return fault
		}
	}
	return PodFault{}
}

func (f *Fakes) runPods() {
	for _, pod := range f.api.List(kubeapi.Pods) {
		phase := pod.String("status", "phase")
		if phase == "Succeeded" || phase == "Failed" || pod.Get("metadata", "deletionTimestamp") != nil {
			continue
		}
		state := f.nextState(pod)
		if state == f.written[kubeapi.UID(pod)] {
			continue
		}
		f.work("kubelet", kubeapi.Namespace(pod))
		if f.api.PatchStatus(kubeapi.Pods, pod, state.status(pod)) == nil {
			f.written[kubeapi.UID(pod)] = state
			f.noteReason(pod, state.message)
			f.warn(pod, state)
		}
	}
}

func (f *Fakes) nextState(pod kube.Fields) podState {
	fault := f.faultOf(pod)
	if f.written[kubeapi.UID(pod)].stage < running {
		if state := f.stateBeforeStart(pod, fault); state.stage != unseen {
			return state
		}
	}
	policy := pod.String("spec", "restartPolicy")
	switch {
	case fault.ExitCode != 0:
		state := podState{stage: crashing, reason: cmp.Or(fault.Reason, "Error"), exitCode: fault.ExitCode}
		state.message = fmt.Sprintf("its container exits with status %d", fault.ExitCode)
		if policy == "Never" {
			state.stage = ended
		}
		return state
	case fault.NeverReady:
		return podState{stage: running, message: "Readiness probe failed"}
	case policy == "Always":
		return podState{stage: ready}
	default:
		return podState{stage: ended, reason: "Completed"}
	}
}

// stateBeforeStart is zero once the Pod may start.
func (f *Fakes) stateBeforeStart(pod kube.Fields, fault PodFault) podState {
	creating := podState{stage: waiting, reason: "ContainerCreating"}
	unmet := f.unmetNeed(kubeapi.Namespace(pod), pod.Map("spec"))
	switch {
	case fault.Held:
		return creating
	case fault.PullFails:
		image := pod.List("spec", "containers")[0].String("image")
		return podState{stage: waiting, reason: "ImagePullBackOff", message: fmt.Sprintf("Back-off pulling image %q", image)}
	case unmet.stage != unseen:
		return unmet
	}
	uid := kubeapi.UID(pod)
	if f.startable[uid].IsZero() {
		f.startable[uid] = time.Now().Add(podStart)
	}
	if time.Now().Before(f.startable[uid]) {
		f.work("kubelet", kubeapi.Namespace(pod))
		return creating
	}
	return podState{}
}

// warn records the event that a real cluster would.
func (f *Fakes) warn(pod kube.Fields, state podState) {
	if state.message == "" || state.stage == ended {
		return
	}
	reasons := map[stage]string{
		unscheduled: "FailedScheduling", unmounted: "FailedMount", waiting: "Failed", running: "Unhealthy",
		crashing: "BackOff",
	}
	message := state.message
	if state.stage == crashing {
		message = "Back-off restarting failed container"
	}
	namespace := kubeapi.Namespace(pod)
	name := kubeapi.Name(pod)
	now := timestamp(time.Now())
	_ = f.api.Create(kube.Fields{
		"apiVersion": "v1",
		"kind":       "Event",
		"metadata":   map[string]any{"namespace": namespace, "generateName": name + "-"},
		"involvedObject": kube.Fields{
			"apiVersion": "v1", "kind": "Pod", "namespace": namespace, "name": name, "uid": kubeapi.UID(pod),
		},
		"type": "Warning", "reason": reasons[state.stage], "message": message,
		"count": 1, "firstTimestamp": now, "lastTimestamp": now,
	})
}
