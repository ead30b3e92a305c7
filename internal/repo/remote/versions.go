package remote

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"
)

var errNoVersion = errors.New("no version matches")

// isExact reports whether version names one release. "1.2" doesn't: it means the newest 1.2.x.
func isExact(version string) bool {
	_, err := semver.StrictNewVersion(strings.TrimPrefix(version, "v"))
	return err == nil
}

func isRange(version string) bool {
	_, err := semver.NewConstraint(version)
	return err == nil && !isExact(version)
}

// choose returns the index of the version spelled as wanted, or else of the highest within it.
func choose(versions []string, wanted string) (int, error) {
	if i := slices.Index(versions, wanted); i >= 0 {
		return i, nil
	}
	constraint, err := semver.NewConstraint(wanted)
	if err != nil {
		return 0, fmt.Errorf("%w, and %q is not a version range", errNoVersion, wanted)
	}
	best := -1
	var highest, newest *semver.Version
	for i, text := range versions {
		version, err := semver.NewVersion(text)
		if err != nil {
			continue
		}
		if newest == nil || version.GreaterThan(newest) {
			newest = version
		}
		if constraint.Check(version) && (highest == nil || version.GreaterThan(highest)) {
			best, highest = i, version
		}
	}
	switch {
	case best >= 0:
		return best, nil
	case newest != nil:
		return 0, fmt.Errorf("%w; the newest is %s", errNoVersion, newest.Original())
	}
	return 0, errNoVersion
}
