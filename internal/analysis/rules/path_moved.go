package rules

import (
	"cmp"
	_ "embed"
	"path"
	"slices"
	"strings"

	"github.com/syncmend/syncmend/internal/analysis/plan"
	"github.com/syncmend/syncmend/internal/argo"
	"github.com/syncmend/syncmend/internal/kube"
	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/text/redact"
)

//go:embed pages/path-moved.md
var pathMovedDoc string

const pathMovedID = "path-moved"

func pathMoved() Rule {
	return Rule{
		ID: pathMovedID, Doc: pathMovedDoc, Inspect: inspectAbsentPaths, Topics: []string{"render"},
		Cure: Cure{MayEdit: Limits{Paths: true}, Plans: pointToNewPaths},
	}
}

func inspectAbsentPaths(s *Stuck) []Cause {
	app := s.App
	wasCompared := s.Evidence.Sync == argo.Synced || s.Evidence.Sync == argo.OutOfSync
	if len(app.Absent) == 0 || (wasCompared && len(s.textsOf("render")) == 0) {
		return nil
	}
	var absent []string
	for _, named := range app.Absent {
		absent = append(absent, named.Path)
	}
	fault := s.Fault(pathMovedID, app, absent...)
	fault.Message = "the Application names " + listInWords(absent) + ", which the repo doesn't have"
	fault.At.Text = app.Absent[0].Written
	if first := app.Absent[0]; first.Field == nil {
		fault.Message = first.At.File + " lists " + listInWords(absent) + ", which the repo doesn't have"
		fault.At = model.Anchor{Location: first.At}
	}
	fitting := s.movesThatRenderWhatIsLive()
	switch {
	case len(fitting) == 1 && s.isProven(fitting[0]):
		fault.Message += "; the objects that are live come from " + listInWords(fitting[0].Paths)
		fault.Changes = repoint(app, fitting[0])
		fault.Curable = true
	case len(fitting) > 0:
		var places []string
		for _, move := range fitting {
			places = append(places, move.Paths...)
		}
		fault.Advice = "It may have moved, and the evidence doesn't prove where. Objects with the live names come " +
			"from " + listInWords(places) + ". Point to the right place, or bring it back."
	default:
		fault.Advice = "Bring it back, or point to where it went. Nothing else in the repo was seen to render the " +
			"objects that are live, and with pruning on, a path that renders fewer deletes the rest."
	}
	return []Cause{{Fault: fault, Rank: Prevents}}
}

// trackedLive lists the live objects that the app's manifests made, which leaves out its CreateNamespace.
func (s *Stuck) trackedLive() []kube.Ref {
	var tracked []kube.Ref
	if seen, isSeen := s.Snapshot.ApplicationOf(s.App); isSeen {
		for _, resource := range seen.Status.Resources {
			if !resource.Hook && resource.Health != argo.Missing {
				tracked = append(tracked, resource.Ref)
			}
		}
		return tracked
	}
	return slices.DeleteFunc(slices.Clone(s.Evidence.Live), func(ref kube.Ref) bool { return ref.Is("", "Namespace") })
}

// movesThatRenderWhatIsLive keeps the moves that render every live object. Of several, it prefers those that add
// nothing, and then those whose values are the live ones.
func (s *Stuck) movesThatRenderWhatIsLive() []model.Move {
	live := s.trackedLive()
	if len(live) == 0 {
		return nil
	}
	moves := slices.DeleteFunc(slices.Clone(s.App.Moves), func(move model.Move) bool {
		return slices.ContainsFunc(live, func(ref kube.Ref) bool { return !s.renders(move.Objects, ref) })
	})
	addsNothing := func(move model.Move) bool {
		isHook := func(object *model.Object) bool { return object.Annotations().IsHook() }
		return len(slices.DeleteFunc(slices.Clone(move.Objects), isHook)) == len(live)
	}
	for _, isBetter := range []func(model.Move) bool{addsNothing, s.hasLiveValues} {
		if slices.ContainsFunc(moves, isBetter) {
			moves = slices.DeleteFunc(moves, func(move model.Move) bool { return !isBetter(move) })
		}
	}
	return moves
}

func (s *Stuck) renders(objects []*model.Object, live kube.Ref) bool {
	return slices.ContainsFunc(objects, func(object *model.Object) bool {
		namespaceFits := live.Namespace == "" || live.Namespace == cmp.Or(object.Namespace, s.App.Namespace)
		return object.Is(live.Group, live.Kind) && object.Name == live.Name && namespaceFits
	})
}

// isProven asks for more than the objects' names where those would fit a wrong place too: under a values file or a
// patch, which brings no object, and in a base whose overlay is gone.
func (s *Stuck) isProven(move model.Move) bool {
	keepsNames := slices.EqualFunc(s.App.Absent, move.Paths, func(absent model.AbsentPath, moved string) bool {
		return stemOf(absent.Path) == stemOf(moved)
	})
	if keepsNames || s.hasLiveValues(move) {
		return true
	}
	isBase := slices.Contains([]string{"base", "bases", "common", "default", "template"}, path.Base(move.Paths[0]))
	isValues := slices.Contains(s.App.Absent[0].Field, any("valueFiles"))
	return len(move.Objects) > len(s.App.Objects) && !isBase && !isValues
}

func stemOf(name string) string { return strings.TrimSuffix(path.Base(name), path.Ext(name)) }

// hasLiveValues reports whether some live objects were seen, and each holds all that the move renders for it.
func (s *Stuck) hasLiveValues(move model.Move) bool {
	anySeen := false
	for _, object := range move.Objects {
		live := s.seenLive(object.Ref)
		if live == nil || object.Is("", "Secret") {
			continue
		}
		if !holdsAll(map[string]any(live.Body), withoutMetadata(object)) {
			return false
		}
		anySeen = true
	}
	return anySeen
}

func holdsAll(live, rendered any) bool {
	switch rendered := rendered.(type) {
	case map[string]any:
		for key, value := range rendered {
			if !holdsAll(kube.AsFields(live)[key], value) {
				return false
			}
		}
		return true
	case []any:
		items, _ := live.([]any)
		return slices.EqualFunc(items, rendered, holdsAll)
	}
	text, _ := live.(string)
	return rendered == nil || live == rendered || strings.Contains(text, redact.Mask)
}

func repoint(app *model.App, move model.Move) []model.Change {
	var changes []model.Change
	for i, absent := range app.Absent {
		change := model.Change{
			App: app, Target: model.OnApplication, Path: absent.Field, Value: move.Written[i], InPlace: true,
			Restores: move.Objects, What: "point to " + move.Written[i] + " in place of " + absent.Written,
		}
		if absent.Field == nil {
			change.Target = model.OnKustomization
			change.File = absent.At.File
			change.Replaces = absent.Written
		}
		changes = append(changes, change)
	}
	changes[0].SideEffect = "the app renders again, so whatever else changed there since its last sync is applied"
	return changes
}

func pointToNewPaths(_ *Pass, fault *model.Fault) []plan.Plan {
	summary := fault.Changes[0].What
	if len(fault.Changes) > 1 {
		summary = "point to the files where they are now"
	}
	return []plan.Plan{plan.Of(summary, fault.Changes...)}
}
