package repair_test

import (
	"strings"
	"testing"
)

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
			files: shop(object("v1 ConfigMap config", "hook=PreSync sync-wave=5", ""), migrate, object("v1 ConfigMap other", "", "")), want: "hook-deadlock blocks patch",
			steps: map[string]string{"ConfigMap config": "PreSync wave -1", "Job migrate": "PreSync wave 0"},
		},
		{
			name: "a database is known by its port too",
			files: shop(config, migrate, web, pods("StatefulSet", "store", "", "own-build", "ports: [{containerPort: 5432}]", ""),
				object("v1 Service store", "", "spec: {selector: {app: store}}")),
			want: "hook-deadlock blocks patch", steps: map[string]string{"StatefulSet store": "wave 0", "Job migrate": "wave 1"},
		},
		{
			name:  "an Ingress doesn't come to gate the migration",
			files: shop(config, migrate, web, pods("StatefulSet", "db", "", "postgres:17", "", ""), object("networking.k8s.io/v1 Ingress web", "", "")),
			want:  "hook-deadlock blocks patch", steps: map[string]string{"StatefulSet db": "wave -2", "Job migrate": "wave -1", "Ingress web": "wave 0"},
		},
		{
			name: "a smoke test stays after its workloads",
			files: shop(lateClass, object("v1 PersistentVolumeClaim data", "", "spec: {storageClassName: local}"),
				pods("Job", "smoke", "hook=PostSync", "shop", "", mounts("data")), pods("Deployment", "web", "", "shop", "", "")),
			want: "hook-deadlock blocks patch", steps: map[string]string{"Deployment web": "wave -1", "Job smoke": "wave 0"},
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
			want:     "hook-deadlock blocks patch", steps: map[string]string{"Job migrate": "wave 1", "Secret key": "wave 3", "Deployment web": "wave 3"},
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
	inLateNamespace := func(kind string) map[string]string {
		return with(shop(object(kind+" a far", "", "")), "apps/spaces.yaml", app("spaces"), "spaces/far.yaml", object("v1 Namespace far", "", ""))
	}
	policy, operator := object("cilium.io/v2 CiliumNetworkPolicy all", "", ""), pods("Deployment", "operator", "", "example.com/cilium/operator-generic:v1", "", "")
	run(t, []repairCase{
		{name: "a pull secret", files: shop(early("", "imagePullSecrets: [{name: key}]"), secret), want: "wave-deadlock blocks patch"},
		{name: "but not one of several", files: shop(early("", "imagePullSecrets: [{name: key}, {name: other}]"), secret)},
		{name: "a projected volume", files: shop(early("volumeMounts: [{name: all}]", "volumes: [{name: all, projected: {sources: [{secret: {name: key}}]}}]"), secret), want: "wave-deadlock blocks patch"},
		{name: "but not an optional one", files: shop(early("volumeMounts: [{name: key}]", "volumes: [{name: key, secret: {secretName: key, optional: true}}]"), secret)},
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
		{name: "an unknown kind needs its namespace", files: inLateNamespace("a.example.com/v1 Widget"), want: "namespace-missing latches patch"},
		{name: "but not one named as cluster-scoped", files: inLateNamespace("a.example.com/v1 WidgetClusterwidePolicy")},
		{name: "nor one described so", files: inLateNamespace("cilium.io/v2 CiliumLoadBalancerIPPool")},
		{name: "the pod network is there before Argo CD", files: shop(policy, operator, pods("DaemonSet", "cilium", "", "example.com/cilium/cilium:v1", "", ""))},
		{name: "but an operator alone isn't", files: shop(policy, operator), want: "crd-order blocks patch"},
		{
			name: "a provider that is only stuck behind another fault isn't blamed",
			files: shop(policy, operator, object("v1 ServiceAccount setup", "hook=PreSync,PostSync", ""),
				pods("Job", "setup", "hook=PreSync", "shop", "", "serviceAccountName: setup")),
			want: "crd-order blocks patch", told: []string{"!hook: Sync"},
		},
		{
			name:  "a hook that is gone before the pods start",
			files: shop(object("v1 Secret key", "hook=PreSync hook-delete-policy=HookSucceeded", ""), pods("Deployment", "web", "", "shop", reads("Secret", "key"), "")),
			want:  "hook-deadlock blocks advice", told: []string{"BeforeHookCreation"},
		},
		{
			name: "a webhook on pods",
			files: shop(pods("Deployment", "web", "", "shop", "", ""), pods("Deployment", "guard", "sync-wave=1", "guard", "", ""),
				object("v1 Service guard", "sync-wave=1", "spec: {selector: {app: guard}}"),
				object("admissionregistration.k8s.io/v1 MutatingWebhookConfiguration guard", "sync-wave=-1",
					`webhooks: [{clientConfig: {service: {name: guard}}, rules: [{apiGroups: [""], operations: [CREATE], resources: [pods]}]}]`)),
			want: "webhook-order blocks patch",
		},
		{name: "a CRD of another version is no provider", files: with(racing(), "shop/all.yaml", object("a.example.com/v2 Widget w", "", ""))},
		{
			name: "a bare pod is refused without its account",
			files: with(racing(), "crds/a.yaml", object("v1 ServiceAccount runner", "", ""),
				"shop/all.yaml", object("v1 Pod once", "", "spec: {serviceAccountName: runner}")),
			want: "retry-gap latches patch",
		},
		{name: "an ignored rule", files: with(shop(early(reads("Secret", "key"), ""), secret), ".syncmend.yaml", "ignore: [{rule: wave-deadlock, path: shop}]")},
	})
}
