package edit

import (
	"regexp"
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

// prefixSites serve a path that a template puts together, as in services/{{ .name }}, when the folder above has moved.
func (f *finder) prefixSites(s subject, change model.Change) []site {
	old, _ := s.obj.Body.At(change.Path).(string)
	from, to := strings.Split(old, "/"), strings.Split(change.Value.(string), "/")
	for len(from) > 1 && len(to) > 1 && from[len(from)-1] == to[len(to)-1] {
		from = from[:len(from)-1]
		to = to[:len(to)-1]
	}
	if s.isGenerated() {
		s = setOf(s.world, s.defines.Set)
	}
	file := s.obj.Origin.File
	data, err := f.tree.ReadFile(file)
	prefix := regexp.QuoteMeta(strings.Join(from, "/"))
	written := regexp.MustCompile(`(?m)^[^#\n]*(?:path:|-) +["']?(` + prefix + `)/\S*\{\{`)
	if err != nil || !written.Match(data) || !f.mayEdit(s, file) {
		return nil
	}
	return []site{{f.reachOf(file), func(d *draft) error {
		before, err := d.read(file)
		after := slices.Clone(before)
		for _, at := range slices.Backward(written.FindAllSubmatchIndex(before, -1)) {
			after = slices.Replace(after, at[2], at[3], []byte(strings.Join(to, "/"))...)
		}
		d.put(file, before, after)
		return err
	}}}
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
		isOtherApp := func(app *model.App) bool { return app != nil && app.Name != g.change.App.Name }
		if (isOtherApp(s.app) && c.wasBroken(s.world, s.app)) || (isOtherApp(s.defines) && c.wasBroken(s.world, s.defines)) {
			return repeated
		}
	}
	return unasked
}

func (c *comparison) wasBroken(world *model.World, app *model.App) bool {
	for _, key := range c.before.ids {
		was := c.before.subjects[key]
		if was.defines != nil && was.defines.Name == app.Name && key.world == world.Name {
			return slices.ContainsFunc(was.defines.Gaps, func(gap model.Gap) bool { return gap.Broken })
		}
	}
	return false
}
