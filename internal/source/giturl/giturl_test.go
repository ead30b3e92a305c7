package giturl

import (
	"strings"
	"testing"
)

func TestSpellings(t *testing.T) {
	for want, spellings := range map[string][]string{
		"github.com/acme/gitops": {
			"https://github.com/acme/gitops", "https://github.com/acme/gitops.git", "https://github.com/acme/gitops.git/",
			"http://GitHub.com/Acme/GitOps/", "git@github.com:acme/gitops.git", "git@github.com/acme/gitops",
			"git@github.com:/acme/gitops", "ssh://git@github.com:22/acme/gitops.git", "ssh://git@github.com:acme/gitops.git",
			"ssh://git@ssh.github.com:443/acme/gitops", "https://bot:p@ss@github.com/acme/gitops.git", "github.com/acme/gitops",
			" https://www.github.com//acme/gitops?ref=main\n", "git::https://github.com/acme/gitops", "git+ssh://git@github.com/acme/gitops",
			"git@github.com:2222/acme/gitops",
		},
		"dev.azure.com/acme/my platform/gitops": {
			"https://acme@dev.azure.com/acme/My%20Platform/_git/gitops", "git@ssh.dev.azure.com:v3/acme/My%20Platform/gitops",
			"https://acme.visualstudio.com/DefaultCollection/My%20Platform/_git/gitops",
		},
		"git.example.com/ops/gitops": {"https://git.example.com/scm/ops/gitops.git", "ssh://git@git.example.com:7999/ops/gitops.git"},
		"github.com/1234/gitops":     {"git@github.com:1234/gitops.git"},
		"gitea/gitops":               {"http://gitea:3000/gitops.git"},
		"[::1]/acme/gitops":          {"ssh://git@[::1]:2222/acme/gitops", "git@[::1]:acme/gitops"},
		"charts.example.com":         {"https://charts.example.com/", "https://charts.example.com:443", "oci://charts.example.com"},
		"/srv/gitops":                {"file:///srv/gitops.git", "/srv/gitops/", "/srv/gitops/.git"},
		"":                           {"", "  "},
	} {
		for _, spelling := range spellings {
			if got := Normalize(spelling); got != want {
				t.Errorf("Normalize(%q) = %q, want %q", spelling, got, want)
			}
		}
	}
}

func FuzzCredentialsChangeNothing(f *testing.F) {
	f.Add("github.com/acme/gitops.git")
	f.Add("[::1]:3000/acme/gitops?ref=main")
	f.Fuzz(func(t *testing.T, rest string) {
		bare := Normalize("https://" + rest)
		if strings.HasPrefix(rest, "/") || strings.HasPrefix(rest, ".") {
			return // a local folder has no user
		}
		if got := Normalize("https://bot:token@" + rest); got != bare {
			t.Errorf("%q with a user, %q without", got, bare)
		}
	})
}
