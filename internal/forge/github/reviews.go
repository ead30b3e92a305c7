package github

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	gogithub "github.com/google/go-github/v62/github"

	"github.com/syncmend/syncmend/internal/forge"
)

var hunkHeader = regexp.MustCompile(`(?m)^@@ -\S+ \+(\d+)(?:,(\d+))? @@`)

// RequestReview implements forge.Reviews.
func (c *Client) RequestReview(ctx context.Context, number int, reviewers []string) error {
	var request gogithub.ReviewersRequest
	for _, reviewer := range reviewers {
		if _, team, isTeam := strings.Cut(reviewer, "/"); isTeam {
			request.TeamReviewers = append(request.TeamReviewers, team)
		} else {
			request.Reviewers = append(request.Reviewers, reviewer)
		}
	}
	_, _, err := c.api.PullRequests.RequestReviewers(ctx, c.owner, c.name, number, request)
	return Failed("ask "+strings.Join(reviewers, ", ")+" for a review", err)
}

// Hunks implements forge.Reviews. A file whose diff is too large for GitHub to show has none.
func (c *Client) Hunks(ctx context.Context, number int) (map[string][]forge.Lines, error) {
	files, err := allPages(func(page gogithub.ListOptions) ([]*gogithub.CommitFile, *gogithub.Response, error) {
		return c.api.PullRequests.ListFiles(ctx, c.owner, c.name, number, &page)
	})
	hunks := map[string][]forge.Lines{}
	for _, file := range files {
		name := file.GetFilename()
		for _, header := range hunkHeader.FindAllStringSubmatch(file.GetPatch(), -1) {
			first, _ := strconv.Atoi(header[1])
			count, _ := strconv.Atoi(cmp.Or(header[2], "1"))
			hunks[name] = append(hunks[name], forge.Lines{First: first, Last: first + count - 1})
		}
	}
	return hunks, Failed(fmt.Sprintf("list the files of #%d", number), err)
}

// Reviews implements forge.Reviews.
func (c *Client) Reviews(ctx context.Context, number int) ([]forge.Comment, error) {
	all, err := allPages(func(page gogithub.ListOptions) ([]*gogithub.PullRequestReview, *gogithub.Response, error) {
		return c.api.PullRequests.ListReviews(ctx, c.owner, c.name, number, &page)
	})
	var reviews []forge.Comment
	for _, review := range all {
		reviews = append(reviews, forge.Comment{ID: review.GetID(), Author: userOf(review.User), Body: review.GetBody()})
	}
	return reviews, Failed(fmt.Sprintf("read the reviews of #%d", number), err)
}

// CreateReview implements forge.Reviews.
func (c *Client) CreateReview(
	ctx context.Context, number int, commit, body string, comments []forge.LineComment,
) error {
	// Without an event the review would stay pending.
	review := &gogithub.PullRequestReviewRequest{CommitID: &commit, Body: &body, Event: new("COMMENT")}
	for _, comment := range comments {
		draft := &gogithub.DraftReviewComment{
			Path: &comment.Path, Body: &comment.Body, Line: &comment.Last, Side: new("RIGHT"),
		}
		if comment.First < comment.Last {
			draft.StartLine = &comment.First
			draft.StartSide = draft.Side
		}
		review.Comments = append(review.Comments, draft)
	}
	once := context.WithValue(ctx, notRepeatable{}, true)
	_, _, err := c.api.PullRequests.CreateReview(once, c.owner, c.name, number, review)
	return Failed(fmt.Sprintf("review #%d", number), err)
}
