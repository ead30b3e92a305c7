package graph

import (
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"strings"
)

var (
	//go:embed page/page.html
	pageHTML string
	//go:embed page/page.css
	pageCSS string
	//go:embed page/arrows.js
	arrowsJS string
	//go:embed page/page.js
	pageJS string
)

// writePage puts text from the repo into the page only as JSON, in which < is escaped. The policy lets nothing load,
// and nothing run but our own script.
func writePage(w io.Writer, views []*view) error {
	data, err := json.Marshal(views)
	if err != nil {
		return err
	}
	// A browser hashes the text after it has normalised line ends, which a checkout may have changed.
	style, script := strings.ReplaceAll(pageCSS, "\r", ""), strings.ReplaceAll(arrowsJS+pageJS, "\r", "")
	policy := fmt.Sprintf("default-src 'none'; style-src '%s'; script-src '%s'", digest(style), digest(script))
	slots := strings.NewReplacer(
		"{{policy}}", policy, "{{style}}", style, "{{data}}", string(data), "{{script}}", script,
	)
	_, err = slots.WriteString(w, pageHTML)
	return err
}

func digest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return "sha256-" + base64.StdEncoding.EncodeToString(sum[:])
}
