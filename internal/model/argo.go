package model

// Switch is a setting that may not have been found. Not found is not off.
type Switch int

// The states of a Switch.
const (
	Unset Switch = iota
	Off
	On
)

// Version is an Argo CD release. The zero value is unknown.
type Version struct{ Major, Minor int }

// Known reports whether the version was found.
func (v Version) Known() bool { return v.Major > 0 }

// AtLeast reports whether the version is known and no older than major.minor.
func (v Version) AtLeast(major, minor int) bool {
	return v.Major > major || v.Major == major && v.Minor >= minor
}

// Before reports whether the version is known and older than major.minor.
func (v Version) Before(major, minor int) bool { return v.Known() && !v.AtLeast(major, minor) }

// ArgoSettings is what is known of the Argo CD that runs a world.
type ArgoSettings struct {
	Version Version
	// AppGate is what a parent's wave waits for in a child Application.
	AppGate AppGate
	// Holds says, for each other kind with a health check of the repo's own, whether an object with no status holds its wave.
	// A key's group or kind may be a glob.
	Holds map[GroupKind]bool
	// ProgressiveSyncs says whether RollingSync is honoured.
	ProgressiveSyncs      Switch
	KustomizeBuildOptions string
	// Location is where these settings are kept, and so where advice on them belongs.
	Location Location
	// Files are all the files that hold Argo CD's own configuration. They are never edited.
	Files []string
}

// AppGate describes the Application health check by what it does.
type AppGate struct {
	// Waits is On when a child that is Missing or Progressing holds its wave.
	Waits Switch
	// NeedsSynced is set when a child that is Healthy but OutOfSync holds the wave too.
	NeedsSynced bool
	// FailsOnDegraded is set when a Degraded child fails the parent's attempt.
	FailsOnDegraded bool
	// Ungated names the children that the check lets through whatever their state, as an opt-in label does.
	Ungated map[string]bool
}
