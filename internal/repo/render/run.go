package render

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/repo/render/job"
	"github.com/syncmend/syncmend/internal/source"
)

const (
	// MaxRemoteDepth is how many times in a row a fetched source may lead to another.
	MaxRemoteDepth  = 10
	parallelFetches = 8
)

// rendered is a worker's last reply, also as it came, with all that was fetched for it.
type rendered struct {
	reply
	encoded []byte
	fetched []job.Fetched
}

// run has a worker render a task, fetching what it asks for and running it again until it asks for nothing.
func (r *Renderer) run(ctx context.Context, tree *source.Tree, planned *task) (rendered, error) {
	request := workerRequest{Task: planned, WorkTree: tree.Dir(), Overlay: tree.Overlay(), NoFetching: r.fetcher == nil}
	if chart := planned.Unseen; chart.Chart != "" && r.fetcher != nil {
		want := job.Want{Kind: job.WantChart, URL: chart.URL, Chart: chart.Chart, Version: chart.Version}
		request.Fetched = r.fetchAll(ctx, []job.Want{want})
	}
	for range MaxRemoteDepth {
		answer, err := r.send(ctx, request)
		if err != nil {
			return rendered{}, fmt.Errorf("the render failed: %w", err)
		}
		if len(answer.Wants) == 0 {
			return answer, nil
		}
		request.Fetched = append(request.Fetched, r.fetchAll(ctx, answer.Wants)...)
	}
	return rendered{}, fmt.Errorf("remote sources lead to each other deeper than the limit of %d", MaxRemoteDepth)
}

func (r *Renderer) send(ctx context.Context, request workerRequest) (rendered, error) {
	encoded, err := request.encode()
	if err != nil {
		return rendered{}, err
	}
	answer := rendered{fetched: request.Fetched}
	if answer.encoded, err = r.runner.Run(ctx, jobName, encoded); err != nil {
		return rendered{}, err
	}
	answer.reply, err = decodeReply(answer.encoded, &r.bodies)
	return answer, err
}

func (r *Renderer) fetchAll(ctx context.Context, wants []job.Want) []job.Fetched {
	fetched := make([]job.Fetched, len(wants))
	var group errgroup.Group
	group.SetLimit(parallelFetches)
	for i, want := range wants {
		group.Go(func() error {
			fetched[i] = r.fetch(ctx, want)
			return nil
		})
	}
	_ = group.Wait() // a failure is an answer too
	return fetched
}

func (r *Renderer) fetch(ctx context.Context, want job.Want) job.Fetched {
	if r.fetcher == nil {
		return job.Fetched{Want: want, Failure: "fetching is off"}
	}
	fetched, err := r.fetches.Get(ctx, want, func() (job.Fetched, error) { return r.download(ctx, want) })
	if err != nil {
		// The outermost error only repeats what was asked for.
		return job.Fetched{Want: want, Failure: cmp.Or(errors.Unwrap(err), err).Error()}
	}
	return fetched
}

func (r *Renderer) download(ctx context.Context, want job.Want) (fetched job.Fetched, err error) {
	fetched.Want = want
	switch want.Kind {
	case job.WantChart:
		fetched.Path, _, err = r.fetcher.Chart(ctx, want.URL, want.Chart, want.Version)
	case job.WantFile:
		fetched.Data, err = r.fetcher.File(ctx, want.URL)
	case job.WantRepo:
		fetched.Path, err = r.fetcher.Repo(ctx, want.URL, want.Version)
	}
	return fetched, err
}

// pointAtWorkTree makes the origins in another revision true of the work tree, whose lines differ and which may lack a
// file.
func pointAtWorkTree(tree *source.Tree, out *job.Output) {
	isGone := func(file string) bool { return file != "" && !tree.IsFile(file) }
	for _, object := range out.Objects {
		origin := &object.Origin
		origin.Line = 0
		origin.Layers = slices.DeleteFunc(slices.Clone(origin.Layers), func(l model.Layer) bool { return isGone(l.File) })
		if isGone(origin.File) {
			origin.Remote = origin.File + " of another revision"
			origin.File = ""
		}
	}
	for i := range out.Gaps {
		moveLocationIntoReason(&out.Gaps[i])
	}
	for i := range out.Refusals {
		moveLocationIntoReason(&out.Refusals[i].Gap)
	}
}

func moveLocationIntoReason(gap *model.Gap) {
	if gap.Location.File != "" {
		gap.Reason = gap.Location.String() + " of another revision: " + gap.Reason
		gap.Location = model.Location{}
	}
}
