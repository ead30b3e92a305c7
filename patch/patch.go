// Package patch makes the smallest checked edit that cures each fault of an Argo CD repo. Like package detect, it
// renders in the calling process.
package patch

import (
	"context"

	"github.com/syncmend/syncmend/detect"
	"github.com/syncmend/syncmend/internal/engine/library"
	"github.com/syncmend/syncmend/internal/repair"
	"github.com/syncmend/syncmend/internal/repair/diff"
)

// Result is the findings with their fixes, and all patches merged.
type Result struct {
	Findings []Finding `json:"findings"`
	// Diff is a unified diff that git apply takes, and Files are the same edits as whole files.
	Diff  string `json:"diff"`
	Files []File `json:"files"`
	// DiffMasked says that a credential in Diff was replaced, so git apply refuses it. Files are never masked.
	DiffMasked bool `json:"diffMasked,omitempty"`
}

// Finding is a root cause with its fix.
type Finding struct {
	detect.Finding
	Fix Fix `json:"fix"`
}

// Fix is a checked patch, or advice.
type Fix struct {
	// State is "patch" or "advice".
	State string `json:"state"`
	// Diff applies by itself, without those of other findings.
	Diff   string `json:"diff"`
	Advice string `json:"advice"`
	// DiffMasked says that a credential in Diff was replaced, so git apply refuses it.
	DiffMasked bool `json:"diffMasked,omitempty"`
}

// File is the new content of one file, by its slash-separated path in the scanned folder.
type File struct {
	Path    string `json:"path"`
	Content []byte `json:"content"`
}

// Propose scans the repo in dir and gives each finding a fix. It writes nothing.
func Propose(ctx context.Context, dir string, opts detect.Options) (*Result, error) {
	run, err := library.Options(opts).For(dir)
	if err != nil {
		return nil, err
	}
	fixed, err := repair.Fix(ctx, run)
	if err != nil {
		return nil, err
	}
	report := fixed.Before.Report
	merged := diff.Of(report.Edits, report.Secrets)
	result := Result{Diff: merged.Text, DiffMasked: merged.Masked}
	if err := library.Convert(report, &result); err != nil {
		return nil, err
	}
	for _, e := range report.Edits {
		result.Files = append(result.Files, File{Path: e.Path, Content: e.After})
	}
	return &result, nil
}
