package kustomize

import (
	"cmp"
	"encoding/json"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/util/intstr"
	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/types"
)

// Overrides is an Application's kustomize block.
type Overrides struct {
	NamePrefix              string            `json:"namePrefix,omitempty"`
	NameSuffix              string            `json:"nameSuffix,omitempty"`
	Namespace               string            `json:"namespace,omitempty"`
	Images                  []string          `json:"images,omitempty"`
	Replicas                []Replicas        `json:"replicas,omitempty"`
	CommonLabels            map[string]string `json:"commonLabels,omitempty"`
	LabelWithoutSelector    bool              `json:"labelWithoutSelector,omitempty"`
	LabelIncludeTemplates   bool              `json:"labelIncludeTemplates,omitempty"`
	CommonAnnotations       map[string]string `json:"commonAnnotations,omitempty"`
	Patches                 []types.Patch     `json:"patches,omitempty"`
	Components              []string          `json:"components,omitempty"`
	IgnoreMissingComponents bool              `json:"ignoreMissingComponents,omitempty"`
}

// Replicas sets the size of one workload.
type Replicas struct {
	Name  string             `json:"name"`
	Count intstr.IntOrString `json:"count"`
}

// applyTo does what Argo CD 3.5's util/kustomize/kustomize.go does with kustomize edit.
func (o Overrides) applyTo(top *unit) {
	k := &top.kustomization
	k.NamePrefix = cmp.Or(o.NamePrefix, k.NamePrefix)
	k.NameSuffix = cmp.Or(o.NameSuffix, k.NameSuffix)
	k.Namespace = cmp.Or(o.Namespace, k.Namespace)
	for _, image := range o.Images {
		k.Images = setImage(k.Images, image)
	}
	for _, replicas := range o.Replicas {
		k.Replicas = slices.DeleteFunc(k.Replicas, func(old types.Replica) bool { return old.Name == replicas.Name })
		k.Replicas = append(k.Replicas, types.Replica{Name: replicas.Name, Count: int64(replicas.Count.IntValue())})
	}
	if o.LabelWithoutSelector && len(o.CommonLabels) > 0 {
		k.Labels = append(k.Labels, types.Label{Pairs: o.CommonLabels, IncludeTemplates: o.LabelIncludeTemplates})
	} else {
		k.CommonLabels = merged(k.CommonLabels, o.CommonLabels) //nolint:staticcheck // kustomize edit still writes it
	}
	k.CommonAnnotations = merged(k.CommonAnnotations, o.CommonAnnotations)
	k.Patches = append(k.Patches, o.Patches...)
	for _, component := range o.Components {
		_, err := top.files.Find(path.Join(top.dir, component))
		if (err == nil || !o.IgnoreMissingComponents) && !slices.Contains(k.Components, component) {
			k.Components = append(k.Components, component)
		}
	}
}

func merged(base, over map[string]string) map[string]string {
	if base == nil {
		return over
	}
	maps.Copy(base, over)
	return base
}

// setImage reads [old=]name[:tag][@digest], in which * keeps what the kustomization has.
func setImage(images []types.Image, override string) []types.Image {
	old, reference, renames := strings.Cut(override, "=")
	if !renames {
		reference = override
	}
	var image types.Image
	reference, image.Digest, _ = strings.Cut(reference, "@")
	if colon := strings.LastIndex(reference, ":"); colon > strings.LastIndex(reference, "/") {
		image.NewTag = reference[colon+1:]
		reference = reference[:colon]
	}
	if image.Name = reference; renames {
		image.Name = old
		image.NewName = reference
	}
	var existing types.Image
	if at := slices.IndexFunc(images, func(other types.Image) bool { return other.Name == image.Name }); at >= 0 {
		existing = images[at]
		images = slices.Delete(images, at, at+1)
	}
	if image.NewName == "*" {
		image.NewName = existing.NewName
	}
	if image.NewTag == "*" {
		image.NewTag = existing.NewTag
	}
	if image.Digest == "*" {
		image.Digest = existing.Digest
	}
	images = append(images, image)
	slices.SortStableFunc(images, func(a, b types.Image) int { return strings.Compare(a.Name, b.Name) })
	return images
}

// keepImagesOutOfVolumes sets images through the built-in plugin, which looks only at containers. The images field of
// Kustomize 5.8 fails on any object whose spec.volumes are plain strings.
func (u *unit) keepImagesOutOfVolumes() {
	k := &u.kustomization
	var plugins []string
	for i, image := range k.Images {
		config, _ := json.Marshal(map[string]any{
			"apiVersion": konfig.BuiltinPluginApiVersion, "kind": "ImageTagTransformer",
			"metadata": map[string]string{"name": madePrefix + strconv.Itoa(i)}, "imageTag": image,
		})
		plugins = append(plugins, u.make(config))
	}
	k.Images = nil
	k.Transformers = append(plugins, k.Transformers...)
}
