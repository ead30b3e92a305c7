package webhook

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/syncmend/syncmend/internal/forge/github"
	"github.com/syncmend/syncmend/internal/incident"
	"github.com/syncmend/syncmend/internal/observe/evidence"
	"github.com/syncmend/syncmend/internal/server/queue"
	"github.com/syncmend/syncmend/internal/server/task"
)

// RedeliveryWindow is how long GitHub keeps a delivery that can be sent again: 3 days, or 7 on Enterprise Server.
const RedeliveryWindow = 7 * 24 * time.Hour

// Subscriptions are the events that the App must ask for. Those about its installations come unasked.
func Subscriptions() []string {
	return []string{
		"check_run", "check_suite", "issue_comment", "issues", "merge_group", "pull_request", "push", "repository",
		"repository_dispatch",
	}
}

// Wanted reports whether an event with this action can lead to a job.
func Wanted(event, action string) bool {
	switch event {
	case "issues":
		return action == "labeled"
	case "pull_request":
		return slices.Contains([]string{"opened", "synchronize", "reopened", "edited", "closed"}, action)
	case "issue_comment":
		return action == "created"
	case "check_run", "check_suite":
		return action == "rerequested"
	case "merge_group":
		return action == "checks_requested"
	default:
		return slices.Contains(Subscriptions(), event) || event == "installation" || event == "installation_repositories"
	}
}

// Delivery is the queue's name for one of GitHub's deliveries.
func Delivery(guid string) string { return "github " + guid }

// payload is what is read of any event. go-github's types would refuse a whole event over a field that we don't need.
type payload struct {
	Action       string
	Installation struct{ ID int64 }
	Sender       struct{ Login, Type string }
	Repository   struct {
		ID            int64
		FullName      string `json:"full_name"`
		DefaultBranch string `json:"default_branch"`
	}

	Label struct{ Name string }
	Issue struct {
		Number             int
		Title, Body, State string
		PullRequest        *struct{} `json:"pull_request"`
	}
	Comment struct {
		ID   int64
		Body string
	}
	PullRequest struct {
		Number     int
		Base, Head struct{ Ref string }
	} `json:"pull_request"`
	Changes  struct{ Base *struct{} }
	CheckRun struct {
		HeadSHA string     `json:"head_sha"`
		Suite   checkSuite `json:"check_suite"`
	} `json:"check_run"`
	CheckSuite checkSuite `json:"check_suite"`
	MergeGroup struct {
		HeadSHA string `json:"head_sha"`
		BaseSHA string `json:"base_sha"`
		BaseRef string `json:"base_ref"`
	} `json:"merge_group"`
	Ref           string
	Deleted       bool
	ClientPayload json.RawMessage `json:"client_payload"`
}

type checkSuite struct {
	HeadSHA    string `json:"head_sha"`
	HeadBranch string `json:"head_branch"`
}

type gitHubSender struct{ *Receiver }

func (gitHubSender) admit(request *http.Request) error {
	if !strings.HasPrefix(request.Header.Get(github.SignatureHeader), "sha256=") {
		return &refusal{http.StatusUnauthorized, "the " + github.SignatureHeader + " header is missing"}
	}
	return nil
}

func (s gitHubSender) events(request *http.Request, body []byte) ([]queue.Event, error) {
	if !slices.ContainsFunc(s.WebhookSecrets, func(secret string) bool {
		return github.SignedWith(secret, request.Header, body)
	}) {
		return nil, &refusal{http.StatusUnauthorized, "the signature is wrong"}
	}
	name := request.Header.Get(github.EventHeader)
	var p payload
	if err := json.Unmarshal(body, &p); err != nil && (!json.Valid(body) || slices.Contains(Subscriptions(), name)) {
		return nil, &refusal{http.StatusBadRequest, "the body is not the JSON of an event: " + err.Error()}
	}
	if !Wanted(name, p.Action) {
		return nil, nil
	}
	events, err := s.translate(request.Context(), name, &p)
	if guid := request.Header.Get(github.DeliveryHeader); guid != "" && len(events) > 0 {
		// Any others only read GitHub afresh, and so may be repeated.
		events[0].Delivery = Delivery(guid)
		events[0].Remember = RedeliveryWindow
	}
	return events, err
}

func (s gitHubSender) translate(ctx context.Context, name string, p *payload) ([]queue.Event, error) {
	if name == "repository" || strings.HasPrefix(name, "installation") {
		return []queue.Event{task.Background(task.Discover)}, nil
	}
	job := task.Payload{Repo: task.Repo{ID: p.Repository.ID, Installation: p.Installation.ID, Name: p.Repository.FullName}}
	if job.Repo.ID == 0 || job.Repo.Installation == 0 {
		return nil, &refusal{
			http.StatusBadRequest,
			"the event names no repository or no installation; it must come from the App's own webhook",
		}
	}
	switch name {
	case "push":
		return s.pushed(ctx, job, p)
	case "pull_request":
		return pullChanged(job, p), nil
	case "merge_group":
		return queued(job, p), nil
	case "check_run", "check_suite":
		return rerequested(job, p), nil
	case "issue_comment":
		return commented(job, p), nil
	}
	known, err := s.Index.Get(ctx, job.Repo.ID)
	if err != nil {
		return nil, err
	}
	// Until a repo's settings have been read, any label may be its trigger. The job decides.
	isTrigger := func(label string) bool {
		return known.Commit == "" || strings.EqualFold(label, cmp.Or(known.Label, incident.DefaultLabel))
	}
	switch {
	case name == "issues" && p.Issue.State != "closed" && isTrigger(p.Label.Name):
		job.Number = p.Issue.Number
		job.Label = p.Label.Name
		job.Sender = p.Sender.Login
		job.Evidence = evidence.FromIssue(p.Issue.Title, p.Issue.Body)
		return []queue.Event{task.ForRepo(task.Issue, fmt.Sprint("#", job.Number), job)}, nil
	case name == "repository_dispatch" && isOurEventType(p.Action, known.Label):
		job.Sender = p.Sender.Login
		return dispatched(job, p.ClientPayload), nil
	}
	return nil, nil
}

// isOurEventType picks among a repo's dispatches, all of which reach the App.
func isOurEventType(eventType, label string) bool {
	eventType = strings.ToLower(eventType)
	return strings.HasPrefix(eventType, "argo") || strings.HasPrefix(eventType, "syncmend") ||
		strings.EqualFold(eventType, label)
}

// dispatched ignores a payload that tells of no stuck or healthy app, whatever its shape.
func dispatched(job task.Payload, clientPayload []byte) []queue.Event {
	if checkValues(clientPayload) != nil {
		return nil
	}
	alerts, _ := evidence.Alerts(clientPayload)
	for _, alert := range alerts {
		if !alert.Resolved || alert.Evidence.Healthy() {
			job.Evidence = append(job.Evidence, alert.Evidence)
		}
	}
	if len(job.Evidence) == 0 {
		return nil
	}
	return []queue.Event{task.ForRepo(task.Dispatch, task.AppSubject(job.Evidence[0]), job)}
}
