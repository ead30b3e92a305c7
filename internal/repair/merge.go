package repair

import (
	"context"
	"errors"
	"slices"

	"github.com/syncmend/syncmend/internal/engine"
)

// merge makes the patches fit to be applied together, and returns them with the scan of the fully patched tree.
// No two of them edit the same file, so their diffs give the written bytes in any order.
func (r *repairer) merge(ctx context.Context, patches []*patch) ([]*patch, *engine.Result, error) {
	var kept []*patch
	for _, next := range patches {
		joined, err := r.joinSharingFiles(ctx, kept, next)
		switch {
		case ctx.Err() != nil:
			return nil, nil, context.Cause(ctx)
		case err != nil:
			r.withdraw(next, err)
		default:
			kept = joined
		}
	}
	if len(kept) == 0 {
		return nil, r.before, nil
	}
	all, err := r.judged(ctx, union(kept...))
	if err != nil {
		return nil, nil, err
	}
	if len(kept) == 1 || r.getOn(kept, all.state) {
		return kept, all.state, nil
	}
	joint, err := r.joinAll(ctx, kept)
	if err != nil {
		return nil, nil, err
	}
	return []*patch{joint}, joint.state, nil
}

// joinSharingFiles adds a patch to the others. It becomes one patch with those that edit any of the same files.
func (r *repairer) joinSharingFiles(ctx context.Context, others []*patch, next *patch) ([]*patch, error) {
	others = slices.Clone(others)
	for {
		at := slices.IndexFunc(others, func(other *patch) bool { return other.sharesFileWith(next) })
		if at < 0 {
			return append(others, next), nil
		}
		joint, err := r.extend(ctx, others[at], next)
		if err != nil {
			return nil, err
		}
		others = slices.Delete(others, at, at+1)
		next = joint
	}
}

// getOn reports whether patches that each work alone also work together.
func (r *repairer) getOn(patches []*patch, together *engine.Result) bool {
	for _, p := range patches {
		for _, lead := range p.leads {
			if !slices.ContainsFunc(lead.Faults(), r.isCuredIn(together)) {
				return false
			}
		}
	}
	return len(r.allNew(together)) == 0
}

// joinAll makes one patch of patches that don't get on, by planning each again on top of those before it.
func (r *repairer) joinAll(ctx context.Context, patches []*patch) (*patch, error) {
	joint, err := r.judged(ctx, patches[0])
	if err != nil {
		return nil, err
	}
	for _, next := range patches[1:] {
		extended, err := r.extend(ctx, joint, next)
		switch {
		case ctx.Err() != nil:
			return nil, context.Cause(ctx)
		case err != nil:
			r.withdraw(next, err)
		default:
			joint = extended
		}
	}
	return joint, nil
}

// extend cures again, on top of base, what another patch was made for.
func (r *repairer) extend(ctx context.Context, base, other *patch) (*patch, error) {
	joint, err := r.judged(ctx, base)
	if err != nil {
		return nil, err
	}
	for _, lead := range other.leads {
		if joint, err = r.cure(ctx, joint, lead); err != nil {
			return nil, err
		}
	}
	result := *joint
	result.leads = slices.Concat(base.leads, other.leads)
	result.alsoCures = slices.Concat(base.alsoCures, other.alsoCures)
	return &result, nil
}

// judged returns a patch with its state.
func (r *repairer) judged(ctx context.Context, p *patch) (*patch, error) {
	if p.state != nil {
		return p, nil
	}
	tree := r.before.Tree.With(p.files)
	repo, err := r.session.Load(ctx, tree)
	if err != nil {
		return nil, err
	}
	withState := *p
	withState.state, err = r.session.Judge(tree, repo)
	return &withState, err
}

// withdraw takes back a patch that works alone and not together with the others.
func (r *repairer) withdraw(alone *patch, why error) {
	for _, ruling := range slices.Concat(alone.leads, alone.alsoCures) {
		r.failures[ruling] = errors.Join(errConflict, why)
	}
}
