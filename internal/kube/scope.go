package kube

import (
	"regexp"
	"strings"
)

// IsClusterScoped reports whether a kind is known to have no namespace: a built-in one, or a very common custom one.
// It takes no group, as error texts often give none.
func IsClusterScoped(kind string) bool {
	switch kind {
	case "APIService", "CSIDriver", "CSINode", "CertificateSigningRequest", "ClusterRole", "ClusterRoleBinding",
		"CustomResourceDefinition", "DeviceClass", "FlowSchema", "IngressClass", "MutatingAdmissionPolicy",
		"MutatingAdmissionPolicyBinding", "MutatingWebhookConfiguration", "Namespace", "Node", "PersistentVolume",
		"PodSecurityPolicy", "PriorityClass", "PriorityLevelConfiguration", "RuntimeClass", "ServiceCIDR",
		"StorageClass", "ValidatingAdmissionPolicy", "ValidatingAdmissionPolicyBinding",
		"ValidatingWebhookConfiguration", "VolumeAttachment", "VolumeAttributesClass":
		return true
	case "ClusterExternalSecret", "ClusterIssuer", "ClusterSecretStore", "SecurityContextConstraints":
		return true
	}
	return false
}

var clusterScopedName = regexp.MustCompile(`^Cluster.|Clusterwide|^Global[A-Z]|.Class$`)

// LooksClusterScoped is IsClusterScoped with a guess from the name, for a kind whose CRD is not at hand.
func LooksClusterScoped(kind string) bool {
	// This runs for every object, and the pattern is slow to fail.
	mayMatch := strings.Contains(kind, "Cl") || strings.HasPrefix(kind, "Global")
	return IsClusterScoped(kind) || (mayMatch && clusterScopedName.MatchString(kind))
}
