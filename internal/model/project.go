package model

import (
	"cmp"

	"github.com/syncmend/syncmend/internal/argo"
)

// Project is an AppProject that the repo holds.
type Project struct {
	argo.Project
	// At is its manifest, and the app that applies it. That app is nil if the project is applied by hand.
	At Anchor
}

// Projects are the AppProjects of a world, by name. A name has several if more than one place defines it.
type Projects map[string][]Project

// Projects decodes the world's AppProjects. It reads every object, so call it once for a world and not for each app.
func (w *World) Projects() Projects {
	projects := Projects{}
	add := func(app *App, objects []*Object) {
		for _, object := range objects {
			if object.Is(argo.Group, argo.AppProjectKind) && object.StandIn == nil {
				project := Project{Project: argo.DecodeProject(object.Body), At: Anchor{App: app, Object: object}}
				projects[object.Name] = append(projects[object.Name], project)
			}
		}
	}
	for _, app := range w.Apps {
		add(app, app.Objects)
	}
	add(nil, w.Bootstrap)
	return projects
}

// Of returns an app's project, or nil if the repo doesn't show it. Of several, it is the first that an app applies.
func (p Projects) Of(app *App) *Project {
	if all := p.AllOf(app); len(all) > 0 {
		return &all[0]
	}
	return nil
}

// AllOf returns every definition of an app's project.
func (p Projects) AllOf(app *App) []Project { return p[cmp.Or(app.Project, argo.DefaultProject)] }
