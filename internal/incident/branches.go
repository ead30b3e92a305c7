package incident

import (
	"context"
	"errors"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/syncmend/syncmend/internal/forge"
	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/repo/remote"
	"github.com/syncmend/syncmend/internal/source/giturl"
)

var (
	branchLike      = regexp.MustCompile(`^\w[\w./@+-]*$`)
	commitOrRelease = regexp.MustCompile(`^([0-9a-f]{40}|v?\d+\.\d+\.\d+.*|refs/tags/.*)$`)
)

// reachesOtherBranches reports whether this run sends fixes to the branches that apps track.
func (r *run) reachesOtherBranches() bool { return r.At != nil && r.Base == r.repo.DefaultBranch }

// canWorkOn reports whether on can give a run for a branch.
func (r *run) canWorkOn(branch string) bool { return r.At != nil || branch == r.Base }

// on returns a run on the head of a branch, which adds to the same result.
func (r *run) on(ctx context.Context, branch string) (*run, error) {
	if branch == r.Base {
		return r, nil
	}
	head, err := r.Forge.Head(ctx, branch)
	if err != nil {
		return nil, err
	}
	other := *r
	other.Base = branch
	other.Commit = head
	other.head = head
	other.Worktree = ""
	other.Diagnose = r.At(branch, head)
	other.diagnoses = map[string]*Diagnosis{}
	other.tracked = branch != r.repo.DefaultBranch
	return &other, nil
}

// branchOf turns a targetRevision into a branch's name.
func (r *run) branchOf(revision string) string {
	if name := remote.BranchName(revision); name != "HEAD" {
		return name
	}
	return r.repo.DefaultBranch
}

// deliverToBranches diagnoses the trigger and delivers each fix to the branch from which it reaches its app.
// It returns the diagnosis that tells most.
func (r *run) deliverToBranches(ctx context.Context, trigger Trigger) (*Diagnosis, error) {
	diagnosis, err := r.diagnose(ctx, trigger.Query)
	if err != nil {
		return nil, err
	}
	rest, elsewhere, err := r.splitByBranch(ctx, trigger, diagnosis)
	if err != nil {
		return nil, err
	}
	if len(elsewhere) > 0 {
		diagnosis = &Diagnosis{}
	}
	if len(elsewhere) > 0 && model.AnyStuck(rest.Evidence) {
		if diagnosis, err = r.diagnose(ctx, rest.Query); err != nil {
			return nil, err
		}
	}
	r.show(diagnosis)
	if err := r.deliver(ctx, rest, diagnosis, diagnosis.findings()); err != nil {
		return nil, err
	}
	for _, branch := range r.branchesToPatch(diagnosis) {
		if err := r.patchOn(ctx, branch, rest, diagnosis); err != nil {
			return nil, err
		}
	}
	for _, branch := range slices.Sorted(maps.Keys(elsewhere)) {
		other, found, err := r.diagnoseOn(ctx, branch, elsewhere[branch].Query)
		if err != nil {
			return nil, err
		}
		if diagnosis.Report == nil {
			diagnosis = found
			other.show(found)
		}
		if err := other.deliver(ctx, elsewhere[branch], found, found.findings()); err != nil {
			return nil, err
		}
	}
	return diagnosis, nil
}

func (r *run) show(diagnosis *Diagnosis) {
	r.result.Report = diagnosis.Report
	r.result.Unknown = diagnosis.Unknown
	r.result.OnOtherBranch = r.tracked
}

func (r *run) diagnoseOn(ctx context.Context, branch string, query Query) (*run, *Diagnosis, error) {
	other, err := r.on(ctx, branch)
	if err != nil {
		return nil, nil, err
	}
	diagnosis, err := other.diagnose(ctx, query)
	return other, diagnosis, err
}

// splitByBranch takes out the stuck apps that track another branch than their namesakes here do. Those are defined on
// that branch, as when each environment has a copy of the whole repo.
func (r *run) splitByBranch(
	ctx context.Context, trigger Trigger, diagnosis *Diagnosis,
) (rest Trigger, elsewhere map[string]Trigger, err error) {
	rest = trigger
	rest.Evidence = nil
	elsewhere = map[string]Trigger{}
	for _, e := range trigger.Evidence {
		branch := r.branchOf(e.TargetRevision)
		asDefinedHere := branch == r.Base || slices.Contains(diagnosis.Layout.Tracks[e.App], branch)
		exists := false
		if r.reachesOtherBranches() && !e.Recovered && !asDefinedHere && r.isThisRepo(e.Repo) {
			head, err := HeadOf(ctx, r.Forge, branch)
			if err != nil {
				return rest, nil, err
			}
			exists = head != ""
		}
		if !exists {
			rest.Evidence = append(rest.Evidence, e)
			continue
		}
		part := trigger
		part.Evidence = append(elsewhere[branch].Evidence, e)
		elsewhere[branch] = part
	}
	return rest, elsewhere, nil
}

// isThisRepo also holds for evidence that names no repo.
func (r *run) isThisRepo(url string) bool {
	return url == "" || strings.HasSuffix(giturl.Normalize(url), "/"+strings.ToLower(r.repo.Name))
}

// HeadOf returns the head of the branch that a targetRevision names, or "" for a tag, a commit or a range of versions.
func HeadOf(ctx context.Context, history forge.History, revision string) (string, error) {
	if !branchLike.MatchString(revision) || strings.Contains(revision, "..") || commitOrRelease.MatchString(revision) {
		return "", nil
	}
	head, err := history.Head(ctx, revision)
	if errors.Is(err, forge.ErrNotFound) {
		return "", nil
	}
	return head, err
}

// branchesToPatch lists the other branches that the findings without a patch rest on.
func (r *run) branchesToPatch(diagnosis *Diagnosis) []string {
	var branches []string
	for _, finding := range diagnosis.findings() {
		matters := finding.Cause || finding.Actionable
		if !r.reachesOtherBranches() || !matters || hasPatch(finding) {
			continue
		}
		branches = append(branches, diagnosis.Layout.Tracks[finding.App]...)
		for _, link := range finding.Chain {
			branches = append(branches, diagnosis.Layout.Tracks[link.App]...)
		}
	}
	return slices.DeleteFunc(slices.Clone(diagnosis.Layout.Branches), func(branch string) bool {
		return !slices.Contains(branches, branch)
	})
}

// patchOn delivers to a branch the patches that this one couldn't make, in place of the advice that it gave.
func (r *run) patchOn(ctx context.Context, branch string, trigger Trigger, here *Diagnosis) error {
	other, there, err := r.diagnoseOn(ctx, branch, trigger.Query)
	if err != nil {
		return err
	}
	// An id may rest on a file, which only the scanned branch gives.
	alike := func(a, b *model.Finding) bool {
		sameWords := a.App == b.App && a.Message == b.Message
		return sameWords || sameFault(a, b)
	}
	var findings []*model.Finding
	for _, finding := range there.findings() {
		patchedHere := slices.ContainsFunc(here.findings(), func(f *model.Finding) bool {
			return hasPatch(f) && alike(f, finding)
		})
		if !hasPatch(finding) || patchedHere {
			continue
		}
		findings = append(findings, finding)
		r.result.Outcomes = slices.DeleteFunc(r.result.Outcomes, func(o Outcome) bool {
			return o.State == Advised && alike(o.Finding, finding)
		})
	}
	if len(findings) > 0 && !slices.ContainsFunc(here.findings(), hasPatch) {
		other.show(there)
	}
	return other.deliver(ctx, trigger, there, findings)
}
