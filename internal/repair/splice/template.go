package splice

import (
	"bytes"
	"slices"

	"sigs.k8s.io/kustomize/kyaml/yaml"
)

// hidesAction reports whether a scalar is, or holds, a template action.
func (d *document) hidesAction(at *cursor) bool {
	return at.node.Kind == yaml.ScalarNode && len(d.actionsIn(d.start(at.node), d.end(at.node))) > 0
}

// scopeOf is the branch in which the collection at the cursor always renders.
func (d *document) scopeOf(at *cursor) *scope {
	if at.key != nil {
		return d.scopeAt(d.start(at.key))
	}
	outermost := d.scopeAt(d.start(at.node))
	for _, child := range at.node.Content {
		if in := d.scopeAt(d.start(child)); outermost.within(in) {
			outermost = in
		}
	}
	return outermost
}

// printedIndent is the indentation of what a line of actions prints; ok is false if it prints nothing.
func (f *file) printedIndent(lineStart int) (indent int, ok bool) {
	for _, a := range f.actionsIn(lineStart, f.lineEnd(lineStart)) {
		if a.role != prints {
			continue
		}
		if indent, says := a.indent(); says {
			return indent, true
		}
		return f.column(a.start), true
	}
	return 0, false
}

// lineIndent is the indentation that a line renders with; ok is false if it renders nothing.
func (d *document) lineIndent(lineStart int) (indent int, ok bool) {
	if line := d.maskedLine(lineStart); hasContent(line) {
		return indentOf(line), true
	}
	return d.printedIndent(lineStart)
}

// lastUnconditionalLine finds where a collection ends once the actions under it have printed and its conditionals
// have closed. end is where its last literal line ends.
func (d *document) lastUnconditionalLine(at *cursor, indent, end int) int {
	home := d.scopeOf(at)
	best := end
	if d.scopeAt(end) != home && at.key != nil {
		best = d.lineEnd(d.end(at.key))
	}
	for next := d.nextLine(end); next < d.to; next = d.nextLine(next) {
		printed, printsSomething := d.printedIndent(next)
		lineEnd := d.lineEnd(next)
		printsOutside := printsSomething && printed < indent
		if hasContent(d.maskedLine(next)) || printsOutside || !d.scopeAt(lineEnd).within(home) {
			break
		}
		closesBlock := d.scopeAt(next) != home
		eatsNewline := bytes.HasSuffix(bytes.TrimSpace(d.data[next:lineEnd]), []byte("-}}"))
		if d.scopeAt(lineEnd) == home && (printsSomething || closesBlock) && !eatsNewline && d.isOutsideActions(lineEnd) {
			best = lineEnd
		}
	}
	return best
}

func (d *document) isOutsideActions(offset int) bool {
	before := d.actionsIn(0, offset)
	return len(before) == 0 || before[len(before)-1].end <= offset
}

// endOfBranch finds the last of the entries that run on from a key in its own conditional.
func (d *document) endOfBranch(at *cursor, key string) (end int, ok bool) {
	entries := at.entries(key)
	if len(entries) == 0 || at.parent == nil {
		return 0, false
	}
	branch := d.scopeAt(d.start(entries[0].key))
	if branch == d.scopeOf(at.parent) {
		return 0, false
	}
	members := at.node.Content
	for i := slices.Index(members, entries[0].key); i < len(members) && d.scopeAt(d.start(members[i])) == branch; i += 2 {
		end = d.lineEnd(d.end(members[i+1]))
	}
	return end, true
}

// indentOfActions returns the indentation of the lines that actions print under a key with no literal value.
func (d *document) indentOfActions(at *cursor) (int, bool) {
	if d.syntax != Template || d.start(at.node) != d.end(at.node) {
		return 0, false
	}
	key := d.start(at.key)
	for _, a := range d.actionsIn(key, d.skipFiller(d.end(at.node), "")) {
		if a.role != prints {
			continue
		}
		indent, says := a.indent()
		if !says {
			indent = d.column(a.start)
		}
		printsListOfKey := says && indent == d.column(key) && d.lineStart(a.start) == d.lineStart(key)
		return indent, indent > d.column(key) || printsListOfKey
	}
	return 0, false
}

// liftConditional moves a key out of the conditional that wraps it, so that what is added under it always renders:
//
//	{{- with .Values.annotations }}        annotations:
//	annotations:                     →     {{- with .Values.annotations }}
//	  {{- toYaml . | nindent 4 }}            {{- toYaml . | nindent 4 }}
//	{{- end }}                             {{- end }}
//
// It returns nil if the change adds nothing, or no key on its path can be moved.
func (d *document) liftConditional(at *cursor, rest Path, op Op) []byte {
	addsNothing := len(rest) == 0 && op.Verb != Insert
	if d.syntax != Template || addsNothing || len(at.entries(op.Beside)) > 0 {
		return nil
	}
	var lifted []byte
	// A conditional around a top-level key decides whether the whole object exists.
	for ; at.parent != nil && at.parent.parent != nil; at = at.parent {
		if at.key == nil || at.inFlow() {
			continue
		}
		if try := d.lift(at); try != nil {
			lifted = try.apply(d.data)
		}
	}
	return lifted
}

func (d *document) lift(at *cursor) attempt {
	home, in := d.scopeOf(at.parent), d.scopeAt(d.start(at.key))
	if in == home || !in.within(home) {
		return nil
	}
	for in.outer != home {
		in = in.outer
	}
	opening := d.lineStart(in.block.start)
	if in.block.isLoop || hasContent(d.maskedLine(opening)) || d.scopeAt(opening) != home {
		return nil
	}
	keyStart := d.start(at.key)
	colon := d.end(at.key) + bytes.IndexByte(d.masked[d.end(at.key):d.to], ':')
	try := attempt{d.linesBefore(opening, d.column(keyStart), []string{string(d.data[keyStart : colon+1])})}
	keyLines := map[int]bool{}
	for _, entry := range at.parent.entries(at.key.Value) {
		start := d.start(entry.key)
		isScalar := len(entry.node.Content) == 0 && d.start(entry.node) != d.end(entry.node)
		if start < in.block.start || start > in.block.end || isFlow(entry.node) || isScalar || !d.startsLine(start) {
			return nil
		}
		keyLines[d.lineStart(start)] = true
		try = append(try, d.dropKey(entry))
	}
	if !d.holdsOnly(in.block, keyLines, d.column(keyStart)) {
		return nil
	}
	return try
}

// dropKey removes a key's line, or only the key if an action or comment shares the line.
func (d *document) dropKey(entry *cursor) patch {
	start, lineEnd := d.start(entry.key), d.lineEnd(d.start(entry.key))
	rest := bytes.TrimLeft(d.data[min(d.end(entry.key), lineEnd):lineEnd], ": \t")
	if len(rest) == 0 {
		return patch{d.lineStart(start), d.nextLine(start), ""}
	}
	return patch{start, lineEnd - len(rest), ""}
}

// holdsOnly reports whether all that a block renders, apart from the lines of its keys, stands under them.
func (d *document) holdsOnly(b *block, keyLines map[int]bool, indent int) bool {
	for line := d.lineStart(b.start); line < min(b.end, d.to); line = d.nextLine(line) {
		found, renders := d.lineIndent(line)
		isItem := bytes.HasPrefix(bytes.TrimSpace(d.masked[line:d.lineEnd(line)]), []byte("- "))
		isSibling := found == indent && !isItem
		if renders && !keyLines[line] && (found < indent || isSibling) {
			return false
		}
	}
	return true
}

// quote pipes a lone action through quote, as a chart's author would, and puts quotes around any other scalar.
func (d *document) quote(at *cursor, rest Path) []attempt {
	if len(rest) > 0 || at.node.Style != 0 || !d.hidesAction(at) {
		return nil
	}
	start, end := d.start(at.node), d.end(at.node)
	if first := d.actionsIn(start, end)[0]; first.start == start && first.end == end {
		afterBody := start + bytes.Index(d.data[start:end], []byte(first.body)) + len(first.body)
		return []attempt{{{afterBody, afterBody, " | quote"}}}
	}
	return []attempt{{{start, start, `"`}, {end, end, `"`}}}
}
