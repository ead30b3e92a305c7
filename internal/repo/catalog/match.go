package catalog

import (
	"cmp"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/repo/catalog/facts"
)

// hit is an entry that a remote source matches.
type hit struct {
	entry   string
	version string
	// part is the file or folder, within the entry's folder, that alone is asked for.
	part string
}

// find prefers an entry that matches whole to one of which the source is a part.
func find(index []facts.Match, remote model.Remote) (hit, bool) {
	place := locate(remote)
	var partial hit
	for _, match := range index {
		if slices.ContainsFunc(match.Charts, place.isChart) {
			return hit{entry: match.Entry, version: place.version}, true
		}
		if remote.Chart != "" {
			continue
		}
		for _, pattern := range match.URLs {
			if version, ok := matchURL(pattern, place.address); ok {
				return hit{entry: match.Entry, version: version}, true
			}
		}
		for _, folder := range match.Paths {
			folder = strings.ToLower(folder)
			if place.address == folder {
				return hit{entry: match.Entry, version: place.version}, true
			}
			part, inside := strings.CutPrefix(place.address, folder+"/")
			isClosest := partial.entry == "" || len(part) < len(partial.part)
			if inside && isClosest {
				partial = hit{entry: match.Entry, version: place.version, part: part}
			}
		}
	}
	return partial, partial.entry != ""
}

// place is a remote source in one spelling: the lower-case host and path, down to the chart, folder or file.
type place struct {
	address string
	version string
	// packaged is set for a chart or an OCI artifact, as opposed to a path in a git repo.
	packaged bool
}

func locate(remote model.Remote) place {
	address, query, _ := strings.Cut(strings.ToLower(strings.TrimSpace(remote.URL)), "?")
	parameters, _ := url.ParseQuery(query) // what does parse is all that is needed
	found := place{
		version:  cmp.Or(remote.Version, parameters.Get("ref"), parameters.Get("version")),
		packaged: remote.Chart != "" || strings.HasPrefix(address, "oci://"),
	}
	joined := path.Join(hostAndPath(address), strings.ToLower(remote.Path), strings.ToLower(remote.Chart))
	segments := strings.Split(joined, "/")
	for i := range segments {
		segments[i] = strings.TrimSuffix(segments[i], ".git")
	}
	if !found.packaged {
		var ref string
		segments, ref = withoutGitHubRef(segments)
		found.version = cmp.Or(ref, found.version)
	}
	address = strings.Join(segments, "/")
	found.address = strings.Replace(address, "/releases/latest/download/", "/releases/download/latest/", 1)
	return found
}

// hostAndPath drops a URL's scheme and user, and reads git's host:path form.
func hostAndPath(address string) string {
	address = strings.TrimPrefix(address, "git::")
	if _, rest, hasScheme := strings.Cut(address, "://"); hasScheme {
		address = rest
	}
	host, rest, _ := strings.Cut(address, "/")
	host = host[strings.LastIndex(host, "@")+1:]
	if name, after, found := strings.Cut(host, ":"); found && strings.Trim(after, "0123456789") == "" {
		host = name
	}
	return strings.TrimPrefix(strings.Replace(host, ":", "/", 1), "www.") + "/" + rest
}

// withoutGitHubRef turns the address of a raw file on GitHub into that of the file in its repo.
func withoutGitHubRef(segments []string) (inRepo []string, ref string) {
	const repoEnd = 3 // host, owner, name
	if len(segments) <= repoEnd+1 {
		return segments, ""
	}
	rest := segments[repoEnd:]
	switch {
	case segments[0] == "raw.githubusercontent.com":
	case segments[0] == "github.com" && rest[0] == "raw":
		rest = rest[1:]
	default:
		return segments, ""
	}
	if len(rest) > 2 && rest[0] == "refs" {
		rest = rest[2:]
	}
	return slices.Concat([]string{"github.com"}, segments[1:repoEnd], rest[1:]), rest[0]
}

// isChart reports whether the place is the chart, in a repository whose address has the publisher's whole segments.
// A registry's pull-through cache, which puts the upstream address behind its own, therefore matches too.
func (p place) isChart(chart string) bool {
	publisher, name := path.Split(strings.ToLower(chart))
	repository, ownName := path.Split(p.address)
	return p.packaged && name == ownName && strings.Contains("/"+repository, "/"+publisher)
}

func matchURL(pattern, address string) (version string, ok bool) {
	pattern = strings.ToLower(pattern)
	if fixed := strings.IndexAny(pattern, "{*"); fixed >= 0 && !strings.HasPrefix(address, pattern[:fixed]) {
		return "", false
	}
	wildcards := strings.NewReplacer(`\{version\}`, `([^/]+)`, `\*`, `[^/]*`)
	groups := regexp.MustCompile("^" + wildcards.Replace(regexp.QuoteMeta(pattern)) + "$").FindStringSubmatch(address)
	if len(groups) > 1 {
		return groups[1], true
	}
	return "", groups != nil
}
