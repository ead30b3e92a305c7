package rehearse

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/syncmend/syncmend/internal/engine"
	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/rehearse/judge"
	"github.com/syncmend/syncmend/internal/repair"
	"github.com/syncmend/syncmend/internal/text"
)

// Fixer returns a repair.Fix that then rehearses each patch by itself, before and after. A patch that is refuted becomes
// advice. The result's After is still the scan of the tree with every patch. tools is as in Options.
func Fixer(tools string) func(context.Context, engine.Options) (*repair.Result, error) {
	return func(ctx context.Context, scan engine.Options) (*repair.Result, error) {
		return fix(ctx, Options{Options: scan, Tools: tools, Say: scan.Progress})
	}
}

func fix(ctx context.Context, opts Options) (*repair.Result, error) {
	r, err := open(opts)
	if err != nil {
		return nil, err
	}
	defer r.session.Close()
	fixed, err := repair.Fix(ctx, opts.Options)
	if err != nil {
		return nil, err
	}
	report := fixed.Before.Report
	for _, findings := range byPatch(report.Findings) {
		before, after, err := r.beforeAndAfter(ctx, fixed.Before, findings)
		if err != nil {
			return nil, fmt.Errorf("rehearse the patch for %s: %w", findings[0].App, err)
		}
		record(report, findings, before, after)
	}
	return fixed, nil
}

// byPatch groups the findings that one patch cures. No two patches edit one file.
func byPatch(findings []*model.Finding) [][]*model.Finding {
	var groups [][]*model.Finding
	for _, finding := range findings {
		if finding.Fix == nil || len(finding.Fix.Edits) == 0 {
			continue
		}
		isSame := func(group []*model.Finding) bool { return group[0].Fix.Edits[0].Path == finding.Fix.Edits[0].Path }
		if at := slices.IndexFunc(groups, isSame); at >= 0 {
			groups[at] = append(groups[at], finding)
		} else {
			groups = append(groups, []*model.Finding{finding})
		}
	}
	return groups
}

func (r *rehearser) beforeAndAfter(
	ctx context.Context, scan *engine.Result, findings []*model.Finding,
) (before, after *Result, err error) {
	lead := findings[0]
	files := map[string][]byte{}
	for _, edit := range lead.Fix.Edits {
		files[edit.Path] = edit.After
	}
	tree := scan.Tree.With(files)
	repo, err := r.session.Load(ctx, tree)
	if err != nil {
		return nil, nil, err
	}
	patched, err := r.session.Judge(tree, repo)
	if err != nil {
		return nil, nil, err
	}
	apps := []string{lead.App}
	for _, reached := range lead.Fix.Reach {
		// An app for another cluster would be left out, or would take the place of this one's.
		if reached.World == lead.World && reached.Cluster == clusterOf(scan, lead) {
			apps = append(apps, reached.App)
		}
	}
	staged := *r
	boot := func(state *engine.Result, when string) (*Result, error) {
		staged.Say = func(line string) {
			if r.Say != nil {
				r.Say("rehearsing " + lead.App + " " + when + " its patch: " + line)
			}
		}
		return staged.boot(ctx, state, lead.World, apps, absentNeeds(scan))
	}
	if before, err = boot(scan, "without"); err != nil {
		return nil, nil, err
	}
	after, err = boot(patched, "with")
	return before, after, err
}

func clusterOf(scan *engine.Result, finding *model.Finding) string {
	for _, ruling := range scan.Rulings {
		if ruling.Finding == finding {
			return ruling.Fault.App.Cluster
		}
	}
	return ""
}

// record writes into the findings of one patch what its rehearsals showed, and withholds it if they refute it.
func record(report *model.Report, findings []*model.Finding, before, after *Result) {
	refutation := refute(findings[0], before, after)
	edits := findings[0].Fix.Edits
	for _, finding := range findings {
		fix := finding.Fix
		rehearsal := &model.Rehearsal{Before: string(before.Outcome), After: string(after.Outcome), Refuted: refutation != ""}
		if refutation != "" {
			advice := fmt.Sprintf("The patch (%s) is withheld, because Argo CD %s refuted it in a rehearsal: %s.",
				fix.Summary, after.ArgoCD, refutation)
			finding.Fix = &model.Fix{State: model.Advice, Advice: advice, Rehearsal: rehearsal}
			continue
		}
		fix.Rehearsal = rehearsal
		checked, notChecked := words(finding, before, after)
		fix.Checked = slices.Concat(fix.Checked, checked)
		fix.NotChecked = slices.Concat(fix.NotChecked, notChecked)
	}
	if refutation != "" {
		report.Edits = slices.DeleteFunc(report.Edits, func(edit model.Edit) bool {
			return slices.ContainsFunc(edits, func(withheld model.Edit) bool { return withheld.Path == edit.Path })
		})
	}
}

// refute says how a patch failed. It is "" unless an app is newly stuck, or the finding's is still stuck on its fault.
func refute(finding *model.Finding, before, after *Result) string {
	if after.Outcome != judge.Stuck {
		return ""
	}
	for _, app := range after.Apps {
		earlier := before.app(app.Name)
		if !app.Settled && earlier != nil && earlier.Settled {
			return app.Name + " settles without it, and is stuck with it: " + quote(app)
		}
	}
	was := before.app(finding.App)
	is := after.app(finding.App)
	if before.Outcome != judge.Stuck || was == nil || is == nil || is.Settled || symptoms(*was) != symptoms(*is) {
		return ""
	}
	if !namesFault(symptoms(*is), finding) {
		return ""
	}
	return finding.App + " is still stuck in the same way: " + quote(*is)
}

// changing matches what differs from one run to the next in a message of Argo CD.
var changing = regexp.MustCompile(`\. Retrying attempt #.*| \(retried \d+ times\)\.?|"/[^"]*/\d+"|\b\d+(\.\d+){3}\b`)

func symptoms(app App) string {
	lines := append([]string{app.Message}, slices.Sorted(slices.Values(app.Details))...)
	return changing.ReplaceAllString(strings.Join(lines, "\n"), "")
}

// namesFault reports whether what an app is stuck on has to do with a finding, and is no other trouble of that app.
func namesFault(symptoms string, finding *model.Finding) bool {
	words := strings.FieldsFunc(symptoms, func(c rune) bool { return strings.ContainsRune(" \n\"/:,", c) })
	return slices.ContainsFunc(finding.Chain, func(link model.Link) bool {
		return slices.Contains(words, link.Name) && strings.Contains(strings.ToLower(symptoms), strings.ToLower(link.Kind))
	})
}

// quote is the same for every run that ends alike, so that a pull request's text stays as it is.
func quote(app App) string {
	words := strings.Fields(strings.ReplaceAll(symptoms(app), "\n", "; "))
	return text.Shorten(strings.Trim(strings.Join(words, " "), "; ."), 400)
}

// words tells a reviewer what the rehearsals of a patch that stands have shown, and what they haven't.
func words(finding *model.Finding, before, after *Result) (checked, notChecked []string) {
	on := "a rehearsal on real Argo CD " + after.ArgoCD
	switch {
	case after.Outcome == judge.Undecided:
		return nil, []string{"the patch on real Argo CD: the rehearsal is undecided, as " + after.Reason}
	case after.Outcome == judge.Stuck:
		stuck := after.Apps[slices.IndexFunc(after.Apps, func(app App) bool { return !app.Settled })]
		if own := after.app(finding.App); own != nil && !own.Settled {
			stuck = *own
		}
		if stuck.Name != finding.App && isStuck(before, finding.App) {
			checked = []string{fmt.Sprintf("in %s, %s is stuck without the patch and settles with it", on, finding.App)}
		}
		notChecked = []string{fmt.Sprintf("a whole boot: in %s, %s is stuck on something else: %s", on, stuck.Name, quote(stuck))}
	case before.Outcome == judge.Stuck:
		checked = []string{on + " is stuck without the patch, and converges with it"}
	case before.Outcome == judge.Converged:
		checked = []string{on + " converges with the patch"}
		notChecked = []string{"the cure: the rehearsal converges without the patch too, as this fault needs live state " +
			"or a slow provider to show"}
	default:
		checked = []string{on + " converges with the patch"}
		notChecked = []string{"the cure: the rehearsal without the patch is undecided, as " + before.Reason}
	}
	if len(after.Imitated) > 0 {
		notChecked = append(notChecked, "what the rehearsal imitated: "+strings.Join(after.Imitated, ", "))
	}
	if count := len(after.StandIns); count > 0 {
		notChecked = append(notChecked, "Argo CD's own render of "+text.Count(count, "app")+", for which ours stood in")
	}
	return checked, notChecked
}

func isStuck(result *Result, name string) bool {
	app := result.app(name)
	return result.Outcome == judge.Stuck && app != nil && !app.Settled
}
