package codeowners

import (
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// MaxSize is the largest file that GitHub reads.
const MaxSize = 3 << 20

// Places lists where the file may be. The first that exists counts.
func Places() []string { return []string{".github/CODEOWNERS", "CODEOWNERS", "docs/CODEOWNERS"} }

var (
	word  = regexp.MustCompile(`(?:\\.|\S)+`)
	owner = regexp.MustCompile(`^@[\w-]+(/[\w.-]+)?$`)
)

// File is the valid lines of a CODEOWNERS file.
type File []rule

type rule struct{ globs, owners []string }

// Parse passes over a line that is invalid, as GitHub does.
func Parse(text string) File {
	var file File
	for line := range strings.Lines(text) {
		words := word.FindAllString(line, -1)
		if comment := slices.IndexFunc(words, func(w string) bool { return w[0] == '#' }); comment >= 0 {
			words = words[:comment]
		}
		if len(words) == 0 || words[0][0] == '!' || strings.ContainsAny(words[0], "[]") {
			continue
		}
		// An owner may be an email address, by which no review can be asked for.
		owners := slices.DeleteFunc(words[1:], func(name string) bool { return !owner.MatchString(name) })
		file = append(file, rule{globsOf(words[0]), owners})
	}
	return file
}

func globsOf(pattern string) []string {
	glob, isFolder := strings.CutSuffix(strings.NewReplacer("{", `\{`, "}", `\}`).Replace(pattern), "/")
	if !strings.Contains(glob, "/") {
		glob = "**/" + glob
	}
	glob = strings.TrimPrefix(glob, "/")
	switch {
	case isFolder:
		return []string{glob + "/**/*"}
	case strings.HasSuffix(glob, "/*"):
		return []string{glob} // unlike in .gitignore, docs/* owns nothing deeper
	default:
		return []string{glob, glob + "/**/*"}
	}
}

// Of returns the owners of a path, as @LOGIN or @ORG/TEAM.
func (f File) Of(path string) []string {
	for _, rule := range slices.Backward(f) {
		if slices.ContainsFunc(rule.globs, func(glob string) bool { return doublestar.MatchUnvalidated(glob, path) }) {
			return rule.owners
		}
	}
	return nil
}
