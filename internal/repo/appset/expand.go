package appset

import (
	"context"
	"encoding/json"
	"fmt"
	"path"
	"slices"

	"github.com/syncmend/syncmend/internal/argo"
	"github.com/syncmend/syncmend/internal/kube"
	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/repo/manifest"
	"github.com/syncmend/syncmend/internal/repo/worker"
	"github.com/syncmend/syncmend/internal/source"
)

const (
	// MaxApps is the most Applications that one set may generate.
	MaxApps = 10_000
	// maxRounds bounds how often git generators may depend on each other's output. Argo CD's nesting allows four.
	maxRounds = 8
)

// Options is what an expansion may look at.
type Options struct {
	Runner worker.Runner
	// Tree is the scanned repo, URL one of its names, and IsLocal recognises them all.
	Tree    *source.Tree
	URL     string
	IsLocal func(repoURL string) bool
	// Open returns the files that a git generator reads.
	Open     func(ctx context.Context, repoURL, revision string) (*source.Tree, error)
	Clusters Clusters
	// NewGitFileGlobbing is Argo CD's setting of that name.
	NewGitFileGlobbing bool
	// Wanted are the names of apps that are known to exist.
	Wanted []string
}

// Result is what one set generates.
type Result struct {
	Apps []App
	// Steps is the number of RollingSync steps.
	Steps int
	Gaps  []model.Gap
}

// App is one generated Application.
type App struct {
	Object  *model.Object
	Params  kube.Fields
	Pattern string
	Steps   []int
	// Cluster names the destination when a clusters generator chose it.
	Cluster string
	// Guessed is set when the Application rests on a guess, so that a failure to render it may be ours.
	Guessed bool
	// Unseen is set when there is no telling what to render.
	Unseen  bool
	Gaps    []model.Gap
	Remarks []string
}

// Expand generates a set's Applications. What goes wrong is a Gap; the only error is the context's.
func Expand(ctx context.Context, set *model.Object, opts Options) (Result, error) {
	e := expansion{Options: opts, set: set}
	e.result.Steps = len(rollingSteps(set))
	generated, err := e.generate(ctx)
	if ctx.Err() != nil {
		return Result{}, ctx.Err()
	}
	if err != nil {
		e.gap(problem{Reason: "can't be expanded: " + err.Error()})
	}
	for _, p := range generated.Problems {
		e.gap(p)
	}
	e.unknowns = newUnknowns(generated.Unknowns)
	e.collect(generated.Drafts)
	return e.result, nil
}

type expansion struct {
	Options
	set      *model.Object
	unknowns unknowns
	result   Result
}

func (e *expansion) location() model.Location {
	return model.Location{File: e.set.Origin.File, Line: e.set.Origin.Line}
}

func (e *expansion) gap(p problem) {
	gap := model.Gap{Reason: p.Reason, Broken: p.Broken, Location: e.location()}
	if p.File != "" {
		gap.Location = model.Location{File: p.File}
	}
	if !slices.Contains(e.result.Gaps, gap) {
		e.result.Gaps = append(e.result.Gaps, gap)
	}
}

// generate runs the job until it has every listing that it asks for. The job itself reads nothing.
func (e *expansion) generate(ctx context.Context) (reply, error) {
	req := request{Spec: e.set.Body.Map("spec"), Clusters: e.Clusters}
	for range maxRounds {
		encoded, err := json.Marshal(req)
		if err != nil {
			return reply{}, err
		}
		if encoded, err = e.Runner.Run(ctx, expandJob, encoded); err != nil {
			return reply{}, err
		}
		var generated reply
		if err := json.Unmarshal(encoded, &generated); err != nil || len(generated.Queries) == 0 {
			return generated, err
		}
		e.unknowns = newUnknowns(generated.Unknowns)
		for _, q := range generated.Queries {
			req.Listings = append(req.Listings, e.list(ctx, q))
		}
	}
	return reply{}, fmt.Errorf("its git generators depend on each other past the limit of %d levels", maxRounds)
}

func (e *expansion) collect(drafts []draft) {
	names := map[string]bool{}
	for _, d := range e.plausible(drafts) {
		app, ok := e.finish(d)
		switch {
		case !ok:
		case !names[app.Object.Name]:
			names[app.Object.Name] = true
			e.result.Apps = append(e.result.Apps, app)
		case !d.open():
			reason := fmt.Sprintf("generates the Application %q more than once", app.Object.Name)
			e.gap(problem{Reason: reason, Broken: true})
		}
	}
}

// plausible filters the guessed clusters. Overlays often share one list of clusters, of which each Argo CD has only
// some: a cluster whose folder doesn't exist isn't one of them. The fallback is for when that leaves none.
func (e *expansion) plausible(drafts []draft) []draft {
	var kept, fallbacks []draft
	keyed := false
	for _, d := range drafts {
		switch {
		case d.Fallback:
			fallbacks = append(fallbacks, d)
		case d.Guess != fromMergeKey:
			kept = append(kept, d)
		case e.foldersExist(d.Body):
			kept, keyed = append(kept, d), true
		}
	}
	for _, d := range fallbacks {
		if !keyed || e.isWanted(d, kept) {
			kept = append(kept, d)
		}
	}
	return kept
}

func (e *expansion) foldersExist(app kube.Fields) bool {
	return !slices.ContainsFunc(sourcesOf(app), func(s kube.Fields) bool {
		dir := s.String("path")
		return dir != "" && e.IsLocal(s.String("repoURL")) && !e.unknowns.in(dir) && !e.Tree.IsDir(dir)
	})
}

func (e *expansion) isWanted(fallback draft, others []draft) bool {
	return slices.ContainsFunc(e.Wanted, func(name string) bool {
		matches, _ := path.Match(e.pattern(fallback), name)
		isGenerated := slices.ContainsFunc(others, func(d draft) bool { return d.name() == name })
		return (matches || fallback.name() == name) && !isGenerated
	})
}

func (e *expansion) finish(d draft) (App, bool) {
	app := App{Params: d.Params, Remarks: d.remarks()}
	if d.Live != "" && e.sourceIsUnknown(d.Body) {
		return App{}, false
	}
	if d.Cluster != nil && d.Cluster.isDestinationOf(d.Body) {
		app.Cluster = d.Cluster.Name
	}
	if d.open() {
		d.Body = e.infer(d, &app)
		app.Pattern = e.pattern(d)
		app.Guessed = d.Guess != fromMergeKey || len(app.Remarks) > 1
	}
	if d.name() == "" {
		e.gap(problem{Reason: "generates an Application with no name", Broken: !d.open(), File: d.File})
		return App{}, false
	}
	d.Body["apiVersion"] = argo.Group + "/v1alpha1"
	d.Body["kind"] = "Application"
	delete(d.Body.Map("metadata"), "namespace")
	if e.set.Namespace != "" {
		d.Body.Map("metadata")["namespace"] = e.set.Namespace
	}
	origin := model.Origin{Kind: model.FromSet, File: e.set.Origin.File, Line: e.set.Origin.Line}
	if d.File != "" {
		origin.Layers = []model.Layer{{Kind: model.LayerParameters, File: d.File}}
	}
	var err error
	if app.Object, err = manifest.FromFields(d.Body, origin); err != nil {
		reason := fmt.Sprintf("generates an invalid Application %q: %v", d.name(), err)
		e.gap(problem{Reason: reason, Broken: !d.open()})
		return App{}, false
	}
	app.Steps = selectingSteps(rollingSteps(e.set), app.Object)
	return app, true
}

// sourcesOf returns the sources of a draft. They are its own maps, so that inference can fill them in.
func sourcesOf(app kube.Fields) []kube.Fields {
	var sources []kube.Fields
	for _, source := range argo.SourcesOf(app) {
		sources = append(sources, source.Fields)
	}
	return sources
}
