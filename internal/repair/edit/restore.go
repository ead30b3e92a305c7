package edit

import (
	"slices"
	"strings"

	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/repair/splice"
)

// entrySites renames an entry of a kustomization, in whichever list it stands.
func (f *finder) entrySites(s subject, change model.Change) []site {
	var sites []site
	for _, k := range f.readKustomization(subject{world: s.world, obj: s.obj}, change.File) {
		walk(k.root, func(node splice.Node, _ []splice.Node) {
			// A generator's entry may be key=file.
			key, isEntry := strings.CutSuffix(node.Text(), change.Replaces)
			if isEntry && (key == "" || strings.HasSuffix(key, "=")) {
				sites = append(sites, k.write(field{path: node.Path, value: splice.String(key + change.Value.(string))})...)
			}
		})
	}
	return sites
}

// listsAbsentEntry reports whether an app's render still fails on the entry that a change renames.
func listsAbsentEntry(app *model.App, change model.Change) bool {
	return slices.ContainsFunc(app.Absent, func(absent model.AbsentPath) bool {
		return absent.At.File == change.File && absent.Written == change.Replaces
	})
}

// judgeRestored allows whatever happens to the objects of an app that didn't render before a goal's change. The app
// of the goal must get the objects that the change names, and any other must be one whose render was broken too.
func (c *comparison) judgeRestored(s subject) judgement {
	for g := range c.met {
		if g.change.Restores == nil {
			continue
		}
		isNamed := slices.ContainsFunc(g.change.Restores, func(obj *model.Object) bool { return obj.Ref == s.obj.Ref })
		for app := s.app; app != nil; app = app.Parent {
			if app.Name == g.change.App.Name && (isNamed || app != s.app || slices.Contains(g.change.App.Objects, s.obj)) {
				return asked
			}
		}
		if s.app != nil && s.app.Name != g.change.App.Name && c.wasBroken(s) {
			return repeated
		}
	}
	return unasked
}

func (c *comparison) wasBroken(s subject) bool {
	for _, key := range c.before.ids {
		was := c.before.subjects[key]
		if was.defines != nil && was.defines.Name == s.app.Name && key.world == s.world.Name {
			return slices.ContainsFunc(was.defines.Gaps, func(gap model.Gap) bool { return gap.Broken })
		}
	}
	return false
}
