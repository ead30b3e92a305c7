package render

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/syncmend/syncmend/internal/cache/store"
	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/repo/render/job"
	"github.com/syncmend/syncmend/internal/source"
)

// storeKey leaves out the scanned folder, so that every checkout of a repo finds the renders of the others.
func storeKey(key taskKey, apiVersions []string) store.Key {
	return sha256.Sum256(fmt.Appendf(key.task[:], "%s %q", jobName, apiVersions))
}

// keptOrRendered takes a reply from an earlier run if all that it read is still the same, and otherwise has it made.
func (r *Renderer) keptOrRendered(ctx context.Context, tree *source.Tree, planned *task, key store.Key) reply {
	var kept reply
	holds := func(entry []byte) (ok bool) {
		kept, ok = r.restore(ctx, tree, entry)
		return ok
	}
	if r.store.Find(key, holds) || r.sharedStore.Find(key, holds) {
		return kept
	}
	made, err := r.run(ctx, tree, planned)
	if err != nil {
		return reply{Output: job.Failed(model.Location{}, &job.Unseen{Reason: err.Error()})}
	}
	// A render of edited files, as a fix tries many, would crowd out those of the files on disk.
	if tree.Edits(made.Reads) == "" && ctx.Err() == nil {
		r.keep(ctx, key, planned, made)
	}
	return made.reply
}

// fetchRecord is what fetching gave for one Want.
type fetchRecord struct {
	Want    job.Want
	Outcome []byte
}

// keep writes an entry: a segment with what was fetched, and then the worker's reply.
func (r *Renderer) keep(ctx context.Context, key store.Key, planned *task, made rendered) {
	to := r.store
	if r.sharedStore != nil && mayBeShared(planned, made) {
		to = r.sharedStore
	}
	// With no fetcher, a render doesn't say what it lacked.
	if to == nil || r.fetcher == nil {
		return
	}
	var records []fetchRecord
	for _, fetched := range made.fetched {
		outcome, err := r.fetchOutcome(ctx, fetched)
		if err != nil {
			return
		}
		records = append(records, fetchRecord{Want: fetched.Want, Outcome: outcome})
	}
	if encoded, err := json.Marshal(records); err == nil {
		var entry segments
		entry.add(encoded)
		to.Add(key, append(entry, made.encoded...))
	}
}

// restore asks the work tree first, so that nothing is fetched for a render that is stale anyway.
func (r *Renderer) restore(ctx context.Context, tree *source.Tree, entry []byte) (reply, bool) {
	in := segmentReader{rest: entry}
	var records []fetchRecord
	recordsErr := json.Unmarshal(in.next(), &records)
	all, seenErr := decodeSeen(in.rest)
	shows := func(inWorkTree bool) bool {
		return !slices.ContainsFunc(all, func(seen job.Seen) bool {
			if (seen.Dir == "") != inWorkTree {
				return false
			}
			checkout, err := r.onDisk(ctx, tree, seen.Dir)
			return err != nil || !checkout.Shows(seen)
		})
	}
	if recordsErr != nil || seenErr != nil || !shows(true) || !r.fetchesAlike(ctx, records) || !shows(false) {
		return reply{}, false
	}
	kept, err := decodeReply(in.rest, &r.bodies)
	return kept, err == nil && tree.Edits(kept.Reads) == ""
}

func (r *Renderer) fetchesAlike(ctx context.Context, records []fetchRecord) bool {
	wants := make([]job.Want, len(records))
	for i, record := range records {
		wants[i] = record.Want
	}
	return slices.EqualFunc(r.fetchAll(ctx, wants), records, func(fetched job.Fetched, record fetchRecord) bool {
		outcome, err := r.fetchOutcome(ctx, fetched)
		return err == nil && slices.Equal(outcome, record.Outcome)
	})
}

// fetchOutcome is a digest of a failure, of a file or a chart, or of a repo's place. What was read there is in a Seen.
func (r *Renderer) fetchOutcome(ctx context.Context, fetched job.Fetched) ([]byte, error) {
	if fetched.Want.Kind != job.WantChart || fetched.Failure != "" {
		digest := sha256.Sum256(append(fmt.Appendf(nil, "%q %q", fetched.Failure, fetched.Path), fetched.Data...))
		return digest[:], nil
	}
	return r.archives.Get(ctx, fetched.Path, func() ([]byte, error) {
		archive, err := os.Open(fetched.Path)
		if err != nil {
			return nil, err
		}
		defer func() { _ = archive.Close() }()
		digest := sha256.New()
		_, err = io.Copy(digest, archive)
		return digest.Sum(nil), err
	})
}

// onDisk returns a checkout by its folder, which is empty for the work tree. The runtime releases the others.
func (r *Renderer) onDisk(ctx context.Context, workTree *source.Tree, dir string) (*job.Checkout, error) {
	if dir == "" {
		return r.checkouts.Value(checkoutKey{workTree.Dir(), true}, func() *job.Checkout {
			return job.NewCheckout(workTree)
		}), nil
	}
	return r.checkouts.Get(ctx, checkoutKey{dir, false}, func() (*job.Checkout, error) {
		tree, err := source.Open(dir)
		if err != nil {
			return nil, &job.Unseen{Reason: err.Error()}
		}
		return job.NewCheckout(tree), nil
	})
}

type checkoutKey struct {
	dir        string
	isWorkTree bool
}
