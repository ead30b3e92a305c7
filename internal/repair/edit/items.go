package edit

import (
	"slices"

	"github.com/syncmend/syncmend/internal/kube"
	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/repair/splice"
)

// A rendered list is seldom the written one: a loop repeats an item, a conditional drops one, and a patch holds a few
// and reorders the rest. So an item is known by what it holds, and only then by its index.

func holdersOf(obj *model.Object, path kube.Path) []any {
	body := bodyFor(obj, path)
	var holders []any
	for length := len(path) - 1; length >= 0; length-- {
		holders = append(holders, body.At(path[:length]))
	}
	return holders
}

// renderedAt is what the first steps of the path, up to depth, render to. It is nil if that isn't known.
func (want field) renderedAt(depth int) any {
	if nth := len(want.path) - depth - 1; nth >= 0 && nth < len(want.holders) {
		return want.holders[nth]
	}
	if depth != len(want.path) || len(want.holders) == 0 {
		return nil
	}
	return kube.Fields{"": want.holders[0]}.At(kube.Path{"", want.path[depth-1]})
}

// deepest follows a field's path as far as the text has it.
func deepest(root splice.Node, want field) (nodes []splice.Node, rest splice.Path) {
	nodes = root.All()
	for depth, step := range want.path {
		var next []splice.Node
		for _, node := range nodes {
			if index, isItem := step.(int); isItem && node.IsList() {
				next = append(next, writtenItems(node, index, want.renderedAt(depth+1))...)
			} else {
				next = append(next, node.All(step)...)
			}
		}
		if len(next) == 0 {
			return nodes, want.path[depth:]
		}
		nodes = next
	}
	return nodes, nil
}

// writtenItems returns the items of a written list that may render to the one at an index, likeliest first.
func writtenItems(list splice.Node, index int, rendered any) []splice.Node {
	if rendered == nil {
		return list.All(index)
	}
	items := list.Children()
	if index < len(items) {
		items = slices.Concat(items[index:index+1], items[:index], items[index+1:])
	}
	name := kube.AsFields(rendered).String("name")
	var named, fitting []splice.Node
	for _, item := range items {
		if name != "" && item.Get("name").Text() == name {
			named = append(named, item)
		} else if mayRenderTo(item, rendered) {
			fitting = append(fitting, item)
		}
	}
	if len(named) > 0 {
		return named
	}
	if name == "" && len(fitting) == 0 {
		return list.All(index)
	}
	return fitting[:min(len(fitting), maxMatches)]
}

// mayRenderTo reports whether none of an item's own scalars contradicts a rendered value.
func mayRenderTo(item splice.Node, rendered any) bool {
	differs := func(node splice.Node, value any) bool {
		return isScalar(value) && !node.IsTemplated() && node.Text() != scalarText(value)
	}
	if !item.IsMap() {
		return !differs(item, rendered)
	}
	fields := kube.AsFields(rendered)
	contradicts := func(child splice.Node) bool { return differs(child, fields[child.Key()]) }
	return !slices.ContainsFunc(item.Children(), contradicts)
}

// copiedSites writes a field into the value that a template prints whole, as toYaml does, whatever it is called.
// Of the maps and lists around the field, the largest that a layer spells out tells the place best.
func copiedSites(layers []layer, want field) []site {
	for depth := 1; depth < len(want.path); depth++ {
		rendered := want.renderedAt(depth)
		var sites []site
		for _, l := range layers {
			walk(l.root, func(node splice.Node, _ []splice.Node) {
				if len(node.Children()) > 0 && spells(node, rendered) {
					sites = append(sites, l.writeAll(placed(node, want.at(want.path[depth:])).all())...)
				}
			})
		}
		if len(sites) > 0 {
			return sites[:min(len(sites), maxMatches)]
		}
	}
	return nil
}

// spells reports whether a written value is a rendered one, apart from the strings that tpl would fill in.
func spells(node splice.Node, rendered any) bool {
	children := node.Children()
	switch rendered := rendered.(type) {
	case map[string]any:
		return node.IsMap() && len(children) == len(rendered) && !slices.ContainsFunc(children, func(child splice.Node) bool {
			value, isThere := rendered[child.Key()]
			return !isThere || !spells(child, value)
		})
	case []any:
		return node.IsList() && slices.EqualFunc(children, rendered, spells)
	case nil:
		return len(children) == 0 && node.Text() == ""
	}
	return node.Text() == scalarText(rendered) || actionText.MatchString(node.Text())
}
