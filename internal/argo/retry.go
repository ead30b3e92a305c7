package argo

import (
	"math"
	"time"
)

// Forever is the retry window of an app that never gives up.
const Forever = time.Duration(math.MaxInt64)

// Retry is an Application's retry block, with Argo CD's defaults filled into its backoff.
type Retry struct {
	Limit       int // negative for no limit; 0, also when absent, means no retries
	Duration    time.Duration
	Factor      int
	MaxDuration time.Duration
	Refresh     bool
}

// DefaultRetry is what automated sync does with no retry block.
func DefaultRetry() Retry {
	return Retry{Limit: 5, Duration: 5 * time.Second, Factor: 2, MaxDuration: 3 * time.Minute}
}

// Window is the time from the first failure to the last retry. Wait n is duration * factor^n with n from 1, up to
// maxDuration (NextRetryAt in pkg/apis/application/v1alpha1/types.go of Argo CD 3.5.1).
func (r Retry) Window() time.Duration {
	if r.Limit < 0 {
		return Forever
	}
	const year = float64(365 * 24 * time.Hour)
	total, wait := 0.0, float64(r.Duration)
	for n := range r.Limit {
		next := wait * float64(r.Factor)
		if r.MaxDuration > 0 {
			next = min(next, float64(r.MaxDuration))
		}
		stoppedGrowing := next == wait || next <= 0
		if stoppedGrowing || total > year {
			total += max(next, 0) * float64(r.Limit-n)
			break
		}
		total += next
		wait = next
	}
	if total > year {
		return Forever
	}
	return time.Duration(total)
}
