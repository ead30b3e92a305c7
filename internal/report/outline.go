package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/syncmend/syncmend/internal/argo"
	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/text"
)

// How much of a list is written, unless the report is verbose.
const (
	maxListWidth = 70
	maxRows      = 8
)

// outline sorts a report into the parts that text and Markdown share.
type outline struct {
	report  *model.Report
	verbose bool
	worlds  int

	detailed []*model.Finding
	races    map[model.Verdict][]group[*model.Finding] // by provider
	broken   []group[model.AppReport]                  // by reason
	unseen   []group[model.AppReport]                  // by reason
}

type group[T any] struct {
	key   string
	items []T
}

func newOutline(report *model.Report, verbose bool) *outline {
	o := &outline{report: report, verbose: verbose, races: map[model.Verdict][]group[*model.Finding]{}}
	o.worlds = len(distinct(report.Apps, func(app model.AppReport) string { return app.World }))
	races := map[model.Verdict][]*model.Finding{}
	for _, finding := range report.Findings {
		switch {
		case verbose, finding.Cause, patched(finding):
			o.detailed = append(o.detailed, finding)
		case finding.Baselined:
		case finding.Verdict == model.Latches && len(finding.Also) > 0: // it stands for many races already
			o.detailed = append(o.detailed, finding)
		case finding.Verdict == model.Latches, finding.Verdict == model.Heals:
			races[finding.Verdict] = append(races[finding.Verdict], finding)
		default:
			o.detailed = append(o.detailed, finding)
		}
	}
	for verdict, findings := range races {
		o.races[verdict] = groupBy(findings, provider)
	}
	var broken, unseen []model.AppReport
	for _, app := range report.Apps {
		if app.Broken {
			broken = append(broken, app)
		} else if app.Rendered != model.Full {
			unseen = append(unseen, app)
		}
	}
	o.broken = groupBy(broken, reason)
	o.unseen = groupBy(unseen, reason)
	if !verbose && len(o.unseen) > maxRows/2 {
		o.unseen = groupBy(unseen, cause)
		for i, g := range o.unseen {
			if reasons := distinct(g.items, reason); len(reasons) == 1 {
				o.unseen[i].key = reasons[0]
			}
		}
	}
	return o
}

func provider(finding *model.Finding) string {
	switch {
	case finding.Provider != "":
		return finding.Provider
	case len(finding.Chain) > 1 && finding.Chain[len(finding.Chain)-1].App == finding.App:
		return "an object of the same app"
	default:
		return "something outside the repo"
	}
}

func reason(app model.AppReport) string { return app.Reason }

// cause is the end of an app's first reason, which leaves out the chart or URL that makes each reason differ.
func cause(app model.AppReport) string {
	first, _, _ := strings.Cut(app.Reason, "; ")
	parts := strings.Split(first, ": ")
	if app.Rendered == model.Catalogued {
		return parts[len(parts)-1] + "; the catalog stands in"
	}
	return parts[len(parts)-1]
}

func patched(finding *model.Finding) bool {
	return finding.Fix != nil && finding.Fix.State == model.Patch
}

func raceTitle(verdict model.Verdict) string {
	if verdict == model.Latches {
		return "Latches: these stay failed unless their provider is quick enough"
	}
	return "Heals: these fail at first, and converge unaided"
}

// inWorld names an app, with its world if the report has several.
func (o *outline) inWorld(app, world string) string {
	if o.worlds > 1 && world != "" {
		return app + " in " + world
	}
	return app
}

// about says which app a finding concerns, and which others it holds up.
func (o *outline) about(finding *model.Finding) string {
	text := o.inWorld(finding.App, cmp.Or(o.list(finding.Worlds), finding.World))
	if len(finding.Affects) > 0 && len(finding.Also) > 0 {
		text += "; it also concerns " + o.list(finding.Affects)
	} else if len(finding.Affects) > 0 {
		text += ", which holds up " + o.list(finding.Affects)
	}
	if finding.Baselined {
		text += " (accepted by the baseline)"
	}
	return text
}

func (o *outline) reach(fix *model.Fix) string {
	return o.list(distinct(fix.Reach, func(r model.Reached) string {
		if r.Cluster != "" && r.Cluster != argo.InCluster {
			return o.inWorld(r.App, r.World) + " on " + r.Cluster
		}
		return o.inWorld(r.App, r.World)
	}))
}

func (o *outline) waiters(findings []*model.Finding) string {
	return o.list(distinct(findings, func(f *model.Finding) string { return f.App }))
}

func (o *outline) names(apps []model.AppReport) string {
	return o.list(distinct(apps, func(app model.AppReport) string { return app.Name }))
}

func rulesOf(findings []*model.Finding) string {
	return strings.Join(distinct(findings, func(f *model.Finding) string { return f.Rule }), ", ")
}

func (o *outline) list(names []string) string {
	width := 0
	for i, name := range names {
		if width += len(name) + len(", "); width > maxListWidth && !o.verbose && i > 0 && i < len(names)-1 {
			return fmt.Sprintf("%s and %d more", strings.Join(names[:i], ", "), len(names)-i)
		}
	}
	return strings.Join(names, ", ")
}

// firstRows returns the rows to write, and the number left out.
func firstRows[T any](o *outline, rows []T) ([]T, int) {
	if o.verbose || len(rows) <= maxRows+1 {
		return rows, 0
	}
	return rows[:maxRows], len(rows) - maxRows
}

// summary counts apps and findings. It never calls an app fine that wasn't seen.
func (o *outline) summary() string {
	seen, found := map[model.Coverage]int{}, map[model.Verdict]int{}
	accepted := 0
	for _, app := range o.report.Apps {
		seen[app.Rendered]++
	}
	for _, finding := range o.report.Findings {
		if finding.Baselined {
			accepted++
		} else {
			found[finding.Verdict]++
		}
	}
	apps := text.Count(len(o.report.Apps), "app")
	if o.worlds > 1 {
		apps += " in " + text.Count(o.worlds, "world")
	}
	gaps := tallies(tally{seen[model.Partial], "seen in part"}, tally{seen[model.Catalogued], "known from the catalog"},
		tally{seen[model.NotRendered], "unseen"})
	nothing := "no findings"
	if gaps != "" {
		apps += " (" + gaps + ")"
		nothing = "no findings in what was seen"
	}
	findings := tallies(
		tally{found[model.Blocks], "blocks"},
		tally{found[model.Latches], "latches"},
		tally{found[model.Heals], "heals"},
		tally{found[model.NotOrdering], "not-ordering"},
		tally{found[model.Unknown], "unknown"},
		tally{accepted, "accepted by the baseline"},
	)
	return apps + ": " + cmp.Or(findings, nothing) + "."
}

type tally struct {
	count int
	what  string
}

func tallies(all ...tally) string {
	var parts []string
	for _, t := range all {
		if t.count > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", t.count, t.what))
		}
	}
	return strings.Join(parts, ", ")
}

// groupBy returns the largest groups first.
func groupBy[T any](items []T, key func(T) string) []group[T] {
	byKey := map[string][]T{}
	for _, item := range items {
		byKey[key(item)] = append(byKey[key(item)], item)
	}
	groups := make([]group[T], 0, len(byKey))
	for key, items := range byKey {
		groups = append(groups, group[T]{key, items})
	}
	slices.SortFunc(groups, func(a, b group[T]) int {
		return cmp.Or(cmp.Compare(len(b.items), len(a.items)), cmp.Compare(a.key, b.key))
	})
	return groups
}

func distinct[T any](items []T, key func(T) string) []string {
	keys := make([]string, len(items))
	for i, item := range items {
		keys[i] = key(item)
	}
	slices.Sort(keys)
	return slices.Compact(keys)
}

func lines(text string) []string {
	return strings.Split(strings.TrimRight(strings.ReplaceAll(text, "\r\n", "\n"), "\n"), "\n")
}

func locationOf(link model.Link) model.Location {
	return model.Location{File: link.File, Line: link.Line}
}
