package splice

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"unicode/utf8"

	"sigs.k8s.io/kustomize/kyaml/yaml"
)

// file is a file cut into documents, which are parsed one at a time: a bundle of CRDs is megabytes.
type file struct {
	data []byte
	// masked is data with every template action hidden. Offsets are the same in both.
	masked  []byte
	syntax  Syntax
	actions []action
	starts  []int
}

type document struct {
	*file
	index    int
	from, to int
	// lines are the offsets of the lines as the parser counts them.
	lines []int
	root  *yaml.Node
	value *Value
}

const byteOrderMark = "\ufeff"

func open(data []byte, syntax Syntax) *file {
	f := &file{data: data, masked: data, syntax: syntax}
	if syntax == Template {
		f.actions = scanActions(data)
		f.masked = f.mask()
		f.markBlockStrings()
	}
	offset := len(data) - len(bytes.TrimPrefix(data, []byte(byteOrderMark)))
	f.starts = []int{offset}
	for line := range bytes.Lines(f.masked[offset:]) {
		if isMarker(line, "---") && offset > f.starts[len(f.starts)-1] {
			f.starts = append(f.starts, offset)
		}
		if offset += len(line); isMarker(line, "...") {
			f.starts = append(f.starts, offset)
		}
	}
	return f
}

func isMarker(line []byte, marker string) bool {
	rest, ok := bytes.CutPrefix(line, []byte(marker))
	return ok && (len(rest) == 0 || isSpace(rest[0]))
}

func isUTF16(data []byte) bool {
	return bytes.HasPrefix(data, []byte{0xff, 0xfe}) || bytes.HasPrefix(data, []byte{0xfe, 0xff})
}

func openDocument(data []byte, syntax Syntax, path Path) (*document, error) {
	if isUTF16(data) {
		return nil, errUTF16
	}
	f := open(data, syntax)
	if len(path) > 0 {
		if index, ok := path[0].(int); ok && index >= 0 && index < len(f.starts) {
			return f.document(index)
		}
	}
	return nil, errors.New("no such document")
}

func (f *file) bounds(index int) (from, to int) {
	if index+1 < len(f.starts) {
		return f.starts[index], f.starts[index+1]
	}
	return f.starts[index], len(f.data)
}

func (f *file) document(index int) (*document, error) {
	d := &document{file: f, index: index}
	d.from, d.to = f.bounds(index)
	root, err := parse(f.masked[d.from:d.to])
	if err != nil && f.syntax == Template {
		f.hideUnparsable(d.from, d.to)
		root, err = parse(f.masked[d.from:d.to])
	}
	if err != nil {
		return nil, fmt.Errorf("the document at line %d doesn't parse: %w", f.lineOf(d.from), err)
	}
	d.root = root
	d.value = resolve(root, map[*yaml.Node]*Value{})
	d.lines = parserLines(f.masked[:d.to], d.from)
	return d, nil
}

// parse reads exactly one document. An empty one is a null with no position.
func parse(data []byte) (*yaml.Node, error) {
	if isUTF16(data) {
		return nil, errUTF16
	}
	var doc, extra yaml.Node
	decoder := yaml.NewDecoder(bytes.NewReader(data))
	if err := decoder.Decode(&doc); errors.Is(err, io.EOF) {
		return &yaml.Node{Kind: yaml.ScalarNode, Tag: yaml.NodeTagNull}, nil
	} else if err != nil {
		return nil, err
	}
	if err := decoder.Decode(&extra); !errors.Is(err, io.EOF) {
		return nil, errors.New("text follows its end")
	}
	return doc.Content[0], nil
}

// parserLines counts lines as YAML 1.1 does, to which a lone CR and three Unicode separators are line breaks too.
func parserLines(data []byte, from int) []int {
	lines := []int{from}
	for at := from; at < len(data); {
		r, size := utf8.DecodeRune(data[at:])
		at += size
		isLoneCR := r == '\r' && (at == len(data) || data[at] != '\n')
		if r == '\n' || r == '\u0085' || r == '\u2028' || r == '\u2029' || isLoneCR {
			lines = append(lines, at)
		}
	}
	return lines
}

// cursor is a node with the way that led to it.
type cursor struct {
	parent *cursor
	key    *yaml.Node // nil for a list item and for the root
	node   *yaml.Node
}

func (c *cursor) inFlow() bool { return c.parent != nil && isFlow(c.parent.node) }

func isFlow(node *yaml.Node) bool { return node.Style&yaml.FlowStyle != 0 }

// isEmpty is true of null, "", {} and [].
func isEmpty(node *yaml.Node) bool {
	if node.Kind == yaml.AliasNode || len(node.Content) > 0 {
		return false
	}
	return node.Value == "" || node.ShortTag() == yaml.NodeTagNull
}

// descend follows a path for as long as the text spells it out, and returns the steps that are left.
func (d *document) descend(path Path) (*cursor, Path, error) {
	at := &cursor{node: d.root}
	for ; len(path) > 0 && path[0] != (Inside{}); path = path[1:] {
		if index, ok := path[0].(int); ok {
			if at.node.Kind != yaml.SequenceNode || index < 0 || index >= len(at.node.Content) {
				break
			}
			at = &cursor{parent: at, node: at.node.Content[index]}
			continue
		}
		key, nth := keyOf(path[0])
		entries := at.entries(key)
		if len(entries) > 1 && d.alwaysTogether(entries) {
			return nil, nil, fmt.Errorf("the key %q at line %d is a duplicate, and tools disagree on which one counts",
				key, d.lineOf(d.start(entries[1].key)))
		}
		if nth < 0 || nth >= len(entries) {
			break
		}
		at = entries[nth]
	}
	return at, path, nil
}

func (c *cursor) entries(key string) []*cursor {
	var found []*cursor
	for i := 0; c.node.Kind == yaml.MappingNode && i+1 < len(c.node.Content); i += 2 {
		if c.node.Content[i].Value == key {
			found = append(found, &cursor{parent: c, key: c.node.Content[i], node: c.node.Content[i+1]})
		}
	}
	return found
}

// alwaysTogether reports whether two of the entries stand in the same branch of a template, or outside any.
func (d *document) alwaysTogether(entries []*cursor) bool {
	seen := map[*scope]bool{}
	for _, entry := range entries {
		in := d.scopeAt(d.start(entry.key))
		if seen[in] {
			return true
		}
		seen[in] = true
	}
	return false
}
