package appset

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"

	"sigs.k8s.io/yaml"

	"github.com/syncmend/syncmend/internal/kube"
)

// maxNesting is how deep Argo CD lets matrix and merge generators nest.
const maxNesting = 2

// scope is what a generator inherits from those around it.
type scope struct {
	depth int
	// outer is the row of a matrix's first generator.
	outer row
	// keyed are the clusters that a merge's later generators name.
	keyed []Cluster
	// overriding is set in those later generators, where a guessed cluster must not pick up every override.
	overriding bool
}

func kindOf(spec kube.Fields) string {
	for _, key := range slices.Sorted(maps.Keys(spec)) {
		if key != "selector" && spec.Map(key) != nil {
			return key
		}
	}
	return ""
}

func (g *generator) rows(spec kube.Fields, in scope) ([]row, error) {
	kind := kindOf(spec)
	rows, err := g.rowsOfKind(kind, spec.Map(kind), in)
	if err != nil {
		return nil, err
	}
	if len(rows) > MaxApps {
		return nil, tooManyApps()
	}
	if kind != "list" && kind != "clusters" {
		if err := g.addValues(rows, spec.Map(kind, "values"), in); err != nil {
			return nil, err
		}
	}
	selector, err := parseSelector(spec.Map("selector"))
	if err != nil || len(selector) == 0 {
		return rows, err
	}
	return slices.DeleteFunc(rows, func(r row) bool { return !selector.matches(flattened(r.Params), r.open()) }), nil
}

func (g *generator) rowsOfKind(kind string, spec kube.Fields, in scope) ([]row, error) {
	switch kind {
	case "list":
		return g.listRows(spec)
	case "git":
		return g.gitRows(spec)
	case "clusters":
		return g.clusterRows(spec, in)
	case "matrix", "merge":
		if in.depth++; in.depth > maxNesting {
			return nil, fmt.Errorf("matrix and merge generators nest deeper than Argo CD's limit of %d", maxNesting)
		}
		if kind == "matrix" {
			return g.matrixRows(spec.List("generators"), in)
		}
		return g.mergeRows(spec.List("generators"), spec.Strings("mergeKeys"), in)
	case "scmProvider", "pullRequest", "plugin", "clusterDecisionResource":
		g.report(problem{Reason: "the " + kind + " generator needs a running Argo CD, so its apps can't be listed"}, false)
		return []row{{Params: kube.Fields{}, Live: kind}}, nil
	case "":
		return nil, errors.New("a generator is empty")
	}
	return nil, problem{Reason: fmt.Sprintf("the generator %q is not known", kind)}
}

func (g *generator) listRows(spec kube.Fields) ([]row, error) {
	var rows []row
	for _, element := range spec.List("elements") {
		if !g.goTemplate {
			element = flattened(element)
		}
		rows = append(rows, row{Params: element})
	}
	var elements []kube.Fields
	if err := yaml.Unmarshal([]byte(spec.String("elementsYaml")), &elements); err != nil {
		return nil, fmt.Errorf("elementsYaml is not a list of maps: %w", err)
	}
	for _, element := range elements {
		rows = append(rows, row{Params: element})
	}
	return rows, nil
}

// addValues fills a generator's values from each row, and adds them to it.
func (g *generator) addValues(rows []row, values kube.Fields, in scope) error {
	if len(values) == 0 {
		return nil
	}
	for i, r := range rows {
		visible := in.outer.with(r, merged(r.Params, in.outer.Params))
		filled, err := mapStrings(values, func(text string) (string, error) { return g.fill(text, visible) })
		if err != nil {
			return problem{Reason: "a generator's values: " + err.Error(), Broken: !visible.open()}
		}
		rows[i].Params = merged(r.Params, nil)
		maps.Copy(rows[i].Params, g.inDialect(kube.Fields{"values": filled}))
	}
	return nil
}

// with joins what two rows know of their origin.
func (r row) with(other row, params kube.Fields) row {
	return row{
		Params: params, File: cmp.Or(other.File, r.File), Cluster: cmp.Or(r.Cluster, other.Cluster),
		Guess: cmp.Or(r.Guess, other.Guess), Fallback: r.Fallback || other.Fallback, Live: cmp.Or(r.Live, other.Live),
	}
}

func (g *generator) matrixRows(generators []kube.Fields, in scope) ([]row, error) {
	if len(generators) != 2 {
		return nil, fmt.Errorf("a matrix takes two generators, not %d", len(generators))
	}
	firsts, err := g.rows(generators[0], in)
	if err != nil {
		return nil, err
	}
	var rows []row
	for _, first := range firsts {
		inner := in
		inner.outer = in.outer.with(first, merged(first.Params, in.outer.Params))
		seconds, err := g.dependentRows(generators[1], inner)
		if err != nil {
			return nil, err
		}
		for _, second := range seconds {
			if err := g.checkDisjoint(first.Params, second.Params); err != nil {
				return nil, err
			}
			rows = append(rows, first.with(second, merged(second.Params, first.Params)))
		}
		if len(rows) > MaxApps {
			return nil, tooManyApps()
		}
	}
	return rows, nil
}

// dependentRows runs a matrix's second generator for one row of its first.
func (g *generator) dependentRows(spec kube.Fields, in scope) ([]row, error) {
	filled, err := g.fillGenerator(spec, in.outer)
	var rows []row
	if err == nil {
		rows, err = g.rows(filled, in)
	}
	if _, classified := errors.AsType[problem](err); err != nil && !classified {
		err = problem{Reason: "the second generator of a matrix: " + err.Error(), Broken: !in.outer.open()}
	}
	return rows, err
}

// fillGenerator leaves a generator's values alone, since they may use its own parameters too.
func (g *generator) fillGenerator(spec kube.Fields, r row) (kube.Fields, error) {
	kind := kindOf(spec)
	later := kube.Fields{"values": nil, "template": nil, "generators": nil}
	fill := func(text string) (string, error) { return g.fill(text, r) }
	filled, err := mapStrings(merged(spec, kube.Fields{kind: later}), fill)
	if err != nil {
		return nil, err
	}
	var children []any
	for _, child := range spec.List(kind, "generators") {
		if child, err = g.fillGenerator(child, r); err != nil {
			return nil, err
		}
		children = append(children, child)
	}
	later["values"] = spec.Get(kind, "values")
	later["generators"] = children
	return merged(kube.AsFields(filled), kube.Fields{kind: later}), nil
}

func (g *generator) checkDisjoint(a, b kube.Fields) error {
	if g.goTemplate {
		return nil
	}
	for _, key := range slices.Sorted(maps.Keys(a)) {
		if other, both := b[key]; both && fmt.Sprint(other) != fmt.Sprint(a[key]) {
			return fmt.Errorf(
				"both generators of a matrix set %q, to different values; use pathParamPrefix or goTemplate", key)
		}
	}
	return nil
}

func (g *generator) mergeRows(generators []kube.Fields, keys []string, in scope) ([]row, error) {
	if len(generators) < 2 || len(keys) == 0 {
		return nil, errors.New("a merge takes mergeKeys and at least two generators")
	}
	var overrides []map[string]row
	for _, spec := range generators[1:] {
		rows, err := g.rows(spec, scope{depth: in.depth, outer: in.outer, overriding: true})
		if err != nil {
			return nil, err
		}
		byKey, err := indexByKey(rows, keys)
		if err != nil {
			return nil, err
		}
		overrides = append(overrides, byKey)
		in.keyed = appendKeyedClusters(in.keyed, rows, keys)
	}
	rows, err := g.rows(generators[0], in)
	if err != nil {
		return nil, err
	}
	if _, err := indexByKey(rows, keys); err != nil {
		return nil, err
	}
	for i, base := range rows {
		for _, byKey := range overrides {
			if override, ok := byKey[mergeKey(base, keys)]; ok {
				rows[i] = rows[i].with(override, merged(rows[i].Params, override.Params))
			}
		}
	}
	return rows, nil
}

func mergeKey(r row, keys []string) string {
	values := make([]any, len(keys))
	for i, key := range keys {
		values[i] = r.Params[key]
	}
	encoded, _ := json.Marshal(values) // They were decoded from JSON.
	return string(encoded)
}

func indexByKey(rows []row, keys []string) (map[string]row, error) {
	byKey := map[string]row{}
	for _, r := range rows {
		if r.open() {
			continue
		}
		key := mergeKey(r, keys)
		if _, twice := byKey[key]; twice {
			return nil, fmt.Errorf("a generator of a merge yields the key %s twice", key)
		}
		byKey[key] = r
	}
	return byKey, nil
}
