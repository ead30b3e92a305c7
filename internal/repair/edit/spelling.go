package edit

import (
	"context"
	"fmt"
	"maps"
	"reflect"
	"slices"

	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/repair/splice"
)

// Helm parses its values before a template prints them, so `| quote` alone makes "1.1" of 1.10, and "18" of 0022.

// addsQuotes reports whether a number or a boolean became a string that reads the same.
func addsQuotes(made difference) bool {
	_, wasString := made.before.(string)
	text, isString := made.after.(string)
	return isString && !wasString && readsAs(text, scalarText(made.before))
}

// keepSpellings also quotes each value that a newly quoted field comes from, if it would otherwise ship respelt.
func (s *search) keepSpellings(ctx context.Context, best *outcome) (*outcome, error) {
	at := slices.IndexFunc(s.all, func(g *goal) bool { return g.change.Op == model.Quote })
	if at < 0 || best.repo == nil {
		return best, nil
	}
	after := newIndex(best.repo)
	for _, key := range s.before.ids {
		was, now := s.before.subjects[key], after.subjects[key]
		if now.obj == nil || !takesValues(was.obj) {
			continue
		}
		g := s.all[max(at, slices.IndexFunc(s.all, func(g *goal) bool { return g.id == key }))]
		changes := differencesOf(was.obj, now.obj)
		for _, l := range slices.Sorted(maps.Keys(changes)) {
			if !addsQuotes(changes[l]) {
				continue
			}
			var err error
			if best, err = s.keepSpelling(ctx, best, g, key, l); err != nil {
				return nil, err
			}
		}
	}
	return best, nil
}

// keepSpelling quotes each value that may be a field's source in turn. The one that changes the field is that source.
func (s *search) keepSpelling(ctx context.Context, best *outcome, g *goal, key id, l leaf) (*outcome, error) {
	was := s.before.subjects[key]
	changeIn := func(o *outcome) difference {
		if now := newIndex(o.repo).subjects[key]; now.obj != nil {
			return differencesOf(was.obj, now.obj)[l]
		}
		return difference{}
	}
	made := changeIn(best)
	s.finder.goal = g
	doubt := ""
	for n, value := range s.finder.bareValues(was, made) {
		next := &outcome{broken: true}
		if d := best.draft.withFirstOf(value.sites, g.change); d != best.draft && n < maxTries {
			var err error
			if next, err = s.try(ctx, d); err != nil {
				return nil, err
			}
		}
		if next.broken {
			if value.isRespelt {
				doubt = value.name
			}
			continue
		}
		now := changeIn(next)
		if reflect.DeepEqual(now, made) {
			continue
		}
		if addsQuotes(now) && next.problem == "" && len(next.met) >= len(best.met) {
			return next, nil
		}
		doubt = value.name
		break
	}
	if doubt == "" {
		return best, nil
	}
	return nil, s.refusal(was, fmt.Sprintf("YAML doesn't read the value %s as it is written, and it can't be quoted "+
		"without other effects: put quotes around it, and add `| quote` where the template prints it", doubt))
}

// bareValue is a value that YAML may read as a number or a boolean, with the sites that quote it as it is written.
type bareValue struct {
	name string
	// isRespelt is set if the field's string is known to differ from the value's text.
	isRespelt bool
	sites     []site
}

// bareValues lists the values that read as a field did, and that may be spelt otherwise than the field is now.
func (f *finder) bareValues(s subject, made difference) []bareValue {
	old := scalarText(made.before)
	want := field{old: old, hasOld: true, value: splice.Quoted(old)}
	var respelt, unknown []bareValue
	collect := func(doc editable, hidesSpelling bool) {
		walk(doc.root, func(node splice.Node, _ []splice.Node) {
			if !want.quotesAsWritten(node) {
				return
			}
			quote := want.asWritten(node).at(node.Path)
			switch {
			case node.Text() != made.after:
				respelt = append(respelt, bareValue{name: quote.lastKey(), isRespelt: true, sites: doc.write(quote)})
			case hidesSpelling:
				unknown = append(unknown, bareValue{name: quote.lastKey(), sites: doc.write(quote)})
			}
		})
	}
	for _, l := range f.layers(s) {
		// A valuesObject is read from the rendered Application, where its numbers are parsed already.
		collect(l.editable, slices.Contains(l.base, any("valuesObject")))
	}
	for _, l := range s.obj.Origin.Layers {
		if l.Kind == model.LayerChart {
			for _, chart := range f.fileDocuments(s, l.File, splice.YAML) {
				collect(chart.at(chart.root.Get("appVersion")), false)
			}
		}
	}
	return append(respelt, unknown...)
}
