package kube

import "slices"

// PodIsWell reports whether a live Pod has succeeded, or is ready.
func PodIsWell(pod Fields) bool {
	isReady := slices.ContainsFunc(pod.List("status", "conditions"), func(condition Fields) bool {
		return condition.String("type") == "Ready" && condition.String("status") == "True"
	})
	return isReady || pod.String("status", "phase") == "Succeeded"
}
