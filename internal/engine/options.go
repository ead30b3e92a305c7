package engine

import (
	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/repo/remote"
)

// Options says what to scan and how. All but Earlier and Progress can be serialised, so that a whole run can be
// handed to a child process.
type Options struct {
	Dir string
	// RepoURLs name this repo. Empty means the git remotes, else whatever the Applications imply.
	RepoURLs []string
	Roots    []string
	// Apps and Worlds narrow the report. An unknown name is an error.
	Apps   []string
	Worlds []string
	// Evidence selects and ranks the findings.
	Evidence []model.Evidence
	// Snapshot is what was seen of the running cluster. Nil means nothing.
	Snapshot *model.Snapshot
	// Base holds the Result.ImmutableValues of an earlier commit. To change one of them is a fault.
	Base []model.ImmutableValue
	// Level is the weakest verdict that is actionable. Empty means the settings' level, else blocks.
	Level model.Verdict
	// Baseline is a file of accepted findings. Empty means the one that the settings name, if any.
	Baseline string
	// ArgoVersion outranks the version in the settings and the repo.
	ArgoVersion string

	// Branches say which branches Dir stands for, and where the files of others are. Without them the checkout decides.
	Branches remote.Branches
	// Borrowed are files to read as if Dir had them: the root Applications of another branch.
	Borrowed map[string][]byte

	Offline bool
	// CacheDir holds fetched sources. Empty means the user's cache folder.
	CacheDir string
	// RenderCache is a folder that keeps renders for later runs. Empty means that none are kept.
	RenderCache string
	// SharedRenderCache is a folder that others may get to read. It keeps the renders that hold no secret.
	SharedRenderCache string
	// Checkouts maps the URL of another repo to a local folder.
	Checkouts map[string]string
	// Hosted is for a service that scans other people's repos: fetching uses none of the user's credentials, and
	// reaches no private or link-local address outside AllowedNetworks.
	Hosted          bool
	AllowedNetworks []string
	// Isolate renders in copies of this binary, under limits. The binary's main must call ServeWorker first.
	Isolate bool

	// Earlier may be an open session of the same unchanged folder, whose options differ only in what is asked: Roots,
	// Apps, Worlds, Evidence, Snapshot, Base and Level. What it has read and rendered is used again.
	Earlier  *Session             `json:"-"`
	Progress func(message string) `json:"-"`
}
