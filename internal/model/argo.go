package model

import (
	"github.com/syncmend/syncmend/internal/argo"
	"github.com/syncmend/syncmend/internal/kube"
)

// Switch is a setting that may not have been found. Not found is not off.
type Switch int

// The states of a Switch.
const (
	Unset Switch = iota
	Off
	On
)

// ArgoSettings is what is known of the Argo CD that runs a world.
type ArgoSettings struct {
	Version argo.Version
	// AppHealthCheck is what a parent's wave waits for in a child Application.
	AppHealthCheck AppHealthCheck
	// Holds says, for each other kind with a health check of the repo's own, whether an object with no status holds its
	// wave. A key's group or kind may be a glob.
	Holds map[kube.GroupKind]bool
	// HoldsObject says the same of single objects of built-in kinds, as they are while their needs are unmet.
	// It outranks Holds.
	HoldsObject map[*Object]bool
	// FailingChecks has the error of each health check that fails in Argo CD, by the kind that it is for.
	FailingChecks map[kube.GroupKind]string
	// Filter says which kinds Argo CD leaves out of a sync.
	Filter argo.ResourceFilter
	// NewGitFileGlobbing is set when a git generator's * stays within one folder.
	NewGitFileGlobbing bool
	// ProgressiveSyncs says whether RollingSync is honoured.
	ProgressiveSyncs      Switch
	KustomizeBuildOptions string
	// BuildOptionsKnown is set when an option that KustomizeBuildOptions lacks is known to be off.
	BuildOptionsKnown bool
	// Diff is how every app is compared with its cluster.
	Diff argo.DiffSettings
	// GlobalProjects is set when some projects inherit what others permit.
	GlobalProjects bool
	// HealthScripts holds the repo's own health checks that need none of Lua's libraries, which can run programs.
	HealthScripts map[kube.GroupKind]string
	// Location is where these settings are kept, and so where advice on them belongs.
	Location Location
	// Files are all the files that hold Argo CD's own configuration. They are never edited.
	Files []string
}

// AppHealthCheck describes the Application health check by what it does.
type AppHealthCheck struct {
	// Waits is On when a child that is Missing or Progressing holds its wave.
	Waits Switch
	// NeedsSynced is set when a child that is Healthy but OutOfSync holds the wave too.
	NeedsSynced bool
	// PassesRunning is set when such a check passes a child that is Synced and Healthy while its last hooks still run.
	PassesRunning bool
	// FailsOnDegraded is set when a Degraded child fails the parent's attempt.
	FailsOnDegraded bool
	// Exempt names the children that the check lets through whatever their state, as an opt-in label does.
	Exempt map[string]bool
}
