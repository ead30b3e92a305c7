package derive

import (
	"cmp"
	"slices"
	"strings"

	chart "helm.sh/helm/v4/pkg/chart/v2"

	"github.com/syncmend/syncmend/internal/kube"
	"github.com/syncmend/syncmend/internal/repo/catalog/facts"
)

// maxNameLength is the longest name that Kubernetes allows most objects.
const maxNameLength = 63

// scope is a chart or subchart, with the place of its values.
type scope struct {
	chart *chart.Chart
	path  []string
	// enabling holds the values that turn the subchart on.
	enabling kube.Fields
}

func (s scope) withDescendants() []scope {
	scopes := []scope{s}
	declared := slices.Clone(s.chart.Metadata.Dependencies)
	for _, sub := range s.chart.Dependencies() {
		if !slices.ContainsFunc(declared, func(d *chart.Dependency) bool { return d.Name == sub.Name() }) {
			declared = append(declared, &chart.Dependency{Name: sub.Name()})
		}
	}
	for _, dependency := range declared {
		sub := subchart(s.chart, dependency.Name)
		if sub == nil || sub.Metadata.Type == "library" {
			continue
		}
		child := scope{chart: sub, path: extend(s.path, cmp.Or(dependency.Alias, dependency.Name)), enabling: s.enabling}
		if condition, _, _ := strings.Cut(dependency.Condition, ","); condition != "" {
			child.enabling = kube.MergePatch(s.enabling, nest(extend(s.path, strings.Split(condition, ".")...), true))
		}
		scopes = append(scopes, child.withDescendants()...)
	}
	return scopes
}

func extend(path []string, keys ...string) []string { return slices.Concat(path, keys) }

// findNames learns how each scope names its objects, and from then on renders those names as placeholders.
func (h *helmChart) findNames(scopes []scope) []facts.Name {
	var names []facts.Name
	for _, s := range scopes {
		if name, ok := h.findName(s); ok {
			names = append(names, name)
		}
	}
	// One stem may start another, so the longer must be looked for first.
	slices.SortStableFunc(names, func(a, b facts.Name) int { return len(b.Chart) - len(a.Chart) })
	var pairs []string
	for _, name := range names {
		pairs = append(pairs, name.Stem(probeRelease, nil), name.Mark())
	}
	h.useMarks(append(pairs, probeRelease, facts.ReleaseMark, probeNamespace, facts.NamespaceMark,
		"-"+facts.Dashed(h.chart.Metadata.Version)+"-", "-"+facts.VersionMark+"-")...)
	return names
}

func (h *helmChart) findName(s scope) (facts.Name, bool) {
	namesWith := func(release, key, value string) []string {
		values := s.enabling
		if key != "" {
			values = kube.MergePatch(values, nest(extend(s.path, key), value))
		}
		skeletons, _ := h.render(release, values) // a chart that refuses the probe has no rule to learn
		var names []string
		for _, p := range skeletons {
			names = append(names, p.kind()+"/"+p.name())
		}
		return names
	}
	const override = "qzf"
	plain := namesWith(probeRelease, "", "")
	stem, form := commonStem(plain, namesWith(probeRelease, "fullnameOverride", override), override)
	chartName, followsRelease := strings.CutPrefix(stem, probeRelease+"-")
	if !followsRelease {
		return facts.Name{}, false
	}
	yields := func(names []string, stem string) bool {
		return slices.Contains(names, strings.Replace(form, override, stem, 1))
	}
	name := facts.Name{Path: s.path, Chart: chartName, Max: len(stem)}
	for _, long := range namesWith(probeRelease, "fullnameOverride", strings.Repeat("q", 2*maxNameLength)) {
		name.Max = max(name.Max, min(strings.Count(long, "q"), maxNameLength))
	}
	name.Folds = yields(namesWith(chartName, "", ""), chartName)
	name.Renames = yields(namesWith(probeRelease, "nameOverride", "qzr"), probeRelease+"-qzr")
	return name, true
}

// commonStem returns the text that the override most often replaced, with a name in which it did so.
func commonStem(plain, overridden []string, override string) (stem, form string) {
	votes := map[string]int{}
	for _, candidate := range overridden {
		before, after, found := strings.Cut(candidate, override)
		if !found {
			continue
		}
		for _, name := range plain {
			rest, starts := strings.CutPrefix(name, before)
			middle, ends := strings.CutSuffix(rest, after)
			if !starts || !ends || slices.Contains(overridden, name) {
				continue
			}
			votes[middle]++
			if stem == "" || cmp.Or(votes[middle]-votes[stem], len(stem)-len(middle)) > 0 {
				stem, form = middle, candidate
			}
		}
	}
	return stem, form
}
