package parity

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/syncmend/syncmend/internal/argo"
	"github.com/syncmend/syncmend/internal/config"
	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/repo/discover"
	"github.com/syncmend/syncmend/internal/repo/render"
	"github.com/syncmend/syncmend/internal/source"
)

// Options says what to compare, and with which programs.
type Options struct {
	Dir      string
	RepoURLs []string
	// ArgoVersion outranks the repo's own, and so chooses between Helm3 and Helm4.
	ArgoVersion string
	// Fetcher may be nil. Then apps with remote parts don't render in full, and are skipped.
	Fetcher                 render.Fetcher
	Helm3, Helm4, Kustomize string
}

// Outcome is what came of one app.
type Outcome string

// The outcomes.
const (
	Equal     Outcome = "equal"
	Different Outcome = "different"
	// Skipped is for an app that isn't rendered in full, or that has a source which no program here renders.
	Skipped Outcome = "skipped"
)

// Verdict is the comparison of one app.
type Verdict struct {
	World, App string
	Types      []model.SourceType
	Outcome    Outcome
	Objects    int
	// ProgramTime is the processor time that the programs took.
	ProgramTime time.Duration
	// Details name the objects and fields that differ, never their values; or why the app was skipped.
	Details []string
}

type comparison struct {
	Options
	tree        *source.Tree
	renderer    *render.Renderer
	kubeVersion string
	// scratch holds copies of the checkouts, because the programs write into them.
	scratch string
	copies  map[string]string
}

// Compare renders every app of a repo both ways. An app that several worlds have alike is compared once.
func Compare(ctx context.Context, options Options) ([]Verdict, error) {
	tree, err := source.Open(options.Dir)
	if err != nil {
		return nil, err
	}
	defer func() { _ = tree.Close() }()
	settings, err := config.Load(tree)
	if err != nil {
		return nil, err
	}
	c := &comparison{
		Options:     options,
		tree:        tree,
		copies:      map[string]string{},
		kubeVersion: cmp.Or(settings.KubeVersion, render.DefaultKubeVersion),
	}
	c.renderer = render.New(render.Options{Fetcher: options.Fetcher})
	repo, err := discover.New(discover.Options{
		Renderer: c.renderer, Fetcher: options.Fetcher, Config: settings,
		RepoURLs: options.RepoURLs, ArgoVersion: options.ArgoVersion,
	}).Load(ctx, tree)
	if err != nil {
		return nil, err
	}
	if c.scratch, err = os.MkdirTemp("", "syncmend-parity-"); err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(c.scratch) }()

	var verdicts []Verdict
	seen := map[string]bool{}
	for _, world := range repo.Worlds {
		helm4 := world.Argo.Version.AtLeast(3, 5)
		for _, app := range world.Apps {
			key, _ := json.Marshal([]any{app.Name, app.Namespace, helm4, sourcesOf(app)})
			if seen[string(key)] {
				continue
			}
			seen[string(key)] = true
			verdict := c.compare(ctx, app, helm4)
			if ctx.Err() != nil {
				return nil, ctx.Err()
			}
			verdict.World = world.Name
			verdicts = append(verdicts, verdict)
		}
	}
	return verdicts, nil
}

func (c *comparison) compare(ctx context.Context, app *model.App, helm4 bool) Verdict {
	verdict := Verdict{App: app.Name, Outcome: Skipped, Details: reasonsToSkip(app)}
	for _, source := range app.Sources {
		verdict.Types = append(verdict.Types, source.Type)
	}
	if len(verdict.Details) > 0 {
		return verdict
	}
	// The app is rendered again so that both sides are told of the same cluster, and follow the same Kustomize.
	request := render.Request{App: app.Object, KubeVersion: c.kubeVersion, IsLocal: func(url string) bool {
		return slices.ContainsFunc(app.Sources, func(source model.Source) bool {
			return source.Local && source.RepoURL == url
		})
	}}
	if helm4 {
		request.Argo.Version = argo.Version{Major: 3, Minor: 5}
	}
	ours, err := c.renderer.App(ctx, c.tree, request)
	if err != nil || ours.Rendered != model.Full {
		verdict.Details = []string{"it renders only with the APIs that other apps provide, or with an older Kustomize"}
		return verdict
	}
	verdict.Outcome = Different
	verdict.Objects = len(ours.Objects)
	programs := &invocation{comparison: c, app: app, helm4: helm4}
	theirs, err := programs.objects(ctx, ours.Objects)
	verdict.ProgramTime = programs.took
	if err != nil {
		verdict.Details = []string{err.Error()}
	} else if verdict.Details = differences(ours.Objects, theirs, app.Namespace); len(verdict.Details) == 0 {
		verdict.Outcome = Equal
	}
	return verdict
}

const maxReleaseName = 53

func reasonsToSkip(app *model.App) []string {
	var reasons []string
	for _, gap := range app.Gaps {
		state := "unseen"
		if gap.Broken {
			state = "broken"
		}
		reasons = append(reasons, fmt.Sprintf("%s at %s: %s", state, gap.Location, gap.Reason))
	}
	for _, source := range app.Sources {
		if len(app.Gaps) == 0 && (source.Type == model.Jsonnet || source.Type == model.Plugin) {
			reasons = append(reasons, fmt.Sprintf("a %s source has no program to compare with", source.Type))
		}
	}
	if app.Pattern != "" && len(app.Name) > maxReleaseName {
		reasons = append(reasons, "its name holds a placeholder, and is too long for a Helm release")
	}
	isFromValues := func(object *model.Object) bool { return object.Origin.Kind == model.FromValues }
	if slices.ContainsFunc(app.Objects, isFromValues) {
		reasons = append(reasons, "a chart was read from its values, without being fetched")
	}
	return reasons
}
