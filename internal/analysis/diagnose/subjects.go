package diagnose

import (
	"path"
	"slices"
	"strings"

	"github.com/syncmend/syncmend/internal/argo"
	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/observe/evidence"
)

// Subject is one stuck app that evidence names. The same name may stand for an app in each of several worlds.
type Subject struct {
	Evidence model.Evidence
	Apps     []*model.App
}

// Subjects matches evidence to apps. It also returns the names that the worlds don't define, and those that have recovered.
func Subjects(worlds []*model.World, all []model.Evidence) (subjects []Subject, undefined, recovered []string) {
	for _, e := range withNames(worlds, all) {
		apps := narrow(AppsNamed(worlds, e.App), e)
		at := slices.IndexFunc(subjects, func(s Subject) bool { return s.Evidence.App == e.App && slices.Equal(s.Apps, apps) })
		switch {
		case e.Recovered:
			recovered = append(recovered, e.App)
		case len(apps) == 0:
			undefined = append(undefined, e.App)
		case at >= 0:
			subjects[at].Evidence.Symptoms = slices.Concat(subjects[at].Evidence.Symptoms, e.Symptoms)
		default:
			subjects = append(subjects, Subject{e, apps})
		}
	}
	return subjects, undefined, recovered
}

// withNames gives free text the name of the one known app that it mentions, or whose objects it does.
func withNames(worlds []*model.World, all []model.Evidence) []model.Evidence {
	named := slices.Clone(all)
	for i, e := range named {
		if e.App != "" {
			continue
		}
		found := evidence.MatchApps(e.Text, AppNames(worlds))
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
	var owners []string
	for _, world := range worlds {
		for _, app := range world.Apps {
			if !slices.Contains(owners, app.Name) && slices.ContainsFunc(app.Objects, func(object *model.Object) bool {
				return slices.ContainsFunc(symptoms, func(s model.Symptom) bool { return s.Subject.Name != "" && names(s.Subject, object.Ref) })
			}) {
				owners = append(owners, app.Name)
			}
		}
	}
	return owners
}

// AppNames lists the names of all apps, sorted.
func AppNames(worlds []*model.World) []string {
	var names []string
	for _, world := range worlds {
		for _, app := range world.Apps {
			names = append(names, app.Name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// AppsNamed finds the apps of this name, or else those whose pattern fits it best, or whose file has it before
// Kustomize adds a prefix.
func AppsNamed(worlds []*model.World, name string) []*model.App {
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

// narrow keeps the namesakes that agree with each detail of the evidence, as long as one does.
func narrow(apps []*model.App, e model.Evidence) []*model.App {
	for _, agrees := range []func(*model.App) bool{
		func(app *model.App) bool { return e.AppNamespace != "" && app.Object.Namespace == e.AppNamespace },
		func(app *model.App) bool { return e.Namespace != "" && app.Namespace == e.Namespace },
		func(app *model.App) bool {
			destination := app.Object.Body.Map("spec", "destination")
			return e.Cluster != "" && slices.Contains([]string{app.Cluster, destination.String("server"), destination.String("name")}, e.Cluster)
		},
		func(app *model.App) bool {
			return slices.ContainsFunc(app.Sources, func(s model.Source) bool {
				return slices.ContainsFunc(e.Paths, func(p string) bool { return s.Path != "" && path.Clean(p) == path.Clean(s.Path) })
			})
		},
	} {
		if slices.ContainsFunc(apps, agrees) {
			apps = slices.DeleteFunc(apps, func(app *model.App) bool { return !agrees(app) })
		}
	}
	return apps
}

// Stuck is the set of the subjects' apps.
func Stuck(subjects []Subject) map[*model.App]bool {
	stuck := map[*model.App]bool{}
	for _, subject := range subjects {
		for _, app := range subject.Apps {
			stuck[app] = true
		}
	}
	return stuck
}

// ShowsGate reports whether a parent was seen to wait for a child, which takes a health check for Applications.
func ShowsGate(subjects []Subject) bool {
	return slices.ContainsFunc(subjects, func(subject Subject) bool {
		return slices.ContainsFunc(subject.Evidence.Symptoms, func(s model.Symptom) bool {
			return s.Sign == model.SignWaiting && s.Subject.Is(argo.Group, "Application")
		})
	})
}
