package randomrepo

import (
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/syncmend/syncmend/internal/argo"
	"github.com/syncmend/syncmend/internal/config"
)

// seedsPerCheck is how many seeds in a row have the same health check, and so can share a cluster.
const seedsPerCheck = 10

// layout is what brings the apps about.
type layout int

const (
	byHand layout = iota
	byParent
	bySet
	bySetOfParent
)

// generator holds one repo in the making. Its apps all deploy to the namespace Name.
type generator struct {
	Repo
	random *rand.Rand
	layout layout
	apps   []string
	// objects and providesToOthers are by app.
	objects          map[string][]fields
	providesToOthers map[string]bool
	// hasCRD keeps a repo to one CRD, since each makes Argo CD read the whole API again.
	hasCRD bool
}

// Generate makes the repo of a seed. The version is that of the Argo CD which its .syncmend.yaml states.
func Generate(seed int, version string) Repo {
	checks := []string{config.CheckHealth, config.CheckSynced, config.CheckNone}
	g := &generator{
		Repo:             newRepo(fmt.Sprintf("r%dx", seed), checks[seed/seedsPerCheck%len(checks)], version),
		random:           rand.New(rand.NewPCG(uint64(seed), 0)),
		objects:          map[string][]fields{},
		providesToOthers: map[string]bool{},
	}
	g.layout = oneOf(g, byHand, byHand, byParent, byParent, byParent, bySet, bySetOfParent)
	count := oneOf(g, 2, 2, 2, 3)
	if g.layout == byHand {
		count--
	}
	for i := range count {
		g.apps = append(g.apps, fmt.Sprintf("%s-app%d", g.Name, i))
	}
	for i := range oneOf(g, 1, 2, 2, 3) {
		add := oneOf(g, g.addInput, g.addInput, g.addInput, g.addInput, g.addClaim, g.addCustomResource,
			g.addScriptedSecret)
		add(fmt.Sprintf("n%d", i))
	}
	creators := g.addNamespace()
	g.slowOneApp()
	for _, app := range g.apps {
		g.fill(app)
		g.write("manifests/"+app, g.objects[app]...)
	}
	g.writeApplications(creators)
	return g.Repo
}

func oneOf[T any](g *generator, choices ...T) T { return choices[g.random.IntN(len(choices))] }

func (g *generator) chance(percent int) bool { return g.random.IntN(100) < percent }

func (g *generator) inSomeWave(object fields) fields { return inWave(oneOf(g, -1, 0, 0, 0, 1), object) }

// pair picks the app that needs something, and the app that provides it.
func (g *generator) pair() (consumer, provider string) {
	consumer = oneOf(g, g.apps...)
	provider = oneOf(g, g.apps...)
	if provider != consumer {
		g.providesToOthers[provider] = true
	}
	return consumer, provider
}

func (g *generator) add(app string, objects ...fields) {
	for _, object := range objects {
		g.objects[app] = append(g.objects[app], g.inSomeWave(object))
	}
}

func (g *generator) isSet() bool { return g.layout == bySet || g.layout == bySetOfParent }

// addNamespace decides where the namespace comes from. It returns the apps that have CreateNamespace.
func (g *generator) addNamespace() []string {
	owner := oneOf(g, g.apps...)
	switch {
	case g.chance(70):
		return g.apps
	case g.chance(50) && !g.isSet(): // the apps of a set share their options
		g.providesToOthers[owner] = true
		return []string{owner}
	}
	g.providesToOthers[owner] = true
	g.add(owner, manifest("v1", "Namespace", g.Name, nil))
	return nil
}

// slowOneApp delays an app that others need: by applying it late, or by a PreSync Job that is slow to start.
func (g *generator) slowOneApp() {
	providers := slices.DeleteFunc(slices.Clone(g.apps), func(app string) bool { return !g.providesToOthers[app] })
	if len(g.apps) == 1 || len(providers) == 0 || g.chance(25) {
		return
	}
	app := oneOf(g, providers...)
	if g.layout == byHand {
		g.LateRoot = app
		return
	}
	g.objects[app] = append(g.objects[app], asHook("PreSync", workload("Job", "warm-up", use{})))
	g.SlowPods = g.Name + "/warm-up"
}

// fill gives an empty app an object, and most of those that have only hooks.
func (g *generator) fill(app string) {
	isOrdinary := func(object fields) bool { return !argo.Annotations(object.Map("metadata", "annotations")).IsHook() }
	if len(g.objects[app]) == 0 || (!slices.ContainsFunc(g.objects[app], isOrdinary) && g.chance(85)) {
		g.add(app, workload("Deployment", app, use{}))
	}
}

func (g *generator) syncPolicy(createsNamespace bool) fields {
	policy := fields{}
	var options []any
	if createsNamespace {
		options = append(options, argo.CreateNamespace)
		if g.chance(15) {
			policy["managedNamespaceMetadata"] = fields{"labels": fields{"team": "one"}}
		}
	}
	for _, option := range []string{argo.SkipDryRun, argo.ServerSideApply, argo.ApplyOutOfSyncOnly, "PruneLast=true"} {
		if g.chance(10) {
			options = append(options, option)
		}
	}
	if options != nil {
		policy["syncOptions"] = options
	}
	if limit := oneOf(g, 0, 0, 0, 0, 0, 3, 12, -1); limit != 0 {
		policy["retry"] = fields{"limit": limit}
	}
	return policy
}

func (g *generator) writeApplications(creators []string) {
	folder := "bootstrap"
	if g.layout == byParent || g.layout == bySetOfParent {
		folder = "apps"
		root := appSpec(folder, "argocd", argo.DefaultProject, nil)
		g.write("bootstrap", ofArgoCD(argo.ApplicationKind, g.Name+"-root", root))
	}
	projectName := argo.DefaultProject
	if g.chance(25) {
		projectName = g.Name
		g.write(folder, g.inSomeWave(project(projectName)))
	}
	if !g.isSet() {
		for _, app := range g.apps {
			spec := appSpec("manifests/"+app, g.Name, projectName, g.syncPolicy(slices.Contains(creators, app)))
			g.write(folder, inWave(oneOf(g, 0, 1, 2), ofArgoCD(argo.ApplicationKind, app, spec)))
		}
		return
	}
	var stages []string
	if g.chance(50) {
		for range g.apps {
			stages = append(stages, oneOf(g, "a", "b"))
		}
	}
	spec := appSpec("manifests/{{name}}", g.Name, projectName, g.syncPolicy(creators != nil))
	g.write(folder, g.inSomeWave(applicationSet(g.Name+"-set", g.apps, stages, spec)))
}
