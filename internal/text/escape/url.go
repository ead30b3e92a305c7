package escape

import (
	"net/url"
	"strings"
)

// URLPath makes a slash-separated path safe in a URL, also inside a Markdown link.
func URLPath(file string) string {
	parts := strings.Split(file, "/")
	for i, part := range parts {
		parts[i] = strings.ReplaceAll(url.QueryEscape(part), "+", "%20")
	}
	return strings.Join(parts, "/")
}
