package diagnose

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/syncmend/syncmend/internal/analysis/rules"
	"github.com/syncmend/syncmend/internal/argo"
	"github.com/syncmend/syncmend/internal/kube"
	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/text"
	"github.com/syncmend/syncmend/internal/text/redact"
)

// maxSuspects bounds the list in the advice.
const maxSuspects = 5

// maxReason bounds a health message inside a sentence.
const maxReason = 200

// outsideSuspects are the needs that were taken to be met from outside the repo, and
// whose lack would give this status.
func (q *inquiry) outsideSuspects() []candidate {
	var found []candidate
	seen := map[kube.Ref]bool{}
	for _, wait := range q.WaitsOf(q.App) {
		need := wait.Need
		if len(need.Providers) > 0 || need.Given || need.FailsAt == model.Soft || seen[need.Target] {
			continue
		}
		seen[need.Target] = true
		fault := q.BrokenOrder(model.BrokenOrder{Mechanism: model.Absent, Verdict: model.Unknown, Chain: []model.Wait{wait}})
		syncsAndStaysUnhealthy := need.FailsAt == model.AtReadiness && q.Evidence.Sync == argo.Synced &&
			q.Survives(fault.Order)
		wouldShowError := need.FailsAt < model.AtReadiness && q.showsEveryError()
		if !wouldShowError && (syncsAndStaysUnhealthy || q.fitsStatus(fault.Order)) {
			found = append(found, guess(fault, q.rankOutside(need)))
		}
	}
	return found
}

// showsEveryError reports whether a refusal would be among the symptoms. A retry can lose its error, and older versions
// give none for a failed validation.
func (q *inquiry) showsEveryError() bool {
	e := q.Evidence
	saysWhy := slices.ContainsFunc(e.Symptoms, func(s model.Symptom) bool { return s.Topic != "no-reason" })
	return e.Detailed && (saysWhy || e.Phase == argo.Terminating)
}

// rankOutside suspects a need more where the repo provides the like of it for most other apps.
func (q *inquiry) rankOutside(need *model.Need) rank {
	isProject, isNamespace := need.Kind == model.NeedProject, need.Kind == model.NeedNamespace
	if need.Kind == model.NeedCRD {
		return outsideKind
	}
	if isComparable := isProject || isNamespace; !isComparable || need.External != "" {
		return unexplained
	}
	declared, lacking := q.countOthersLike(need)
	mostAreDeclared, nearlyAllAreDeclared := declared > lacking, declared >= 10*(lacking+1)
	switch {
	case nearlyAllAreDeclared, isProject && mostAreDeclared:
		return forgotten
	case isNamespace && (mostAreDeclared || declared+lacking == 0):
		return outsideNamespace
	}
	return unexplained
}

// countOthersLike counts the other projects, or namespaces, that apps need: those in the repo, and those not.
func (q *inquiry) countOthersLike(need *model.Need) (declared, lacking int) {
	isDeclared := map[kube.Ref]bool{}
	for _, app := range q.Graph.World.Apps {
		for _, wait := range q.WaitsOf(app) {
			comesWithCluster := need.Kind == model.NeedNamespace && wait.Need.Given
			if wait.Need.Kind == need.Kind && wait.Need.Target != need.Target && !comesWithCluster {
				isDeclared[wait.Need.Target] = !wait.Need.Assumed()
			}
		}
	}
	for _, ok := range isDeclared {
		if ok {
			declared++
		}
	}
	return declared, len(isDeclared) - declared
}

// bestGuess offers the first candidate as a guess, with the other suspects and what would settle it.
func (q *inquiry) bestGuess(candidates []candidate, vague []model.Symptom) candidate {
	best := guess(q.Advised(rules.Other, model.Unknown, "unexplained", q.unexplainedMessage(vague), ""), unexplained)
	var advice []string
	if len(candidates) > 0 && candidates[0].rank > unexplained {
		fault := *candidates[0].Fault
		if isDoubtful(fault.Order) {
			fault.Verdict = model.Unknown
		}
		best = guess(&fault, candidates[0].rank)
		candidates = candidates[1:]
		advice = append(advice, "This is the likeliest cause, and the evidence doesn't prove it.")
	}
	for _, symptom := range vague {
		best.quote(symptom)
		asksForEvents := (q.Evidence.SawEvents && strings.Contains(symptom.Advice, "events")) ||
			symptom.Sign == model.SignWaiting
		if own := q.AdviceOf(symptom); own != "" && !asksForEvents && !slices.Contains(advice, own) {
			advice = append(advice, own)
		}
	}
	if suspects := q.nameSuspects(candidates); len(suspects) > 0 {
		label := "Other suspects: "
		if best.rank == unexplained {
			label = "Suspects: "
		}
		advice = append(advice, label+strings.Join(suspects, "; ")+".")
	}
	why, command := q.whatWouldSettleIt(vague)
	if q.Evidence.Phase == argo.Running && len(vague) > 0 {
		advice = append(advice, strings.TrimSpace(q.Afterwards()))
	}
	best.Advice = strings.TrimSpace(strings.Join(append(advice, why+": "+command), " "))
	best.Fault.Next = command
	if at := slices.IndexFunc(vague, q.namesOwnObject); at >= 0 && best.rank == unexplained {
		best.Fault.At = rules.NodeAnchor(q.NodeNamed(vague[at].Subject), "")
	}
	return best
}

func (q *inquiry) namesOwnObject(symptom model.Symptom) bool {
	return q.NodeNamed(symptom.Subject) != nil
}

func (q *inquiry) unexplainedMessage(vague []model.Symptom) string {
	for _, symptom := range vague {
		switch {
		case symptom.Topic == "unrecognised" && symptom.Subject.Name != "":
			return symptom.Subject.String() + " fails with: " + symptom.Text
		case symptom.Topic == "unrecognised":
			return q.App.Name + " fails with: " + symptom.Text
		}
	}
	seen := "the repo"
	if q.App.Rendered == model.NotRendered || q.App.Rendered == model.Partial {
		seen = "the part of it that could be rendered"
	}
	if state := q.stateOfObject(vague); state != "" {
		return state + ", and " + seen + " doesn't show why"
	}
	status := cmp.Or(strings.Trim(fmt.Sprintf("%s/%s", q.Evidence.Sync, q.Evidence.Health), "/"), "stuck")
	return fmt.Sprintf("%s is %s, and %s shows no ordering fault that would do that", q.App.Name, status, seen)
}

// stateOfObject words what the evidence says of the object that the app is stuck on, or is empty.
func (q *inquiry) stateOfObject(vague []model.Symptom) string {
	if q.Evidence.Phase == argo.Terminating {
		return "the sync is being terminated and hasn't ended"
	}
	for _, sign := range []model.Sign{model.SignDeadline, model.SignWaiting} {
		at := slices.IndexFunc(vague, func(s model.Symptom) bool { return s.Sign == sign && s.Subject.Name != "" })
		switch {
		case at < 0:
		case sign == model.SignWaiting:
			return "the sync waits for " + q.NameOf(vague[at].Subject)
		case vague[at].Topic == "progress-deadline":
			return q.NameOf(vague[at].Subject) + " has exceeded its progress deadline"
		case vague[at].Topic == "job-deadline":
			return q.NameOf(vague[at].Subject) + " failed by running past its activeDeadlineSeconds"
		default:
			return q.NameOf(vague[at].Subject) + " has failed"
		}
	}
	if unwell := q.Unwell(); len(unwell) > 0 {
		state := unwell[0].String() + " is " + string(unwell[0].Health)
		if unwell[0].HealthMessage != "" {
			state += " (" + text.Shorten(redact.Text(unwell[0].HealthMessage), maxReason) + ")"
		}
		return state
	}
	return ""
}

func (q *inquiry) nameSuspects(candidates []candidate) []string {
	var suspects []string
	for _, gap := range q.App.Gaps {
		if !gap.Covered {
			suspects = append(suspects, "what wasn't rendered ("+gap.Reason+")")
			break
		}
	}
	for _, c := range candidates {
		switch last := c.Fault.Order.Last(); {
		case last.Need == nil:
			suspects = append(suspects, c.Fault.Message)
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

// whatWouldSettleIt asks for the next thing that the evidence doesn't hold yet.
func (q *inquiry) whatWouldSettleIt(vague []model.Symptom) (why, command string) {
	e := q.Evidence
	named := slices.IndexFunc(vague, func(s model.Symptom) bool { return s.Subject.Name != "" })
	switch {
	case !e.Detailed && len(e.Symptoms) == 0:
		return "The sync's own error would settle it",
			argo.GetCommand(q.App.Name, q.ApplicationNamespace()) + " | syncmend fix --evidence -"
	case slices.ContainsFunc(vague, func(s model.Symptom) bool { return s.Sign == model.SignUnrecognised }):
		return "To read the error in full", q.AppCommand("get") + " --show-operation"
	case e.Phase == argo.Terminating:
		return "It waits until its running hooks are deleted. To see those", q.AppCommand("resources")
	case named >= 0 && !runsPods(vague[named].Subject):
		return "The object's own status would settle it", q.DescribeCommand(vague[named].Subject)
	case named < 0 && e.Sync == argo.OutOfSync && e.Health == argo.Healthy:
		return "What differs would settle it", q.AppCommand("diff")
	case e.SawEvents:
		return "The pods and events that were given name no cause. Their logs may", q.AppCommand("logs")
	}
	return "Its pods and their events would settle it. Run with --live, or add as evidence the output of",
		q.eventsCommand()
}

func runsPods(ref kube.Ref) bool { return kube.PodSpecPath(ref.GroupKind()) != nil }
