package incident

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/syncmend/syncmend/internal/forge"
	"github.com/syncmend/syncmend/internal/incident/codeowners"
)

// maxReviewers is the most that GitHub lets a pull request ask.
const maxReviewers = 15

// reviewers lists whom the settings name, and the owners of the patched files. GitHub asks the owners itself, but not
// for a draft.
func (r *run) reviewers(ctx context.Context, p *patch) ([]string, error) {
	names := slices.Clone(r.PullRequests.Reviewers)
	if r.PullRequests.AskCodeOwners() && r.PullRequests.AsDraft() {
		owners, err := r.codeOwners(ctx)
		if err != nil {
			return nil, err
		}
		for _, file := range p.files {
			names = append(names, owners.Of(file.Path)...)
		}
	}
	var unique []string
	for _, name := range names {
		name = strings.TrimPrefix(name, "@")
		if !slices.ContainsFunc(unique, func(known string) bool { return strings.EqualFold(known, name) }) {
			unique = append(unique, name)
		}
	}
	return unique[:min(len(unique), maxReviewers)], nil
}

func (r *run) codeOwners(ctx context.Context) (codeowners.File, error) {
	files, err := r.files(ctx, r.head)
	if err != nil {
		return nil, err
	}
	for _, name := range codeowners.Places() {
		file, found := files[name]
		if found && isRegular(file) && file.Size <= codeowners.MaxSize {
			data, err := r.Forge.Blob(ctx, file.SHA)
			return codeowners.Parse(string(data)), err
		}
		if found {
			break
		}
	}
	return nil, nil
}

// assign asks the reviewers and adds the labels. It is done once, so that what a person removes stays removed.
func (r *run) assign(ctx context.Context, pull forge.Pull, reviewers []string) error {
	reviewers = slices.DeleteFunc(reviewers, func(name string) bool { return strings.EqualFold(name, pull.Author.Login) })
	err := r.addEach(reviewers, "%s was not asked for a review: %v.", func(some []string) error {
		return r.Forge.RequestReview(ctx, pull.Number, some)
	})
	if err != nil {
		return err
	}
	return r.addEach(r.PullRequests.Labels, "The label %s was not added: %v.", func(some []string) error {
		return r.Forge.AddLabels(ctx, pull.Number, some)
	})
}

// finishAssigning is for a pull request whose first run was cut short.
func (r *run) finishAssigning(ctx context.Context, pull ownPull, p *patch) error {
	reviewers, err := r.reviewers(ctx, p)
	if err != nil {
		return err
	}
	return r.assign(ctx, pull.Pull, reviewers)
}

// addEach adds all names at once, or else one by one, so that a refused name costs only a warning.
func (r *run) addEach(names []string, warning string, add func([]string) error) error {
	if len(names) == 0 {
		return nil
	}
	err := add(names)
	if !errors.Is(err, forge.ErrRefused) {
		return err
	}
	if len(names) == 1 {
		r.warn(warning, names[0], err)
		return nil
	}
	for _, name := range names {
		if err := r.addEach([]string{name}, warning, add); err != nil {
			return err
		}
	}
	return nil
}
