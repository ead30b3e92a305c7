package rules

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/syncmend/syncmend/internal/analysis/drift"
	"github.com/syncmend/syncmend/internal/argo"
	"github.com/syncmend/syncmend/internal/kube"
	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/text"
	"github.com/syncmend/syncmend/internal/text/escape"
)

// maxNamedFields bounds the fields in a message. The finding's JSON lists them all.
const maxNamedFields = 4

// byObject splits differences by their objects, which they list one after the other.
func byObject(differences []model.Difference) [][]model.Difference {
	var groups [][]model.Difference
	for i, d := range differences {
		if i == 0 || differences[i-1].Object != d.Object {
			groups = append(groups, nil)
		}
		groups[len(groups)-1] = append(groups[len(groups)-1], d)
	}
	return groups
}

func (p *Pass) diffMessage(app *model.App, kind diffKind, differences []model.Difference, isSeen bool) string {
	groups := byObject(differences)
	lead := groups[0][0]
	others := ""
	if len(groups) > 1 {
		others = "; likewise in " + text.Count(len(groups)-1, "more object")
	}
	if !isSeen {
		outcome := "the app turns OutOfSync and each sync undoes the scaling"
		if p.isIgnored(p.nodeOf(app, lead.Object), lead.Path, drift.ScaleManager) {
			outcome = "each sync undoes the scaling: the field is ignored, but without " + argo.RespectIgnoreDifferences
		}
		return fmt.Sprintf("%s states replicas: %s while %s scales it, so %s%s",
			lead.Object, lead.Git, lead.Writer, outcome, others)
	}
	var fields []string
	for _, d := range groups[0][:min(len(groups[0]), maxNamedFields)] {
		fields = append(fields, describeDifference(d))
	}
	named := strings.Join(fields, ", ")
	if more := len(groups[0]) - len(fields); more > 0 {
		named += fmt.Sprintf(" and %d more", more)
	}
	switch kind {
	case addedDefaults:
		named = "under server-side apply, the defaults that the server adds inside a list count as a difference: " + named
	case randomValues:
		named = "each render gives a new random value for " + named
	default:
	}
	return fmt.Sprintf("%s stays OutOfSync: %s%s", lead.Object, named, others)
}

func describeDifference(d model.Difference) string {
	withValue := strings.TrimSuffix(d.Field+": "+d.Git, ": ")
	switch d.Cause {
	case model.Random:
		return d.Field
	case model.Defaulted:
		return strings.TrimSuffix(d.Field+": "+d.Live, ": ")
	case model.Dropped:
		return "the cluster doesn't store " + withValue
	case model.UnknownField:
		return "its kind has no field " + d.Field + ", so the server drops it"
	case model.Respelt:
		if _, isList := d.LiveValue.([]any); isList {
			return "the cluster stores the items of " + d.Field + " in another order"
		}
		return "the cluster stores " + withValue + " as " + cmp.Or(d.Live, "another spelling")
	case model.Autoscaled, model.Controlled:
		return d.Writer + " sets " + d.Field + bothValues(d)
	default:
		if d.Writer != "" {
			return d.Writer + " changed " + d.Field + bothValues(d)
		}
		return d.Field + " differs" + bothValues(d)
	}
}

func bothValues(d model.Difference) string {
	switch {
	case d.Hidden:
		return ""
	case d.Presumed:
		return " (" + d.Live + " live)"
	case d.Foreseen:
		return " (" + cmp.Or(d.Git, "absent") + " in Git)"
	}
	return " (" + cmp.Or(d.Git, "absent") + " in Git, " + cmp.Or(d.Live, "absent") + " live)"
}

func showManagersCommand(ref kube.Ref) string {
	words := []string{"kubectl get", escape.Shell(strings.TrimSuffix(strings.ToLower(ref.Kind)+"."+ref.Group, "."))}
	words = append(words, escape.Shell(ref.Name))
	if ref.Namespace != "" {
		words = append(words, "-n", escape.Shell(ref.Namespace))
	}
	return strings.Join(append(words, "-o json --show-managed-fields"), " ")
}

// diffObstacle says what a person must decide, for a lasting diff that has no one right cure. It is "" otherwise.
func (p *Pass) diffObstacle(fault *model.Fault) string {
	lead := fault.Differences[0]
	has := func(test func(model.Difference) bool) bool { return slices.ContainsFunc(fault.Differences, test) }
	ignoreIt := "list the field under ignoreDifferences, together with " + argo.RespectIgnoreDifferences + "."
	switch kind := kindOfDiff(lead); {
	case kind == unknownFields && lead.Meant != "":
		return "The setting has never had any effect. If " + lead.Meant + " was meant, write that; otherwise remove it."
	case kind == unknownFields:
		return "The setting has never had any effect. Correct its spelling or its indentation, or remove it."
	case kind == otherFields && lead.Writer != "":
		return "Decide which of the two is right. If Git is, stop " + lead.Writer + " from writing the field, and sync. " +
			"If " + lead.Writer + " is, " + ignoreIt
	case kind == otherFields && lead.Live == "" && (lead.Git == "false" || lead.Git == "0"):
		return "The field is absent on the cluster, which may mean something else than " + lead.Git + ". A person, an " +
			"admission webhook or a feature gate that is off may have taken it away. If Git is right, sync, and see " +
			"whether it stays. This shows any other writer: " + showManagersCommand(lead.Object)
	case kind == otherFields:
		return "Nothing shows who changed it: an admission webhook, a controller or a person. If the live value is right, " +
			"write it in Git. If it isn't, and it comes back after a sync, look at the mutating webhooks for this kind. " +
			"This shows any other writer: " + showManagersCommand(lead.Object)
	case kind.isCuredInGit() && has(governsDeletion) && !isAll(fault.Differences, drift.ServerMakes):
		return "Write it in Git as the cluster has it, which changes nothing there. No patch touches what decides " +
			"whether objects are deleted."
	case kind == ownedFields && has(func(d model.Difference) bool { return d.Path.LastKey() == "image" }):
		return "To ignore an image would hide every later release. Have " + lead.Writer + " write to Git, or turn it off " +
			"for this object."
	case kind == randomValues && has(func(d model.Difference) bool { return d.Field == "metadata.name" }):
		return "Each render makes a new object. Give it a fixed name, or make it a hook."
	case kind == randomValues && slices.ContainsFunc(p.Graph.Nodes[fault.App], isRandomHookSecret):
		return "A hook of the app makes a new random Secret at each sync, and these fields may have to match it, so " +
			"it isn't safe to ignore them. Give the chart an existing Secret or fixed values, from outside Git."
	}
	return ""
}

func isRandomHookSecret(node *model.Node) bool {
	return node.Hook && node.Object.Volatile && node.Ref.Is("", "Secret")
}

func adviseOnDiff(_ *Pass, fault *model.Fault) Advice {
	if kindOfDiff(fault.Differences[0]) != randomValues {
		return Advice{}
	}
	return Advice{
		Text: "Argo CD renders without Helm's lookup, so a chart can't keep a value that it drew before. " +
			"If the chart takes an existing Secret, that ends the difference too. Never write the value into Git.",
		BesidePatch: true,
	}
}
