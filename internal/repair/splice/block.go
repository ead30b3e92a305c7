package splice

import (
	"bytes"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"
)

// linesAfter adds lines after the line that ends at an offset. A file with no final newline stays without one.
func (d *document) linesAfter(end, indent int, lines []string) patch {
	var text strings.Builder
	for _, line := range indented(indent, lines) {
		text.WriteString(d.newline(end) + line)
	}
	return patch{end, end, text.String()}
}

func (d *document) linesBefore(start, indent int, lines []string) patch {
	return patch{start, start, strings.Join(indented(indent, lines), d.newline(start)) + d.newline(start)}
}

// addLast lists the places for lines that end a block collection. The second serves a block string at the end of
// a file with no final newline, which nothing can follow without changing it, and is only ever right for a map.
func (d *document) addLast(at *cursor, indent int, lines []string) []attempt {
	end := d.afterComments(d.lineEnd(d.end(at.node)), indent)
	if d.syntax == Template {
		end = d.lastUnconditionalLine(at, indent, end)
	}
	last := d.linesAfter(end, indent, lines)
	terminated := last
	terminated.text += d.newline(end)
	first := d.linesBefore(d.beforeComments(d.start(at.node.Content[0])), indent, lines)
	return []attempt{{last}, {first}, {terminated}}
}

func (d *document) addEntry(at *cursor, key string, value *Value, op Op) []attempt {
	if budget := maxCopied; !value.within(&budget) {
		return nil
	}
	if isFlow(at.node) {
		return d.addToFlow(at, End, Map().With(key, value))
	}
	h, lastKey := d.habits(), at.node.Content[len(at.node.Content)-2]
	indent := d.column(d.start(at.node.Content[0]))
	lines := h.entry(h.scalar(String(key), lastKey.Style, false), value)
	if end, ok := d.endOfBranch(at, op.Beside); ok {
		return []attempt{{d.linesAfter(end, indent, lines)}}
	}
	attempts := d.addLast(at, indent, lines)
	if op.Early && d.syntax == YAML && strings.Contains(d.maskedLine(d.nextLine(attempts[0][0].end)), "{") {
		return append([]attempt{attempts[1]}, attempts...)
	}
	return attempts
}

func (d *document) addItem(at *cursor, index int, value *Value) []attempt {
	if isFlow(at.node) {
		return d.addToFlow(at, index, List(value))
	}
	items := at.node.Content
	neighbour := items[min(max(index, 0), len(items)-1)]
	dash := d.dashOf(neighbour)
	gap := len("- ")
	if start := d.start(neighbour); start < d.lineEnd(dash) {
		gap = max(gap, start-dash)
	}
	lines := d.habits().item(value, neighbour.Style, gap)
	if index >= len(items) {
		return d.addLast(at, d.column(dash), lines)
	}
	return []attempt{{d.linesBefore(d.beforeComments(dash), d.column(dash), lines)}}
}

// extend adds lines to a literal string, at the indentation of its first.
func (d *document) extend(at *cursor, text string) []attempt {
	if at.node.Style&yaml.LiteralStyle == 0 {
		return nil
	}
	first := d.lineEnd(d.contentStart(at.node))
	first += len(d.masked[first:]) - len(bytes.TrimLeft(d.masked[first:], " \r\n"))
	return []attempt{{d.linesAfter(d.lineEnd(d.end(at.node)), d.column(first), textLines(text))}}
}

// replace writes a value in place of a scalar, an alias or an empty collection.
func (d *document) replace(at *cursor, value *Value) []attempt {
	if budget := maxCopied; !value.within(&budget) {
		return nil
	}
	h := d.habits()
	if at.parent == nil {
		return d.fillDocument(h, value)
	}
	start, end := d.contentStart(at.node), d.end(at.node)
	if at.inFlow() {
		return []attempt{{d.overwrite(start, end, d.flowText(h, at, value))}}
	}
	head, body := h.headAndBody(value, at.node.Style)
	if at.key == nil || len(body) == 0 {
		return []attempt{{d.overwrite(start, end, h.flow(value, at.node.Style, false))}}
	}
	if indent, ok := d.indentOfActions(at); ok && head == "" {
		return []attempt{{d.linesAfter(d.lineEnd(d.end(at.key)), indent, h.lines(value))}}
	}
	return []attempt{d.replaceWithBlock(at, head, body)}
}

// overwrite replaces a range, keeping a space between the new text and the colon or dash before it.
func (d *document) overwrite(start, end int, text string) patch {
	if start == end && start > 0 && !isSpace(d.data[start-1]) {
		text = " " + text
	}
	return patch{start, end, text}
}

// replaceWithBlock puts lines under a key, and leaves a comment on its line where it is.
func (d *document) replaceWithBlock(at *cursor, head string, body []string) attempt {
	start, end := d.contentStart(at.node), d.end(at.node)
	start = len(bytes.TrimRight(d.data[:start], " \t"))
	if head != "" {
		head = " " + head
	}
	indent := d.column(d.start(at.key))
	return attempt{{start, end, head}, d.linesAfter(d.afterComments(d.lineEnd(end), indent), indent, body)}
}

// mergeAlias keeps the link to an anchored map when only one of its keys must differ.
func (d *document) mergeAlias(at *cursor, rest Path, want *Value) []attempt {
	if len(rest) != 1 || at.key == nil || at.inFlow() || want.kind != mapping {
		return nil
	}
	key, _ := keyOf(rest[0])
	own := Map().With(key, want.at(rest))
	if budget := maxCopied; !own.within(&budget) {
		return nil
	}
	h := d.habits()
	lines := append([]string{"<<: *" + at.node.Value}, h.lines(own)...)
	return []attempt{d.replaceWithBlock(at, "", indented(h.indent, lines))}
}

// fillDocument writes the content of a document that has none, or only {}.
func (d *document) fillDocument(h habits, value *Value) []attempt {
	if len(value.items) == 0 {
		return nil
	}
	if start, end := d.start(d.root), d.end(d.root); start < end {
		if h.json {
			return []attempt{{{start, end, h.spread(value, 0, d.newline(start), "  ")}}}
		}
		lines := strings.Join(indented(d.column(start), h.lines(value)), d.newline(start))
		return []attempt{{{start, end, strings.TrimLeft(lines, " ")}}}
	}
	if d.to == d.from || d.data[d.to-1] == '\n' {
		return []attempt{{d.linesBefore(d.to, 0, h.lines(value))}}
	}
	return []attempt{{d.linesAfter(d.to, indentOf(d.maskedLine(d.to)), h.lines(value))}}
}
