package rules

import (
	"fmt"

	"github.com/syncmend/syncmend/internal/argo"
	"github.com/syncmend/syncmend/internal/model"
)

// listedDeadlock reads an ordering fault from the status alone, for an app that couldn't be rendered: the sync waits
// for an object that lacks what the status lists for a later step. It is nil if the status shows no such thing.
func (s *Stuck) listedDeadlock(symptom model.Symptom) *model.Fault {
	if s.App.Rendered == model.Full || symptom.Sign != model.SignNoObject {
		return nil
	}
	late, isUnapplied := unappliedIn(s.liveApp().Status, symptom.Missing)
	if !isUnapplied {
		return nil
	}
	waiter, _ := s.listed(symptom.Subject)
	fault := s.unmetOutside(symptom)
	fault.Order = nil
	fault.Chain = nil
	fault.Verdict = model.Blocks
	fault.At = model.ApplicationAnchor(s.App)
	fault.Assumptions = []string{"the app's status lists its objects rightly; its source couldn't be rendered"}
	needs := s.NameOf(symptom.Subject) + " needs " + late.String()
	const once = " To get on now, sync that object alone, which runs no hook, after you terminate the running sync"
	switch {
	case s.resultOf(symptom.Subject).HookType == "PreSync":
		fault.Rule = "hook-deadlock"
		fault.Message = needs + ", which the app applies only after it, in the Sync phase"
		fault.Effect = "the hook never completes, so the Sync phase never starts"
		fault.Advice = "Look for a value of the chart that turns the hook off, or that sets its annotations." + once
	case waiter.Name != "" && waiter.Wave < late.Wave:
		fault.Rule = "wave-deadlock"
		fault.Message = fmt.Sprintf("%s, but is in wave %d, and that only in wave %d", needs, waiter.Wave, late.Wave)
		fault.Effect = "the earlier wave never turns healthy, so the later one never starts"
		fault.Advice = "Give the two the same wave, where their source sets it." + once
	default:
		fault = s.Advised(Other, model.Unknown, symptom.Topic, needs+", which the app lists and hasn't applied", "")
		return WithStep(fault, "The last sync's result says why", s.AppCommand("get")+" --show-operation")
	}
	return WithStep(fault, fault.Advice, argo.SyncResourcesCommand(s.cliName(), late.Ref))
}

// byStatusList rewords the lack of an object in an app that couldn't be rendered. Its status lists all that it has.
func (s *Stuck) byStatusList(fault *model.Fault, symptom model.Symptom) *model.Fault {
	_, isListed := s.listed(symptom.Missing)
	isAbsence := fault.Order.Mechanism == model.Absent && symptom.Sign == model.SignNoObject
	if isAbsence && !isListed && symptom.Subject.Name != "" && len(s.liveApp().Status.Resources) > 0 {
		fault.Message = s.NameOf(symptom.Subject) + " needs " + symptom.Missing.String() + ", which doesn't exist, and " +
			"isn't among the objects that the app's status lists"
	}
	return fault
}

// suspectUnappliedAccount is for a PreSync hook that doesn't end, in an app that couldn't be rendered and whose status
// lists a ServiceAccount that doesn't exist yet.
func (s *Stuck) suspectUnappliedAccount() []Cause {
	waiting := s.textsOf("waiting-hook", "job-deadline")
	if s.App.Rendered == model.Full || len(waiting) == 0 || s.resultOf(waiting[0].Subject).HookType != "PreSync" {
		return nil
	}
	hook := waiting[0].Subject
	for _, resource := range s.liveApp().Status.Resources {
		isAbsent := resource.Health == argo.Missing ||
			(resource.Status == argo.OutOfSync && s.Evidence.Health == argo.Missing)
		if !resource.Is("", "ServiceAccount") || !isAbsent || resource.Hook || s.Evidence.SawEvents {
			continue
		}
		fault := s.Advised("hook-deadlock", model.Unknown, "unexplained", s.NameOf(hook)+" doesn't complete. If it runs as "+
			resource.String()+", which the app applies only after it, it never gets a pod", "")
		WithStep(fault, "Its events would settle it. Run with --live, or add as evidence the output of",
			s.DescribeCommand(hook))
		return []Cause{{Fault: fault, Rank: Suspected, Explains: ofTopic()}}
	}
	return nil
}

// unseenPart names a part of an app that couldn't be rendered and has no stand-in, or is empty.
func unseenPart(app *model.App) string {
	for _, gap := range app.Gaps {
		switch {
		case gap.Covered:
		case gap.Remote != nil && gap.Remote.Chart != "":
			return "chart " + gap.Remote.Chart + " of app " + app.Name
		default:
			return "a source of app " + app.Name
		}
	}
	return ""
}

// absence finishes a sentence about a need for which no provider was found. It claims no more than was seen.
func (o Order) absence() string {
	if own := unseenPart(o.App); own != "" {
		return ", which may be in " + own + " that couldn't be rendered, or come from outside the repo"
	}
	for _, app := range o.Graph.World.Apps {
		if app.Cluster == o.App.Cluster && unseenPart(app) != "" {
			return ", which is in nothing that could be rendered; it may come from an app that couldn't, or from " +
				"outside the repo"
		}
	}
	return ", which nothing in the repo provides, so it can only come from outside the repo"
}
