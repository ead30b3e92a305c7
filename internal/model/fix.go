package model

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
	// Diff applies to the scanned tree by itself. Findings that one patch cures have the same diff. No two different
	// diffs edit one file, so together they give what --write writes.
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
	// Rehearsal is set if the patch was tried on real Argo CD.
	Rehearsal *Rehearsal `json:"rehearsal,omitempty"`
	// ChainAfter is the finding's chain with the steps that the patch gives it.
	ChainAfter []Link `json:"chainAfter,omitempty"`
	// Unpatched names the apps of the finding that keep the fault, because no edit there was possible.
	Unpatched []string `json:"unpatched,omitempty"`
	// Cures lists the ids of the other findings that the same patch cures.
	Cures []string `json:"cures,omitempty"`

	Edits []Edit `json:"-"`
}

// Rehearsal is how a boot on real Argo CD ended without a patch and with it: converged, stuck or undecided.
type Rehearsal struct {
	Before string `json:"before"`
	After  string `json:"after"`
	// Refuted is set when the patch is withheld for what the rehearsal showed.
	Refuted bool `json:"refuted,omitempty"`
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
