package rehearse

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/syncmend/syncmend/internal/argo"
	"github.com/syncmend/syncmend/internal/engine"
	"github.com/syncmend/syncmend/internal/kube"
	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/rehearse/child"
	"github.com/syncmend/syncmend/internal/rehearse/judge"
	"github.com/syncmend/syncmend/internal/rehearse/kubeapi"
	"github.com/syncmend/syncmend/internal/rehearse/plan"
	"github.com/syncmend/syncmend/internal/text/redact"
)

// Result is one rehearsal, and the JSON that is printed. All its text is redacted.
type Result struct {
	Schema  int           `json:"schema"`
	ArgoCD  string        `json:"argocd"`
	Outcome judge.Outcome `json:"outcome"`
	// Reason says why the outcome is undecided.
	Reason string `json:"reason,omitempty"`
	// Agrees says whether the model foretold the outcome.
	Agrees   bool     `json:"agrees"`
	World    string   `json:"world"`
	Imitated []string `json:"imitated"`
	Apps     []App    `json:"apps"`
	plan.Notes
	// Patched lists the files that were booted with their patches.
	Patched []string `json:"patched,omitempty"`
	// PrivateNetwork is set if the processes had a network of their own, with nothing but loopback.
	PrivateNetwork bool `json:"privateNetwork"`
	// Findings are the causes that a scan finds, given Evidence and Snapshot. Unless Patched, each has its fix.
	Findings []*model.Finding `json:"findings,omitempty"`

	// Evidence is about the apps that didn't settle. Snapshot holds their live objects, and every Application.
	Evidence []model.Evidence `json:"-"`
	Snapshot *model.Snapshot  `json:"-"`

	// heldUp names the apps that the model expects to be stuck, whatever the timing.
	heldUp map[string]bool
}

// App is one app as Argo CD last reported it.
type App struct {
	Name    string              `json:"name"`
	Sync    argo.SyncStatus     `json:"sync"`
	Health  argo.Health         `json:"health"`
	Phase   argo.OperationPhase `json:"phase"`
	Message string              `json:"message"`
	// Settled is set for an app that is Synced and Healthy, and whose last operation, if any, succeeded.
	Settled bool `json:"settled"`
	// Details name the objects that failed, differ, or wait for something.
	Details []string `json:"details,omitempty"`
}

func newResult(state *engine.Result, graph *model.Graph, planned *plan.Plan, answer *child.Answer) *Result {
	result := &Result{
		Schema:         1,
		ArgoCD:         answer.ArgoVersion,
		Outcome:        answer.Outcome,
		Reason:         answer.Reason,
		World:          graph.World.Name,
		Imitated:       append([]string{}, answer.Imitated...),
		Apps:           []App{},
		Notes:          planned.Notes,
		PrivateNetwork: answer.PrivateNetwork,
		heldUp:         heldUp(state, planned),
	}
	result.addApps(graph.World, planned, answer)
	result.addUncreated(planned)
	result.doubt(planned)
	result.Agrees = slices.Contains(foretold(state, planned), result.Outcome)
	result.observe(planned, answer)
	return result
}

// addApps lists the apps that take part. Another one, which its parent created empty, counts only if it may be what
// holds those up.
func (r *Result) addApps(world *model.World, planned *plan.Plan, answer *child.Answer) {
	var bystanders []App
	for _, seen := range answer.Apps {
		app := appOf(seen, answer.Waiting)
		_, takesPart := planned.Guard.Apps[app.Name]
		isForeseen := slices.ContainsFunc(world.Apps, func(known *model.App) bool { return known.Name == app.Name })
		switch {
		case takesPart:
			r.Apps = append(r.Apps, app)
		case app.Settled:
		case isForeseen:
			bystanders = append(bystanders, app)
		default:
			r.Apps = append(r.Apps, app)
		}
		if !isForeseen && seen.Object.String("kind") == argo.ApplicationKind {
			r.LeftOut = append(r.LeftOut, "the objects of "+app.Name+", an app that syncmend didn't foresee")
		}
	}
	mayWaitFor := func(bystander App) bool {
		return slices.ContainsFunc(world.Apps, func(known *model.App) bool {
			return known.Name == bystander.Name && known.Parent != nil && r.isStuck(known.Parent.Name)
		})
	}
	allSettled := !slices.ContainsFunc(r.Apps, func(app App) bool { return !app.Settled })
	if r.Outcome == judge.Stuck && allSettled && len(bystanders) > 0 {
		r.Outcome = judge.Converged
	}
	for _, bystander := range bystanders {
		if mayWaitFor(bystander) {
			r.Apps = append(r.Apps, bystander)
		}
	}
}

func appOf(seen judge.App, waiting map[string][]string) App {
	app := App{
		Name:    seen.Name,
		Sync:    seen.Sync,
		Health:  seen.Health,
		Phase:   seen.Phase,
		Message: redact.Text(seen.Message),
		Settled: seen.Settled,
	}
	if app.Settled {
		return app
	}
	if app.Sync == "" && app.Message == "" {
		app.Message = "Argo CD hasn't looked at it. It lies in the namespace " + kubeapi.Namespace(seen.Object)
	}
	add := func(detail string) {
		if detail = redact.Text(detail); !slices.Contains(app.Details, detail) {
			app.Details = append(app.Details, detail)
		}
	}
	status := seen.Object.Map("status")
	applied := status.List("operationState", "syncResult", "resources")
	for _, each := range slices.Concat(applied, status.List("resources")) {
		name := each.String("kind") + " " + each.String("name")
		hasFailed := each["hookPhase"] == string(argo.Failed) || each["status"] == string(argo.ResultSyncFailed)
		health := argo.Health(each.String("health", "status"))
		switch {
		case hasFailed && !strings.Contains(seen.Message, each.String("message")):
			add(name + ": " + each.String("message"))
		case seen.Phase == argo.Succeeded && each["status"] == string(argo.OutOfSync):
			add(name + " is still OutOfSync")
		case health == argo.Degraded || health == argo.Progressing || health == argo.Suspended:
			add(name + " is " + string(health))
		}
		if kind := (kube.GroupKind{Group: each.String("group"), Kind: each.String("kind")}); kube.PodSpecPath(kind) != nil {
			for _, line := range waiting[each.String("namespace")] {
				if strings.HasPrefix(line, "Pod "+each.String("name")+":") {
					add(line)
				}
			}
		}
	}
	return app
}

// addUncreated lists the apps that a stuck parent never came to.
func (r *Result) addUncreated(planned *plan.Plan) {
	for _, app := range planned.Apps {
		if r.app(app.Name) == nil {
			r.Apps = append(r.Apps, App{Name: app.Name, Message: "it was never created"})
			if r.Outcome == judge.Converged {
				r.Outcome = judge.Undecided
				r.Reason = "Argo CD never created " + app.Name + ", which syncmend expected"
			}
		}
	}
	slices.SortStableFunc(r.Apps, func(a, b App) int { return cmp.Compare(a.Name, b.Name) })
}

// doubt takes back an outcome that rests on what a rehearsal lacks.
func (r *Result) doubt(planned *plan.Plan) {
	for _, app := range planned.Apps {
		seen := r.app(app.Name)
		isSkeleton := func(object *model.Object) bool {
			isRefused := strings.Contains(seen.Message, fmt.Sprintf("%q is invalid", object.Name))
			return object.StandIn != nil && isRefused && !strings.Contains(seen.Message, "Too long")
		}
		if r.Outcome == judge.Stuck && slices.ContainsFunc(app.Objects, isSkeleton) {
			r.Outcome = judge.Undecided
			r.Reason = "the API server refused one of the catalog's stand-ins for " + app.Name
		}
	}
	hasObjects := func(app *model.App) bool { return len(app.Objects) > 0 || len(app.Gaps) == 0 }
	if r.Outcome == judge.Converged && !slices.ContainsFunc(planned.Apps, hasObjects) {
		r.Outcome = judge.Undecided
		r.Reason = "none of the apps could be rendered"
	}
}

func (r *Result) app(name string) *App {
	if at := slices.IndexFunc(r.Apps, func(app App) bool { return app.Name == name }); at >= 0 {
		return &r.Apps[at]
	}
	return nil
}
