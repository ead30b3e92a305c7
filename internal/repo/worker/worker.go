package worker

import (
	"context"
	"fmt"
)

// Handler does one job. Its request and reply are bytes, so that they can cross a process boundary.
type Handler func(ctx context.Context, request []byte) ([]byte, error)

// Runner runs jobs by name, and is safe for concurrent use.
type Runner interface {
	Run(ctx context.Context, job string, request []byte) ([]byte, error)
}

// Jobs is a table of handlers. As a Runner it runs them in this process, with no limits.
type Jobs map[string]Handler

// Run calls the job's handler.
func (j Jobs) Run(ctx context.Context, job string, request []byte) ([]byte, error) {
	handler, ok := j[job]
	if !ok {
		return nil, fmt.Errorf("no such job: %s", job)
	}
	return handler(ctx, request)
}
