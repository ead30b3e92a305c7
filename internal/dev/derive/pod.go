package derive

import (
	"path"
	"strings"

	"github.com/syncmend/syncmend/internal/kube"
	"github.com/syncmend/syncmend/internal/repo/catalog/facts"
)

func (p *skeleton) workloadSpec(spec kube.Fields) map[string]any {
	template := map[string]any{"spec": p.podSpec(spec.Map("template", "spec"), isHook(p.Body))}
	if labels := filter(spec.Map("template", "metadata", "labels"), isStableLabel); len(labels) > 0 && p.kind() != "Job" {
		template["metadata"] = map[string]any{"labels": labels}
	}
	kept := only(spec, "activeDeadlineSeconds")
	if replicas, set := spec.Int("replicas"); set && replicas == 0 {
		kept["replicas"] = spec["replicas"]
	}
	kept["template"] = template
	return kept
}

// podSpec keeps a pod's images and what it can't start without, and records the latter in p.needs.
// Claims count only for a hook: how any other binds depends on values that the catalog doesn't follow.
func (p *skeleton) podSpec(spec kube.Fields, hook bool) map[string]any {
	kept := only(spec, "serviceAccountName")
	if account := spec.String("serviceAccount"); account != "" && len(kept) == 0 {
		kept["serviceAccountName"] = account
	}
	for _, list := range []string{"initContainers", "containers"} {
		containers := map[string]any{}
		for _, container := range spec.List(list) {
			image := untagged(container.String("image"))
			summary := map[string]any{"name": path.Base(image), "image": image}
			put(summary, "envFrom"+facts.ListSuffix, p.environment(container))
			if list == "containers" || summary["envFrom"+facts.ListSuffix] != nil {
				containers[path.Base(image)] = kube.MergePatch(kube.AsFields(containers[path.Base(image)]), summary)
			}
		}
		put(kept, list+facts.ListSuffix, containers)
	}
	put(kept, "volumes"+facts.ListSuffix, p.volumes(spec, hook))
	return kept
}

// environment turns every required reference, to a key or to a whole object, into an entry of envFrom.
func (p *skeleton) environment(container kube.Fields) map[string]any {
	sources := map[string]any{}
	add := func(kind, field string, reference kube.Fields) {
		if name := reference.String("name"); name != "" && !reference.Bool("optional") {
			sources[p.need(kind, name)] = map[string]any{field: map[string]any{"name": name}}
		}
	}
	for _, variable := range container.List("env") {
		add("Secret", "secretRef", variable.Map("valueFrom", "secretKeyRef"))
		add("ConfigMap", "configMapRef", variable.Map("valueFrom", "configMapKeyRef"))
	}
	for _, source := range container.List("envFrom") {
		add("Secret", "secretRef", source.Map("secretRef"))
		add("ConfigMap", "configMapRef", source.Map("configMapRef"))
	}
	return sources
}

func (p *skeleton) volumes(spec kube.Fields, withClaims bool) map[string]any {
	volumes := map[string]any{}
	add := func(kind, field, nameField, name string, reference kube.Fields) {
		if name != "" && !reference.Bool("optional") {
			volumes[p.need(kind, name)] = map[string]any{
				"name": strings.ToLower(kind) + "-" + name,
				field:  map[string]any{nameField: name},
			}
		}
	}
	for _, volume := range spec.List("volumes") {
		add("Secret", "secret", "secretName", volume.String("secret", "secretName"), volume.Map("secret"))
		for _, source := range append(volume.List("projected", "sources"), volume) {
			add("Secret", "secret", "secretName", source.String("secret", "name"), source.Map("secret"))
			add("ConfigMap", "configMap", "name", source.String("configMap", "name"), source.Map("configMap"))
		}
		if withClaims {
			claim := volume.String("persistentVolumeClaim", "claimName")
			add("PersistentVolumeClaim", "persistentVolumeClaim", "claimName", claim, nil)
		}
	}
	return volumes
}

func (p *skeleton) need(kind, name string) string {
	p.needs = append(p.needs, kind+"/"+name)
	return kind + "/" + name
}

func untagged(image string) string {
	image, _, _ = strings.Cut(image, "@")
	folder, name := path.Split(image)
	name, _, _ = strings.Cut(name, ":")
	return folder + name
}
