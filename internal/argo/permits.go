package argo

import (
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/dlclark/regexp2"
	"github.com/gobwas/glob"

	"github.com/syncmend/syncmend/internal/kube"
)

// This file mirrors pkg/apis/application/v1alpha1/app_project_types.go of Argo CD 3.6.0.

// PermitsRepo reports whether an app of the project may have a source with this repoURL. Some entry must match it, and
// no entry that starts with "!" may name it. Such an entry matches every repo that it doesn't name.
func (p Project) PermitsRepo(repoURL string) bool {
	repo := normalizeRepoURL(repoURL)
	permitted := false
	for _, entry := range p.SourceRepos {
		written, denies := strings.CutPrefix(entry, "!")
		pattern := normalizeRepoURL(written)
		switch {
		case denies && matchesGlob(pattern, repo, '/'):
			return false
		case denies || pattern == "*" || matchesGlob(pattern, repo, '/'):
			permitted = true
		}
	}
	return permitted
}

// PermitsDestination reports whether an app of the project may deploy to a namespace of a cluster.
// Argo CD looks the cluster up first, so the answer is exact only if both its Name and its Server are given.
func (p Project) PermitsDestination(to Destination) bool {
	permitted := false
	for _, entry := range p.Destinations {
		byName := to.Name != "" && matchesOrDenies(entry.Name, to.Name)
		byServer := to.Server != "" && matchesOrDenies(entry.Server, to.Server)
		byCluster := byName || byServer
		byNamespace := matchesOrDenies(entry.Namespace, to.Namespace)
		if byCluster && byNamespace {
			permitted = true
			continue
		}
		deniesName := isDenial(entry.Name) && !byName
		deniesServer := isDenial(entry.Server) && !byServer && byNamespace
		deniesNamespace := isDenial(entry.Namespace) && !byNamespace && byServer
		if deniesName || deniesServer || deniesNamespace {
			return false
		}
	}
	return permitted
}

// PermitsClusterResource reports whether an app of the project may apply an object that has no namespace.
// Only what is listed is permitted. The Namespace that CreateNamespace=true makes counts too.
func (p Project) PermitsClusterResource(object kube.Ref) bool {
	matches := func(entry KindPattern) bool {
		isNamed := entry.Name == "" || matchesPath(entry.Name, object.Name)
		return isNamed && entry.matchesKind(object.GroupKind())
	}
	return slices.ContainsFunc(p.ClusterResourceWhitelist, matches) &&
		!slices.ContainsFunc(p.ClusterResourceBlacklist, matches)
}

// PermitsNamespacedKind reports whether an app of the project may apply objects of a kind that has a namespace.
// With no whitelist, every kind is permitted that the blacklist lacks. An empty whitelist is taken for none.
// The object's namespace must also pass PermitsDestination.
func (p Project) PermitsNamespacedKind(kind kube.GroupKind) bool {
	matches := func(entry KindPattern) bool { return entry.matchesKind(kind) }
	isListed := len(p.NamespaceResourceWhitelist) == 0 || slices.ContainsFunc(p.NamespaceResourceWhitelist, matches)
	return isListed && !slices.ContainsFunc(p.NamespaceResourceBlacklist, matches)
}

// PermitsAppNamespace reports whether an Application in this namespace may use the project.
// argoNamespace is where Argo CD itself runs, and is always permitted.
func (p Project) PermitsAppNamespace(namespace, argoNamespace string) bool {
	if namespace == "" || namespace == argoNamespace {
		return true
	}
	return MatchesNamespace(p.SourceNamespaces, namespace)
}

// MatchesNamespace reports whether a list such as sourceNamespaces or application.namespaces has a namespace.
// An entry is a glob, or a regular expression between slashes.
func MatchesNamespace(patterns []string, namespace string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		isExpression := len(pattern) > 1 && strings.HasPrefix(pattern, "/") && strings.HasSuffix(pattern, "/")
		if !isExpression {
			return matchesGlob(pattern, namespace)
		}
		expression, err := regexp2.Compile(pattern[1:len(pattern)-1], regexp2.None)
		if err != nil {
			return false
		}
		expression.MatchTimeout = time.Second
		matched, _ := expression.MatchString(namespace) // An expression that takes too long matches nothing.
		return matched
	})
}

func (k KindPattern) matchesKind(kind kube.GroupKind) bool {
	return matchesPath(k.Kind, kind.Kind) && matchesPath(k.Group, kind.Group)
}

func isDenial(pattern string) bool { return strings.HasPrefix(pattern, "!") }

// matchesOrDenies matches a glob, which a leading "!" turns into its opposite.
func matchesOrDenies(pattern, value string) bool {
	pattern, denies := strings.CutPrefix(pattern, "!")
	return matchesGlob(pattern, value) != denies
}

// matchesGlob takes a malformed pattern to match nothing, and so does matchesPath.
func matchesGlob(pattern, value string, separators ...rune) bool {
	if glob.QuoteMeta(pattern) == pattern {
		return pattern == value
	}
	compiled, err := glob.Compile(pattern, separators...)
	return err == nil && compiled.Match(value)
}

func matchesPath(pattern, value string) bool {
	matched, _ := path.Match(pattern, value)
	return matched
}

var scpLikeURL = regexp.MustCompile(`^[^/:]*@[^@]+$`)

// normalizeRepoURL follows NormalizeGitURL in util/git/git.go. It keeps the scheme, the user, the port and a final
// slash, so two spellings of one repo may well differ.
func normalizeRepoURL(repoURL string) string {
	text := strings.ToLower(strings.TrimSpace(repoURL))
	if scpLikeURL.MatchString(text) {
		text = "ssh://" + strings.Replace(text, ":", "/", 1)
	}
	parsed, err := url.Parse(strings.TrimSuffix(text, ".git"))
	if err != nil {
		return ""
	}
	return strings.TrimPrefix(parsed.String(), "ssh://")
}
