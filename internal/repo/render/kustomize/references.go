package kustomize

import (
	"path"
	"strings"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/syncmend/syncmend/internal/repo/manifest"
	"github.com/syncmend/syncmend/internal/text"
)

// load replaces a path or a URL by a made file with its text, and reports whether it could. If not, the entry is to be
// dropped.
func (u *unit) load(name *string) bool {
	if *name == "" {
		return true
	}
	local, data, err := u.read(*name)
	if err == nil && local != "" {
		_, err = manifest.Documents(local, data)
	}
	if err != nil {
		u.drop(*name, err)
		return false
	}
	*name = u.make(text.Decode(data))
	return true
}

// keep filters a list by a function that may change each item.
func keep[T any](list []T, usable func(*T) bool) []T {
	var kept []T
	for _, item := range list {
		if usable(&item) {
			kept = append(kept, item)
		}
	}
	return kept
}

//nolint:staticcheck // repos still use the deprecated fields
func (u *unit) loadPatches() {
	k := &u.kustomization
	loadPatch := func(patch *types.Patch) bool { return u.load(&patch.Path) }
	k.Patches = keep(k.Patches, loadPatch)
	k.PatchesJson6902 = keep(k.PatchesJson6902, loadPatch)
	k.PatchesStrategicMerge = keep(k.PatchesStrategicMerge, func(patch *types.PatchStrategicMerge) bool {
		if isInline(string(*patch)) {
			*patch = types.PatchStrategicMerge(u.make([]byte(*patch)))
			return true
		}
		return u.load((*string)(patch))
	})
	k.Replacements = keep(k.Replacements, func(field *types.ReplacementField) bool { return u.load(&field.Path) })
}

// isInline tells YAML from a path, where an entry may be either.
func isInline(entry string) bool {
	return strings.Contains(entry, "\n") || strings.HasPrefix(strings.TrimSpace(entry), "{")
}

func (u *unit) loadOtherFiles() {
	k := &u.kustomization
	k.Crds = keep(k.Crds, u.load)
	k.Configurations = keep(k.Configurations, u.load)
	if schema, given := k.OpenAPI["path"]; given {
		if !u.load(&schema) {
			k.OpenAPI = nil
		} else {
			k.OpenAPI["path"] = schema
		}
	}
	for _, generator := range u.generators() {
		generator.EnvSource = "" // it was moved to EnvSources when the file was read
		generator.EnvSources = keep(generator.EnvSources, u.loadVerbatim)
		generator.FileSources = keep(generator.FileSources, func(source *string) bool {
			key, name, keyed := strings.Cut(*source, "=")
			if !keyed {
				key, name = path.Base(*source), *source
			}
			usable := u.loadVerbatim(&name)
			*source = key + "=" + name
			return usable
		})
	}
}

// loadVerbatim is load for a file that need not be YAML.
func (u *unit) loadVerbatim(name *string) bool {
	_, data, err := u.read(*name)
	if err != nil {
		u.drop(*name, err)
		return false
	}
	*name = u.make(data)
	return true
}
