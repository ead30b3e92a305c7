package splice

import "slices"

// ThroughAnchor restates a path of the root's document so that it goes to the anchor of its first alias, and on from
// there. It reports whether the path passes an alias.
func (n Node) ThroughAnchor(path Path) (Path, bool) {
	for end := len(n.Path) + 1; end < len(path); end++ {
		if alias := n.Get(path[len(n.Path):end]...); alias.IsAlias() {
			anchor := n.anchorOf(alias)
			return anchor.Path.With(path[end:]...), anchor.Exists()
		}
	}
	return nil, false
}

// anchorOf searches the text as written. It follows no alias or merge key, so no input can make it expand.
func (n Node) anchorOf(alias Node) Node {
	if n.node == alias.resolved() {
		return n
	}
	for _, child := range n.Children() {
		if child.IsAlias() || !slices.Contains(n.node.Content, child.node) {
			continue
		}
		if found := child.anchorOf(alias); found.Exists() {
			return found
		}
	}
	return Node{}
}
