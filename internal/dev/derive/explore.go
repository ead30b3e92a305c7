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
// predict; a group that holds no surprise is done with, and any other is split.
type explorer struct {
	chart  *helmChart
	sample *facts.Sample
	knobs  []knob
	// budget is the number of renders after which combinations of values are no longer tried.
	budget int
	// templates has the template of each object, by ID, and mentions the values that each template reads.
	templates map[string]string
	mentions  map[string][][]string
	// refused holds the markers of the knobs that fail to render, and broad those that act on many objects.
	refused, broad map[string]bool
}

// trial is a set of knobs that are tried while others are held.
type trial struct {
	held  []knob
	focus []string
	// rules is where the findings go.
	rules *[]facts.Rule
}

// finding ties a rule to the knob that it is about.
type finding struct {
	knob knob
	rule facts.Rule
}

// run fills in the sample's rules, and reports whether the budget was enough.
func (e *explorer) run() (complete bool) {
	top := trial{rules: &e.sample.Rules}
	found := e.try(top, e.knobs)
	for _, f := range found {
		e.broad[f.knob.marker] = len(f.rule.Remove) > 0 && f.knob.is != nil || len(f.rule.Patch)+len(f.rule.Annotates) > 2
	}
	// A gate may do nothing until another value of its section is set too.
	for _, k := range e.knobs {
		known := slices.ContainsFunc(found, func(f finding) bool { return f.knob.marker == k.marker })
		if k.isGate() && k.is == true && !known && !e.refused[k.marker] {
			found = append(found, finding{k, k.rule()})
		}
	}
	e.deepen(top, found)
	e.sample.Rules = tidy(e.sample.Rules)
	return e.chart.renders <= e.budget
}

// deepen records findings, and then looks for what other values do while each of them holds.
func (e *explorer) deepen(t trial, found []finding) {
	slices.SortStableFunc(found, func(a, b finding) int { return weight(b.rule) - weight(a.rule) })
	for _, f := range found {
		*t.rules = append(*t.rules, f.rule)
	}
	if len(t.held)+1 == maxDepth {
		return
	}
	for i, f := range found {
		if f.knob.is == nil || e.chart.renders > e.budget {
			continue
		}
		inner := trial{held: append(slices.Clone(t.held), f.knob), rules: &(*t.rules)[i].Then}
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

// predicts reports whether the rules are right about the held knobs alone. If not, any further knob would get the blame.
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

// related returns the knobs in the section that a finding's gate opens, and the others that may bear on what it adds.
func (e *explorer) related(t trial, f finding) (section, others []knob) {
	prefix := f.knob.path[:len(f.knob.path)-1]
	changesHook := e.changesHook(f.rule)
	for _, k := range e.knobs {
		isHeld := slices.ContainsFunc(t.held, func(held knob) bool { return slices.Equal(held.path, k.path) })
		switch opens := f.knob.isGate() && f.knob.is == true; {
		case isHeld || e.refused[k.marker]:
		case hasPrefix(k.path, prefix) && (opens || len(prefix) > 0 && changesHook),
			changesHook && strings.HasPrefix(k.path[0], "external") && len(t.held) == 1:
			section = append(section, k)
		case weight(f.rule) > 0 && (e.broad[k.marker] || e.isMentioned(k, f.rule.Add) || len(prefix) > 0 && hasPrefix(k.path, prefix)):
			others = append(others, k)
		}
	}
	return section, others
}

func (e *explorer) changesHook(rule facts.Rule) bool {
	return slices.ContainsFunc(e.sample.Objects, func(o facts.Object) bool { return rule.Patch[o.ID] != nil && isHook(o.Body) })
}

func (e *explorer) isMentioned(k knob, objects []facts.Object) bool {
	return slices.ContainsFunc(objects, func(o facts.Object) bool {
		return slices.ContainsFunc(e.mentions[e.templates[o.ID]], func(mentioned []string) bool { return hasPrefix(k.path, mentioned) })
	})
}

// try tests knobs in groups in which no two set the same value.
func (e *explorer) try(t trial, knobs []knob) []finding {
	type group struct {
		annotates bool
		round     int
	}
	var order []group
	groups, uses := map[group][]knob{}, map[string]int{}
	for _, k := range knobs {
		value, _, _ := strings.Cut(k.dotted(), "."+facts.ListSuffix)
		g := group{k.annotates, uses[value]}
		uses[value]++
		if groups[g] == nil {
			order = append(order, g)
		}
		groups[g] = append(groups[g], k)
	}
	var found []finding
	for _, g := range order {
		found = append(found, e.narrow(t, groups[g])...)
	}
	return found
}

func (e *explorer) narrow(t trial, group []knob) []finding {
	c, err := e.measure(t, group)
	switch {
	case len(group) == 1 && err != nil:
		e.refused[group[0].marker] = e.refused[group[0].marker] || len(t.held) == 0
		return nil
	case len(group) == 1:
		return e.learn(group[0], c)
	case err != nil || !c.isEmpty():
		// Surprises are dense, so quarters take fewer renders than halves.
		var found []finding
		for part := range slices.Chunk(group, (len(group)+3)/4) {
			found = append(found, e.narrow(t, part)...)
		}
		return found
	}
	// Annotations say by their markers which knob they came from. One may hide another, so the silent ones get a second try.
	var found []finding
	var silent []knob
	for _, k := range group {
		if learnt := e.learn(k, c); learnt != nil {
			found = append(found, learnt...)
		} else {
			silent = append(silent, k)
		}
	}
	if len(found) > 0 && len(silent) > 0 {
		found = append(found, e.narrow(t, silent)...)
	}
	return found
}

func (e *explorer) measure(t trial, group []knob) (change, error) {
	values := kube.Fields{}
	for _, k := range slices.Concat(t.held, group) {
		values = kube.MergePatch(values, k.values())
	}
	rendered, err := e.chart.render(probeRelease, values)
	if err != nil {
		return change{}, err
	}
	expected := e.sample.Apply(values).Objects
	return compare(expected, pair(expected, e.templates, rendered), t.focus), nil
}

// learn turns what one knob changed into a rule.
func (e *explorer) learn(k knob, c change) []finding {
	general := func(text string) string { return strings.ReplaceAll(text, k.marker, facts.ValueMark) }
	rule := k.rule()
	rule.Remove, rule.Annotates = c.removed, c.annotated[k.marker]
	rule.Patch, rule.Sizes = map[string]kube.Fields{}, maps.Clone(c.sizes)
	for id, patch := range c.patches {
		rule.Patch[id] = facts.Substitute(patch, general)
	}
	for _, p := range c.added {
		// What a chart makes of a nonsense choice says nothing of what it makes of a real one.
		if k.initial != "" && !strings.Contains(p.name()+p.namespace(), k.marker) {
			continue
		}
		p.ID = strings.ReplaceAll(p.ID, k.marker, "${"+k.dotted()+"}")
		p.Body = facts.Substitute(p.Body, general)
		e.register(p)
		if p.Size > facts.SizeLimit != (e.sample.Sizes[p.ID] > facts.SizeLimit) {
			rule.Sizes[p.ID] = p.Size
		}
		rule.Add = append(rule.Add, p.Object)
	}
	if isIdle(rule) {
		return nil
	}
	return []finding{{k, rule}}
}

// register notes the template and size with which an object is first seen.
func (e *explorer) register(p piece) {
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
