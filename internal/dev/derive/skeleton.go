package derive

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/syncmend/syncmend/internal/argo"
	"github.com/syncmend/syncmend/internal/kube"
	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/repo/catalog/facts"
)

// nearLimit is the size from which any object is worth keeping, with its size.
const nearLimit = 240_000

// skeleton is one rendered object, cut down to the fields that bear on the order of a sync.
type skeleton struct {
	facts.Object
	// template is the file that yields the object.
	template string
	// essential is set when the object is kept even if nothing refers to it.
	essential bool
	// needs are the Kind/name of the Secrets and ConfigMaps that its pods can't start without.
	needs []string
}

func (p skeleton) kind() string      { return p.Body.String("kind") }
func (p skeleton) name() string      { return nameOf(p.Body) }
func (p skeleton) namespace() string { return p.Body.String("metadata", "namespace") }

func nameOf(body kube.Fields) string {
	return cmp.Or(body.String("metadata", "name"), body.String("metadata", "generateName"))
}

// reduce keeps of an object what decides the order of a sync. It drops an object that takes no part in one.
func reduce(object *model.Object) (skeleton, bool) {
	if object.Name == "" || !takesPart(object) {
		return skeleton{}, false
	}
	metadata := only(object.Body.Map("metadata"), "name", "generateName", "namespace")
	put(metadata, "annotations", filter(object.Body.Map("metadata", "annotations"), ordersSync))
	p := skeleton{essential: true}
	p.Body = kube.Fields{"apiVersion": object.Body.String("apiVersion"), "kind": object.Kind, "metadata": metadata}
	spec := object.Body.Map("spec")
	switch kind := object.GroupKind().String(); kind {
	case "apiextensions.k8s.io/CustomResourceDefinition":
		put(p.Body, "spec", crdSpec(spec))
	case "admissionregistration.k8s.io/ValidatingWebhookConfiguration",
		"admissionregistration.k8s.io/MutatingWebhookConfiguration":
		put(p.Body, "webhooks"+facts.ListSuffix, webhooks(object.Body))
	case "apiregistration.k8s.io/APIService":
		put(p.Body, "spec", only(spec, "group", "version", "service"))
	case "Service":
		kept := map[string]any{}
		put(kept, "selector", filter(spec.Map("selector"), isStableLabel))
		put(p.Body, "spec", kept)
	case "Namespace":
		put(metadata, "labels", filter(object.Body.Map("metadata", "labels"), isStableLabel))
	case "ServiceAccount":
	case "Pod":
		put(p.Body, "spec", p.podSpec(spec, isHook(p.Body)))
	case "cert-manager.io/Certificate":
		put(p.Body, "spec", only(spec, "secretName", "issuerRef"))
	case "cert-manager.io/Issuer", "cert-manager.io/ClusterIssuer":
		put(p.Body, "spec", only(spec, "selfSigned", "ca"))
	default:
		p.essential = !kube.IsBuiltInGroup(object.Group)
		if object.GroupKind().IsWorkload() || kind == "batch/Job" {
			put(p.Body, "spec", p.workloadSpec(spec))
			p.essential = true
		}
	}
	if object.IsCRD() || object.Size >= nearLimit {
		p.Size = object.Size
		p.essential = true
	}
	return p, true
}

// takesPart is false for a hook that runs only on a test, a rollback, a deletion or a failure.
func takesPart(object *model.Object) bool { return len(annotationsOf(object.Body).Phases()) > 0 }

func isHook(body kube.Fields) bool { return annotationsOf(body).IsHook() }

func annotationsOf(body kube.Fields) argo.Annotations {
	return argo.Annotations(body.Map("metadata", "annotations"))
}

func ordersSync(annotation string) bool {
	prefixes := []string{"argocd.argoproj.io/", argo.HelmHookAnnotation, probePrefix}
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(annotation, prefix) })
}

// isStableLabel is false for the labels that only say which version made an object.
func isStableLabel(key string) bool {
	name := path.Base(key)
	return !strings.HasSuffix(name, "version") && !slices.Contains([]string{"chart", "heritage", "managed-by"}, name)
}

func crdSpec(spec kube.Fields) map[string]any {
	kept := only(spec, "group", "scope")
	kept["names"] = only(spec.Map("names"), "kind", "plural")
	versions := map[string]any{}
	if name := spec.String("version"); name != "" {
		versions[name] = map[string]any{"name": name, "served": true}
	}
	for _, version := range spec.List("versions") {
		if name := version.String("name"); version.Bool("served") {
			versions[name] = map[string]any{"name": name, "served": true}
		}
	}
	put(kept, "versions"+facts.ListSuffix, versions)
	return kept
}

func webhooks(configuration kube.Fields) map[string]any {
	all := map[string]any{}
	for _, webhook := range configuration.List("webhooks") {
		kept := only(webhook, "name", "failurePolicy", "rules", "namespaceSelector", "objectSelector", "matchConditions")
		if service := webhook.Map("clientConfig", "service"); service != nil {
			kept["clientConfig"] = map[string]any{"service": only(service, "name", "namespace")}
		}
		all[webhook.String("name")] = kept
	}
	return all
}

// only copies those of the keys that have a value.
func only(fields kube.Fields, keys ...string) map[string]any {
	return filter(fields, func(key string) bool { return slices.Contains(keys, key) })
}

func filter(fields kube.Fields, keep func(key string) bool) map[string]any {
	kept := map[string]any{}
	for key, value := range fields {
		if value != nil && value != "" && keep(key) {
			kept[key] = value
		}
	}
	return kept
}

// put sets a key unless the map that it would hold is empty.
func put(fields map[string]any, key string, value map[string]any) {
	if len(value) > 0 {
		fields[key] = value
	}
}

// choose keeps the essential skeletons, what their pods need, and one object for each further namespace in use.
func choose(skeletons []skeleton) []skeleton {
	needed := map[string]bool{}
	covered := map[string]bool{
		"": true, facts.NamespaceMark: true, "default": true, "kube-system": true, "kube-public": true,
	}
	for _, p := range skeletons {
		for _, need := range p.needs {
			needed[need] = true
		}
		covered[p.namespace()] = covered[p.namespace()] || p.essential
	}
	var kept []skeleton
	for _, p := range skeletons {
		if p.essential || needed[p.kind()+"/"+p.name()] || !covered[p.namespace()] {
			kept = append(kept, p)
			covered[p.namespace()] = true
		}
	}
	return kept
}
