package drift

import (
	"cmp"
	"slices"

	"github.com/syncmend/syncmend/internal/argo"
	"github.com/syncmend/syncmend/internal/kube"
	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/text/redact"
)

// Stage says how far Git's version of the objects is known to have been applied.
type Stage int

// The stages.
const (
	// MaybeUnsynced leaves it to each object's last-applied annotation.
	MaybeUnsynced Stage = iota
	// Synced is for an app whose last sync was of its current revision, and succeeded.
	Synced
	// AfterNextSync asks what would still differ once this render has been applied. It checks a patch.
	AfterNextSync
)

// App compares the objects of one app.
type App struct {
	graph    *model.Graph
	app      *model.App
	cluster  *model.Snapshot
	stage    Stage
	spec     argo.Spec
	settings argo.DiffSettings
}

// ForApp prepares the comparison of an app's objects. The snapshot may be nil.
func ForApp(graph *model.Graph, app *model.App, snapshot *model.Snapshot, stage Stage) *App {
	return &App{
		graph: graph, app: app, cluster: snapshot.Of(app), stage: stage,
		spec:     argo.DecodeApplication(app.Object.Body).Spec,
		settings: settingsOf(graph.World, snapshot.Home()),
	}
}

// settingsOf prefers the cluster's own argocd-cm to what the repo says of it.
func settingsOf(world *model.World, home *model.Snapshot) argo.DiffSettings {
	data := map[string]string{}
	seen := map[string]bool{}
	for _, configMap := range home.List("", "ConfigMap", "") {
		if isSettings := configMap.Name == "argocd-cm" || configMap.Name == "argocd-cmd-params-cm"; !isSettings {
			continue
		}
		seen[configMap.Name] = !configMap.Partial
		for key := range configMap.Body.Map("data") {
			data[key] = configMap.Body.String("data", key)
		}
	}
	settings, live := world.Argo.Diff, argo.DiffSettingsIn(data)
	if seen["argocd-cm"] {
		settings.IgnoreDifferences = live.IgnoreDifferences
		settings.IgnoreAggregatedRoles = live.IgnoreAggregatedRoles
	}
	if seen["argocd-cmd-params-cm"] {
		settings.ServerSideDiff = live.ServerSideDiff
	}
	return settings
}

// UsesServerSideDiff reports whether Argo CD compares the app by a dry run.
func (a *App) UsesServerSideDiff() bool {
	options := a.app.Object.AnnotationList(argo.CompareOptionsAnnotation)
	isOn := a.settings.ServerSideDiff || slices.Contains(options, argo.ServerSideDiff)
	return isOn && !slices.Contains(options, argo.NoServerSideDiff)
}

// comparison is the work on one object.
type comparison struct {
	*App
	node *model.Node
	// rendered and live have their credentials masked, and lack what Argo CD never compares.
	rendered, live kube.Fields
	// lastApplied is nil if the live object has no such annotation, or if the stage rules it out.
	lastApplied kube.Fields
	managers    managers
	// crd is the schema of a custom resource, or nil.
	crd      kube.Fields
	foreseen bool
}

// Compare lists the fields by which one of the app's objects is OutOfSync. A hook has none.
func (a *App) Compare(node *model.Node) []model.Difference {
	if node.Hook || node.Implied || node.Object.StandIn != nil {
		return nil
	}
	c := &comparison{App: a, node: node, rendered: renderedBody(node.Object), crd: a.schemaOf(node.Object)}
	differences := c.random()
	for _, found := range c.differingFields() {
		isRandom := slices.ContainsFunc(differences, func(random model.Difference) bool {
			return random.Cause == model.Random && found.path.IsUnder(random.Path)
		})
		if difference, counts := c.explain(found); counts && !isRandom {
			differences = append(differences, difference)
		}
	}
	return differences
}

// CompareAsWritten is for an object that Argo CD calls OutOfSync although Compare finds nothing. Argo CD evens out the
// spellings in a built-in kind only if the object fits its own release's Go type, which may be older than ours.
func (a *App) CompareAsWritten(node *model.Node) []model.Difference {
	whole := a.liveBody(node)
	if whole == nil || node.Hook || node.Object.StandIn != nil || !IsBuiltIn(node.Object) {
		return nil
	}
	c := &comparison{App: a, node: node, live: normalize(whole), managers: managersOf(whole)}
	c.rendered = withoutBookkeeping(redact.Object(decode(node.Object.JSON)))
	if holdsMask(c.rendered) {
		return nil // the credential may be what differs
	}
	var differences []model.Difference
	config, live := c.withoutIgnored(c.rendered), c.withoutIgnored(c.live)
	for _, found := range fieldsThatDiffer(c.rendered, c.predict(config, live), live) {
		d, counts := c.explain(found)
		if counts && (d.Cause == model.Respelt || d.Cause == model.Dropped || d.Cause == model.Controlled) {
			differences = append(differences, d)
		}
	}
	return differences
}

// Saw reports whether the snapshot holds an object in a form that can be compared.
func (a *App) Saw(node *model.Node) bool { return a.liveBody(node) != nil }

func (a *App) liveBody(node *model.Node) kube.Fields {
	seen := a.cluster.Find(node.Ref, a.app.Namespace)
	switch {
	case seen == nil:
		return nil
	case seen.Partial && seen.Comparison != nil:
		return seen.Comparison.Normalized
	case seen.Partial:
		return nil
	}
	// The server converts between the versions of a kind, and a field may then stand elsewhere.
	_, version := kube.SplitAPIVersion(seen.Body.String("apiVersion"))
	if cmp.Or(version, node.Object.Version) != node.Object.Version && isBuiltIn(node.Object.Body) {
		return nil
	}
	return seen.Body
}

func (c *comparison) differingFields() []field {
	whole := c.liveBody(c.node)
	if whole == nil {
		c.foreseen = true
		whole = c.foresee()
	}
	c.managers = managersOf(whole)
	c.live = normalize(whole)
	if c.stage != AfterNextSync {
		c.lastApplied = c.lastAppliedOf(whole)
		if seen := c.cluster.Find(c.node.Ref, c.app.Namespace); seen != nil && seen.Comparison != nil {
			return fieldsThatDiffer(c.rendered, normalize(seen.Comparison.Predicted), normalize(seen.Comparison.Normalized))
		}
	}
	config, live := c.withoutIgnored(c.rendered), c.withoutIgnored(c.live)
	if c.node.Ref.Is("", "Secret") {
		c.markOverwrittenKeys(config, live)
	}
	return fieldsThatDiffer(c.rendered, c.predict(config, live), live)
}

// markOverwrittenKeys makes up for a Secret's masked values. A manager takes a key from Argo CD only by changing it.
func (c *comparison) markOverwrittenKeys(config, live kube.Fields) {
	if live["data"] == nil {
		delete(config, "data") // whoever shared the Secret took its data out
		return
	}
	for key := range config.Map("data") {
		owner := c.managers.ownerOf(c.live, kube.Path{"data", key})
		if owner.other != "" && !owner.argo {
			live.Map("data")[key] = "overwritten"
		}
	}
}

// random lists the fields that each render changes, and that no rule ignores.
func (c *comparison) random() []model.Difference {
	var differences []model.Difference
	for _, path := range c.node.Object.RandomPaths {
		if c.node.Ref.Is("", "Secret") && len(path) == 2 && path[0] == "stringData" {
			path = kube.Path{"data", path[1]}
		}
		if c.withoutIgnored(c.rendered).At(path) != nil {
			differences = append(differences, model.Difference{
				App: c.app.Name, Object: c.node.Ref, Path: path, Field: path.String(), Cause: model.Random, Hidden: true,
			})
		}
	}
	return differences
}
