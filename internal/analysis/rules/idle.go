package rules

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/syncmend/syncmend/internal/argo"
	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/repo/locate"
)

// remark is a setting that does nothing, with the text that finds its line.
type remark struct{ text, message string }

// IdleSettings points out what an app's own files set to no effect, or to an effect that nobody wants.
func IdleSettings(lines *locate.Locator, graph *model.Graph, app *model.App) []model.Note {
	var notes []model.Note
	note := func(renderedBy *model.App, object *model.Object, remarks []remark) {
		for _, r := range remarks {
			if object.Origin.File != "" {
				at := lines.Mention(renderedBy, object, r.text)
				notes = append(notes, model.Note{App: app.Name, Message: object.String() + ": " + r.message, Location: &at})
			}
		}
	}
	written := app.Object
	if app.Set != nil {
		written = app.Set.Object // so that the set's apps share one note
	}
	note(cmp.Or(app.Parent, app), written, idleInApp(app, graph.World.Argo))
	for _, object := range app.Objects {
		note(app, object, idleInObject(object))
	}
	for _, node := range graph.Nodes[app] {
		note(app, node.Object, idleNeeds(node))
	}
	return notes
}

func idleInObject(object *model.Object) []remark {
	var remarks []remark
	if object.Label(argo.WaveAnnotation) != "" {
		remarks = append(remarks, remark{argo.WaveAnnotation, "sync-wave is a label here, and Argo CD reads only the annotation"})
	}
	nested := object.Body.Get("spec", "template", "metadata", "annotations", argo.WaveAnnotation) != nil
	if nested && object.Annotation(argo.WaveAnnotation) == "" && !object.Is(argo.Group, "ApplicationSet") {
		remarks = append(remarks, remark{argo.WaveAnnotation, "sync-wave under spec.template does nothing; it belongs in the object's own metadata"})
	}
	if wave := object.Annotation(argo.WaveAnnotation); wave != "" {
		if _, err := strconv.Atoi(wave); err != nil {
			remarks = append(remarks, remark{argo.WaveAnnotation, fmt.Sprintf("sync-wave %q is not an integer, so Argo CD ignores it", wave)})
		}
	}
	for _, hook := range object.AnnotationList(argo.HookAnnotation) {
		if !argo.IsHookType(hook) {
			remarks = append(remarks, remark{argo.HookAnnotation, fmt.Sprintf("%q is no hook type that Argo CD knows", hook)})
		}
	}
	if object.HasOption(argo.CreateNamespace) {
		remarks = append(remarks, remark{argo.CreateNamespace, argo.CreateNamespace + " works only in an Application's syncPolicy.syncOptions"})
	}
	return append(remarks, misspelt(object.AnnotationList(argo.OptionsAnnotation))...)
}

func idleInApp(app *model.App, settings model.ArgoSettings) []remark {
	remarks := misspelt(app.Options)
	spec := app.Object.Body.Map("spec")
	for _, key := range []string{"syncOptions", "retry"} {
		if spec[key] != nil || spec.Get("syncPolicy", "automated", key) != nil {
			remarks = append(remarks, remark{key, key + " does nothing here; it belongs directly under syncPolicy"})
		}
	}
	if _, limited := spec.Int("syncPolicy", "retry", "limit"); app.Retry != nil && !limited {
		remarks = append(remarks, remark{"retry", "a retry block with no limit means no retries at all"})
	}
	if app.HasOption(argo.SkipDryRun) && settings.Version.Before(3, 1) {
		remarks = append(remarks, remark{argo.SkipDryRun, argo.SkipDryRun + " works on an Application only from Argo CD 3.1"})
	}
	if app.Set != nil && app.Set.Steps > 0 && settings.ProgressiveSyncs == model.Unset {
		remarks = append(remarks, remark{"RollingSync", "RollingSync is ignored unless progressive syncs are on, and that setting isn't in the repo; " +
			"state it as argocd.progressiveSyncs in .syncmend.yaml to have the steps checked"})
	}
	if app.HasOption(argo.Replace) && app.HasOption(argo.ServerSideApply) {
		remarks = append(remarks, remark{argo.ServerSideApply, argo.ServerSideApply + " does nothing beside " + argo.Replace + ", which wins"})
	}
	return remarks
}

func misspelt(options []string) []remark {
	var remarks []remark
	for _, option := range options {
		for _, known := range []string{argo.CreateNamespace, argo.ServerSideApply, argo.Replace, argo.SkipDryRun} {
			if option != known && strings.EqualFold(strings.ReplaceAll(option, " ", ""), known) {
				remarks = append(remarks, remark{option, fmt.Sprintf("Argo CD ignores %q; the option is spelt %s", option, known)})
			}
		}
	}
	return remarks
}

// idleNeeds finds a kind whose version isn't served, and a workload that can't restart because a hook is gone.
func idleNeeds(node *model.Node) []remark {
	var remarks []remark
	for _, need := range node.Needs {
		switch {
		case need.Unserved != nil:
			remarks = append(remarks, remark{"apiVersion", "its CRD doesn't serve version " + node.Object.Version})
		case !node.Hook && node.RunsPods() && need.MetOnlyByDeletedHooks():
			remarks = append(remarks, remark{need.Target.Name, "no new pod can start between syncs, because " + need.Target.String() + " is a hook that is deleted"})
		}
	}
	return remarks
}
