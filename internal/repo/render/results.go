package render

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"path"
	"slices"
	"sync"

	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/repo/render/job"
	"github.com/syncmend/syncmend/internal/source"
)

type taskKey [sha256.Size]byte

// keptResults is how many edited forms of one task are remembered, besides the first.
const keptResults = 4

// results holds one task's outputs under different edits.
type results struct {
	mu   sync.Mutex
	list []*outcome
}

// outcome is an output with all that it depends on besides its task.
type outcome struct {
	out         job.Output
	reads       job.Reads
	overlay     map[string][]byte
	apiVersions []string
}

// result returns a task's output, rendering only if no earlier output still holds.
func (r *Renderer) result(ctx context.Context, tree *source.Tree, planned *task) job.Output {
	// Few charts read the APIs, so they are no part of the key.
	cluster := planned.cluster()
	apiVersions := cluster.APIVersions
	cluster.APIVersions = nil
	encoded, err := json.Marshal(planned)
	if err != nil {
		return job.Failed(model.Location{}, err)
	}
	cluster.APIVersions = apiVersions

	known := r.results.Value(sha256.Sum256(encoded), func() *results { return &results{} })
	known.mu.Lock()
	defer known.mu.Unlock()
	for _, earlier := range known.list {
		if earlier.holdsFor(tree.Overlay(), apiVersions) {
			return earlier.out
		}
	}
	out, reads := r.run(ctx, tree, planned)
	if ctx.Err() == nil {
		if len(known.list) > keptResults {
			known.list = slices.Delete(known.list, 1, 2)
		}
		slices.Sort(reads.Files)
		made := &outcome{out: out, reads: reads, overlay: tree.Overlay(), apiVersions: apiVersions}
		known.list = append(known.list, made)
	}
	return out
}

func (o *outcome) holdsFor(overlay map[string][]byte, apiVersions []string) bool {
	for _, api := range o.out.AskedAPIs {
		mayNoticeAny := api == job.AnyAPI && !slices.Equal(o.apiVersions, apiVersions)
		answerChanged := slices.Contains(o.apiVersions, api) != slices.Contains(apiVersions, api)
		if mayNoticeAny || answerChanged {
			return false
		}
	}
	return !o.noticesChange(o.overlay, overlay) && !o.noticesChange(overlay, o.overlay)
}

// noticesChange reports whether the render read a file that is edited in one overlay, and not alike in the other.
// A file that is only in one may be new, which shows in a listing of its folder.
func (o *outcome) noticesChange(one, other map[string][]byte) bool {
	for name, data := range one {
		otherData, inBoth := other[name]
		_, wasRead := slices.BinarySearch(o.reads.Files, name)
		contentDiffers := !inBoth || !bytes.Equal(data, otherData)
		listingDiffers := !inBoth && slices.Contains(o.reads.Folders, path.Dir(name))
		if (wasRead && contentDiffers) || listingDiffers {
			return true
		}
	}
	return false
}
