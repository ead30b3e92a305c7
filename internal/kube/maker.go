package kube

import (
	"regexp"
	"strings"
)

// The endings that controllers add to their own name, for what they make.
var (
	oneSuffix   = regexp.MustCompile(`^[a-z0-9]{5,10}$`)
	twoSuffixes = regexp.MustCompile(`^[a-z0-9]{5,10}-[a-z0-9]{5}$`)
	ordinal     = regexp.MustCompile(`^\d+$`)
)

// MakerAmong finds an object among candidates, or else the workload that its name says it was made by. It is for a
// Pod or a ReplicaSet whose owner references weren't seen. An empty namespace matches any.
func MakerAmong(candidates []Ref, object Ref) (maker Ref, found bool) {
	for _, candidate := range candidates {
		if object.Namespace != "" && candidate.Namespace != "" && object.Namespace != candidate.Namespace {
			continue
		}
		if candidate.Kind == object.Kind && candidate.Name == object.Name {
			return candidate, true
		}
		// Pod web-admin-x7k2p may come from Deployment web, but more likely comes from Job web-admin.
		if mayMake(candidate, object) && len(candidate.Name) > len(maker.Name) {
			maker = candidate
		}
	}
	return maker, maker.Name != ""
}

func mayMake(maker, object Ref) bool {
	suffix, hasPrefix := strings.CutPrefix(object.Name, strings.TrimSuffix(maker.Name, "-")+"-")
	if !hasPrefix {
		return false
	}
	switch maker.Kind + ">" + object.Kind {
	case "Deployment>ReplicaSet", "Rollout>ReplicaSet", "Job>Pod", "DaemonSet>Pod", "ReplicaSet>Pod":
		return oneSuffix.MatchString(suffix)
	case "Deployment>Pod", "Rollout>Pod":
		return twoSuffixes.MatchString(suffix)
	case "CronJob>Pod":
		run, pod, _ := strings.Cut(suffix, "-")
		return ordinal.MatchString(run) && oneSuffix.MatchString(pod)
	case "StatefulSet>Pod", "CronJob>Job":
		return ordinal.MatchString(suffix)
	}
	return false
}
