package diagnose

import (
	"fmt"
	"slices"
	"strings"

	"github.com/syncmend/syncmend/internal/analysis/rules"
	"github.com/syncmend/syncmend/internal/kube"
	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/text/escape"
)

// fromStatus explains an app for which no error text names a cause. An alert alone proves little, since most stuck
// apps have no ordering fault: only what blocks, or latches on a visible provider, is enough for a patch.
func (q *inquiry) fromStatus(vague []model.Symptom) []explanation {
	if gap := q.brokenGap(); gap != nil && q.evidence.Sync != "OutOfSync" && q.evidence.Sync != "Synced" {
		finding := q.plain(model.Other, model.NotOrdering, "render", "this is not an ordering fault: the app doesn't render: "+gap.Reason,
			"Mend that file. Until then Argo CD can't compare the app, and shows its sync status as Unknown.")
		if gap.Location.File != "" {
			finding.Location = gap.Location
		}
		return []explanation{{finding, shown, false}}
	}
	candidates := slices.Concat(q.fitting(len(vague) > 0), q.outsideSuspects())
	slices.SortStableFunc(candidates, func(a, b explanation) int { return int(b.weight - a.weight) })
	if len(candidates) > 0 && candidates[0].weight >= providerBlocks {
		return candidates
	}
	for _, symptom := range vague {
		// A doubtful need of the very object that failed is a better guess than none.
		if at := slices.IndexFunc(candidates, func(e explanation) bool {
			return e.weight == doubtful && symptom.Subject.Name != "" && e.Fault.Waiting != nil && names(symptom.Subject, e.Fault.Waiting.Ref)
		}); at >= 0 {
			return []explanation{q.likeliest(slices.Concat(candidates[at:at+1], candidates[:at], candidates[at+1:]), vague)}
		}
		if found, ok := q.fromVagueSymptom(symptom); ok {
			return []explanation{found}
		}
	}
	if found, ok := q.fromFinishedSync(); ok {
		return []explanation{found}
	}
	if len(candidates) > 0 && candidates[0].patchable {
		mentionOtherRaces(candidates)
		return candidates[:1]
	}
	return []explanation{q.likeliest(candidates, vague)}
}

// mentionOtherRaces widens the first race's message, because a bare alert doesn't say which of an app's races was lost.
func mentionOtherRaces(candidates []explanation) {
	var providers []string
	for _, other := range candidates[1:] {
		if other.weight == latching && other.Provider != "" {
			providers = append(providers, other.Provider)
		}
	}
	if len(providers) > 0 {
		candidates[0].Message += "; it also races with " + strings.Join(providers, ", ")
	}
}

// fitting weighs the boot's findings that would give the reported status.
func (q *inquiry) fitting(hasSymptoms bool) []explanation {
	var found []explanation
	for _, finding := range q.findings {
		fault, own := finding.Fault, finding.Fault.App == q.app
		if fault.Outranked || !fits(fault, q.evidence) {
			continue
		}
		e := explanation{Finding: finding, patchable: true}
		switch {
		case isDoubtful(fault) && fault.Verdict != model.Blocks:
			continue
		case isDoubtful(fault):
			e.weight, e.patchable = doubtful, false
		case fault.Verdict != model.Heals && !own && !q.isHeldBy(fault):
			e.weight, e.patchable = providerMayBlock, false
		case fault.Verdict == model.Blocks && !own:
			e.weight = providerBlocks
		case fault.Verdict == model.Blocks:
			e.weight = blocking
		case fault.Verdict == model.Heals || hasSymptoms: // a lost race would have left its own error
			e.weight, e.patchable = healing, false
		case firstFailure(fault) == model.AtValidation && q.evidence.Health == "":
			e.weight, e.patchable = mayLatch, false
		case own:
			e.weight = latching
		default:
			e.weight = providerLatches
		}
		found = append(found, e)
	}
	// Of several races, the first that the sync would lose.
	slices.SortStableFunc(found, func(a, b explanation) int { return int(firstFailure(a.Fault) - firstFailure(b.Fault)) })
	if slices.ContainsFunc(found, func(e explanation) bool { return e.weight == mayLatch && e.Fault.App == q.app }) {
		for i, e := range found {
			if e.weight == latching { // validation comes first, so a later race is no better a guess
				found[i].weight, found[i].patchable = mayLatch, false
			}
		}
	}
	return found
}

// isHeldBy reports whether another app's fault must hold this one, as it does a parent or a later RollingSync step.
// A mere consumer may be on a cluster where the provider has long been running, unless it has never synced.
func (q *inquiry) isHeldBy(fault *model.BrokenOrder) bool {
	partOfIt := anyHop(fault, func(w model.Wait) bool { return w.Waiter != nil && w.Waiter.App == q.app })
	rolling := q.app.Set != nil && q.app.Set.Steps > 0 && q.app.Set == fault.App.Set
	return partOfIt || rolling || fault.App.Within(q.app) || q.evidence.Health == "Missing"
}

func firstFailure(fault *model.BrokenOrder) model.FailurePoint {
	if need := fault.Last().Need; need != nil {
		return need.WouldFailAt()
	}
	return model.AtApply
}

// outsideSuspects are the needs that were assumed to be met from outside the repo, and whose lack would give this status.
func (q *inquiry) outsideSuspects() []explanation {
	var found []explanation
	seen := map[kube.Ref]bool{}
	for _, wait := range q.waits() {
		need := wait.Need
		if len(need.Providers) > 0 || need.Given || need.FailsAt == model.Soft || seen[need.Target] {
			continue
		}
		seen[need.Target] = true
		finding := q.named(model.BrokenOrder{Mechanism: model.Absent, Verdict: model.Unknown, Chain: []model.Wait{wait}})
		if fits(finding.Fault, q.evidence) || need.FailsAt == model.AtReadiness && q.evidence.Sync == "Synced" {
			found = append(found, explanation{finding, q.weighOutside(need), false})
		}
	}
	return found
}

// weighOutside suspects a need more where the repo provides the like of it for most other apps.
func (q *inquiry) weighOutside(need *model.Need) weight {
	if need.External != "" || need.Kind != model.NeedProject && need.Kind != model.NeedNamespace {
		if need.Kind == model.NeedCRD {
			return outsideKind
		}
		return unexplained
	}
	provided := map[kube.Ref]bool{}
	for _, app := range q.graph.World.Apps {
		other := inquiry{graph: q.graph, app: app}
		for _, wait := range other.waits() {
			if wait.Need.Kind == need.Kind && wait.Need.Target != need.Target && (need.Kind == model.NeedProject || !wait.Need.Given) {
				provided[wait.Need.Target] = !wait.Need.Assumed()
			}
		}
	}
	declared := 0
	for _, ok := range provided {
		if ok {
			declared++
		}
	}
	switch lacking := len(provided) - declared; {
	case need.Kind == model.NeedProject && declared > lacking, declared >= 10*(lacking+1):
		return forgotten
	case need.Kind == model.NeedNamespace && (declared > lacking || len(provided) == 0):
		return outsideNamespace
	}
	return unexplained
}

// maxSuspects bounds the list in the advice.
const maxSuspects = 5

// likeliest offers the best guess as a guess, with the other suspects and what would settle it.
func (q *inquiry) likeliest(candidates []explanation, vague []model.Symptom) explanation {
	best := explanation{Finding: q.plain(model.Other, model.Unknown, "unexplained", q.unexplainedMessage(), "")}
	if len(candidates) > 0 && candidates[0].weight > unexplained {
		guess := *candidates[0].Finding
		if isDoubtful(guess.Fault) {
			guess.Verdict = model.Unknown
		}
		best, candidates = explanation{Finding: &guess, weight: candidates[0].weight}, candidates[1:]
	}
	var text []string
	if best.Fault != nil {
		text = append(text, "This is the likeliest cause, and the evidence doesn't prove it.")
	}
	for _, symptom := range vague {
		observe(best.Finding, symptom)
		best.Basis = model.Inferred
		if symptom.Advice != "" && !slices.Contains(text, symptom.Advice) {
			text = append(text, symptom.Advice)
		}
	}
	if suspects := q.listed(candidates); len(suspects) > 0 {
		text = append(text, "Other suspects: "+strings.Join(suspects, "; ")+".")
	}
	best.Fix = advice(strings.Join(append(text, q.whatWouldSettleIt()), " "))
	return best
}

func (q *inquiry) unexplainedMessage() string {
	status := strings.Trim(string(q.evidence.Sync)+"/"+string(q.evidence.Health), "/")
	if status == "" {
		status = "stuck"
	}
	if q.app.Rendered == model.NotRendered || q.app.Rendered == model.Partial {
		return fmt.Sprintf("%s is %s, and the part of it that could be rendered shows no ordering fault that would do that", q.app.Name, status)
	}
	return fmt.Sprintf("%s is %s, and the repo shows no ordering fault that would do that", q.app.Name, status)
}

func (q *inquiry) listed(candidates []explanation) []string {
	var suspects []string
	for _, gap := range q.app.Gaps {
		if !gap.Covered {
			suspects = append(suspects, "what wasn't rendered ("+gap.Reason+")")
			break
		}
	}
	for _, candidate := range candidates {
		last := candidate.Fault.Last()
		switch {
		case last.Need == nil:
			suspects = append(suspects, candidate.Message)
		case last.Provider == nil:
			suspects = append(suspects, rules.Wanted(last)+", which comes from outside the repo")
		default:
			suspects = append(suspects, rules.Wanted(last)+", from app "+last.Provider.App.Name)
		}
	}
	if len(suspects) > maxSuspects {
		return append(suspects[:maxSuspects], fmt.Sprintf("and %d more", len(suspects)-maxSuspects))
	}
	return suspects
}

func (q *inquiry) whatWouldSettleIt() string {
	if q.evidence.Detailed || len(q.evidence.Symptoms) > 0 {
		return "The events of its pods would settle it: run with --live, or give the output of " + q.eventsCommand()
	}
	return "The sync's own error would settle it: kubectl get application " + escape.Shell(q.app.Name) + " -n argocd -o json | syncmend fix --evidence -"
}
