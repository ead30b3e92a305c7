package main

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestLiveEvidenceDecidesWhatIsPatched(t *testing.T) {
	for status, isStuck := range map[string]bool{
		`{"sync": {"status": "Synced"}, "health": {"status": "Healthy"}}`:                                                  false,
		`{"sync": {"status": "OutOfSync"}, "health": {"status": "Missing", "lastTransitionTime": "2020-01-01T00:00:00Z"}}`: true,
	} {
		app := `{"metadata": {"name": "shop", "namespace": "argocd"}, "spec": {"syncPolicy": {"automated": {}}}, "status": ` + status + `}`
		argo := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			switch {
			case r.Header.Get("Authorization") != "Bearer the-token":
				w.WriteHeader(http.StatusUnauthorized)
			case r.URL.Path == "/api/v1/applications":
				fmt.Fprintf(w, `{"items": [%s]}`, app)
			case r.URL.Path == "/api/v1/applications/shop":
				fmt.Fprint(w, app)
			default:
				fmt.Fprint(w, `{}`)
			}
		}))
		t.Cleanup(argo.Close)

		e := newExample(t)
		original := e.files()
		fix := e.command(e.binary, "fix", "gitops", "--write", "--live", "--argocd-server", argo.URL)
		fix.Env = append(fix.Env, "ARGOCD_AUTH_TOKEN=the-token")
		if got := finish(t, fix); got.status != 0 || cmp.Equal(original, e.files()) == isStuck {
			t.Errorf("with the status %s: %+v", status, got)
		}
	}
}
