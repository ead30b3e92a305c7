package server_test

import (
	"database/sql"
	"net/http"
	"os"
	"path"
	"slices"
	"testing"

	_ "github.com/jackc/pgx/v5/stdlib"

	"github.com/syncmend/syncmend/internal/dev/testtool"
	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/server/database/dbtest"
	"github.com/syncmend/syncmend/internal/server/index"
	"github.com/syncmend/syncmend/internal/server/queue"
)

func TestTheReleasesQueueOpensAndItsAlertIsAnswered(t *testing.T) {
	t.Parallel()
	dbtest.Each(t, func(t *testing.T, address func(testing.TB) string) {
		database := address(t)
		restoreReleasesQueue(t, path.Base(t.Name()), database)
		w := newWorld(t, database)
		repo := w.install("acme/gitops", example(t))
		var kept []string
		for _, job := range w.jobs(queue.Filter{Background: true}) {
			kept = append(kept, job.Kind+" "+string(job.State)+" "+job.Reason)
		}
		slices.Sort(kept)
		want := []string{
			"alert waiting ", "discover done The App has 1 installation.", "index done It defines 3 apps.",
			"redeliver done Asked again for 0 webhooks.",
		}
		apps := &index.Index{DB: dbtest.Open(t, database)}
		match, err := apps.Find(t.Context(), model.Evidence{App: "storefront"}, "")
		if !slices.Equal(kept, want) || err != nil || len(match.Repos) != 1 {
			t.Errorf("after the migration: jobs %q, index %+v, error %v", kept, match, err)
		}

		w.serve()
		if job := w.expect("opened", ""); job.ID != 4 {
			t.Errorf("the stored alert was not the one to run: %+v", job)
		}
		expectPulls(t, repo, 1)
	})
}

func restoreReleasesQueue(t *testing.T, kind, address string) {
	dump, err := os.ReadFile("testdata/release-" + kind + ".sql")
	testtool.Must(t, err)
	db, err := sql.Open(map[string]string{"sqlite": "sqlite", "postgres": "pgx"}[kind], address)
	testtool.Must(t, err)
	defer db.Close()
	// A new connection for each call, because the dump changes its session's search path.
	db.SetMaxIdleConns(0)
	_, err = db.Exec(string(dump))
	testtool.Must(t, err)
	// The job is due, whatever this machine's clock says.
	_, err = db.Exec(`UPDATE syncmend_job SET due_at = 0, expires_at = 0 WHERE state = 'waiting'`)
	testtool.Must(t, err)
}

func TestTheReleasesRoutesAnswer(t *testing.T) {
	t.Parallel()
	r := newWorld(t, dbtest.SQLite(t)).serve()
	for _, route := range []struct {
		method, path string
		status       int
	}{
		{http.MethodPost, "/webhooks/github", http.StatusUnauthorized},
		{http.MethodPost, "/webhooks/alerts", http.StatusUnauthorized},
		{http.MethodGet, "/metrics", http.StatusOK},
		{http.MethodGet, "/healthz", http.StatusOK},
		{http.MethodGet, "/readyz", http.StatusOK},
	} {
		if status, answer := send(route.method, r.url(route.path), nil); status != route.status {
			t.Errorf("%s %s: got %d %s, want %d", route.method, route.path, status, answer, route.status)
		}
	}
}
