package argo

import (
	"cmp"
	"fmt"
)

// Phase is a phase of a sync.
type Phase int

// The phases, in order.
const (
	PreSync Phase = iota - 1
	Sync
	PostSync
)

func (p Phase) String() string { return [...]string{"PreSync", "Sync", "PostSync"}[p-PreSync] }

// Step is one wave of one phase: what Argo CD applies together and then waits for.
type Step struct {
	Phase Phase
	Wave  int
}

// Compare orders steps as a sync runs them.
func (s Step) Compare(other Step) int {
	return cmp.Or(cmp.Compare(s.Phase, other.Phase), cmp.Compare(s.Wave, other.Wave))
}

func (s Step) String() string {
	if s.Phase == Sync {
		return fmt.Sprintf("wave %d", s.Wave)
	}
	return fmt.Sprintf("%s wave %d", s.Phase, s.Wave)
}
