package engine

import (
	"path"
	"slices"
	"strings"

	"github.com/syncmend/syncmend/internal/analysis/diagnose"
	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/observe/evidence"
)

// matched is the evidence, sorted by what it says about the repo's apps.
type matched struct {
	subjects []diagnose.Subject
	healthy  map[*model.App]bool
	// undefined are the stuck apps that the repo doesn't define. An empty name is for a text that names no one app.
	undefined    []string
	anyRecovered bool
}

func match(worlds []*model.World, all []model.Evidence, snapshot *model.Snapshot) matched {
	m := matched{healthy: map[*model.App]bool{}}
	for _, about := range byApp(worlds, all) {
		switch e := about.Evidence; {
		case e.Recovered:
			m.anyRecovered = true
			for _, app := range about.Apps {
				m.healthy[app] = m.healthy[app] || e.Healthy()
			}
		case len(about.Apps) == 0:
			m.undefined = append(m.undefined, e.App)
		default:
			about.Evidence = evidence.WithTroubles(e, snapshot, about.Apps[0])
			m.subjects = append(m.subjects, about)
		}
	}
	// One app of the repo may stand for several on the cluster. It is healthy only if none of them is stuck.
	for app := range diagnose.StuckApps(m.subjects) {
		delete(m.healthy, app)
	}
	return m
}

// byApp joins the evidence that turns out to be about the same apps of the repo.
func byApp(worlds []*model.World, all []model.Evidence) []diagnose.Subject {
	var subjects []diagnose.Subject
	var sources [][]model.Evidence // by subject
	ofName := map[string][]int{}
	for _, e := range withNames(worlds, shareOut(worlds, all)) {
		apps := narrow(appsNamed(worlds, e.App), e)
		same := slices.IndexFunc(ofName[e.App], func(i int) bool {
			// Two clusters may each have an app of this name, and one being healthy says nothing of the other.
			other := subjects[i].Evidence
			onOtherCluster := other.Cluster != "" && e.Cluster != "" && other.Cluster != e.Cluster
			contradicts := onOtherCluster && other.Recovered != e.Recovered
			return !contradicts && slices.Equal(subjects[i].Apps, apps)
		})
		if same >= 0 {
			i := ofName[e.App][same]
			sources[i] = append(sources[i], e)
			subjects[i].Evidence = evidence.Join(sources[i])
			continue
		}
		ofName[e.App] = append(ofName[e.App], len(subjects))
		subjects = append(subjects, diagnose.Subject{Evidence: e, Apps: apps})
		sources = append(sources, []model.Evidence{e})
	}
	return subjects
}

// withNames gives free text the name of the one known app that it mentions, or whose objects it does.
func withNames(worlds []*model.World, all []model.Evidence) []model.Evidence {
	named := slices.Clone(all)
	for i, e := range named {
		if e.App != "" {
			continue
		}
		found := evidence.MatchApps(e.Text, appNames(worlds))
		if len(found) == 0 {
			found = ownersOf(worlds, e.Symptoms)
		}
		if len(found) == 1 {
			named[i].App = found[0]
		}
	}
	return named
}

func ownersOf(worlds []*model.World, symptoms []model.Symptom) []string {
	isNamed := func(object *model.Object) bool {
		return slices.ContainsFunc(symptoms, func(s model.Symptom) bool {
			return s.Subject.Name != "" && s.IsAbout(object.Ref)
		})
	}
	var owners []string
	for _, world := range worlds {
		for _, app := range world.Apps {
			if !slices.Contains(owners, app.Name) && slices.ContainsFunc(app.Objects, isNamed) {
				owners = append(owners, app.Name)
			}
		}
	}
	return owners
}

// appNames lists the names of all apps, sorted.
func appNames(worlds []*model.World) []string {
	var names []string
	for _, world := range worlds {
		for _, app := range world.Apps {
			names = append(names, app.Name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// appsNamed finds the apps of this name, or else those whose pattern fits it best, or whose file has it before
// Kustomize adds a prefix.
func appsNamed(worlds []*model.World, name string) []*model.App {
	name = name[strings.LastIndex(name, "/")+1:]
	var exact, fitting, written []*model.App
	best := 0
	for _, world := range worlds {
		for _, app := range world.Apps {
			fits, _ := path.Match(app.Pattern, name)
			switch literal := len(strings.ReplaceAll(app.Pattern, "*", "")); {
			case app.Name == name:
				exact = append(exact, app)
			case fits && literal > best:
				fitting, best = []*model.App{app}, literal
			case fits && literal == best && best > 0:
				fitting = append(fitting, app)
			case app.Set == nil && app.Object.Origin.Name == name && name != "":
				written = append(written, app)
			}
		}
	}
	switch {
	case len(exact) > 0:
		return exact
	case len(fitting) > 0:
		return fitting
	}
	return written
}

// narrow keeps the apps of one name that agree with each detail of the evidence, as long as one does.
func narrow(apps []*model.App, e model.Evidence) []*model.App {
	for _, agrees := range []func(*model.App) bool{
		func(app *model.App) bool { return e.AppNamespace != "" && app.Object.Namespace == e.AppNamespace },
		func(app *model.App) bool { return e.Namespace != "" && app.Namespace == e.Namespace },
		func(app *model.App) bool {
			destination := app.Object.Body.Map("spec", "destination")
			names := []string{app.Cluster, destination.String("server"), destination.String("name")}
			return e.Cluster != "" && slices.Contains(names, e.Cluster)
		},
		func(app *model.App) bool {
			return slices.ContainsFunc(app.Sources, func(s model.Source) bool {
				isItsPath := func(p string) bool { return path.Clean(p) == path.Clean(s.Path) }
				return s.Path != "" && slices.ContainsFunc(e.Paths, isItsPath)
			})
		},
	} {
		if slices.ContainsFunc(apps, agrees) {
			apps = slices.DeleteFunc(apps, func(app *model.App) bool { return !agrees(app) })
		}
	}
	return apps
}
