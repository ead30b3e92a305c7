package doctor

import (
	"context"
	"errors"

	"github.com/syncmend/syncmend/internal/config"
	"github.com/syncmend/syncmend/internal/engine"
	"github.com/syncmend/syncmend/internal/observe/live"
)

// Status is how a check ended.
type Status string

// The statuses.
const (
	Passed Status = "ok"
	Failed Status = "FAILED"
	// Limited is for what works, but lacks a feature.
	Limited Status = "limited"
	// Unknown is for what could not be tried.
	Unknown Status = "unknown"
)

// Check is one thing that was tried. Its texts are plain, and may quote what a server said.
type Check struct {
	Name   string
	Status Status
	Detail string
	// Remedy is empty if it passed.
	Remedy string
}

// Options says what to check.
type Options struct {
	Dir string
	// Repository is owner/name.
	Repository, APIURL string
	// Token is checked unless there is an AppID.
	Token      string
	AppID      int64
	PrivateKey []byte
	// Live is nil if no live source is used.
	Live *live.Options
}

// Run makes every check, whichever of them fail.
func Run(ctx context.Context, opts Options) []Check {
	checks := []Check{checkSettings(opts.Dir)}
	switch {
	case opts.Repository == "":
		checks = append(checks, Check{"GitHub", Failed, "the repository is not known",
			"Set GITHUB_REPOSITORY to owner/name, and for GitHub Enterprise also GITHUB_API_URL."})
	case opts.AppID != 0:
		checks = append(checks, checkApp(ctx, opts)...)
	default:
		checks = append(checks, checkToken(ctx, opts)...)
	}
	return append(checks, checkLive(ctx, opts.Live))
}

func checkSettings(dir string) Check {
	const name = "settings"
	session, err := engine.Open(engine.Options{Dir: dir, Offline: true})
	if err != nil {
		return Check{name, Failed, err.Error(), "Correct that. Until then every scan and every alert stops at it."}
	}
	defer session.Tree.Close()
	defer session.Close()
	if !session.Tree.IsFile(config.FileName) {
		return Check{Name: name, Status: Passed, Detail: "there is no " + config.FileName + ", so the defaults hold"}
	}
	return Check{Name: name, Status: Passed, Detail: config.FileName + " is valid"}
}

func checkLive(ctx context.Context, source *live.Options) Check {
	const name = "live source"
	if source == nil {
		return Check{name, Unknown, "none was given", "If the bot uses one, add --live or --argocd-server."}
	}
	switch _, err := live.Stuck(ctx, *source); {
	case err == nil:
		return Check{Name: name, Status: Passed, Detail: "it shows Applications"}
	case errors.Is(err, live.ErrNoApplications) && source.ArgoServer != "":
		return Check{name, Failed, "it shows no Application",
			"Argo CD hides the apps that a token may not read. Add to argocd-rbac-cm: " +
				"p, ACCOUNT, applications, get, */*, allow"}
	case errors.Is(err, live.ErrNoApplications):
		return Check{name, Failed, "it shows no Application",
			"Name the cluster that Argo CD runs on with --context, and its namespace with --app-namespace."}
	case source.ArgoServer != "":
		return Check{name, Failed, err.Error(),
			"Check the server's URL and the token in ARGOCD_AUTH_TOKEN. For a self-signed certificate, add --argocd-ca."}
	default:
		return Check{name, Failed, err.Error(),
			"Check the kubeconfig, and that its user may list applications.argoproj.io."}
	}
}
