package helm

import (
	"bytes"
	"regexp"
	"strings"
)

// Charts often copy their whole context, as in merge (deepCopy .) (dict ...). That copies each byte of .Files by
// reflection, which can be most of a scan's time. Helm 3 lets no function be replaced, so the call is rewritten.

// copyFunctions is a part of both deepCopy and mustDeepCopy.
const copyFunctions = "eepCopy"

// contextCopy matches a call that copies . or $. It matches literals too, so that their text isn't taken for one.
var contextCopy = regexp.MustCompile(literalPattern +
	`|(\|\s*|[.$\w])?(deepCopy|mustDeepCopy)\s+([.$])(\s*\)|\s+\||\s*$|\s+-$)`)

// quickCopy takes .Files out of the context for the time of the copy. Glob gives the copy a map of its own, which
// shares only the bytes, and no template can change those.
const quickCopy = `or (and` +
	` (has (typeOf CONTEXT) (list "chartutil.Values" "common.Values" "map[string]interface {}"))` +
	` (typeIs "engine.files" (get CONTEXT "Files"))` +
	` (last (list ($syncmendFiles := CONTEXT.Files) (unset CONTEXT "Files") ($syncmendCopy := COPY CONTEXT)` +
	` (set CONTEXT "Files" $syncmendFiles) (set $syncmendCopy "Files" ($syncmendFiles.Glob "**")) $syncmendCopy))` +
	`) (COPY CONTEXT)`

// withQuickCopies rewrites a template so that it yields the same, sooner. Its lines stay where they are.
func withQuickCopies(template []byte) []byte {
	if !bytes.Contains(template, []byte(copyFunctions)) {
		return template
	}
	var rewritten []byte
	copied := 0
	for start, end := range actions(template) {
		action := template[start:end]
		for _, at := range contextCopy.FindAllSubmatchIndex(action, -1) {
			// A literal has no groups. After a pipe or a part of a name, the word is no plain call.
			if at[4] < 0 || at[2] >= 0 || bytes.ContainsRune(action[at[4]:at[7]], '\n') {
				continue
			}
			function, context := string(action[at[4]:at[5]]), string(action[at[6]:at[7]])
			files := strings.TrimSuffix(context, ".") + ".Files"
			call := strings.NewReplacer("CONTEXT.Files", files, "CONTEXT", context, "COPY", function).Replace(quickCopy)
			rewritten = append(append(rewritten, template[copied:start+at[4]]...), call...)
			copied = start + at[7]
		}
	}
	return append(rewritten, template[copied:]...)
}

// copiesContext reports whether withQuickCopies may change a template of the chart.
func (c *chart) copiesContext() bool {
	for chart := range c.all() {
		for _, f := range chart.files {
			if f.isTemplate() && bytes.Contains(f.data, []byte(copyFunctions)) {
				return true
			}
		}
	}
	return false
}
