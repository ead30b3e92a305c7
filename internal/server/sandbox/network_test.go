package sandbox_test

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/syncmend/syncmend/internal/dev/testtool"
	"github.com/syncmend/syncmend/internal/incident"
	"github.com/syncmend/syncmend/internal/server/sandbox"
)

func TestPrivateAddressIsReachedOnlyIfAllowed(t *testing.T) {
	var requests atomic.Int32
	charts := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		requests.Add(1)
		http.NotFound(w, request)
	}))
	defer charts.Close()
	repo := sandbox.Checkout{URL: "https://github.com/example/gitops", Dir: testtool.WriteTree(t, map[string]string{"app.yaml": `
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: internal}
spec:
  project: default
  source: {repoURL: "` + charts.URL + `", chart: internal, targetRevision: 1.0.0}
  destination: {server: https://kubernetes.default.svc, namespace: default}
`})}
	box := &sandbox.Sandbox{Executable: testtool.Binary(t), Dir: t.TempDir()}
	diagnosis, err := box.Diagnose(t.Context(), repo, incident.Query{})
	if err != nil {
		t.Fatal(err)
	}
	if reason := diagnosis.Report.Apps[0].Reason; requests.Load() > 0 || !strings.Contains(reason, "not a public address") {
		t.Fatalf("%d requests were made, and the reason is %q", requests.Load(), reason)
	}
	box.AllowedNetworks = []string{"127.0.0.1/32"}
	if _, err := box.Diagnose(t.Context(), repo, incident.Query{}); err != nil || requests.Load() == 0 {
		t.Fatalf("an allowed network wasn't reached: %v", err)
	}
}
