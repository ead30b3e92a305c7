package model

import "github.com/syncmend/syncmend/internal/text/redact"

// Verdict says what a fault does on an empty cluster.
type Verdict string

// The verdicts.
const (
	Blocks      Verdict = "blocks"
	Latches     Verdict = "latches"
	Heals       Verdict = "heals"
	NotOrdering Verdict = "not-ordering"
	Unknown     Verdict = "unknown"
)

// Strength ranks the ordering verdicts from 3 down to 1. The others have 0.
func (v Verdict) Strength() int {
	switch v {
	case Blocks:
		return 3
	case Latches:
		return 2
	case Heals:
		return 1
	default:
		return 0
	}
}

// Basis says whether an error text confirms a finding.
type Basis string

// The bases.
const (
	Observed Basis = "observed"
	Inferred Basis = "inferred"
)

// Report is the result of a run, and the JSON that is printed.
type Report struct {
	Schema   int         `json:"schema"`
	Apps     []AppReport `json:"apps"`
	Findings []*Finding  `json:"findings"`
	Notes    []Note      `json:"notes,omitempty"`
	// Edits are the patches of all findings, merged.
	Edits []Edit `json:"-"`
	// Secrets are the values of the rendered Secrets, which no diff or quoted line may show.
	Secrets redact.Known `json:"-"`
}

// AppReport says how much of one app was seen.
type AppReport struct {
	Name     string   `json:"name"`
	World    string   `json:"world"`
	Cluster  string   `json:"cluster"`
	Rendered Coverage `json:"rendered"`
	Reason   string   `json:"reason"`
	Objects  int      `json:"objects"`
	Sources  []Source `json:"sources"`
	// Broken is set when the app's own input is at fault, rather than out of reach.
	Broken bool `json:"broken,omitempty"`
}

// Finding is one root cause, as it is printed. The engine fills it last, from a Fault and what was decided about it.
type Finding struct {
	ID       string   `json:"id"`
	Rule     string   `json:"rule"`
	Verdict  Verdict  `json:"verdict"`
	Basis    Basis    `json:"basis"`
	App      string   `json:"app"`
	World    string   `json:"world"`
	Affects  []string `json:"affects"`
	Message  string   `json:"message"`
	Location Location `json:"location"`
	Chain    []Link   `json:"chain"`
	// Also lists the other ids of this root cause: those of faults that earlier releases reported apart.
	Also []string `json:"also,omitempty"`
	// Worlds lists every world that has the fault, if there are several.
	Worlds []string `json:"worlds,omitempty"`
	// Effect says what happens on a cold boot.
	Effect string `json:"effect,omitempty"`
	// Provider names the app that a race waits for. Reports group races by it.
	Provider    string   `json:"provider,omitempty"`
	Assumptions []string `json:"assumptions,omitempty"`
	// Differences are the fields that keep the app OutOfSync.
	Differences []Difference `json:"differences,omitempty"`
	// Evidence quotes the error texts, redacted, that confirm the finding.
	Evidence []string `json:"evidence,omitempty"`
	// Next is the one command to run next, if there is one.
	Next string `json:"next,omitempty"`
	// Dormant is set for a fault of a cold boot that the running cluster has got past. It is a risk for a rebuild.
	Dormant bool `json:"dormant,omitempty"`
	// Cause is set when the finding explains an app that the evidence names.
	Cause bool `json:"cause,omitempty"`
	// Baselined is set when the baseline file accepts the finding.
	Baselined bool `json:"baselined,omitempty"`
	// Actionable is set when the finding fails a scan, and when fix sets out to patch it.
	Actionable bool `json:"actionable,omitempty"`
	Fix        *Fix `json:"fix,omitempty"`
	// Explanation is a language model's paragraph, if one was asked for. Nothing has checked it.
	Explanation string `json:"modelExplanation,omitempty"`
}

// Link is one object of a chain, which runs from what waits to what it waits for.
type Link struct {
	App  string `json:"app"`
	Kind string `json:"kind"`
	Name string `json:"name"`
	File string `json:"file,omitempty"`
	Line int    `json:"line,omitempty"`
	// Step is when the object is applied, such as "PreSync wave 0".
	Step string `json:"step,omitempty"`
}
