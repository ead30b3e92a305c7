package diff

import (
	"fmt"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/text/redact"
)

// Diff is a unified diff that is safe to show.
type Diff struct {
	Text string
	// Masked says that a line of Text had a credential replaced, so git apply refuses the diff.
	Masked bool
}

// Of writes edits as a unified diff. Its context stops short of credentials.
func Of(edits []model.Edit, secrets redact.Known) Diff {
	var out strings.Builder
	masked := false
	for _, edit := range edits {
		runs := changedRuns(string(edit.Before), string(edit.After))
		if len(runs) == 0 {
			continue
		}
		from := diffName("a/" + edit.Path)
		if edit.Before == nil {
			from = "/dev/null"
		}
		fmt.Fprintf(&out, "--- %s\n+++ %s\n", from, diffName("b/"+edit.Path))
		if writeHunks(&out, newVersion(edit.Before, secrets), newVersion(edit.After, secrets), runs) {
			masked = true
		}
	}
	return Diff{Text: out.String(), Masked: masked}
}

// diffName writes a name as git does: quoted if it has special bytes, and ended by a tab if it has a space.
func diffName(name string) string {
	var quoted strings.Builder
	for _, b := range []byte(name) {
		if b < ' ' || b == '"' || b == '\\' || b == 0x7f {
			fmt.Fprintf(&quoted, "\\%03o", b)
		} else {
			quoted.WriteByte(b)
		}
	}
	switch {
	case quoted.Len() > len(name):
		return `"` + quoted.String() + `"`
	case strings.Contains(name, " "):
		return name + "\t"
	}
	return name
}

// run replaces the old lines from start up to end, counted from 0, with a number of new lines.
type run struct {
	start, end int
	added      int
}

func changedRuns(before, after string) []run {
	var runs []run
	lineAt := func(offset int) int {
		if offset == len(before) && offset > 0 && before[offset-1] != '\n' {
			return strings.Count(before, "\n") + 1
		}
		return strings.Count(before[:offset], "\n")
	}
	for _, e := range udiff.Lines(before, after) {
		runs = append(runs, run{start: lineAt(e.Start), end: lineAt(e.End), added: len(linesOf(e.New))})
	}
	return runs
}
