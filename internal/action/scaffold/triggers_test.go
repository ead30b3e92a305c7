package scaffold

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/syncmend/syncmend/internal/dev/argotest"
	"github.com/syncmend/syncmend/internal/dev/testtool"
)

func TestArgoCDsTriggersFireForWhatLastsAndForARecovery(t *testing.T) {
	argocd := argotest.Programs(t, "")["argocd"]
	// The command asks a cluster for the app's project, and does without.
	api := httptest.NewServer(http.NotFoundHandler())
	defer api.Close()
	const (
		missing   = "sync: {status: OutOfSync}, health: {status: Missing, lastTransitionTime: WHEN}"
		outOfSync = "sync: {status: OutOfSync}, health: {status: Healthy}, operationState: {phase: Succeeded, finishedAt: WHEN"
		healthy   = "sync: {status: Synced}, health: {status: Healthy}"
		automated = "spec: {syncPolicy: {automated: {}}}, "
		wasStuck  = `, annotations: {notified.notifications.argoproj.io: '{"a:on-syncmend-stuck:b": 1}'}`
	)
	// Each want is what fires when the state is a second old, and when it is an hour old.
	for name, c := range map[string]struct{ server, metadata, app, want string }{
		"Missing":               {app: "status: {" + missing + "}", want: "/stuck"},
		"Missing, and due":      {app: "operation: {sync: {}}, status: {" + missing + "}", want: "/"},
		"Degraded":              {app: "status: {health: {status: Degraded, lastTransitionTime: WHEN}}", want: "/stuck"},
		"a render that fails":   {app: "status: {conditions: [{type: ComparisonError, lastTransitionTime: WHEN}]}", want: "/stuck"},
		"a warning":             {app: "status: {conditions: [{type: OrphanedResourceWarning, lastTransitionTime: WHEN}]}", want: "/"},
		"a hanging sync":        {app: "status: {operationState: {phase: Running, startedAt: WHEN}}", want: "/stuck"},
		"a failed sync":         {app: "status: {operationState: {phase: Failed, finishedAt: WHEN}}", want: "stuck/stuck"},
		"OutOfSync":             {app: automated + "status: {" + outOfSync + "}}", want: "/stuck"},
		"OutOfSync by choice":   {app: "spec: {project: default}, status: {" + outOfSync + "}}", want: "/"},
		"self-heal without end": {app: automated + "status: {" + outOfSync + ", operation: {sync: {autoHealAttemptsCount: 7}}}}", want: "stuck/stuck"},
		"a failed hydration":    {metadata: wasStuck, app: "status: {" + healthy + ", sourceHydrator: {currentOperation: {phase: Failed}}}", want: "stuck/stuck"},
		"no status yet":         {app: "spec: {project: default}", want: "/"},
		"always healthy":        {app: "status: {" + healthy + "}", want: "/"},
		"healthy again":         {metadata: wasStuck, app: "status: {" + healthy + "}", want: "recovered/recovered"},
		"healthy, for the App":  {server: "https://bot.example", app: "status: {" + healthy + "}", want: "recovered/recovered"},
	} {
		var got []string
		for _, age := range []time.Duration{time.Second, time.Hour} {
			app := "{apiVersion: argoproj.io/v1alpha1, kind: Application, metadata: {name: shop" + c.metadata + "}, " + c.app + "}"
			dir := testtool.WriteTree(t, map[string]string{
				"settings.yaml": render(t, Notifications, Options{Server: c.server}),
				"app.yaml":      strings.ReplaceAll(app, "WHEN", "'"+time.Now().Add(-age).UTC().Format(time.RFC3339)+"'"),
				"kubeconfig": fmt.Sprintf("{current-context: a, contexts: [{name: a, context: {cluster: a, namespace: argocd}}], "+
					"clusters: [{name: a, cluster: {server: %q}}]}", api.URL),
			})
			got = append(got, firing(t, argocd, dir, "stuck")+firing(t, argocd, dir, "recovered"))
		}
		if strings.Join(got, "/") != c.want {
			t.Errorf("%s: got %q, want %s", name, got, c.want)
		}
	}
}

// firing returns the trigger's short name if a condition of it holds.
func firing(t *testing.T, argocd, dir, trigger string) string {
	command := exec.Command(argocd, "admin", "notifications", "trigger", "run", "on-syncmend-"+trigger, "app.yaml",
		"--config-map=settings.yaml", "--secret=:empty")
	command.Dir = dir
	command.Env = []string{"KUBECONFIG=kubeconfig", "HOME=" + dir}
	out, err := command.CombinedOutput()
	if err != nil || !strings.Contains(string(out), "RESULT") || strings.Contains(string(out), "failed to execute") {
		t.Fatalf("%v: %s", err, out)
	}
	if strings.Contains(string(out), " true\n") {
		return trigger
	}
	return ""
}
