package edit

import (
	"slices"

	"github.com/syncmend/syncmend/internal/argo"
	"github.com/syncmend/syncmend/internal/kube"
	"github.com/syncmend/syncmend/internal/model"
)

// subject is one object as one app applies it.
type subject struct {
	world *model.World
	// app is nil for what is applied by hand.
	app *model.App
	obj *model.Object
	// defines is the app that obj stands for, if obj is an Application.
	defines *model.App
}

func applicationOf(world *model.World, app *model.App) subject {
	return subject{world: world, app: app.Parent, obj: app.Object, defines: app}
}

func setOf(world *model.World, set *model.AppSet) subject {
	return subject{world: world, app: set.Parent, obj: set.Object}
}

func (s subject) isGenerated() bool { return s.defines != nil && s.defines.Set != nil }

// creators lists the Applications and sets that bring the subject about, nearest first.
func (s subject) creators() []subject {
	var chain []subject
	for s.isGenerated() || s.app != nil {
		if s.isGenerated() {
			s = setOf(s.world, s.defines.Set)
		} else {
			s = applicationOf(s.world, s.app)
		}
		if slices.Contains(chain, s) {
			break
		}
		chain = append(chain, s)
	}
	return chain
}

// isSame also holds across renders, and for a root that is listed again among its own objects.
func (s subject) isSame(other subject) bool {
	if s.world.Name != other.world.Name || s.obj.Ref != other.obj.Ref {
		return false
	}
	if s.app == nil || other.app == nil {
		return s.app == other.app || s.obj.Group == argo.Group
	}
	return s.app.Name == other.app.Name
}

func (s subject) sharesTextWith(other subject) bool {
	a, b := s.obj.Origin, other.obj.Origin
	return s.obj.Kind == other.obj.Kind && a.File == b.File && (a.File != "" || a.Remote == b.Remote)
}

// id names a subject in any render of the repo.
type id struct {
	world, app string
	ref        kube.Ref
	nth        int
}

// index is every subject of one render.
type index struct {
	ids      []id
	subjects map[id]subject
}

func newIndex(repo *model.Repo) *index {
	x := &index{subjects: map[id]subject{}}
	for _, world := range repo.Worlds {
		x.addWorld(world)
	}
	return x
}

func (x *index) addWorld(world *model.World) {
	type placed struct {
		app *model.App
		obj *model.Object
	}
	defines, listed := map[placed]*model.App{}, map[placed]bool{}
	add := func(app *model.App, obj *model.Object) {
		if at := (placed{app, obj}); obj != nil && !listed[at] {
			listed[at] = true
			x.add(subject{world, app, obj, defines[at]})
		}
	}
	for _, app := range world.Apps {
		defines[placed{app.Parent, app.Object}] = app
	}
	for _, app := range world.Apps {
		add(app.Parent, app.Object)
		for _, obj := range app.Objects {
			add(app, obj)
		}
	}
	for _, set := range world.Sets {
		add(set.Parent, set.Object)
	}
	for _, obj := range world.Bootstrap {
		add(nil, obj)
	}
}

func (x *index) add(s subject) {
	key := id{world: s.world.Name, ref: s.obj.Ref}
	if s.app != nil {
		key.app = s.app.Name
	}
	if s.obj.Volatile {
		key.ref.Name = s.obj.Origin.File // the name may be random too
	}
	for x.subjects[key].obj != nil {
		key.nth++
	}
	x.ids = append(x.ids, key)
	x.subjects[key] = s
}

// find returns the id of an object, as the given app applies it if it does.
func (x *index) find(app *model.App, obj *model.Object) (found id, ok bool) {
	for _, key := range x.ids {
		if s := x.subjects[key]; s.obj == obj && s.app == app {
			return key, true
		} else if s.obj == obj && !ok {
			found, ok = key, true
		}
	}
	return found, ok
}
