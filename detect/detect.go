// Package detect says which apps of an Argo CD repo are stuck, or would be on an empty cluster, and why.
//
// It renders in the calling process, where a runaway template can't be stopped. For a repo that you don't trust,
// run the syncmend command, which renders under limits.
package detect

import (
	"context"

	"github.com/syncmend/syncmend/internal/engine"
	"github.com/syncmend/syncmend/internal/engine/library"
)

// Options narrows a scan. The zero value scans everything. Each field is the command-line flag of the same name.
type Options struct {
	// RepoURL is how Applications name this repo. Empty means the git remotes, else it is inferred.
	RepoURL string
	Roots   []string
	Apps    []string
	Worlds  []string
	// Evidence is an Application, an alert or an issue's text.
	Evidence []byte
	// Level is the weakest verdict that is actionable: "blocks" (the default), "latches" or "heals".
	Level string
	// Offline uses only the cache and the catalog for remote sources.
	Offline bool
}

// Report lists the apps that were found, and the findings: an incident's cause first, then the strongest.
type Report struct {
	Apps     []App     `json:"apps"`
	Findings []Finding `json:"findings"`
}

// App says how much of one app was seen.
type App struct {
	Name    string `json:"name"`
	World   string `json:"world"`
	Cluster string `json:"cluster"`
	// Rendered is "full", "partial", "catalog" or "none", with a Reason unless it is full.
	Rendered string `json:"rendered"`
	Reason   string `json:"reason"`
	Objects  int    `json:"objects"`
}

// Finding is one root cause.
type Finding struct {
	// ID survives moved lines and new commits.
	ID   string `json:"id"`
	Rule string `json:"rule"`
	// Verdict is "blocks", "latches", "heals", "not-ordering" or "unknown".
	Verdict string `json:"verdict"`
	// Basis is "observed" when an error text confirms the finding, otherwise "inferred".
	Basis    string   `json:"basis"`
	App      string   `json:"app"`
	World    string   `json:"world"`
	Affects  []string `json:"affects"`
	Message  string   `json:"message"`
	Location Location `json:"location"`
	// Chain runs from what waits to what it waits for.
	Chain []Link `json:"chain"`
	// Actionable is set when the finding is at the level, or when the evidence justifies a patch.
	Actionable bool `json:"actionable"`
}

// Location is a place in the scanned folder. Line counts from 1, and is 0 when it isn't known.
type Location struct {
	File string `json:"file"`
	Line int    `json:"line"`
}

// Link is one object of a chain.
type Link struct {
	App  string `json:"app"`
	Kind string `json:"kind"`
	Name string `json:"name"`
	Location
}

// Scan renders the repo in dir and plays its first sync. An app that can't be rendered is reported, and is no error.
func Scan(ctx context.Context, dir string, opts Options) (*Report, error) {
	run, err := library.Options(opts).For(dir)
	if err != nil {
		return nil, err
	}
	result, err := engine.Scan(ctx, run)
	if err != nil {
		return nil, err
	}
	var report Report
	if err := library.Convert(result.Report, &report); err != nil {
		return nil, err
	}
	return &report, nil
}
