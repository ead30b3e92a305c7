package splice

import (
	"bytes"

	"sigs.k8s.io/kustomize/kyaml/yaml"
)

// Node is a value as it is written, with the Path that leads to it. The zero Node stands for what is absent.
type Node struct {
	Path Path
	doc  *document
	key  *yaml.Node
	node *yaml.Node
}

// Read returns the documents that hold all of the given texts. It skips those that don't parse, and returns the
// error of the first with the others.
func Read(data []byte, syntax Syntax, holding ...string) ([]Node, error) {
	if isUTF16(data) {
		return nil, errUTF16
	}
	f := open(data, syntax)
	var roots []Node
	var firstErr error
	for index := range f.starts {
		if from, to := f.bounds(index); !holdsAll(data[from:to], holding) {
			continue
		}
		if doc, err := f.document(index); err == nil {
			roots = append(roots, Node{Path: Path{index}, doc: doc, node: doc.root})
		} else if firstErr == nil {
			firstErr = err
		}
	}
	return roots, firstErr
}

func holdsAll(data []byte, texts []string) bool {
	for _, text := range texts {
		if !bytes.Contains(data, []byte(text)) {
			return false
		}
	}
	return true
}

// Exists is false for the zero Node.
func (n Node) Exists() bool { return n.node != nil }

// IsMap reports whether the node is a map.
func (n Node) IsMap() bool { return n.Exists() && n.resolved().Kind == yaml.MappingNode }

// IsList reports whether the node is a list.
func (n Node) IsList() bool { return n.Exists() && n.resolved().Kind == yaml.SequenceNode }

// IsString reports whether the node is a string, rather than a number or boolean.
func (n Node) IsString() bool { return n.Exists() && n.resolved().ShortTag() == yaml.NodeTagString }

// IsAlias reports whether the node's value is written elsewhere.
func (n Node) IsAlias() bool { return n.Exists() && n.node.Kind == yaml.AliasNode }

// IsTemplated reports whether the node is a scalar that a template action has a part in.
func (n Node) IsTemplated() bool { return n.Exists() && n.doc.hidesAction(&cursor{node: n.node}) }

func (n Node) resolved() *yaml.Node {
	if n.node.Kind == yaml.AliasNode {
		return n.node.Alias
	}
	return n.node
}

// Key is the node's key in its map, or "".
func (n Node) Key() string {
	if n.key == nil {
		return ""
	}
	return n.key.Value
}

// Text is a scalar's value, or "". In a template it has letters in place of actions.
func (n Node) Text() string {
	if !n.Exists() || isEmpty(n.resolved()) {
		return ""
	}
	return n.resolved().Value
}

// Children returns a list's items or a map's values, with those that merge keys bring in last.
func (n Node) Children() []Node { return n.entries(func(string) bool { return true }) }

// entries is Children without the entries of a map whose keys aren't wanted. A values file may have thousands.
func (n Node) entries(isWanted func(key string) bool) []Node {
	if !n.Exists() {
		return nil
	}
	var children []Node
	node := n.resolved()
	if node.Kind == yaml.SequenceNode {
		for i, item := range node.Content {
			children = append(children, Node{Path: n.Path.With(i), doc: n.doc, node: item})
		}
		return children
	}
	seen := map[string]int{}
	var merged []*yaml.Node
	add := func(key, value *yaml.Node) {
		if !isWanted(key.Value) {
			return
		}
		var step any = key.Value
		if nth := seen[key.Value]; nth > 0 {
			step = Branch{key.Value, nth}
		}
		seen[key.Value]++
		children = append(children, Node{Path: n.Path.With(step), doc: n.doc, key: key, node: value})
	}
	for i := 0; i+1 < len(node.Content); i += 2 {
		if key, value := node.Content[i], node.Content[i+1]; key.Tag != mergeTag {
			add(key, value)
		} else if value.Kind == yaml.AliasNode && value.Alias.Kind == yaml.MappingNode {
			merged = append(merged, value.Alias.Content...)
		}
	}
	for i := 0; i+1 < len(merged); i += 2 {
		if seen[merged[i].Value] == 0 && merged[i].Tag != mergeTag {
			add(merged[i], merged[i+1])
		}
	}
	return children
}

// All returns where a path arrives. In a template that may be several nodes, one for each branch.
func (n Node) All(path ...any) []Node {
	if !n.Exists() {
		return nil
	}
	if len(path) == 0 {
		return []Node{n}
	}
	if path[0] == (Inside{}) {
		return n.inner().All(path[1:]...)
	}
	var found []Node
	name, isName := path[0].(string)
	for i, child := range n.entries(func(key string) bool { return !isName || key == name }) {
		isItem := n.IsList() && path[0] == i
		isEntry := n.IsMap() && (path[0] == child.Key() || path[0] == child.Path[len(child.Path)-1])
		if isItem || isEntry {
			found = append(found, child.All(path[1:]...)...)
		}
	}
	return found
}

// Get returns the first node at a path, or the zero Node.
func (n Node) Get(path ...any) Node {
	if found := n.All(path...); len(found) > 0 {
		return found[0]
	}
	return Node{}
}

func (n Node) inner() Node {
	if n.Text() == "" {
		return Node{}
	}
	text := []byte(n.Text())
	if n.node.Style&yaml.LiteralStyle != 0 {
		text = n.doc.data[n.doc.nextLine(n.doc.contentStart(n.node)):n.doc.end(n.node)]
	}
	doc, err := open(text, innerSyntax(text)).document(0)
	if err != nil {
		return Node{}
	}
	return Node{Path: n.Path.With(Inside{}), doc: doc, node: doc.root}
}

// Lines returns the first and last line of the node's literal text. Inside a string they count from its start.
func (n Node) Lines() (first, last int) {
	return n.doc.lineOf(n.doc.start(n.node)), n.doc.lineOf(n.doc.end(n.node))
}

// Source returns the text of an entry up to the next one, with the template actions in and under it.
func (n Node) Source() string {
	if !n.Exists() {
		return ""
	}
	start := n.doc.start(n.node)
	if n.key != nil {
		start = n.doc.start(n.key)
	}
	return string(n.doc.data[start:max(start, n.doc.skipFiller(n.doc.end(n.node), ""))])
}
