package derive

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/syncmend/syncmend/internal/kube"
	"github.com/syncmend/syncmend/internal/repo/catalog/facts"
)

// maxDepth is the number of values that one fact may depend on together.
const maxDepth = 3

// explorer learns what a chart's values do. It sets many at once and compares the render with what the rules so far
// predict. A group whose render is as predicted is finished, and any other is split.
type explorer struct {
	chart    *helmChart
	sample   *facts.Sample
	settings []setting
	// budget is the number of renders after which combinations of values are no longer tried.
	budget int
	// templates has the template of each object, by ID, and mentions the values that each template reads.
	templates map[string]string
	mentions  map[string][][]string
	// refused holds the markers of the settings that fail to render, and broad those that act on many objects.
	refused, broad map[string]bool
}

// trial is a set of settings that are tried while others are held.
type trial struct {
	held  []setting
	focus []string
	// rules is where the effects go.
	rules *[]facts.Rule
}

// effect ties a rule to the setting that it is about.
type effect struct {
	setting setting
	rule    facts.Rule
}

// run fills in the sample's rules, and reports whether the budget was enough.
func (e *explorer) run() (complete bool) {
	top := trial{rules: &e.sample.Rules}
	found := e.try(top, e.settings)
	for _, f := range found {
		removesObjects := len(f.rule.Remove) > 0 && f.setting.is != nil
		changesMany := len(f.rule.Patch)+len(f.rule.Annotates) > 2
		e.broad[f.setting.marker] = removesObjects || changesMany
	}
	// A gate may do nothing until another value of its section is set too.
	for _, s := range e.settings {
		known := slices.ContainsFunc(found, func(f effect) bool { return f.setting.marker == s.marker })
		if s.isGate() && s.is == true && !known && !e.refused[s.marker] {
			found = append(found, effect{s, s.rule()})
		}
	}
	e.deepen(top, found)
	e.sample.Rules = tidy(e.sample.Rules)
	return e.chart.renders <= e.budget
}

// deepen records effects, and then looks for what other values do while each of them holds.
func (e *explorer) deepen(t trial, found []effect) {
	slices.SortStableFunc(found, func(a, b effect) int { return weight(b.rule) - weight(a.rule) })
	for _, f := range found {
		*t.rules = append(*t.rules, f.rule)
	}
	if len(t.held)+1 == maxDepth {
		return
	}
	for i, f := range found {
		if f.setting.is == nil || e.chart.renders > e.budget {
			continue
		}
		inner := trial{held: append(slices.Clone(t.held), f.setting), rules: &(*t.rules)[i].Then}
		section, others := e.related(inner, f)
		if len(section)+len(others) == 0 || !e.predicts(inner) {
			continue
		}
		deeper := e.try(inner, section)
		for _, added := range f.rule.Add {
			inner.focus = append(inner.focus, added.ID)
		}
		e.deepen(inner, append(deeper, e.try(inner, others)...))
	}
}

// predicts reports whether the rules are right about the held settings alone. If not, any further setting would get the
// blame.
func (e *explorer) predicts(t trial) bool {
	c, err := e.measure(t, nil)
	return err == nil && c.isEmpty()
}

// weight ranks a rule by how much a mistake about the objects that it adds would cost.
func weight(rule facts.Rule) int {
	heaviest := 0
	for _, object := range rule.Add {
		switch kind := object.Body.String("kind"); {
		case kind == "CustomResourceDefinition", isHook(object.Body), strings.HasSuffix(kind, "WebhookConfiguration"):
			return 2
		case object.Body.String("apiVersion") != "v1":
			heaviest = 1
		}
	}
	return heaviest
}

// related returns the settings in the section that an effect's gate opens, and the others that may bear on what it
// adds.
func (e *explorer) related(t trial, f effect) (section, others []setting) {
	prefix := f.setting.path[:len(f.setting.path)-1]
	changesHook := e.changesHook(f.rule)
	for _, s := range e.settings {
		isHeld := slices.ContainsFunc(t.held, func(held setting) bool { return slices.Equal(held.path, s.path) })
		underPrefix := hasPrefix(s.path, prefix)
		isSibling := len(prefix) > 0 && underPrefix
		isOpened := underPrefix && f.setting.isGate() && f.setting.is == true
		// A hook such as a migration often depends on a section such as externalDatabase.
		isExternal := strings.HasPrefix(s.path[0], "external") && len(t.held) == 1
		switch {
		case isHeld || e.refused[s.marker]:
		case isOpened, changesHook && (isSibling || isExternal):
			section = append(section, s)
		case weight(f.rule) > 0 && (isSibling || e.broad[s.marker] || e.isMentioned(s, f.rule.Add)):
			others = append(others, s)
		}
	}
	return section, others
}

func (e *explorer) changesHook(rule facts.Rule) bool {
	return slices.ContainsFunc(e.sample.Objects, func(o facts.Object) bool {
		return rule.Patch[o.ID] != nil && isHook(o.Body)
	})
}

func (e *explorer) isMentioned(s setting, objects []facts.Object) bool {
	return slices.ContainsFunc(objects, func(o facts.Object) bool {
		return slices.ContainsFunc(e.mentions[e.templates[o.ID]], func(mentioned []string) bool {
			return hasPrefix(s.path, mentioned)
		})
	})
}

// try tests settings in groups in which no two set the same value.
func (e *explorer) try(t trial, settings []setting) []effect {
	type group struct {
		annotates bool
		round     int
	}
	var order []group
	groups, uses := map[group][]setting{}, map[string]int{}
	for _, s := range settings {
		value, _, _ := strings.Cut(s.dotted(), "."+facts.ListSuffix)
		g := group{s.annotates, uses[value]}
		uses[value]++
		if groups[g] == nil {
			order = append(order, g)
		}
		groups[g] = append(groups[g], s)
	}
	var found []effect
	for _, g := range order {
		found = append(found, e.narrow(t, groups[g])...)
	}
	return found
}

func (e *explorer) narrow(t trial, group []setting) []effect {
	c, err := e.measure(t, group)
	switch {
	case len(group) == 1 && err != nil:
		e.refused[group[0].marker] = e.refused[group[0].marker] || len(t.held) == 0
		return nil
	case len(group) == 1:
		return e.learn(group[0], c)
	case err != nil || !c.isEmpty():
		// Many settings change something, so quarters take fewer renders than halves.
		var found []effect
		for part := range slices.Chunk(group, (len(group)+3)/4) {
			found = append(found, e.narrow(t, part)...)
		}
		return found
	}
	// Annotations say by their markers which setting they came from. One may hide another, so the silent ones get a
	// second try.
	var found []effect
	var silent []setting
	for _, s := range group {
		if learnt := e.learn(s, c); learnt != nil {
			found = append(found, learnt...)
		} else {
			silent = append(silent, s)
		}
	}
	if len(found) > 0 && len(silent) > 0 {
		found = append(found, e.narrow(t, silent)...)
	}
	return found
}

func (e *explorer) measure(t trial, group []setting) (change, error) {
	values := kube.Fields{}
	for _, s := range slices.Concat(t.held, group) {
		values = kube.MergePatch(values, s.values())
	}
	rendered, err := e.chart.render(probeRelease, values)
	if err != nil {
		return change{}, err
	}
	expected := e.sample.Apply(values).Objects
	return compare(expected, pair(expected, e.templates, rendered), t.focus), nil
}

// learn turns what one setting changed into a rule.
func (e *explorer) learn(s setting, c change) []effect {
	general := func(text string) string { return strings.ReplaceAll(text, s.marker, facts.ValueMark) }
	rule := s.rule()
	rule.Remove = c.removed
	rule.Annotates = c.annotated[s.marker]
	rule.Patch = map[string]kube.Fields{}
	rule.Sizes = maps.Clone(c.sizes)
	for id, patch := range c.patches {
		rule.Patch[id] = facts.Substitute(patch, general)
	}
	for _, p := range c.added {
		// What a chart makes of a nonsense choice says nothing of what it makes of a real one.
		if s.initial != "" && !strings.Contains(p.name()+p.namespace(), s.marker) {
			continue
		}
		p.ID = strings.ReplaceAll(p.ID, s.marker, "${"+s.dotted()+"}")
		p.Body = facts.Substitute(p.Body, general)
		e.register(p)
		wasOversized := e.sample.Sizes[p.ID] > facts.SizeLimit
		if isOversized := p.Size > facts.SizeLimit; isOversized != wasOversized {
			rule.Sizes[p.ID] = p.Size
		}
		rule.Add = append(rule.Add, p.Object)
	}
	if isIdle(rule) {
		return nil
	}
	return []effect{{s, rule}}
}

// register notes the template and size with which an object is first seen.
func (e *explorer) register(p skeleton) {
	if _, known := e.templates[p.ID]; known {
		return
	}
	e.templates[p.ID] = p.template
	if p.Size > 0 {
		e.sample.Sizes[p.ID] = p.Size
	}
}

func isIdle(rule facts.Rule) bool {
	return len(rule.Add)+len(rule.Patch)+len(rule.Sizes)+len(rule.Remove)+len(rule.Annotates)+len(rule.Then) == 0
}

// tidy drops the rules that do nothing, and puts annotations last, since a user's own outrank the chart's.
func tidy(rules []facts.Rule) []facts.Rule {
	for i := range rules {
		rules[i].Then = tidy(rules[i].Then)
	}
	rules = slices.DeleteFunc(rules, isIdle)
	slices.SortStableFunc(rules, func(a, b facts.Rule) int {
		if order := min(1, len(a.Annotates)) - min(1, len(b.Annotates)); order != 0 {
			return order
		}
		return slices.Compare(a.Path, b.Path)
	})
	return rules
}

// mentionsOf returns the paths of the values that each template reads, by the template's name in a render.
func mentionsOf(scopes []scope) map[string][][]string {
	mentions := map[string][][]string{}
	for _, s := range scopes {
		folder := strings.Join(extend([]string{scopes[0].chart.Name()}, s.path...), "/charts/")
		for _, file := range s.chart.Templates {
			name := path.Join(folder, file.Name)
			for _, groups := range mention.FindAllSubmatch(file.Data, -1) {
				mentions[name] = append(mentions[name], extend(s.path, strings.Split(string(groups[1][1:]), ".")...))
			}
		}
	}
	return mentions
}
