package drift

import (
	"errors"

	jsonpatch "gopkg.in/evanphx/json-patch.v4"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/jsonmergepatch"
	"k8s.io/apimachinery/pkg/util/managedfields"
	"k8s.io/apimachinery/pkg/util/strategicpatch"
	"k8s.io/client-go/applyconfigurations"
	"k8s.io/kube-openapi/pkg/validation/spec"

	"github.com/syncmend/syncmend/internal/argo"
	"github.com/syncmend/syncmend/internal/kube"
)

func (c *comparison) mergesByStructure() bool {
	return c.app.HasOption(argo.ServerSideApply) || c.node.Object.HasOption(argo.ServerSideApply)
}

// predict returns what a sync would make of the live object. An object that doesn't fit its schema is merged by the
// next simpler method.
func (c *comparison) predict(config, live kube.Fields) kube.Fields {
	original := config
	if c.mergesByStructure() {
		if merged, err := c.structuredMerge(config, live); err == nil {
			return merged
		}
	} else if c.lastApplied != nil {
		original = c.withoutIgnored(c.lastApplied)
	}
	if merged, err := strategicMerge(original, config, live); err == nil {
		return merged
	}
	if merged, err := jsonMerge(original, config, live); err == nil {
		return merged
	}
	return kube.MergePatch(live, config)
}

// strategicMerge is client-side apply for a built-in kind.
func strategicMerge(original, config, live kube.Fields) (kube.Fields, error) {
	typed, err := builtInTypes().New(kindOf(config))
	if err != nil {
		return nil, err
	}
	meta, err := strategicpatch.NewPatchMetaFromStruct(typed)
	if err != nil {
		return nil, err
	}
	patch, err := strategicpatch.CreateThreeWayMergePatch(encode(original), encode(config), encode(live), meta, true)
	if err != nil {
		return nil, err
	}
	merged, err := strategicpatch.StrategicMergePatch(encode(live), patch, typed)
	return decode(merged), err
}

// jsonMerge is client-side apply for any other kind. What was never applied takes no part, in a list too.
func jsonMerge(original, config, live kube.Fields) (kube.Fields, error) {
	applied := keepOnly(original, live)
	patch, err := jsonmergepatch.CreateThreeWayJSONMergePatch(encode(original), encode(config), encode(applied))
	if err != nil {
		return nil, err
	}
	merged, err := jsonpatch.MergePatch(encode(live), patch)
	return decode(merged), err
}

// structuredMerge is server-side apply. A list whose schema gives its items no key is replaced whole, and so loses
// the defaults inside it.
func (c *comparison) structuredMerge(config, live kube.Fields) (kube.Fields, error) {
	types, err := c.types()
	if err != nil {
		return nil, err
	}
	live = clone(live)
	live["apiVersion"] = config["apiVersion"]
	typedLive, liveErr := types.ObjectToTyped(&unstructured.Unstructured{Object: live})
	typedConfig, configErr := types.ObjectToTyped(&unstructured.Unstructured{Object: config})
	if err := errors.Join(liveErr, configErr); err != nil {
		return nil, err
	}
	merged, err := typedLive.Merge(typedConfig)
	if err != nil {
		return nil, err
	}
	return decode(encode(merged.AsValue().Unstructured())), nil
}

func (c *comparison) types() (managedfields.TypeConverter, error) {
	switch {
	case isBuiltIn(c.rendered):
		return applyconfigurations.NewTypeConverter(builtInTypes()), nil
	case c.crd == nil:
		return managedfields.NewDeducedTypeConverter(), nil
	}
	kind := kindOf(c.rendered)
	anyObject := map[string]any{"type": "object", "x-kubernetes-preserve-unknown-fields": true}
	text := map[string]any{"type": "string"}
	whole := kube.MergePatch(c.crd, kube.Fields{
		"properties": map[string]any{"apiVersion": text, "kind": text, "metadata": anyObject},
		"x-kubernetes-group-version-kind": []any{
			map[string]any{"group": kind.Group, "version": kind.Version, "kind": kind.Kind},
		},
	})
	var root spec.Schema
	if err := root.UnmarshalJSON(encode(whole)); err != nil {
		return nil, err
	}
	return managedfields.NewTypeConverter(map[string]*spec.Schema{kind.Kind: &root}, true)
}
