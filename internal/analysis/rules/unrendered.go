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
	needs := s.nameOf(symptom.Subject) + " needs " + late.String()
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
		return WithStep(fault, "The last sync's result says why", s.argocd("get")+" --show-operation")
	}
	return WithStep(fault, fault.Advice, argo.SyncResourcesCommand(s.cliName(), late.Ref))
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
			return ", which is in nothing that could be rendered; it may come from an app that couldn't, or from outside the repo"
		}
	}
	return ", which nothing in the repo provides, so it can only come from outside the repo"
}
