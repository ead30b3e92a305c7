package server_test

import (
	"database/sql"
	"os"
	"slices"
	"testing"

	"github.com/syncmend/syncmend/internal/dev/testtool"
	"github.com/syncmend/syncmend/internal/server/database/dbtest"
	"github.com/syncmend/syncmend/internal/server/queue"
	"github.com/syncmend/syncmend/internal/server/webhook"
)

func TestVersion1DatabaseOpensAndItsJobsFinish(t *testing.T) {
	t.Parallel()
	file := dbtest.SQLite(t)
	dump, err := os.ReadFile("testdata/version1.sql")
	testtool.Must(t, err)
	old, err := sql.Open("sqlite", file)
	testtool.Must(t, err)
	_, err = old.Exec(string(dump))
	testtool.Must(t, err)
	testtool.Must(t, old.Close())

	w := newWorld(t, file)
	repo := w.install("acme/gitops", example(t))
	repo.AddIssue(issueTitle("shop"), "")
	w.serve()
	w.settle()

	expectPulls(t, repo, 1)
	w.expectStored([]string{webhook.Delivery("seen-before")})
	jobs := w.jobs(queue.Filter{State: queue.Done})
	if len(jobs) != 3 || jobs[0].Reason != "Kept as it was." ||
		slices.ContainsFunc(jobs[1:], func(job queue.Job) bool {
			return !slices.Contains([]string{"opened", "updated", "unchanged"}, job.Outcome)
		}) {
		t.Fatalf("got:\n%s", w.run("jobs"))
	}
}
