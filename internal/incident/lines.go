package incident

import (
	"context"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/syncmend/syncmend/internal/forge"
)

// lineEdit replaces some lines. For an insertion, Last is the line before First.
type lineEdit struct {
	forge.Lines
	text string
}

// lineEdits returns the edits between two texts, in order, with those that touch each other joined.
func lineEdits(before, after string) []lineEdit {
	var edits []lineEdit
	for _, edit := range udiff.Lines(before, after) {
		first := countLines(before[:edit.Start]) + 1
		last := countLines(before[:edit.End])
		if n := len(edits); n > 0 && edits[n-1].Last+1 == first {
			edits[n-1].Last = last
			edits[n-1].text += edit.New
			continue
		}
		edits = append(edits, lineEdit{forge.Lines{First: first, Last: last}, edit.New})
	}
	return edits
}

func splitLines(text string) []string { return slices.Collect(strings.Lines(text)) }

func countLines(text string) int {
	if text == "" {
		return 0
	}
	return strings.Count(strings.TrimSuffix(text, "\n"), "\n") + 1
}

// moveLine returns where a line is after the edits. For one that they replace, it returns where they do so.
func moveLine(edits []lineEdit, line int) (moved int, kept bool) {
	shift := 0
	for _, edit := range edits {
		if line < edit.First {
			break
		}
		if line <= edit.Last {
			return edit.First + shift, false
		}
		shift += countLines(edit.text) - (edit.Last - edit.First + 1)
	}
	return line + shift, true
}

// textAt returns a file's text at a commit, or "" if there is no such file.
func (r *run) textAt(ctx context.Context, commit, name string) (string, error) {
	files, err := r.files(ctx, commit)
	if err != nil || !isRegular(files[name]) {
		return "", err
	}
	data, err := r.Forge.Blob(ctx, files[name].SHA)
	return string(data), err
}

// lineInHead moves a line from the merge, which was scanned, to the head, in which the forge counts lines.
func (r *run) lineInHead(ctx context.Context, change Change, name string, line int) (int, error) {
	merged, err := r.files(ctx, r.Commit)
	if err != nil {
		return 0, err
	}
	inHead, err := r.files(ctx, change.Head)
	if err != nil || merged[name] == inHead[name] || inHead[name].SHA == "" {
		return max(line, 1), err
	}
	from, err := r.textAt(ctx, r.Commit, name)
	if err != nil {
		return 0, err
	}
	to, err := r.textAt(ctx, change.Head, name)
	line, _ = moveLine(lineEdits(from, to), line)
	return max(min(line, countLines(to)), 1), err
}
