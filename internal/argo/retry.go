package argo

import "time"

// Retry is an Application's retry block, with Argo CD's defaults filled into its backoff.
type Retry struct {
	Limit       int // negative for no limit; 0, also when absent, means no retries
	Duration    time.Duration
	Factor      int
	MaxDuration time.Duration
	Refresh     bool
}
