package plan

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/syncmend/syncmend/internal/argo"
	"github.com/syncmend/syncmend/internal/kube"
	"github.com/syncmend/syncmend/internal/model"
)

// IgnoreDifferencesPath is where an Application lists the fields that aren't compared.
func IgnoreDifferencesPath() kube.Path { return kube.Path{"spec", "ignoreDifferences"} }

// MatchLive is the change that makes Git say what the cluster stores.
func MatchLive(app *model.App, object *model.Object, d model.Difference) model.Change {
	change := model.Change{App: app, Object: object, Path: d.Path, Value: d.LiveValue, KeepsSettings: true}
	switch {
	case d.LiveValue == nil:
		return RemoveField(app, object, d.Path)
	case d.GitValue == nil:
		change.What = fmt.Sprintf("write out %s in %s", d.Field, object.Ref)
	default:
		change.What = fmt.Sprintf("write %s of %s as %s", d.Field, object.Ref, d.Live)
	}
	return change
}

// RemoveField is the change that takes a field out of an object.
func RemoveField(app *model.App, object *model.Object, path kube.Path) model.Change {
	what := fmt.Sprintf("remove %s from %s", path, object.Ref)
	return model.Change{App: app, Object: object, Op: model.Remove, Path: path, KeepsSettings: true, What: what}
}

// ServerSideDiff has an app compared by a dry run. There is no such plan if the app says either way already, or its
// Argo CD is too old.
func ServerSideDiff(world *model.World, app *model.App) []Plan {
	options := app.Object.AnnotationList(argo.CompareOptionsAnnotation)
	isStated := slices.Contains(options, argo.ServerSideDiff) || slices.Contains(options, argo.NoServerSideDiff)
	if isStated || world.Argo.Version.Before(2, 10) {
		return nil
	}
	change := model.Change{
		App: app, Target: model.OnApplication, Path: kube.AnnotationPath(argo.CompareOptionsAnnotation),
		Value: strings.Join(append(options, argo.ServerSideDiff), ","),
		What:  fmt.Sprintf("add %s to the compare options of %s", argo.ServerSideDiff, app.Name),
		SideEffect: "Argo CD then compares every object of the app by a dry run on the API server, which calls its " +
			"admission webhooks; what the server itself adds, drops or respells no longer shows as a difference",
	}
	return []Plan{Of("compare the app by a server-side dry run", change)}
}

// Ignore is the change that hides some fields of one object, and no others.
func Ignore(node *model.Node, paths []kube.Path) model.Change {
	entry := model.Map{{Key: "kind", Value: node.Ref.Kind}, {Key: "name", Value: node.Ref.Name}}
	if node.Ref.Group != "" {
		entry = append(model.Map{{Key: "group", Value: node.Ref.Group}}, entry...)
	}
	hasNamesake := slices.ContainsFunc(node.App.Objects, func(other *model.Object) bool {
		isElsewhere := cmp.Or(other.Namespace, node.App.Namespace) != node.Ref.Namespace && node.Ref.Namespace != ""
		return isElsewhere && other.Is(node.Ref.Group, node.Ref.Kind) && other.Name == node.Ref.Name
	})
	if hasNamesake {
		entry = append(entry, model.Entry{Key: "namespace", Value: node.Ref.Namespace})
	}
	var pointers, expressions []any
	var fields []string
	for _, path := range paths {
		fields = append(fields, path.String())
		if expression, byName := expressionFor(node.Object.Body, path); byName {
			expressions = append(expressions, expression)
			continue
		}
		pointers = append(pointers, path.Pointer())
		// The comparison sees a Secret's stringData as data. A sync doesn't, and there stringData wins.
		inStringData := kube.Path{"stringData"}.With(path[1:]...)
		if node.Ref.Is("", "Secret") && path[0] == "data" && node.Object.Body.At(inStringData) != nil {
			pointers = append(pointers, inStringData.Pointer())
		}
	}
	if pointers != nil {
		entry = append(entry, model.Entry{Key: "jsonPointers", Value: pointers})
	}
	if expressions != nil {
		entry = append(entry, model.Entry{Key: "jqPathExpressions", Value: expressions})
	}
	return model.Change{
		App: node.App, Target: model.OnApplication,
		Op: model.Insert, Path: IgnoreDifferencesPath(), Value: entry, Index: model.AtEnd,
		What: fmt.Sprintf("ignore %s of %s", strings.Join(fields, " and "), node.Ref),
	}
}

var plainKey = regexp.MustCompile(`^[A-Za-z_]\w*$`)

// expressionFor writes a path in jq, if that can pick an item by its name. An index would point to another item once
// the list changes.
func expressionFor(body kube.Fields, path kube.Path) (expression string, byName bool) {
	for depth, step := range path {
		key, isKey := step.(string)
		name := kube.AsFields(body.At(path[:depth+1])).String("name")
		switch {
		case isKey && plainKey.MatchString(key):
			expression += "." + key
		case isKey:
			expression += "." + strconv.Quote(key)
		case name != "":
			expression += "[] | select(.name == " + strconv.Quote(name) + ") | "
			byName = true
		default:
			expression += fmt.Sprintf("[%d]", step)
		}
	}
	return strings.TrimSuffix(expression, " | "), byName
}

// RespectIgnored keeps a sync from overwriting the fields that an app ignores. It is empty if the app has the option.
func RespectIgnored(app *model.App) []model.Change {
	if app.HasOption(argo.RespectIgnoreDifferences) {
		return nil
	}
	change := AddAppOption(app, argo.RespectIgnoreDifferences)
	if len(app.Object.Body.List("spec", "ignoreDifferences")) > 0 {
		change.SideEffect = "a sync no longer overwrites the fields that " + app.Name + " ignores already, either"
	}
	if app.HasOption(TurnedOff(argo.RespectIgnoreDifferences)) {
		change.Objection = fmt.Sprintf("%s sets %s, which is a decision that only its owner should reverse",
			app.Name, TurnedOff(argo.RespectIgnoreDifferences))
	}
	return []model.Change{change}
}
