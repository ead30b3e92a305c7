package task

import (
	"encoding/json"
	"fmt"
	"strconv"
	"time"

	"github.com/syncmend/syncmend/internal/argo"
	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/server/queue"
)

// The kinds of job. They are stored, and shown in metrics and lists.
const (
	Alert    = "alert"    // an app is stuck, in a repo that is yet to be found
	Issue    = "issue"    // an issue was labelled
	Dispatch = "dispatch" // a repository_dispatch
	Push     = "push"     // a branch moved or one of our pull requests closed, so the others may be stale
	Check    = "check"    // a pull request changed

	MergeGroup = "merge-group" // a merge queue asks for a check
	Rerun      = "rerun"       // a person asks for a commit's check again
	Command    = "command"     // a comment holds a command
	Follow     = "follow"      // an app that has a pull request is Synced and Healthy

	Index     = "index"     // list the apps of a repo
	Discover  = "discover"  // list the installed repos
	Redeliver = "redeliver" // ask for the webhooks that were missed
	Poll      = "poll"      // ask Argo CD what is stuck
	Watch     = "watch"     // ask Argo CD about the apps that have a pull request
)

// version counts the changes to Payload that an older server would misread.
const version = 1

// Repo is a repository that the App is installed on. Name is its owner/name when it was last seen.
type Repo struct {
	ID           int64  `json:"id,omitempty"`
	Installation int64  `json:"installation,omitempty"`
	Name         string `json:"name"`
}

// Lane keeps the jobs of one repository from running at once.
func (r Repo) Lane() string { return "repo:" + strconv.FormatInt(r.ID, 10) }

// Payload is what a job needs to know. Each kind uses some of the fields.
type Payload struct {
	Version int `json:"version"`
	// Repo is, for an alert, only the name that its sender gave, if any.
	Repo Repo `json:"repo,omitzero"`
	// Number is an issue's or a pull request's.
	Number int `json:"number,omitempty"`
	// Base is the branch that a change goes into. For a push it is empty if that is the default branch.
	Base string `json:"base,omitempty"`
	// Head is the commit to check, and Before the one that a merge group is built on.
	Head   string `json:"head,omitempty"`
	Before string `json:"before,omitempty"`
	// Command is the word that Sender wrote in the comment, which is on a pull request if OnPull is set.
	Command string `json:"command,omitempty"`
	Comment int64  `json:"comment,omitempty"`
	OnPull  bool   `json:"onPull,omitempty"`
	// Label is the one that Sender gave an issue.
	Label    string           `json:"label,omitempty"`
	Sender   string           `json:"sender,omitempty"`
	Evidence []model.Evidence `json:"evidence,omitempty"`
	// Pushed is the time of the repo's last push, as discovery saw it.
	Pushed time.Time `json:"pushed,omitzero"`
}

// Decode reads a stored payload.
func Decode(data []byte) (Payload, error) {
	var p Payload
	if err := json.Unmarshal(data, &p); err != nil {
		return p, fmt.Errorf("can't read the stored job: %w", err)
	}
	if p.Version > version {
		return p, fmt.Errorf("the job has format %d, and this syncmend knows only up to %d", p.Version, version)
	}
	return p, nil
}

func (p Payload) encode() json.RawMessage {
	p.Version = version
	data, _ := json.Marshal(p) // plain data can't fail
	return data
}

// ForRepo asks for a job on p.Repo. Events merge if they differ in nothing but an issue's text.
// The sender counts, so that someone with no write access can't displace the request of someone with it.
func ForRepo(kind, subject string, p Payload) queue.Event {
	key := p
	key.Repo.Name = ""
	key.Pushed = time.Time{}
	if kind == Issue {
		key.Evidence = nil
	}
	return queue.Event{
		Kind: kind, Key: string(key.encode()), Lane: p.Repo.Lane(), Repo: p.Repo.Name, Subject: subject,
		Payload: p.encode(), Background: kind == Index,
	}
}

// Background asks for a job that belongs to no repo. Two of one kind never run at once.
func Background(kind string) queue.Event {
	return queue.Event{Kind: kind, Lane: kind, Payload: Payload{}.encode(), Background: true}
}

// AppSubject names the app of some evidence, as far as that tells it from others.
func AppSubject(e model.Evidence) string {
	if e.App == "" {
		return e.Text
	}
	if e.Cluster == "" || argo.IsInCluster(e.Cluster) {
		return e.App
	}
	return e.App + " on " + e.Cluster
}
