package needs

import (
	_ "embed"
	"fmt"
	"path"
	"strings"
	"time"

	"github.com/syncmend/syncmend/internal/argo"
	"github.com/syncmend/syncmend/internal/kube"
	"github.com/syncmend/syncmend/internal/model"
)

//go:embed data/health.txt
var scriptedHealth string

const defaultProgressDeadline = 600 * time.Second

// healthTable gives the first Argo CD version that checks a kind's health. A key may hold globs.
type healthTable struct {
	exact map[kube.GroupKind]argo.Version
	globs map[kube.GroupKind]argo.Version
}

func loadHealthTable() healthTable {
	table := healthTable{exact: map[kube.GroupKind]argo.Version{}, globs: map[kube.GroupKind]argo.Version{}}
	for line := range strings.Lines(scriptedHealth) {
		words := strings.Fields(line)
		var since argo.Version
		if _, err := fmt.Sscanf(words[1], "%d.%d", &since.Major, &since.Minor); err != nil {
			continue // a comment
		}
		for _, kind := range words[2:] {
			if strings.Contains(words[0]+kind, "*") {
				table.globs[kube.GroupKind{Group: words[0], Kind: kind}] = since
			} else {
				table.exact[kube.GroupKind{Group: words[0], Kind: kind}] = since
			}
		}
	}
	return table
}

// HasBuiltInHealth mirrors GetHealthCheckFunc in gitops-engine/pkg/health/health.go of Argo CD 3.5.1.
func HasBuiltInHealth(kind kube.GroupKind) bool {
	switch kind.String() {
	case "apps/Deployment", "apps/StatefulSet", "apps/ReplicaSet", "apps/DaemonSet", "batch/Job",
		"Pod", "Service", "PersistentVolumeClaim", "networking.k8s.io/Ingress", "extensions/Ingress",
		"autoscaling/HorizontalPodAutoscaler", "apiregistration.k8s.io/APIService", "argoproj.io/Workflow":
		return true
	}
	return false
}

// healthCheck says whether a wave waits for a kind's health. It is Unset if that depends on an unknown version.
func (t healthTable) healthCheck(kind kube.GroupKind, settings model.ArgoSettings) model.Switch {
	if waits, ok := lookupKind(settings.Holds, settings.Holds, kind); ok {
		if waits {
			return model.On
		}
		return model.Off
	}
	if HasBuiltInHealth(kind) {
		return model.On
	}
	since, ok := lookupKind(t.exact, t.globs, kind)
	// The table starts at 2.10, so a check of that version may be older still.
	cameLater := since.AtLeast(2, 11) && settings.Version.Before(since.Major, since.Minor)
	switch {
	case !ok || cameLater:
		return model.Off
	case !settings.Version.Known() && since.AtLeast(3, 0):
		return model.Unset
	}
	return model.On
}

// holdsItsWave reports whether an object reads anything but Healthy while its needs are unmet.
func holdsItsWave(object *model.Object, kindIsChecked model.Switch, settings model.ArgoSettings) bool {
	if holds, probed := settings.HoldsObject[object]; probed {
		return holds
	}
	// Argo CD doesn't look at the pods of such a DaemonSet. It does at those of such a StatefulSet.
	isAlwaysHealthy := object.Is("apps", "DaemonSet") && object.Body.String("spec", "updateStrategy", "type") == "OnDelete"
	return kindIsChecked == model.On && !isAlwaysHealthy
}

// lookupKind prefers an exact key, then the longest glob.
func lookupKind[V any](exact, globs map[kube.GroupKind]V, kind kube.GroupKind) (V, bool) {
	value, found := exact[kind]
	if found {
		return value, true
	}
	best := ""
	for key, candidate := range globs {
		name := key.String()
		winsTie := len(name) == len(best) && name < best
		isBetter := len(name) > len(best) || winsTie
		if isBetter && matches(key.Group, kind.Group) && matches(key.Kind, kind.Kind) {
			value, found, best = candidate, true, name
		}
	}
	return value, found
}

func matches(glob, text string) bool {
	if glob == text {
		return true
	}
	// Each image is held against every controller's, and nearly all differ in their first letter.
	startsWithLetter := glob != "" && 'a' <= glob[0] && glob[0] <= 'z'
	if startsWithLetter && !strings.HasPrefix(text, glob[:1]) {
		return false
	}
	ok, _ := path.Match(glob, text)
	return ok
}

func matchesAny(globs []string, text string) bool {
	for _, glob := range globs {
		if matches(glob, text) {
			return true
		}
	}
	return false
}

// deadlineOf says how long a built-in kind waits before it reads Degraded, if it ever does.
func deadlineOf(object *model.Object) (time.Duration, bool) {
	switch object.GroupKind().String() {
	case "apps/Deployment", "argoproj.io/Rollout":
		if seconds, ok := object.Body.Int("spec", "progressDeadlineSeconds"); ok {
			return time.Duration(seconds) * time.Second, true
		}
		return defaultProgressDeadline, true
	case "batch/Job":
		seconds, ok := object.Body.Int("spec", "activeDeadlineSeconds")
		return time.Duration(seconds) * time.Second, ok
	case "autoscaling/HorizontalPodAutoscaler":
		return 0, true
	}
	return 0, false
}
