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
	secretKind = regexp.MustCompile(`kind["']?\s*:\s*["']?Secret\b`)
	// dataKey matches the keys under which Secrets, their generators and their encrypted forms keep values.
	dataKey = regexp.MustCompile(`(?i)(^|[\s{,"'])(data|stringData|encryptedData|literals|secretTemplates)["']?\s*:`)
	// A value of an env variable or a Helm parameter has its name, which may be a password's, on another line.
	unnamedValue = regexp.MustCompile(`\bvalue["']?\s*:`)
	secretHeader = regexp.MustCompile(`^(apiVersion|kind|metadata|type):`)
	keyAndValue  = regexp.MustCompile(`^(\s*(?:- )?[^\s#:]+:\s+)([^\s#].*)$`)
)

// quoteLine returns a line of the repo, unless it may hold a secret value.
func quoteLine(tree *source.Tree, location model.Location) (string, bool) {
	if tree == nil || location.Line < 1 || !slices.Contains([]string{".yaml", ".yml", ".tpl", ".json", ".jsonnet", ".libsonnet"}, path.Ext(location.File)) {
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
	return strings.ReplaceAll(line, "\t", "  "), line != "" && len(line) <= maxQuoted && !mayBeSecret(all, location.Line-1)
}

// mayBeSecret reads by indentation alone, since the file may be a template or invalid.
func mayBeSecret(all []string, index int) bool {
	start, end := index, index
	for start > 0 && !strings.HasPrefix(all[start], "---") {
		start--
	}
	for end++; end < len(all) && !strings.HasPrefix(all[end], "---"); {
		end++
	}
	path := ancestors(all[start : index+1])
	if line := all[index]; redact.Text(line) != redact.Printable(line) || unnamedValue.MatchString(line) || slices.ContainsFunc(path, dataKey.MatchString) {
		return true
	}
	return slices.ContainsFunc(all[start:end], secretKind.MatchString) && !secretHeader.MatchString(path[len(path)-1])
}

// ancestors returns the last line, and then the lines under which it is nested.
func ancestors(document []string) []string {
	var path []string
	depth := 0
	for _, line := range slices.Backward(document) {
		text := strings.TrimLeft(line, " \t")
		isFiller := text == "" || strings.HasPrefix(text, "#") || strings.HasPrefix(text, "{{") || strings.HasPrefix(line, "---")
		// A list's dash counts as indentation, since an item may start in its parent's column.
		indent := len(line) - len(strings.TrimLeft(line, " \t-"))
		if path == nil || !isFiller && indent < depth {
			path, depth = append(path, line), indent
		}
	}
	return path
}

// underline marks a line's value, or all of the line if it has no key.
func underline(line string) (indent, marks string) {
	marked := strings.TrimLeft(line, " ")
	if parts := keyAndValue.FindStringSubmatch(line); parts != nil {
		marked, _, _ = strings.Cut(parts[2], " #")
		line = parts[1] + marked
	}
	width := utf8.RuneCountInString(strings.TrimRight(marked, " "))
	return strings.Repeat(" ", utf8.RuneCountInString(line)-utf8.RuneCountInString(marked)), "^" + strings.Repeat("~", max(width-1, 0))
}
