package incident

import (
	"context"
	"errors"
	"fmt"

	"github.com/syncmend/syncmend/internal/forge"
)

// ErrNoBase marks the failure to diagnose the commit that a change is compared with.
var ErrNoBase = errors.New("there is nothing to compare with, since the base can't be read")

// Change is what a check looks at: a pull request, or a group of them in a merge queue.
type Change struct {
	// Number is 0 for a merge group.
	Number int
	// Branch is the one that the change goes into.
	Branch string
	// Head is the commit that gets the result. After is that commit merged into Before, or else Head itself.
	Head, Before, After string
	// Attempt, unless empty, names a person's request to check again.
	Attempt string
}

// ChangeOf returns what a pull request would make of its base branch. The forge merges in the background, and until it
// has, settled is false and the change is the best that is known.
func ChangeOf(ctx context.Context, history forge.History, pull forge.Pull) (change Change, settled bool, err error) {
	change = Change{Number: pull.Number, Branch: pull.Base, Head: pull.Head, After: pull.Head}
	base, err := history.Head(ctx, pull.Base)
	if err != nil {
		return change, false, err
	}
	if pull.MergeCommit != "" && !pull.Conflicts {
		parents, err := history.Parents(ctx, pull.MergeCommit)
		if err != nil {
			return change, false, err
		}
		if len(parents) == 2 && parents[1] == pull.Head {
			change.Before = parents[0]
			change.After = pull.MergeCommit
			return change, change.Before == base, nil
		}
	}
	change.Before, err = history.MergeBase(ctx, base, pull.Head)
	return change, pull.Conflicts, err
}

// CheckChange diagnoses both sides of a change with Bot.At, and goes on as Check does. The result is never nil.
func (b Bot) CheckChange(ctx context.Context, change Change) (*CheckResult, error) {
	query := Query{OneBranch: true}
	before, baseErr := b.At(change.Branch, change.Before)(ctx, Query{OneBranch: true, AsBase: true})
	if baseErr == nil {
		query.Base = before.Immutable
	}
	after, err := b.At(change.Branch, change.After)(ctx, query)
	if err != nil {
		return &CheckResult{}, err
	}
	if baseErr != nil {
		return &CheckResult{}, fmt.Errorf("%w: %w", ErrNoBase, baseErr)
	}
	return b.Check(ctx, change, before.Report, after.Report)
}
