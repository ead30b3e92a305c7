// Package repair turns findings into checked patches, or into advice.
package repair

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/syncmend/syncmend/internal/engine"
	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/repair/edit"
)

// Result is a scan whose findings have their fixes, and the scan of the tree with all patches laid over it.
type Result struct {
	Before *engine.Result
	After  *engine.Result
}

// Fix scans the repo and gives every finding a fix. It writes nothing.
func Fix(ctx context.Context, opts engine.Options) (*Result, error) {
	session, err := engine.Open(opts)
	if err != nil {
		return nil, err
	}
	defer session.Close()
	before, err := session.Scan(ctx)
	if err != nil {
		return nil, err
	}
	m := &repairer{session: session, before: before, known: strengths(before), pins: edit.NewPins(before.Tree)}
	var cures []*cure
	for _, finding := range before.Report.Findings {
		if finding.Fault == nil || finding.Fix != nil && finding.Fix.State == model.Patch {
			continue
		}
		if opts.Progress != nil && finding.Actionable {
			opts.Progress("mending " + finding.App)
		}
		if found := m.fix(ctx, finding); found != nil {
			cures = append(cures, found)
		}
		if ctx.Err() != nil {
			return nil, context.Cause(ctx)
		}
	}
	all, err := m.merge(ctx, cures)
	if err != nil {
		return nil, err
	}
	before.Report.Edits = edit.WithoutLinks(before.Tree, m.edits(all.state))
	return &Result{Before: before, After: all.state}, nil
}

// repairer holds what every cure of one run is checked against.
type repairer struct {
	session *engine.Session
	before  *engine.Result
	known   map[faultKey]int
	pins    edit.Pins
}

// fix gives a finding its patch and returns the cure, or gives it advice.
func (m *repairer) fix(ctx context.Context, finding *model.Finding) *cure {
	if !finding.Actionable && !finding.Ambiguous {
		m.advise(finding, nil)
		return nil
	}
	found, err := m.cure(ctx, &cure{state: m.before}, finding)
	if err == nil && finding.Ambiguous && slices.ContainsFunc(m.before.Report.Findings, func(other *model.Finding) bool {
		return other.Ambiguous && !isGone(found.state, other)
	}) {
		found = nil
	}
	if found == nil {
		m.advise(finding, err)
		return nil
	}
	finding.Actionable = true
	m.describe(finding, found)
	return found
}

// merge lays all cures over one tree. Those that edit different files and get on are simply joined; the others are
// planned again on top of the rest.
func (m *repairer) merge(ctx context.Context, cures []*cure) (*cure, error) {
	switch len(cures) {
	case 0:
		return &cure{state: m.before}, nil
	case 1:
		return cures[0], nil
	}
	all, rest, err := m.joinDisjoint(ctx, cures)
	if err != nil {
		return nil, err
	}
	for _, alone := range rest {
		pending := findFault(all.state, keyOf(alone.target))
		if pending == nil {
			continue
		}
		next, err := m.cure(ctx, &cure{state: all.state}, pending)
		switch {
		case ctx.Err() != nil:
			return nil, context.Cause(ctx)
		case err != nil:
			m.withdraw(alone, err)
		default:
			all = next
		}
	}
	return all, nil
}

func (m *repairer) joinDisjoint(ctx context.Context, cures []*cure) (all *cure, rest []*cure, err error) {
	files := map[string][]byte{}
	for _, alone := range cures {
		edits := m.edits(alone.state)
		if slices.ContainsFunc(edits, func(e model.Edit) bool { return files[e.Path] != nil }) {
			continue
		}
		for _, e := range edits {
			files[e.Path] = e.After
		}
	}
	tree := m.before.Tree.With(files)
	repo, err := m.session.Load(ctx, tree)
	if err != nil {
		return nil, nil, err
	}
	state, err := m.session.Judge(tree, repo)
	if err != nil {
		return nil, nil, err
	}
	if m.firstNew(state) != nil {
		return cures[0], cures[1:], nil
	}
	return &cure{state: state}, cures, nil
}

// withdraw takes back a patch that works alone and not together with the others.
func (m *repairer) withdraw(alone *cure, why error) {
	for _, finding := range m.before.Report.Findings {
		if finding == alone.target || slices.Contains(alone.cures, finding.ID) {
			finding.Fix = nil
			m.advise(finding, errors.Join(errConflict, why))
		}
	}
}

// edits lists the files in which a state differs from the checkout.
func (m *repairer) edits(state *engine.Result) []model.Edit {
	var edits []model.Edit
	for path, after := range state.Tree.Overlay() {
		before, err := m.before.Tree.ReadFile(path)
		if err != nil || !slices.Equal(before, after) {
			edits = append(edits, model.Edit{Path: path, Before: before, After: after})
		}
	}
	slices.SortFunc(edits, func(a, b model.Edit) int { return strings.Compare(a.Path, b.Path) })
	return edits
}

func stateOf(result *engine.Result) edit.State {
	return edit.State{Tree: result.Tree, Repo: result.Repo}
}
