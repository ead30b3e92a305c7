package server_test

import (
	"bytes"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/syncmend/syncmend/internal/dev/testtool"
	"github.com/syncmend/syncmend/internal/server/database/dbtest"
	"github.com/syncmend/syncmend/internal/server/queue"
	"github.com/syncmend/syncmend/internal/server/webhook"
)

const alertmanagerConfig = `route:
  receiver: syncmend
  group_wait: 0s
  group_interval: 1s
  repeat_interval: 1s
receivers:
  - name: syncmend
    webhook_configs:
      - url: %s
        http_config:
          authorization:
            credentials: %s
`

func TestRealAlertmanagerGivesOneDraft(t *testing.T) {
	t.Parallel()
	program, w := testtool.Path(t, "alertmanager"), newWorld(t, dbtest.SQLite(t))
	repo := w.install("acme/gitops", example(t))
	w.install("acme/website", map[string]string{"index.html": "no Application here"})
	server := w.serve("--grace=5m")

	address := dbtest.FreeAddress(t)
	dir := testtool.WriteTree(t, map[string]string{"config.yaml": fmt.Sprintf(alertmanagerConfig, server.url(webhook.AlertsPath), alertToken)})
	alertmanager := exec.CommandContext(t.Context(), program, "--config.file="+filepath.Join(dir, "config.yaml"), "--storage.path="+dir,
		"--web.listen-address="+address, "--cluster.listen-address=")
	ended := make(chan string, 1)
	go func() {
		out, err := alertmanager.CombinedOutput()
		ended <- fmt.Sprint(err, "\n", string(out))
		close(ended)
	}()
	t.Cleanup(func() { <-ended })
	firing := encode([]object{{"labels": alertLabels("shop"), "startsAt": time.Now().Add(-15 * time.Minute), "endsAt": time.Now().Add(time.Hour)}})
	await(t, "Alertmanager takes the alert", func() bool {
		if len(ended) > 0 {
			t.Fatal("Alertmanager has stopped: ", <-ended)
		}
		status, _ := send(http.MethodPost, "http://"+address+"/api/v2/alerts", bytes.NewReader(firing), "Content-Type", "application/json")
		return status == http.StatusOK
	})
	await(t, "it has repeated the alert", func() bool { return server.metric(`syncmend_webhooks_total{code="202",route="alerts"}`) >= 3 })

	w.expect("opened", "hook-deadlock")
	if expectPulls(t, repo, 1); len(w.jobs(queue.Filter{})) != 1 {
		t.Errorf("the repeats made jobs:\n%s", w.run("jobs"))
	}
	if runs := server.metric(`syncmend_job_runs_total{kind="alert",outcome="opened",state="done"}`); runs != 1 {
		t.Errorf("the metrics count %v opened", runs)
	}
}

// metric returns the value of one series, or 0.
func (r *replica) metric(series string) (value float64) {
	_, page := r.get("/metrics")
	_, rest, _ := strings.Cut(page, "\n"+series+" ")
	_, _ = fmt.Sscan(rest, &value)
	return value
}

func TestFlappingInsideTheGraceStartsNothing(t *testing.T) {
	w, _ := served(t, "--grace=1h")
	w.github.Intercept(nil)
	for range 5 {
		w.alert("firing", "shop")
		w.alert("resolved", "shop")
		for _, state := range []object{{"sync": "OutOfSync", "health": "Missing"}, {"sync": "Synced", "health": "Healthy"}} {
			state["app"] = "shop"
			if status, answer := w.postAlerts("", encode(state)); status != http.StatusAccepted {
				t.Fatalf("the notification got %d %s", status, answer)
			}
		}
	}
	if w.expect("withdrawn", ""); len(w.github.Calls()) > 0 {
		t.Fatalf("GitHub was called: %v", w.github.Calls())
	}
}

func TestAlertIsDiagnosedAfterTheGrace(t *testing.T) {
	w, _ := served(t, "--grace=2s")
	w.alert("firing", "shop")
	if job := w.expect("opened", ""); job.Due.Sub(job.Created) < time.Second {
		t.Fatalf("the job didn't wait: %+v", job)
	}
}

func TestAppInNoRepoOrInTwo(t *testing.T) {
	t.Parallel()
	w := newWorld(t, dbtest.SQLite(t))
	prod, test := w.install("acme/prod", stuckApps(t, "shop", "mail")), w.install("acme/test", stuckApps(t, "shop", "mail"))
	server := w.serve("--app-repo", "ma*=acme/test")
	server.alert("firing", "shop")
	w.expect("ambiguous", "acme/prod and acme/test")
	server.alert("firing", "nobody")
	w.expect("unknown-app", "No installed repo")
	expectPulls(t, prod, 0)
	expectPulls(t, test, 0)

	server.postAlerts("?repo=acme/prod", alertPost("firing", "1", "shop"))
	w.expect("opened", "acme/prod/pull/")
	server.alert("firing", "mail")
	w.expect("opened", "acme/test/pull/")
}

func TestThousandsOfAlertsInOnePost(t *testing.T) {
	w, _ := served(t, "--grace=1h", "--max-queue=3000")
	var apps []string
	for i := range 3000 {
		apps = append(apps, fmt.Sprint("app-", i))
	}
	if answer := w.alert("firing", apps...); !strings.Contains(answer, `"queued":3000`) {
		t.Fatal(answer)
	}
	if status, answer := w.postAlerts("", alertPost("firing", "2", "shop")); status != http.StatusServiceUnavailable || !strings.Contains(answer, "full") {
		t.Fatalf("a full queue answered %d %s", status, answer)
	}
	if waiting := w.metric(`syncmend_jobs{state="waiting"}`); waiting != 3000 {
		t.Fatalf("%v jobs wait", waiting)
	}
	if answer := w.alert("resolved", apps...); !strings.Contains(answer, `"withdrawn":3000`) {
		t.Fatal(answer)
	}
}

func TestLiveSourceIsPolledAndOutranksAnAlert(t *testing.T) {
	application := func(name, sync, health string) object {
		return object{
			"apiVersion": "argoproj.io/v1alpha1", "kind": "Application", "metadata": object{"name": name, "namespace": "argocd"},
			"status": object{"sync": object{"status": sync}, "health": object{"status": health}},
		}
	}
	shop, storefront := application("shop", "OutOfSync", "Missing"), application("storefront", "Synced", "Healthy")
	argo := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		pages := map[string]object{"": {"items": []object{shop, storefront}}, "/shop": shop, "/storefront": storefront}
		page, ok := pages[strings.TrimPrefix(request.URL.Path, "/api/v1/applications")]
		if !ok {
			page = object{"items": []object{}}
		}
		_, _ = w.Write(encode(page))
	}))
	t.Cleanup(argo.Close)
	w, repo := served(t, "--argocd-server", argo.URL, "--poll=1h")
	await(t, "the poll has led to a pull request", func() bool { return len(repo.Pulls()) == 1 })
	w.alert("firing", "storefront")
	w.expect("recovered", "by now")
}
