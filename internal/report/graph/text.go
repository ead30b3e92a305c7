package graph

import (
	"fmt"
	"strings"

	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/text"
	"github.com/syncmend/syncmend/internal/text/escape"
)

func asText(v *view) string {
	needs := map[int][]*arrow{}
	for _, a := range v.Arrows {
		needs[a.From] = append(needs[a.From], a)
	}
	var lines, folded []string
	for index, l := range v.Lanes {
		if l.Folded {
			folded = append(folded, "  "+heading(l)+": "+l.outline())
			continue
		}
		lines = append(lines, heading(l))
		for _, s := range l.Steps {
			lines = append(lines, stepLines(v, s, needs)...)
		}
		for _, f := range v.Faults {
			if f.Lane == index {
				lines = append(lines, fmt.Sprintf("  %s: %s [%s]", f.Verdict, f.Message, f.Rule))
			}
		}
		lines = append(lines, "")
	}
	if len(folded) > 0 {
		lines = append(append(lines, text.Count(len(folded), "app")+" in short; --app NAME or --all draws them:"), folded...)
	}
	for i, line := range lines {
		lines[i] = escape.Terminal(line)
	}
	return strings.TrimRight(strings.Join(lines, "\n"), "\n") + "\n"
}

func heading(l *lane) string {
	text := l.title()
	if l.About != "" {
		text += " (" + l.About + ")"
	}
	return text + tag(l.Verdict)
}

func tag(verdict model.Verdict) string {
	if verdict == "" {
		return ""
	}
	return " [" + string(verdict) + "]"
}

func stepLines(v *view, s step, needs map[int][]*arrow) []string {
	lines := []string{"  " + s.Name}
	boxes, rest := v.shown(s)
	for _, id := range boxes {
		b := v.Boxes[id]
		if b.Verdict == "" {
			lines = append(lines, "    "+b.title())
		} else {
			lines = append(lines, "  ! "+b.title()+"  "+b.Place.Text)
		}
		for _, a := range needs[id] {
			lines = append(lines, "      "+needLine(v, a))
		}
	}
	if rest > 0 {
		lines = append(lines, "    "+restLabel(boxes, rest))
	}
	return lines
}

func needLine(v *view, a *arrow) string {
	to, symbol := v.Boxes[a.To], "-> "
	if a.Verdict != "" {
		symbol = "=> "
	}
	where := to.Step
	if to.Lane != v.Boxes[a.From].Lane {
		where = "app " + v.Lanes[to.Lane].App + ", " + where
	}
	if a.Via != "" {
		symbol += a.Via + ", from "
	}
	return symbol + to.title() + " (" + where + ")" + tag(a.Verdict)
}

func restLabel(boxes []int, rest int) string {
	if len(boxes) == 0 {
		return text.Count(rest, "object")
	}
	return fmt.Sprintf("and %d more", rest)
}
