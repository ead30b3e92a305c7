package engine

import (
	"cmp"
	"context"
	"fmt"

	"github.com/syncmend/syncmend/internal/repo/worker"
	"github.com/syncmend/syncmend/internal/source/machine"
)

// Fault returns the first fault of the machine that the session has met, or nil. What failed by it looks like a gap in
// the repo, so from then on Load fails, and whoever passes over an error of Load must ask here before answering.
func (s *Session) Fault() error {
	if fault := cmp.Or(s.Tree.Fault(), s.fetcher.Fault(), s.runner.fault.Err()); fault != nil {
		return fmt.Errorf("the machine failed, so there is no answer: %w", fault)
	}
	return nil
}

// guardedRunner starts no more jobs once the machine has failed one.
type guardedRunner struct {
	runner worker.Runner
	fault  machine.Latch
}

func (g *guardedRunner) Run(ctx context.Context, job string, request []byte) ([]byte, error) {
	if err := g.fault.Err(); err != nil {
		return nil, err
	}
	reply, err := g.runner.Run(ctx, job, request)
	g.fault.Note(err)
	return reply, err
}
