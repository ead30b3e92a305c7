package drift

import (
	"maps"
	"reflect"

	"github.com/syncmend/syncmend/internal/kube"
	"github.com/syncmend/syncmend/internal/model"
)

// Unrendered stands in for an object whose source wasn't rendered, such as a chart that can't be fetched. Its manifest
// is what Argo CD predicts, or what it applied last, or else is presumed. It is nil if the live object wasn't seen.
func (a *App) Unrendered(ref kube.Ref) *model.Node {
	seen := a.cluster.Find(ref, a.app.Namespace)
	if seen == nil || (seen.Partial && seen.Comparison == nil) {
		return nil
	}
	live := seen.Body
	if seen.Partial {
		live = seen.Comparison.Normalized
	}
	_, version := kube.SplitAPIVersion(live.String("apiVersion"))
	object := &model.Object{Ref: seen.Ref, Version: version, Body: live, Origin: model.Origin{Kind: model.FromEvidence}}
	c := &comparison{App: a, node: &model.Node{App: a.app, Ref: seen.Ref, Object: object}, crd: a.schemaOf(object)}
	if object.Body = c.recordedManifest(); object.Body == nil {
		object.Body = c.presumedManifest(live)
	}
	object.JSON = encode(object.Body)
	return c.node
}

func (c *comparison) isUnrendered() bool { return c.node.Object.Origin.Kind == model.FromEvidence }

// recordedManifest is what the cluster has kept of the manifest, or nil.
func (c *comparison) recordedManifest() kube.Fields {
	seen := c.cluster.Find(c.node.Ref, c.app.Namespace)
	if seen.Comparison != nil {
		return seen.Comparison.Predicted
	}
	return c.lastAppliedOf(seen.Body)
}

// presumedManifest undoes in a live object what foresee would do to a manifest.
func (c *comparison) presumedManifest(live kube.Fields) kube.Fields {
	manifest, managers := normalize(live), managersOf(live)
	eachMap(nil, manifest, func(path kube.Path, fields kube.Fields) {
		defaults := c.defaultsAt(path)
		maps.DeleteFunc(fields, func(key string, value any) bool { return reflect.DeepEqual(defaults[key], value) })
		if fields["caBundle"] == nil {
			return
		}
		if injectorOf(live) != "" || managers.ownerOf(live, path.With("caBundle")).other != "" {
			fields["caBundle"] = EmptyBundle
		}
	})
	if replicas, hasReplicas := manifest.Int("spec", "replicas"); hasReplicas && c.autoscaler() != nil {
		manifest.Map("spec")["replicas"] = float64(replicas + 1)
	}
	return manifest
}
