package server_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/syncmend/syncmend/internal/dev/testtool"
	"github.com/syncmend/syncmend/internal/forge/github/githubtest"
	"github.com/syncmend/syncmend/internal/incident"
	"github.com/syncmend/syncmend/internal/observe/evidence"
	"github.com/syncmend/syncmend/internal/server/database"
	"github.com/syncmend/syncmend/internal/server/database/dbtest"
	"github.com/syncmend/syncmend/internal/server/queue"
	"github.com/syncmend/syncmend/internal/server/task"
	"github.com/syncmend/syncmend/internal/server/webhook"
)

var (
	fullChaos = flag.Bool("chaos.full", false, "report 20 faults 1,000 times, instead of 4 faults 48 times")
	chaosSeed = flag.Uint64("chaos.seed", 1, "the seed of the deliveries, the kills and GitHub's failures")
)

type fault struct {
	repo  *githubtest.Repo
	app   string
	issue int
}

// addFaults installs repos that have as many faults each as may have a pull request open.
func (w *world) addFaults(repos, each int) (faults []fault) {
	for r := range repos {
		var apps []string
		for a := range min(each, incident.DefaultMaxOpenPRs) {
			apps = append(apps, fmt.Sprintf("app%d%d", r, a))
		}
		repo := w.install(fmt.Sprint("acme/team", r), stuckApps(w.t, apps...))
		for _, app := range apps {
			faults = append(faults, fault{repo, app, repo.AddIssue(issueTitle(app), "")})
		}
	}
	return faults
}

// fleet is the replicas behind one load balancer: one on SQLite, two on PostgreSQL.
type fleet struct {
	*world
	replicas []*replica
	turn     atomic.Int64
}

func (w *world) serveFleet(flags ...string) *fleet {
	f := &fleet{world: w, replicas: []*replica{w.serve(flags...)}}
	if database.IsPostgres(w.database) {
		f.replicas = append(f.replicas, w.serve(flags...))
		w.app.SetWebhook(f.replicas[0].url(webhook.GitHubPath), f.replicas[1].url(webhook.GitHubPath))
	}
	return f
}

// report tells of a fault in one of the three ways, once. It returns the queue's name for the delivery.
func (f *fleet) report(about fault, serial int) (delivery string, acknowledged bool) {
	var guid string
	var status int
	switch serial % 3 {
	case 0:
		guid, status = f.app.Deliver("issues", labelled(about.repo, maintainer, about.issue, about.app))
	case 1:
		guid, status = f.app.Deliver("repository_dispatch", dispatch(about.repo, about.app))
	default:
		post := alertPost("firing", fmt.Sprint(serial), about.app)
		alerts, _ := evidence.Alerts(post)
		f.post(post)
		return task.ForAlert(alerts[0], "", 0, time.Now()).Delivery, true
	}
	return webhook.Delivery(guid), status == http.StatusAccepted
}

// chaos kills servers and fails GitHub's calls.
type chaos struct {
	*fleet
	mu     sync.Mutex
	random *rand.Rand
	// midWrite asks for a kill while a job is between two changes to GitHub.
	midWrite                                 chan struct{}
	failed, kills, acknowledged, redelivered int
}

func (c *chaos) roll(sides int) int {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.random.IntN(sides)
}

// spoil fails one call in ten: before it takes effect or after, with a status or a cut connection.
func (c *chaos) spoil(call githubtest.Call) githubtest.Fault {
	if call.Method != http.MethodGet && strings.HasPrefix(call.Path, "/repos/") && c.roll(6) == 0 {
		select {
		case c.midWrite <- struct{}{}:
		default:
		}
	}
	if c.roll(10) != 0 {
		return githubtest.Fault{}
	}
	fault := githubtest.Fault{Status: http.StatusBadGateway, Applied: c.roll(2) == 0, Drop: c.roll(2) == 0}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.failed++
	return fault
}

func (c *chaos) killUntil(done <-chan struct{}) {
	for {
		select {
		case <-done:
			return
		case <-c.midWrite:
		case <-time.After(time.Duration(500+c.roll(5000)) * time.Millisecond):
		}
		victim := c.replicas[c.roll(len(c.replicas))]
		victim.kill()
		victim.start()
		c.kills++
	}
}

// sending sends one delivery. It returns the queue's name for it, and whether the server acknowledged it.
type sending func() (delivery string, acknowledged bool)

// storm sends the deliveries while servers are killed, and then waits until all their jobs are done.
func (c *chaos) storm(deliveries []sending) {
	var acknowledged, missed []string
	sent := make(chan struct{})
	go func() {
		defer close(sent)
		for _, send := range deliveries {
			time.Sleep(time.Duration(c.roll(250)) * time.Millisecond)
			if delivery, ok := send(); ok {
				acknowledged = append(acknowledged, delivery)
			} else {
				missed = append(missed, delivery)
			}
		}
	}()
	c.killUntil(sent)
	c.expectStored(slices.DeleteFunc(slices.Clone(acknowledged), func(delivery string) bool { return delivery == "" }))
	c.replicas[0].kill()
	c.replicas[0].start()
	c.kills++
	await(c.t, "the missed deliveries are made up for", func() bool {
		_, err := c.queue.Submit(c.t.Context(), task.Background(task.Redeliver)) // as every five minutes
		testtool.Must(c.t, err)
		c.settle()
		return len(c.notStored(missed)) == 0
	})
	c.acknowledged += len(acknowledged)
	c.redelivered += len(missed)
}

// post tries again until a server takes the alert, as its senders do. GitHub must be asked to.
func (f *fleet) post(body []byte) {
	for f.t.Context().Err() == nil {
		if status, _ := f.replicas[f.turn.Add(1)%int64(len(f.replicas))].postAlerts("", body); status/100 == 2 {
			return
		}
		time.Sleep(100 * time.Millisecond)
	}
}

func (f *fleet) event(name string, payload object) sending {
	return func() (string, bool) {
		guid, status := f.app.Deliver(name, payload)
		return webhook.Delivery(guid), status == http.StatusAccepted
	}
}

// notification is known by what it leads to, and not by a delivery's name.
func (f *fleet) notification(app object) sending {
	return func() (string, bool) {
		f.post(encode(app))
		return "", true
	}
}

// followThrough merges every fix, and has a person's pull request bring the fault back in each repo.
func (c *chaos) followThrough(faults []fault) {
	var first, second []sending
	old, proposals := map[*githubtest.Repo]string{}, map[*githubtest.Repo]int{}
	for _, repo := range c.github.Repos() {
		old[repo] = repo.Head("main")
		for _, pull := range repo.Pulls() {
			repo.Merge(pull.Number)
			first = append(first, c.event("pull_request", pullEvent(repo, "closed", pull.Number)))
		}
		files := stuckApps(c.t, "new")
		delete(files, "root.yaml")
		head := repo.Commit("feature", naming(repo.Name, files))
		number := repo.AddPull(githubtest.Pull{Head: "feature", Base: "main", Author: maintainer})
		proposals[repo] = number
		group := object{"head_sha": repo.Commit("queued", naming(repo.Name, files)), "base_sha": repo.Head("main"), "base_ref": "refs/heads/main"}
		first = append(first, c.event("pull_request", pullEvent(repo, "opened", number)),
			c.event("merge_group", repo.Event(maintainer, object{"action": "checks_requested", "merge_group": group})))
		second = append(second, c.event("issue_comment", commented(repo, maintainer, number, "/syncmend fix")),
			c.event("check_run", repo.Event(maintainer, object{"action": "rerequested", "check_run": object{"head_sha": head}})))
	}
	for range 2 {
		for _, about := range faults {
			first = append(first, c.notification(hanging(about.app, old[about.repo], about.repo.Head("main"))))
			second = append(second, c.notification(well(about.app, about.repo.Head("main"))))
		}
	}
	c.storm(first)
	c.storm(second)

	if failed := c.jobs(queue.Filter{State: queue.Failed}); len(failed) > 0 {
		c.t.Errorf("failed jobs: %+v", failed)
	}
	for _, about := range faults {
		if !about.repo.IsClosed(about.issue) {
			c.t.Errorf("the issue of %s is open", about.app)
		}
	}
	for repo, number := range proposals {
		expectCheck(c.t, repo, repo.Head("feature"), 2, "failure")
		expectCheck(c.t, repo, repo.Head("queued"), 1, "failure")
		if len(repo.Comments(number)) != 3 || len(repo.Reviews(number)) != 1 {
			c.t.Errorf("want the command, its answer, the check's comment and a review; got %+v, %+v", repo.Comments(number), repo.Reviews(number))
		}
		for _, pull := range repo.Pulls() {
			said := []int{countComments(repo, pull.Number, "terminate-op"), countComments(repo, pull.Number, "has recovered")}
			if pull.Number != number && !slices.Equal(said, []int{1, 1}) {
				c.t.Errorf("#%d of %s has the comments %+v", pull.Number, repo.Name, repo.Comments(pull.Number))
			}
		}
	}
}

func TestChaos(t *testing.T) {
	repos, each, deliveries := 2, 2, 48
	if *fullChaos {
		repos, each, deliveries = 4, 5, 1000
	}
	dbtest.Each(t, func(t *testing.T, address func(testing.TB) string) {
		w := newWorld(t, address(t))
		faults := w.addFaults(repos, each)
		c := &chaos{random: rand.New(rand.NewPCG(*chaosSeed, 0)), midWrite: make(chan struct{})}
		w.github.Intercept(c.spoil)
		c.fleet = w.serveFleet()

		var reports []sending
		for serial := range deliveries {
			reports = append(reports, func() (string, bool) { return c.report(faults[serial/3%len(faults)], serial) })
		}
		c.storm(reports)
		c.expectOnePullEach(faults)
		c.followThrough(faults)
		c.mu.Lock()
		defer c.mu.Unlock()
		t.Logf("%d faults, %d deliveries acknowledged and %d redelivered, %d jobs, %d kills, %d of %d GitHub calls failed",
			len(faults), c.acknowledged, c.redelivered, len(w.jobs(queue.Filter{})), c.kills, c.failed, len(w.github.Calls()))
	})
}

func (w *world) notStored(deliveries []string) []string {
	return slices.DeleteFunc(slices.Clone(deliveries), func(delivery string) bool {
		stored, err := w.queue.Delivered(w.t.Context(), delivery)
		testtool.Must(w.t, err)
		return stored
	})
}

func (w *world) expectStored(acknowledged []string) {
	if lost := w.notStored(acknowledged); len(lost) > 0 {
		w.t.Fatalf("acknowledged, and lost: %v", lost)
	}
}

func (w *world) expectOnePullEach(faults []fault) {
	for _, job := range w.jobs(queue.Filter{}) {
		if job.State != queue.Done || !slices.Contains([]string{"opened", "updated", "unchanged", queue.Duplicate}, job.Outcome) {
			w.t.Errorf("job %d, a %s for %s, didn't reach its pull request: %s %s", job.ID, job.Kind, job.Subject, job.Outcome, job.Reason)
		}
	}
	for _, fault := range faults {
		pulls := expectPulls(w.t, fault.repo, len(faults)/len(w.github.Repos()))
		if !slices.ContainsFunc(pulls, func(pull githubtest.Pull) bool { return strings.Contains(pull.Title, fault.app) }) {
			w.t.Errorf("%s has no pull request", fault.app)
		}
		if branches, comments := fault.repo.Branches(), fault.repo.Comments(fault.issue); len(branches) != len(pulls)+1 || len(comments) > 1 {
			w.t.Errorf("%s: duplicates among the branches %v or the %d comments", fault.app, branches, len(comments))
		}
	}
}
