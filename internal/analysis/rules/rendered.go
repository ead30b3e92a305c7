package rules

import (
	"fmt"
	"iter"
	"regexp"
	"slices"
	"strings"

	"github.com/syncmend/syncmend/internal/argo"
	"github.com/syncmend/syncmend/internal/kube"
	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/text/escape"
)

// What the rules that judge single manifests share.

// manifestsOf yields one node for each object of an app that a sync applies and that was really rendered.
func (p *Pass) manifestsOf(app *model.App) iter.Seq[*model.Node] {
	return func(yield func(*model.Node) bool) {
		for _, node := range p.Graph.Nodes[app] {
			isRendered := node.Object.StandIn == nil && node.Object.Origin.Kind != model.FromEvidence
			isLaterRun := node.Hook && node.Step.Phase != node.Object.Annotations().Phases()[0]
			if isRendered && !isLaterRun && !yield(node) {
				return
			}
		}
	}
}

// isRenderedExactly reports whether Argo CD's render of an object can't differ from ours.
func isRenderedExactly(node *model.Node) bool {
	app, origin := node.App, node.Object.Origin
	isOfPlugin := origin.Source < len(app.Sources) && app.Sources[origin.Source].Type == model.Plugin
	isOutline := origin.Kind == model.FromEncrypted || origin.Kind == model.FromValues
	if isOfPlugin || isOutline || app.IsUnprocessed(node.Object) {
		return false
	}
	lacksInput := slices.ContainsFunc(app.Gaps, func(gap model.Gap) bool {
		return gap.Source == origin.Source && !gap.Broken
	})
	return origin.Kind == model.FromManifest || (!lacksInput && !app.Guessed)
}

const inexactRender = "what wasn't seen of the app doesn't change this object"

// unfilledPlaceholder matches what a tool such as envsubst or a vault plugin replaces before Argo CD applies it.
var unfilledPlaceholder = regexp.MustCompile(`\$[{(A-Z]|\{\{|<[^<>]+>|^ENC\[|^ref\+`)

// objectFault starts a fault in one object's own text. All that are made from that text share its id.
func (p *Pass) objectFault(rule string, node *model.Node, at kube.Path, parts ...string) *model.Fault {
	key := nodeKey(node, stableName)
	if origin := node.Object.Origin; origin.Kind == model.FromTemplate && origin.File != "" {
		key = origin.File + ":" + node.Ref.Kind // however many objects a loop makes of it
	}
	fault := p.Fault(rule, node.App)
	fault.ID = ID(slices.Concat([]string{rule, key}, parts)...)
	fault.ExactID = fault.ID
	fault.At = model.Anchor{App: node.App, Object: node.Object, Path: at}
	return fault
}

// markRefused says that a fault is sure to be refused, unless our render of its object may not be Argo CD's.
func markRefused(fault *model.Fault, node *model.Node) {
	fault.Refused = isRenderedExactly(node)
	if !fault.Refused {
		fault.Assumptions = append(fault.Assumptions, inexactRender)
	}
}

// crdsByCluster indexes the CRDs that the world's apps apply.
func (p *Pass) crdsByCluster() map[clusterKind]*model.Object {
	crds := map[clusterKind]*model.Object{}
	for _, app := range p.Graph.World.Apps {
		for _, object := range app.Objects {
			if object.IsCRD() {
				spec := object.Body.Map("spec")
				kind := kube.GroupKind{Group: spec.String("group"), Kind: spec.String("names", "kind")}
				crds[clusterKind{app.Cluster, kind}] = object
			}
		}
	}
	return crds
}

type clusterKind struct {
	cluster string
	kind    kube.GroupKind
}

// textsOf lists the stuck app's error texts of some topics.
func (s *Stuck) textsOf(topics ...string) []model.Symptom {
	return slices.DeleteFunc(slices.Clone(s.Evidence.Symptoms), func(symptom model.Symptom) bool {
		return !slices.Contains(topics, symptom.Topic)
	})
}

// ofTopicAbout matches the error texts of one topic that may be about an object.
func ofTopicAbout(topic string, object kube.Ref) func(model.Symptom) bool {
	return func(symptom model.Symptom) bool { return symptom.Topic == topic && symptom.IsAbout(object) }
}

// seenLive returns an object of the stuck app as the cluster has it, or nil if its fields weren't seen.
func (s *Stuck) seenLive(ref kube.Ref) *model.LiveObject {
	if live := s.Snapshot.Of(s.App).Find(ref, s.App.Namespace); live != nil && !live.Partial {
		return live
	}
	return nil
}

// maxListed is how many things a message names before it counts the rest.
const maxListed = 4

func listInWords(names []string) string {
	switch {
	case len(names) > maxListed+1:
		return fmt.Sprintf("%s and %d more", strings.Join(names[:maxListed], ", "), len(names)-maxListed)
	case len(names) > 1:
		return strings.Join(names[:len(names)-1], ", ") + " and " + names[len(names)-1]
	}
	return strings.Join(names, "")
}

// pathByNames writes a path with each list item by its name, as in containers[web].env[PORT].value.
func pathByNames(object kube.Fields, path kube.Path) string {
	var text strings.Builder
	for i, step := range path {
		if key, isKey := step.(string); isKey {
			text.WriteString("." + key)
		} else if name := kube.AsFields(object.At(path[:i+1])).String("name"); name != "" {
			text.WriteString("[" + name + "]")
		} else {
			fmt.Fprintf(&text, "[%v]", step)
		}
	}
	return strings.TrimPrefix(text.String(), ".")
}

func kubectlDeleteCommand(ref kube.Ref) string {
	command := "kubectl delete " + escape.Shell(strings.ToLower(ref.Kind)) + " " + escape.Shell(ref.Name)
	if ref.Namespace == "" {
		return command
	}
	return command + " -n " + escape.Shell(ref.Namespace)
}

// stepsAfterRefusal is what follows the merge of a cure for something that a sync failed on.
func stepsAfterRefusal(fault *model.Fault, changes []model.Change) []model.Action {
	terminate := model.Action{
		Why:     "If a sync is still retrying, terminate it: it keeps its old commit.",
		Command: argo.TerminateCommand(fault.App.Name),
	}
	return append([]model.Action{terminate}, syncAgain(fault.App, changes)...)
}
