package repair_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/syncmend/syncmend/internal/edit"
	"github.com/syncmend/syncmend/internal/engine"
	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/repair"
	"github.com/syncmend/syncmend/internal/testtool"
)

type repairCase struct {
	name     string
	files    map[string]string
	evidence string
	// want is the first finding's rule, verdict and fix state, or "" for no finding.
	want string
	// told must stand in the message, advice or diff, and steps gives where objects are after the patch.
	told  []string
	steps map[string]string
}

func run(t *testing.T, cases []repairCase) {
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			opts := engine.Options{Dir: testtool.WriteTree(t, c.files), RepoURLs: []string{repoURL}, Offline: true, Level: model.Latches}
			if c.evidence != "" {
				opts.Evidence, opts.Level = readEvidence(t, c.evidence), ""
			}
			result := fix(t, opts)
			got, told := "", edit.Diff(result.Before.Report.Edits)
			if findings := result.Before.Report.Findings; len(findings) > 0 {
				first := findings[0]
				got = fmt.Sprint(first.Rule, " ", first.Verdict, " ", first.Fix.State)
				told = strings.Join([]string{first.Message, first.Fix.Advice, first.Fix.Snippet, told}, "\n")
			}
			if got != c.want || strings.HasSuffix(got, "patch") != (len(result.Before.Report.Edits) > 0) {
				t.Fatalf("got %q, want %q\n%s", got, c.want, told)
			}
			for _, text := range c.told {
				if unwanted, negated := strings.CutPrefix(text, "!"); strings.Contains(told, unwanted) == negated {
					t.Errorf("%q doesn't hold of:\n%s", text, told)
				}
			}
			checkSteps(t, result, c.steps, told)
		})
	}
}

func checkSteps(t *testing.T, result *repair.Result, want map[string]string, told string) {
	t.Helper()
	steps := map[string]string{}
	for _, nodes := range result.After.Graphs[0].Nodes {
		for _, node := range nodes {
			steps[node.Ref.String()] = node.Step.String()
		}
	}
	for name, step := range want {
		if steps[name] != step {
			t.Errorf("%s is in %q, want %q\n%s", name, steps[name], step, told)
		}
	}
}

func TestTheOrderIsSolvedAsAWhole(t *testing.T) {
	config := object("v1 ConfigMap config", "", "")
	migrate := pods("Job", "migrate", "hook=PreSync", "shop", reads("ConfigMap", "config"), "")
	web := pods("Deployment", "web", "", "shop", reads("ConfigMap", "config"), "")
	lateClass := object("storage.k8s.io/v1 StorageClass local", "sync-wave=-9", "volumeBindingMode: WaitForFirstConsumer")
	run(t, []repairCase{
		{
			name: "a migration stays ahead of its workloads", files: shop(config, migrate, web), want: "hook-deadlock blocks patch",
			steps: map[string]string{"ConfigMap config": "wave -2", "Job migrate": "wave -1", "Deployment web": "wave 0"},
		},
		{
			name: "and is never moved ahead of its database",
			files: shop(config, migrate, web, pods("StatefulSet", "db", "", "postgres:17", "", ""),
				object("v1 Service db", "", "spec: {selector: {app: db}}")),
			want:  "hook-deadlock blocks patch",
			steps: map[string]string{"StatefulSet db": "wave 0", "Service db": "wave 0", "Job migrate": "wave 1", "Deployment web": "wave 2"},
		},
		{
			name:  "a later hook stays later",
			files: shop(config, migrate, web, pods("Job", "seed", "hook=PreSync sync-wave=1", "shop", "", "")),
			want:  "hook-deadlock blocks patch",
			steps: map[string]string{"Job migrate": "wave -2", "Job seed": "wave -1", "Deployment web": "wave 0"},
		},
		{
			name:  "a hook stays in PreSync when all that it needs is there",
			files: shop(object("v1 ConfigMap config", "hook=PreSync sync-wave=5", ""), migrate), want: "hook-deadlock blocks patch",
			steps: map[string]string{"ConfigMap config": "PreSync wave -1", "Job migrate": "PreSync wave 0"},
		},
		{
			name: "waves in tens go on in tens",
			files: shop(object("v1 Secret key", "sync-wave=30", ""), pods("Job", "seed", "hook=Sync sync-wave=20", "shop", reads("Secret", "key"), ""),
				pods("Deployment", "web", "sync-wave=30", "shop", "", "")),
			want: "hook-deadlock blocks patch", steps: map[string]string{"Secret key": "wave 10", "Job seed": "wave 20"},
		},
		{
			name: "one consumer moves rather than three providers",
			files: shop(object("v1 Secret a", "sync-wave=1", ""), object("v1 Secret b", "sync-wave=1", ""), object("v1 Secret c", "sync-wave=1", ""),
				pods("Deployment", "web", "", "shop", "envFrom: [{secretRef: {name: a}}, {secretRef: {name: b}}, {secretRef: {name: c}}]", "")),
			want: "wave-deadlock blocks patch", steps: map[string]string{"Deployment web": "wave 1", "Secret a": "wave 1"},
		},
		{
			name: "a claim goes with the hook that mounts it, not ahead of it",
			files: shop(lateClass, object("v1 PersistentVolumeClaim data", "", "spec: {storageClassName: local}"),
				pods("Job", "fill", "hook=PreSync", "shop", "", mounts("data")), pods("Deployment", "web", "", "shop", "", mounts("data"))),
			want: "hook-deadlock blocks patch", steps: map[string]string{"PersistentVolumeClaim data": "wave -1", "Job fill": "wave -1", "Deployment web": "wave 0"},
		},
		{
			name:     "the fault behind the first is cured too",
			files:    shop(config, migrate, pods("Deployment", "web", "", "shop", reads("Secret", "key"), ""), object("v1 Secret key", "sync-wave=3", "")),
			evidence: bareAlert(`"sync": "OutOfSync"`),
			want:     "hook-deadlock blocks patch", steps: map[string]string{"Job migrate": "wave -1", "Secret key": "wave 0"},
		},
		{
			name: "a webhook's Service moves with its server",
			files: shop(crd("a.example.com", "Widget"), pods("Deployment", "guard", "sync-wave=1", "guard", "", ""),
				object("v1 Service guard", "sync-wave=1", "spec: {selector: {app: guard}}"),
				object("admissionregistration.k8s.io/v1 ValidatingWebhookConfiguration guard", "sync-wave=-1",
					"webhooks: [{clientConfig: {service: {name: guard}}, rules: [{apiGroups: [a.example.com], operations: [CREATE], resources: [widgets]}]}]"),
				object("a.example.com/v1 Widget a", "", ""), object("a.example.com/v1 Widget b", "", ""), object("a.example.com/v1 Widget c", "", "")),
			want: "webhook-order blocks patch", steps: map[string]string{"Deployment guard": "wave -1", "Service guard": "wave -1", "Widget a": "wave 0"},
		},
		{
			name: "a true cycle is reported",
			files: shop(
				object("external-secrets.io/v1 SecretStore vault", "", "spec: {provider: {vault: {auth: {tokenSecretRef: {name: token, key: token}}}}}"),
				object("external-secrets.io/v1 ExternalSecret token", "", "spec: {secretStoreRef: {name: vault}}")),
			want: "secret-order blocks advice", told: []string{"a cycle that no order breaks"},
		},
	})
}

func TestNeedsAreFollowed(t *testing.T) {
	binding := object("rbac.authorization.k8s.io/v1 RoleBinding setup", "",
		"roleRef: {kind: ClusterRole, name: edit}\nsubjects: [{kind: ServiceAccount, name: setup}]")
	account := object("v1 ServiceAccount setup", "hook=PreSync sync-wave=-1", "")
	early := func(container, pod string) string {
		return pods("Deployment", "web", "sync-wave=-1", "shop", container, pod)
	}
	secret := object("v1 Secret key", "", "")
	policy, operator := object("cilium.io/v2 CiliumNetworkPolicy all", "", ""), pods("Deployment", "operator", "", "example.com/cilium/operator-generic:v1", "", "")
	run(t, []repairCase{
		{name: "a pull secret", files: shop(early("", "imagePullSecrets: [{name: key}]"), secret), want: "wave-deadlock blocks patch"},
		{name: "but not one of several", files: shop(early("", "imagePullSecrets: [{name: key}, {name: other}]"), secret)},
		{name: "a projected volume", files: shop(early("", "volumes: [{projected: {sources: [{secret: {name: key}}]}}]"), secret), want: "wave-deadlock blocks patch"},
		{name: "but not an optional one", files: shop(early("", "volumes: [{secret: {secretName: key, optional: true}}]"), secret)},
		{name: "nor a namesake in another namespace", files: shop(early(reads("Secret", "key"), ""), object("v1 Secret key kube-system", "", ""))},
		{
			name:  "a database's Secret",
			files: shop(early(reads("Secret", "db-app"), ""), object("postgresql.cnpg.io/v1 Cluster db", "", "")),
			want:  "wave-deadlock blocks patch", told: []string{"Secret db-app from Cluster db"},
		},
		{
			name: "a certificate's issuer",
			files: shop(object("cert-manager.io/v1 Certificate tls", "sync-wave=-1", "spec: {secretName: tls, issuerRef: {name: ca}}"),
				object("cert-manager.io/v1 Issuer ca", "", "")),
			want: "wave-deadlock blocks patch",
		},
		{
			name:  "the binding of a Job that runs kubectl",
			files: shop(account, binding, pods("Job", "setup", "hook=PreSync", "example.com/kubectl:1", "", "serviceAccountName: setup")),
			want:  "hook-deadlock blocks patch", told: []string{"RoleBinding setup"},
		},
		{name: "but not of any Job", files: shop(account, binding, pods("Job", "setup", "hook=PreSync", "shop", "", "serviceAccountName: setup"))},
		{
			name: "a controller from the settings",
			files: with(shop(early(reads("Secret", "key"), ""), object("keys.example.com/v1 KeyPair pair", "", "spec: {secretName: key}")), ".syncmend.yaml",
				`controllers: [{name: keysmith, groups: [keys.example.com], kinds: [{kind: KeyPair, yields: [{kind: Secret, name: "{spec.secretName}"}]}]}]`),
			want: "wave-deadlock blocks patch", told: []string{"Secret key from KeyPair pair"},
		},
		{
			name:  "another cluster provides nothing",
			files: with(shop(object("a.example.com/v1 Widget w", "", "")), "apps/crds.yaml", strings.Replace(app("crds"), "kubernetes.default.svc", "edge.example.com", 1), "crds/a.yaml", crd("a.example.com", "Widget")),
		},
		{name: "the pod network is there before Argo CD", files: shop(policy, operator, pods("DaemonSet", "cilium", "", "example.com/cilium/cilium:v1", "", ""))},
		{name: "but an operator alone isn't", files: shop(policy, operator), want: "crd-order blocks patch"},
		{
			name: "a provider that is only stuck behind another fault isn't blamed",
			files: shop(policy, operator, object("v1 ServiceAccount setup", "hook=PreSync,PostSync", ""),
				pods("Job", "setup", "hook=PreSync", "shop", "", "serviceAccountName: setup")),
			want: "crd-order blocks patch", told: []string{"!hook: Sync"},
		},
		{name: "an ignored rule", files: with(shop(early(reads("Secret", "key"), ""), secret), ".syncmend.yaml", "ignore: [{rule: wave-deadlock, path: shop}]")},
	})
}

func racing(policy ...string) map[string]string {
	return with(shop(object("a.example.com/v1 Widget w", "", "")),
		"apps/shop.yaml", app("shop", policy...), "apps/crds.yaml", app("crds"), "crds/a.yaml", crd("a.example.com", "Widget"))
}

func TestRetriesAreWrittenOnlyWhereTheyHelp(t *testing.T) {
	run(t, []repairCase{
		{name: "finite, and no refresh on an unknown version", files: racing(), want: "crd-order latches patch", told: []string{"+      limit: 9", "!refresh"}},
		{name: "refresh from 3.2", files: with(racing(), ".syncmend.yaml", `argocd: {version: "3.2"}`), want: "crd-order latches patch", told: []string{"refresh: true"}},
		{
			name: "a short block keeps its backoff", files: racing("retry:", "  limit: 2", "  backoff:", "    duration: 1m", "    maxDuration: 10m"),
			want: "retry-gap latches patch", told: []string{"-      limit: 2", "+      limit: 5", "!+        duration"},
		},
		{
			name:  "a sibling's block is the house style",
			files: with(racing(), "apps/crds.yaml", app("crds", "retry: {limit: 12, backoff: {duration: 30s, factor: 3, maxDuration: 4m}}")),
			want:  "crd-order latches patch", told: []string{"limit: 12", "factor: 3"},
		},
		{name: "none where they last", files: racing("retry: {limit: 20}"), want: "crd-order heals advice"},
		{name: "none within a smaller budget", files: with(racing(), ".syncmend.yaml", "retryBudget: 2m"), want: "crd-order heals advice"},
		{name: "none for manual sync", files: with(racing(), "apps/shop.yaml", strings.Replace(app("shop"), "automated: {}", "syncOptions: []", 1))},
	})
}

func TestEvidenceDecidesWhatIsPatched(t *testing.T) {
	sealed := func() map[string]string { return shop(object("bitnami.com/v1alpha1 SealedSecret key", "", "")) }
	const noCRD = `The Kubernetes API could not find bitnami.com/SealedSecret for requested resource default/key. Make sure the "SealedSecret" CRD is installed on the destination cluster.`
	unseen := func() map[string]string {
		chart := strings.Replace(app("shop"), "repoURL: "+repoURL+"\n    path: shop", "repoURL: https://charts.example.com\n    chart: obscure\n    targetRevision: 1.0.0", 1)
		return with(racing(), "apps/shop.yaml", chart)
	}
	claim := shop(object("v1 PersistentVolumeClaim data", "", "spec: {}"), pods("Deployment", "web", "sync-wave=1", "shop", "", mounts("data")))
	installer := shop(object("operators.coreos.com/v1alpha1 Subscription widgets", "sync-wave=-1", "spec: {name: widgets}"), object("a.example.com/v1 Widget w", "", ""))
	run(t, []repairCase{
		{name: "a race fits Missing", files: racing(), evidence: bareAlert(`"sync": "OutOfSync", "health": "Missing"`), want: "crd-order latches patch"},
		{name: "is only likely with no health given", files: racing(), evidence: bareAlert(`"sync": "OutOfSync"`), want: "crd-order latches advice"},
		{name: "but not Degraded", files: racing(), evidence: bareAlert(`"sync": "OutOfSync", "health": "Degraded"`), want: "other unknown advice"},
		{name: "nor Synced", files: racing(), evidence: bareAlert(`"sync": "Synced"`), want: "other unknown advice"},
		{name: "nor another error", files: racing(), evidence: syncError("authentication required"), want: "other not-ordering advice"},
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
		{name: "an unknown installer is quiet", files: installer},
		{name: "until its app is stuck", files: installer, evidence: bareAlert(`"sync": "OutOfSync"`), want: "crd-order blocks patch", told: []string{"SkipDryRun"}},
	})
}
