package graph

import (
	"fmt"
	"slices"
	"strings"

	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/text"
	"github.com/syncmend/syncmend/internal/text/escape"
)

// diagram is a view as nested groups, nodes and edges, which Mermaid and DOT only spell differently.
type diagram struct {
	shapes []shape
	edges  []edge
}

// shape is a node, or a group if it has parts.
type shape struct {
	id, label string
	verdict   model.Verdict
	parts     []shape
}

type edge struct {
	from, to, label string
	verdict         model.Verdict
	soft            bool
}

// mergedWith joins two edges between the same shapes. It drops the label, which would describe only one of them.
func (e edge) mergedWith(other edge) edge {
	return edge{from: e.from, to: e.to, verdict: stronger(e.verdict, other.verdict), soft: e.soft && other.soft}
}

func newDiagram(v *view) diagram {
	var d diagram
	idOf := func(box int) string {
		if index := v.Boxes[box].Lane; v.Lanes[index].Folded {
			return fmt.Sprint("app", index)
		}
		if hidden := v.Boxes[box]; hidden.Hidden {
			at := slices.IndexFunc(v.Lanes[hidden.Lane].Steps, func(s step) bool { return s.Name == hidden.Step })
			return fmt.Sprint("app", hidden.Lane, "s", at, "rest")
		}
		return fmt.Sprint("n", box)
	}
	linked, edgeAt := map[string]bool{}, map[[2]string]int{}
	for _, a := range v.Arrows {
		e := edge{from: idOf(a.From), to: idOf(a.To), label: a.Via, verdict: a.Verdict, soft: a.Soft}
		if at, ok := edgeAt[[2]string{e.from, e.to}]; ok {
			d.edges[at] = d.edges[at].mergedWith(e)
		} else if e.from != e.to {
			edgeAt[[2]string{e.from, e.to}] = len(d.edges)
			linked[e.from] = true
			linked[e.to] = true
			d.edges = append(d.edges, e)
		}
	}
	unrelatedApps := 0
	for index, l := range v.Lanes {
		app := shape{id: fmt.Sprint("app", index), label: l.title() + tag(l.Verdict), verdict: l.Verdict}
		if !l.Folded {
			app.parts = stepShapes(v, l, app.id)
		} else if !linked[app.id] && l.Verdict == "" {
			unrelatedApps++
			continue
		}
		d.shapes = append(d.shapes, app)
	}
	if unrelatedApps > 0 {
		label := text.Count(unrelatedApps, "app") + " with no finding and no need across apps"
		d.shapes = append(d.shapes, shape{id: "rest", label: label})
	}
	return d
}

func stepShapes(v *view, l *lane, laneID string) []shape {
	var steps []shape
	for i, s := range l.Steps {
		group := shape{id: fmt.Sprint(laneID, "s", i), label: s.Name}
		boxes, rest := v.shown(s)
		for _, id := range boxes {
			object := shape{id: fmt.Sprint("n", id), label: v.Boxes[id].title(), verdict: v.Boxes[id].Verdict}
			group.parts = append(group.parts, object)
		}
		if rest > 0 {
			group.parts = append(group.parts, shape{id: group.id + "rest", label: restLabel(boxes, rest)})
		}
		steps = append(steps, group)
	}
	return steps
}

func colour(verdict model.Verdict) string {
	switch verdict {
	case model.Blocks:
		return "#cf222e"
	case model.Heals:
		return "#0969da"
	default:
		return "#9a6700"
	}
}

func asMermaid(v *view) string {
	d := newDiagram(v)
	var out, styles strings.Builder
	var write func(shapes []shape, indent string)
	write = func(shapes []shape, indent string) {
		for _, s := range shapes {
			if s.verdict != "" {
				fmt.Fprintf(&styles, "  style %s stroke:%s,stroke-width:3px\n", s.id, colour(s.verdict))
			}
			if s.parts == nil {
				fmt.Fprintf(&out, "%s%s[\"%s\"]\n", indent, s.id, escape.Mermaid(s.label))
				continue
			}
			fmt.Fprintf(&out, "%ssubgraph %s[\"%s\"]\n", indent, s.id, escape.Mermaid(s.label))
			write(s.parts, indent+"  ")
			fmt.Fprintf(&out, "%send\n", indent)
		}
	}
	// Arrows point at what comes first, so right to left puts a sound boot in reading order.
	out.WriteString("flowchart RL\n")
	write(d.shapes, "  ")
	for i, e := range d.edges {
		link := "-->"
		if e.verdict != "" {
			link = "==>"
			fmt.Fprintf(&styles, "  linkStyle %d stroke:%s,stroke-width:3px\n", i, colour(e.verdict))
		} else if e.soft {
			link = "-.->"
		}
		if e.label != "" {
			link += `|"` + escape.Mermaid(e.label) + `"|`
		}
		fmt.Fprintf(&out, "  %s %s %s\n", e.from, link, e.to)
	}
	return out.String() + styles.String()
}

func asDOT(v *view) string {
	d := newDiagram(v)
	var out strings.Builder
	var write func(shapes []shape, indent string)
	write = func(shapes []shape, indent string) {
		for _, s := range shapes {
			if s.parts == nil {
				fmt.Fprintf(&out, "%s%s [%s];\n", indent, s.id, dotAttributes(s.label, s.verdict))
				continue
			}
			fmt.Fprintf(&out, "%ssubgraph cluster_%s {\n", indent, s.id)
			fmt.Fprintf(&out, "%s  graph [%s];\n", indent, dotAttributes(s.label, s.verdict))
			write(s.parts, indent+"  ")
			fmt.Fprintf(&out, "%s}\n", indent)
		}
	}
	out.WriteString("digraph boot {\n  graph [rankdir=RL, fontname=\"sans-serif\"];\n")
	out.WriteString("  node [shape=box, fontname=\"sans-serif\"];\n")
	write(d.shapes, "  ")
	for _, e := range d.edges {
		attributes := dotAttributes(e.label, e.verdict)
		if e.soft && e.verdict == "" {
			attributes += ", style=dashed"
		}
		fmt.Fprintf(&out, "  %s -> %s [%s];\n", e.from, e.to, attributes)
	}
	return out.String() + "}\n"
}

// dotAttributes always sets the pen, which a nested group would otherwise inherit.
func dotAttributes(label string, verdict model.Verdict) string {
	quoted := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "&", "&amp;").Replace(escape.Terminal(label))
	if verdict == "" {
		return `label="` + quoted + `", color=gray45, penwidth=1`
	}
	return `label="` + quoted + `", color="` + colour(verdict) + `", penwidth=3`
}
