package kube

import (
	"cmp"
	"slices"
	"strings"
)

// Condition is an entry of an object's status.conditions.
type Condition struct {
	Type, Status, Reason, Message string
}

// String writes the condition as in "Ready is False (Pending): no issuer".
func (c Condition) String() string {
	words := c.Type + " is " + c.Status
	if c.Reason != "" {
		words += " (" + c.Reason + ")"
	}
	return strings.TrimSuffix(words+": "+c.Message, ": ")
}

// Conditions lists an object's conditions, with those that a Gateway API route has for each parent.
func Conditions(object Fields) []Condition {
	entries := object.List("status", "conditions")
	for _, parent := range object.List("status", "parents") {
		entries = append(entries, parent.List("conditions")...)
	}
	conditions := make([]Condition, len(entries))
	for i, c := range entries {
		conditions[i] = Condition{c.String("type"), c.String("status"), c.String("reason"), c.String("message")}
	}
	return conditions
}

// HasCondition reports whether a condition of this type is True.
func HasCondition(object Fields, conditionType string) bool {
	return slices.ContainsFunc(Conditions(object), func(c Condition) bool {
		return c.Type == conditionType && c.Status == "True"
	})
}

// Complaints lists what an object's own status says is wrong, the longest message first. Kinds don't declare which
// way a condition points, so its name decides, and one with another name is left out.
func Complaints(object Fields) []Condition {
	complaints := slices.DeleteFunc(Conditions(object), func(c Condition) bool { return !c.isBad() })
	for _, key := range []string{"phase", "state"} {
		state := object.String("status", key)
		if endsInAny(strings.ToLower(state), "failed", "failure", "error", "degraded", "invalid", "lost") {
			message := cmp.Or(object.String("status", "message"), object.String("status", "reason"),
				object.String("status", key+"Reason"))
			complaints = append(complaints, Condition{Type: key, Status: state, Message: message})
		}
	}
	slices.SortStableFunc(complaints, func(a, b Condition) int { return len(b.Message) - len(a.Message) })
	return complaints
}

func (c Condition) isBad() bool {
	namesFailure := endsInAny(c.Type, "Failure", "Failed", "Error", "Errors", "Degraded", "Stalled", "NotReady",
		"InvalidSpec", "Unhealthy", "Unavailable")
	if namesFailure {
		return c.Status == "True"
	}
	namesSuccess := endsInAny(c.Type, "Ready", "Available", "Healthy", "Synced", "Satisfied", "Succeeded", "Accepted",
		"Programmed", "ResolvedRefs", "Established", "Admitted", "Valid", "Reconciled", "ScalingActive", "AbleToScale")
	return c.Status != "True" && (namesSuccess || endsInAny(c.Reason, "Failed", "Error"))
}

func endsInAny(text string, ends ...string) bool {
	return slices.ContainsFunc(ends, func(end string) bool { return strings.HasSuffix(text, end) })
}

// IsReady reports whether a live object's status shows that it works. A status that says nothing doesn't.
func IsReady(object Fields) bool {
	status := object.Map("status")
	reaches := func(wanted int, keys ...string) bool {
		return !slices.ContainsFunc(keys, func(key string) bool {
			count, _ := status.Int(key)
			return count < wanted
		})
	}
	replicas, isCounted := object.Int("spec", "replicas")
	if !isCounted {
		replicas = 1
	}
	switch kind := object.GroupKind(); {
	case kind == GroupKind{Kind: "Pod"}:
		return status.String("phase") == "Succeeded" || HasCondition(object, "Ready")
	case kind == GroupKind{Kind: "PersistentVolumeClaim"}:
		return status.String("phase") == "Bound"
	case kind == GroupKind{Group: "batch", Kind: "Job"}:
		return HasCondition(object, "Complete")
	case len(Complaints(object)) > 0:
		return false
	case kind == GroupKind{Group: "apps", Kind: "DaemonSet"}:
		nodes, isScheduled := status.Int("desiredNumberScheduled")
		return isScheduled && reaches(nodes, "numberReady", "updatedNumberScheduled")
	case kind == GroupKind{Group: "apps", Kind: "ReplicaSet"}:
		return reaches(replicas, "readyReplicas")
	case kind.IsWorkload():
		// During a rollout, the old pods count as ready.
		all, _ := status.Int("replicas")
		return reaches(max(replicas, all), "readyReplicas", "updatedReplicas")
	}
	hasAddress := len(status.List("loadBalancer", "ingress")) > 0
	return HasCondition(object, "Ready") || HasCondition(object, "Synced") || hasAddress
}

// LacksAddress reports whether a live LoadBalancer Service or Ingress has been given no address.
func LacksAddress(object Fields) bool {
	kind := object.GroupKind()
	isLoadBalancer := kind == GroupKind{Kind: "Service"} && object.String("spec", "type") == "LoadBalancer"
	isIngress := kind == GroupKind{Group: "networking.k8s.io", Kind: "Ingress"}
	return (isLoadBalancer || isIngress) && len(object.List("status", "loadBalancer", "ingress")) == 0
}

// PausedBy names the field that pauses an object, or is empty.
func PausedBy(object Fields) string {
	for _, key := range []string{"paused", "suspend"} {
		if object.Bool("spec", key) {
			return key
		}
	}
	return ""
}

// MayHoldData reports whether deleting an object of this kind can destroy what Git can't bring back. That is assumed
// of every custom resource, since its operator may keep anything behind it.
func (gk GroupKind) MayHoldData() bool {
	holders := []string{
		"PersistentVolumeClaim", "PersistentVolume", "Namespace", "Secret", "StatefulSet", "CustomResourceDefinition",
	}
	return slices.Contains(holders, gk.Kind) || !IsBuiltInGroup(gk.Group)
}
