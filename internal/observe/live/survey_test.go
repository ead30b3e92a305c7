package live

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/syncmend/syncmend/internal/argo"
	"github.com/syncmend/syncmend/internal/kube"
	"github.com/syncmend/syncmend/internal/model"
)

// threeApps serves a healthy broker, a stuck checkout, and a search whose rollout has just begun.
func threeApps(t *testing.T) Options {
	app := func(name string, sync argo.SyncStatus, health argo.Health) kube.Fields {
		created := later().Add(-time.Hour)
		if health == argo.Progressing {
			created = later()
		}
		return kube.Fields{
			"metadata": kube.Fields{"name": name, "namespace": "gitops", "creationTimestamp": created.Format(time.RFC3339)},
			"spec":     kube.Fields{"destination": kube.Fields{"server": "https://east.example"}},
			"status":   kube.Fields{"sync": kube.Fields{"status": sync}, "health": kube.Fields{"status": health}},
		}
	}
	list := kube.Fields{"items": []any{
		app("broker", argo.Synced, argo.Healthy),
		app("checkout", argo.OutOfSync, argo.Missing),
		app("search", argo.Synced, argo.Progressing),
	}}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if strings.Contains(r.URL.Path, "broker") {
			t.Errorf("a healthy app cost the request %s", r.URL)
		}
		answer := kube.Fields{}
		if r.URL.Path == "/"+applicationsPath {
			answer = list
		}
		_ = json.NewEncoder(w).Encode(answer)
	}))
	t.Cleanup(server.Close)
	return Options{ArgoServer: server.URL, Now: later}
}

func states(all []model.Evidence) string {
	var list []string
	for _, e := range all {
		list = append(list, fmt.Sprintf("%s:%s", e.App, e.Health))
	}
	return strings.Join(list, " ")
}

func TestSurveyHasTheHealthyAndTheNamedApps(t *testing.T) {
	opts := threeApps(t)
	found, err := Survey(t.Context(), opts)
	all := found.Apps
	if err != nil || states(all) != "checkout:Missing broker:Healthy" || !all[1].Healthy() || !all[0].Fresh {
		t.Errorf("got %+v, %v", all, err)
	}
	if _, seen := found.Snapshot.Application("gitops", "search"); !seen {
		t.Error("the snapshot lacks the app that is neither stuck nor healthy")
	}
	found, err = Survey(t.Context(), opts, "search")
	all = found.Apps
	if err != nil || states(all) != "checkout:Missing search:Progressing broker:Healthy" {
		t.Errorf("with search named, got %s, %v", states(all), err)
	}
}

func TestVerify(t *testing.T) {
	opts := threeApps(t)
	for name, test := range map[string]struct {
		reported model.Evidence
		want     string
	}{
		"no other stuck app is added": {model.Evidence{App: "search"}, "search:Progressing broker:Healthy"},
		"the app has recovered":       {model.Evidence{App: "broker", Health: argo.Missing}, "broker:Healthy"},
		"free text":                   {model.Evidence{Text: "it hangs"}, ": broker:Healthy"},
		"an app of another Argo CD":   {model.Evidence{App: "blog"}, "blog:"},
		"a namesake elsewhere":        {model.Evidence{App: "broker", Cluster: "https://west.example"}, "broker:"},
		"a namesake of another team":  {model.Evidence{App: "broker", AppNamespace: "team"}, "broker:"},
		"an app that was read a moment ago": {
			model.Evidence{App: "checkout", Health: argo.Degraded, Fresh: true}, "checkout:Missing broker:Healthy",
		},
	} {
		if all, err := Verify(t.Context(), opts, []model.Evidence{test.reported}); err != nil || states(all.Apps) != test.want {
			t.Errorf("%s: got %q, %v; want %q", name, states(all.Apps), err, test.want)
		}
	}
	all, err := Verify(t.Context(), Options{ArgoServer: "ftp://127.0.0.1"}, []model.Evidence{{App: "shop"}})
	if err == nil || states(all.Apps) != "shop:" {
		t.Errorf("a failure gives %q, %v; want the report and an error", states(all.Apps), err)
	}
}

func TestAnEmptyListIsNotHealth(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, `{"metadata": {}, "items": null}`)
	}))
	t.Cleanup(server.Close)
	opts := Options{ArgoServer: server.URL}
	_, polled := Stuck(t.Context(), opts)
	_, surveyed := Survey(t.Context(), opts)
	_, verified := Verify(t.Context(), opts, []model.Evidence{{App: "shop"}})
	for _, err := range []error{polled, surveyed, verified} {
		if !errors.Is(err, ErrNoApplications) {
			t.Errorf("got %v", err)
		}
	}
}
