package repair_test

import (
	"strings"
	"testing"
)

func TestEvidenceDecidesWhatIsPatched(t *testing.T) {
	sealed := func() map[string]string { return shop(object("bitnami.com/v1alpha1 SealedSecret key", "", "")) }
	const noCRD = `The Kubernetes API could not find bitnami.com/SealedSecret for requested resource default/key. Make sure the "SealedSecret" CRD is installed on the destination cluster.`
	unseen := func() map[string]string {
		chart := strings.Replace(app("shop"), "repoURL: "+repoURL+"\n    path: shop", "repoURL: https://charts.example.com\n    chart: obscure\n    targetRevision: 1.0.0", 1)
		return with(racing(), "apps/shop.yaml", chart)
	}
	claim := shop(object("v1 PersistentVolumeClaim data", "", "spec: {}"), pods("Deployment", "web", "sync-wave=1", "shop", "", mounts("data")))
	installer := shop(object("operators.coreos.com/v1alpha1 Subscription widgets", "sync-wave=-1", "spec: {name: widgets}"), object("a.example.com/v1 Widget w", "", ""))
	// The app crds deadlocks unless it looks while its half-synced child reads Healthy.
	inWave := func(name, wave string) string {
		return strings.Replace(app(name), "metadata:\n", "metadata:\n  annotations: {argocd.argoproj.io/sync-wave: '"+wave+"'}\n", 1)
	}
	racingProvider := with(racing("retry: {limit: 20}"), ".syncmend.yaml", "argocd: {applicationHealthCheck: health}",
		"crds/early.yaml", inWave("early", "-2"), "early/web.yaml", object("v1 ConfigMap first", "sync-wave=-1", "")+pods("Deployment", "web", "", "web", reads("Secret", "key"), ""),
		"crds/late.yaml", inWave("late", "-1"), "late/key.yaml", object("v1 Secret key", "", ""))
	run(t, []repairCase{
		{name: "a race fits Missing", files: racing(), evidence: bareAlert(`"sync": "OutOfSync", "health": "Missing"`), want: "crd-order latches patch"},
		{name: "is only likely with no health given", files: racing(), evidence: bareAlert(`"sync": "OutOfSync"`), want: "crd-order latches advice"},
		{
			name: "and a later race is no better a guess", evidence: bareAlert(`"sync": "OutOfSync"`), want: "crd-order latches advice",
			files: with(racing(), "shop/far.yaml", object("v1 ConfigMap c far", "", ""), "apps/spaces.yaml", app("spaces"), "spaces/far.yaml", object("v1 Namespace far", "", "")),
		},
		{name: "but not Degraded", files: racing(), evidence: bareAlert(`"sync": "OutOfSync", "health": "Degraded"`), want: "other unknown advice"},
		{name: "nor Synced", files: racing(), evidence: bareAlert(`"sync": "Synced"`), want: "other unknown advice"},
		{name: "nor another error", files: racing(), evidence: syncError("authentication required"), want: "repo-access not-ordering advice"},
		{name: "a provider's race may be long over", files: racingProvider, evidence: bareAlert(`"sync": "OutOfSync"`), want: "wave-deadlock latches advice"},
		{name: "unless its consumer never synced", files: racingProvider, evidence: bareAlert(`"sync": "OutOfSync", "health": "Missing"`), want: "wave-deadlock latches patch"},
		{
			name: "a CRD from outside is a guess", files: sealed(), evidence: bareAlert(`"sync": "OutOfSync", "health": "Missing"`),
			want: "crd-order unknown advice", told: []string{"SealedSecret CRD", "outside", "would settle it", "!ServerSideApply"},
		},
		{name: "its error gets advice with the diff", files: sealed(), evidence: syncError(noCRD), want: "crd-order blocks advice", told: []string{"limit: 9"}},
		{
			name: "and a retry once it is declared", files: with(sealed(), ".syncmend.yaml", "external: [{name: sealed-secrets}]"),
			evidence: syncError(noCRD), want: "retry-gap latches patch",
		},
		{
			name: "a size in an unseen chart", files: unseen(), want: "oversized blocks patch", told: []string{"ServerSideApply=true"},
			evidence: syncError(`CustomResourceDefinition.apiextensions.k8s.io "big.example.com" is invalid: metadata.annotations: Too long: must have at most 262144 bytes`),
		},
		{
			name: "a kind in an unseen chart", files: unseen(), want: "crd-order latches patch", told: []string{"from app crds"},
			evidence: syncError("failed to discover server resources for group version a.example.com/v1: the server could not find the requested resource"),
		},
		{name: "a claim of an unknown class is quiet", files: claim},
		{name: "is a suspect on an alert", files: claim, evidence: bareAlert(`"sync": "OutOfSync"`), want: "wave-deadlock unknown advice"},
		{
			name: "and a fault once it is seen to wait", files: claim, evidence: syncError("waiting for healthy state of /PersistentVolumeClaim/data"),
			want: "wave-deadlock blocks patch", steps: map[string]string{"PersistentVolumeClaim data": "wave 1"},
		},
		{
			name: "a hook that lacks nothing is no ordering fault", files: shop(pods("Job", "seed", "hook=PreSync", "shop", "", "")),
			evidence: syncError("waiting for completion of hook batch/Job/seed"), want: "other not-ordering advice",
		},
		{
			name: "but one that reads an outside Secret may be", files: shop(pods("Job", "seed", "hook=PreSync", "shop", reads("Secret", "key"), "")),
			evidence: syncError("waiting for completion of hook batch/Job/seed"), want: "other unknown advice", told: []string{"Secret key"},
		},
		{
			name: "as may one whose database comes later", files: shop(pods("Job", "seed", "hook=PreSync", "shop", "", ""), pods("StatefulSet", "db", "", "postgres", "", "")),
			evidence: "waiting for completion of hook batch/Job/seed", want: "hook-deadlock unknown advice",
		},
		{
			name: "unless it makes that database's password", files: shop(pods("Job", "db-secret-init", "hook=PreSync", "shop", "", ""), pods("StatefulSet", "db", "", "postgres", "", "")),
			evidence: bareAlert(`"sync": "OutOfSync"`), want: "other unknown advice", told: []string{"!StatefulSet db"},
		},
		{
			name: "an operator that is named for the missing kind", want: "crd-order blocks patch",
			files:    shop(pods("Deployment", "widget-operator", "", "op", "", ""), object("a.example.com/v1 Widget w", "", "")),
			evidence: syncError("failed to discover server resources for group version a.example.com/v1: the server could not find the requested resource"),
		},
		{name: "an unknown installer is quiet", files: installer},
		{name: "until its app is stuck", files: installer, evidence: bareAlert(`"sync": "OutOfSync"`), want: "crd-order blocks patch", told: []string{"SkipDryRun"}},
	})
}
