package incident

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/syncmend/syncmend/internal/forge"
	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/text/escape"
	"github.com/syncmend/syncmend/internal/text/redact"
)

const (
	suggestionReview = "suggestion"
	// maxSuggested is the most patches that one check suggests, and maxSuggestionParts the most places in one.
	maxSuggested       = 5
	maxSuggestionParts = 20
)

// fixable lists the added faults whose patches are worth offering: those that no other patch covers.
func (c *CheckResult) fixable() []*model.Finding {
	return slices.DeleteFunc(slices.Clone(c.Added), func(finding *model.Finding) bool {
		return !hasPatch(finding) || curedByAnother(finding, c.Added)
	})
}

// suggestChanges offers each patch that lies wholly in the pull request's own hunks. Half a patch is unverified.
func (r *run) suggestChanges(ctx context.Context, change Change, check *CheckResult) error {
	findings := check.fixable()
	if len(findings) == 0 || r.DryRun {
		return nil
	}
	hunks, err := r.Forge.Hunks(ctx, change.Number)
	for _, finding := range findings[:min(len(findings), maxSuggested)] {
		var comments []forge.LineComment
		if err == nil {
			comments, err = r.suggestionOf(ctx, change, finding, hunks)
		}
		if err != nil || len(comments) == 0 {
			continue
		}
		if err = r.review(ctx, change, finding, comments); err == nil {
			check.suggested = append(check.suggested, finding)
		}
	}
	if errors.Is(err, forge.ErrRefused) {
		r.warn("The pull request got no suggested change: %v.", err)
		return nil
	}
	return err
}

// review posts a patch once, however often the pull request is checked.
func (r *run) review(ctx context.Context, change Change, finding *model.Finding, comments []forge.LineComment) error {
	firstLine := r.commentMarker(suggestionReview) + "digest=" + r.patchDigest(finding) + " -->"
	all, err := r.Forge.Reviews(ctx, change.Number)
	if err != nil {
		return err
	}
	all = slices.DeleteFunc(all, func(review forge.Comment) bool { return !strings.HasPrefix(review.Body, firstLine) })
	ours, err := r.ownOfKind(ctx, suggestionReview, all)
	nameUnknown := r.self.login == "" && slices.ContainsFunc(all, func(c forge.Comment) bool { return c.Author.Bot })
	if err != nil || len(ours) > 0 || nameUnknown {
		return err
	}
	p := r.newPage(change.Head)
	p.Add("**%s** %s", escaped(sentence(title(finding))), escaped(sentence(finding.Message)))
	if len(comments) > 1 {
		p.Add("Commit all %d suggestions together, as a batch. syncmend checked them only as a whole.", len(comments))
	}
	return r.Forge.CreateReview(ctx, change.Number, change.Head, firstLine+"\n"+p.String(), comments)
}

// suggestionOf returns nothing unless the whole patch fits.
func (r *run) suggestionOf(
	ctx context.Context, change Change, finding *model.Finding, hunks map[string][]forge.Lines,
) ([]forge.LineComment, error) {
	if finding.Fix.DiffMasked {
		return nil, nil
	}
	var comments []forge.LineComment
	for _, edit := range finding.Fix.Edits {
		name := path.Join(r.Folder, edit.Path)
		if len(hunks[name]) == 0 {
			return nil, nil
		}
		inHead, err := r.textAt(ctx, change.Head, name)
		if err != nil {
			return nil, err
		}
		parts, fits := fitToHunks(edit, inHead, hunks[name])
		if !fits {
			return nil, nil
		}
		for _, part := range parts {
			body, intact := suggestionFence(part.text)
			if !intact || !showsAll(finding.Fix.Diff, part.text) || len(comments) == maxSuggestionParts {
				return nil, nil
			}
			comments = append(comments, forge.LineComment{Path: name, Lines: part.Lines, Body: body})
		}
	}
	return comments, nil
}

// showsAll reports whether a diff has each line of a text. A suggestion repeats a line beside the change, and the diff
// may have left that one out for a Secret's value.
func showsAll(diff, text string) bool {
	return !slices.ContainsFunc(splitLines(text), func(line string) bool {
		return !strings.Contains(diff, strings.TrimSpace(line))
	})
}

// fitToHunks moves an edit of the merged file to the lines of the head, and reports whether the hunks hold them all.
func fitToHunks(edit model.Edit, inHead string, hunks []forge.Lines) ([]lineEdit, bool) {
	if strings.Contains(inHead, "\r") {
		return nil, false // a suggestion can't carry these line ends
	}
	merged := string(withLF(edit.Before))
	toHead := lineEdits(merged, inHead)
	mergedLines, headLines := splitLines(merged), splitLines(inHead)
	var parts []lineEdit
	place := func(choice lineEdit) bool {
		first, kept := moveLine(toHead, choice.First)
		moved := forge.Lines{First: first, Last: first + choice.Last - choice.First}
		overlaps := len(parts) > 0 && parts[len(parts)-1].Last >= moved.First
		inHunk := slices.ContainsFunc(hunks, func(hunk forge.Lines) bool { return hunk.Holds(moved) })
		if !kept || overlaps || !inHunk || moved.Last > len(headLines) {
			return false
		}
		if !slices.Equal(mergedLines[choice.First-1:choice.Last], headLines[moved.First-1:moved.Last]) {
			return false
		}
		parts = append(parts, lineEdit{moved, choice.text})
		return true
	}
	for _, part := range lineEdits(merged, string(withLF(edit.After))) {
		if !slices.ContainsFunc(asReplacements(part, mergedLines), place) {
			return nil, false
		}
	}
	return parts, true
}

// asReplacements gives the ways to write an edit as a suggestion, which must replace at least one line.
func asReplacements(edit lineEdit, lines []string) []lineEdit {
	if edit.First <= edit.Last {
		return []lineEdit{edit}
	}
	var choices []lineEdit
	if above := edit.Last; above >= 1 {
		choices = append(choices, lineEdit{forge.Lines{First: above, Last: above}, lines[above-1] + edit.text})
	}
	if below := edit.First; below <= len(lines) {
		choices = append(choices, lineEdit{forge.Lines{First: below, Last: below}, edit.text + lines[below-1]})
	}
	return choices
}

// suggestionFence reports whether the text can be shown exactly as it is. What is shown would be committed.
func suggestionFence(text string) (string, bool) {
	if text == "" {
		return "```suggestion\n```\n", true
	}
	fence := escape.Fence("suggestion", text)
	exact := fence == fmt.Sprintf("```suggestion\n%s\n```\n", strings.TrimSuffix(text, "\n"))
	return fence, exact && redact.Text(text) == text && len(fence) <= maxFence
}
