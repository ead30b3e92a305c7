package argo

// Version is an Argo CD release. The zero value is unknown.
type Version struct{ Major, Minor int }

// Known reports whether the version was found.
func (v Version) Known() bool { return v.Major > 0 }

// AtLeast reports whether the version is known and no older than major.minor.
func (v Version) AtLeast(major, minor int) bool {
	if v.Major != major {
		return v.Major > major
	}
	return v.Minor >= minor
}

// Before reports whether the version is known and older than major.minor.
func (v Version) Before(major, minor int) bool { return v.Known() && !v.AtLeast(major, minor) }
