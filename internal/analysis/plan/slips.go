package plan

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/syncmend/syncmend/internal/argo"
	"github.com/syncmend/syncmend/internal/kube"
	"github.com/syncmend/syncmend/internal/model"
)

// correctWaves gives objects the waves that their author wrote where Argo CD doesn't read them. That is the real slip
// if it moves a late provider ahead, or a waiting object back. The re-check shows whether it is enough.
func correctWaves(deadlocks ...Planner) []Plan {
	var changes, removals []model.Change
	var corrected []*model.Node
	for _, p := range deadlocks {
		for _, node := range p.withWhatTheyNeed() {
			wave, at, found := strayWave(node.Object)
			helps := wave < node.Step.Wave
			if node == p.Waiting {
				helps = wave > node.Step.Wave
			}
			if !found || !helps || slices.Contains(corrected, node) || p.isPinned(node) {
				continue
			}
			change := SetWave(node.App, node.Object, wave)
			change.What = fmt.Sprintf("give %s the wave %d, which has no effect as %s", node.Ref, wave, at)
			changes = append(changes, change)
			corrected = append(corrected, node)
			// A template stays as it is, or the pods or the Secret that are made from it would change.
			if at[0] == "metadata" {
				removals = append(removals, removeStrayWave(node, at))
			}
		}
	}
	if len(changes) == 0 {
		return nil
	}
	summary := "write the sync-wave of " + NameFirst(corrected) + " where Argo CD reads it"
	return []Plan{Of(summary, slices.Concat(changes, removals)...), Of(summary, changes...)}
}

// removeStrayWave takes away the key, with the maps above it that hold nothing else.
func removeStrayWave(node *model.Node, at kube.Path) model.Change {
	isOwnAnnotation := at.IsUnder(kube.Path{"metadata", "annotations"})
	path := at
	for !isOwnAnnotation && len(path) > 2 && len(kube.AsFields(node.Object.Body.At(path[:len(path)-1]))) == 1 {
		path = path[:len(path)-1]
	}
	return model.Change{
		App: node.App, Object: node.Object, Op: model.Remove, Path: path,
		What: fmt.Sprintf("remove %s from %s", at, node.Ref),
	}
}

// RemovesStraySetting reports whether a change only takes away a setting that Argo CD doesn't read.
func RemovesStraySetting(change model.Change) bool {
	switch {
	case change.Op != model.Remove:
		return false
	case change.Target == model.OnApplication:
		at, _ := strayOptions(change.App)
		return slices.Equal(change.Path, strayRetryPath(change.App)) || slices.Equal(change.Path, at)
	case change.Target == model.OnObject:
		_, at, found := strayWave(change.Object)
		return found && slices.Equal(change.Path, removeStrayWave(&model.Node{Object: change.Object}, at).Path)
	}
	return false
}

// withWhatTheyNeed lists the objects of the misordered app on a deadlock's chains, and all that those need there.
func (p Planner) withWhatTheyNeed() []*model.Node {
	var nodes []*model.Node
	add := func(node *model.Node) {
		if node = nodeOfParent(p.Graph, p.Misordered, node); node != nil && !slices.Contains(nodes, node) {
			nodes = append(nodes, node)
		}
	}
	add(p.Waiting)
	add(p.AppliedTooLate)
	for i := 0; i < len(nodes); i++ {
		for _, need := range nodes[i].Needs {
			for _, provider := range need.Providers {
				add(provider.Node)
			}
		}
	}
	return nodes
}

// strayWave finds a wave that an object with none has in the wrong place, or under a misspelt key.
func strayWave(object *model.Object) (wave int, at kube.Path, found bool) {
	if object.Annotations().Has(argo.WaveAnnotation) {
		return 0, nil, false
	}
	places := []kube.Path{{"metadata", "annotations"}, {"metadata", "labels"}, {"metadata", "annotation"}, {"metadata"}}
	// An ApplicationSet's template is for the apps that it generates.
	if !object.Is(argo.Group, "ApplicationSet") {
		places = append(places, kube.Path{"spec", "template", "metadata", "annotations"},
			kube.Path{"spec", "target", "template", "metadata", "annotations"})
	}
	for _, place := range places {
		entries := kube.AsFields(object.Body.At(place))
		for _, key := range slices.Sorted(maps.Keys(entries)) {
			wave, err := strconv.Atoi(strings.TrimSpace(fmt.Sprint(entries[key])))
			if err == nil && argo.LooksLikeWaveKey(key) {
				return wave, place.With(key), true
			}
		}
	}
	return 0, nil, false
}

// strayRetry returns the retry block that an app has where Argo CD doesn't read it, or nil.
func strayRetry(app *model.App) *argo.Retry {
	at := strayRetryPath(app)
	if at == nil {
		return nil
	}
	moved := kube.Fields{"spec": map[string]any{"syncPolicy": map[string]any{"retry": app.Object.Body.At(at)}}}
	return argo.DecodeApplication(moved).Spec.Retry()
}

func strayRetryPath(app *model.App) kube.Path {
	places := []kube.Path{{"spec", "retry"}, {"spec", "syncPolicy", "automated", "retry"}}
	for _, misspelt := range []string{"retries", "Retry", "retryPolicy", "retryStrategy"} {
		places = append(places, kube.Path{"spec", "syncPolicy", misspelt})
	}
	for _, place := range places {
		if kube.AsFields(app.Object.Body.At(place)) != nil {
			return place
		}
	}
	return nil
}

// strayOptions finds the sync options that an app lists where Argo CD doesn't read them.
func strayOptions(app *model.App) (at kube.Path, options []any) {
	for _, place := range []kube.Path{
		{"spec", "syncOptions"}, {"spec", "syncPolicy", "automated", "syncOptions"},
		{"spec", "syncPolicy", "syncOption"}, {"spec", "syncPolicy", "syncoptions"}, {"spec", "syncPolicy", "options"},
	} {
		if options, isList := app.Object.Body.At(place).([]any); isList {
			return place, options
		}
	}
	return nil, nil
}

// moveStrayOption adds an option to an app, and removes the stray list that was meant to. A list with other options
// stays, since to switch those on is no part of the cure.
func moveStrayOption(summary string, add model.Change, option string) []Plan {
	at, options := strayOptions(add.App)
	if len(options) != 1 || options[0] != option {
		return nil
	}
	return []Plan{Of(summary, add, removeStrayFromApp(add.App, at))}
}

func removeStrayFromApp(app *model.App, at kube.Path) model.Change {
	return model.Change{
		App: app, Target: model.OnApplication, Op: model.Remove, Path: at,
		What: fmt.Sprintf("remove %s from %s, where it has no effect", at, app.Object.Name),
	}
}
