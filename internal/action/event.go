package action

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
)

// maxEvent is the size past which GitHub sends no event.
const maxEvent = 25 << 20

// event holds the fields that we read, of any kind of event.
type event struct {
	name string

	Action        string          `json:"action"`
	Sender        account         `json:"sender"`
	Label         label           `json:"label"`
	Issue         issue           `json:"issue"`
	PullRequest   pullRequest     `json:"pull_request"`
	Comment       comment         `json:"comment"`
	MergeGroup    mergeGroup      `json:"merge_group"`
	Repository    repository      `json:"repository"`
	ClientPayload json.RawMessage `json:"client_payload"`
	Inputs        map[string]any  `json:"inputs"`
	Ref           string          `json:"ref"`
	Deleted       bool            `json:"deleted"`
}

type account struct {
	Login string `json:"login"`
	Type  string `json:"type"`
}

type label struct {
	Name string `json:"name"`
}

type issue struct {
	Number int     `json:"number"`
	State  string  `json:"state"`
	Title  string  `json:"title"`
	Body   string  `json:"body"`
	Labels []label `json:"labels"`
	// PullRequest is given if the issue is one.
	PullRequest *struct{} `json:"pull_request"`
}

type comment struct {
	ID   int64  `json:"id"`
	Body string `json:"body"`
}

type mergeGroup struct {
	HeadSHA string `json:"head_sha"`
	BaseSHA string `json:"base_sha"`
	BaseRef string `json:"base_ref"`
}

type repository struct {
	FullName      string `json:"full_name"`
	DefaultBranch string `json:"default_branch"`
}

type pullRequest struct {
	Number int       `json:"number"`
	Head   branchTip `json:"head"`
	Base   branchTip `json:"base"`
}

type branchTip struct {
	SHA  string     `json:"sha"`
	Ref  string     `json:"ref"`
	Repo repository `json:"repo"`
}

func (p pullRequest) fromFork() bool {
	return !strings.EqualFold(p.Head.Repo.FullName, p.Base.Repo.FullName)
}

func readEvent(getenv func(string) string) (event, error) {
	e := event{name: getenv("GITHUB_EVENT_NAME")}
	file, err := os.Open(getenv("GITHUB_EVENT_PATH"))
	if err != nil {
		return e, fmt.Errorf("can't read the event in GITHUB_EVENT_PATH: %w", err)
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, maxEvent+1))
	switch {
	case err != nil:
		return e, fmt.Errorf("can't read the event in GITHUB_EVENT_PATH: %w", err)
	case len(data) > maxEvent:
		return e, e.malformed(fmt.Errorf("it is larger than the limit of %d MiB", maxEvent>>20))
	}
	if err := json.Unmarshal(data, &e); err != nil {
		return e, e.malformed(err)
	}
	switch {
	case strings.HasPrefix(e.name, "issue") && e.Issue.Number <= 0:
		return e, e.malformed(errors.New("it has no issue"))
	case strings.HasPrefix(e.name, "pull_request") && (e.PullRequest.Number <= 0 || e.PullRequest.Head.SHA == ""):
		return e, e.malformed(errors.New("it has no pull request"))
	case e.name == "merge_group" && (e.MergeGroup.HeadSHA == "" || e.MergeGroup.BaseSHA == ""):
		return e, e.malformed(errors.New("it has no merge group"))
	}
	return e, nil
}

func (e event) malformed(cause error) error {
	return fmt.Errorf("the %s event is malformed: %w", e.name, cause)
}

// input is a text that was typed into the form of a workflow_dispatch.
func (e event) input(name string) string {
	text, _ := e.Inputs[name].(string)
	return strings.TrimSpace(text)
}

// branchOf is "" for a tag or a pull request's ref.
func branchOf(ref string) string {
	if branch, ok := strings.CutPrefix(ref, "refs/heads/"); ok {
		return branch
	}
	return ""
}
