package edit

import (
	"cmp"
	"fmt"
	"path"
	"slices"

	"github.com/syncmend/syncmend/internal/argo"
	"github.com/syncmend/syncmend/internal/kube"
	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/repair/splice"
	"github.com/syncmend/syncmend/internal/source"
	"github.com/syncmend/syncmend/internal/source/giturl"
)

// Pins tells which objects of a checkout can't be edited. It remembers what it has read.
type Pins struct{ files *fileCache }

// NewPins returns the Pins of a tree.
func NewPins(tree *source.Tree) Pins { return Pins{newFileCache(tree)} }

// Pinned reports whether no edit of this repo could change an object's fields, and why. It renders nothing, so an
// object that isn't pinned may still be refused. A nil obj stands for the app's Application.
func (p Pins) Pinned(world *model.World, app *model.App, obj *model.Object) (reason string, pinned bool) {
	s := subject{world: world, app: app, obj: obj}
	probe := field{path: splice.Path{"metadata", "annotations", argo.WaveAnnotation}, value: splice.Quoted("0")}
	if obj == nil {
		s = applicationOf(world, app)
		syncOptions := splice.Path{"spec", "syncPolicy", "syncOptions"}
		probe = field{verb: splice.Insert, path: syncOptions, value: splice.String(argo.CreateNamespace)}
	}
	f := newFinder(p.files, &model.Repo{})
	f.goal = &goal{subject: s}
	written := s
	if s.isGenerated() {
		written = setOf(world, app.Set)
	}
	origin := written.obj.Origin
	isPlain := origin.Kind == model.FromManifest || origin.Kind == model.FromTemplate
	hasEditableText := isPlain && origin.File != "" && f.mayEdit(written, origin.File)
	if hasEditableText || len(f.sites(s, probe)) > 0 {
		return "", false
	}
	// A value that is there already can be a site although none could be added.
	for _, key := range []string{argo.WaveAnnotation, argo.HelmWeightAnnotation, argo.HookAnnotation} {
		isPresent := obj != nil && obj.Annotations().Has(key)
		if isPresent && len(f.sites(s, setting(obj, kube.AnnotationPath(key), "0").fields[0])) > 0 {
			return "", false
		}
	}
	if f.goal.obstacle == "" {
		return "no file of this repo sets the fields of " + s.obj.String(), true
	}
	return f.goal.obstacle, true
}

// noteObstacle notes why a place is not edited. The first reason is that of the place nearest to the object.
func (f *finder) noteObstacle(reason string) {
	if f.goal.obstacle == "" {
		f.goal.obstacle = reason
	}
}

// mayEdit reports whether a file that shapes a subject may be edited, and would have an effect.
func (f *finder) mayEdit(s subject, file string) bool {
	reason := f.protection(file, f.appName())
	if reason == "" {
		reason = pinnedRevision(s)
	}
	// An Application may stand in the same file as the settings, as when Argo CD manages itself.
	holdsSettings := slices.Contains(s.world.Argo.Files, file) || file == s.world.Argo.Location.File
	if reason == "" && holdsSettings && !isArgoObject(f.goal.subject.obj) {
		reason = file + " holds Argo CD's own settings, which are never edited: a mistake there stops every app"
	}
	if reason != "" {
		f.noteObstacle(reason)
	}
	return reason == ""
}

func isArgoObject(obj *model.Object) bool {
	return obj.Group == argo.Group && slices.Contains([]string{"Application", "ApplicationSet", "AppProject"}, obj.Kind)
}

func (f *finder) appName() string {
	if app := f.goal.change.App; app != nil {
		return app.Name
	}
	if s := f.goal.subject; s.defines == nil && s.app != nil {
		return s.app.Name
	}
	return f.goal.subject.obj.Name
}

// pinnedRevision explains why a merge would not reach the app. The values files of a remote chart come from the
// app's other sources.
func pinnedRevision(s subject) string {
	if s.app == nil || s.obj.Origin.Source >= len(s.app.Sources) {
		return ""
	}
	sources := s.app.Sources
	if own := sources[s.obj.Origin.Source]; own.Local {
		sources = []model.Source{own}
	}
	reason := ""
	for _, source := range sources {
		if source.Local && !source.Pinned {
			return ""
		}
		if source.Local {
			reason = fmt.Sprintf("%s reads this repo at revision %s, so a merge changes nothing until that pin moves: "+
				"make the change there", s.app.Name, source.Revision)
		}
	}
	return reason
}

// explain notes why an object has no site, if no file that it comes from has said so.
func (f *finder) explain(s subject) {
	origin := s.obj.Origin
	var source model.Source
	if s.app != nil && origin.Source < len(s.app.Sources) {
		source = s.app.Sources[origin.Source]
	}
	switch {
	case f.goal.change.Op == model.Create && s.obj == f.goal.subject.obj: // the Application isn't what changes
	case s.isGenerated():
		f.explain(setOf(s.world, s.defines.Set))
	case origin.File != "" && !f.mayEdit(s, origin.File):
	case origin.Kind == model.FromEncrypted:
		f.noteObstacle(fmt.Sprintf(encryptedReason, origin.File))
	case origin.Kind == model.FromJsonnet:
		f.noteObstacle(s.obj.String() + " is computed by Jsonnet, which is not edited: make the change in " + origin.File)
	case origin.File != "":
	case source.Type == model.Plugin:
		f.noteObstacle("a plugin makes the manifests of " + s.app.Name + ": make the change in the plugin's input")
	case !source.Local && source.Chart == "" && source.RepoURL != "":
		f.noteObstacle(fmt.Sprintf("the manifests of %s are in another repo: make the change in %s, under %s",
			s.app.Name, giturl.Normalize(source.RepoURL), path.Clean(source.Path)))
	case source.Chart != "" || origin.Remote != "":
		f.noteObstacle(fmt.Sprintf("%s comes from %s, whose templates are not in this repo, "+
			"and no value was found that makes the change",
			cmp.Or(s.obj.String(), "the app"), cmp.Or(origin.Remote, "chart "+source.Chart)))
	}
}
