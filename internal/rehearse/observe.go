package rehearse

import (
	"context"
	"slices"

	"github.com/syncmend/syncmend/internal/engine"
	"github.com/syncmend/syncmend/internal/kube"
	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/observe/evidence"
	"github.com/syncmend/syncmend/internal/rehearse/child"
	"github.com/syncmend/syncmend/internal/rehearse/judge"
	"github.com/syncmend/syncmend/internal/rehearse/plan"
	"github.com/syncmend/syncmend/internal/repair"
)

// observe keeps what the throwaway cluster showed, in the form that a real one's would have.
func (r *Result) observe(planned *plan.Plan, answer *child.Answer) {
	r.Snapshot = &model.Snapshot{}
	for _, object := range answer.Live {
		r.Snapshot.Add(model.LiveObject{Body: object})
	}
	for _, seen := range answer.Apps {
		at := slices.IndexFunc(planned.Apps, func(app *model.App) bool { return app.Name == seen.Name })
		if at < 0 || seen.Sync == "" {
			continue
		}
		application := asWritten(seen.Object, planned.Apps[at])
		r.Snapshot.Add(model.LiveObject{Body: application})
		if !seen.Settled {
			r.Evidence = append(r.Evidence, evidence.FromApplication(application))
		}
	}
}

// asWritten undoes the guard's rewrites, which a diagnosis would take for edits by hand.
func asWritten(live kube.Fields, app *model.App) kube.Fields {
	noSources := kube.Fields{"source": nil, "sources": nil}
	application := kube.Fields(kube.MergePatch(live, kube.Fields{"status": kube.Fields{
		"history":        nil,
		"sync":           kube.Fields{"comparedTo": nil},
		"operationState": kube.Fields{"syncResult": noSources, "operation": kube.Fields{"sync": noSources}},
	}}))
	if live.Get("status", "operationState") == nil {
		delete(application.Map("status"), "operationState")
	}
	application["spec"] = app.Object.Body["spec"]
	return application
}

// diagnose gives a stuck rehearsal its causes. With the live objects at hand, that names a lasting diff by its field.
func (r *rehearser) diagnose(ctx context.Context, state *engine.Result, result *Result) error {
	if result.Outcome != judge.Stuck || len(result.Evidence) == 0 {
		return nil
	}
	opts := r.Options.Options
	opts.Apps = nil
	opts.Worlds = []string{result.World}
	opts.Evidence = result.Evidence
	opts.Snapshot = result.Snapshot
	scan, err := scanWith(ctx, opts, state)
	if err != nil {
		return err
	}
	for _, finding := range scan.Report.Findings {
		if finding.Cause {
			result.Findings = append(result.Findings, finding)
		}
	}
	return context.Cause(ctx)
}

// scanWith judges the tree that was booted. Only the checkout itself gets fixes: they must apply to its files.
func scanWith(ctx context.Context, opts engine.Options, state *engine.Result) (*engine.Result, error) {
	if len(state.Tree.Overlay()) == 0 {
		fixed, err := repair.Fix(ctx, opts)
		if err != nil {
			return nil, err
		}
		return fixed.Before, nil
	}
	session, err := engine.Open(opts)
	if err != nil {
		return nil, err
	}
	defer session.Close()
	defer session.Tree.Close()
	return session.Judge(state.Tree, state.Repo)
}
