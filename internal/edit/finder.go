package edit

import (
	"cmp"
	"fmt"
	"slices"
	"sync"

	"github.com/syncmend/syncmend/internal/locate"
	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/source"
	"github.com/syncmend/syncmend/internal/splice"
)

// finder lists the sites at which a goal might be met. It reads files and renders nothing.
type finder struct {
	tree    *source.Tree
	locator *locate.Locator
	// users are the apps that each file has a part in.
	users func() map[string]map[*model.App]bool
	goals []*goal
	// goal is the one whose sites are being listed.
	goal      *goal
	depth     int
	protected map[string]string
}

func newFinder(tree *source.Tree, repo *model.Repo) *finder {
	return &finder{tree: tree, locator: locate.New(tree), protected: map[string]string{},
		users: sync.OnceValue(func() map[string]map[*model.App]bool { return usersOfFiles(repo) })}
}

func usersOfFiles(repo *model.Repo) map[string]map[*model.App]bool {
	users := map[string]map[*model.App]bool{}
	add := func(file string, app *model.App) {
		if users[file] == nil {
			users[file] = map[*model.App]bool{}
		}
		users[file][app] = true
	}
	for _, world := range repo.Worlds {
		for _, app := range world.Apps {
			for _, obj := range app.Objects {
				add(obj.Origin.File, app)
				for _, layer := range obj.Origin.Layers {
					add(layer.File, app)
				}
			}
		}
	}
	return users
}

func (f *finder) aimAt(goals []*goal) { f.goals = goals }

// isAimedAt reports whether a goal like the current one changes the app, or something that it brings about.
func (f *finder) isAimedAt(app *model.App) bool {
	return slices.ContainsFunc(f.goals, func(g *goal) bool {
		return g.intent.Kind == f.goal.intent.Kind && (g.subject.is == app || g.subject.app.Within(app))
	})
}

// reachOf counts the apps that use a file although no goal is about them.
func (f *finder) reachOf(file string) int {
	reach := 0
	for app := range f.users()[file] {
		if !f.isAimedAt(app) {
			reach++
		}
	}
	return reach
}

func (f *finder) sitesOf(g *goal) []site {
	f.goal = g
	var sites []site
	switch g.intent.Kind {
	case model.AddNamespace:
		sites = f.namespaceSites(g.subject, g.intent)
	case model.SetValue:
		sites = f.switchSites(g.subject, g.intent.Setting)
	default:
		for _, w := range g.ways {
			sites = append(sites, f.sitesOfWay(*cmp.Or(w.on, &g.subject), w)...)
		}
	}
	return narrowestFirst(sites)
}

func narrowestFirst(sites []site) []site {
	slices.SortStableFunc(sites, func(a, b site) int { return cmp.Compare(a.reach, b.reach) })
	return sites
}

// sitesOfWay pairs the sites of a way's fields by rank: fields that belong together are written in the same place.
func (f *finder) sitesOfWay(s subject, w way) []site {
	sites := f.sites(s, w.fields[0])
	for _, fd := range w.fields[1:] {
		more := f.sites(s, fd)
		sites = sites[:min(len(sites), len(more))]
		for i := range sites {
			sites[i] = both(sites[i], more[i])
		}
	}
	return sites
}

func both(first, second site) site {
	return site{max(first.reach, second.reach), func(d *draft) error {
		if err := first.apply(d); err != nil {
			return err
		}
		return second.apply(d)
	}}
}

// maxDepth is how many Applications and sets a value is followed up through.
const maxDepth = 4

// sites walks an object's origin, nearest first. It calls itself for a value that an Application or a set holds.
func (f *finder) sites(s subject, fd field) []site {
	if f.depth >= maxDepth {
		return nil
	}
	f.depth++
	defer func() { f.depth-- }()
	if s.isGenerated() {
		return narrowestFirst(f.generatedSites(s, fd))
	}
	texts := f.texts(s)
	own := f.textSites(s, texts, fd)
	patches := f.patchSites(s, fd)
	var values []site
	if len(own.existing) == 0 || fd.verb != splice.Set {
		values = f.valueSites(s, texts, fd)
	}
	if len(own.all())+len(patches.all())+len(values) == 0 {
		f.explain(s)
	}
	return narrowestFirst(slices.Concat(patches.existing, values, own.existing, own.added, patches.added, own.overridden))
}

// kinds sorts things by what they do to the text.
type kinds[T any] struct {
	// existing change a literal value or list, added write a key that wasn't there, and overridden replace a template action.
	existing, added, overridden []T
}

func (k kinds[T]) all() []T { return slices.Concat(k.existing, k.added, k.overridden) }

// holder is a tree that can be read, with the way to write to it. write takes the paths that its nodes have.
type holder struct {
	root  splice.Node
	write func(field) []site
}

func (h holder) writeAll(fields []field) []site {
	var sites []site
	for _, fd := range fields {
		sites = append(sites, h.write(fd)...)
	}
	return sites
}

// place adds to sites those that put a field, whose path starts at the holder's root, into it.
func (h holder) place(sites *kinds[site], fd field) {
	fields := placed(h.root, fd)
	sites.existing = append(sites.existing, h.writeAll(fields.existing)...)
	sites.added = append(sites.added, h.writeAll(fields.added)...)
	sites.overridden = append(sites.overridden, h.writeAll(fields.overridden)...)
}

// placed gives a field its full path under root, once for each branch of a template that it could be in.
func placed(root splice.Node, fd field) kinds[field] {
	var out kinds[field]
	nodes, rest := deepest(root, fd.path)
	for _, node := range nodes {
		full := fd.at(node.Path.With(rest...))
		switch isThere := len(rest) == 0; {
		case isThere && fd.verb != splice.Set:
			if !fd.had || itemIndex(node, fd.old) >= 0 {
				out.existing = append(out.existing, full)
			}
		case isThere && node.IsTemplated():
			out.overridden = append(out.overridden, full)
		case isThere && fd.had && node.Text() == fd.old:
			out.existing = append(out.existing, full)
		case !fd.had && (!isThere || node.Text() == "") && !slices.ContainsFunc(rest, isIndex):
			out.added = append(out.added, full)
		}
	}
	return out
}

func isIndex(step any) bool {
	_, ok := step.(int)
	return ok
}

// deepest follows a path as far as the text has it.
func deepest(root splice.Node, path splice.Path) (nodes []splice.Node, rest splice.Path) {
	for depth := len(path); depth >= 0; depth-- {
		if nodes = root.All(path[:depth]...); len(nodes) > 0 {
			return nodes, path[depth:]
		}
	}
	return nil, nil
}

func itemIndex(list splice.Node, text string) int {
	return slices.IndexFunc(list.Children(), func(item splice.Node) bool { return item.Text() == text })
}

// fileWriter writes to a file, unless that must not be edited.
func (f *finder) fileWriter(s subject, file string, syntax splice.Syntax) func(field) []site {
	return func(fd field) []site {
		if !f.mayEdit(s, file) {
			return nil
		}
		return []site{{f.reachOf(file), func(d *draft) error {
			op := splice.Op{Verb: fd.verb, Path: fd.path, Value: fd.value, Index: fd.index, Beside: fd.beside, Early: s.obj.Is("", "Secret")}
			if fd.had && fd.verb != splice.Set {
				index := itemIndex(d.get(file, syntax, fd.path), fd.old)
				if index < 0 {
					return fmt.Errorf("%s: the list has no item %s", file, fd.old)
				}
				if op.Path = fd.path.With(index); fd.verb == splice.Insert {
					op.Verb = splice.Set
				}
			}
			return d.splice(file, syntax, op)
		}}}
	}
}

// objectHolder reads an object as it is rendered, and writes wherever its fields come from.
func (f *finder) objectHolder(s subject) holder {
	h := holder{write: func(fd field) []site { return f.sites(s, fd.at(fd.path[1:])) }}
	if roots, _ := splice.Read(s.obj.JSON, splice.YAML); len(roots) > 0 {
		h.root = roots[0]
	}
	return h
}

// fileHolders returns the documents of a file that hold all of the given texts.
func (f *finder) fileHolders(s subject, file string, syntax splice.Syntax, holding ...string) []holder {
	data, err := f.tree.ReadFile(file)
	if err != nil {
		return nil
	}
	roots, err := splice.Read(data, syntax, holding...)
	if err != nil && len(roots) == 0 && f.mayEdit(s, file) {
		f.goal.failed(fmt.Sprintf("%s: %v", file, err))
	}
	holders := make([]holder, len(roots))
	for i, root := range roots {
		holders[i] = holder{root, f.fileWriter(s, file, syntax)}
	}
	return holders
}

func (h holder) at(node splice.Node) holder { return holder{node, h.write} }

func widened(sites []site, by int) []site {
	for i := range sites {
		sites[i].reach += by
	}
	return sites
}
