package plan

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/syncmend/syncmend/internal/argo"
	"github.com/syncmend/syncmend/internal/kube"
	"github.com/syncmend/syncmend/internal/model"
)

// SetWave moves an object to a wave, by Argo CD's annotation.
func SetWave(app *model.App, object *model.Object, wave int) model.Change {
	change := model.Change{
		App: app, Object: object, Path: kube.AnnotationPath(argo.WaveAnnotation), Value: strconv.Itoa(wave),
		What: fmt.Sprintf("move %s to wave %d", object.Ref, wave),
	}
	if fmt.Sprint(object.Annotations()[argo.WaveAnnotation]) == change.Value {
		change.What = "quote the wave of " + object.String()
	}
	return change
}

// SetWaveOrWeight is SetWave for an object whose hooks stay as they are. A Helm hook is ordered by its weight, if
// that is how its author orders it.
func SetWaveOrWeight(app *model.App, object *model.Object, wave int) model.Change {
	byWave := SetWave(app, object, wave)
	annotations := object.Annotations()
	usesHelm := annotations.Has(argo.HelmHookAnnotation) && annotations.Has(argo.HelmWeightAnnotation)
	usesArgoCD := annotations.Has(argo.HookAnnotation) || annotations.Has(argo.WaveAnnotation)
	if !usesHelm || usesArgoCD {
		return byWave
	}
	byWeight := byWave
	byWeight.Path = kube.AnnotationPath(argo.HelmWeightAnnotation)
	byWeight.Or = &byWave
	return byWeight
}

func setsWave(change model.Change) bool {
	return change.Path.IsUnder(kube.AnnotationPath(argo.WaveAnnotation)) ||
		change.Path.IsUnder(kube.AnnotationPath(argo.HelmWeightAnnotation))
}

// SetHook makes an object a hook of a phase. It gives no change if the object's Helm hooks already do that.
func SetHook(app *model.App, object *model.Object, phase argo.Phase) []model.Change {
	annotations := object.Annotations()
	isHelmHook := annotations.IsHook() && !annotations.Has(argo.HookAnnotation)
	if isHelmHook && slices.Equal(annotations.Phases(), []argo.Phase{phase}) {
		return nil
	}
	return []model.Change{{
		App: app, Object: object, Path: kube.AnnotationPath(argo.HookAnnotation),
		Value:      strings.Join(movedHooks(annotations.List(argo.HookAnnotation), phase), ","),
		What:       fmt.Sprintf("make %s a %s hook", object.Ref, phase),
		SideEffect: hookSideEffect(object),
	}}
}

func hookSideEffect(object *model.Object) string {
	switch {
	case object.Kind != "Job" && object.Kind != "Pod":
		return object.String() + " is a hook, so each sync deletes it and makes it anew, and self-heal doesn't restore it"
	case len(object.Annotations().Phases()) > 1:
		return object.String() + " runs once on every sync, and no longer both before and after it"
	}
	return object.String() + " runs on every sync"
}

// movedHooks moves a hook's first run to a phase. It keeps the later runs, and those outside a sync such as SyncFail.
func movedHooks(hooks []string, to argo.Phase) []string {
	moved := []string{to.String()}
	others := slices.Clone(hooks)
	isFirstRun := true
	for phase := argo.PreSync; phase <= argo.PostSync; phase++ {
		if !slices.Contains(hooks, phase.String()) {
			continue
		}
		if !isFirstRun && phase > to {
			moved = append(moved, phase.String())
		}
		isFirstRun = false
		others = slices.DeleteFunc(others, func(hook string) bool { return hook == phase.String() })
	}
	return append(moved, others...)
}

// SwitchHookOff sets the chart value that removes a hook, or that makes it an ordinary object.
func SwitchHookOff(app *model.App, hook *model.Object, setting model.ValueSetting) model.Change {
	path := kube.PathOf(setting.Path...)
	return model.Change{
		App: app, Target: model.OnChartValues, Object: hook, Path: path, Value: setting.Value,
		What:       fmt.Sprintf("set the chart value %s to %v", path, setting.Value),
		SideEffect: hook.String() + " no longer runs as a hook",
	}
}

// switchHookOff uses the value that a chart offers for a hook that can't work under Argo CD.
func (p Planner) switchHookOff() []Plan {
	setting := ChartValues(p.Waiting).Switch
	if setting == nil {
		return nil
	}
	change := SwitchHookOff(p.Waiting.App, p.Waiting.Object, *setting)
	summary := fmt.Sprintf("set %s to %v, so that %s is no longer a hook that waits",
		change.Path, change.Value, p.Waiting.Ref)
	return []Plan{Of(summary, change)}
}

// HoldsData reports whether deleting a node's object loses data. No patch makes such an object a hook, or moves it to
// another phase as one: unless it has another delete policy, Argo CD deletes a hook before each sync.
func HoldsData(node *model.Node) bool {
	switch node.Ref.GroupKind().String() {
	case "PersistentVolumeClaim", "PersistentVolume", "Namespace", "apps/StatefulSet":
		return true
	}
	return node.Ref.IsCRD() || node.Datastore
}

// unhookData makes an ordinary object of a hook that holds data and is in the wrong phase.
func (p Planner) unhookData() []Plan {
	var changes []model.Change
	var nodes []*model.Node
	for _, chain := range p.Chains() {
		for _, node := range []*model.Node{chain[0].Waiter, chain[len(chain)-1].Provider} {
			isMisplaced := node != nil && node.Hook && HoldsData(node) && node.Step.Phase != argo.Sync
			if isMisplaced && !p.isPinned(node) && !slices.Contains(nodes, node) {
				nodes = append(nodes, node)
			}
		}
	}
	if len(nodes) == 0 {
		return nil
	}
	for _, node := range nodes {
		for _, key := range []string{
			argo.HookAnnotation, argo.DeletePolicyAnnotation,
			argo.HelmHookAnnotation, argo.HelmDeleteAnnotation, argo.HelmWeightAnnotation,
		} {
			if node.Object.Annotations().Has(key) {
				changes = append(changes, model.Change{
					App: node.App, Object: node.Object, Op: model.Remove, Path: kube.AnnotationPath(key),
					What:       fmt.Sprintf("remove %s from %s", key, node.Ref),
					SideEffect: node.Ref.String() + " is an ordinary object, so no sync deletes it and makes it anew",
				})
			}
		}
	}
	return []Plan{Of("make "+NameFirst(nodes)+" an ordinary object", changes...)}
}
