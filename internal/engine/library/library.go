// Package library is what the public packages share: they export their own types, and convert at the boundary.
package library

import (
	"bytes"
	"encoding/json"
	"fmt"

	"github.com/syncmend/syncmend/internal/engine"
	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/observe/evidence"
)

// Options has the fields of detect.Options, so that one converts to the other.
type Options struct {
	RepoURL  string
	Roots    []string
	Apps     []string
	Worlds   []string
	Evidence []byte
	Level    string
	Offline  bool
}

// For checks the options and reads the evidence.
func (o Options) For(dir string) (opts engine.Options, err error) {
	opts = engine.Options{
		Dir: dir, Roots: o.Roots, Apps: o.Apps, Worlds: o.Worlds, Level: model.Verdict(o.Level), Offline: o.Offline,
	}
	if o.Level != "" && opts.Level.Strength() == 0 {
		return opts, fmt.Errorf("the level is %q; it must be blocks, latches or heals", o.Level)
	}
	if o.RepoURL != "" {
		opts.RepoURLs = []string{o.RepoURL}
	}
	if o.Evidence != nil {
		var found evidence.Observed
		found, err = evidence.ReadOne(bytes.NewReader(o.Evidence))
		opts.Evidence = found.Apps
		opts.Snapshot = found.Snapshot
	}
	return opts, err
}

// Convert fills a public report through the JSON that the command line prints, so that the two can't drift apart.
func Convert(report *model.Report, public any) error {
	data, err := json.Marshal(report)
	if err == nil {
		err = json.Unmarshal(data, public)
	}
	if err != nil {
		return fmt.Errorf("convert the report: %w", err)
	}
	return nil
}
