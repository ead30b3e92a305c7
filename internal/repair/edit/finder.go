package edit

import (
	"cmp"
	"slices"
	"sync"

	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/repair/splice"
)

// finder lists the sites at which a goal might be met. It reads files and renders nothing.
type finder struct {
	*fileCache
	// users are the apps that each file has a part in.
	users func() map[string]map[*model.App]bool
	goals []*goal
	// goal is the one whose sites are being listed.
	goal  *goal
	depth int
}

func newFinder(files *fileCache, repo *model.Repo) *finder {
	users := sync.OnceValue(func() map[string]map[*model.App]bool { return usersOfFiles(repo) })
	return &finder{fileCache: files, users: users}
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

// isAimedAt reports whether a goal like the current one changes the app, or something that it brings about.
func (f *finder) isAimedAt(app *model.App) bool {
	return slices.ContainsFunc(f.goals, func(g *goal) bool {
		return g.isLike(f.goal) && (g.subject.defines == app || g.subject.app.Within(app))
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
	switch g.change.Target {
	case model.OnManifests:
		sites = f.createSites(g.subject, g.change)
	case model.OnChartValues:
		sites = f.switchSites(g.subject, g.change)
	case model.OnKustomization:
		sites = f.entrySites(g.subject, g.change)
	default:
		sites = f.questionSites(g.subject, g.change)
		for _, alt := range g.alternatives {
			sites = append(sites, f.sitesOfAlternative(*cmp.Or(alt.on, &g.subject), alt)...)
		}
		if g.change.Restores != nil {
			return append(f.prefixSites(g.subject, g.change), narrowestFirst(sites)...)
		}
		if label := unselects(g.change); label != "" {
			// These keep their own order: to mend the label's source is better than to patch one object, and wider.
			return f.withSelectorSites(g.subject, label, sites)
		}
	}
	return narrowestFirst(sites)
}

func narrowestFirst(sites []site) []site {
	slices.SortStableFunc(sites, func(a, b site) int { return cmp.Compare(a.reach, b.reach) })
	return sites
}

// sitesOfAlternative pairs the sites of an alternative's fields by rank: fields that belong together are
// written in the same place.
func (f *finder) sitesOfAlternative(s subject, alt alternative) []site {
	sites := f.sites(s, alt.fields[0])
	for _, want := range alt.fields[1:] {
		more := f.sites(s, want)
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
func (f *finder) sites(s subject, want field) []site {
	if f.depth >= maxDepth {
		return nil
	}
	f.depth++
	defer func() { f.depth-- }()
	if s.isGenerated() {
		return narrowestFirst(f.generatedSites(s, want))
	}
	texts := f.texts(s)
	own := f.textSites(s, texts, want)
	if want.path[0] == "apiVersion" && len(own.existing) > 0 {
		return f.withPatchVersions(s, want, own.existing)
	}
	patches := f.patchSites(s, want)
	var values []site
	if len(own.existing) == 0 || want.verb != splice.Set {
		values = f.valueSites(s, texts, want)
	}
	if len(own.added) > 0 && slices.ContainsFunc(want.path, isIndex) {
		// The template spells the item out, so the field belongs there rather than in a value that nothing reads.
		values = slices.Concat(own.added, values)
		own.added = nil
	}
	if want.inPlace && want.onlyQuotes() && takesValues(s.obj) {
		values = slices.Concat(values, f.printedSites(s, texts, want), f.forceStringSites(s, want))
	}
	if len(own.all())+len(patches.all())+len(values) == 0 {
		f.explain(s)
	}
	if written := slices.Concat(patches.existing, own.existing); want.inPlace && len(written) > 0 {
		return append(written, values...)
	}
	return narrowestFirst(slices.Concat(patches.existing, values, own.existing, own.added, patches.added, own.overridden))
}
