package edit

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/syncmend/syncmend/internal/argo"
	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/repair/splice"
)

func annotating(obj *model.Object, key string, value *splice.Value) way {
	w := setting(obj, value, "metadata", "annotations", key)
	if key == argo.OptionsAnnotation {
		return w
	}
	// What orders a hook belongs under the same condition as the hook.
	for _, hook := range []string{argo.HelmHookAnnotation, argo.HookAnnotation} {
		if hasAnnotation(obj, hook) {
			w.fields[0].beside = hook
		}
	}
	return w
}

func hasAnnotation(obj *model.Object, key string) bool {
	return obj.Body.Get("metadata", "annotations", key) != nil
}

func isHook(obj *model.Object) bool {
	return hasAnnotation(obj, argo.HelmHookAnnotation) || hasAnnotation(obj, argo.HookAnnotation)
}

func waveGoal(obj *model.Object, wave int, siblings []model.Intent) *goal {
	value := splice.Quoted(strconv.Itoa(wave))
	byWave := annotating(obj, argo.WaveAnnotation, value)
	byWave.met = func(after subject) bool { return isInWave(after.obj, wave) }
	g := &goal{what: fmt.Sprintf("move %s to wave %d", obj.Ref, wave), ways: []way{byWave}}
	if old := byWave.fields[0]; old.had && old.old == value.Text() {
		g.what = "quote the wave of " + obj.String()
	}
	staysHelmHook := hasAnnotation(obj, argo.HelmHookAnnotation) && !hasAnnotation(obj, argo.HookAnnotation) &&
		!slices.ContainsFunc(siblings, func(i model.Intent) bool { return i.Kind == model.SetHook && hookGoals(obj, i.Phase) != nil })
	if staysHelmHook && hasAnnotation(obj, argo.HelmWeightAnnotation) && !hasAnnotation(obj, argo.WaveAnnotation) {
		byWeight := annotating(obj, argo.HelmWeightAnnotation, value)
		byWeight.met = byWave.met
		g.ways = []way{byWeight, byWave}
	}
	return g
}

// isInWave is false for a wave that is a YAML number, as Argo CD can't apply such an object.
func isInWave(obj *model.Object, wave int) bool {
	for _, key := range []string{argo.WaveAnnotation, argo.HelmWeightAnnotation} {
		if hasAnnotation(obj, key) {
			n, err := strconv.Atoi(obj.Annotation(key))
			return err == nil && n == wave
		}
	}
	return wave == 0
}

func hookGoals(obj *model.Object, phase argo.Phase) []*goal {
	if !hasAnnotation(obj, argo.HookAnnotation) && slices.Equal(helmPhases(obj), []argo.Phase{phase}) {
		return nil
	}
	value := splice.String(strings.Join(movedHooks(obj.AnnotationList(argo.HookAnnotation), phase), ","))
	return []*goal{{what: fmt.Sprintf("make %s a %s hook", obj.Ref, phase), ways: []way{annotating(obj, argo.HookAnnotation, value)}}}
}

func helmPhases(obj *model.Object) []argo.Phase {
	var phases []argo.Phase
	for _, hook := range obj.AnnotationList(argo.HelmHookAnnotation) {
		switch hook {
		case "pre-install", "pre-upgrade":
			phases = append(phases, argo.PreSync)
		case "post-install", "post-upgrade":
			phases = append(phases, argo.PostSync)
		}
	}
	return slices.Compact(phases)
}

// movedHooks moves a hook's first run to a phase. It keeps the later runs, and those outside a sync such as SyncFail.
func movedHooks(hooks []string, phase argo.Phase) []string {
	moved := []string{phase.String()}
	isFirst := true
	for p := argo.PreSync; p <= argo.PostSync; p++ {
		if slices.Contains(hooks, p.String()) {
			if !isFirst && p > phase {
				moved = append(moved, p.String())
			}
			isFirst = false
		}
	}
	for _, hook := range hooks {
		if !slices.Contains([]string{"PreSync", "Sync", "PostSync"}, hook) {
			moved = append(moved, hook)
		}
	}
	return moved
}

// objectOptionGoals adds all the options that the intents ask for at once, since they share one string.
func objectOptionGoals(obj *model.Object, intents []model.Intent) ([]*goal, error) {
	var added []string
	for _, intent := range intents {
		if intent.Kind != model.ObjectOption || obj.HasOption(intent.Option) || slices.Contains(added, intent.Option) {
			continue
		}
		for _, option := range obj.AnnotationList(argo.OptionsAnnotation) {
			if option == optionName(intent.Option)+"=false" {
				return nil, fmt.Errorf("%s sets %s, which is a decision that only its owner should reverse", obj.Ref, option)
			}
		}
		added = append(added, intent.Option)
	}
	if len(added) == 0 {
		return nil, nil
	}
	text := strings.TrimLeft(strings.TrimRight(obj.Annotation(argo.OptionsAnnotation), ", \n")+","+strings.Join(added, ","), ",")
	what := fmt.Sprintf("add %s to %s", strings.Join(added, " and "), obj.Ref)
	return []*goal{{what: what, ways: []way{annotating(obj, argo.OptionsAnnotation, splice.String(text))}}}, nil
}

func optionName(option string) string {
	name, _, _ := strings.Cut(option, "=")
	return strings.TrimSpace(name)
}
