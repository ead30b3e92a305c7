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
	// Each step after the merge is a comment of its own, because an edit notifies nobody.
	terminateComment = "terminate"
	syncComment      = "sync"
	stuckComment     = "stuck"
	recoveredComment = "recovered"
	// earlyComment is for an app that recovered before the merge.
	earlyComment = "early"
	// replyComment is followed by the id of the comment that it answers.
	replyComment = "reply-"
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
	firstLine := r.commentMarker(c.kind) + "digest=" + digest(c.stableText) + " -->"
	ours, err := r.ownComments(ctx, c)
	if err == nil && len(ours) == 0 && !c.editOnly {
		var made forge.Comment
		if made, err = r.Forge.CreateComment(ctx, c.number, firstLine+"\n"+c.body()); err == nil {
			*r.self = account{asked: true, login: made.Author.Login}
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
	return r.ownOfKind(ctx, c.kind, all)
}

func (r *run) commentMarker(kind string) string {
	if r.Folder != "" {
		kind += "-" + digest(r.Folder)[:6]
	}
	return commentMarker(kind)
}

func (r *run) ownOfKind(ctx context.Context, kind string, all []forge.Comment) ([]forge.Comment, error) {
	var ours []forge.Comment
	for _, found := range all {
		if !strings.HasPrefix(found.Body, r.commentMarker(kind)) {
			continue
		}
		if self, err := r.isSelf(ctx, found.Author); err != nil {
			return nil, err
		} else if self {
			ours = append(ours, found)
		}
	}
	return ours, nil
}

// note keeps our one comment on a pull request of ours.
func (r *run) note(ctx context.Context, pull ownPull, write func(*page)) error {
	return r.say(ctx, pull.Number, noteComment, write)
}

// say keeps our one comment of a kind.
func (r *run) say(ctx context.Context, number int, kind string, write func(*page)) error {
	page := r.newPage(r.Commit)
	write(page)
	said := comment{number: number, kind: kind, stableText: page.String(), body: page.String}
	return r.warnIfClosed(number, r.post(ctx, said))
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
