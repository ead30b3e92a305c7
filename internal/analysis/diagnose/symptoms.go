package diagnose

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/syncmend/syncmend/internal/analysis/boot"
	"github.com/syncmend/syncmend/internal/analysis/needs"
	"github.com/syncmend/syncmend/internal/analysis/rules"
	"github.com/syncmend/syncmend/internal/argo"
	"github.com/syncmend/syncmend/internal/kube"
	"github.com/syncmend/syncmend/internal/model"
)

// shownBy explains an error text that no fault of the boot accounts for.
func (q *inquiry) shownBy(symptom model.Symptom) explanation {
	var finding *model.Finding
	switch symptom.Sign {
	case model.SignPerpetualDiff:
		finding = q.perpetualDiff(symptom)
	case model.SignNotOrdering, model.SignUnquotedWave:
		finding = q.notOrdering(symptom)
	case model.SignOversized:
		finding = q.oversized(symptom)
	default:
		finding = q.unmet(symptom)
	}
	observe(finding, symptom)
	// An old operation's error may be long cured, and nothing in the repo says otherwise.
	return explanation{finding, shown, finding.Verdict.Strength() > model.Heals.Strength() && !q.evidence.Stale}
}

func (q *inquiry) notOrdering(symptom model.Symptom) *model.Finding {
	finding := q.plain(model.Other, model.NotOrdering, symptom.Topic, "this is not an ordering fault: "+symptom.Text, symptom.Advice)
	if node := q.nodeNamed(symptom.Subject); node != nil && node.Object.Origin.Kind != model.FromEvidence {
		finding.Location = q.Lines.Object(q.app, node.Object)
	} else if gap := q.brokenGap(); gap != nil && gap.Location.File != "" {
		finding.Location = gap.Location
		finding.Fix.Advice += " It doesn't render here either: " + gap.Reason
	}
	return finding
}

func (q *inquiry) brokenGap() *model.Gap {
	if at := slices.IndexFunc(q.app.Gaps, func(gap model.Gap) bool { return gap.Broken }); at >= 0 {
		return &q.app.Gaps[at]
	}
	return nil
}

func (q *inquiry) perpetualDiff(symptom model.Symptom) *model.Finding {
	message, text := "the sync succeeds, and the app stays OutOfSync", symptom.Advice
	var differing *model.Node
	for _, ref := range q.evidence.OutOfSync {
		differing = cmp.Or(differing, q.nodeNamed(ref))
	}
	switch {
	case differing != nil && differing.Object.Volatile:
		text = differing.Ref.String() + " comes out differently on each render. Pin the random value. " + text
	case q.app.HasOption(argo.ServerSideApply):
		text = "The app has " + argo.ServerSideApply + ", under which defaults inside lists count as a difference. Write them out, " +
			"or keep that option to the objects that need it. " + text
	}
	finding := q.plain(model.PerpetualDiff, model.NotOrdering, symptom.Topic, message, text)
	if differing != nil {
		finding.Message = "the sync succeeds, and " + differing.Ref.String() + " stays OutOfSync"
		finding.Location = q.Lines.Object(q.app, differing.Object)
	}
	return finding
}

// oversized takes the API server's word for an object that was not rendered, or that measured smaller here.
func (q *inquiry) oversized(symptom model.Symptom) *model.Finding {
	node := q.nodeNamed(symptom.Subject)
	if node == nil && q.app.Rendered == model.Full {
		return q.alreadyCured(symptom, "the app no longer renders "+symptom.Subject.String())
	}
	if node == nil {
		node = &model.Node{App: q.app, Ref: symptom.Subject, Object: reportedObject(symptom.Subject, symptom)}
	}
	switch {
	case needs.AppliedClientSide(node):
		return q.named(model.BrokenOrder{Mechanism: model.TooLarge, Verdict: model.Blocks, Chain: []model.Wait{{Waiter: node}}})
	case q.app.HasOption(argo.Replace) || node.Object.HasOption(argo.Replace):
		return q.plain(model.Oversized, model.Unknown, symptom.Topic, node.Ref.String()+" was refused as too large although "+argo.Replace+" is set",
			argo.Replace+" wins over "+argo.ServerSideApply+", and Argo CD still applies some kinds, CRDs among them, in ways that write the annotation. "+
				"Whether to swap it for "+argo.ServerSideApply+" is a person's decision.")
	}
	return q.alreadyCured(symptom, node.Ref.String()+" already has "+argo.ServerSideApply)
}

func (q *inquiry) alreadyCured(symptom model.Symptom, why string) *model.Finding {
	return q.plain(model.Other, model.Unknown, symptom.Topic, "the error doesn't fit this checkout: "+why,
		"The branch may hold the fix already. A running operation keeps its old commit and options, so terminate it if there is one, "+
			"and sync again. If the error returns, check that the app follows this branch.")
}

// unmet explains an error that names something missing.
func (q *inquiry) unmet(symptom model.Symptom) *model.Finding {
	waits := slices.DeleteFunc(q.waits(), func(w model.Wait) bool { return !lacks(symptom, w.Need) })
	for _, wait := range waits {
		if finding := q.unservedVersion(wait); finding != nil {
			return finding
		}
	}
	at := slices.IndexFunc(waits, func(w model.Wait) bool { return len(w.Need.Providers) == 0 })
	switch {
	case at >= 0:
		return q.fromOutside(waits[at])
	case len(waits) > 0:
		return q.alreadyCured(symptom, rules.Wanted(waits[0])+" comes in time, from app "+waits[0].Need.Providers[0].Node.App.Name)
	case symptom.Sign == model.SignWebhookDown || q.app.Rendered != model.Full && symptom.Missing.Name != "":
		return q.fromOutside(model.Wait{Waiter: q.nodeNamed(symptom.Subject), Need: q.needShownBy(symptom)})
	}
	return q.alreadyCured(symptom, "nothing that the app renders here needs "+cmp.Or(symptom.Missing.String(), symptom.Missing.Group, "that"))
}

func (q *inquiry) needShownBy(symptom model.Symptom) *model.Need {
	need := &model.Need{Kind: model.NeedObject, FailsAt: model.AtReadiness, Target: symptom.Missing}
	switch {
	case symptom.Sign == model.SignWebhookDown:
		need.Kind, need.FailsAt = model.NeedWebhook, model.AtApply
		need.External = q.Known.Declaring(kube.Ref{Kind: "Namespace", Name: symptom.Missing.Namespace})
	case symptom.Missing.Kind == "Secret":
		need.Kind = model.NeedSecret
	}
	need.External = cmp.Or(need.External, q.Known.Declaring(symptom.Missing))
	return need
}

// fromOutside is a race if the settings say that something outside provides the need, and otherwise an absence.
func (q *inquiry) fromOutside(wait model.Wait) *model.Finding {
	fault := model.BrokenOrder{Mechanism: model.Absent, Verdict: model.Blocks, Chain: []model.Wait{wait}}
	if wait.Need.External != "" && wait.Need.Kind != model.NeedProject {
		settings := q.graph.World.Argo
		rolling := q.app.Set != nil && q.app.Set.Steps > 0 && settings.ProgressiveSyncs == model.On
		fault.Mechanism, fault.Verdict, fault.Window = model.Race, model.Heals, boot.RetryOf(q.app, settings.Version, rolling).Window()
		if fault.Window < q.Budget && wait.Need.WouldFailAt() != model.AtReadiness {
			fault.Verdict = model.Latches
		}
	}
	return q.named(fault)
}

// unservedVersion recognises a wrong apiVersion, which fails with the text of a missing CRD.
func (q *inquiry) unservedVersion(wait model.Wait) *model.Finding {
	if wait.Need.Unserved == nil {
		return nil
	}
	object, served := wait.Waiter.Object, needs.ServedVersions(wait.Need.Unserved.Object)
	finding := q.plain(model.Other, model.NotOrdering, "api-version",
		fmt.Sprintf("this is not an ordering fault: %s has version %s, and its CRD serves only %s", object.Ref, object.Version, strings.Join(served, ", ")),
		"Change the object's apiVersion to one that the CRD serves. No wave or retry helps.")
	finding.Location = q.Lines.Mention(q.app, object, "apiVersion")
	return finding
}
