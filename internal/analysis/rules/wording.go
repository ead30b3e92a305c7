package rules

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/syncmend/syncmend/internal/model"
)

// called names a node, with its phase if it is a hook.
func called(node *model.Node) string {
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
	case model.NeedConsumer:
		return "a pod of " + target.String() + " to bind"
	}
	if by := wait.Provider; by != nil && !by.Implied && by.Ref.GroupKind() != target.GroupKind() {
		return target.String() + " from " + by.Ref.String()
	}
	return target.String()
}

// story tells a chain: A needs B, which needs C.
func (p pass) story() string {
	subject := "Application " + p.App.Name
	if first := p.Chain[0].Waiter; first != nil {
		subject = called(first)
		if first.App != p.App {
			subject += " of " + first.App.Name
		}
	}
	var text strings.Builder
	text.WriteString(subject + " needs " + Wanted(p.Chain[0]))
	for i, wait := range p.Chain[1:] {
		switch previous := p.Chain[i].Provider; wait.Waiter {
		case previous:
			text.WriteString(", which needs ")
		case nil:
			text.WriteString(" from app " + previous.App.Name + ", which needs ")
		default:
			text.WriteString(" from app " + previous.App.Name + ", where " + wait.Waiter.Ref.String() + " needs ")
		}
		text.WriteString(Wanted(wait))
	}
	return text.String()
}

// lateness finishes the story with why the last thing in it isn't there.
func (p pass) lateness() string {
	provider := p.Last().Provider
	switch {
	case p.Mechanism == model.Absent && p.Last().Need.External != "":
		return ", which " + p.Last().Need.External + " installs from outside the repo"
	case p.Mechanism == model.Absent:
		return ", which nothing in the repo provides, so it can only come from outside the repo"
	case p.Mechanism == model.Circular:
		return ": a cycle that no order breaks"
	case p.Mechanism == model.Validation:
		return fmt.Sprintf(", which comes from %s; but the unknown kind fails validation, and that keeps the CRD from ever arriving", p.source())
	case p.Mechanism == model.LateStep && p.Misordered != provider.App:
		return fmt.Sprintf(" from %s, but %s waits for %s in %s and reaches %s only in %s",
			p.source(), p.Misordered.Name, p.Waiting.Ref, p.Waiting.Step, p.AppliedTooLate.Ref, p.AppliedTooLate.Step)
	case p.Mechanism == model.LateStep:
		return fmt.Sprintf(", but %s is in %s and %s only in %s", p.Waiting.Ref, p.Waiting.Step, p.AppliedTooLate.Ref, p.AppliedTooLate.Step)
	case !p.acrossApps():
		return ", and is applied before " + provider.Ref.String() + " is ready"
	}
	return " from " + p.source() + ", and nothing makes it wait for that app"
}

func (p pass) source() string {
	last := p.Last()
	if last.Waiter != nil && last.Waiter.App == last.Provider.App {
		return last.Provider.Ref.String() + " of the same app"
	}
	return "app " + last.Provider.App.Name
}

// others counts the further objects that the same fault stops.
func (p pass) others() string {
	waiters := map[*model.Node]bool{}
	for _, chain := range p.Chains() {
		waiters[chain[0].Waiter] = true
	}
	for _, wait := range p.Chain[1:] {
		if wait.Waiter != p.Chain[0].Waiter {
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

func (p pass) effect() string {
	switch p.Mechanism {
	case model.LateStep:
		return p.stopsAtWaiting()
	case model.LateStage:
		return "the app never turns Synced and Healthy, so the rollout never reaches the step that would help it"
	case model.NoStage:
		return "the app is created and never synced, and shows no error"
	case model.Validation:
		return "every attempt fails validation and applies nothing, whatever the retries"
	case model.Circular:
		return "none of these objects turns ready unless one is made by hand"
	case model.Hang:
		return fmt.Sprintf("if that is late, the apply fails, and the attempt waits for %s for ever, so it never retries", p.Waiting.Ref)
	case model.FailedJob:
		return fmt.Sprintf("if that is over %s late, %s fails, and no retry runs a plain Job again", Span(p.Window), p.Waiting.Ref)
	case model.TooLarge:
		return "the API server refuses the object on every attempt"
	case model.DeletedHook:
		return "the sync ends without waiting for the pods, which then never start"
	case model.Absent:
		return "the app can't finish until something else provides it"
	case model.Race:
	}
	switch {
	case p.Verdict == model.Heals:
		return "the app waits or retries until that is there, and then converges unaided"
	case p.Window == 0:
		return "if that is late at all, the sync fails and is not tried again"
	}
	return fmt.Sprintf("if that is over %s late, the retries run out and the app stays failed until someone syncs it", Span(p.Window))
}

func (p pass) stopsAtWaiting() string {
	verb := "turns healthy"
	switch {
	case p.Waiting.IsJob():
		verb = "completes"
	case p.Chain[0].Waiter == p.Waiting && p.Chain[0].Need.WouldFailAt() == model.AtApply:
		verb = "gets applied"
	}
	text := fmt.Sprintf("%s never %s, so %s of %s never starts", p.Waiting.Ref, verb, p.AppliedTooLate.Step, p.Misordered.Name)
	if p.Verdict != model.Blocks {
		return "unless the timing is lucky, " + text
	}
	return text
}

// Span words a duration as people do: 40s, 5m10s, 15m, 1h.
func Span(d time.Duration) string {
	text := d.Round(time.Second).String()
	if strings.HasSuffix(text, "m0s") {
		text = strings.TrimSuffix(text, "0s")
	}
	if strings.HasSuffix(text, "h0m") {
		text = strings.TrimSuffix(text, "0m")
	}
	return text
}

func (p pass) assumptions() []string {
	texts := slices.Clone(p.Assumptions)
	if p.Waiting != nil && p.Waiting.MayBeHealthChecked {
		texts = append(texts, "Argo CD is recent enough to check the health of "+p.Waiting.Ref.Kind+" objects")
	}
	for _, wait := range p.Chain {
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
