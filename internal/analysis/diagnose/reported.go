package diagnose

import (
	"cmp"
	"slices"

	"github.com/syncmend/syncmend/internal/analysis/rules"
	"github.com/syncmend/syncmend/internal/argo"
	"github.com/syncmend/syncmend/internal/kube"
	"github.com/syncmend/syncmend/internal/model"
)

// Reported makes up the objects that error texts show in the unrendered part of an app, so that the boot can play them.
func Reported(world *model.World, subjects []Subject) map[*model.App][]*model.Object {
	reported := map[*model.App][]*model.Object{}
	for _, subject := range subjects {
		for _, app := range subject.Apps {
			if app.Rendered == model.Full || !slices.Contains(world.Apps, app) {
				continue
			}
			for _, symptom := range subject.Evidence.Symptoms {
				ref, ok := objectShownBy(world, app, symptom)
				rendered := func(o *model.Object) bool {
					namespaceFits := symptom.Sign != model.SignNoNamespace || cmp.Or(o.Namespace, app.Namespace) == ref.Namespace
					return o.GroupKind() == ref.GroupKind() && namespaceFits
				}
				if ok && !slices.ContainsFunc(slices.Concat(app.Objects, reported[app]), rendered) {
					reported[app] = append(reported[app], reportedObject(ref, symptom))
				}
			}
		}
	}
	return reported
}

const unnamed = "(unnamed)"

func objectShownBy(world *model.World, app *model.App, symptom model.Symptom) (kube.Ref, bool) {
	ref := symptom.Subject
	ref.Name = cmp.Or(ref.Name, unnamed)
	switch symptom.Sign {
	case model.SignUnknownKind, model.SignUnservedApply:
		ref.Group = symptom.Missing.Group
		ref.Kind = symptom.Missing.Kind
		if ref.Kind == "" && slices.ContainsFunc(app.Objects, func(o *model.Object) bool { return o.Group == ref.Group }) {
			return ref, false
		}
		ref.Kind = cmp.Or(ref.Kind, anyKindOf(world, ref.Group), "resource")
		return ref, ref.Group != ""
	case model.SignNoNamespace:
		ref.Kind = cmp.Or(ref.Kind, "object")
		ref.Namespace = symptom.Missing.Name
		return ref, ref.Namespace != ""
	case model.SignWebhookDown:
		return ref, ref.Kind != ""
	default:
		return ref, false
	}
}

func anyKindOf(world *model.World, group string) string {
	for _, app := range world.Apps {
		for _, object := range app.Objects {
			if object.IsCRD() && object.Body.String("spec", "group") == group {
				return object.Body.String("spec", "names", "kind")
			}
		}
	}
	return ""
}

func reportedObject(ref kube.Ref, symptom model.Symptom) *model.Object {
	object := rules.ReportedObject(ref)
	if symptom.Sign == model.SignUnservedApply {
		// It got past validation, so it must skip the dry run.
		annotations := map[string]any{argo.OptionsAnnotation: argo.SkipDryRun}
		object.Body = kube.Fields{"metadata": map[string]any{"annotations": annotations}}
	}
	return object
}
