package config

import "github.com/syncmend/syncmend/internal/model"

// FileName is the settings file at the root of a checkout.
const FileName = ".syncmend.yaml"

// Config is the settings file. Every key is optional.
type Config struct {
	// Version is the format's version; absent means 1.
	Version int    `json:"version,omitempty"`
	ArgoCD  ArgoCD `json:"argocd,omitzero"`
	// KubeVersion is what charts are rendered for, unless an Application says otherwise.
	KubeVersion string `json:"kubeVersion,omitempty"`
	// RepoAliases are other URLs by which Applications name this repo: a mirror, a fork's upstream, in-cluster Git.
	RepoAliases []string  `json:"repoAliases,omitempty"`
	Roots       []string  `json:"roots,omitempty"`
	Clusters    []Cluster `json:"clusters,omitempty"`
	// Rendered maps an app's name to a file or folder in the repo that holds its plugin's output.
	Rendered    map[string]string  `json:"rendered,omitempty"`
	External    []model.External   `json:"external,omitempty"`
	Controllers []model.Controller `json:"controllers,omitempty"`
	Ignore      []Ignore           `json:"ignore,omitempty"`
	// NoPatches lists the rules whose findings get advice, and never a patch.
	NoPatches []string      `json:"noPatches,omitempty"`
	Level     model.Verdict `json:"level,omitempty"`
	// RetryBudget is how long a provider may take, as a Go duration.
	RetryBudget string `json:"retryBudget,omitempty"`
	Baseline    string `json:"baseline,omitempty"`
	Bot         Bot    `json:"bot,omitzero"`
}

// ArgoCD states Argo CD's own settings where the repo doesn't hold them. It outranks what is found.
type ArgoCD struct {
	Version string `json:"version,omitempty"`
	// ApplicationHealthCheck is "none", "health" (it copies the child's health) or "synced" (it wants Synced too).
	ApplicationHealthCheck string `json:"applicationHealthCheck,omitempty"`
	ProgressiveSyncs       *bool  `json:"progressiveSyncs,omitempty"`
	KustomizeBuildOptions  string `json:"kustomizeBuildOptions,omitempty"`
}

// Cluster is a cluster that Argo CD knows, for the clusters generator.
type Cluster struct {
	Name        string            `json:"name"`
	Server      string            `json:"server,omitempty"`
	Labels      map[string]string `json:"labels,omitempty"`
	Annotations map[string]string `json:"annotations,omitempty"`
}

// Ignore drops the findings that match all of its globs.
type Ignore struct {
	App    string `json:"app,omitempty"`
	Rule   string `json:"rule,omitempty"`
	Path   string `json:"path,omitempty"`
	Reason string `json:"reason,omitempty"`
}

// Bot holds the settings of the Action and the App.
type Bot struct {
	Label        string       `json:"label,omitempty"`
	MaxOpenPRs   int          `json:"maxOpenPRs,omitempty"`
	AllowedBots  []string     `json:"allowedBots,omitempty"`
	PullRequests PullRequests `json:"pullRequests,omitzero"`
}

// PullRequests says how the bot's pull requests are opened.
type PullRequests struct {
	// Reviewers are logins, or teams as ORG/TEAM.
	Reviewers []string `json:"reviewers,omitempty"`
	// CodeOwners also asks the owners of the patched files. Absent means true, as for Draft.
	CodeOwners *bool    `json:"codeOwners,omitempty"`
	Labels     []string `json:"labels,omitempty"`
	Draft      *bool    `json:"draft,omitempty"`
	SignOff    bool     `json:"signOff,omitempty"`
	// Prefix goes before each title and commit subject.
	Prefix string `json:"prefix,omitempty"`
}

// AsDraft reports whether a pull request is opened as a draft.
func (p PullRequests) AsDraft() bool { return p.Draft == nil || *p.Draft }

// AskCodeOwners reports whether the owners of the patched files are asked for a review.
func (p PullRequests) AskCodeOwners() bool { return p.CodeOwners == nil || *p.CodeOwners }
