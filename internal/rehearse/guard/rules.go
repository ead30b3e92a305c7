package guard

import (
	"net"
	"net/url"
	"slices"
	"strings"

	"github.com/syncmend/syncmend/internal/kube"
	"github.com/syncmend/syncmend/internal/source/giturl"
)

// The repos of a rehearsal. The domain is one that can't exist.
const (
	// WorkTreeURL serves the work tree, for an app whose own URL for it can't be served.
	WorkTreeURL = "https://rehearsal.invalid/work-tree.git"
	// StandInURL serves syncmend's own renders, one folder for each app.
	StandInURL = "https://rehearsal.invalid/stand-ins.git"
	// EmptyFolder is the folder of StandInURL for an app that is left out.
	EmptyFolder = "empty"
)

// Rules says what Argo CD may see.
type Rules struct {
	// LocalURLs name the repo that is rehearsed.
	LocalURLs []string
	// Apps gives each app that takes part its folder of StandInURL, or "" if Argo CD renders it from the work tree.
	Apps map[string]string
	// Sets gives an ApplicationSet the elements of a list that replaces its generators, if those may not run.
	Sets map[string][]kube.Fields
	// OtherCluster is set when the throwaway cluster stands for another than Argo CD's own.
	OtherCluster bool
	// Settings are the data of argocd-cm, whatever the repo applies.
	Settings map[string]string
}

// ServedURLs are those under which the work tree is served.
func (r *Rules) ServedURLs() []string {
	return append(slices.DeleteFunc(slices.Clone(r.LocalURLs), func(each string) bool { return !isProxied(each) }),
		WorkTreeURL)
}

func (r *Rules) isLocal(repoURL string) bool {
	isSame := func(local string) bool { return giturl.Normalize(local) == giturl.Normalize(repoURL) }
	return repoURL == WorkTreeURL || slices.ContainsFunc(r.LocalURLs, isSame)
}

// isServed reports whether Argo CD's request for a URL ends at the work tree.
func (r *Rules) isServed(repoURL string) bool {
	isSame := func(served string) bool { return giturl.Normalize(served) == giturl.Normalize(repoURL) }
	return isProxied(repoURL) && slices.ContainsFunc(r.ServedURLs(), isSame)
}

// isProxied reports whether a URL is fetched through the cluster's proxy. SSH isn't, and neither is loopback.
func isProxied(repoURL string) bool {
	parsed, err := url.Parse(repoURL)
	if err != nil || parsed.Scheme != "https" || parsed.User != nil {
		return false
	}
	host := strings.ToLower(parsed.Hostname())
	isPlain := strings.HasPrefix(giturl.Normalize(repoURL), host+"/")
	return isPlain && net.ParseIP(host) == nil && !strings.HasSuffix(host, "localhost")
}
