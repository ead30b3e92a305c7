package github

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/syncmend/syncmend/internal/forge"
)

// The trailers are a stored format: see docs/pull-requests.md.
const trailerFormat = "Syncmend-Patch: %s\nSyncmend-Seal: %s\n"

var trailers = regexp.MustCompile(`(?m)^Syncmend-Patch: (\w+)\nSyncmend-Seal: (\w+)$`)

// seal is a digest of a commit's tree and parents. Any push by a person, even an amend, leaves a tip whose message
// has no seal or the wrong one.
func seal(tree string, parents []string) string {
	sum := sha256.Sum256([]byte(tree + "\x00" + strings.Join(parents, " ")))
	return fmt.Sprintf("%x", sum[:8])
}

// Tip implements forge.Branches.
func (c *Client) Tip(ctx context.Context, branch string) (forge.Tip, error) {
	tip := forge.Tip{Branch: branch}
	sha, err := c.Head(ctx, branch)
	if errors.Is(err, forge.ErrNotFound) {
		return tip, nil
	} else if err != nil {
		return tip, err
	}
	commit, err := c.readCommit(ctx, sha)
	if err != nil {
		return tip, err
	}
	tip.SHA = sha
	match := trailers.FindStringSubmatch(commit.Message)
	tip.Ours = match != nil && len(commit.Parents) > 0 && match[2] == seal(commit.Tree, commit.Parents)
	if tip.Ours {
		tip.Patch = match[1]
		tip.Base = commit.Parents[len(commit.Parents)-1]
	}
	return tip, nil
}

// Push implements forge.Branches.
func (c *Client) Push(ctx context.Context, expected forge.Tip, commit forge.Commit) error {
	if expected.TakenOver() {
		return fmt.Errorf("can't push to the branch %s: a person has pushed to it", expected.Branch)
	}
	base, err := c.readCommit(ctx, commit.Base)
	if err != nil {
		return err
	}
	tree, err := c.createTree(ctx, base.Tree, commit.Files)
	if err != nil {
		return err
	}
	commitOn := func(parents ...string) (string, error) {
		message := commit.Message + "\n\n" + fmt.Sprintf(trailerFormat, commit.Patch, seal(tree, parents))
		made, err := c.createCommit(ctx, gitCommit{Tree: tree, Parents: parents, Message: message})
		if err == nil && commit.SignOff {
			// The trailer must name the author, whom GitHub chooses. A first commit, which stays on no branch, tells who.
			made.Message += "Signed-off-by: " + made.Author + "\n"
			made, err = c.createCommit(ctx, made)
		}
		return made.SHA, err
	}
	single, err := commitOn(commit.Base)
	if err != nil {
		return err
	}
	if expected.SHA == "" {
		err := c.createBranch(ctx, expected.Branch, single)
		if errors.Is(err, forge.ErrExists) {
			return fmt.Errorf("%w: %w", forge.ErrMoved, err)
		}
		return err
	}
	// GitHub has no force-with-lease. A fast-forward to a merge with the same files stands in for the lease: it fails
	// if a person has pushed, and makes git refuse any later push of theirs that builds on the old tip.
	merge, err := commitOn(expected.SHA, commit.Base)
	if err != nil {
		return err
	}
	if err := c.fastForward(ctx, expected.Branch, merge); err != nil {
		return err
	}
	// The branch is right as it is. If a rule forbids the reset, it only keeps a longer history.
	_ = c.reset(ctx, expected.Branch, single)
	return nil
}
