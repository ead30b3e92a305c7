package report

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/source"
)

// maxQuoted is the longest line that is quoted. Longer ones are mostly encoded data or minified JSON.
const maxQuoted = 200

var (
	secretKind = regexp.MustCompile(`kind["']?\s*:\s*["']?Secret\b`)
	// dataKey matches the keys under which Secrets, their generators and their encrypted forms keep values.
	dataKey = regexp.MustCompile(`(?i)(^|[\s{,"'])(data|stringData|encryptedData|literals|secretTemplates)["']?\s*:`)
	// credential matches a key whose value is likely to be secret wherever it stands.
	credential   = regexp.MustCompile(`(?i)(passw(or)?d|token|api_?key|private_?key|(client|_)secret|secret_?(access_?)?key|\bvalue)["']?\s*[:=]\s*[^\s{]|://[^/\s]*@`)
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
	decoded, _, err := transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), data)
	all := lines(string(decoded))
	if err != nil || location.Line > len(all) {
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
	if credential.MatchString(all[index]) || slices.ContainsFunc(path, dataKey.MatchString) {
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
