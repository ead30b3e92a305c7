package evidence

import (
	"strings"

	"github.com/syncmend/syncmend/internal/argo"
	"github.com/syncmend/syncmend/internal/kube"
)

// kindNamed resolves a kind as kubectl prints it: in any case, singular or plural. An unknown kind gives zero.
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
