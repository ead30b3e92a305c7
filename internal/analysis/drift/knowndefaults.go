package drift

import (
	"reflect"

	"github.com/syncmend/syncmend/internal/kube"
)

// defaultsByKey gives the defaults of a map, or of each item of a list, by the key that it stands under.
type defaultsByKey map[string]kube.Fields

// wellKnownDefaults stands in for the schemas of widespread CRDs, which a repo seldom holds. It has the defaults that
// lie inside lists, and may lack those of a later release.
func wellKnownDefaults(group string) defaultsByKey {
	switch group {
	case "gateway.networking.k8s.io":
		anyPath := map[string]any{"type": "PathPrefix", "value": "/"}
		sameNamespace := map[string]any{"from": "Same"}
		return defaultsByKey{
			"parentRefs":      {"group": group, "kind": "Gateway"},
			"backendRefs":     {"group": "", "kind": "Service", "weight": 1.0},
			"path":            {"type": "PathPrefix"},
			"listeners":       {"allowedRoutes": map[string]any{"namespaces": sameNamespace}},
			"certificateRefs": {"group": "", "kind": "Secret"},
			"matches":         {"path": anyPath},
			"rules":           {"matches": []any{map[string]any{"path": anyPath}}},
		}
	case "external-secrets.io":
		reading := kube.Fields{"conversionStrategy": "Default", "decodingStrategy": "None"}
		return defaultsByKey{"remoteRef": reading, "extract": reading, "find": reading}
	case "monitoring.coreos.com":
		relabeling := kube.Fields{"action": "replace"}
		return defaultsByKey{"relabelings": relabeling, "metricRelabelings": relabeling}
	case "kyverno.io":
		return defaultsByKey{"rules": {"skipBackgroundRequests": true}}
	}
	return nil
}

// defaultsAt lists what the server fills into the map at a path, if that lies in a list.
func (c *comparison) defaultsAt(path kube.Path) kube.Fields {
	switch {
	case !path.InList():
		return nil
	case c.node.Ref.Is("apps", "StatefulSet") && len(path) == 3 && path[1] == "volumeClaimTemplates":
		return kube.Fields{"apiVersion": "v1", "kind": "PersistentVolumeClaim"}
	case c.crd != nil:
		filled := map[string]any{}
		addDefaults(schemaAt(c.crd, path), filled)
		return filled
	}
	isRouteOfOtherProtocol := c.node.Ref.Kind != "HTTPRoute" && (path.LastKey() == "rules" || path.LastKey() == "matches")
	if c.node.Ref.Group == "gateway.networking.k8s.io" && isRouteOfOtherProtocol {
		return nil
	}
	return wellKnownDefaults(c.node.Ref.Group)[path.LastKey()]
}

// isKnownDefault reports whether the server gives an absent field this very value.
func (c *comparison) isKnownDefault(f field) bool {
	key, isKey := f.path[len(f.path)-1].(string)
	return isKey && f.live != nil && reflect.DeepEqual(c.defaultsAt(f.path[:len(f.path)-1])[key], f.live)
}

// eachMap visits every map in a value, the outer ones first.
func eachMap(path kube.Path, value any, visit func(kube.Path, kube.Fields)) {
	if fields := kube.AsFields(value); fields != nil {
		visit(path, fields)
		for key, inner := range fields {
			eachMap(path.With(key), inner, visit)
		}
	}
	items, _ := value.([]any)
	for i, item := range items {
		eachMap(path.With(i), item, visit)
	}
}
