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
	return []string{"issues", "pull_request", "push", "repository", "repository_dispatch"}
}

// Wanted reports whether an event with this action can lead to a job.
func Wanted(event, action string) bool {
	switch event {
	case "issues":
		return action == "labeled"
	case "pull_request":
		return slices.Contains([]string{"opened", "synchronize", "reopened"}, action)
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
	Sender       struct{ Login string }
	Repository   struct {
		ID            int64
		FullName      string `json:"full_name"`
		DefaultBranch string `json:"default_branch"`
	}

	Label struct{ Name string }
	Issue struct {
		Number             int
		Title, Body, State string
	}
	PullRequest struct {
		Number int
		Base   struct{ Ref string }
	} `json:"pull_request"`
	Ref           string
	Deleted       bool
	ClientPayload json.RawMessage `json:"client_payload"`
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
		// Any others are background jobs, which may be repeated.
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
	if name == "push" {
		if p.Deleted || p.Ref != "refs/heads/"+p.Repository.DefaultBranch {
			return nil, nil
		}
		return []queue.Event{task.ForRepo(task.Push, p.Repository.DefaultBranch, job), task.ForRepo(task.Index, "", job)}, nil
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
	case name == "pull_request" && (known.HasApps || known.Commit == ""):
		job.Number = p.PullRequest.Number
		job.Base = p.PullRequest.Base.Ref
		return []queue.Event{task.ForRepo(task.Check, fmt.Sprint("#", job.Number), job)}, nil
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

// dispatched ignores a payload that tells of no stuck app, whatever its shape.
func dispatched(job task.Payload, clientPayload []byte) []queue.Event {
	if checkValues(clientPayload) != nil {
		return nil
	}
	alerts, _ := evidence.Alerts(clientPayload)
	for _, alert := range alerts {
		if !alert.Resolved {
			job.Evidence = append(job.Evidence, alert.Evidence)
		}
	}
	if len(job.Evidence) == 0 {
		return nil
	}
	return []queue.Event{task.ForRepo(task.Dispatch, task.AppSubject(job.Evidence[0]), job)}
}
