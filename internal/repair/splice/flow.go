package splice

import (
	"bytes"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"
)

// margins returns the line break and indentation before a member of a flow collection, and one level of
// indentation. ok is false if the member doesn't start a line.
func (d *document) margins(collection, member *yaml.Node) (margin, unit string, ok bool) {
	start := d.start(member)
	if !d.startsLine(start) {
		return "", "", false
	}
	indent := string(d.data[d.lineStart(start):start])
	opening := d.maskedLine(d.start(collection))
	unit = strings.TrimPrefix(indent, opening[:indentOf(opening)])
	return d.newline(start) + indent, unit, true
}

// flowText writes the value for a place inside a flow collection.
func (d *document) flowText(h habits, at *cursor, value *Value) string {
	member := at.node
	if at.key != nil {
		member = at.key
	}
	if margin, unit, ok := d.margins(at.parent.node, member); ok {
		return h.spread(value, at.node.Style, margin, unit)
	}
	return h.flow(value, at.node.Style, true)
}

// addToFlow adds the one member of addition to a flow collection that has some already.
func (d *document) addToFlow(at *cursor, index int, addition *Value) []attempt {
	h, members := d.habits(), at.node.Content
	neighbour := members[min(max(index, 0), len(members)-1)]
	var keyStyle, valueStyle yaml.Style
	if addition.kind == mapping {
		neighbour = members[len(members)-2]
		keyStyle = neighbour.Style
	} else {
		valueStyle = neighbour.Style
	}
	text := h.flow(addition.items[0], valueStyle, true)
	margin, unit, spread := d.margins(at.node, neighbour)
	if spread {
		text = h.spread(addition.items[0], valueStyle, margin, unit)
	} else {
		margin = " "
	}
	text = h.flowKey(addition, 0, keyStyle) + text
	if index < len(members) {
		start := d.start(neighbour)
		return []attempt{{{start, start, text + "," + margin}}}
	}
	end := d.end(members[len(members)-1])
	direct := attempt{{end, end, "," + margin + text}}
	lineEnd := d.lineEnd(end)
	rest := bytes.TrimLeft(d.masked[end:lineEnd], " \t")
	if spread && bytes.HasPrefix(rest, []byte("#")) {
		return []attempt{{{end, end, ","}, {lineEnd, lineEnd, margin + text}}, direct}
	}
	if spread && bytes.HasPrefix(rest, []byte(",")) {
		return []attempt{{{lineEnd, lineEnd, margin + text + ","}}, direct}
	}
	return []attempt{direct}
}
