package giturl

import (
	"net/url"
	"path"
	"regexp"
	"strings"
)

var (
	scheme       = regexp.MustCompile(`^[a-z][a-z0-9+.-]*://`)
	portThenPath = regexp.MustCompile(`^\d+(/.+/.+)$`)
)

// Normalize returns "host/path" in lower case, without scheme, user, port, query or ".git".
// A local folder gives its path.
// The result identifies a repository and can't be fetched: the port goes because SSH and HTTPS use different ones.
func Normalize(rawURL string) string {
	text := strings.ToLower(strings.TrimSpace(rawURL))
	if text == "" {
		return ""
	}
	host, repo := split(strings.TrimPrefix(text, "git::"))
	if unescaped, err := url.PathUnescape(repo); err == nil {
		repo = strings.ToLower(unescaped)
	}
	if host == "" {
		return withoutGitSuffix(path.Clean(repo))
	}
	host, repo = canonical(strings.TrimSuffix(host, "."), path.Clean("/"+repo))
	return withoutGitSuffix(host + repo)
}

func withoutGitSuffix(name string) string {
	return strings.TrimSuffix(strings.TrimSuffix(strings.TrimSuffix(name, "/"), ".git"), "/")
}

func split(text string) (host, repo string) {
	prefix := scheme.FindString(text)
	text = text[len(prefix):]
	if prefix == "file://" || strings.HasPrefix(text, "/") || strings.HasPrefix(text, ".") {
		return "", text
	}
	authority, _, _ := strings.Cut(text, "/")
	text = text[strings.LastIndex(authority, "@")+1:]
	if end := strings.IndexAny(text, "?#"); end >= 0 {
		text = text[:end]
	}
	afterIPv6 := 0
	if strings.HasPrefix(text, "[") {
		afterIPv6 = strings.Index(text, "]") + 1
	}
	end := strings.IndexAny(text[afterIPv6:], ":/")
	if end < 0 {
		return text, ""
	}
	host, repo = text[:afterIPv6+end], text[afterIPv6+end:]
	if afterColon, ok := strings.CutPrefix(repo, ":"); ok {
		return host, withoutPort(afterColon, prefix != "")
	}
	return host, repo
}

// withoutPort reads what follows "host:". With no scheme, digits are an owner's name unless an owner follows them.
func withoutPort(text string, hasScheme bool) string {
	if match := portThenPath.FindStringSubmatch(text); match != nil {
		return match[1]
	}
	first, rest, _ := strings.Cut(text, "/")
	if hasScheme && strings.Trim(first, "0123456789") == "" {
		return rest
	}
	return text
}

// canonical maps the separate SSH hosts and paths of the common forges to their HTTPS ones.
func canonical(host, repo string) (string, string) {
	switch host {
	case "ssh.github.com", "www.github.com":
		return "github.com", repo
	case "altssh.gitlab.com", "www.gitlab.com":
		return "gitlab.com", repo
	case "altssh.bitbucket.org", "www.bitbucket.org":
		return "bitbucket.org", repo
	case "ssh.dev.azure.com", "vs-ssh.visualstudio.com":
		return "dev.azure.com", strings.TrimPrefix(repo, "/v3")
	case "dev.azure.com":
		return host, strings.Replace(repo, "/_git/", "/", 1)
	}
	if organisation, ok := strings.CutSuffix(host, ".visualstudio.com"); ok {
		return canonical("dev.azure.com", "/"+organisation+strings.TrimPrefix(repo, "/defaultcollection"))
	}
	// Bitbucket Server puts /scm before project/repo over HTTPS only.
	if rest, ok := strings.CutPrefix(repo, "/scm/"); ok && strings.Count(rest, "/") == 1 {
		return host, "/" + rest
	}
	return host, repo
}
