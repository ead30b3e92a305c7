package model

import (
	"slices"

	"github.com/syncmend/syncmend/internal/argo"
	"github.com/syncmend/syncmend/internal/kube"
)

// Repo is everything that was found and rendered in one checkout.
type Repo struct {
	Worlds []*World
	// URLs are the spellings by which Applications name this repo.
	URLs []string
	// Notes are what a reader should know that belongs to no one app, such as a file that doesn't parse.
	Notes []Note
}

// Note is a remark that is not a finding.
type Note struct {
	App      string    `json:"app,omitempty"`
	Message  string    `json:"message"`
	Location *Location `json:"location,omitempty"`
	// Broken is set when the note is about a file that may define an app and doesn't parse, or about an ApplicationSet
	// that Argo CD can't expand.
	Broken bool `json:"broken,omitempty"`
}

// World is one Argo CD with one environment: the apps that boot together, on one cluster or several.
type World struct {
	Name string
	// Apps lists parents before their children.
	Apps []*App
	Sets []*AppSet
	// Bootstrap holds what is applied by hand along with the roots, such as AppProjects. It exists from the start.
	Bootstrap []*Object
	// LooseProjects are the AppProjects of the repo's plain files. Nothing shows that they are on the cluster.
	LooseProjects []*Object
	Argo          ArgoSettings
}

// Coverage says how much of an app was rendered.
type Coverage string

// The degrees of coverage.
const (
	Full        Coverage = "full"
	Partial     Coverage = "partial"
	Catalogued  Coverage = "catalog" // all that wasn't rendered has stand-ins
	NotRendered Coverage = "none"
)

// App is one Application, written or generated, with what it renders to.
type App struct {
	Name string
	// Pattern is a glob for the real name when part of Name stands for something that only a live cluster knows.
	Pattern string
	// Object is the Application itself. Unless Set is given, it is one of Parent.Objects or a root.
	Object *Object
	// Parent is the app that applies Object, or that applies Set. It is nil for a root.
	Parent *App
	Set    *AppSet
	// Params are the generator's parameters for this app.
	Params kube.Fields
	// Steps are the indexes of the RollingSync steps that select this app.
	Steps []int
	// Guessed is set when the Application rests on a guess, such as a cluster that the repo doesn't list.
	Guessed bool

	Project   string
	Cluster   string
	Namespace string // the destination namespace
	Sources   []Source
	Automated bool
	Retry     *argo.Retry
	Options   []string // syncPolicy.syncOptions

	Objects []*Object
	// Guarded holds the objects that a chart renders only once the cluster serves their own API.
	Guarded  map[*Object]bool
	Rendered Coverage
	Gaps     []Gap
	// Refusals are what Helm or Kustomize may stop at. Those that are sure are among the Gaps too.
	Refusals []RenderRefusal
	// Remarks qualify the render without leaving a gap, such as a revision that fell back to the work tree.
	Remarks []string
	// Absent and Moves are looked for only in an app that evidence shows to be stuck.
	Absent []AbsentPath
	Moves  []Move
}

// IsUnprocessed reports whether a plugin may yet change any value of one of the app's objects.
func (a *App) IsUnprocessed(object *Object) bool {
	return slices.ContainsFunc(a.Gaps, func(gap Gap) bool { return gap.Unprocessed && gap.Source == object.Origin.Source })
}

// SourceType is the tool that renders a source.
type SourceType string

// The source types.
const (
	Helm      SourceType = "helm"
	Kustomize SourceType = "kustomize"
	Directory SourceType = "directory"
	Jsonnet   SourceType = "jsonnet"
	Plugin    SourceType = "plugin"
)

// Source is one entry of an Application's sources.
type Source struct {
	Type     SourceType `json:"type"`
	Path     string     `json:"path,omitempty"`
	Chart    string     `json:"chart,omitempty"`
	RepoURL  string     `json:"repoURL,omitempty"`
	Revision string     `json:"revision,omitempty"`
	// Local is set when RepoURL names the scanned repo.
	Local bool `json:"-"`
	// Pinned is set when a merge to the checked-out branch would not reach the app: a tag, a commit or another branch.
	Pinned bool `json:"-"`
}

// AppSet is one ApplicationSet.
type AppSet struct {
	Name   string
	Object *Object
	Parent *App
	Apps   []*App
	// Steps is the number of RollingSync steps; 0 without that strategy.
	Steps int
	Gaps  []Gap
}

// Gap is a part of an app that could not be seen.
type Gap struct {
	Reason   string
	Location Location
	// Broken is set when the input itself is at fault, so that Argo CD would fail on it too.
	Broken bool
	// Remote is what could not be fetched, if that is the reason.
	Remote *Remote
	// Unprocessed is set when the objects were rendered, but a plugin may yet change any of their values.
	Unprocessed bool
	// Covered is set when the catalog supplied stand-ins.
	Covered bool
	Source  int
}

// RenderRefusal is a check of Helm or Kustomize that a source fails. Our render goes on, so the objects are seen.
type RenderRefusal struct {
	Gap
	// Unless is the build option of Kustomize that does away with the check, if there is one.
	Unless string
}

// Remote is a chart, a URL or a folder of another git repo.
type Remote struct {
	URL     string // the chart repository, the file or the git repo
	Chart   string
	Path    string // the folder in a git repo
	Version string // a chart version or range, or a git revision

	// Release, Namespace, Values and SkipCRDs are what a chart would be rendered with.
	Release   string
	Namespace string
	Values    kube.Fields
	SkipCRDs  bool
}
