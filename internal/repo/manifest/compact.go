package manifest

import (
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/syncmend/syncmend/internal/kube"
)

var errNotCompact = errors.New("not a JSON object as encoding/json writes it")

// DecodeCompact reads an object that encoding/json has written, and gives what encoding/json would. It is several times
// faster, because it expects no white space, and cuts its strings out of the text.
func DecodeCompact(encoded string) (kube.Fields, error) {
	d := compactDecoder{rest: encoded}
	fields, isObject := d.value(0).(map[string]any)
	if d.failed || d.rest != "" || !isObject {
		return nil, errNotCompact
	}
	return fields, nil
}

// maxCompactDepth is the limit of encoding/json.
const maxCompactDepth = 10_000

type compactDecoder struct {
	rest   string
	failed bool
	// keys and values are stacks of the unfinished collections, so that each is made once and at its size.
	keys   []string
	values []any
}

func (d *compactDecoder) fail() {
	d.rest = ""
	d.failed = true
}

func (d *compactDecoder) skip(char byte) bool {
	if d.rest == "" || d.rest[0] != char {
		return false
	}
	d.rest = d.rest[1:]
	return true
}

func (d *compactDecoder) expect(char byte) {
	if !d.skip(char) {
		d.fail()
	}
}

func (d *compactDecoder) value(depth int) any {
	switch {
	case d.rest == "" || depth > maxCompactDepth:
		d.fail()
		return nil
	case d.rest[0] == '"':
		return d.text()
	case d.skip('{'):
		return d.object(depth)
	case d.skip('['):
		return d.list(depth)
	}
	return d.literal()
}

func (d *compactDecoder) object(depth int) map[string]any {
	firstKey, firstValue := len(d.keys), len(d.values)
	for !d.failed && !d.skip('}') {
		if len(d.keys) > firstKey {
			d.expect(',')
		}
		d.keys = append(d.keys, d.text())
		d.expect(':')
		value := d.value(depth + 1)
		d.values = append(d.values, value)
	}
	fields := make(map[string]any, len(d.keys)-firstKey)
	for i, key := range d.keys[firstKey:] {
		fields[key] = d.values[firstValue+i]
	}
	d.keys = d.keys[:firstKey]
	d.values = d.values[:firstValue]
	return fields
}

func (d *compactDecoder) list(depth int) []any {
	first := len(d.values)
	for !d.failed && !d.skip(']') {
		if len(d.values) > first {
			d.expect(',')
		}
		value := d.value(depth + 1)
		d.values = append(d.values, value)
	}
	items := append([]any{}, d.values[first:]...)
	d.values = d.values[:first]
	return slices.Clip(items)
}

func (d *compactDecoder) text() string {
	quoted := d.rest
	d.expect('"')
	for end := 0; ; end++ {
		found := strings.IndexByte(d.rest[end:], '"')
		if found < 0 {
			d.fail()
			return ""
		}
		end += found
		text := d.rest[:end]
		if backslashes := len(text) - len(strings.TrimRight(text, `\`)); backslashes%2 == 1 {
			continue
		}
		d.rest = d.rest[end+1:]
		if !strings.Contains(text, `\`) {
			return text
		}
		return d.unquote(quoted[:end+2])
	}
}

// unquote goes by Go's syntax, which has every escape that encoding/json writes.
func (d *compactDecoder) unquote(quoted string) string {
	var text strings.Builder
	text.Grow(len(quoted))
	for rest := quoted[1 : len(quoted)-1]; ; {
		at := strings.IndexByte(rest, '\\')
		if at < 0 {
			text.WriteString(rest)
			return text.String()
		}
		char, _, tail, err := strconv.UnquoteChar(rest[at:], '"')
		if err != nil {
			d.fail()
			return ""
		}
		text.WriteString(rest[:at])
		text.WriteRune(char)
		rest = tail
	}
}

func (d *compactDecoder) literal() any {
	end := max(0, strings.IndexAny(d.rest, ",]}"))
	word := d.rest[:end]
	d.rest = d.rest[end:]
	switch word {
	case "null":
		return nil
	case "true":
		return true
	case "false":
		return false
	}
	number, err := strconv.ParseFloat(word, 64)
	if err != nil {
		d.fail()
	}
	return number
}
