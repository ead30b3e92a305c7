package drift

import (
	"bytes"
	"encoding/base64"
	"maps"

	"github.com/syncmend/syncmend/internal/argo"
	"github.com/syncmend/syncmend/internal/kube"
)

const (
	// EmptyBundle is the usual placeholder for a CA bundle: a line end, in base64.
	EmptyBundle = "Cg=="
	// injectedBundle stands for a CA bundle that only the cluster knows.
	injectedBundle = "aW5qZWN0ZWQ="
)

// foresee returns the live object, as far as the repo proves how it differs from the rendered one.
func (c *comparison) foresee() kube.Fields {
	live := clone(c.rendered)
	addDefaults(c.crd, live)
	eachMap(nil, live, func(path kube.Path, fields kube.Fields) {
		for key, value := range clone(c.defaultsAt(path)) {
			if fields[key] == nil {
				fields[key] = value
			}
		}
	})
	switch ref := c.node.Ref; {
	case ref.IsCRD() && live.Get("spec", "preserveUnknownFields") == false:
		delete(live.Map("spec"), "preserveUnknownFields")
	case ref.Is(argo.Group, argo.ApplicationKind):
		dropEmptySettings(live.Map("spec"))
	case live["aggregationRule"] != nil && live["rules"] != nil:
		live["rules"] = []any{map[string]any{"verbs": []any{"aggregated"}}}
	}
	if injectorOf(c.rendered) != "" {
		holders := []kube.Fields{live.Map("spec"), live.Map("spec", "conversion", "webhook", "clientConfig")}
		for _, webhook := range live.List("webhooks") {
			holders = append(holders, webhook.Map("clientConfig"))
		}
		for _, holder := range holders {
			if holder["caBundle"] != nil {
				holder["caBundle"] = injectedBundle
			}
		}
	}
	if replicas, isStated := live.Int("spec", "replicas"); isStated && replicas > 0 {
		if scaler := c.autoscaler(); scaler != nil && !scaler.holdsOnly(replicas) {
			live.Map("spec")["replicas"] = float64(replicas + 1)
		}
	}
	return live
}

// dropEmptySettings does what Argo CD's controller does to every Application (NormalizeApplicationSpec in util/argo).
func dropEmptySettings(spec kube.Fields) {
	for _, source := range append(spec.List("sources"), spec.Map("source")) {
		maps.DeleteFunc(source, func(key string, value any) bool {
			isTool := key == "directory" || key == "helm" || key == "kustomize"
			return isTool && isZero(value)
		})
	}
	if policy := spec.Map("syncPolicy"); policy["automated"] == nil && isZero(policy) {
		delete(spec, "syncPolicy")
	}
}

// injectorOf names the controller that an object's annotations ask to fill in its CA bundle, or is "".
func injectorOf(object kube.Fields) string {
	for key := range object.Map("metadata", "annotations") {
		switch key {
		case "cert-manager.io/inject-ca-from", "cert-manager.io/inject-ca-from-secret", "cert-manager.io/inject-apiserver-ca":
			return "cert-manager-cainjector"
		case "service.beta.openshift.io/inject-cabundle":
			return "service-ca-operator"
		}
	}
	return ""
}

// expectedWriter names the controller that the rendered object itself hands a field to, or is "".
func (c *comparison) expectedWriter(f field) string {
	switch isBundle := f.path.LastKey() == "caBundle"; {
	case isBundle && injectorOf(c.rendered) != "":
		return injectorOf(c.rendered)
	case isBundle && f.rendered != nil && !holdsCertificate(f.rendered) && holdsCertificate(f.live):
		return "a CA injector"
	case f.path[0] == "rules" && c.rendered["aggregationRule"] != nil:
		return "clusterrole-aggregation-controller"
	}
	return ""
}

func holdsCertificate(bundle any) bool {
	decoded, _ := base64.StdEncoding.DecodeString(scalarText(bundle))
	return bytes.Contains(decoded, []byte("-----BEGIN"))
}
