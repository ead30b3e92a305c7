package incident

import (
	"fmt"
	"slices"
	"strings"

	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/text"
	"github.com/syncmend/syncmend/internal/text/escape"
)

// maxDiagramChain is the longest chain that still makes a small diagram.
const maxDiagramChain = 6

// order shows what waits for what, and when each is applied before and after the patch.
func (p *page) order(finding *model.Finding) {
	before, after := finding.Chain, finding.Fix.ChainAfter
	if len(before) < 2 {
		return
	}
	if len(after) != len(before) {
		after = before
	}
	rows := [][]string{{"Each needs the next", "App", "Before", "After"}}
	for i, link := range before {
		step := escaped(after[i].Step)
		if after[i].Step != link.Step && step != "" {
			step = "**" + step + "**"
		}
		name := p.link(code(link.Kind+" "+link.Name), model.Location{File: link.File, Line: link.Line})
		rows = append(rows, []string{name, escaped(link.App), escaped(link.Step), step})
	}
	p.Add("#### The order")
	p.table(rows)
	if len(before) > maxDiagramChain {
		return
	}
	// A retry moves nothing: it makes the app try until the provider is there.
	moved := !slices.EqualFunc(before, after, func(a, b model.Link) bool { return a.Step == b.Step })
	subgraphs := subgraph("Before", before, "-.->|needs|") + subgraph("After", after, arrowAfter(moved))
	p.fence("mermaid", "flowchart TB\n"+subgraphs+"  Before ~~~ After")
}

func arrowAfter(moved bool) string {
	if moved {
		return "-->|finds|"
	}
	return "-->|can wait for|"
}

func subgraph(name string, chain []model.Link, arrow string) string {
	nodes := make([]string, len(chain))
	for i, link := range chain {
		label := escape.Mermaid(text.Shorten(link.Kind+" "+link.Name, maxTitle))
		if link.Step != "" {
			label += "<br/>" + escape.Mermaid(text.Shorten(link.Step, maxTitle))
		}
		nodes[i] = fmt.Sprintf(`%s%d["%s"]`, name[:1], i, label)
	}
	return fmt.Sprintf("  subgraph %s\n    direction LR\n    %s\n  end\n", name, strings.Join(nodes, " "+arrow+" "))
}
