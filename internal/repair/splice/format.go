package splice

import (
	"bytes"
	"encoding/json"
	"regexp"
	"strings"
	"unicode"

	"sigs.k8s.io/kustomize/kyaml/yaml"
)

// habits are the ways of a document that new text follows.
type habits struct {
	indent int
	// listIndent is how far a dash stands in from its key; 0 is the indentless style.
	listIndent int
	quote      yaml.Style
	json       bool
}

func usualHabits() habits { return habits{indent: 2, listIndent: 2, quote: yaml.DoubleQuotedStyle} }

// Format writes a map or list as a YAML document of its own.
func Format(v *Value) string { return strings.Join(usualHabits().lines(v), "\n") + "\n" }

func (d *document) habits() habits {
	var indents, listIndents []int
	singles := 0
	var visit func(node *yaml.Node)
	visit = func(node *yaml.Node) {
		if node.Style&yaml.SingleQuotedStyle != 0 {
			singles++
		} else if node.Style&yaml.DoubleQuotedStyle != 0 {
			singles--
		}
		for i, child := range node.Content {
			if node.Kind == yaml.MappingNode && i%2 == 1 && len(child.Content) > 0 && !isFlow(child) {
				if key := node.Content[i-1]; child.Kind == yaml.MappingNode {
					indents = append(indents, child.Content[0].Column-key.Column)
				} else {
					listIndents = append(listIndents, d.column(d.dashOf(child.Content[0]))+1-key.Column)
				}
			}
			visit(child)
		}
	}
	visit(d.root)
	h := usualHabits()
	h.indent = max(commonest(indents, h.indent), 1)
	h.listIndent = max(commonest(listIndents, h.indent), 0)
	if singles > 0 {
		h.quote = yaml.SingleQuotedStyle
	}
	h.json = isFlow(d.root) && json.Valid(d.masked[d.from:d.to])
	return h
}

func commonest(numbers []int, fallback int) int {
	counts := map[int]int{}
	best := fallback
	for _, n := range numbers {
		if counts[n]++; counts[n] > counts[best] {
			best = n
		}
	}
	return best
}

var (
	plainText = regexp.MustCompile(`^(?:[A-Za-z0-9_/]|\.\.?/)[A-Za-z0-9_./=,-]*$`)
	// YAML 1.1, which Argo CD and Helm read, gives these a type that the parser here doesn't.
	typedInOldYAML = regexp.MustCompile(`^(?i:y|n|yes|no|on|off|[0-9][0-9_.,-]*)$`)
)

func canBePlain(s string, inFlow bool) bool {
	splitsInFlow := inFlow && strings.Contains(s, ",")
	if !plainText.MatchString(s) || typedInOldYAML.MatchString(s) || splitsInFlow {
		return false
	}
	return (&yaml.Node{Kind: yaml.ScalarNode, Value: s}).ShortTag() == yaml.NodeTagString
}

// scalar writes a scalar on one line. like is the style of the text that it replaces or follows.
func (h habits) scalar(v *Value, like yaml.Style, inFlow bool) string {
	if v.kind == null {
		return "null"
	}
	quote := like & (yaml.SingleQuotedStyle | yaml.DoubleQuotedStyle)
	staysPlain := quote == 0 && v.style == 0 && !h.json && canBePlain(v.text, inFlow)
	if v.kind == literal || staysPlain {
		return v.text
	}
	if quote == 0 {
		quote = h.quote
		if strings.Contains(v.text, `"`) && !h.json {
			quote = yaml.SingleQuotedStyle
		}
	}
	if quote == yaml.SingleQuotedStyle && !strings.ContainsFunc(v.text, func(r rune) bool { return !unicode.IsPrint(r) }) {
		return "'" + strings.ReplaceAll(v.text, "'", "''") + "'"
	}
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(v.text) // a string always encodes
	return strings.TrimSpace(out.String())
}

// lines writes a map or list in block style, from column 0.
func (h habits) lines(v *Value) []string {
	var lines []string
	for i, item := range v.items {
		if v.kind == mapping {
			lines = append(lines, h.entry(h.scalar(String(v.keys[i]), 0, false), item)...)
		} else {
			lines = append(lines, h.item(item, 0, len("- "))...)
		}
	}
	return lines
}

func (h habits) entry(key string, v *Value) []string {
	head, body := h.headAndBody(v, 0)
	return append([]string{strings.TrimSuffix(key+": "+head, " ")}, body...)
}

// headAndBody splits a value into what follows its key's colon and the lines below, indented from the key.
func (h habits) headAndBody(v *Value, like yaml.Style) (head string, body []string) {
	switch {
	case v.style == yaml.LiteralStyle:
		return "|", indented(h.indent, textLines(v.text))
	case len(v.items) == 0:
		return h.flow(v, like, false), nil
	case v.kind == sequence:
		return "", indented(h.listIndent, h.lines(v))
	default:
		return "", indented(h.indent, h.lines(v))
	}
}

// item writes a list item whose content stands gap columns from its dash.
func (h habits) item(v *Value, like yaml.Style, gap int) []string {
	lines := []string{h.flow(v, like, false)}
	if len(v.items) > 0 {
		lines = h.lines(v)
	}
	lines = indented(gap, lines)
	lines[0] = "-" + lines[0][1:]
	return lines
}

// flow writes any value on one line.
func (h habits) flow(v *Value, like yaml.Style, inFlow bool) string {
	if !v.isCollection() {
		return h.scalar(v, like, inFlow)
	}
	var parts []string
	for i, item := range v.items {
		parts = append(parts, h.flowKey(v, i, 0)+h.flow(item, 0, true))
	}
	return brackets(v)[:1] + strings.Join(parts, ", ") + brackets(v)[1:]
}

// spread writes a value in flow style with an entry a line, as JSON usually is.
func (h habits) spread(v *Value, like yaml.Style, margin, unit string) string {
	if len(v.items) == 0 {
		return h.flow(v, like, true)
	}
	var parts []string
	for i, item := range v.items {
		parts = append(parts, margin+unit+h.flowKey(v, i, 0)+h.spread(item, 0, margin+unit, unit))
	}
	return brackets(v)[:1] + strings.Join(parts, ",") + margin + brackets(v)[1:]
}

func (h habits) flowKey(v *Value, index int, like yaml.Style) string {
	if v.kind != mapping {
		return ""
	}
	return h.scalar(String(v.keys[index]), like, true) + ": "
}

func brackets(v *Value) string {
	if v.kind == mapping {
		return "{}"
	}
	return "[]"
}

func textLines(text string) []string { return strings.Split(strings.TrimSuffix(text, "\n"), "\n") }

func indented(by int, lines []string) []string {
	out := make([]string, len(lines))
	for i, line := range lines {
		if line != "" {
			out[i] = strings.Repeat(" ", max(by, 0)) + line
		}
	}
	return out
}
