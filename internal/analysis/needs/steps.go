package needs

import (
	"slices"
	"strconv"

	"github.com/syncmend/syncmend/internal/argo"
	"github.com/syncmend/syncmend/internal/kube"
	"github.com/syncmend/syncmend/internal/model"
)

// Wave mirrors gitops-engine/pkg/sync/syncwaves/waves.go of Argo CD 3.5.1.
func Wave(object *model.Object) int {
	for _, key := range []string{argo.WaveAnnotation, argo.HelmWeightAnnotation} {
		if wave, err := strconv.Atoi(object.Annotation(key)); err == nil {
			return wave
		}
	}
	return 0
}

// phases says in which phases of a sync an object is applied, and whether as a hook.
// It mirrors gitops-engine/pkg/sync/sync_phase.go and hook/hook.go of Argo CD 3.5.1.
func phases(object *model.Object) (list []argo.Phase, hook bool) {
	own, helm := object.AnnotationList(argo.HookAnnotation), object.AnnotationList(argo.HelmHookAnnotation)
	if len(own) == 0 && (len(helm) == 0 || slices.Equal(helm, []string{"crd-install"})) {
		return []argo.Phase{argo.Sync}, false
	}
	names := slices.DeleteFunc(own, func(name string) bool { return !IsHookType(name) })
	if len(names) == 0 {
		names = helm
	}
	for _, name := range names {
		switch name {
		case "PreSync", "pre-install", "pre-upgrade":
			list = append(list, argo.PreSync)
		case "Sync":
			list = append(list, argo.Sync)
		case "PostSync", "post-install", "post-upgrade":
			list = append(list, argo.PostSync)
		}
	}
	slices.Sort(list)
	return slices.Compact(list), true
}

// Phases lists the phases of a sync in which an object is applied.
func Phases(object *model.Object) []argo.Phase {
	list, _ := phases(object)
	return list
}

// IsHookType reports whether Argo CD knows a value of its hook annotation.
func IsHookType(name string) bool {
	return slices.Contains([]string{"PreSync", "Sync", "PostSync", "SyncFail", "Skip", "PreDelete", "PostDelete"}, name)
}

// pullForward moves each CRD and Namespace to the step of its first user in the same app, then sorts the nodes.
// It mirrors gitops-engine/pkg/sync/sync_tasks.go of Argo CD 3.5.1.
func pullForward(nodes []*model.Node) {
	byStep := func(a, b *model.Node) int { return a.Step.Compare(b.Step) }
	slices.SortStableFunc(nodes, byStep)
	firstOfKind, firstInNamespace := map[kube.GroupKind]argo.Step{}, map[string]argo.Step{}
	for _, node := range slices.Backward(nodes) {
		firstOfKind[node.Ref.GroupKind()] = node.Step
		firstInNamespace[node.Ref.Namespace] = node.Step
	}
	for _, node := range nodes {
		var first argo.Step
		var used bool
		switch {
		case node.Ref.IsCRD():
			first, used = firstOfKind[definedKind(node.Object)]
		case node.Ref.Is("", "Namespace"):
			first, used = firstInNamespace[node.Ref.Name]
		}
		if used && first.Compare(node.Step) < 0 {
			node.Step = first
		}
	}
	slices.SortStableFunc(nodes, byStep)
}
