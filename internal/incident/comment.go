package incident

import (
	"context"
	"errors"
	"strings"

	"github.com/syncmend/syncmend/internal/forge"
)

// The kinds of comment. A conversation has at most one of each.
const (
	issueComment = "issue"
	noteComment  = "note"
	checkComment = "check"
)

// comment is our one comment of a kind on an issue or a pull request.
type comment struct {
	number int
	kind   string
	// stableText changes only when the comment is worth an edit: not with the commit, nor with a model's wording.
	stableText string
	body       func() string
	// editOnly is set for a text that is worth no new comment.
	editOnly bool
}

func (r *run) post(ctx context.Context, c comment) error {
	if r.DryRun {
		return nil
	}
	if r.Folder != "" {
		c.kind += "-" + digest(r.Folder)[:6]
	}
	firstLine := commentMarker(c.kind) + "digest=" + digest(c.stableText) + " -->"
	ours, err := r.ownComments(ctx, c)
	if err == nil && len(ours) == 0 && !c.editOnly {
		if err = r.Forge.CreateComment(ctx, c.number, firstLine+"\n"+c.body()); err == nil {
			// Another run may have commented at the same moment.
			ours, err = r.ownComments(ctx, c)
		}
	}
	if err != nil || len(ours) == 0 {
		return err
	}
	for _, duplicate := range ours[1:] {
		if err := r.Forge.DeleteComment(ctx, duplicate.ID); err != nil {
			return err
		}
	}
	if strings.HasPrefix(ours[0].Body, firstLine) {
		return nil
	}
	return r.Forge.EditComment(ctx, ours[0].ID, firstLine+"\n"+c.body())
}

func (r *run) ownComments(ctx context.Context, c comment) ([]forge.Comment, error) {
	all, err := r.Forge.Comments(ctx, c.number)
	if err != nil {
		return nil, err
	}
	var ours []forge.Comment
	for _, found := range all {
		if !strings.HasPrefix(found.Body, commentMarker(c.kind)) {
			continue
		}
		if self, err := r.isSelf(found.Author); err != nil {
			return nil, err
		} else if self {
			ours = append(ours, found)
		}
	}
	return ours, nil
}

// note keeps our one comment on a pull request of ours.
func (r *run) note(ctx context.Context, pull ownPull, write func(*page)) error {
	page := r.newPage(r.Commit)
	write(page)
	note := comment{number: pull.Number, kind: noteComment, stableText: page.String(), body: page.String}
	return r.warnIfClosed(pull.Number, r.post(ctx, note))
}

// warnIfClosed turns the failure to comment on a deleted or locked conversation into a warning.
func (r *run) warnIfClosed(number int, err error) error {
	switch {
	case errors.Is(err, forge.ErrLocked):
		r.warn("#%d is locked, so syncmend could not comment on it.", number)
	case errors.Is(err, forge.ErrNotFound):
		r.warn("#%d was deleted or moved, so syncmend could not comment on it.", number)
	default:
		return err
	}
	return nil
}
