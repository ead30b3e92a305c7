package rules

import (
	"fmt"
	"slices"
	"strings"

	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/text"
)

// nameWithPhase names a node, with its phase if it is a hook.
func nameWithPhase(node *model.Node) string {
	if node.Hook {
		return node.Step.Phase.String() + " " + node.Ref.String()
	}
	return node.Ref.String()
}

// Wanted names what a hop waits for.
func Wanted(wait model.Wait) string {
	target := wait.Need.Target
	switch wait.Need.Kind {
	case model.NeedCRD:
		return fmt.Sprintf("the %s CRD (%s)", target.Kind, target.Group)
	case model.NeedController:
		return "the " + target.Name + " controller"
	case model.NeedWebhook:
		return "an answer from the webhook behind " + target.String()
	case model.NeedJob:
		return target.String() + " to complete"
	case model.NeedAddress:
		return "an address from " + target.String()
	case model.NeedConsumer:
		return "a pod of " + target.String() + " to bind"
	}
	if by := wait.Provider; by != nil && !by.Implied && by.Ref.GroupKind() != target.GroupKind() {
		return target.String() + " from " + by.Ref.String()
	}
	return target.String()
}

// sentence words a broken order in full.
func (o Order) sentence() string { return o.story() + o.lateness() }

// story tells a chain: A needs B, which needs C.
func (o Order) story() string {
	subject := "Application " + o.App.Name
	if first := o.Chain[0].Waiter; first != nil {
		subject = nameWithPhase(first)
		if first.App != o.App {
			subject += " of " + first.App.Name
		}
	}
	var words strings.Builder
	words.WriteString(subject + " needs " + Wanted(o.Chain[0]))
	for i, wait := range o.Chain[1:] {
		switch previous := o.Chain[i].Provider; wait.Waiter {
		case previous:
			words.WriteString(", which needs ")
		case nil:
			words.WriteString(" from app " + previous.App.Name + ", which needs ")
		default:
			words.WriteString(" from app " + previous.App.Name + ", where " + wait.Waiter.Ref.String() + " needs ")
		}
		words.WriteString(Wanted(wait))
	}
	return words.String()
}

// lateness finishes the story with why the last thing in it isn't there.
func (o Order) lateness() string {
	provider := o.Last().Provider
	switch {
	case o.Mechanism == model.Absent && o.Last().Need.External != "":
		return ", which " + o.Last().Need.External + " installs from outside the repo"
	case o.Mechanism == model.Absent:
		return o.absence()
	case o.Mechanism == model.OnlyHooks:
		return " from " + o.source() + ", which has only hooks. So it reads Synced from the start, and automated sync " +
			"never runs it"
	case o.Mechanism == model.Circular:
		return ": a cycle that no order breaks"
	case o.Mechanism == model.Validation:
		return fmt.Sprintf(", which comes from %s; but the unknown kind fails validation, and that keeps "+
			"the CRD from ever arriving", o.source())
	case o.Mechanism == model.LateStep && o.Misordered != provider.App:
		return fmt.Sprintf(" from %s, but %s waits for %s in %s and reaches %s only in %s",
			o.source(), o.Misordered.Name, o.Waiting.Ref, o.Waiting.Step, o.AppliedTooLate.Ref, o.AppliedTooLate.Step)
	case o.Mechanism == model.LateStep:
		return fmt.Sprintf(", but %s is in %s and %s only in %s",
			o.Waiting.Ref, o.Waiting.Step, o.AppliedTooLate.Ref, o.AppliedTooLate.Step)
	case !o.isAcrossApps():
		return ", and is applied before " + provider.Ref.String() + " is ready"
	}
	return " from " + o.source() + ", and nothing makes it wait for that app"
}

func (o Order) source() string {
	last := o.Last()
	if last.Waiter != nil && last.Waiter.App == last.Provider.App {
		return last.Provider.Ref.String() + " of the same app"
	}
	return "app " + last.Provider.App.Name
}

// others counts the further objects that the same fault stops.
func (o Order) others() string {
	waiters := map[*model.Node]bool{}
	for _, chain := range o.Chains() {
		waiters[chain[0].Waiter] = true
	}
	for _, wait := range o.Chain[1:] {
		if wait.Waiter != o.Chain[0].Waiter {
			delete(waiters, wait.Waiter)
		}
	}
	switch len(waiters) {
	case 1:
		return ""
	case 2:
		return " (and 1 more object)"
	}
	return fmt.Sprintf(" (and %d more objects)", len(waiters)-1)
}

func (o Order) effect() string {
	switch o.Mechanism {
	case model.LateStep:
		if o.Verdict == model.Heals {
			return fmt.Sprintf("the first attempt fails once %s is Degraded, and a retry gets past it, "+
				"as the app applies only what is out of sync", o.Waiting.Ref)
		}
		return o.stopsAtWaiting()
	case model.LateStage:
		return "the app never turns Synced and Healthy, so the rollout never reaches the step that would help it"
	case model.NoStage:
		return "the app is created and never synced, and shows no error"
	case model.Validation:
		return "every attempt fails validation and applies nothing, whatever the retries"
	case model.Circular:
		return "none of these objects turns ready unless one is made by hand"
	case model.Hang:
		return fmt.Sprintf("if that is late, the apply fails, and the attempt waits for %s for ever, so it never retries",
			o.Waiting.Ref)
	case model.FailedJob:
		return fmt.Sprintf("if that is over %s late, %s fails, and no retry runs a plain Job again",
			text.Duration(o.Window), o.Waiting.Ref)
	case model.TooLarge:
		return "the API server refuses the object on every attempt"
	case model.DeletedHook:
		return "the sync ends without waiting for the pods, which then never start"
	case model.OnlyHooks:
		return "the app waits until someone syncs " + o.ProviderApp().Name + " by hand"
	case model.Absent:
		return "the app can't finish until something else provides it"
	case model.Race:
	}
	switch {
	case o.Verdict == model.Heals:
		return "the app waits or retries until that is there, and then converges unaided"
	case o.Window == 0:
		return "if that is late at all, the sync fails and is not tried again"
	}
	return fmt.Sprintf("if that is over %s late, the retries run out and the app stays failed until someone syncs it",
		text.Duration(o.Window))
}

func (o Order) stopsAtWaiting() string {
	verb := "turns healthy"
	switch {
	case o.Waiting.IsJob():
		verb = "completes"
	case o.Chain[0].Waiter == o.Waiting && o.Chain[0].Need.WouldFailAt() == model.AtApply:
		verb = "gets applied"
	}
	effect := fmt.Sprintf("%s never %s, so %s of %s never starts",
		o.Waiting.Ref, verb, o.AppliedTooLate.Step, o.Misordered.Name)
	if o.Verdict != model.Blocks {
		return "unless the timing is lucky, " + effect
	}
	return effect
}

func (o Order) assumptions() []string {
	texts := slices.Clone(o.Assumptions)
	if o.Misordered != nil && o.Misordered.Object.Origin.Assumption != "" {
		texts = append(texts, o.Misordered.Object.Origin.Assumption)
	}
	if o.Waiting != nil && o.Waiting.MayBeHealthChecked {
		texts = append(texts, "Argo CD is recent enough to check the health of "+o.Waiting.Ref.Kind+" objects")
	}
	for _, wait := range o.Chain {
		if wait.Need != nil && wait.Need.Assumption != "" {
			texts = append(texts, wait.Need.Assumption)
		}
		for _, node := range []*model.Node{wait.Waiter, wait.Provider} {
			switch {
			case node == nil:
			case node.Object.StandIn != nil && !node.Implied:
				texts = append(texts, standInAssumption(node.Object))
			case node.Implied && node.Ref.Kind == "Chart":
				texts = append(texts, "chart "+node.Ref.Name+", which wasn't rendered, installs what it usually does")
			}
		}
	}
	slices.Sort(texts)
	return slices.Compact(texts)
}

func standInAssumption(object *model.Object) string {
	if object.StandIn.Exact {
		return object.Origin.Remote + " wasn't rendered, and is as the catalog describes it"
	}
	return object.Origin.Remote + " wasn't rendered, and is like the nearest version in the catalog"
}
