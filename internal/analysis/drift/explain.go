package drift

import (
	"reflect"
	"slices"
	"strings"

	"github.com/syncmend/syncmend/internal/argo"
	"github.com/syncmend/syncmend/internal/kube"
	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/text/redact"
)

// explain says who wrote a field and why it differs. counts is false for one that Argo CD would not see.
func (c *comparison) explain(f field) (difference model.Difference, counts bool) {
	owner := c.managers.ownerOf(c.live, f.livePath)
	d := model.Difference{
		App: c.app.Name, Object: c.node.Ref, Path: f.path, Field: f.path.String(),
		GitValue: f.predicted, LiveValue: f.live, Writer: owner.other, Foreseen: c.foreseen,
	}
	if f.predicted == nil && !c.countsAsAdded(f, owner) {
		return d, false
	}
	if d.Writer == "" && !owner.argo {
		d.Writer = c.expectedWriter(f)
	}
	if scaler := c.autoscalerOf(f, d.Writer); scaler != nil {
		d.Cause = model.Autoscaled
		d.Writer = scaler.String()
	} else {
		d.Cause = c.causeOf(f, &d)
	}
	c.show(&d)
	return d, !c.ignoresManager(c.node.Ref, managerOf(d)) && !c.dryRunRepeats(d)
}

func managerOf(d model.Difference) string {
	if d.Cause == model.Autoscaled {
		return ScaleManager
	}
	return d.Writer
}

// countsAsAdded decides on a live field that the prediction lacks.
func (c *comparison) countsAsAdded(f field, owner ownership) bool {
	_, isItem := f.path[len(f.path)-1].(int)
	switch {
	case isItem || c.wasApplied(f):
		return true
	case isBuiltIn(c.rendered) && isBuiltInDefault(f):
		return false
	case !c.mergesByStructure():
		// Under client-side apply it only comes along with another change to its list.
		return owner.other != "" && isBuiltIn(c.rendered)
	}
	// Without the kind's schema, the managers show whether the list is replaced whole.
	return c.managers == nil || owner.inWholeList || !f.path.InList()
}

// wasApplied reports whether Git had a field at the last sync.
func (c *comparison) wasApplied(f field) bool { return c.lastApplied.At(f.path) != nil }

// autoscalerOf finds the autoscaler that set a field. Only KEDA scales to 0: otherwise somebody has switched it off.
func (c *comparison) autoscalerOf(f field, writer string) *Autoscaler {
	if !slices.Equal(f.path, ReplicasPath()) || f.rendered == nil || personsTool.MatchString(writer) {
		return nil
	}
	scaler := c.autoscaler()
	if scaler != nil && f.live == 0.0 && scaler.Kind != scaledObjectKind {
		return nil
	}
	return scaler
}

// dryRunRepeats reports whether ServerSideDiff hides a difference. Argo CD's controller rewrites an Application only
// after it is stored, and other controllers take no part in a dry run either.
func (c *comparison) dryRunRepeats(d model.Difference) bool {
	return c.UsesServerSideDiff() && ServerMakes(d)
}

// ServerMakes reports whether a difference arises while the object is stored, so that a dry run would show it too.
func ServerMakes(d model.Difference) bool {
	isRewrite := d.Cause == model.Defaulted || d.Cause == model.Dropped || d.Cause == model.Respelt
	return isRewrite && d.Writer == "" && !d.Object.Is(argo.Group, argo.ApplicationKind)
}

func (c *comparison) causeOf(f field, d *model.Difference) model.DifferenceCause {
	isController := controllerName.MatchString(d.Writer) && !deploysToo.MatchString(d.Writer)
	switch {
	case personsTool.MatchString(d.Writer):
		return model.EditedByHand
	case c.isNewInGit(f):
		return model.NotYetSynced
	case meanTheSame(f.predicted, f.live) && !isStoredAsGiven(f.path):
		return model.Respelt
	case d.Writer != "" && (isController || f.path.LastKey() == "caBundle"):
		return model.Controlled
	case d.Writer != "":
		return model.Unexplained
	case !c.isApplied() && !c.isKnownDefault(f):
		return model.NotYetSynced
	case f.predicted == nil:
		return c.causeOfAdded(f, d)
	case f.live == nil:
		return c.causeOfMissing(f, d)
	}
	return model.Unexplained
}

// isStoredAsGiven is true of a label, an annotation, a variable and a key of a ConfigMap, whatever its name and value.
func isStoredAsGiven(path kube.Path) bool {
	holdsText := func(step any) bool { return step == "labels" || step == "annotations" || step == "env" }
	isText := len(path) > 1 && (holdsText(path[len(path)-2]) || path[len(path)-1] == "value")
	return path[0] == "metadata" || path[0] == "data" || (isText && slices.ContainsFunc(path, holdsText))
}

// isNewInGit reports whether the last sync applied another value than Git has now.
func (c *comparison) isNewInGit(f field) bool {
	return c.lastApplied != nil && !reflect.DeepEqual(c.lastApplied.At(f.path), f.rendered)
}

func (c *comparison) isApplied() bool { return c.stage != MaybeUnsynced || c.lastApplied != nil }

// isAsApplied reports whether the live object is what the server made of the manifest: it has never changed, or
// self-heal would have undone that.
func (c *comparison) isAsApplied() bool {
	generation, _ := c.liveBody(c.node).Int("metadata", "generation")
	return generation == 1 || (c.spec.SelfHeal && c.app.Automated)
}

func (c *comparison) causeOfAdded(f field, d *model.Difference) model.DifferenceCause {
	_, isItem := f.path[len(f.path)-1].(int)
	hasOtherDefault := schemaAt(c.crd, f.path)["default"] != nil && !c.isKnownDefault(f)
	if isItem || hasOtherDefault {
		return model.Unexplained
	}
	// A hand edit would have left a manager.
	mayBeByHand := !c.isKnownDefault(f) && c.managers == nil && !c.isAsApplied()
	mayBeIncomplete := c.foreseen && c.crd == nil && !isBuiltIn(c.rendered)
	d.Unproven = mayBeByHand || mayBeIncomplete
	return model.Defaulted
}

// causeOfMissing tells a value that the server drops from one that somebody removed, which leaves no manager behind.
func (c *comparison) causeOfMissing(f field, d *model.Difference) model.DifferenceCause {
	_, isItem := f.path[len(f.path)-1].(int)
	isKnownField := schemaAt(c.crd, f.path) != nil
	isFreeKey := f.path[0] == "metadata" || f.path[0] == "data"
	switch {
	case isItem || isFreeKey:
		return model.Unexplained
	case isBuiltIn(c.rendered) && isUnknownToItsType(c.rendered, f.path):
		return model.UnknownField
	case isBuiltIn(c.rendered) && !isOmittedByItsType(c.rendered, f.path):
		return model.Unexplained
	case isZero(f.predicted) && (!isSwitch(f) || c.isKnownToDrop(f)):
		return model.Dropped
	case isBuiltIn(c.rendered) || isKnownField || isZero(f.predicted):
		return model.Unexplained
	}
	if d.Meant = c.meantInstead(f); d.Meant != "" {
		return model.UnknownField
	}
	// A field of an Application or a CRD that is set and isn't stored is a slip, since both have one fixed schema.
	hasFixedSchema := c.node.Ref.Is(argo.Group, argo.ApplicationKind) || c.node.Ref.IsCRD()
	if hasFixedSchema && c.isAsApplied() {
		return model.UnknownField
	}
	if c.isPruned(f.path) || c.isAsApplied() {
		return model.Dropped
	}
	return model.Unexplained
}

// isSwitch reports whether a field may take effect just by being there, as emptyDir: {} and automated: {} do.
func isSwitch(f field) bool {
	holdsEmptyMap := false
	eachMap(nil, f.predicted, func(_ kube.Path, fields kube.Fields) { holdsEmptyMap = holdsEmptyMap || len(fields) == 0 })
	return holdsEmptyMap || kube.AsFields(f.predicted)["automated"] != nil
}

// show makes the two values fit to print. It drops those that may be secret, and one that only stands in.
func (c *comparison) show(d *model.Difference) {
	if d.Hidden = holdsMask([]any{d.GitValue, d.LiveValue}) || c.node.Ref.Is("", "Secret"); d.Hidden {
		d.GitValue = nil
		d.LiveValue = nil
	}
	if isStandIn := d.Foreseen && d.Writer != ""; isStandIn {
		d.LiveValue = nil
	}
	if d.Presumed = c.isUnrendered() && c.recordedManifest() == nil; d.Presumed {
		d.GitValue = nil
	}
	d.Git = Brief(d.GitValue)
	d.Live = Brief(d.LiveValue)
	d.Unproven = d.Unproven || c.isUnrendered() || len(encode(d.LiveValue)) > maxKept
	d.GitValue = bounded(d.GitValue)
	d.LiveValue = bounded(d.LiveValue)
}

func holdsMask(value any) bool { return strings.Contains(string(encode(value)), redact.Mask) }

// isKnownToDrop rules out that somebody removed a field. On an Application, people do that even under self-heal.
func (c *comparison) isKnownToDrop(f field) bool {
	if c.node.Ref.Is(argo.Group, argo.ApplicationKind) {
		return c.foresee().At(f.path) == nil
	}
	return c.isAsApplied()
}
