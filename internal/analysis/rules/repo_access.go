package rules

import (
	"cmp"
	_ "embed"
	"strconv"
	"strings"

	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/text/escape"
	"github.com/syncmend/syncmend/internal/text/redact"
)

//go:embed pages/repo-access.md
var repoAccessDoc string

const repoAccessID = "repo-access"

func repoAccess() Rule { return Rule{ID: repoAccessID, Doc: repoAccessDoc, Explain: explainRepoAccess} }

func explainRepoAccess(s *Stuck, symptom model.Symptom) *model.Fault {
	if symptom.Topic != repoAccessID {
		return nil
	}
	url := redact.Text(s.failingRepo(symptom))
	why, advice := "its credential is refused or absent", "Renew the credential that Argo CD holds for it, or add one, "+
		"and check that the URL is right"
	switch {
	case mentions(symptom, "knownhosts", "Host key verification"):
		why, advice = "its SSH host key is unknown or has changed", "Check the host's key, and put it in "+
			"argocd-ssh-known-hosts-cm"
	case mentions(symptom, "x509:"):
		why, advice = "its TLS certificate isn't trusted", "Add the host's certificate authority to argocd-tls-certs-cm"
	case mentions(symptom, "no such host", "timeout", "connection refused", "deadline exceeded", "server misbehaving"):
		why, advice = "its host doesn't answer", "Check the host, and the repo-server's DNS, proxy and network policy"
	}
	fault := s.ofOperation(repoAccessID, symptom.Topic, "Argo CD can't read the repository "+url+": "+why)
	fault.At = s.settingAnchor("repoURL")
	fault.Shared = strings.TrimSuffix(url, ".git") + " " + why
	return WithStep(fault, advice+". To test it", "argocd repo get "+escape.Shell(url)+" --refresh hard")
}

// failingRepo is the URL of the source that an error names by its number, or else of the app's first.
func (s *Stuck) failingRepo(symptom model.Symptom) string {
	url := s.Evidence.Repo
	for i, source := range s.App.Sources {
		if url == "" || mentions(symptom, "source "+strconv.Itoa(i+1)+" of") {
			url = source.RepoURL
		}
	}
	return cmp.Or(url, "URL")
}

// mentions reports whether a symptom's text has one of some phrases, in any case.
func mentions(symptom model.Symptom, phrases ...string) bool {
	for _, phrase := range phrases {
		if strings.Contains(strings.ToLower(symptom.Text), strings.ToLower(phrase)) {
			return true
		}
	}
	return false
}
