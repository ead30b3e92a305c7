package kustomize

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"unicode/utf8"

	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/types"

	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/repo/manifest"
	"github.com/syncmend/syncmend/internal/text"
)

// The marks that carry an input's index through a build. They cost far less than the library's origin annotations,
// which name no document.
const (
	// markField is a top-level field, because it can be put into a document's text without parsing it.
	markField = "syncmend-input"
	// The library keeps annotations of its internal domain even from a patch that replaces all annotations.
	generatorMark = konfig.ConfigAnnoDomain + "/syncmend-generator"
	mergerMark    = konfig.ConfigAnnoDomain + "/syncmend-merger"
	standInMark   = konfig.ConfigAnnoDomain + "/syncmend-stand-in"
)

// input is one object as it goes into the build. It has text, or an object, or else comes from a generator.
type input struct {
	unit   *unit
	origin model.Origin
	// name is what a generator calls the object.
	name string

	// file describes the file that holds text.
	file   string
	text   manifest.Part
	object *model.Object
	// made is the name of the file in which the library finds the object.
	made string
}

func (u *unit) register(in *input) int {
	in.unit = u
	in.origin.Layers = slices.Concat(in.origin.Layers, u.layers())
	u.build.inputs = append(u.build.inputs, in)
	return len(u.build.inputs) - 1
}

func (u *unit) addResource(text []byte) string {
	name := u.make(text)
	u.kustomization.Resources = append(u.kustomization.Resources, name)
	return name
}

// addText adds the documents of a file.
func (u *unit) addText(file string, data []byte, origin model.Origin) error {
	var marked bytes.Buffer
	var first error
	for _, part := range manifest.Split(text.Decode(data)) {
		line := part.FirstLine()
		if line == 0 {
			continue
		}
		if origin.File != "" {
			origin.Line = line
		}
		content := skipLines(part.Text, line-part.Offset-1)
		if isPlainMapping(content) {
			id := u.register(&input{origin: origin, file: file, text: part})
			fmt.Fprintf(&marked, "%s: %d\n%s---\n", markField, id, content)
			continue
		}
		parsed, err := readPart(file, part)
		if first == nil {
			first = err
		}
		for _, object := range parsed.Objects {
			object.Origin = origin
			marked.Write(markObject(object, u.register(&input{origin: origin, object: object}), nil))
			marked.WriteString("\n---\n")
		}
	}
	// Only a file's last document can lack a final newline, and adding one would change a block scalar.
	u.addResource(bytes.TrimSuffix(marked.Bytes(), []byte("---\n")))
	return first
}

// readPart reads one document with the line numbers that it has in its file.
func readPart(file string, part manifest.Part) (manifest.File, error) {
	return manifest.ReadStream(file, append(bytes.Repeat([]byte("\n"), part.Offset), part.Text...))
}

func skipLines(text []byte, count int) []byte {
	for range count {
		_, text, _ = bytes.Cut(text, []byte("\n"))
	}
	return text
}

// isPlainMapping reports whether a document starts with a key at the margin, and is no list of objects.
func isPlainMapping(content []byte) bool {
	startsWithLetter := 'a' <= content[0]|' ' && content[0]|' ' <= 'z'
	return startsWithLetter && !bytes.HasPrefix(content, []byte("items:")) && !bytes.Contains(content, []byte("\nitems:"))
}

// addObject adds an object that was made outside the library, with annotations that only the build sees.
func (u *unit) addObject(object *model.Object, annotations map[string]string) {
	in := &input{origin: object.Origin, object: object}
	id := u.register(in)
	if object.StandIn != nil {
		annotations = with(annotations, standInMark, strconv.Itoa(id))
	}
	in.made = u.addResource(markObject(object, id, annotations))
}

func with(annotations map[string]string, key, value string) map[string]string {
	extended := map[string]string{key: value}
	maps.Copy(extended, annotations)
	return extended
}

// markObject returns an object as JSON, which is YAML too.
func markObject(object *model.Object, id int, annotations map[string]string) []byte {
	fields := map[string]json.RawMessage{}
	_ = json.Unmarshal(object.JSON, &fields) // it was encoded from a map
	fields[markField] = json.RawMessage(strconv.Itoa(id))
	if metadata := maps.Clone(object.Body.Map("metadata")); metadata != nil && len(annotations) > 0 {
		merged := map[string]any{}
		maps.Copy(merged, metadata.Map("annotations"))
		for key, value := range annotations {
			merged[key] = value
		}
		metadata["annotations"] = merged
		fields["metadata"], _ = json.Marshal(metadata)
	}
	text, _ := json.Marshal(fields)
	return asYAML(text)
}

// asYAML escapes the control characters that JSON allows in a string and YAML doesn't.
func asYAML(encoded []byte) []byte {
	isRefused := func(r rune) bool {
		isControl := 0x7F <= r && r <= 0x9F
		return isControl || r == 0xFFFE || r == 0xFFFF
	}
	var escaped []byte
	for at := bytes.IndexFunc(encoded, isRefused); at >= 0; at = bytes.IndexFunc(encoded, isRefused) {
		r, size := utf8.DecodeRune(encoded[at:])
		escaped = fmt.Appendf(append(escaped, encoded[:at]...), `\u%04x`, r)
		encoded = encoded[at+size:]
	}
	return append(escaped, encoded...)
}

func (u *unit) generators() []*types.GeneratorArgs {
	var generators []*types.GeneratorArgs
	for i := range u.kustomization.ConfigMapGenerator {
		generators = append(generators, &u.kustomization.ConfigMapGenerator[i].GeneratorArgs)
	}
	for i := range u.kustomization.SecretGenerator {
		generators = append(generators, &u.kustomization.SecretGenerator[i].GeneratorArgs)
	}
	return generators
}

// markGenerators marks what each generator makes. One that merges has a mark of its own, so that the base's mark
// survives.
func (u *unit) markGenerators() {
	for _, generator := range u.generators() {
		origin := u.files.Origin(model.FromGenerator, u.file, 0)
		mark := generatorMark
		if generator.Behavior == types.BehaviorMerge.String() {
			mark = mergerMark
		}
		if generator.Options == nil {
			generator.Options = &types.GeneratorOptions{}
		}
		id := u.register(&input{origin: origin, name: generator.Name})
		generator.Options.Annotations = with(generator.Options.Annotations, mark, strconv.Itoa(id))
	}
}

// explainInputs reports the documents that are at fault for a failed build, since the library's errors name no line.
func (b *build) explainInputs() (found bool) {
	for _, in := range b.inputs {
		if in.text.Text == nil {
			continue
		}
		parsed, err := readPart(in.file, in.text)
		if err == nil && len(parsed.Objects) == 1 && parsed.Objects[0].Body.String("metadata", "name") == "" {
			at := model.Location{File: in.file, Line: in.text.FirstLine()}
			const cause = "Kustomize needs a metadata.name on every object; generateName is not enough"
			err = &manifest.Error{Location: at, Cause: cause}
		}
		if err != nil {
			found = true
			if in.origin.File == "" {
				err = fmt.Errorf("%s: %s", in.origin.Remote, err.Error())
			}
			b.out.Fail(in.unit.location(), err)
		}
	}
	return found
}
