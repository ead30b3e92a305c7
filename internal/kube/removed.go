package kube

import (
	"fmt"
	"slices"
)

// Removal says that Kubernetes no longer serves a version of a built-in kind.
type Removal struct {
	// Minor is the first release that lacks the version, as in 1.Minor.
	Minor int
	// Successor is the apiVersion to use in its place. It is empty if the kind itself is gone.
	Successor string
	// Difference says what means something else in the successor, whatever the manifest holds.
	Difference string
}

// Release is the first release that lacks the version, such as "1.25".
func (r Removal) Release() string { return fmt.Sprintf("1.%d", r.Minor) }

// RemovalOf looks a kind up in the table of removed versions. The facts are those of Kubernetes' deprecated API
// migration guide, up to 1.32.
func RemovalOf(group, version, kind string) (Removal, bool) {
	if version == "v1" || !IsBuiltInGroup(group) {
		return Removal{}, false
	}
	if kind == "PodSecurityPolicy" && group == "policy" {
		return Removal{Minor: 25}, true
	}
	removedIn := func(minor int, difference string, kinds ...string) (Removal, bool) {
		isRemoved := len(kinds) == 0 || slices.Contains(kinds, kind)
		return Removal{Minor: minor, Successor: group + "/v1", Difference: difference}, isRemoved
	}
	switch group + "/" + version {
	case "extensions/v1beta1":
		return removalFromExtensions(kind)
	case "apps/v1beta1":
		return removedIn(16, workloadDifference)
	case "apps/v1beta2":
		return removedIn(16, "")
	case "admissionregistration.k8s.io/v1beta1":
		return removedIn(22, "failurePolicy, matchPolicy and timeoutSeconds have other defaults, and sideEffects and "+
			"admissionReviewVersions are required", "MutatingWebhookConfiguration", "ValidatingWebhookConfiguration")
	case "apiextensions.k8s.io/v1beta1":
		return removedIn(22, "each version needs a structural schema of its own, and unknown fields are pruned")
	case "certificates.k8s.io/v1beta1":
		return removedIn(22, "signerName and usages are required", "CertificateSigningRequest")
	case "apiregistration.k8s.io/v1beta1", "rbac.authorization.k8s.io/v1beta1":
		return removedIn(22, "")
	case "coordination.k8s.io/v1beta1":
		return removedIn(22, "", "Lease")
	case "networking.k8s.io/v1beta1":
		return removedIn(22, "", "Ingress", "IngressClass")
	case "scheduling.k8s.io/v1beta1":
		return removedIn(22, "", "PriorityClass")
	case "storage.k8s.io/v1beta1":
		if kind == "CSIStorageCapacity" {
			return removedIn(27, "")
		}
		return removedIn(22, "", "CSIDriver", "CSINode", "StorageClass", "VolumeAttachment")
	case "batch/v1beta1", "node.k8s.io/v1beta1", "policy/v1beta1":
		return removedIn(25, "")
	case "discovery.k8s.io/v1beta1":
		return removedIn(25, "an endpoint's topology gives way to nodeName and zone")
	case "autoscaling/v2beta1":
		return Removal{Minor: 25, Successor: "autoscaling/v2"}, true
	case "autoscaling/v2beta2":
		return Removal{Minor: 26, Successor: "autoscaling/v2"}, true
	case "flowcontrol.apiserver.k8s.io/v1beta1":
		return removedIn(26, flowControlDifference(kind))
	case "flowcontrol.apiserver.k8s.io/v1beta2":
		return removedIn(29, flowControlDifference(kind))
	case "flowcontrol.apiserver.k8s.io/v1beta3":
		return removedIn(32, flowControlDifference(kind))
	}
	return Removal{}, false
}

const workloadDifference = "spec.selector is required, and the update strategy has other defaults"

func removalFromExtensions(kind string) (Removal, bool) {
	switch kind {
	case "DaemonSet", "Deployment", "ReplicaSet":
		return Removal{Minor: 16, Successor: "apps/v1", Difference: workloadDifference}, true
	case "NetworkPolicy":
		return Removal{Minor: 16, Successor: "networking.k8s.io/v1"}, true
	case "Ingress":
		return Removal{Minor: 22, Successor: "networking.k8s.io/v1"}, true
	case "PodSecurityPolicy":
		return Removal{Minor: 16}, true
	}
	return Removal{}, false
}

func flowControlDifference(kind string) string {
	if kind == "PriorityLevelConfiguration" {
		return "the shares are called nominalConcurrencyShares, and 0 no longer stands for the default"
	}
	return ""
}

// DifferenceFor says what this manifest would mean differently under the successor's apiVersion, or "". It doesn't
// look for fields that the successor lacks.
func (r Removal) DifferenceFor(manifest Fields) string {
	spec := manifest.Map("spec")
	switch manifest.String("kind") {
	case "PodDisruptionBudget":
		selector := spec.Map("selector")
		if selector != nil && len(selector.Map("matchLabels"))+len(selector.List("matchExpressions")) == 0 {
			return "an empty selector selects every pod of the namespace, where it used to select none"
		}
	case "Ingress":
		if hasOldBackends(spec) {
			return "each path needs a pathType, a backend names service.name and service.port, and spec.backend is " +
				"spec.defaultBackend"
		}
	}
	return r.Difference
}

func hasOldBackends(ingressSpec Fields) bool {
	for _, rule := range ingressSpec.List("rules") {
		for _, path := range rule.List("http", "paths") {
			if path["pathType"] == nil || path.Get("backend", "serviceName") != nil {
				return true
			}
		}
	}
	return ingressSpec["backend"] != nil
}
