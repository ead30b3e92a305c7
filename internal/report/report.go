package report

import (
	"encoding/json"
	"fmt"
	"io"
	"slices"

	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/source"
)

// Format is a way to write a report.
type Format string

// The formats.
const (
	Text     Format = "text"
	JSON     Format = "json"
	Markdown Format = "markdown"
	SARIF    Format = "sarif"
)

// Options says how to write a report.
type Options struct {
	// Format is Text when empty.
	Format Format
	Color  bool
	// Tree is the scanned tree, from which text quotes lines. It may be nil.
	Tree *source.Tree
	// Verbose writes in full what text and Markdown otherwise group or count.
	Verbose bool
	// LinkBase is the URL under which Markdown links to a file's lines, such as https://github.com/OWNER/REPO/blob/COMMIT.
	LinkBase string
	// Version is syncmend's own, for SARIF.
	Version string
}

// Write writes the report, which it leaves unchanged.
func Write(w io.Writer, report *model.Report, opts Options) error {
	var err error
	switch opts.Format {
	case Text, "":
		_, err = io.WriteString(w, asText(report, opts))
	case Markdown:
		_, err = io.WriteString(w, asMarkdown(report, opts))
	case JSON:
		err = WriteJSON(w, withoutNulls(report))
	case SARIF:
		err = WriteJSON(w, asSARIF(report, opts.Version))
	default:
		err = fmt.Errorf("unknown format %q", opts.Format)
	}
	return err
}

// WriteJSON writes any value in the style of all of syncmend's JSON output.
func WriteJSON(w io.Writer, value any) error {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(value)
}

func withoutNulls(report *model.Report) model.Report {
	out := *report
	out.Apps = notNil(slices.Clone(report.Apps))
	for i := range out.Apps {
		out.Apps[i].Sources = notNil(out.Apps[i].Sources)
	}
	out.Findings = make([]*model.Finding, len(report.Findings))
	for i, finding := range report.Findings {
		copied := *finding
		copied.Affects = notNil(finding.Affects)
		copied.Chain = notNil(finding.Chain)
		out.Findings[i] = &copied
	}
	return out
}

func notNil[T any](list []T) []T {
	if list == nil {
		return []T{}
	}
	return list
}
