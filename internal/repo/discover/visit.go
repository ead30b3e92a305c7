package discover

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/syncmend/syncmend/internal/argo"
	"github.com/syncmend/syncmend/internal/kube"
	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/repo/appset"
	"github.com/syncmend/syncmend/internal/repo/render"
	"github.com/syncmend/syncmend/internal/repo/render/job"
	"github.com/syncmend/syncmend/internal/source"
)

// setting is what the renders and expansions of a world depend on. Much of it is learnt from those same renders.
type setting struct {
	version     argo.Version
	newGlobbing bool
	clusters    appset.Clusters
	// apiVersions are what the CRDs of each cluster provide.
	apiVersions map[string][]string
}

// appManifest is an Application or an ApplicationSet that is yet to be followed.
type appManifest struct {
	appset.App
	// home is the cluster of the Argo CD that reads it.
	home string
}

// visited is an app with its render or a set with its expansion, and the manifests that it yields.
type visited struct {
	app               *model.App
	set               *model.AppSet
	children          []appManifest
	readsCapabilities bool
}

func (ld *load) visit(ctx context.Context, l appManifest, s setting) (visited, error) {
	if isSet(l.Object) {
		return ld.visitSet(ctx, l, s)
	}
	app := ld.newApp(l, s.clusters.Known)
	rendered := l.Object
	if isFilledInLater(l) {
		rendered = assumeAnyName(app)
	}
	if l.Unseen {
		app.Rendered = model.NotRendered
		app.Sources = writtenSources(l.Object)
		return visited{app: app}, nil
	}
	rendered, read := ld.readable(rendered, l.Object.Name)
	app.Remarks = append(app.Remarks, read.remarks...)
	app.Gaps = append(app.Gaps, read.gaps...)
	result, err := ld.render(ctx, l.Object.Name, rendered, s, nil)
	v := visited{app: app, readsCapabilities: result.ReadsCapabilities}
	if provided := s.apiVersions[app.Cluster]; err == nil && result.ReadsCapabilities && len(provided) > 0 {
		first := result
		result, err = ld.render(ctx, l.Object.Name, rendered, s, provided)
		app.Guarded = guardedObjects(first, result)
	}
	if err != nil {
		return visited{}, err
	}
	setRendered(app, result, l.Guessed || read.isGuess)
	for _, child := range appsAmong(app.Objects) {
		found := appset.App{Object: child, Guessed: l.Guessed || read.isGuess, Pattern: patternOf(child, l.Guessed)}
		v.children = append(v.children, appManifest{found, app.Cluster})
	}
	return v, nil
}

// guardedObjects finds the objects that a chart renders only once the cluster serves their own API group. A chart that
// fails without the API guards nothing.
func guardedObjects(without, with render.Result) map[*model.Object]bool {
	if len(without.Gaps) > len(with.Gaps) {
		return nil
	}
	rendered := map[kube.Ref]bool{}
	for _, object := range without.Objects {
		rendered[object.Ref] = true
	}
	guarded := map[*model.Object]bool{}
	for _, object := range with.Objects {
		asksForGroup := func(api string) bool { return api == job.AnyAPI || strings.HasPrefix(api, object.Group+"/") }
		if !rendered[object.Ref] && slices.ContainsFunc(with.AskedAPIs, asksForGroup) {
			guarded[object] = true
		}
	}
	return guarded
}

// patternOf follows the placeholder cluster's name from a parent's values into its child's name.
func patternOf(child *model.Object, guessed bool) string {
	pattern := strings.ReplaceAll(child.Name, appset.PlaceholderCluster, "*")
	if guessed && pattern != child.Name && pattern != "*" {
		return pattern
	}
	return ""
}

func setRendered(app *model.App, result render.Result, guessed bool) {
	app.Objects = result.Objects
	app.Sources = result.Sources
	app.Rendered = result.Rendered
	if len(app.Gaps) > 0 && app.Rendered != model.NotRendered {
		app.Rendered = model.Partial
	}
	app.Remarks = slices.Concat(app.Remarks, result.Remarks)
	app.Gaps = slices.Concat(app.Gaps, result.Gaps)
	if guessed {
		markNotBroken(app.Gaps)
	} else {
		app.Refusals = result.Refusals
	}
}

// markNotBroken clears the repo of failures that may come from our own guess.
func markNotBroken(gaps []model.Gap) {
	for i := range gaps {
		gaps[i].Broken = false
	}
}

// renderKey is all that a render depends on, besides files.
type renderKey struct {
	dir         string
	app         digest
	name        string
	at          model.Location
	version     argo.Version
	apiVersions digest
	urls        string
}

// render renders an Application. Its written name, by which the settings know it, differs if that has a placeholder.
func (ld *load) render(
	ctx context.Context, writtenName string, app *model.Object, s setting, apiVersions []string,
) (render.Result, error) {
	key := renderKey{
		dir:         ld.tree.Dir(),
		app:         sha256.Sum256(app.JSON),
		name:        app.Name,
		at:          locationOf(app),
		version:     s.version,
		apiVersions: sha256.Sum256([]byte(strings.Join(apiVersions, " "))),
		urls:        ld.repo.key(),
	}
	from := ld.tree
	if ld.unedited[writtenName] {
		from = ld.earlier
	}
	return ld.renders.Get(from, key, func(tree *source.Tree, _ []render.Result) (render.Result, error) {
		return ld.opts.Renderer.App(ctx, tree, render.Request{
			App: app, IsLocal: ld.repo.isLocal, KubeVersion: ld.opts.Config.KubeVersion, APIVersions: apiVersions,
			Rendered: ld.opts.Config.Rendered[writtenName],
			Argo:     model.ArgoSettings{Version: s.version},
		})
	})
}

// expansionKey is all that a set's expansion depends on, besides files.
type expansionKey struct {
	dir         string
	set         digest
	at          model.Location
	clusters    digest
	newGlobbing bool
	urls        string
}

func (ld *load) expand(ctx context.Context, set *model.Object, s setting) (appset.Result, error) {
	key := expansionKey{
		dir:         ld.tree.Dir(),
		set:         sha256.Sum256(set.JSON),
		at:          locationOf(set),
		clusters:    sha256.Sum256(fmt.Appendf(nil, "%#v", s.clusters)),
		newGlobbing: s.newGlobbing,
		urls:        ld.repo.key(),
	}
	return ld.expansions.Get(ld.tree, key, func(tree *source.Tree, _ []appset.Result) (appset.Result, error) {
		open := func(ctx context.Context, repoURL, revision string) (*source.Tree, error) {
			return ld.open(ctx, tree, repoURL, revision)
		}
		return appset.Expand(ctx, set, appset.Options{
			Runner: ld.runner, Tree: tree, URL: ld.repo.url(), IsLocal: ld.repo.isLocal, Open: open,
			Clusters: s.clusters, Wanted: ld.wanted(), NewGitFileGlobbing: s.newGlobbing,
		})
	})
}

func (ld *load) visitSet(ctx context.Context, l appManifest, s setting) (visited, error) {
	result, err := ld.expand(ctx, l.Object, s)
	gaps := slices.Clone(result.Gaps)
	v := visited{set: &model.AppSet{Name: l.Object.Name, Object: l.Object, Steps: result.Steps, Gaps: gaps}}
	if l.Guessed {
		markNotBroken(v.set.Gaps)
	}
	for _, app := range result.Apps {
		app.Guessed = app.Guessed || l.Guessed
		v.children = append(v.children, appManifest{app, l.home})
	}
	return v, err
}

// wanted names the stuck apps of the evidence. Its healthy apps may belong to any repo, and are not looked for.
func (ld *load) wanted() []string {
	var names []string
	for _, evidence := range ld.opts.Evidence {
		if evidence.App != "" && !evidence.Recovered {
			names = append(names, evidence.App)
		}
	}
	return names
}

// open returns the files that a git generator reads. A revision of this repo that is out of reach is the work tree.
func (ld *load) open(ctx context.Context, workTree *source.Tree, repoURL, revision string) (*source.Tree, error) {
	local := ld.repo.isLocal(repoURL)
	switch {
	case local && ld.opts.Fetcher == nil:
		return workTree, nil
	case local:
		if dir, same, err := ld.opts.Fetcher.Revision(ctx, ld.tree.Dir(), revision); err == nil && !same {
			return ld.openFetched(dir)
		}
		return workTree, nil
	case ld.opts.Fetcher == nil:
		return nil, errors.New("nothing is fetched")
	}
	dir, err := ld.opts.Fetcher.Repo(ctx, repoURL, revision)
	if err != nil {
		return nil, err
	}
	return ld.openFetched(dir)
}

func (ld *load) openFetched(dir string) (*source.Tree, error) {
	ld.fetching.Lock()
	defer ld.fetching.Unlock()
	if ld.fetched[dir] == nil {
		tree, err := source.Open(dir)
		if err != nil {
			return nil, err
		}
		ld.fetched[dir] = tree
	}
	return ld.fetched[dir], nil
}

func (ld *load) closeFetched() {
	for _, tree := range ld.fetched {
		_ = tree.Close() // It was only read.
	}
}
