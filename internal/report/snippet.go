package report

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/source"
	"github.com/syncmend/syncmend/internal/text"
	"github.com/syncmend/syncmend/internal/text/redact"
)

// maxQuoted is the longest line that is quoted. Longer ones are mostly encoded data or minified JSON.
const maxQuoted = 200

var (
	quotedExtensions = []string{".yaml", ".yml", ".tpl", ".json", ".jsonnet", ".libsonnet"}
	keyAndValue      = regexp.MustCompile(`^(\s*(?:- )?[^\s#:]+:\s+)([^\s#].*)$`)
)

// quoteLine returns a line of the repo, unless it may hold a credential.
func quoteLine(tree *source.Tree, location model.Location, secrets redact.Known) (string, bool) {
	if tree == nil || location.Line < 1 || !slices.Contains(quotedExtensions, path.Ext(location.File)) {
		return "", false
	}
	data, err := tree.ReadFile(location.File)
	if err != nil {
		return "", false
	}
	all := lines(string(text.Decode(data)))
	if location.Line > len(all) {
		return "", false
	}
	line := strings.TrimRight(all[location.Line-1], " \t")
	if line == "" || len(line) > maxQuoted {
		return "", false
	}
	if secrets.NewFile([]byte(strings.Join(all, "\n"))).MayHoldCredential(location.Line - 1) {
		return "", false
	}
	return strings.ReplaceAll(line, "\t", "  "), true
}

// underline marks a line's value, or all of the line if it has no key.
func underline(line string) (indent, marks string) {
	marked := strings.TrimLeft(line, " ")
	if parts := keyAndValue.FindStringSubmatch(line); parts != nil {
		marked, _, _ = strings.Cut(parts[2], " #")
		line = parts[1] + marked
	}
	width := utf8.RuneCountInString(strings.TrimRight(marked, " "))
	column := utf8.RuneCountInString(line) - utf8.RuneCountInString(marked)
	return strings.Repeat(" ", column), "^" + strings.Repeat("~", max(width-1, 0))
}
