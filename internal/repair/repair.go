// Package repair turns findings into checked patches, or into advice.
package repair

import (
	"context"
	"errors"

	"github.com/syncmend/syncmend/internal/engine"
)

// Result is a scan whose findings have their fixes, and the scan of the tree with all patches laid over it.
type Result struct {
	Before *engine.Result
	After  *engine.Result
}

// Fix scans the repo and gives every finding a fix. It writes nothing.
func Fix(context.Context, engine.Options) (*Result, error) { return nil, errors.ErrUnsupported }
