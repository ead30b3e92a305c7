package render

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/syncmend/syncmend/internal/argo"
	"github.com/syncmend/syncmend/internal/cache"
	"github.com/syncmend/syncmend/internal/cache/store"
	"github.com/syncmend/syncmend/internal/kube"
	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/repo/render/job"
	"github.com/syncmend/syncmend/internal/repo/worker"
	"github.com/syncmend/syncmend/internal/source"
)

// DefaultKubeVersion is what charts are rendered for unless the settings or the Application say otherwise.
const DefaultKubeVersion = "1.34.0"

// Fetcher gets what is outside the work tree.
type Fetcher interface {
	Chart(ctx context.Context, repoURL, name, versionOrRange string) (archivePath, version string, err error)
	File(ctx context.Context, url string) ([]byte, error)
	Repo(ctx context.Context, url, revision string) (dir string, err error)
	// Revision returns another revision of the scanned repo. Same is set if it is the work tree's own branch or commit.
	Revision(ctx context.Context, checkoutDir, revision string) (dir string, same bool, err error)
}

// Options configures a Renderer.
type Options struct {
	// Runner must have the handlers of Jobs. Nil renders in this process, with no limit on time or memory.
	Runner worker.Runner
	// Fetcher may be nil, and then nothing is fetched.
	Fetcher Fetcher
	// Branches are those that the work tree stands for. A merge moves them, even if they are named like versions.
	Branches []string
	// Store keeps renders for later runs. SharedStore, which others may read, takes those that hold no secret.
	// Either may be nil.
	Store, SharedStore *store.Store
}

// Renderer renders Applications, and is safe for concurrent use. It remembers what it has read, so it serves one run:
// it notices edits that are laid over a tree, but not changes on disk.
type Renderer struct {
	runner             worker.Runner
	fetcher            Fetcher
	branches           []string
	store, sharedStore *store.Store

	fetches   cache.Map[job.Want, job.Fetched]
	revisions cache.Map[revisionKey, revision]
	folders   cache.Map[folderKey, []string]
	checkouts cache.Map[checkoutKey, *job.Checkout]
	// archives holds the digest of each fetched chart.
	archives cache.Map[string, []byte]
	bodies   bodies
	results  source.Memo[taskKey, outcome]
}

// New returns a Renderer.
func New(options Options) *Renderer {
	if options.Runner == nil {
		options.Runner = Jobs()
	}
	return &Renderer{
		runner: options.Runner, fetcher: options.Fetcher, branches: options.Branches,
		store: options.Store, sharedStore: options.SharedStore,
	}
}

// Request is one Application to render.
type Request struct {
	App *model.Object
	// IsLocal reports whether a URL names the scanned repo.
	IsLocal func(repoURL string) bool
	Argo    model.ArgoSettings
	// KubeVersion and APIVersions describe the cluster. The built-in APIs need not be listed.
	KubeVersion string
	APIVersions []string
	// Rendered is a file or a folder of the tree that holds the output of the app's plugin.
	Rendered string
}

// Result is what an Application renders to. Its objects are shared, and must not be changed.
type Result struct {
	Objects  []*model.Object
	Sources  []model.Source
	Rendered model.Coverage
	Gaps     []model.Gap
	Refusals []model.RenderRefusal
	Remarks  []string
	// ReadsCapabilities is set when other APIVersions might give other objects.
	ReadsCapabilities bool
	// AskedAPIs are the APIs that its charts ask about.
	AskedAPIs []string
}

// App renders each source of an Application. What goes wrong becomes a gap; the only error is the context's.
func (r *Renderer) App(ctx context.Context, tree *source.Tree, request Request) (Result, error) {
	spec := argo.DecodeApplication(request.App.Body).Spec
	app := &application{Renderer: r, Request: request, tree: tree, spec: spec}
	var result Result
	var out job.Output
	if len(spec.Sources()) == 0 {
		out.Fail(app.location(), fmt.Errorf("the Application %s has no source", request.App.Name))
	}
	for index := range spec.Sources() {
		described, rendered := app.renderSource(ctx, index)
		if err := ctx.Err(); err != nil {
			return Result{}, err
		}
		result.Sources = append(result.Sources, described)
		first := len(out.Gaps)
		out.Add(rendered)
		for i := first; i < len(out.Gaps); i++ {
			out.Gaps[i].Source = index
			out.Gaps[i].Location = cmp.Or(out.Gaps[i].Location, app.location())
		}
		for _, refusal := range rendered.Refusals {
			refusal.Source = index
			refusal.Location = cmp.Or(refusal.Location, app.location())
			result.Refusals = append(result.Refusals, refusal)
		}
	}
	result.Objects = lastOfEach(&out, spec.Destination.Namespace)
	result.Gaps = out.Gaps
	result.Remarks = out.Remarks
	result.ReadsCapabilities = len(out.AskedAPIs) > 0
	result.AskedAPIs = out.AskedAPIs
	result.Rendered = coverage(result)
	return result, nil
}

// lastOfEach keeps the last of the objects that are one on the cluster, as Argo CD does. A real object outranks a
// stand-in.
func lastOfEach(out *job.Output, namespace string) []*model.Object {
	identity := func(object *model.Object) kube.Ref {
		ref := object.Ref
		if ref.Namespace == "" || object.IsCRD() || object.Is("", "Namespace") {
			ref.Namespace = namespace
		}
		return ref
	}
	isNamed := func(object *model.Object) bool { return object.Body.String("metadata", "name") != "" }
	winners := make(map[kube.Ref]int, len(out.Objects))
	for i, object := range out.Objects {
		earlier, repeated := winners[identity(object)]
		repeatsRealObject := repeated && out.Objects[earlier].StandIn == nil
		if !isNamed(object) || (repeatsRealObject && object.StandIn != nil) {
			continue
		}
		if repeatsRealObject {
			out.Remark(fmt.Sprintf("%s is rendered more than once; the last one counts", object.Ref))
		}
		if !repeatsRealObject || !isPrintedLater(out.Objects[earlier], object) {
			winners[identity(object)] = i
		}
	}
	var kept []*model.Object
	for i, object := range out.Objects {
		if !isNamed(object) || winners[identity(object)] == i {
			kept = append(kept, object)
		}
	}
	return kept
}

// isPrintedLater reports whether Helm prints one object after another that we rendered later. It prints hooks last.
func isPrintedLater(object, other *model.Object) bool {
	isHook := func(o *model.Object) bool {
		return o.Origin.Kind == model.FromTemplate && o.Annotations().Has(argo.HelmHookAnnotation)
	}
	return object.Origin.Source == other.Origin.Source && isHook(object) && !isHook(other)
}

func coverage(result Result) model.Coverage {
	switch {
	case len(result.Gaps) == 0:
		return model.Full
	case !slices.ContainsFunc(result.Gaps, func(gap model.Gap) bool { return !gap.Covered }):
		return model.Catalogued
	case len(result.Objects) == 0:
		return model.NotRendered
	}
	return model.Partial
}
