package server_test

import (
	"database/sql"
	"net/http"
	"os"
	"path"
	"testing"

	_ "github.com/jackc/pgx/v5/stdlib"

	"github.com/syncmend/syncmend/internal/dev/testtool"
	"github.com/syncmend/syncmend/internal/server/database/dbtest"
)

func TestTheReleasesQueueOpensAndItsAlertIsAnswered(t *testing.T) {
	t.Parallel()
	dbtest.Each(t, func(t *testing.T, address func(testing.TB) string) {
		database := address(t)
		restoreReleasesQueue(t, path.Base(t.Name()), database)
		w := newWorld(t, database)
		repo := w.install("acme/gitops", example(t))
		w.serve()
		w.expect("opened", "")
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
