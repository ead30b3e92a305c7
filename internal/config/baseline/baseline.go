package baseline

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/text"
)

const formatVersion = 1

type file struct {
	Version  int     `json:"version"`
	Findings []entry `json:"findings"`
}

// entry keeps the rule and app for whoever reviews the file.
type entry struct {
	ID      string        `json:"id"`
	Verdict model.Verdict `json:"verdict"`
	Rule    string        `json:"rule"`
	App     string        `json:"app"`
}

// Accepted maps a finding's id to the verdict that it was accepted with.
type Accepted map[string]model.Verdict

// Covers reports whether a fault was accepted and has not grown stronger since.
func (a Accepted) Covers(fault *model.Fault) bool {
	verdict, ok := a[fault.ID]
	return ok && fault.Verdict.Strength() <= verdict.Strength()
}

// Marshal writes a baseline that accepts every finding of a report that could fail a scan.
func Marshal(report *model.Report) []byte {
	out := file{Version: formatVersion, Findings: []entry{}}
	for _, f := range report.Findings {
		if f.Verdict.Strength() > 0 || f.Actionable || f.Baselined {
			for _, id := range append([]string{f.ID}, f.Also...) {
				out.Findings = append(out.Findings, entry{id, f.Verdict, f.Rule, f.App})
			}
		}
	}
	slices.SortFunc(out.Findings, func(a, b entry) int {
		return cmp.Or(cmp.Compare(a.App, b.App), cmp.Compare(a.ID, b.ID))
	})
	data, _ := json.MarshalIndent(out, "", "  ") // plain strings always marshal
	return append(data, '\n')
}

// Parse reads a baseline file.
func Parse(name string, data []byte) (Accepted, error) {
	var in file
	switch err := json.Unmarshal(text.Decode(data), &in); {
	case err != nil:
		return nil, fmt.Errorf("%s is not a baseline file: %w", name, err)
	case in.Version != formatVersion:
		return nil, fmt.Errorf("%s has baseline format %d, and this syncmend reads format %d", name, in.Version,
			formatVersion)
	}
	accepted := Accepted{}
	for _, e := range in.Findings {
		accepted[e.ID] = e.Verdict
	}
	return accepted, nil
}
