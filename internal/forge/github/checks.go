package github

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"strings"

	gogithub "github.com/google/go-github/v62/github"

	"github.com/syncmend/syncmend/internal/forge"
	"github.com/syncmend/syncmend/internal/text"
)

// GitHub's limits on a check run.
const (
	annotationsPerCall = 50
	maxAnnotationTitle = 255
	maxAnnotationText  = 64_000
)

var _ forge.Checks = (*Client)(nil)

// ReportCheck implements forge.Checks. GitHub appends annotations, so no call is retried blindly: the run is completed
// by its last call, and the next attempt goes on from as many annotations as have arrived.
func (c *Client) ReportCheck(ctx context.Context, run forge.CheckRun) error {
	content := contentDigest(run)
	newest, err := c.newestCheckRun(ctx, run)
	if err != nil {
		return err
	}
	var id int64
	pending := run.Annotations
	if strings.HasPrefix(newest.GetExternalID(), content+run.Attempt) {
		if newest.GetStatus() == "completed" {
			return nil
		}
		id = newest.GetID()
		pending = pending[min(newest.GetOutput().GetAnnotationsCount(), len(pending)):]
	}
	once := context.WithValue(ctx, notRepeatable{}, true)
	for {
		batch := pending[:min(len(pending), annotationsPerCall)]
		pending = pending[len(batch):]
		change := gogithub.UpdateCheckRunOptions{Name: run.Name, Status: new("in_progress"), Output: outputOf(run, batch)}
		if len(pending) == 0 {
			change.Status = new("completed")
			change.Conclusion = new(string(run.Conclusion))
		}
		var saved *gogithub.CheckRun
		if id != 0 {
			saved, _, err = c.api.Checks.UpdateCheckRun(once, c.owner, c.name, id, change)
		} else {
			saved, _, err = c.api.Checks.CreateCheckRun(once, c.owner, c.name, gogithub.CreateCheckRunOptions{
				Name: run.Name, HeadSHA: run.Commit, ExternalID: new(content + run.Attempt),
				Status: change.Status, Conclusion: change.Conclusion, Output: change.Output,
			})
		}
		if err != nil || len(pending) == 0 {
			return Failed("report the check", err)
		}
		id = saved.GetID()
	}
}

// contentDigest leaves out the summary, whose links change with each trial merge.
func contentDigest(run forge.CheckRun) string {
	data, _ := json.Marshal([]any{run.Conclusion, run.Title, run.Annotations}) // plain data can't fail
	sum := sha256.Sum256(data)
	return fmt.Sprintf("syncmend %x ", sum[:8])
}

// newestCheckRun returns nil if the commit has none of ours. A workflow's job may have the same name.
func (c *Client) newestCheckRun(ctx context.Context, run forge.CheckRun) (*gogithub.CheckRun, error) {
	all, err := allPages(func(page gogithub.ListOptions) ([]*gogithub.CheckRun, *gogithub.Response, error) {
		filter := &gogithub.ListCheckRunsOptions{CheckName: &run.Name, Filter: new("all"), ListOptions: page}
		list, response, err := c.api.Checks.ListCheckRunsForRef(ctx, c.owner, c.name, run.Commit, filter)
		if err != nil {
			return nil, nil, err
		}
		return list.CheckRuns, response, nil
	})
	var newest *gogithub.CheckRun
	for _, found := range all {
		if found.GetApp().GetSlug()+"[bot]" == c.login && found.GetID() > newest.GetID() {
			newest = found
		}
	}
	return newest, Failed("list the checks of "+run.Commit, err)
}

func outputOf(run forge.CheckRun, annotations []forge.Annotation) *gogithub.CheckRunOutput {
	output := &gogithub.CheckRunOutput{Title: &run.Title, Summary: &run.Summary}
	for _, annotation := range annotations {
		output.Annotations = append(output.Annotations, &gogithub.CheckRunAnnotation{
			Path: &annotation.Path, StartLine: &annotation.Line, EndLine: &annotation.Line,
			AnnotationLevel: new("failure"),
			Title:           new(text.Shorten(annotation.Title, maxAnnotationTitle)),
			Message:         new(text.Shorten(annotation.Message, maxAnnotationText)),
		})
	}
	return output
}
