package plan

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/syncmend/syncmend/internal/argo"
	"github.com/syncmend/syncmend/internal/kube"
	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/rehearse/fake"
)

// complete fills in what the API server demands and a skeleton lacks. The catalog keeps only the fields that bear on
// order, and of an encrypted file only the metadata can be read.
func complete(fields kube.Fields, object *model.Object) kube.Fields {
	if object.Origin.Kind == model.FromEncrypted {
		fields = kube.Fields{"apiVersion": fields["apiVersion"], "kind": fields["kind"], "metadata": fields["metadata"]}
	}
	if least := fake.Placeholder(object.Ref); least != nil {
		delete(least.Map("metadata"), "namespace")
		fields = kube.MergePatch(least, fields)
	}
	spec := fields.Map("spec")
	switch object.Kind {
	case "CustomResourceDefinition":
		completeCRD(fields, padding(object))
	case "ConfigMap":
		fields["data"] = kube.Fields{"padding": padding(object)}
	case "ValidatingWebhookConfiguration", "MutatingWebhookConfiguration":
		for _, webhook := range fields.List("webhooks") {
			completeWebhook(webhook)
		}
	case "APIService":
		setDefault(spec, "groupPriorityMinimum", 100)
		setDefault(spec, "versionPriority", 100)
	case "Deployment", "StatefulSet", "DaemonSet", "Job":
		completeWorkload(object, spec)
	}
	return fields
}

// padding brings a skeleton to the size of the real object, where that comes near the limit on annotations.
func padding(object *model.Object) string {
	const nearTheLimit = 200 << 10
	if object.Size < nearTheLimit {
		return ""
	}
	return strings.Repeat("x", max(0, object.Size-len(object.JSON)))
}

func setDefault(fields kube.Fields, key string, value any) {
	if fields != nil && fields[key] == nil {
		fields[key] = value
	}
}

// child returns the object under a key, which it adds if need be.
func child(fields kube.Fields, key string) kube.Fields {
	setDefault(fields, key, map[string]any{})
	return fields.Map(key)
}

func completeCRD(crd kube.Fields, padding string) {
	setDefault(child(crd.Map("metadata"), "annotations"), "api-approved.kubernetes.io", "unapproved, a stand-in")
	setDefault(crd.Map("spec"), "scope", "Namespaced")
	for i, version := range crd.List("spec", "versions") {
		schema := kube.Fields{"type": "object", "x-kubernetes-preserve-unknown-fields": true}
		if i == 0 && padding != "" {
			schema["description"] = padding
		}
		version["schema"] = kube.Fields{"openAPIV3Schema": schema}
		version["storage"] = i == 0
		setDefault(version, "served", false)
		if crd.String("spec", "names", "kind") == argo.ApplicationSetKind {
			version["subresources"] = kube.Fields{"status": kube.Fields{}}
		}
	}
}

func completeWebhook(webhook kube.Fields) {
	setDefault(webhook, "sideEffects", "None")
	setDefault(webhook, "admissionReviewVersions", []any{"v1"})
	for _, rule := range webhook.List("rules") {
		setDefault(rule, "apiVersions", []any{"*"})
		setDefault(rule, "operations", []any{"CREATE", "UPDATE"})
	}
}

func completeWorkload(object *model.Object, spec kube.Fields) {
	template := child(spec, "template")
	pod := child(template, "spec")
	setDefault(pod, "containers", []any{map[string]any{}})
	containers := kube.Containers(pod)
	mounted := map[string]bool{}
	for i, container := range containers {
		container["name"] = cmp.Or(container.String("name"), fmt.Sprint("container-", i))
		container["image"] = cmp.Or(container.String("image"), "stand-in")
		for _, mount := range container.List("volumeMounts") {
			mounted[mount.String("name")] = true
		}
		delete(container, "volumeMounts")
	}
	// A skeleton that has no mounts at all stands for a Pod that uses each of its volumes.
	var mounts []any
	for _, volume := range pod.List("volumes") {
		if name := volume.String("name"); len(mounted) == 0 || mounted[name] {
			mounts = append(mounts, kube.Fields{"name": name, "mountPath": "/" + name})
		}
	}
	if len(containers) > 0 && len(mounts) > 0 {
		containers[0]["volumeMounts"] = mounts
	}
	if object.Kind == "Job" {
		if !slices.Contains([]string{"Never", "OnFailure"}, pod.String("restartPolicy")) {
			pod["restartPolicy"] = "Never"
		}
		return
	}
	own := strings.Trim(object.Name[:min(len(object.Name), 63)], "-.")
	setDefault(child(child(template, "metadata"), "labels"), "syncmend.dev/stand-in", own)
	setDefault(spec, "selector", kube.Fields{"matchLabels": kube.Fields{"syncmend.dev/stand-in": own}})
}
