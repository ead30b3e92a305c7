package helm

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strconv"

	"github.com/syncmend/syncmend/internal/argo"
	"github.com/syncmend/syncmend/internal/kube"
	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/repo/manifest"
	"github.com/syncmend/syncmend/internal/repo/render/job"
)

// The argocd-apps chart only copies its values into objects, so it can be read without being fetched.
func isArgoApps(remote model.Remote) bool { return path.Base(remote.Chart) == "argocd-apps" }

// argoAppsSection is one key of the chart's values, and the fields of an entry that go into its object's spec.
type argoAppsSection struct {
	key, kind string
	spec      []string
}

var argoAppsSections = []argoAppsSection{
	{key: "projects", kind: "AppProject", spec: []string{
		"description", "permitOnlyProjectScopedClusters", "sourceRepos", "destinations", "clusterResourceWhitelist",
		"clusterResourceBlacklist", "namespaceResourceBlacklist", "namespaceResourceWhitelist", "orphanedResources",
		"roles", "syncWindows", "signatureKeys", "sourceNamespaces", "destinationServiceAccounts",
	}},
	{key: "applications", kind: "Application", spec: []string{
		"project", "source", "sources", "sourceHydrator", "destination", "syncPolicy", "revisionHistoryLimit",
		"ignoreDifferences", "info",
	}},
	{key: "applicationsets", kind: "ApplicationSet", spec: []string{
		"goTemplate", "goTemplateOptions", "generators", "ignoreApplicationDifferences", "preservedFields",
		"strategy", "syncPolicy", "template", "templatePatch",
	}},
}

func (r *run) argoApps(site chartPath, remote model.Remote) job.Output {
	var out job.Output
	layers := r.decodedLayers(site)
	for _, section := range argoAppsSections {
		for _, entry := range entriesOf(remote.Values[section.key]) {
			origin := entryOrigin(site.layers(r.release.Values), layers, site.aliases, section.key, entry.key)
			if origin.File == "" {
				origin.Remote = job.Describe(remote)
			}
			object, err := manifest.FromFields(section.object(entry), origin)
			if err != nil {
				out.Fail(site.chart().absent.at, err)
				continue
			}
			out.Objects = append(out.Objects, object)
		}
	}
	for _, key := range []string{"itemTemplates", "extensions"} {
		if len(entriesOf(remote.Values[key])) > 0 {
			reason := fmt.Sprintf("the %s of %s need the chart itself, which was not fetched", key, job.Describe(remote))
			out.Fail(site.chart().absent.at, &job.Unseen{Reason: reason})
		}
	}
	out.Remark(job.Describe(remote) + " was read from its values, without the chart")
	return out
}

type entry struct {
	// key is the entry's key in a map, or its index in a list.
	key, name string
	fields    kube.Fields
}

// entriesOf reads the list that the chart takes before 2.0, and the map that it takes from then on.
func entriesOf(section any) []entry {
	var entries []entry
	list, _ := section.([]any)
	for i, item := range list {
		entries = append(entries, entry{key: strconv.Itoa(i), fields: kube.AsFields(item)})
	}
	byName := kube.AsFields(section)
	for _, key := range slices.Sorted(maps.Keys(byName)) {
		entries = append(entries, entry{key: key, name: key, fields: byName.Map(key)})
	}
	return slices.DeleteFunc(entries, func(e entry) bool { return len(e.fields) == 0 })
}

func (s argoAppsSection) object(e entry) map[string]any {
	metadata := map[string]any{"name": cmp.Or(e.fields.String("name"), e.name)}
	copyField(metadata, "namespace", e.fields["namespace"])
	copyField(metadata, "finalizers", e.fields["finalizers"])
	copyField(metadata, "labels", e.fields["additionalLabels"])
	annotations := map[string]any{}
	for key, value := range e.fields.Map("additionalAnnotations") {
		annotations[key] = fmt.Sprint(value) // the chart quotes them
	}
	copyField(metadata, "annotations", annotations)

	spec := map[string]any{}
	for _, field := range s.spec {
		copyField(spec, field, e.fields[field])
	}
	return map[string]any{"apiVersion": argo.Group + "/v1alpha1", "kind": s.kind, "metadata": metadata, "spec": spec}
}

// copyField leaves out what is empty, as the chart's with blocks do.
func copyField(to map[string]any, key string, value any) {
	list, isList := value.([]any)
	fields, isMap := value.(map[string]any)
	isEmptyList := isList && len(list) == 0
	isEmptyMap := isMap && len(fields) == 0
	if value != nil && value != "" && !isEmptyList && !isEmptyMap {
		to[key] = value
	}
}

// decodedLayer is the part of one layer of values that is meant for one chart.
type decodedLayer struct {
	file   string
	values kube.Fields
}

func (r *run) decodedLayers(site chartPath) []decodedLayer {
	layers := r.release.Values
	if own := r.root.file(valuesFile); own != nil {
		layers = slices.Concat([]Values{{File: own.local, Data: own.data}}, layers)
	}
	var decoded []decodedLayer
	for _, layer := range layers {
		values, _ := layer.Decode(r.release.Helm4)
		decoded = append(decoded, decodedLayer{file: layer.File, values: kube.Fields(values).Map(site.aliases...)})
	}
	return decoded
}

// entryOrigin names the layer of the highest precedence that has the entry. If that is no file, as with an
// Application's inline values, the entry's path goes in a last layer that has no file either.
func entryOrigin(layers []model.Layer, decoded []decodedLayer, aliases []string, section, key string) model.Origin {
	origin := model.Origin{Kind: model.FromValues, Layers: layers}
	for i, layer := range layers {
		if layer.Kind == model.LayerValues {
			layers[i].Path = slices.Concat(layer.Path, []string{section, key})
		}
	}
	for _, layer := range decoded {
		if _, isList := layer.values[section].([]any); isList || layer.values.Get(section, key) != nil {
			origin.File = layer.file
		}
	}
	if origin.File == "" {
		inline := model.Layer{Kind: model.LayerValues, Path: slices.Concat(aliases, []string{section, key})}
		origin.Layers = append(layers, inline)
	}
	return origin
}
