package evidence

import (
	"slices"
	"strings"

	"github.com/syncmend/syncmend/internal/argo"
	"github.com/syncmend/syncmend/internal/kube"
)

// builtIn reports whether Kubernetes itself owns an API group, so that no CRD can be what is missing.
func builtIn(group string) bool {
	return slices.Contains([]string{
		"apps", "autoscaling", "batch", "extensions", "policy",
		"admissionregistration.k8s.io", "apiextensions.k8s.io", "apiregistration.k8s.io", "certificates.k8s.io",
		"coordination.k8s.io", "discovery.k8s.io", "flowcontrol.apiserver.k8s.io", "networking.k8s.io", "node.k8s.io",
		"rbac.authorization.k8s.io", "resource.k8s.io", "scheduling.k8s.io", "storage.k8s.io",
	}, group)
}

// clusterScoped knows the common kinds without a namespace. A sync result gives them the app's destination all the same.
func clusterScoped(kind string) bool {
	return slices.Contains([]string{
		"APIService", "CSIDriver", "ClusterExternalSecret", "ClusterIssuer", "ClusterRole", "ClusterRoleBinding", "ClusterSecretStore",
		"CustomResourceDefinition", "IngressClass", "MutatingWebhookConfiguration", "Namespace", "PersistentVolume",
		"PriorityClass", "RuntimeClass", "StorageClass", "ValidatingWebhookConfiguration",
	}, kind)
}

// kindNamed resolves a kind as kubectl prints it: in any case, singular or plural. It is zero for a kind that it doesn't know.
func kindNamed(word string) kube.Ref {
	for group, kinds := range map[string][]string{
		"":                    {"ConfigMap", "PersistentVolumeClaim", "Pod", "Secret", "Service"},
		"apps":                {"DaemonSet", "Deployment", "ReplicaSet", "StatefulSet"},
		"autoscaling":         {"HorizontalPodAutoscaler"},
		"batch":               {"CronJob", "Job"},
		argo.Group:            {"Application", "ApplicationSet", "Rollout"},
		"bitnami.com":         {"SealedSecret"},
		"cert-manager.io":     {"Certificate", "ClusterIssuer", "Issuer"},
		"external-secrets.io": {"ClusterSecretStore", "ExternalSecret", "SecretStore"},
	} {
		for _, kind := range kinds {
			if strings.EqualFold(kind, word) || strings.EqualFold(kind+"s", word) {
				return kube.Ref{Group: group, Kind: kind}
			}
		}
	}
	return kube.Ref{}
}
