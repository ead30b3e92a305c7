// Package escape keeps text from a repo, an issue or an alert from acting as anything but text where it is written.
//
// Each function takes untrusted text and returns it safe for one place: a terminal, a shell command, Markdown or a
// Mermaid label. Package redact, not this one, hides credentials.
package escape
