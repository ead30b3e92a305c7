package fake

import (
	"slices"

	"github.com/syncmend/syncmend/internal/analysis/needs"
	"github.com/syncmend/syncmend/internal/argo"
	"github.com/syncmend/syncmend/internal/kube"
	"github.com/syncmend/syncmend/internal/rehearse/kubeapi"
)

// HealthAnnotation holds the health that a fake operator gives a custom resource of an annotated kind.
const HealthAnnotation = "syncmend.dev/health"

// HealthCheck is the Lua with which Argo CD reads HealthAnnotation.
const HealthCheck = `local annotations = obj.metadata.annotations or {}
return {status = annotations["` + HealthAnnotation + `"] or "Progressing", message = "as its imitated operator says"}`

// SatisfiesOwnCheck reports whether the conditions that the fake operators write are what Argo CD's own health check
// for a kind reads. Other kinds with a check must be annotated.
func SatisfiesOwnCheck(kind kube.GroupKind) bool {
	return slices.Contains([]string{"bitnami.com", "cert-manager.io", "external-secrets.io"}, kind.Group)
}

func (f *Fakes) runOperators() {
	operators := f.runningOperators()
	for _, crd := range f.api.List(kubeapi.CRDs) {
		resource, served := servedBy(crd)
		kind := kindDefinedBy(crd)
		if !served || argo.IsOwnKind(kind) {
			continue
		}
		for _, object := range f.api.List(resource) {
			description := f.config.Known.Describe(object)
			isRunning := func(name string) bool { return operators[name] }
			unknown := len(description.Controllers) == 0
			switch {
			case unknown && !f.isAnnotated(kind):
			case unknown || slices.ContainsFunc(description.Controllers, isRunning):
				f.reconcile(resource, object, description)
			default:
				f.noteReason(object, "its operator, "+description.Controllers[0]+", isn't running")
			}
		}
	}
}

func (f *Fakes) isAnnotated(kind kube.GroupKind) bool {
	return slices.Contains(f.config.Annotated, kind)
}

func (f *Fakes) runningOperators() map[string]bool {
	names := slices.Clone(f.config.Installed)
	for _, pod := range f.api.List(kubeapi.Pods) {
		if !kubeapi.Holds(pod, "Ready") {
			continue
		}
		for _, container := range pod.List("spec", "containers") {
			image := container.String("image")
			if _, known := f.runs[image]; !known {
				f.runs[image] = f.config.Known.ControllersIn(image)
			}
			names = append(names, f.runs[image]...)
		}
	}
	operators := map[string]bool{}
	for _, name := range names {
		operators[name] = true
	}
	return operators
}

func (f *Fakes) reconcile(resource kubeapi.Resource, object kube.Fields, description needs.Description) {
	var lack string
	if spec := kube.PodSpec(object.GroupKind(), object); spec != nil {
		lack = f.unmetNeed(kubeapi.Namespace(object), spec).message
	}
	for _, need := range description.Needs {
		if !f.isReady(need) {
			lack = need.String() + " is not ready"
		}
	}
	switch {
	case lack == "":
		f.yield(object, description.Yields)
		f.report(resource, object, argo.Healthy, "")
	case description.Degrades:
		f.report(resource, object, argo.Degraded, lack)
	}
	f.noteReason(object, lack)
}

// isReady reports whether an object exists, and nothing is known to keep it from being ready.
func (f *Fakes) isReady(ref kube.Ref) bool {
	object, found := f.lookUp(ref)
	return found && f.WhyNotReady(object) == ""
}

func (f *Fakes) yield(owner kube.Fields, yields []kube.Ref) {
	for _, ref := range yields {
		object := Placeholder(ref)
		if object == nil || f.exists(ref) {
			continue
		}
		if kubeapi.Namespace(owner) == kubeapi.Namespace(object) {
			object.Map("metadata")["ownerReferences"] = []any{kube.Fields{
				"apiVersion": owner["apiVersion"], "kind": owner["kind"],
				"name": kubeapi.Name(owner), "uid": kubeapi.UID(owner),
			}}
		}
		if f.api.Create(object) == nil {
			f.work("operators", ref.Namespace)
		}
	}
}

// report writes an object's health where Argo CD reads it. A write that the kind's schema refuses counts as no work.
func (f *Fakes) report(resource kubeapi.Resource, object kube.Fields, health argo.Health, lack string) {
	if f.reported[kubeapi.UID(object)] == health {
		return
	}
	var err error
	if f.isAnnotated(object.GroupKind()) {
		_, err = f.api.Annotate(resource, object, HealthAnnotation, string(health))
	} else {
		conditionType := "Ready"
		if object.String("kind") == "SealedSecret" {
			conditionType = "Synced"
		}
		conditions := []any{condition(conditionType, health == argo.Healthy, "Imitated", lack)}
		err = f.api.PatchStatus(resource, object, kube.Fields{"conditions": conditions})
	}
	if err == nil {
		f.work("operators", kubeapi.Namespace(object))
		f.reported[kubeapi.UID(object)] = health
	}
}
