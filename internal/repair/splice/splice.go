package splice

import (
	"bytes"
	"errors"
	"fmt"
	"slices"

	"sigs.k8s.io/kustomize/kyaml/yaml"
)

// Syntax says how a file is read.
type Syntax int

// The syntaxes.
const (
	// YAML includes JSON.
	YAML Syntax = iota
	// Template is YAML with Go template actions. What the actions yield is unknown, so only a render proves such an edit.
	Template
)

// Path leads to a value. It starts with the index of a document; each later step is a key, an index,
// a Branch or Inside.
type Path []any

// Branch is the nth entry, from 0, of those with this key. A template may have one in each branch of a conditional.
type Branch struct {
	Key string
	Nth int
}

// Inside steps into the YAML that a string holds, as in "values: |".
type Inside struct{}

// With returns a longer path.
func (p Path) With(steps ...any) Path { return slices.Concat(p, steps) }

// Verb is what an Op does.
type Verb int

// The verbs. Set and Insert add whatever maps are missing on the way.
const (
	// Set gives the path a value.
	Set Verb = iota
	// Insert adds an item to the list at the path, before Op.Index or, if that is past the end, last.
	Insert
	// Remove takes the item at the path out of its list, or the key out of its map.
	Remove
	// Extend adds the lines of a Block to the literal string at the path.
	Extend
	// Quote makes a string of the unquoted scalar at the path, which template actions print.
	Quote
)

// End is the Index that appends.
const End = int(^uint(0) >> 1)

// Op is one change.
type Op struct {
	Verb  Verb
	Path  Path
	Value *Value
	Index int
	// Beside names a key whose conditional, in a template, a new sibling should share.
	Beside string
	// Early keeps a new key off the last line of its map where a flow map follows. A diff shows the line after a
	// change, and that one may hold a Secret's data.
	Early bool
	// WithAliases lets the aliases of an anchor on the path change with it, so only a render proves the edit.
	WithAliases bool
}

var (
	errUTF16    = errors.New("the file is UTF-16, and only UTF-8 is edited")
	errUnproven = errors.New("no edit at that place leaves the rest of the document as it is; " +
		"an anchor may share the value")
	errWrongType = errors.New("the document has another shape than the change needs")
)

// Apply returns data with the change made, or an error that says why no safe splice exists.
func Apply(data []byte, syntax Syntax, op Op) ([]byte, error) {
	doc, err := openDocument(data, syntax, op.Path)
	if err != nil {
		return nil, err
	}
	at, rest, err := doc.descend(op.Path[1:])
	if err != nil {
		return nil, err
	}
	if len(rest) > 0 && rest[0] == (Inside{}) && !isEmpty(at.node) {
		return doc.applyInside(at, rest, op)
	}
	if op.Verb == Quote {
		return doc.firstProvenAround(doc.quote(at, rest), op.Path[1:])
	}
	want, err := doc.value.changed(op.Path[1:], op)
	if err != nil {
		return nil, err
	}
	if op.Verb == Remove {
		return doc.remove(at, rest, want)
	}
	if op.Verb == Set && want.equal(doc.value) && !doc.hidesAction(at) {
		return data, nil
	}
	if lifted := doc.liftConditional(at, rest, op); lifted != nil {
		return Apply(lifted, syntax, op)
	}
	reached := op.Path[1 : len(op.Path)-len(rest)]
	attempts := doc.attempts(at, rest, op, want.at(reached))
	if op.Verb == Extend {
		// The new lines may hold actions, which a second parse doesn't see.
		return doc.firstProvenAround(attempts, op.Path[1:])
	}
	if op.WithAliases {
		return doc.firstThat(attempts, func(after *Value) bool { return want.at(reached).equal(after.at(reached)) })
	}
	return doc.firstProven(attempts, want)
}

// patch replaces a range of bytes.
type patch struct {
	start, end int
	text       string
}

// attempt is one way of writing a change: patches in the order of the file.
type attempt []patch

func (a attempt) apply(data []byte) []byte {
	var out []byte
	done := 0
	for _, p := range a {
		if p.start < done || p.end < p.start || p.end > len(data) {
			return nil
		}
		out = append(append(out, data[done:p.start]...), p.text...)
		done = p.end
	}
	return append(out, data[done:]...)
}

// attempts lists the ways to make the node at the cursor hold want, best first.
func (d *document) attempts(at *cursor, rest Path, op Op, want *Value) []attempt {
	switch {
	case at.node.Kind == yaml.AliasNode:
		return append(d.mergeAlias(at, rest, want), d.replace(at, want)...)
	case len(rest) > 0 && at.node.Kind == yaml.MappingNode && !isEmpty(at.node):
		key, _ := keyOf(rest[0])
		return d.addEntry(at, key, want.at(rest[:1]), op)
	case len(rest) > 0 || isEmpty(at.node) || op.Verb == Set:
		return d.replace(at, want)
	case op.Verb == Insert:
		return d.addItem(at, op.Index, op.Value)
	default:
		return d.extend(at, op.Value.text)
	}
}

// firstProven returns the result of the first attempt that parses to the wanted tree.
func (d *document) firstProven(attempts []attempt, want *Value) ([]byte, error) {
	return d.firstThat(attempts, want.equal)
}

func (d *document) firstThat(attempts []attempt, isRight func(after *Value) bool) ([]byte, error) {
	for _, try := range attempts {
		data := try.apply(d.data)
		if data == nil {
			continue
		}
		after := open(data, d.syntax)
		if len(after.starts) != len(d.starts) {
			continue
		}
		if doc, err := after.document(d.index); err == nil && isRight(doc.value) {
			return data, nil
		}
	}
	return nil, errUnproven
}

// applyInside edits the YAML in a literal string.
// Indented YAML is still YAML, so its lines are edited where they stand.
func (d *document) applyInside(at *cursor, rest Path, op Op) ([]byte, error) {
	if at.node.Style&yaml.LiteralStyle == 0 {
		return nil, fmt.Errorf("line %d holds YAML in a folded or quoted string, which can't be edited in place",
			d.lineOf(d.start(at.node)))
	}
	start, end := d.nextLine(d.contentStart(at.node)), d.lineEnd(d.end(at.node))
	if start > end {
		return nil, errWrongType
	}
	inner := op
	inner.Path = Path{0}.With(rest[1:]...)
	body, err := Apply(d.data[start:end], innerSyntax(d.data[start:end]), inner)
	if err != nil {
		return nil, err
	}
	return d.firstProvenAround([]attempt{{{start, end, d.withLineEnds(start, body)}}}, op.Path[1:len(op.Path)-len(rest)])
}

// firstProvenAround is firstProven for an edit within one string: all but that string must stay.
func (d *document) firstProvenAround(attempts []attempt, path Path) ([]byte, error) {
	want, err := d.value.changed(path, Op{Value: &Value{kind: anything}})
	if err != nil {
		return nil, err
	}
	return d.firstProven(attempts, want)
}

// withLineEnds gives the file's line ends to a text that was too short to show its own.
func (d *document) withLineEnds(at int, body []byte) string {
	if !bytes.Contains(body, []byte("\r\n")) {
		body = bytes.ReplaceAll(body, []byte("\n"), []byte(d.newline(at)))
	}
	return string(body)
}

func innerSyntax(text []byte) Syntax {
	if bytes.Contains(text, []byte("{{")) {
		return Template
	}
	return YAML
}
