package incident

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/syncmend/syncmend/internal/config"
	"github.com/syncmend/syncmend/internal/forge"
	"github.com/syncmend/syncmend/internal/model"
)

const (
	// DefaultLabel is the label that hands an issue to the bot.
	DefaultLabel = "argo-autofix"
	// DefaultMaxOpenPRs caps our open pull requests, since a cluster rebuild fires every alert at once.
	DefaultMaxOpenPRs = 5
)

// ErrStale means that what was diagnosed is not what the base branch holds. A run on the branch's head cures it.
var ErrStale = errors.New("the checkout differs from the base branch")

// Diagnoser answers a query from one commit.
type Diagnoser func(context.Context, Query) (*Diagnosis, error)

// Bot works on one branch of one repository.
type Bot struct {
	Forge forge.Forge
	// Base is the branch that pull requests go into. Empty means the default branch.
	Base string
	// Commit is the commit that Diagnose sees.
	Commit string
	// Worktree is given in place of Commit when Diagnose sees a folder that may hold anything.
	// Its manifests must equal those at the head of Base.
	Worktree string
	// Folder is the slash-separated path, within the repository, of the folder that Diagnose scans.
	Folder       string
	MaxOpenPRs   int
	PullRequests config.PullRequests
	// DryRun reads GitHub and changes nothing there.
	DryRun   bool
	Diagnose Diagnoser
	// At, if given, diagnoses any commit as the head of a branch. Checks of a person's pull request need it. With it, a
	// bot on the default branch sends each fix to the branch that its app tracks.
	At func(branch, commit string) Diagnoser
	// Observe, if given, makes a query of evidence that was reported earlier, with what a live source says now.
	Observe func(context.Context, []model.Evidence) Query
	// Checks, if given, gets the result of each check.
	Checks forge.Checks
	// Explain, if given, returns a model's paragraph on a finding, or "". It is asked only for a text that will be posted.
	Explain func(context.Context, *model.Finding) string
}

// State is what became of a finding or of a pull request.
type State string

// The states.
const (
	Opened    State = "opened"
	Updated   State = "updated"
	Unchanged State = "unchanged"
	Closed    State = "closed"     // the base no longer has the fault
	Declined  State = "declined"   // a person closed the pull request
	TakenOver State = "taken-over" // a person has pushed to the branch
	Capped    State = "capped"     // too many of our pull requests are open
	Refused   State = "refused"    // a setting or a permission stops the pull request
	Planned   State = "planned"    // a dry run would have made a change
	Advised   State = "advised"    // there is no patch

	Diffed      State = "diff-only"    // the patch for a person's pull request is given only as a diff
	Recovered   State = "recovered"    // the app is Synced and Healthy
	NeedsAction State = "needs-action" // the fix is merged, and a person must act on the cluster
)

// Outcome is what became of one root cause.
type Outcome struct {
	State State
	// Reason is a sentence for a person, in plain text.
	Reason string
	// Finding is nil when the base no longer has it.
	Finding *model.Finding
	// Number and URL are the pull request's. Without one, URL may be a page from which a person can open it.
	Number int
	URL    string

	// commit is the one that Finding's lines count in.
	commit string
}

// String says what happened in one line of plain text.
func (o Outcome) String() string {
	line := strings.TrimSpace(o.Reason + " " + o.URL)
	if o.Finding == nil {
		return line
	}
	return o.Finding.App + " (" + o.Finding.Rule + "): " + line
}

// Result is what a run did. It holds what was done so far also when the run ends in an error.
type Result struct {
	// Report is nil if nothing was diagnosed. Unknown then says so if that is because the repo lacks the apps.
	Report  *model.Report
	Unknown string
	// OnOtherBranch is set if Report's lines count in a branch that an app tracks, and not in the bot's own.
	OnOtherBranch bool
	Outcomes      []Outcome
	// Warnings, in plain text, tell of what went wrong without stopping the work.
	Warnings []string
	// Markdown is the whole result for a reader, as the comment has it.
	Markdown string
}

// Has reports whether an outcome is in this state.
func (r *Result) Has(state State) bool {
	return slices.ContainsFunc(r.Outcomes, func(o Outcome) bool { return o.State == state })
}

// run is one call of a Bot, with what it has read of GitHub.
type run struct {
	Bot
	repo forge.Repo
	// head is the commit that the base branch had when the run began. New commits are built on it.
	head   string
	result *Result

	self *account
	// tracked is set in a run on a branch that an app of the default branch tracks.
	tracked   bool
	trees     map[string]map[string]forge.File
	diagnoses map[string]*Diagnosis
}

func (b Bot) start(ctx context.Context, result *Result) (*run, error) {
	repo, err := b.Forge.Repo(ctx)
	if err != nil {
		return nil, err
	}
	b.Base = cmp.Or(b.Base, repo.DefaultBranch)
	b.MaxOpenPRs = cmp.Or(b.MaxOpenPRs, DefaultMaxOpenPRs)
	if b.Folder == "." {
		b.Folder = ""
	}
	head, err := b.Forge.Head(ctx, b.Base)
	if err != nil {
		return nil, err
	}
	b.Commit = cmp.Or(b.Commit, head)
	return &run{
		Bot: b, repo: repo, head: head, result: result,
		self:  &account{},
		trees: map[string]map[string]forge.File{}, diagnoses: map[string]*Diagnosis{},
	}, nil
}

// Configure takes over what a repo's settings say.
func (b *Bot) Configure(settings config.Bot) {
	b.MaxOpenPRs = settings.MaxOpenPRs
	b.PullRequests = settings.PullRequests
}

func (r *run) warn(format string, args ...any) {
	r.result.Warnings = append(r.result.Warnings, fmt.Sprintf(format, args...))
}

func (r *run) explain(ctx context.Context, finding *model.Finding) string {
	if finding.Explanation == "" && r.Explain != nil {
		finding.Explanation = r.Explain(ctx, finding)
	}
	return finding.Explanation
}

func outcomeOf(pull forge.Pull, state State, reason string) Outcome {
	return Outcome{State: state, Reason: reason, Number: pull.Number, URL: pull.URL}
}
