package kustomize

import (
	"bytes"
	"fmt"
	"strconv"
	"strings"
	"time"

	"sigs.k8s.io/kustomize/api/resmap"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/syncmend/syncmend/internal/kube"
	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/repo/manifest"
)

// collect turns the library's nodes into objects, without printing them and parsing them again.
func (b *build) collect(top *unit, built resmap.ResMap) {
	for _, resource := range built.Resources() {
		var convert converter
		body := kube.AsFields(convert.value(resource.YNode()))
		in := b.takeMarks(body)
		if in == nil {
			in = b.guessInput(top, body)
		}
		object, err := manifest.FromFields(body, in.origin)
		if err != nil {
			b.out.Fail(in.unit.location(), err)
			continue
		}
		in.describe(object)
		for _, key := range convert.duplicates {
			if object.Origin.File != "" {
				const format = "%s: duplicate key %q in %s; the last one counts"
				b.out.Remark(fmt.Sprintf(format, object.Origin.File, key, object.Ref))
			}
		}
		b.out.Objects = append(b.out.Objects, object)
	}
}

// takeMarks removes the marks from an object, and returns the input that they name.
func (b *build) takeMarks(body kube.Fields) *input {
	id, marked := body.Int(markField)
	delete(body, markField)
	annotations := body.Map("metadata", "annotations")
	for _, mark := range []string{generatorMark, standInMark, mergerMark} {
		if !marked {
			id, marked = annotations.Int(mark)
		}
		delete(annotations, mark)
	}
	if len(annotations) == 0 {
		delete(body.Map("metadata"), "annotations")
	}
	if !marked || id < 0 || id >= len(b.inputs) {
		return nil
	}
	return b.inputs[id]
}

// guessInput is for an object with no mark: a patch replaced all of it, or a built-in generator plugin made it.
func (b *build) guessInput(top *unit, body kube.Fields) *input {
	kind := []byte("kind: " + body.String("kind"))
	for _, in := range b.inputs {
		if bytes.Contains(in.text.Text, kind) && in.writtenName() == body.String("metadata", "name") {
			return in
		}
	}
	origin := model.Origin{Kind: model.FromGenerator, File: top.location().File, Layers: top.layers()}
	return &input{unit: top, origin: origin}
}

// describe gives an object what was known of it before the build.
func (in *input) describe(object *model.Object) {
	if name := in.writtenName(); name != object.Name {
		object.Origin.Name = name
	}
	if in.object == nil {
		return
	}
	object.Volatile = in.object.Volatile
	object.RandomPaths = in.object.RandomPaths
	object.Known = in.object.Known
	if object.StandIn = in.object.StandIn; object.StandIn != nil {
		object.Size = in.object.Size
	}
}

func (in *input) writtenName() string {
	switch {
	case in.object != nil:
		return in.object.Name
	case in.text.Text == nil:
		return in.name
	}
	if name := scanName(in.text.Text); name != "" {
		return name
	}
	if parsed, _ := manifest.ReadStream("", in.text.Text); len(parsed.Objects) == 1 {
		return parsed.Objects[0].Name
	}
	return ""
}

// scanName finds metadata.name where it is written plainly, which saves parsing nearly every document a second time.
func scanName(text []byte) string {
	_, metadata, found := bytes.Cut(text, []byte("\nmetadata:\n"))
	indent := len(metadata) - len(bytes.TrimLeft(metadata, " "))
	if !found || indent == 0 || bytes.HasPrefix(metadata[indent:], []byte("#")) {
		return ""
	}
	key := append(bytes.Clone(metadata[:indent]), "name: "...)
	for line := range bytes.Lines(metadata) {
		if line[0] != ' ' {
			break
		}
		if name, isName := bytes.CutPrefix(line, key); isName {
			if name = bytes.TrimSpace(name); !bytes.ContainsAny(name, "\"'&*!|># ") {
				return string(name)
			}
			break
		}
	}
	return ""
}

// converter gives a node the value that printing it as kustomize does, and parsing that as Argo CD does, would give.
type converter struct{ duplicates []string }

func (c *converter) value(node *yaml.Node) any {
	switch node.Kind {
	case yaml.AliasNode:
		return c.value(node.Alias)
	case yaml.SequenceNode:
		list := make([]any, len(node.Content))
		for i, item := range node.Content {
			list[i] = c.value(item)
		}
		return list
	case yaml.MappingNode:
		fields := make(map[string]any, len(node.Content)/2)
		for i := 0; i+1 < len(node.Content); i += 2 {
			key := node.Content[i].Value
			if _, repeated := fields[key]; repeated {
				c.duplicates = append(c.duplicates, key)
			}
			fields[key] = c.value(node.Content[i+1])
		}
		return fields
	default:
		return scalar(node)
	}
}

func scalar(node *yaml.Node) any {
	var value any
	// Printing a folded scalar adds a line break before each line that is indented further.
	if node.Style == yaml.FoldedStyle && strings.Contains(node.Value, "\n ") {
		var reread map[string]string
		if text, err := yaml.Marshal(map[string]*yaml.Node{"v": node}); err == nil && yaml.Unmarshal(text, &reread) == nil {
			return reread["v"]
		}
	}
	if node.Tag == yaml.NodeTagString || node.Decode(&value) != nil {
		return node.Value
	}
	switch v := value.(type) {
	case int:
		if exact := float64(v); strconv.FormatFloat(exact, 'f', -1, 64) == strconv.Itoa(v) {
			return exact
		}
	case time.Time:
		return v.Format(time.RFC3339Nano)
	}
	return value
}
