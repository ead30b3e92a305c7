package kube

import "slices"

// IsWorkload reports whether the kind keeps pods running for good, unlike a Job or a bare Pod.
func (gk GroupKind) IsWorkload() bool {
	switch gk.Group {
	case "apps":
		return slices.Contains([]string{"DaemonSet", "Deployment", "ReplicaSet", "StatefulSet"}, gk.Kind)
	case "argoproj.io":
		return gk.Kind == "Rollout"
	case "apps.openshift.io":
		return gk.Kind == "DeploymentConfig"
	}
	return false
}

// PodSpecPath says where a kind has the spec of its pods. It is nil for a kind that makes none.
func PodSpecPath(kind GroupKind) Path {
	switch {
	case kind == GroupKind{Kind: "Pod"}:
		return Path{"spec"}
	case kind == GroupKind{Group: "batch", Kind: "CronJob"}:
		return Path{"spec", "jobTemplate", "spec", "template", "spec"}
	case kind == GroupKind{Group: "batch", Kind: "Job"}, kind.IsWorkload():
		return Path{"spec", "template", "spec"}
	}
	return nil
}

// PodSpec returns the spec of the pods that an object of this kind makes, now or later, or nil.
func PodSpec(kind GroupKind, object Fields) Fields {
	path := PodSpecPath(kind)
	if path == nil {
		return nil
	}
	return AsFields(object.At(path))
}

// Containers lists the containers of a pod spec, init containers first.
func Containers(podSpec Fields) []Fields {
	return slices.Concat(podSpec.List("initContainers"), podSpec.List("containers"))
}
