package rules

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/syncmend/syncmend/internal/argo"
	"github.com/syncmend/syncmend/internal/kube"
	"github.com/syncmend/syncmend/internal/model"
)

// Before a merge there is no error and no live object, so the base of the pull request stands for the cluster.

// ImmutableValues lists what a world gives the immutable fields of the objects that stay on its clusters.
func (p *Pass) ImmutableValues() []model.ImmutableValue {
	var values []model.ImmutableValue
	for _, app := range p.Graph.World.Apps {
		for node := range p.manifestsOf(app) {
			if mayBeGone(node) {
				continue
			}
			for _, field := range comparableFields(node) {
				values = append(values, p.immutableValue(node, field))
			}
		}
	}
	return values
}

// mayBeGone is true of a Job that deletes itself. One that is suspended still takes some changes.
func mayBeGone(node *model.Node) bool {
	spec := node.Object.Body.Map("spec")
	return isPlainJob(node) && (spec[ttlField] != nil || spec.Bool("suspend"))
}

// comparableFields is empty for a hook, which each sync makes anew, and for an object whose render may not be what a
// merge would apply.
func comparableFields(node *model.Node) []kube.ImmutableField {
	fields := kube.ImmutableFields(node.Ref.GroupKind(), node.Object.Body)
	if len(fields) == 0 || node.Hook || node.Object.Body.String("metadata", "name") == "" {
		return nil
	}
	isPinned := slices.ContainsFunc(node.App.Sources, func(s model.Source) bool { return s.Local && s.Pinned })
	if isPinned || !isRenderedExactly(node) {
		return nil
	}
	return fields
}

func (p *Pass) immutableValue(node *model.Node, field kube.ImmutableField) model.ImmutableValue {
	value := model.ImmutableValue{
		World: p.Graph.World.Name, Cluster: node.App.Cluster, Object: node.Ref, Field: field.Path.String(),
	}
	if field.Value != nil || !field.ServerFills {
		encoded, _ := json.Marshal(field.Value) // It was decoded from JSON.
		value.Digest = fmt.Sprintf("%.12x", sha256.Sum256(encoded))
	}
	value.Text, _ = field.Value.(string)
	return value
}

// placeOfValue is equal for the values that two commits give one field.
func placeOfValue(value model.ImmutableValue) model.ImmutableValue {
	value.Digest = ""
	value.Text = ""
	return value
}

func detectImmutableChanges(p *Pass) []*model.Fault {
	if len(p.Base) == 0 {
		return nil
	}
	base := map[model.ImmutableValue][]model.ImmutableValue{}
	for _, value := range p.Base {
		base[placeOfValue(value)] = append(base[placeOfValue(value)], value)
	}
	var faults []*model.Fault
	for _, app := range p.Graph.World.Apps {
		for node := range p.manifestsOf(app) {
			for _, field := range comparableFields(node) {
				now := p.immutableValue(node, field)
				// Where two apps define the object, the value of either may be the live one.
				before := base[placeOfValue(now)]
				isAllowed := func(was model.ImmutableValue) bool { return mayChange(was, now) }
				if len(before) > 0 && !slices.ContainsFunc(before, isAllowed) && p.isAppliedInPlace(node, field.Path) {
					faults = append(faults, p.changeFault(node, field.Path, before[0], now))
				}
			}
		}
	}
	return faults
}

func mayChange(was, now model.ImmutableValue) bool {
	isService := now.Object.Is("", "Service")
	switch {
	case was.Digest == "":
		// Git may now state what the cluster chose. It never chooses None for a Service.
		return !isService || now.Text != "None"
	case now.Digest == "":
		return isService // it keeps its address, whereas an apply would clear a claim's class
	}
	return was.Digest == now.Digest
}

func (p *Pass) isAppliedInPlace(node *model.Node, field kube.Path) bool {
	isKept := node.App.HasOption(argo.RespectIgnoreDifferences) && p.isIgnored(node, field, "")
	return !isKept && !isReplacedByForce(node)
}

func (p *Pass) changeFault(node *model.Node, field kube.Path, was, now model.ImmutableValue) *model.Fault {
	fault := p.objectFault(immutableFieldID, node, writtenPart(node.Object, field), now.Field)
	fault.Message = fmt.Sprintf("%s of %s is immutable, and differs from the base", now.Field, node.Ref)
	if was.Text != "" {
		fault.Message += fmt.Sprintf(": it was %s, and is %s", was.Text, cmp.Or(now.Text, "unset"))
	}
	fault.Assumptions = []string{"the cluster has the object as the base defines it"}
	fault.Advice = adviceOnImmutable(node.Ref)
	fault.Refused = true
	return fault
}
