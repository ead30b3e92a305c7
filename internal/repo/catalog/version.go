package catalog

import (
	"regexp"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"

	"github.com/syncmend/syncmend/internal/repo/catalog/facts"
)

// choice says which samples speak for a version, by their indexes.
type choice struct {
	nearest int
	// other is the neighbour on the far side of a version that wasn't measured itself, and otherwise equals nearest.
	other int
	// tooOld is set when the version precedes every sample.
	tooOld bool
	exact  bool
}

var (
	// pinnedVersion takes the version from a chart version or a tag such as kube-prometheus-stack-48.5.0.
	pinnedVersion = regexp.MustCompile(`^(?:=\s*|[a-zA-Z][\w/-]*?[-/])?v?(\d+\.\d+\.\d+(?:[-+][\w.+-]+)?)$`)
	// releaseBranch takes the line from a branch such as release-1.2.
	releaseBranch = regexp.MustCompile(`^[a-zA-Z][\w-]*?[-/]v?(\d+\.\d+)$`)
	commit        = regexp.MustCompile(`^[0-9a-f]{7,64}$`)
	firstNumber   = regexp.MustCompile(`\d+(\.\d+){0,2}`)
)

// choose reads asked as a version, a range or a git revision. The versions ascend, and there is at least one.
func choose(versions []*semver.Version, asked string) choice {
	asked = strings.TrimSpace(asked)
	if groups := pinnedVersion.FindStringSubmatch(asked); groups != nil {
		if version, err := semver.NewVersion(groups[1]); err == nil {
			return around(versions, version)
		}
	}
	if groups := releaseBranch.FindStringSubmatch(asked); groups != nil {
		asked = groups[1]
	}
	newest := choice{nearest: len(versions) - 1, other: len(versions) - 1}
	constraint, err := semver.NewConstraint(asked)
	if err != nil || commit.MatchString(asked) {
		return newest
	}
	for i, version := range slices.Backward(versions) {
		if constraint.Check(version) {
			oldest := versions[slices.IndexFunc(versions, constraint.Check)]
			return choice{nearest: i, other: i, exact: sameLine(oldest, version) && withinOneLine(constraint, version)}
		}
	}
	start, err := semver.NewVersion(firstNumber.FindString(asked))
	if err != nil {
		return newest
	}
	chosen := around(versions, start)
	chosen.exact = chosen.exact && withinOneLine(constraint, start)
	return chosen
}

// withinOneLine reports whether a range that allows a version allows no later minor or major one.
func withinOneLine(constraint *semver.Constraints, version *semver.Version) bool {
	minor, major := version.IncMinor(), version.IncMajor()
	return !constraint.Check(&minor) && !constraint.Check(&major)
}

func sameLine(a, b *semver.Version) bool { return a.Major() == b.Major() && a.Minor() == b.Minor() }

func around(versions []*semver.Version, version *semver.Version) choice {
	upper, measured := slices.BinarySearchFunc(versions, version, (*semver.Version).Compare)
	lower := upper - 1
	switch {
	case measured:
		return choice{nearest: upper, other: upper, exact: true}
	case upper == 0:
		return choice{tooOld: true}
	case upper == len(versions):
		return choice{nearest: lower, other: lower}
	case slices.Compare(distance(version, versions[upper]), distance(version, versions[lower])) < 0:
		return choice{nearest: upper, other: lower, exact: true}
	}
	return choice{nearest: lower, other: upper, exact: true}
}

// distance is how far apart two versions are, in the first of their numbers that differs.
func distance(a, b *semver.Version) []uint64 {
	gap := func(x, y uint64) uint64 { return max(x, y) - min(x, y) }
	switch {
	case a.Major() != b.Major():
		return []uint64{gap(a.Major(), b.Major()), 0, 0}
	case a.Minor() != b.Minor():
		return []uint64{0, gap(a.Minor(), b.Minor()), 0}
	}
	return []uint64{0, 0, gap(a.Patch(), b.Patch())}
}

// ruleSource returns the sample whose rules stand for those of a sample: itself, or the nearest that has its own.
func ruleSource(samples []facts.Sample, versions []*semver.Version, index int) int {
	var own []*semver.Version
	for i, sample := range samples {
		if !sample.BorrowsRules {
			own = append(own, versions[i])
		}
	}
	if len(own) == 0 {
		return index
	}
	return slices.Index(versions, own[around(own, versions[index]).nearest])
}
