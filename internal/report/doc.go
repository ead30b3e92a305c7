// Package report writes a report as text, JSON, Markdown or SARIF.
//
// In go a model.Report and [Options]. [Write] puts out the bytes and leaves the report unchanged. Text and Markdown
// share one outline, which decides what is shown in full and what is grouped. Text from a repo is escaped for the
// format.
//
// [Blocks] builds Markdown, here and for pull requests and comments.
package report
