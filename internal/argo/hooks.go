package argo

import (
	"slices"
	"strconv"
)

// Wave is the sync wave: Argo CD's annotation, else Helm's hook weight, else 0.
// It mirrors gitops-engine/pkg/sync/syncwaves/waves.go of Argo CD 3.5.1.
func (a Annotations) Wave() int {
	for _, key := range []string{WaveAnnotation, HelmWeightAnnotation} {
		if wave, err := strconv.Atoi(a.Text(key)); err == nil {
			return wave
		}
	}
	return 0
}

// IsHook reports whether Argo CD treats the object as a hook. Helm's crd-install is none.
// It mirrors gitops-engine/pkg/sync/hook/hook.go of Argo CD 3.5.1.
func (a Annotations) IsHook() bool {
	helmHooks := a.List(HelmHookAnnotation)
	isHelmHook := len(helmHooks) > 0 && !slices.Equal(helmHooks, []string{"crd-install"})
	return isHelmHook || len(a.List(HookAnnotation)) > 0
}

// Phases lists, in order, the phases of a sync that apply the object. A hook such as SyncFail or Helm's test has none.
// It mirrors gitops-engine/pkg/sync/sync_phase.go of Argo CD 3.5.1.
func (a Annotations) Phases() []Phase {
	if !a.IsHook() {
		return []Phase{Sync}
	}
	names := slices.DeleteFunc(a.List(HookAnnotation), func(name string) bool { return !IsHookType(name) })
	if len(names) == 0 {
		names = a.List(HelmHookAnnotation)
	}
	var phases []Phase
	for _, name := range names {
		switch name {
		case "PreSync", "pre-install", "pre-upgrade":
			phases = append(phases, PreSync)
		case "Sync":
			phases = append(phases, Sync)
		case "PostSync", "post-install", "post-upgrade":
			phases = append(phases, PostSync)
		}
	}
	slices.Sort(phases)
	return slices.Compact(phases)
}

// DeletedOnSuccess reports whether the object is a hook that is deleted once the sync has succeeded.
func (a Annotations) DeletedOnSuccess() bool {
	byArgo := slices.Contains(a.List(DeletePolicyAnnotation), "HookSucceeded")
	byHelm := slices.Contains(a.List(HelmDeleteAnnotation), "hook-succeeded")
	return a.IsHook() && (byArgo || byHelm)
}

// IsHookType reports whether Argo CD knows a value of its hook annotation.
func IsHookType(name string) bool {
	return slices.Contains([]string{"PreSync", "Sync", "PostSync", "SyncFail", "Skip", "PreDelete", "PostDelete"}, name)
}
