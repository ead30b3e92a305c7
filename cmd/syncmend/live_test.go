package main

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/syncmend/syncmend/internal/dev/testtool"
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

func TestEvidenceGivesOneAnswerInAnyOrder(t *testing.T) {
	e := newExample(t)
	dir := testtool.WriteTree(t, map[string]string{
		"alert":   `{"app": "shop", "sync": "OutOfSync", "health": "Missing"}`,
		"another": `{"app": "storefront", "health": "Degraded"}`,
		"healthy": `{"kind": "Application", "metadata": {"name": "shop", "namespace": "gitops"},
			"status": {"sync": {"status": "Synced"}, "health": {"status": "Healthy"}}}`,
	})
	fix := func(files ...string) string {
		args := []string{"fix", "gitops"}
		for _, file := range files {
			args = append(args, "--evidence", filepath.Join(dir, file))
		}
		return finish(t, e.command(e.binary, args...)).stdout
	}
	alerted := fix("alert", "another")
	if diff := cmp.Diff(alerted, fix("another", "alert")); diff != "" {
		t.Errorf("the order of two apps changes the answer:\n%s", diff)
	}
	want := fix("another")
	if want == alerted {
		t.Fatalf("the alert about shop adds nothing to:\n%s", want)
	}
	for _, files := range [][]string{{"alert", "healthy", "another"}, {"another", "healthy", "alert"}} {
		if diff := cmp.Diff(want, fix(files...)); diff != "" {
			t.Errorf("with %v, the healthy Application doesn't overrule the alert:\n%s", files, diff)
		}
	}
}
