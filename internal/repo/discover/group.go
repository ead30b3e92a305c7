package discover

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"
)

const (
	// shareRatio keeps a large cluster from being copied into two small strays that happen to clash.
	shareRatio = 3
	// nearTop is how deep a folder may lie and still be the whole repo's.
	nearTop = 2
)

// group is a set of roots that one Argo CD can hold together.
type group struct {
	name  string
	roots []*topApp
	// dir and environment are those of the first root, which is the largest.
	dir, environment string
	size             int
	// definitions maps each thing of which a world has only one to what the group has there.
	definitions map[string]any
}

// groupIntoWorlds keeps roots together unless they clash: by an app's name, by deploying the same workload, or by being
// two environments of one chart or base.
func groupIntoWorlds(roots []*topApp) []*group {
	groups := groupPerRoot(roots)
	nameClashingFiles(groups)
	groups = joinBy(groups, func(g *group) string { return g.dir + "\x00" + g.environment })
	siblings := siblingFolders(groups)
	groups = joinBy(groups, func(g *group) string {
		for dir := g.dir; dir != "." && g.environment == ""; dir = path.Dir(dir) {
			if siblings[dir] {
				return dir
			}
		}
		return ""
	})
	groups = joinBy(groups, func(g *group) string { return g.environment })

	environments, others := splitEnvironments(groups)
	sizes := make([]int, len(environments))
	for i, environment := range environments {
		sizes[i] = environment.size
	}
	var worlds []*group
	for _, g := range others {
		if !share(g, environments, sizes) {
			worlds = placeNearest(g, worlds)
		}
	}
	return named(slices.Concat(worlds, environments))
}

// groupPerRoot makes a group of each root of a plain file, and of all the roots of each overlay or chart.
func groupPerRoot(roots []*topApp) []*group {
	var groups []*group
	byCandidate := map[*candidate]*group{}
	for _, root := range roots {
		g := &group{
			roots: []*topApp{root}, dir: root.dir(), environment: environmentOf(root),
			size: len(root.all), definitions: definitionsOf(root),
		}
		if whole := byCandidate[root.candidate]; whole != nil && root.form != plainFile {
			whole.add(g)
			continue
		}
		byCandidate[root.candidate] = g
		groups = append(groups, g)
	}
	return groups
}

// nameClashingFiles takes shop-aws.yaml for an environment too when it clashes with shop-prod.yaml beside it.
func nameClashingFiles(groups []*group) {
	environments := slices.DeleteFunc(slices.Clone(groups), func(g *group) bool { return g.environment == "" })
	for _, g := range groups {
		conflicts := func(other *group) bool { return other.dir == g.dir && other.clashes(g) }
		if g.environment == "" && g.roots[0].form == plainFile && slices.ContainsFunc(environments, conflicts) {
			g.environment = stem(g.roots[0].path)
		}
	}
}

// environmentOf falls back on the folder from which a root applies other apps.
func environmentOf(root *topApp) string {
	if root.environment != "" || root.app == nil || len(root.next) == 0 || len(root.app.Sources) != 1 {
		return root.environment
	}
	return folderEnvironment(root.app.Sources[0].Path)
}

func definitionsOf(root *topApp) map[string]any {
	type definition struct {
		node        *node
		environment string
	}
	definitions, environment := map[string]any{}, environmentOf(root)
	if root.form != plainFile {
		definitions["text "+cmp.Or(root.object.Origin.File, root.path)] = root.candidate
	}
	for _, n := range root.all {
		definitions[n.Object.Kind+" "+n.home+" "+n.Object.Name] = definition{n, environment}
		if n.app == nil {
			continue
		}
		// Automated apps in one folder are applied together, so a workload that they share has two owners.
		var owner any = n
		if root.form == plainFile && environment == "" && n.app == root.app && n.app.Automated {
			owner = root.dir()
		}
		for _, object := range n.app.Objects {
			if object.Group == "apps" && object.StandIn == nil {
				namespace := cmp.Or(object.Namespace, n.app.Namespace)
				definitions[object.Kind+" "+n.app.Cluster+" "+namespace+"/"+object.Name] = owner
			}
		}
	}
	return definitions
}

func (g *group) clashes(other *group) bool {
	few, many := g.definitions, other.definitions
	if len(few) > len(many) {
		few, many = many, few
	}
	for key, value := range few {
		if theirs, both := many[key]; both && theirs != value {
			return true
		}
	}
	return false
}

func (g *group) add(other *group) {
	g.roots = append(g.roots, other.roots...)
	g.size = g.size + other.size
	maps.Copy(g.definitions, other.definitions)
}

// joinBy joins the groups that have the same key, other than "", and don't clash. The largest come first.
func joinBy(groups []*group, key func(*group) string) []*group {
	largestFirst := func(a, b *group) int { return cmp.Compare(b.size, a.size) }
	slices.SortStableFunc(groups, largestFirst)
	var joined []*group
	byKey := map[string][]*group{}
	for _, g := range groups {
		k := key(g)
		if at := slices.IndexFunc(byKey[k], func(earlier *group) bool { return !earlier.clashes(g) }); at >= 0 {
			byKey[k][at].add(g)
			continue
		}
		joined = append(joined, g)
		if k != "" {
			byKey[k] = append(byKey[k], g)
		}
	}
	slices.SortStableFunc(joined, largestFirst)
	return joined
}

// siblingFolders finds folders such as east and west, which hold clashing roots at the same place within them.
func siblingFolders(groups []*group) map[string]bool {
	siblings := map[string]bool{}
	owners := map[string][]*group{}
	for _, g := range groups {
		for key := range g.definitions {
			owners[key] = append(owners[key], g)
		}
	}
	for key, definers := range owners {
		a := strings.Split(definers[0].dir, "/")
		for _, other := range definers[1:] {
			b := strings.Split(other.dir, "/")
			n := commonDepth(a, b)
			differInOneFolder := len(a) == len(b) && n < len(a) && slices.Equal(a[n+1:], b[n+1:])
			if differInOneFolder && other.definitions[key] != definers[0].definitions[key] {
				siblings[path.Join(a[:n+1]...)] = true
				siblings[path.Join(b[:n+1]...)] = true
			}
		}
	}
	return siblings
}

func commonDepth(a, b []string) int {
	n := 0
	for n < len(a) && n < len(b) && a[n] == b[n] {
		n++
	}
	return n
}

// splitEnvironments believes a name such as prod only if the group clashes with that of another environment.
func splitEnvironments(groups []*group) (environments, others []*group) {
	for _, g := range groups {
		conflicts := func(other *group) bool {
			return other.environment != g.environment && other.environment != "" && other.clashes(g)
		}
		if g.environment != "" && slices.ContainsFunc(groups, conflicts) {
			environments = append(environments, g)
		} else {
			others = append(others, g)
		}
	}
	return environments, others
}

// share adds a group that belongs to no environment to each that can take it. One in a distant folder, or with
// far more apps than they have, is more likely production's alone.
func share(g *group, environments []*group, sizes []int) bool {
	if g.environment != "" && g.environment == folderEnvironment(g.dir) {
		return false
	}
	shared, dir := false, strings.Split(g.dir, "/")
	for i, environment := range environments {
		near := len(dir) <= nearTop || commonDepth(dir, strings.Split(environment.dir, "/")) > 0
		if near && g.size <= shareRatio*sizes[i] && !environment.clashes(g) {
			environment.add(g)
			shared = true
		}
	}
	production := slices.IndexFunc(environments, func(e *group) bool {
		return productionWord.MatchString(e.environment) && !e.clashes(g)
	})
	if !shared && production >= 0 {
		environments[production].add(g)
	}
	return shared || production >= 0
}

func placeNearest(g *group, worlds []*group) []*group {
	var nearest *group
	depth := -1
	for _, world := range worlds {
		d := commonDepth(strings.Split(g.dir, "/"), strings.Split(world.dir, "/"))
		if d > depth && !world.clashes(g) {
			nearest, depth = world, d
		}
	}
	if nearest == nil {
		return append(worlds, g)
	}
	nearest.add(g)
	if g.environment != "" && g.environment != nearest.environment {
		nearest.environment = ""
	}
	return worlds
}
