package discover

import (
	"cmp"
	"fmt"
	"path"
	"slices"
)

const defaultWorld = "default"

// named gives each world its environment's name. Failing that the largest is the default, and the others are named for
// where they are.
func named(worlds []*group) []*group {
	taken := map[string]bool{}
	siblings := siblingFolders(worlds)
	for _, g := range worlds {
		names := []string{g.environment}
		for dir := g.dir; dir != "."; dir = path.Dir(dir) {
			if siblings[dir] {
				names = append(names, path.Base(dir))
			}
		}
		if g.environment == "" {
			names = append(names, defaultWorld)
		}
		own := stem(g.roots[0].key())
		names = append(names, own, path.Base(g.dir), path.Base(path.Dir(g.dir))+"-"+path.Base(g.dir))
		at := slices.IndexFunc(names, func(name string) bool { return name != "" && name[0] != '.' && !taken[name] })
		if at >= 0 {
			g.name = names[at]
		}
		for n := 2; g.name == "" || taken[g.name]; n++ {
			g.name = fmt.Sprintf("%s-%d", cmp.Or(own, defaultWorld), n)
		}
		taken[g.name] = true
		slices.SortStableFunc(g.roots, func(a, b *topApp) int { return cmp.Compare(a.key(), b.key()) })
	}
	return worlds
}
