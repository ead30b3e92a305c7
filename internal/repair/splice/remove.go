package splice

import (
	"bytes"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"
)

// remove takes the entry or item at the cursor out of its collection. want is the document without it.
func (d *document) remove(at *cursor, rest Path, want *Value) ([]byte, error) {
	if len(rest) > 0 || at.parent == nil {
		return nil, errUnproven // an alias or a merge key supplies it
	}
	switch {
	case at.inFlow():
		return d.firstProven(d.removeFromFlow(at), want)
	case !at.isOnlyMember():
		return d.firstProven(d.removeFromBlock(at), want)
	case d.hasPrintedMembers(at):
		// The collection isn't empty once it is rendered, although a second parse finds nothing in it.
		return d.firstProvenAround(d.removeFromBlock(at), at.parent.path())
	}
	return d.firstProven(d.emptyBlock(at), want)
}

// first is the node with which an entry or item starts.
func (c *cursor) first() *yaml.Node {
	if c.key != nil {
		return c.key
	}
	return c.node
}

// width is how many nodes of its collection a member takes.
func (c *cursor) width() int {
	if c.key != nil {
		return 2
	}
	return 1
}

func (c *cursor) isOnlyMember() bool { return len(c.parent.node.Content) == c.width() }

// next is the node with which the following member starts, or nil.
func (c *cursor) next() *yaml.Node {
	members := c.parent.node.Content
	if index := slices.Index(members, c.node) + 1; index < len(members) {
		return members[index]
	}
	return nil
}

// path leads from the document's root to the cursor.
func (c *cursor) path() Path {
	switch {
	case c.parent == nil:
		return nil
	case c.key == nil:
		return c.parent.path().With(slices.Index(c.parent.node.Content, c.node))
	}
	isThis := func(entry *cursor) bool { return entry.key == c.key }
	return c.parent.path().With(Branch{c.key.Value, slices.IndexFunc(c.parent.entries(c.key.Value), isThis)})
}

// memberStart is the offset of an entry's key or an item's dash.
func (d *document) memberStart(at *cursor) int {
	if at.key != nil {
		return d.start(at.key)
	}
	return d.dashOf(at.node)
}

// hasPrintedMembers reports whether template actions print lines beside the only literal member of a collection.
func (d *document) hasPrintedMembers(at *cursor) bool {
	if at.parent.key == nil {
		return false
	}
	start, end := d.memberStart(at), d.end(at.node)
	around := slices.Concat(d.actionsIn(d.end(at.parent.key), start), d.actionsIn(end, d.skipFiller(end, "")))
	return slices.ContainsFunc(around, func(a action) bool {
		indent, says := a.indent()
		return says && indent == d.column(start)
	})
}

func (d *document) removeFromBlock(at *cursor) []attempt {
	start := d.memberStart(at)
	if !d.startsLine(start) {
		return d.removeAfterDash(at, start)
	}
	from, to := d.withOwnConditional(d.lineStart(start), d.lineEnd(d.end(at.node)))
	if to == len(d.data) && from > 0 {
		return []attempt{{{d.lineEnd(d.lineStart(from - 1)), to, ""}}}
	}
	return []attempt{{{from, d.nextLine(to), ""}}}
}

// removeAfterDash removes the key that opens a list item. The next key moves up, or the dash stays on a line of its
// own if a comment or an action stands between the two.
func (d *document) removeAfterDash(at *cursor, start int) []attempt {
	if at.key == nil || at.next() == nil {
		return nil
	}
	end, next := d.lineEnd(d.end(at.node)), d.start(at.next())
	if end <= next && len(bytes.TrimSpace(d.data[end:next])) == 0 {
		return []attempt{{{start, next, ""}}}
	}
	return []attempt{{{len(bytes.TrimRight(d.data[:start], " ")), end, ""}}}
}

// withOwnConditional widens a range of whole lines to the if or with that holds nothing else.
func (d *document) withOwnConditional(from, to int) (start, end int) {
	in := d.scopeAt(from)
	if in == nil || in.block.isLoop || from == 0 {
		return from, to
	}
	above, below := d.lineStart(from-1), d.nextLine(to)
	isAlone := func(line int) bool {
		return len(d.actionsIn(line, d.lineEnd(line))) == 1 && strings.TrimSpace(d.maskedLine(line)) == ""
	}
	wraps := in.block.start >= above && in.block.end <= d.lineEnd(below)
	if wraps && isAlone(above) && isAlone(below) {
		return above, d.lineEnd(below)
	}
	return from, to
}

// emptyBlock writes {} or [] for a collection that loses its only member, since no text at all would mean null.
func (d *document) emptyBlock(at *cursor) []attempt {
	empty := "[]"
	if at.key != nil {
		empty = "{}"
	}
	inPlace := attempt{{d.memberStart(at), d.end(at.node), empty}}
	lines := d.removeFromBlock(at)
	if at.parent.key == nil || len(lines) == 0 {
		return []attempt{inPlace}
	}
	afterColon := min(d.end(at.parent.key)+1, d.to)
	return []attempt{append(attempt{{afterColon, afterColon, " " + empty}}, lines[0]...), inPlace}
}

func (d *document) removeFromFlow(at *cursor) []attempt {
	members := at.parent.node.Content
	index := slices.Index(members, at.first())
	var start, end int
	switch {
	case at.isOnlyMember():
		start, end = d.contentStart(at.parent.node)+1, d.end(at.parent.node)-1
	case index == 0:
		start, end = d.start(at.first()), d.start(at.next())
	default:
		start, end = d.end(members[index-1]), d.end(at.node)
	}
	if start > end || bytes.Contains(d.masked[start:end], []byte(" #")) {
		return nil // the comment may be about the neighbour
	}
	return []attempt{{{start, end, ""}}}
}
