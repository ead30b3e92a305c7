package kustomize

import (
	"fmt"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/resmap"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/yaml"

	"github.com/syncmend/syncmend/internal/repo/render/job"
)

// maxRepairs bounds the builds that one incomplete kustomization may take.
const maxRepairs = 40

// runLeniently builds. Where parts are unseen, it drops the entries that fail for want of them.
func (b *build) runLeniently(top *unit) (resmap.ResMap, error) {
	if !top.incomplete {
		return b.run(top)
	}
	b.adaptPatches()
	for _, u := range b.unitsThatLackParts() {
		u.adaptReplacements()
	}
	built, err := b.run(top)
	for repairs := 0; err != nil && repairs < maxRepairs && b.repair(err.Error()); repairs++ {
		built, err = b.run(top)
	}
	// These go last, and patches after the rest, because patches are what sets waves and sync options.
	for _, strip := range []func(*types.Kustomization) bool{stripSubstitutions, stripPatches} {
		if err == nil {
			break
		}
		cause, stripped := err, false
		for _, u := range b.unitsThatLackParts() {
			stripped = strip(&u.kustomization) || stripped
		}
		if !stripped {
			continue
		}
		if built, err = b.run(top); err == nil {
			reason := "some patches or replacements were left out, since they fail without what is unseen: "
			b.out.Fail(top.location(), &job.Unseen{Reason: reason + libraryCause(cause)})
		}
	}
	return built, err
}

func (b *build) unitsThatLackParts() []*unit {
	return slices.DeleteFunc(slices.Clone(b.units), func(u *unit) bool { return !u.lacksParts() })
}

// adaptReplacements puts each replacement inline, where it can be dropped by itself, and keeps it out of the
// parts of a stand-in that its skeleton lacks.
func (u *unit) adaptReplacements() {
	var inline []types.ReplacementField
	for _, field := range u.kustomization.Replacements {
		replacements := []types.Replacement{field.Replacement}
		text := u.made[field.Path]
		// A file holds one replacement or a list of them.
		isUnreadable := field.Path != "" &&
			yaml.Unmarshal(text, &replacements[0]) != nil && yaml.Unmarshal(text, &replacements) != nil
		if isUnreadable {
			inline = append(inline, field)
			continue
		}
		for _, replacement := range replacements {
			for _, target := range replacement.Targets {
				if target != nil && slices.ContainsFunc(target.FieldPaths, beyondSkeleton(target)) {
					target.Reject = append(target.Reject, &types.Selector{AnnotationSelector: standInMark})
				}
			}
			inline = append(inline, types.ReplacementField{Replacement: replacement})
		}
	}
	u.kustomization.Replacements = inline
}

func beyondSkeleton(target *types.TargetSelector) func(fieldPath string) bool {
	creates := target.Options != nil && target.Options.Create
	return func(fieldPath string) bool {
		return fieldPath != "metadata.name" && (!creates || !strings.HasPrefix(fieldPath, "metadata."))
	}
}

// repair removes the cause of one of the library's errors, which have no types, and reports whether it found one.
func (b *build) repair(message string) bool {
	if strings.Contains(message, "already registered id") || strings.Contains(message, "ID conflict") {
		return b.dropStandInNamedIn(message)
	}
	repaired := false
	for _, u := range b.unitsThatLackParts() {
		repaired = u.dropEntriesNamedIn(message) || repaired
	}
	if !repaired && strings.Contains(message, "cannot merge or replace") {
		for _, u := range slices.Backward(b.unitsThatLackParts()) {
			if u.createInsteadOfMerging(message) {
				return true
			}
		}
	}
	return repaired
}

//nolint:staticcheck // repos still use vars
func (u *unit) dropEntriesNamedIn(message string) bool {
	k := &u.kustomization
	before := len(k.Replacements) + len(k.Replicas) + len(k.Vars)
	k.Replacements = slices.DeleteFunc(k.Replacements, func(r types.ReplacementField) bool {
		if r.Source == nil {
			return false
		}
		noObject := "nothing selected by " + r.Source.String()
		noField := fmt.Sprintf("fieldPath `%s` is missing for replacement source %s", r.Source.FieldPath, r.Source.ResId)
		return strings.Contains(message, noObject) || strings.Contains(message, noField)
	})
	k.Replicas = slices.DeleteFunc(k.Replicas, func(r types.Replica) bool {
		return strings.Contains(message, "resource with name "+r.Name+" does not match")
	})
	k.Vars = slices.DeleteFunc(k.Vars, func(v types.Var) bool { return strings.Contains(message, "var '{"+v.Name+" ") })
	return len(k.Replacements)+len(k.Replicas)+len(k.Vars) < before
}

// createInsteadOfMerging lets a generator make the object that an unseen base would have held, under the same name.
func (u *unit) createInsteadOfMerging(message string) bool {
	for _, generator := range u.generators() {
		if generator.Behavior != "" && strings.Contains(message, fmt.Sprintf("Name:%q", generator.Name)) {
			generator.Behavior = ""
			generator.Options.DisableNameSuffixHash = true
			return true
		}
	}
	return false
}

// dropStandInNamedIn settles a clash between a stand-in and an object of the repo, or another stand-in.
func (b *build) dropStandInNamedIn(message string) bool {
	for _, in := range slices.Backward(b.inputs) {
		if in.object == nil || in.object.StandIn == nil || len(in.unit.made[in.made]) == 0 {
			continue
		}
		isNamed := strings.Contains(message, "/"+in.object.Name+".")
		isNamespaceClash := in.object.Kind == "Namespace" && strings.Contains(message, "ID conflict")
		if (isNamed || isNamespaceClash) && strings.Contains(message, in.object.Kind) {
			in.unit.made[in.made] = []byte{}
			return true
		}
	}
	return false
}

//nolint:staticcheck // repos still use vars
func stripSubstitutions(k *types.Kustomization) bool {
	had := len(k.Replacements)+len(k.Vars)+len(k.Transformers) > 0
	k.Replacements = nil
	k.Vars = nil
	k.Transformers = nil
	return had
}

//nolint:staticcheck // repos still use patchesJson6902
func stripPatches(k *types.Kustomization) bool {
	had := len(k.Patches)+len(k.PatchesJson6902) > 0
	k.Patches = nil
	k.PatchesJson6902 = nil
	return had
}
