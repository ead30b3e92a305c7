package stuckapps

import (
	"fmt"
	"strings"
	"testing"

	meta "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/syncmend/syncmend/internal/dev/argotest"
	"github.com/syncmend/syncmend/internal/dev/testtool"
	"github.com/syncmend/syncmend/internal/rehearse/fake"
	"github.com/syncmend/syncmend/internal/rehearse/kubeapi"
)

// A breakage is one app, and how it comes to be stuck. The app's name is also that of its folder and its namespace.
type breakage struct {
	app string
	// project and automated are as in the Application. The defaults are "default" and pruning without self-heal.
	project, automated string
	// given is applied by hand before the app.
	given string
	// commits are the app's manifests in turn. It is healthy at the first, and stays at the last.
	commits []string
	// pods is what goes wrong with the pods whose image has the tag 2.
	pods fake.PodFault
	// then is applied by hand once the app is healthy, before its second commit.
	then string
	// byHand acts on the cluster once the last commit has been synced. Any later commit would undo it.
	byHand func(*testing.T, *argotest.Cluster)
	// shows is there once the second commit, or the act by hand, has had its effect.
	shows sign

	// rule and names are what the app's first finding must have.
	rule  string
	names []string
}

// A sign is a text in an object of the app's namespace. Without a resource, it is in the Application's status.
type sign struct {
	in   kubeapi.Resource
	text string
}

func workload(kind, name, tag, container string) string {
	return fmt.Sprintf(`---
apiVersion: apps/v1
kind: %[1]s
metadata: {name: %[2]s}
spec:
  selector: {matchLabels: {app: %[2]s}}
  template:
    metadata: {labels: {app: %[2]s}}
    spec:
      containers:
        - name: main
          image: registry.example.com/%[2]s:%[3]s
          %[4]s
`, kind, name, tag, container)
}

func deployment(tag, container string) string { return workload("Deployment", "web", tag, container) }

func migration(tag string) string {
	return `---
apiVersion: batch/v1
kind: Job
metadata: {name: migrate, annotations: {argocd.argoproj.io/hook: PreSync}}
spec:
  backoffLimit: 0
  template:
    spec:
      restartPolicy: Never
      containers:
        - name: main
          image: registry.example.com/migrate:` + tag + `
          envFrom: [{configMapRef: {name: settings}}]
`
}

func configMap(name, value string) string {
	return fmt.Sprintf("---\n{apiVersion: v1, kind: ConfigMap, metadata: {name: %s}, data: {level: %q}}\n", name, value)
}

func memory(size string) string { return "resources: {limits: {memory: " + size + "}}" }

func readsKey(key string) string {
	return "env: [{name: DB, valueFrom: {secretKeyRef: {name: database, key: " + key + "}}}]"
}

func namespace(name string) string {
	return "{apiVersion: v1, kind: Namespace, metadata: {name: " + name + "}}\n---\n"
}

func project(name, more string) string {
	return `{apiVersion: argoproj.io/v1alpha1, kind: AppProject, metadata: {name: ` + name + `, namespace: argocd},
  spec: {sourceRepos: ["*"], destinations: [{server: "*", namespace: "*"}], ` + more + "}}"
}

const (
	allowsNamespaces = `clusterResourceWhitelist: [{group: "", kind: Namespace}]`
	secretValue      = "correct-horse-battery"
)

// failingPods are the breakages that only a pod, or the lack of one, tells of.
func failingPods() []breakage {
	settings := configMap("settings", "1")
	return []breakage{{
		// On an empty cluster its hook would deadlock. That must be neither the cause nor patched.
		app:     "bad-image",
		commits: []string{settings + deployment("1", ""), settings + migration("1") + deployment("2", "")},
		pods:    fake.PodFault{PullFails: true},
		shows:   sign{kubeapi.Pods, "ImagePullBackOff"},
		rule:    "image-pull", names: []string{"Deployment web", "registry.example.com/web:2"},
	}, {
		app: "low-memory",
		commits: []string{
			workload("StatefulSet", "cache", "1", memory("256Mi")), workload("StatefulSet", "cache", "2", memory("24Mi")),
		},
		pods:  fake.PodFault{ExitCode: 137, Reason: "OOMKilled"},
		shows: sign{kubeapi.Pods, "OOMKilled"},
		rule:  "out-of-memory", names: []string{"StatefulSet cache", "24Mi"},
	}, {
		app:     "crash",
		commits: []string{deployment("1", ""), deployment("2", "")},
		pods:    fake.PodFault{ExitCode: 3},
		shows:   sign{kubeapi.Pods, "CrashLoopBackOff"},
		rule:    "crash-loop", names: []string{"Deployment web", "status 3"},
	}, {
		app:     "probe",
		commits: []string{deployment("1", ""), deployment("2", "readinessProbe: {tcpSocket: {port: 81}}")},
		pods:    fake.PodFault{NeverReady: true},
		shows:   sign{kubeapi.Events, "Readiness probe failed"},
		rule:    "unhealthy", names: []string{"Deployment web", "probe"},
	}, {
		app:     "failed-hook",
		commits: []string{settings, configMap("settings", "2") + migration("2")},
		pods:    fake.PodFault{ExitCode: 1},
		shows:   sign{text: "phase:Failed"},
		rule:    "job-failed", names: []string{"PreSync hook Job migrate"},
	}, {
		app: "over-quota",
		given: namespace("over-quota") + `{apiVersion: v1, kind: ResourceQuota,
  metadata: {name: team, namespace: over-quota}, spec: {hard: {limits.memory: 1Gi}}}`,
		commits: []string{deployment("1", memory("256Mi")), deployment("1", memory("2Gi"))},
		shows:   sign{kubeapi.Deployments, "exceeded quota"},
		rule:    "quota", names: []string{"ResourceQuota team", "Deployment web"},
	}, {
		app: "absent-key",
		given: namespace("absent-key") + `{apiVersion: v1, kind: Secret,
  metadata: {name: database, namespace: absent-key}, stringData: {password: ` + secretValue + `}}`,
		commits: []string{deployment("1", readsKey("password")), deployment("1", readsKey("url"))},
		shows:   sign{kubeapi.Pods, "find key url"},
		rule:    "absent-key", names: []string{"Deployment web", "url", "Secret database"},
	}, {
		app: "absent-class",
		commits: []string{settings, settings + `---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: uploads}
spec: {storageClassName: gp2, accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
`},
		shows: sign{kubeapi.Events, `"gp2" not found`},
		rule:  "absent-class", names: []string{"PersistentVolumeClaim uploads", "gp2"},
	}}
}

// heldSyncs are the breakages that keep Argo CD from making the cluster what Git says.
func heldSyncs() []breakage {
	settings, edited := configMap("settings", "1"), configMap("settings", "2")
	guarded := strings.Replace(configMap("queue", "1"), "name: queue", "name: queue, finalizers: [example.com/drain]", 1)
	return []breakage{{
		app:     "old-commit",
		commits: []string{settings, edited + migration("2"), edited + migration("3")},
		pods:    fake.PodFault{PullFails: true},
		shows:   sign{kubeapi.Pods, "ImagePullBackOff"},
		rule:    "stale-sync", names: []string{"Job migrate"},
	}, {
		app: "no-pruning", automated: "{}",
		commits: []string{settings + configMap("routes", "1"), settings},
		shows:   sign{text: "requiresPruning:true"},
		rule:    "pruning", names: []string{"ConfigMap routes"},
	}, {
		app:     "finalizer",
		commits: []string{settings + guarded, settings},
		shows:   sign{kubeapi.ConfigMaps, "deletionTimestamp"},
		rule:    "finalizer", names: []string{"ConfigMap queue", "example.com/drain"},
	}, {
		app:     "hand-edit",
		commits: []string{deployment("1", "")},
		byHand: func(t *testing.T, c *argotest.Cluster) {
			const patch = `[{"op": "replace", "path": "/spec/template/spec/containers/0/image", "value": "hotfix:7"}]`
			_, err := c.API.Dynamic.Resource(kubeapi.Deployments).Namespace("hand-edit").
				Patch(t.Context(), "web", types.JSONPatchType, []byte(patch), meta.PatchOptions{FieldManager: "kubectl-set"})
			testtool.Must(t, err)
		},
		shows: sign{text: "status:OutOfSync"},
		rule:  "hand-edit", names: []string{"Deployment web", "image", "kubectl-set"},
	}, {
		app: "forbidden", project: "limited",
		given:   project("limited", allowsNamespaces+`, namespaceResourceBlacklist: [{group: apps, kind: Deployment}]`),
		commits: []string{settings, edited + deployment("1", "")},
		shows:   sign{text: "not permitted"},
		rule:    "project-forbids", names: []string{"limited", "Deployment"},
	}, {
		app: "frozen", project: "finance",
		given:   project("finance", allowsNamespaces),
		commits: []string{settings, edited},
		// The window lasts longer than its year, so it is closed whenever the test runs.
		then: project("finance", allowsNamespaces+
			`, syncWindows: [{kind: deny, schedule: "0 0 1 7 *", duration: 9000h, applications: ["*"]}]`),
		shows: sign{text: "status:OutOfSync"},
		rule:  "sync-window", names: []string{"AppProject finance"},
	}}
}
