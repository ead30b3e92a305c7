package evidence

import (
	"encoding/json"
	"html"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/syncmend/syncmend/internal/kube"
)

const (
	hook       = `Internal error occurred: failed calling webhook "check.example.com": failed to call webhook: Post "https://guard.system.svc:443/validate?timeout=10s": `
	hookDown   = "webhook-down:webhook > /Service/system/guard"
	loadFailed = "Failed to load target state: failed to generate manifest for source 1 of 1: rpc error: code = Unknown desc = "
	tooLong    = `ConfigMap "big" is invalid: metadata.annotations: Too long: must have at most 262144 bytes`
	oversized  = "oversized:annotation-limit /ConfigMap//big"
	notServed  = "failed to discover server resources for group version example.com/v1: the server could not find the requested resource"
)

// examples pairs a text with its symptoms, as describe writes them.
func examples() [][2]string {
	return slices.Concat(orderingExamples(), otherExamples(), operationExamples())
}

func operationExamples() [][2]string {
	return [][2]string{
		{"0/3 nodes are available: pod has unbound immediate PersistentVolumeClaims.", "unready:unbound-claim"},
		{"0/3 nodes are available: 3 Insufficient cpu.", "not-ordering:unschedulable"},
		{"Readiness probe failed: HTTP probe failed with statuscode: 503", "unready:probe"},
		{"Error: container has runAsNonRoot and image will run as root", "not-ordering:run-as-root"},
		{"exec /app: exec format error", "not-ordering:entrypoint"},
		{`Multi-Attach error for volume "pvc-1" Volume is already used by pod(s) web-1`, "not-ordering:volume-in-use"},
		{"Failed to create pod sandbox: failed to assign an IP address to container", "not-ordering:pod-network"},
		{"no persistent volumes available for this claim and no storage class is set", "not-ordering:no-default-class"},
		{`.spec.env: duplicate entries for key [name="MODE"]`, "not-ordering:duplicate-entry"},
		{"error building typed value from live resource: .status.ready: field not declared in schema", "not-ordering:invalid"},
		{`.spec.ports: element 0: associative list with keys has an element that omits key field "protocol"`, "not-ordering:list-key"},
		{"Target revision 3f9a06b in Git is not signed, but a signature is required", "not-ordering:signature"},
		{"failed to list refs: NOAUTH Authentication required.", "not-ordering:redis"},
		{"error getting cached app managed resources: dial tcp 10.0.0.9:6379: i/o timeout", "not-ordering:redis"},
		{hook + "x509: certificate has expired or is not yet valid", "not-ordering:webhook-certificate"},
		{"etcdserver: mvcc: database space exceeded", "not-ordering:api-server"},
		{"etcdserver: request timed out", "not-ordering:api-server"},
		{`jobs.batch "migrate" already exists`, "not-ordering:hook-exists"},
		{`Apply failed with 1 conflict: conflict with "helm": .spec.replicas`, "not-ordering:field-conflict"},
		{"the object has been modified; please apply your changes to the latest version", "not-ordering:modified"},
		{"application 'shop' in namespace 'team' is not permitted to use project 'retail'", "not-ordering:source-namespace"},
		{"Failed to load live state: failed to load initial state of resource Pool: EOF", "not-ordering:cluster-cache"},
		{"Failed to load target state: error reading from server: EOF", "not-ordering:repo-server"},
		{"Failed to load target state: failed to get cluster version for cluster edge", "not-ordering:destination"},
		{"Failed to load target state: failed to list refs: i/o timeout", "not-ordering:repo-access"},
	}
}

func orderingExamples() [][2]string {
	return [][2]string{
		{tooLong, oversized},
		{`CustomResourceDefinition.apiextensions.k8s.io "pools.example.com" is invalid: metadata.annotations: Too long: may not be more than 262144 bytes`,
			"oversized:annotation-limit apiextensions.k8s.io/CustomResourceDefinition//pools.example.com"},
		{`The Kubernetes API could not find example.com/Pool for requested resource shop/main. Make sure the "Pool" CRD is installed on the destination cluster.`,
			"unknown-kind:unknown-kind example.com/Pool/shop/main > example.com/Pool//"},
		{`Make sure the "Pool" CRD is installed on the destination cluster.`, "unknown-kind:unknown-kind /Pool// > /Pool//"},
		{notServed, "unknown-kind:unknown-kind > example.com///"},
		{"the server could not find the requested resource", "unknown-kind:unknown-kind"},
		{`Pool.example.com "" not found`, "unknown-kind:unknown-kind example.com/Pool// > example.com/Pool//"},
		{`resource mapping not found for name: "main" namespace: "shop" from "/dev/shm/12": no matches for kind "Pool" in version "example.com/v1"` + "\nensure CRDs are installed first",
			"unserved-apply:unserved-kind example.com/Pool/shop/main > example.com/Pool//"},
		{`The Kubernetes API could not find version "v1" of example.com/Gateway for requested resource shop/main. Version "v1beta1" of networking.istio.io/Gateway is installed on the destination cluster.`,
			"unknown-kind:unknown-kind example.com/Gateway/shop/main > example.com/Gateway//"},
		{`The Kubernetes API could not find version "v2" of example.com/Pool for requested resource shop/main. Version "v1" of example.com/Pool is installed on the destination cluster.`,
			"not-ordering:wrong-version example.com/Pool/shop/main > example.com/Pool//"},
		{`no matches for kind "PodSecurityPolicy" in version "policy/v1beta1"`, "not-ordering:wrong-version policy/PodSecurityPolicy// > policy/PodSecurityPolicy//"},
		{`namespaces "shop" not found`, "no-namespace:namespace > /Namespace//shop"},
		{`error running kubectl auth reconcile: error getting namespace shop: namespaces "shop" not found`, "no-namespace:namespace > /Namespace//shop"},
		{`error running rbacReconcile: error running kubectl auth reconcile: namespaces "shop" not found`, "no-namespace:namespace > /Namespace//shop"},
		{"waiting for completion of hook batch/Job/migrate and 2 more hooks", "waiting:waiting-hook batch/Job//migrate"},
		{"waiting for completion of hook /Pod/check and 1 more resources", "waiting:waiting-hook /Pod//check"},
		{"waiting for completion of hook batch/Job/migrate-3f2a9c1-presync-1766640000", "waiting:waiting-hook batch/Job//migrate-"},
		{"waiting for healthy state of argoproj.io/Application/blog and 1 more resources", "waiting:waiting-health argoproj.io/Application//blog"},
		{"Job has reached the specified backoff limit", "deadline:job-backoff batch/Job//"},
		{"Job was active longer than specified deadline", "deadline:job-deadline batch/Job//"},
		{`Deployment "api" exceeded its progress deadline`, "deadline:progress-deadline apps/Deployment//api"},
		{`Error creating: pods "migrate-" is forbidden: error looking up service account shop/runner: serviceaccount "runner" not found`, "no-object:service-account > /ServiceAccount/shop/runner"},
		{`pods "api-" is forbidden: no PriorityClass with name high was found`, "no-object:priority-class > scheduling.k8s.io/PriorityClass//high"},
		{`pods "api-" is forbidden: pod rejected: RuntimeClass "gvisor" not found`, "no-object:runtime-class > node.k8s.io/RuntimeClass//gvisor"},
		{`storageclass.storage.k8s.io "fast" not found`, "no-object:storage-class > storage.k8s.io/StorageClass//fast"},
		{`0/3 nodes are available: persistentvolumeclaim "files" not found.`, "no-object:claim > /PersistentVolumeClaim//files"},
		{`Error: secret "db" not found`, "no-object:secret > /Secret//db"},
		{`MountVolume.SetUp failed for volume "config" : configmap "settings" not found`, "no-object:configmap > /ConfigMap//settings"},
		{`MountVolume.SetUp failed for volume "config" : failed to sync cache`, "unready:mount"},
		{"Unable to retrieve some image pull secrets (ghcr, quay); attempting to pull the image may not succeed.",
			"pull-secret:pull-secret > /Secret//ghcr; pull-secret:pull-secret > /Secret//quay"},
		{"waiting for first consumer to be created before binding", "first-consumer:first-consumer /PersistentVolumeClaim//"},
		{`the HPA controller was unable to get the target's current scale: deployments/scale.apps "api" not found`,
			"no-object:scale-target autoscaling/HorizontalPodAutoscaler// > apps/Deployment//api"},
		{"unable to fetch metrics from resource metrics API: the server could not find the requested resource",
			"not-ordering:no-metrics"},
		{hook + `no endpoints available for service "guard"`, hookDown},
		{hook + `service "guard" not found`, hookDown},
		{hook + "dial tcp 10.0.0.7:443: connect: connection refused", hookDown},
		{hook + "tls: failed to verify certificate: x509: certificate signed by unknown authority", hookDown},
		{`conversion webhook for example.com/v1, Kind=Pool failed: Post "https://guard.system.svc:443/convert": service "guard" not found`, hookDown},
		{"Application referencing project finance which does not exist", "no-project:project > argoproj.io/AppProject//finance"},
		{"application references project finance which does not exist", "no-project:project > argoproj.io/AppProject//finance"},
		{"could not get secret data from provider", "no-controller:external-secret"},
		{"unable to validate store", "no-controller:external-secret"},
		{`ClusterSecretStore "vault" is not ready`, "no-controller:store-not-ready > external-secrets.io/ClusterSecretStore//vault"},
		{`could not get ClusterSecretStore "vault", ClusterSecretStore.external-secrets.io "vault" not found`, "no-object:store > external-secrets.io/ClusterSecretStore//vault"},
		{`cannot get Kubernetes secret "login" from namespace "system": secrets "login" not found`, "no-object:secret > /Secret/system/login"},
		{"Waiting for ExternalSecret", "no-controller:no-status external-secrets.io/ExternalSecret//"},
		{"Waiting for ClusterSecretStore", "no-controller:no-status external-secrets.io/ClusterSecretStore//"},
		{"Waiting for Sealed Secret to be decrypted", "no-controller:no-status bitnami.com/SealedSecret//"},
		{"Initializing ClusterIssuer", "no-controller:no-status cert-manager.io/ClusterIssuer//"},
		{"Issuing certificate as Secret does not exist", "no-controller:issuing cert-manager.io/Certificate//"},
		{"ApplicationSet is performing rollout of step 2", "stage:rollout-step"},
		{"No Application status found, defaulting status to Waiting", "stage:rollout-step"},
		{loadFailed + `failed to get annotations: .metadata.annotations accessor error: contains non-string value in the map under key "argocd.argoproj.io/sync-wave": 1 is of the type int64`,
			"unquoted-wave:unquoted-wave"},
	}
}

func otherExamples() [][2]string {
	all := [][2]string{
		{loadFailed + "failed to list refs: authentication required", "repo-access"},
		{"repository not accessible: context canceled", "repo-access"},
		{loadFailed + "Repository not found.", "repo-access"},
		{"ssh: handshake failed: knownhosts: key is unknown", "repo-access"},
		{loadFailed + "Manifest generation error (cached): `helm template .` failed: secret \"x\" not found", "render"},
		{"apps/shop: app path does not exist", "render"},
		{"unable to resolve 'v9' to a commit SHA", "render"},
		{loadFailed + `contains non-string value in the map under key "replicas"`, "unquoted-value"},
		{"json: cannot unmarshal number into Go struct field ObjectMeta.metadata.annotations of type string", "unquoted-value"},
		{"json: cannot unmarshal bool into Go struct field EnvVar.spec.containers.env.value of type string", "wrong-type"},
		{`"" is invalid: patch: Invalid value: "": cannot convert int64 to string`, "wrong-type"},
		{".data.RETRIES: expected string, got &value.valueUnstructured{Value:3}", "wrong-type"},
		{`Cache.example.com "main" is invalid: spec.version: Invalid value: "integer": spec.version in body must be of type string: "integer"`,
			"wrong-type example.com/Cache//main"},
		{loadFailed + "json: cannot unmarshal string into Go struct field Kustomization.patches of type types.Patch", "render"},
		{`Service "web" is invalid: spec.clusterIPs[0]: Invalid value: []string{"None"}: may not change once set`, "immutable /Service//web"},
		{"Failed to perform client-side apply migration: " + tooLong, "apply-migration"},
		{`ConfigMap "big" is invalid: []: Too long: must have at most 1048576 bytes`, "too-large /ConfigMap//big"},
		{"etcdserver: request is too large", "too-large"},
		{"Request entity too large: limit is 3145728", "too-large"},
		{"Error: ErrImagePull", "image-pull"},
		{"Error: ImagePullBackOff", "image-pull"},
		{`Failed to pull image "registry.example.com/api:9": unauthorized: authentication required`, "image-pull"},
		{"manifest unknown", "image-pull"},
		{"CrashLoopBackOff", "crash"},
		{"back-off 5m0s restarting failed container=api", "crash"},
		{"OOMKilled", "out-of-memory"},
		{`secrets is forbidden: User "system:serviceaccount:argocd:controller" cannot create resource "secrets" in API group ""`, "rbac"},
		{`roles.rbac.authorization.k8s.io "r" is forbidden: user "u" is attempting to grant RBAC permissions not currently held`, "rbac"},
		{`Failed to load live state: namespace "shop" for Service "api" is not managed`, "rbac /Service/shop/api"},
		{`cluster level ClusterRole "r" can not be managed when in namespaced mode`, "rbac"},
		{`Job.batch "seed" is invalid: spec.template: Invalid value: core.PodTemplateSpec{Name:"a",Kind:"b c"}: field is immutable`, "immutable batch/Job//seed"},
		{`StatefulSet.apps "db" is invalid: spec: Forbidden: updates to statefulset spec for fields other than 'replicas', 'template' are forbidden`, "immutable apps/StatefulSet//db"},
		{`pods "api" is forbidden: exceeded quota: team, requested: cpu=1,memory=2Gi, used: cpu=4,memory=8Gi`, "quota"},
		{`pods "api" is forbidden: failed quota: team: must specify limits.cpu,limits.memory for: api`, "quota"},
		{`pods "api" is forbidden: violates PodSecurity "restricted:latest": runAsNonRoot != true`, "pod-security"},
		{`error setting app health: failed to get resource health for "Widget" with name "w" in namespace "a": <string>:1: attempt to index a non-table object(nil)`, "health-check"},
		{`admission webhook "policy.example.com" denied the request: secret "tls" not found; set one or ask the owner`, "admission-denied"},
		{`Deployment.apps "api" is invalid: spec.selector: Required value`, "invalid apps/Deployment//api"},
		{`pods "api" is forbidden: maximum cpu usage per Container is 1`, "forbidden"},
		{hook + "context deadline exceeded", "webhook-timeout"},
		{"resource rbac.authorization.k8s.io:ClusterRole is not permitted in project team", "project-denied rbac.authorization.k8s.io/ClusterRole//"},
		{"namespace kube-system is not permitted in project 'team'", "project-denied //kube-system/"},
		{"application repo https://example.com/a.git is not permitted in project 'team'", "project-denied"},
		{"application destination server 'x' and namespace 'y' do not match any of the allowed destinations in project 'team'", "project-denied"},
		{"ConfigMap/settings is part of applications argocd/a and b", "shared-resource /ConfigMap//settings"},
		{"Shared resource found: ConfigMap/settings is part of a different application: b", "shared-resource /ConfigMap//settings"},
		{"Resource apps/Deployment/shop/api appeared 2 times among application resources.", "shared-resource apps/Deployment/shop/api"},
		{"waiting for deletion of hook batch/Job/migrate", "deletion batch/Job//migrate"},
		{"Pending deletion", "deletion"},
		{`secrets "a" is forbidden: unable to create new content in namespace shop because it is being terminated`, "deletion //shop/"},
		{"ignored (requires pruning)", "prune"},
		{"ignored (no prune)", "prune"},
		{"Waiting for pruning confirmation of /Namespace/old", "prune /Namespace//old"},
		{"Skipping sync attempt to 3f2a9c1: auto-sync will wipe out all resources", "prune"},
		{"Sync operation blocked by sync window", "sync-window"},
		{"Operation terminated", "terminated"},
		{"unable to find destination server: there are no clusters with this name: edge", "destination"},
		{"application destination can't have both name and server defined: a b", "destination"},
		{"Failed to load live state: failed to get cluster info: i/o timeout", "destination"},
		{"no key could decrypt secret (user, pass)", "sealing-key"},
		{"couldn't find key user in Secret shop/db", "missing-key /Secret/shop/db"},
	}
	for i := range all {
		all[i][1] = "not-ordering:" + all[i][1]
	}
	return all
}

func withCondition(message string) string {
	payload, _ := json.Marshal(kube.Fields{"app": "shop", "conditions": []any{kube.Fields{"type": "SyncError", "message": message}}})
	return string(payload)
}

func TestEveryMessageInEveryDisguise(t *testing.T) {
	for name, disguise := range map[string]func(string) string{
		"condition": withCondition,
		"free text": func(text string) string { return "shop is stuck:\n\n" + text + "\n\nany idea?" },
		"wrapped": func(text string) string {
			return withCondition("Failed last sync attempt to [3f2a9c1 1.2.3]: one or more objects failed to apply, reason: " +
				`error when patching "/dev/shm/77": ` + text + " (retried 5 times).")
		},
		"JSON-escaped": func(text string) string {
			quoted, _ := json.Marshal(text)
			return "level=error msg=" + string(quoted)
		},
		"HTML-escaped": html.EscapeString,
		"coloured":     func(text string) string { return "\x1b[31m" + strings.Replace(text, " ", "\x1b[0m ", 1) },
		"linked": func(text string) string {
			return regexp.MustCompile(`https://[^\s"]+`).ReplaceAllString(text, "[$0]($0)")
		},
		"folded": func(text string) string {
			return "    message: " + regexp.MustCompile(`(.{70,}?) `).ReplaceAllString(strings.ReplaceAll(text, "'", "''"), "$1\n      ")
		},
	} {
		for _, example := range examples() {
			e := readOne(t, disguise(example[0]))
			if got := describe(e.Symptoms); got != example[1] {
				t.Errorf("%s: %s\n got %s\nwant %s", name, example[0], got, example[1])
			}
		}
	}
}

func TestEveryKindOfMessageHasAnExampleAndAdvice(t *testing.T) {
	for _, p := range patterns() {
		if !slices.ContainsFunc(examples(), func(example [2]string) bool { return strings.HasPrefix(example[1]+" ", string(p.sign)+":"+p.topic+" ") }) {
			t.Errorf("%s has no example", p.topic)
		}
		if len(p.hint) < 3 {
			t.Errorf("%s has no word to look for, and would run on every line", p.re)
		}
		// People paste our advice back into issues.
		if p.advice == "" || Recognise(p.advice, kube.Ref{}) != nil {
			t.Errorf("the advice for %s is absent, or reads as an error: %q", p.topic, p.advice)
		}
	}
}

func TestWrappersAndNoiseLeaveTheText(t *testing.T) {
	for _, wrapped := range []string{
		"Failed sync attempt to 3f2a9c1: one or more objects failed to apply (dry run), reason: %s",
		"Failed sync attempt to : one or more synchronization tasks are not valid: %s (retried 5 times).",
		"one or more synchronization tasks completed unsuccessfully, reason: %s. Retrying attempt #3 at 3:04PM.",
		"one or more objects failed to apply, reason: %s due to application controller sync timeout. Retrying attempt #1 at 11:04AM.",
		`rpc error: code = Unknown desc = Manifest generation error (cached): error when patching "/dev/shm/9": %s`,
		"error when applying patch:\n{\"spec\":{\"alert\":\"CrashLoopBackOff\"}}\nto:\nResource: \"/v1, Resource=configmaps\"\nName: \"big\"\nfor: \"/dev/shm/9\": %s",
	} {
		e := readOne(t, withCondition(strings.Replace(wrapped, "%s", tooLong, 1)))
		if len(e.Symptoms) != 1 || e.Symptoms[0].Text != tooLong {
			t.Errorf("%s gives %+v", wrapped, e.Symptoms)
		}
	}
}

func TestAwkwardMessages(t *testing.T) {
	const applyFailed = "one or more objects failed to apply, reason: "
	for text, want := range map[string]string{
		applyFailed + tooLong + `,pods "a" is forbidden: exceeded quota: q, requested: cpu=1,memory=2,namespaces "jobs" not found,the moon is full`: oversized +
			"; not-ordering:quota; no-namespace:namespace > /Namespace//jobs; unrecognised:unrecognised",
		applyFailed + hook + "context deadline exceeded," + hook + `service "guard" not found`: "not-ordering:webhook-timeout; " + hookDown,
		applyFailed + hook + "EOF," + `namespaces "a" not found`:                               "unrecognised:unrecognised; no-namespace:namespace > /Namespace//a",
		applyFailed + `admission webhook "p" denied the request: no,namespaces "a" not found`:  "not-ordering:admission-denied; no-namespace:namespace > /Namespace//a",
		"one or more synchronization tasks are not valid: " + notServed + "; resource :Namespace is not permitted in project p": "unknown-kind:unknown-kind > example.com///; " +
			"not-ordering:project-denied /Namespace//",
		"one or more synchronization tasks are not valid (retried 5 times).": "unrecognised:no-reason",
		"waiting for completion of hook batch/Job/orders-mig…":               "waiting:waiting-hook batch/Job//",
		`ConfigMap "big" is invalid: metadata.annotations: Too long: mu...`:  oversized,
		applyFailed + `namespaces "sho`:                                      "unrecognised:unrecognised",
		"Retrying operation with latest revisions. Attempt #2":               "",
		`namespaces “shop” not found`:                                        "no-namespace:namespace > /Namespace//shop",
	} {
		if got := describe(readOne(t, withCondition(text)).Symptoms); got != want {
			t.Errorf("%s\n got %s\nwant %s", text, got, want)
		}
	}
}

func TestProjectAdviceShowsTheEntry(t *testing.T) {
	for text, want := range map[string]string{
		"resource :Namespace is not permitted in project p":              `{group: "", kind: Namespace}`,
		"namespace jobs is not permitted in project 'p'":                 "`namespace: jobs` under destinations",
		"application repo example.com/a is not permitted in project 'p'": "sourceRepos",
	} {
		if got := Recognise(text, kube.Ref{})[0].Advice; !strings.Contains(got, want) {
			t.Errorf("%s gives %q", text, got)
		}
	}
}
