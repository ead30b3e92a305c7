package model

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

// The rule ids.
const (
	HookDeadlock     = "hook-deadlock"
	WaveDeadlock     = "wave-deadlock"
	CRDOrder         = "crd-order"
	SecretOrder      = "secret-order"
	WebhookOrder     = "webhook-order"
	NamespaceMissing = "namespace-missing"
	ProjectMissing   = "project-missing"
	Oversized        = "oversized"
	RetryGap         = "retry-gap"
	InertWave        = "inert-wave"
	StageOrder       = "stage-order"
	PerpetualDiff    = "perpetual-diff"
	Other            = "other"
)

// Report is the result of a run, and the JSON that is printed.
type Report struct {
	Schema   int         `json:"schema"`
	Apps     []AppReport `json:"apps"`
	Findings []*Finding  `json:"findings"`
	Notes    []Note      `json:"notes,omitempty"`
	// Edits are the patches of all findings, merged.
	Edits []Edit `json:"-"`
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

// Finding is one root cause.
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
	// Worlds lists every world that has the fault, if there are several.
	Worlds []string `json:"worlds,omitempty"`
	// Effect says what happens on a cold boot.
	Effect string `json:"effect,omitempty"`
	// Provider names the app that a race waits for. Reports group races by it.
	Provider    string   `json:"provider,omitempty"`
	Assumptions []string `json:"assumptions,omitempty"`
	// Evidence quotes the error texts, redacted, that confirm the finding.
	Evidence []string `json:"evidence,omitempty"`
	// Cause is set when the finding explains an app that the evidence names.
	Cause bool `json:"cause,omitempty"`
	// Baselined is set when the baseline file accepts the finding.
	Baselined bool `json:"baselined,omitempty"`
	// Actionable is set when the finding fails a scan, and when fix sets out to patch it.
	Actionable bool `json:"actionable,omitempty"`
	Fix        *Fix `json:"fix,omitempty"`
	// Explanation is a language model's paragraph, if one was asked for. Nothing has checked it.
	Explanation string `json:"modelExplanation,omitempty"`

	// Fault is nil for a finding that is no broken order. Twins are the same fault in other apps made from the same files.
	Fault *BrokenOrder   `json:"-"`
	Twins []*BrokenOrder `json:"-"`
	// Ambiguous is set on the causes of namesakes in several worlds. They are patched only if one patch cures them all.
	Ambiguous bool `json:"-"`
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

// FixState says whether a fix edits files.
type FixState string

// The states of a fix.
const (
	Patch  FixState = "patch"
	Advice FixState = "advice"
)

// Fix is a checked patch, or advice.
type Fix struct {
	State FixState `json:"state"`
	// Diff applies to the scanned tree by itself, without the diffs of other findings.
	Diff string `json:"diff,omitempty"`
	// DiffMasked says that a credential in Diff was replaced, so git apply refuses it.
	DiffMasked bool   `json:"diffMasked,omitempty"`
	Advice     string `json:"advice,omitempty"`
	// Snippet is the exact change that the advice asks for, as YAML or a diff.
	Snippet string `json:"snippet,omitempty"`
	// Summary says in a few imperative words what the patch does.
	Summary string        `json:"summary,omitempty"`
	Changes []ChangedLine `json:"changes,omitempty"`
	// Reach lists the apps whose rendered objects or settings the patch changes.
	Reach []Reached `json:"reach,omitempty"`
	// SideEffects says what restarts or reruns.
	SideEffects []string `json:"sideEffects,omitempty"`
	// AfterMerge is what a person must do once the patch is merged.
	AfterMerge []Action `json:"afterMerge,omitempty"`
	Checked    []string `json:"checked,omitempty"`
	NotChecked []string `json:"notChecked,omitempty"`
	// ChainAfter is the finding's chain with the steps that the patch gives it.
	ChainAfter []Link `json:"chainAfter,omitempty"`
	// Cures lists the ids of the other findings that the same patch cures.
	Cures []string `json:"cures,omitempty"`

	Edits []Edit `json:"-"`
}

// ChangedLine describes one edit for a reader.
type ChangedLine struct {
	Location
	What string `json:"what"`
}

// Reached is an app that a patch changes.
type Reached struct {
	App     string `json:"app"`
	World   string `json:"world"`
	Cluster string `json:"cluster"`
}

// Action is a step for a person: why, and the shell command if there is one.
type Action struct {
	Why     string `json:"why"`
	Command string `json:"command,omitempty"`
}

// Edit is one file before and after a patch. Before is nil for a new file.
type Edit struct {
	Path   string
	Before []byte
	After  []byte
}
