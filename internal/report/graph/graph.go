package graph

import (
	"fmt"
	"io"

	"github.com/syncmend/syncmend/internal/engine"
)

// Format is a way to draw a boot.
type Format string

// The formats.
const (
	Text    Format = "text"
	Mermaid Format = "mermaid"
	DOT     Format = "dot"
	HTML    Format = "html"
)

// Options says how to draw a boot.
type Options struct {
	Format Format
	// All draws every object. Otherwise a crowded step is thinned out, and in a large repo an app that no fault
	// touches is folded.
	All bool
	// After is the scan with the fixes laid over it, which HTML shows too. It may be nil.
	After *engine.Result
	// LinkBase is the address under which HTML links to the repo's files. It may be empty.
	LinkBase string
}

// Write draws the apps of a scan's report.
func Write(w io.Writer, scan *engine.Result, opts Options) error {
	boot := newView(scan, opts)
	var text string
	switch opts.Format {
	case Text:
		text = asText(boot)
	case Mermaid:
		text = asMermaid(boot)
	case DOT:
		text = asDOT(boot)
	case HTML:
		views := []*view{boot}
		if opts.After != nil {
			views = append(views, newView(opts.After, opts))
		}
		return writePage(w, views)
	default:
		return fmt.Errorf("unknown format %q", opts.Format)
	}
	_, err := io.WriteString(w, text)
	return err
}
