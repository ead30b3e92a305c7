package argoconfig

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/syncmend/syncmend/internal/argo"
	"github.com/syncmend/syncmend/internal/config"
)

var (
	installURL  = regexp.MustCompile(`github(?:usercontent)?\.com[/:]argoproj/argo-cd(?:\.git)?(?:[/?]|$)`)
	tagInURL    = regexp.MustCompile(`[/=](?:v|release-)(\d\.\d+)\b`)
	imageTag    = regexp.MustCompile(`/argocd:([^@]+)`)
	chartNumber = regexp.MustCompile(`^([\^~]?)\s*=?v?(\d+)(?:\.(\d+|[x*]))?(?:\.(\d+|[x*]))?(?:[-+][\w.-]+)?$`)
)

// versionIn reads a tag, and gives the zero Version for anything else.
func versionIn(tag string) argo.Version {
	version, _ := config.ParseVersion(strings.TrimPrefix(tag, "release-"))
	return version
}

func imageVersion(image string) argo.Version {
	if tag := imageTag.FindStringSubmatch(image); tag != nil {
		return versionIn(tag[1])
	}
	return argo.Version{}
}

// isInstall reports whether a URL, with a folder if it is a git repo's, is Argo CD's own install manifests.
func isInstall(url, dir string) bool {
	whole := url + "/" + dir
	return strings.Contains(whole, "manifests") && !strings.Contains(whole, "/crds") && installURL.MatchString(url)
}

func installVersion(url string) argo.Version {
	if isInstall(url, "") {
		if tag := tagInURL.FindStringSubmatch(url); tag != nil {
			return versionIn(tag[1])
		}
	}
	return argo.Version{}
}

// chartVersion is the Argo CD that a version of the argo-cd chart installs. A range counts if it can mean only one.
func chartVersion(constraint string) argo.Version {
	parts := chartNumber.FindStringSubmatch(strings.TrimSpace(constraint))
	if parts == nil {
		return argo.Version{}
	}
	const newest = 1 << 30
	var lowest, highest [3]int
	for i, part := range parts[2:] {
		number, err := strconv.Atoi(part)
		lowest[i] = number
		highest[i] = number
		isWildcard := err != nil
		freedByCaret := parts[1] == "^" && i > 0
		freedByTilde := parts[1] == "~" && i > 1
		if isWildcard || freedByCaret || freedByTilde {
			highest[i] = newest
		}
	}
	if installedBy(lowest) != installedBy(highest) {
		return argo.Version{}
	}
	return installedBy(lowest)
}

// installedBy takes a chart newer than the table for its last release, which is the newest whose behaviour we know.
func installedBy(chart [3]int) argo.Version {
	// Each row is the first chart of a release, then the release, from the history of argo-helm's Chart.yaml.
	firstCharts := [][5]int{
		{10, 2, 3, 3, 5}, {9, 5, 12, 3, 4}, {9, 4, 0, 3, 3}, {9, 1, 0, 3, 2}, {8, 3, 0, 3, 1}, {8, 0, 0, 3, 0},
		{7, 8, 0, 2, 14}, {7, 7, 0, 2, 13}, {7, 4, 0, 2, 12}, {6, 8, 0, 2, 11}, {5, 55, 0, 2, 10}, {5, 51, 0, 2, 9},
		{5, 43, 0, 2, 8}, {5, 30, 0, 2, 7}, {5, 20, 0, 2, 6}, {5, 8, 0, 2, 5}, {4, 9, 0, 2, 4}, {4, 0, 0, 2, 3},
		{3, 29, 0, 2, 2}, {3, 13, 0, 2, 1}, {3, 0, 0, 2, 0}, {2, 14, 0, 1, 8}, {2, 7, 0, 1, 7},
	}
	for _, first := range firstCharts {
		if slices.Compare(chart[:], first[:3]) >= 0 {
			return argo.Version{Major: first[3], Minor: first[4]}
		}
	}
	return argo.Version{}
}
