package judge

import (
	"context"
	"sync/atomic"
	"time"
)

// prodSpacing is the least time between the refreshes of a crowd's busy trials. More would only delay their operations.
const prodSpacing = time.Second

// Crowd is the trials that share a cluster. While they keep Argo CD busy, its view of the cluster can lag for longer
// than a trial waits. So a trial that hasn't converged waits until each other has had its turn, and then goes on.
type Crowd struct {
	busy  atomic.Int64
	quiet chan struct{}
}

// NewCrowd makes a crowd of so many trials. Each must be run, unless their context ends.
func NewCrowd(trials int) *Crowd {
	crowd := &Crowd{quiet: make(chan struct{})}
	crowd.busy.Store(int64(trials))
	return crowd
}

func (c *Crowd) prodAfter() time.Duration {
	if c == nil {
		return 0
	}
	return time.Duration(c.busy.Load()) * prodSpacing
}

// getsSecondLook waits for the crowd if that could change an outcome. The trial's clock stands still meanwhile.
func (t *trial) getsSecondLook(ctx context.Context, outcome Outcome) bool {
	if t.Crowd == nil || t.hasWaited {
		return false
	}
	t.hasWaited = true
	if t.Crowd.busy.Add(-1) == 0 {
		close(t.Crowd.quiet)
	}
	if outcome == Converged {
		return false
	}
	paused := time.Now()
	select {
	case <-t.Crowd.quiet:
	case <-ctx.Done():
	}
	t.began = t.began.Add(time.Since(paused))
	t.lastMove = time.Now()
	t.quietRefreshes = min(t.quietRefreshes, 1) // the first has counted the attempts
	return true
}
