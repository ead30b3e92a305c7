package redact

import "strings"

// Diff masks the secrets in a unified diff that a person will read, and keeps every other line byte for byte.
// A diff holds one when the changed line or the next has it, as in a Secret that is written on one line.
func Diff(diff string) string {
	var out strings.Builder
	for line := range strings.Lines(diff) {
		content := strings.TrimSuffix(line[1:], "\n")
		if masked := Text(strings.TrimSuffix(content, "\r")); strings.Count(masked, Mask) > strings.Count(content, Mask) {
			line = line[:1] + masked + line[1+len(content):]
		}
		out.WriteString(line)
	}
	return out.String()
}
