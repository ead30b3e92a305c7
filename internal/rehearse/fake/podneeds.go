package fake

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/syncmend/syncmend/internal/kube"
	"github.com/syncmend/syncmend/internal/rehearse/kubeapi"
)

// unmetNeed returns the state in which a Pod waits for the first thing that it lacks. It is zero if it lacks nothing.
func (f *Fakes) unmetNeed(namespace string, spec kube.Fields) podState {
	for _, name := range claimsOf(spec) {
		claim := f.api.Find(kubeapi.Claims, namespace, name)
		switch {
		case f.given[kube.Ref{Kind: "PersistentVolumeClaim", Namespace: namespace, Name: name}]:
		case claim == nil:
			return podState{stage: unscheduled, message: fmt.Sprintf("persistentvolumeclaim %q not found", name)}
		case claim.String("status", "phase") != "Bound":
			return podState{stage: unscheduled, message: "pod has unbound immediate PersistentVolumeClaims"}
		}
	}
	for _, volume := range mountedVolumes(spec) {
		for _, source := range append([]kube.Fields{volume}, volume.List("projected", "sources")...) {
			if lack := f.lacking(namespace, source.Map("secret"), source.Map("configMap")); lack != "" {
				message := fmt.Sprintf("MountVolume.SetUp failed for volume %q : %s", volume.String("name"), lack)
				return podState{stage: unmounted, message: message}
			}
		}
	}
	for _, container := range kube.Containers(spec) {
		var lack string
		for _, from := range container.List("envFrom") {
			lack = cmp.Or(lack, f.lacking(namespace, from.Map("secretRef"), from.Map("configMapRef")))
		}
		for _, variable := range container.List("env") {
			from := variable.Map("valueFrom")
			lack = cmp.Or(lack, f.lacking(namespace, from.Map("secretKeyRef"), from.Map("configMapKeyRef")))
		}
		if lack != "" {
			return podState{stage: waiting, reason: "CreateContainerConfigError", message: lack}
		}
	}
	return podState{}
}

func claimsOf(spec kube.Fields) []string {
	var names []string
	for _, volume := range spec.List("volumes") {
		if name := volume.String("persistentVolumeClaim", "claimName"); name != "" {
			names = append(names, name)
		}
	}
	return names
}

// mountedVolumes leaves out those that no container uses, as the kubelet does.
func mountedVolumes(spec kube.Fields) []kube.Fields {
	mounted := map[string]bool{}
	for _, container := range kube.Containers(spec) {
		for _, mount := range container.List("volumeMounts") {
			mounted[mount.String("name")] = true
		}
	}
	isUnused := func(volume kube.Fields) bool { return !mounted[volume.String("name")] }
	return slices.DeleteFunc(spec.List("volumes"), isUnused)
}

// lacking words, as the kubelet does, what a reference to a Secret or to a ConfigMap fails to find.
func (f *Fakes) lacking(namespace string, secret, configMap kube.Fields) string {
	reference, resource, kind, word := secret, kubeapi.Secrets, "Secret", "secret"
	if secret == nil {
		reference, resource, kind, word = configMap, kubeapi.ConfigMaps, "ConfigMap", "configmap"
	}
	name := cmp.Or(reference.String("secretName"), reference.String("name"))
	given := name == "kube-root-ca.crt" || f.given[kube.Ref{Kind: kind, Namespace: namespace, Name: name}]
	if name == "" || given || reference.Bool("optional") {
		return ""
	}
	object := f.api.Find(resource, namespace, name)
	if object == nil {
		return fmt.Sprintf("%s %q not found", word, name)
	}
	if object.String("metadata", "annotations", placeholderAnnotation) != "" {
		return ""
	}
	for _, item := range append(reference.List("items"), reference) {
		key := item.String("key")
		if key != "" && object.Get("data", key) == nil && object.Get("binaryData", key) == nil {
			return fmt.Sprintf("couldn't find key %s in %s %s/%s", key, kind, namespace, name)
		}
	}
	return ""
}
