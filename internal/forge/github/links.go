package github

import (
	"fmt"
	"net/url"

	"github.com/syncmend/syncmend/internal/text/escape"
)

// links is the address of a repository's web page.
type links string

func (l links) Line(commit, file string, line int) string {
	address := fmt.Sprintf("%s/blob/%s/%s", l, commit, escape.URLPath(file))
	if line > 0 {
		address += fmt.Sprintf("#L%d", line)
	}
	return address
}

func (l links) NewPull(base, branch string) string {
	return fmt.Sprintf("%s/compare/%s...%s?expand=1", l, url.PathEscape(base), branch)
}
