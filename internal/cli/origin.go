package cli

import (
	"cmp"
	"strings"

	"github.com/syncmend/syncmend/internal/repo/remote"
	"github.com/syncmend/syncmend/internal/source/giturl"
)

// originOn returns, as owner/name, the checkout's first remote if that is on the GitHub behind apiURL.
// Otherwise it is "".
func originOn(top, apiURL string) string {
	remotes := remote.Remotes(top)
	if len(remotes) == 0 {
		return ""
	}
	host, repository, _ := strings.Cut(giturl.Normalize(remotes[0]), "/")
	apiHost, _, _ := strings.Cut(giturl.Normalize(cmp.Or(apiURL, "https://api.github.com")), "/")
	if strings.TrimPrefix(apiHost, "api.") != host || strings.Count(repository, "/") != 1 {
		return ""
	}
	return repository
}
