package rules

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/syncmend/syncmend/internal/argo"
	"github.com/syncmend/syncmend/internal/model"
)

// IdleSetting is something that an app's own files set to no effect, or to an effect that nobody wants.
type IdleSetting struct {
	Message string
	At      model.Anchor
}

// remark is an idle setting, with the text that finds its line.
type remark struct{ text, message string }

// IdleSettings lists an app's idle settings. They are notes, not faults.
func IdleSettings(graph *model.Graph, app *model.App) []IdleSetting {
	var found []IdleSetting
	add := func(renderedBy *model.App, object *model.Object, idle remarks) {
		if object.Origin.File == "" {
			return
		}
		for _, r := range idle {
			at := model.Anchor{App: renderedBy, Object: object, Text: r.text}
			found = append(found, IdleSetting{Message: object.String() + ": " + r.message, At: at})
		}
	}
	written := app.Object
	if app.Set != nil {
		written = app.Set.Object // so that the set's apps share one note
	}
	add(cmp.Or(app.Parent, app), written, idleInApp(app, graph.World.Argo))
	for _, object := range app.Objects {
		add(app, object, idleInObject(object))
	}
	for _, node := range graph.Nodes[app] {
		add(app, node.Object, idleNeeds(node))
	}
	return found
}

// remarks gathers the idle settings of one object.
type remarks []remark

func (r *remarks) add(text, message string) { *r = append(*r, remark{text, message}) }

func idleInObject(object *model.Object) remarks {
	var idle remarks
	if object.Label(argo.WaveAnnotation) != "" {
		idle.add(argo.WaveAnnotation, "sync-wave is a label here, and Argo CD reads only the annotation")
	}
	nested := object.Body.Get("spec", "template", "metadata", "annotations", argo.WaveAnnotation) != nil
	if nested && object.Annotation(argo.WaveAnnotation) == "" && !object.Is(argo.Group, "ApplicationSet") {
		idle.add(argo.WaveAnnotation, "sync-wave under spec.template does nothing; it belongs in the object's own metadata")
	}
	if wave := object.Annotation(argo.WaveAnnotation); wave != "" {
		if _, err := strconv.Atoi(wave); err != nil {
			idle.add(argo.WaveAnnotation, fmt.Sprintf("sync-wave %q is not an integer, so Argo CD ignores it", wave))
		}
	}
	for _, hook := range object.AnnotationList(argo.HookAnnotation) {
		if !argo.IsHookType(hook) {
			idle.add(argo.HookAnnotation, fmt.Sprintf("%q is no hook type that Argo CD knows", hook))
		}
	}
	if object.HasOption(argo.CreateNamespace) {
		idle.add(argo.CreateNamespace, argo.CreateNamespace+" works only in an Application's syncPolicy.syncOptions")
	}
	return append(idle, misspelt(object.AnnotationList(argo.OptionsAnnotation))...)
}

func idleInApp(app *model.App, settings model.ArgoSettings) remarks {
	idle := misspelt(app.Options)
	spec := app.Object.Body.Map("spec")
	for _, key := range []string{"syncOptions", "retry"} {
		if spec[key] != nil || spec.Get("syncPolicy", "automated", key) != nil {
			idle.add(key, key+" does nothing here; it belongs directly under syncPolicy")
		}
	}
	if _, limited := spec.Int("syncPolicy", "retry", "limit"); app.Retry != nil && !limited {
		idle.add("retry", "a retry block with no limit means no retries at all")
	}
	if app.HasOption(argo.SkipDryRun) && settings.Version.Before(3, 1) {
		idle.add(argo.SkipDryRun, argo.SkipDryRun+" works on an Application only from Argo CD 3.1")
	}
	if app.Set != nil && app.Set.Steps > 0 && settings.ProgressiveSyncs == model.Unset {
		idle.add("RollingSync", "RollingSync is ignored unless progressive syncs are on, and that setting isn't in "+
			"the repo; state it as argocd.progressiveSyncs in .syncmend.yaml to have the steps checked")
	}
	if app.HasOption(argo.Replace) && app.HasOption(argo.ServerSideApply) {
		idle.add(argo.ServerSideApply, argo.ServerSideApply+" does nothing beside "+argo.Replace+", which wins")
	}
	return idle
}

func misspelt(options []string) remarks {
	var idle remarks
	for _, option := range options {
		for _, known := range []string{argo.CreateNamespace, argo.ServerSideApply, argo.Replace, argo.SkipDryRun} {
			if option != known && strings.EqualFold(strings.ReplaceAll(option, " ", ""), known) {
				idle.add(option, fmt.Sprintf("Argo CD ignores %q; the option is spelt %s", option, known))
			}
		}
	}
	return idle
}

// idleNeeds finds a kind whose version isn't served, and a workload that can't restart because a hook is gone.
func idleNeeds(node *model.Node) remarks {
	var idle remarks
	for _, need := range node.Needs {
		switch {
		case need.Unserved != nil:
			idle.add("apiVersion", "its CRD doesn't serve version "+node.Object.Version)
		case !node.Hook && node.RunsPods() && need.MetOnlyByDeletedHooks():
			idle.add(need.Target.Name,
				"no new pod can start between syncs, because "+need.Target.String()+" is a hook that is deleted")
		}
	}
	return idle
}
