package redact

import (
	"bytes"
	"errors"
	"io"
	"slices"
	"sort"

	"go.yaml.in/yaml/v3"
)

const (
	byteOrderMark = "\ufeff"
	// unparsedTag marks a node that stands for text that the parser refused.
	unparsedTag = "!unparsed"
	// maxDepth bounds how often a broken document is cut into smaller parts.
	maxDepth = 32
)

// outline is the syntax tree of one document, with the place of each node in the file.
type outline struct {
	*File
	document span
	starts   map[*yaml.Node]int
	// boundaries are the starts of all nodes, in order. A value ends no later than the next one.
	boundaries []int
	inFlow     map[*yaml.Node]bool
	anchors    []*yaml.Node
	unparsed   map[*yaml.Node]span
}

// documentsIn cuts a range at the document markers that have the given indentation, and blanks those markers.
func (f *File) documentsIn(s span, indent int) []span {
	var documents []span
	start := s.start
	for _, line := range f.linesIn(s) {
		if bytes.HasPrefix(f.data[line.start:], []byte(byteOrderMark)) {
			line.start += len(byteOrderMark)
			if start == line.start-len(byteOrderMark) {
				start = line.start
			}
		}
		text := f.parsable[line.start:line.end]
		if indentOf(text) != indent {
			continue
		}
		if content := text[indent:]; startsWithWord(content, "---") || startsWithWord(content, "...") {
			fill(content[:len("---")], ' ')
			documents = append(documents, span{start, max(start, f.lineStarts[f.lineAt(line.start)])})
			start = line.start
		}
	}
	return append(documents, span{start, s.end})
}

func startsWithWord(text []byte, word string) bool {
	rest, found := bytes.CutPrefix(text, []byte(word))
	return found && (len(rest) == 0 || rest[0] == ' ' || rest[0] == '\n')
}

func indentOf(line []byte) int { return len(line) - len(bytes.TrimLeft(line, " \t")) }

func (f *File) outlineOf(document span) (*outline, *yaml.Node) {
	o := &outline{
		File:     f,
		document: document,
		starts:   map[*yaml.Node]int{},
		inFlow:   map[*yaml.Node]bool{},
		unparsed: map[*yaml.Node]span{},
	}
	root, ok := o.parse(document)
	if !ok {
		root = o.parseEntries(document, 0)
	}
	slices.Sort(o.boundaries)
	return o, root
}

// parse reads a range that is one whole YAML document.
func (o *outline) parse(s span) (*yaml.Node, bool) {
	var parsed, extra yaml.Node
	decoder := yaml.NewDecoder(bytes.NewReader(o.parsable[s.start:s.end]))
	err := decoder.Decode(&parsed)
	if errors.Is(err, io.EOF) {
		return &yaml.Node{Kind: yaml.MappingNode}, true
	}
	if err != nil || !errors.Is(decoder.Decode(&extra), io.EOF) {
		return nil, false
	}
	o.place(parsed.Content[0], s, false)
	return parsed.Content[0], true
}

// place records where the nodes of a parsed range start.
func (o *outline) place(node *yaml.Node, parsed span, inFlow bool) {
	line := min(o.lineAt(parsed.start)+node.Line-1, len(o.lineStarts)-1)
	start := min(max(o.lineStarts[line], parsed.start)+node.Column-1, parsed.end)
	o.starts[node] = start
	o.boundaries = append(o.boundaries, start)
	o.inFlow[node] = inFlow
	if node.Anchor != "" {
		o.anchors = append(o.anchors, node)
	}
	for _, child := range node.Content {
		o.place(child, parsed, node.Style&yaml.FlowStyle != 0)
	}
}

// parseEntries reads a range that doesn't parse as a whole, such as a template whose branches differ in shape.
// It cuts the range by indentation, and gathers what parses in one map. What has no key gets an empty one.
func (o *outline) parseEntries(s span, depth int) *yaml.Node {
	gathered := &yaml.Node{Kind: yaml.MappingNode}
	for _, entry := range o.entriesIn(s) {
		node, ok := o.parse(entry)
		if !ok {
			node = o.parseBrokenEntry(entry, depth)
		}
		if node.Kind == yaml.MappingNode {
			gathered.Content = append(gathered.Content, node.Content...)
		} else {
			gathered.Content = append(gathered.Content, &yaml.Node{Kind: yaml.ScalarNode}, node)
		}
	}
	return gathered
}

// entriesIn cuts a range before each line that isn't nested under the line that starts the current entry.
func (o *outline) entriesIn(s span) []span {
	var entries []span
	entryIndent := 0
	entryIsKey := false
	for _, line := range o.linesIn(s) {
		text := o.parsable[line.start:line.end]
		content := bytes.TrimSpace(text)
		if len(content) == 0 || content[0] == '#' {
			continue
		}
		indent := indentOf(text)
		isItem := startsWithWord(content, "-")
		isItemOfKey := isItem && entryIsKey && indent == entryIndent
		if len(entries) == 0 || (indent <= entryIndent && !isItemOfKey) {
			entries = append(entries, line)
			entryIndent = indent
			entryIsKey = !isItem
		}
		entries[len(entries)-1].end = line.end
	}
	return entries
}

// parseBrokenEntry reads the first line of an entry apart from the lines under it.
func (o *outline) parseBrokenEntry(entry span, depth int) *yaml.Node {
	head := o.linesIn(entry)[0]
	contentStart := head.start + indentOf(o.parsable[head.start:head.end])
	if depth < maxDepth {
		if startsWithWord(o.parsable[contentStart:head.end], "-") {
			o.parsable[contentStart] = ' '
			return listOf(o.parseEntries(entry, depth+1))
		}
		if node, ok := o.parse(head); ok && node.Kind == yaml.MappingNode && len(node.Content) == 2 {
			body := o.parseEntries(span{head.end, entry.end}, depth+1)
			// The body stands in for an anchor on the first line, which would otherwise name an empty value.
			body.Anchor = node.Content[1].Anchor
			o.anchors = append(o.anchors, body)
			node.Content = append(node.Content, node.Content[0], body)
			return node
		}
	}
	node := &yaml.Node{Kind: yaml.ScalarNode, Tag: unparsedTag, Value: string(o.data[contentStart:entry.end])}
	o.unparsed[node] = entry
	o.boundaries = append(o.boundaries, contentStart)
	return node
}

func listOf(item *yaml.Node) *yaml.Node {
	return &yaml.Node{Kind: yaml.SequenceNode, Content: []*yaml.Node{item}}
}

// extent is the range of a scalar, with the comments that follow it.
func (o *outline) extent(node *yaml.Node) span {
	if entry, isUnparsed := o.unparsed[node]; isUnparsed {
		return entry
	}
	start, isPlaced := o.starts[node]
	if !isPlaced {
		return span{}
	}
	end := o.document.end
	if next := sort.SearchInts(o.boundaries, start+1); next < len(o.boundaries) {
		end = o.boundaries[next]
		if nextLine := o.lineStarts[o.lineAt(end)]; nextLine > start {
			end = nextLine
		}
	}
	if o.inFlow[node] {
		end = start + len(bytes.TrimRight(o.data[start:end], " \t\r\n,]}"))
	}
	return span{start, max(start, end)}
}

// valuesOf returns each value that a map has for a key: a template may have several, and a merge key adds more.
func valuesOf(mapping *yaml.Node, key string) []*yaml.Node {
	var values []*yaml.Node
	seen := map[*yaml.Node]bool{}
	for pending := []*yaml.Node{mapping}; len(pending) > 0; pending = pending[1:] {
		node := resolved(pending[0])
		if seen[node] {
			continue
		}
		seen[node] = true
		if node.Kind == yaml.SequenceNode {
			pending = append(pending, node.Content...)
			continue
		}
		for pair := range slices.Chunk(node.Content, 2) {
			switch pair[0].Value {
			case key:
				values = append(values, resolved(pair[1]))
			case "<<":
				pending = append(pending, pair[1])
			}
		}
	}
	return values
}

func resolved(node *yaml.Node) *yaml.Node {
	if node.Kind == yaml.AliasNode {
		return node.Alias
	}
	return node
}
