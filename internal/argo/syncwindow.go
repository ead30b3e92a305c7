package argo

import "slices"

// The kinds of sync window.
const (
	AllowWindow = "allow"
	DenyWindow  = "deny"
)

// SyncWindow is an entry of a project's spec.syncWindows.
type SyncWindow struct {
	Kind string
	// Schedule is when the window begins, in cron's five fields. Duration is as Go writes one, such as "1h".
	Schedule string
	Duration string
	// TimeZone is empty for UTC.
	TimeZone string
	// ManualSync lets a person sync while the window forbids it.
	ManualSync bool

	Applications []string
	Namespaces   []string
	Clusters     []string
	// AndOperator asks that each of the three lists match, if it has entries. Otherwise one is enough.
	AndOperator bool
}

// AppliesTo reports whether the window is meant for an app, whatever the time. The destination is as the app has it.
// It mirrors SyncWindows.Matches in pkg/apis/application/v1alpha1/types.go of Argo CD 3.6.0.
func (w SyncWindow) AppliesTo(app string, to Destination) bool {
	matches := func(patterns []string, value string) bool {
		return slices.ContainsFunc(patterns, func(pattern string) bool { return matchesGlob(pattern, value) })
	}
	byApp := matches(w.Applications, app)
	byName := to.Name != "" && matches(w.Clusters, to.Name)
	byServer := to.Server != "" && matches(w.Clusters, to.Server)
	byNamespace := matches(w.Namespaces, to.Namespace)
	byAny := byApp || byName || byServer || byNamespace
	if !w.AndOperator {
		return byAny
	}
	missesApp := len(w.Applications) > 0 && !byApp
	missesCluster := len(w.Clusters) > 0 && !byName && !byServer
	missesNamespace := len(w.Namespaces) > 0 && !byNamespace
	return byAny && !missesApp && !missesCluster && !missesNamespace
}

func decodeSyncWindow(entry field) SyncWindow {
	return SyncWindow{
		Kind:         entry.key("kind").text(),
		Schedule:     entry.key("schedule").text(),
		Duration:     entry.key("duration").text(),
		TimeZone:     entry.key("timeZone").text(),
		ManualSync:   entry.key("manualSync").boolean(),
		Applications: entry.key("applications").texts(),
		Namespaces:   entry.key("namespaces").texts(),
		Clusters:     entry.key("clusters").texts(),
		AndOperator:  entry.key("andOperator").boolean(),
	}
}
