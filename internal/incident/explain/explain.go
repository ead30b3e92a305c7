package explain

import (
	"context"
	"fmt"

	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/prompts"
)

// With returns a function that gives a finding's paragraph, or "". It gives up after one failure, so that a slow server
// costs one timeout and not one for each finding.
func With(opts prompts.Options, warn func(string)) func(context.Context, *model.Finding) string {
	var failed bool
	return func(ctx context.Context, finding *model.Finding) string {
		if failed {
			return ""
		}
		paragraph, err := prompts.Explain(ctx, finding, opts)
		if failed = err != nil; failed {
			warn(fmt.Sprintf("There is no explanation: %v.", err))
		}
		return paragraph
	}
}
