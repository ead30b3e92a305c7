package render

import (
	"context"
	"errors"
	"fmt"

	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/repo/catalog"
	"github.com/syncmend/syncmend/internal/repo/manifest"
	"github.com/syncmend/syncmend/internal/repo/render/directory"
	"github.com/syncmend/syncmend/internal/repo/render/helm"
	"github.com/syncmend/syncmend/internal/repo/render/job"
	"github.com/syncmend/syncmend/internal/repo/render/kustomize"
	"github.com/syncmend/syncmend/internal/repo/worker"
)

const jobName = "render"

type standInsFunc = func(model.Remote) ([]*model.Object, bool)

// Jobs returns the handlers that a Renderer's runner must have.
func Jobs() worker.Jobs { return jobsWith(catalog.StandIns) }

func jobsWith(standIns standInsFunc) worker.Jobs {
	return worker.Jobs{jobName: func(ctx context.Context, request []byte) ([]byte, error) {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		return serve(request, standIns)
	}}
}

func serve(request []byte, standIns standInsFunc) (answer []byte, err error) {
	// Kustomize panics on some input, such as a schema that doesn't parse, and there may be no worker around this call.
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("a library panicked: %v", cause)
		}
	}()
	w, err := decodeRequest(request)
	if err != nil {
		return nil, fmt.Errorf("read the request: %w", err)
	}
	session := &job.Session{WorkTree: w.WorkTree, Fetched: w.Fetched, NoFetching: w.NoFetching, StandIns: standIns}
	defer func() { _ = session.Close() }()
	out := w.render(session)
	if err := session.Err(); err != nil {
		return nil, err
	}
	if session.Waiting() {
		return reply{Wants: session.Wants}.encode()
	}
	finish(&out, w.Task.Source)
	return reply{Output: out, Seen: session.Seen(), Reads: session.Reads()}.encode()
}

func (w *workerRequest) render(session *job.Session) job.Output {
	t := w.Task
	var files *job.Files
	var err error
	if t.Unseen.Chart == "" {
		files, err = session.Open(t.Repo, w.Overlay)
	}
	switch {
	case t.Helm != nil:
		return w.renderChart(session, files, err)
	case t.Kustomize != nil && err != nil:
		return kustomize.RenderUnseen(session, t.Unseen, err, *t.Kustomize)
	case t.Kustomize != nil:
		return kustomize.Render(session, files, t.Path, *t.Kustomize)
	case err != nil:
		return job.Failed(model.Location{}, err)
	}
	return directory.Render(files, t.Path, *t.Directory)
}

func (w *workerRequest) renderChart(session *job.Session, files *job.Files, openErr error) job.Output {
	t := w.Task
	reader := &valuesReader{
		session: session,
		overlay: w.Overlay,
		chart:   files,
		dir:     t.Path,
		refs:    map[job.Repo]*job.Files{},
	}
	release := reader.complete(t.Helm)
	out := reader.out
	switch {
	case t.Unseen.Chart != "":
		out.Add(helm.RenderRemote(session, t.Unseen, model.Location{}, release))
	case openErr != nil:
		out.Add(helm.RenderUnseen(session, t.Unseen, openErr, release))
	default:
		out.Add(helm.RenderFolder(session, files, t.Path, release))
	}
	return out
}

// finish does what is the same for every type of source.
func finish(out *job.Output, source int) {
	for _, object := range out.Objects {
		object.Origin.Source = source
		if object.Origin.Kind == model.FromManifest && job.IsEncrypted(object.Body) {
			object.Origin.Kind = model.FromEncrypted
		}
		for _, problem := range manifest.Unquoted(object) {
			out.Fail(model.Location{File: object.Origin.File, Line: object.Origin.Line}, errors.New(problem))
		}
	}
}
