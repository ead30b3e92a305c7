package redact

import (
	"bytes"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// textKind says how sure we are that a text is meant as YAML, and so how to treat what doesn't parse.
type textKind int

const (
	// manifestText is a file of the repo.
	manifestText textKind = iota
	// embeddedText is a string in such a file. It may as well be a script.
	embeddedText
	// proseText is a comment, an issue or an error.
	proseText
)

// position says what the keys above a node make of its value.
type position int

const (
	ordinary position = iota
	// inSecretMetadata may hold a copy of the Secret, as the last-applied annotation does.
	inSecretMetadata
	inSecretGenerator
	// freeForm is a value that could be anything, such as that of an environment variable.
	freeForm
	// underCredentialKey is the value of a key such as password.
	underCredentialKey
	inSecretData
)

var (
	secretHeaders = []string{"apiVersion", "kind", "type", "immutable"}
	// dataPointer matches the path of a JSON patch that writes into the data of an object.
	dataPointer = regexp.MustCompile(`^/?(?:data|stringData)(?:[/.]|$)`)
	commentMark = regexp.MustCompile(`[ \t]#|\n`)
)

// reader walks one document and records its credentials in the file.
type reader struct {
	*outline
	kind textKind
	// visited keeps aliases from being followed for ever.
	visited map[visit]bool
}

type visit struct {
	node *yaml.Node
	at   position
}

func (f *File) readDocument(document span, kind textKind, at position) {
	if document.start >= document.end {
		return
	}
	tree, root := f.outlineOf(document)
	r := reader{outline: tree, kind: kind, visited: map[visit]bool{}}
	r.read(root, at)
	if kind == proseText {
		return
	}
	r.readUnparsed()
	r.readComments()
	text := f.data[document.start:document.end]
	for _, found := range action.FindAllIndex(text, -1) {
		if holdsCredential(text[found[0]:found[1]]) {
			f.mask(span{document.start + found[0], document.start + found[1]})
		}
	}
	for _, found := range privateKey.FindAllIndex(text, -1) {
		f.mask(span{document.start + found[0], document.start + found[1]})
	}
}

func (r reader) read(node *yaml.Node, at position) {
	node = resolved(node)
	if r.visited[visit{node, at}] {
		return
	}
	r.visited[visit{node, at}] = true
	switch node.Kind {
	case yaml.MappingNode:
		r.readMap(node, at)
	case yaml.SequenceNode:
		r.readList(node, at)
	default:
		r.readScalar(node, at)
	}
}

func (r reader) readList(list *yaml.Node, at position) {
	followsCredentialFlag := false
	for _, item := range list.Content {
		isFlag := strings.HasPrefix(item.Value, "-")
		if followsCredentialFlag && !isFlag {
			r.read(item, underCredentialKey)
		}
		r.read(item, at)
		followsCredentialFlag = isFlag && !strings.Contains(item.Value, "=") && isCredentialKey(item.Value)
	}
}

// object is what a map's own keys say about it.
type object struct {
	// isSecret is true of a whole Secret. mayBeSecret is also true if the kind is a template's choice or is missing.
	isSecret, mayBeSecret bool
	isSecretGenerator     bool
	// valuePosition is for the key "value", which a sibling such as "name" describes.
	valuePosition position
}

func (r reader) describe(mapping *yaml.Node, at position) object {
	kinds := valuesOf(mapping, "kind")
	hasMetadata := len(valuesOf(mapping, "metadata")) > 0
	described := object{
		mayBeSecret:       len(kinds) == 0 && (hasMetadata || at == inSecretMetadata),
		isSecretGenerator: at == inSecretGenerator,
		valuePosition:     freeForm,
	}
	for _, kind := range kinds {
		written := r.extent(kind)
		firstLine, _, _ := bytes.Cut(r.data[written.start:written.end], []byte("\n"))
		switch name := strings.TrimSpace(kind.Value); {
		case name == "Secret":
			described.mayBeSecret = true
			described.isSecret = hasMetadata && r.kind != proseText
		case name == "SecretGenerator":
			described.isSecretGenerator = true
		case name == "", bytes.Contains(firstLine, []byte("{{")), strings.HasPrefix(name, "$"):
			described.mayBeSecret = true
		}
	}
	for _, key := range []string{"name", "key", "path"} {
		for _, name := range valuesOf(mapping, key) {
			writesData := key == "path" && dataPointer.MatchString(name.Value)
			if writesData || strings.Contains(name.Value, "stringData.") {
				described.valuePosition = inSecretData
			} else if isCredentialKey(name.Value) {
				described.valuePosition = underCredentialKey
			}
		}
	}
	return described
}

func (r reader) readMap(mapping *yaml.Node, at position) {
	described := r.describe(mapping, at)
	for pair := range slices.Chunk(mapping.Content, 2) {
		key := pair[0]
		value := pair[1]
		valueAt := described.positionOf(resolved(key).Value, resolved(value), at)
		if valueAt == inSecretData && r.kind != proseText {
			r.maskCommentAfter(key)
		}
		r.read(value, valueAt)
	}
}

// positionOf decides what a value of this object is, given the object's own position.
func (o object) positionOf(key string, value *yaml.Node, at position) position {
	isData := key == "data" || key == "binaryData"
	switch {
	case at == inSecretData, isDataKey(key), key == "secretTemplates":
		return inSecretData
	case isData && (o.mayBeSecret || at == underCredentialKey):
		return inSecretData
	case key == "literals" && o.isSecretGenerator:
		return inSecretData
	case key == "secretGenerator":
		return inSecretGenerator
	case key == "<<" && o.mayBeSecret, key == "metadata" && o.isSecret:
		return inSecretMetadata
	case o.isSecret && !slices.Contains(secretHeaders, key):
		// A Secret has no other fields, so this is data that was misspelt or indented wrongly.
		return inSecretData
	case key == "value":
		return max(o.valuePosition, at)
	case isCredentialKey(key):
		return underCredentialKey
	case key == "" || key == "<<" || at == inSecretMetadata:
		return at
	case at < freeForm || isSettingKey(key):
		return ordinary
	case at == underCredentialKey && value.Kind == yaml.ScalarNode:
		return underCredentialKey
	default:
		return freeForm
	}
}

func (r reader) maskCommentAfter(key *yaml.Node) {
	written := r.extent(key)
	if found := commentMark.FindIndex(r.data[written.start:written.end]); found != nil {
		r.mask(span{written.start + found[0], written.end})
	}
}

func (r reader) readScalar(node *yaml.Node, at position) {
	written := r.extent(node)
	isSentence := r.kind == proseText && node.Style == 0 && strings.Contains(node.Value, " ")
	isCredential := at == underCredentialKey && !isSentence && !placeholder.MatchString(node.Value)
	switch {
	case at == inSecretData || isCredential || r.known.has(node.Value):
		r.mask(written)
	case node.Tag == unparsedTag:
		// readUnparsed judges it, with the whole document in view.
	case node.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0:
		r.readBlockString(written, at)
	case r.quotesCredential(node, at):
		r.mask(written)
	}
	if at == freeForm && !isPlainSetting(node) {
		r.doubt(written)
	}
}

func isPlainSetting(node *yaml.Node) bool {
	const longestWave = len("-100")
	return len(node.Value) <= longestWave || placeholder.MatchString(node.Value)
}

// readBlockString reads the YAML in a string such as "values: |" where it stands, as indented YAML is still YAML.
func (r reader) readBlockString(written span, at position) {
	lines := r.linesIn(written)
	if len(lines) < 2 {
		return
	}
	body := span{lines[1].start, written.end}
	indent := indentOf(r.parsable[body.start:body.end])
	for _, document := range r.documentsIn(body, indent) {
		r.readDocument(document, max(r.kind, embeddedText), at)
	}
}

// quotesCredential reports whether a quoted string is itself YAML or JSON with a credential.
func (r reader) quotesCredential(node *yaml.Node, at position) bool {
	isQuoted := node.Style&(yaml.SingleQuotedStyle|yaml.DoubleQuotedStyle) != 0
	if !isQuoted || r.kind == proseText || !strings.Contains(node.Value, ":") {
		return false
	}
	inner := NewFile([]byte(node.Value))
	for _, document := range inner.unread {
		inner.readDocument(document, embeddedText, at)
	}
	return len(inner.credentials) > 0
}

// readUnparsed fails safe: where a credential is mentioned, text that the parser refused is taken for one.
func (r reader) readUnparsed() {
	if len(r.unparsed) == 0 {
		return
	}
	documentIsSuspect := r.kind == manifestText && mentionsCredential(r.data[r.document.start:r.document.end])
	if documentIsSuspect {
		r.doubt(r.document)
	}
	for node, entry := range r.unparsed {
		if !documentIsSuspect && !mentionsCredential([]byte(node.Value)) {
			continue
		}
		r.mask(entry)
		for _, anchored := range r.anchors {
			if anchored.Anchor != "" && strings.Contains(node.Value, "*"+anchored.Anchor) {
				r.read(anchored, inSecretData)
			}
		}
	}
}

// readComments finds YAML that was commented out. Each run of comment lines is read as a text of its own.
func (r reader) readComments() {
	var run []span
	for _, line := range append(r.linesIn(r.document), span{}) {
		text := r.parsable[line.start:line.end]
		content := bytes.TrimLeft(text, " \t")
		if bytes.HasPrefix(content, []byte("#")) {
			run = append(run, span{line.end - len(bytes.TrimLeft(content, "#")), line.end})
			continue
		}
		if len(run) > 0 {
			r.readCommentRun(run)
			run = nil
		}
	}
}

func (r reader) readCommentRun(run []span) {
	var text []byte
	for _, line := range run {
		text = append(text, r.data[line.start:line.end]...)
	}
	inner := NewFile(text)
	for _, document := range inner.unread {
		inner.readDocument(document, proseText, ordinary)
	}
	for line, credentials := range inner.credentials {
		shift := run[line].start - inner.lineStarts[line]
		for _, credential := range credentials {
			r.mask(span{credential.start + shift, credential.end + shift})
		}
	}
}
