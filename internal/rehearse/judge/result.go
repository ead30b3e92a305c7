package judge

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/syncmend/syncmend/internal/argo"
	"github.com/syncmend/syncmend/internal/kube"
	"github.com/syncmend/syncmend/internal/rehearse/kubeapi"
)

// Outcome is how a boot ends.
type Outcome string

// The outcomes.
const (
	// Converged: every app is Synced and Healthy, and its last operation, if any, succeeded.
	Converged Outcome = "converged"
	// Stuck: some app isn't, and nothing is left that could change that.
	Stuck Outcome = "stuck"
	// Undecided: the trial ended before either was shown.
	Undecided Outcome = "undecided"
)

// Result is the end of a trial.
type Result struct {
	Outcome Outcome
	// Reason says why the outcome is undecided.
	Reason string
	// Apps are sorted by name. An ApplicationSet is among them only if it reports an error.
	Apps []App
	// Waiting says of each Pod that isn't ready what it lacks, by the Pod's namespace.
	Waiting map[string][]string
	// Skipped is the waiting that the trial's clock passed over.
	Skipped time.Duration
}

// App is one Application as Argo CD last reported it.
type App struct {
	Name    string
	Sync    argo.SyncStatus
	Health  argo.Health
	Phase   argo.OperationPhase
	Message string
	Settled bool
	Object  kube.Fields
}

// Settled reports whether an Application is Synced and Healthy, with no operation that is due, runs or has failed.
func Settled(app kube.Fields) bool {
	phase := cmp.Or(app.String("status", "operationState", "phase"), string(argo.Succeeded))
	return app.String("status", "sync", "status") == string(argo.Synced) &&
		app.String("status", "health", "status") == string(argo.Healthy) &&
		phase == string(argo.Succeeded) && app["operation"] == nil
}

// Describe sums up an Application. Its message is that of an unfinished or failed operation, else that of an error.
func Describe(object kube.Fields) App {
	status := argo.DecodeApplication(object).Status
	app := App{
		Name:    kubeapi.Name(object),
		Sync:    status.Sync,
		Health:  status.Health,
		Phase:   status.Operation.Phase,
		Message: status.Operation.Message,
		Settled: Settled(object),
		Object:  object,
	}
	at := slices.IndexFunc(status.Conditions, argo.Condition.IsError)
	if operationIsFine := app.Phase == "" || app.Phase == argo.Succeeded; operationIsFine && at >= 0 {
		app.Message = status.Conditions[at].Message
	}
	return app
}

func setError(set kube.Fields) string {
	if !kubeapi.Holds(set, "ErrorOccurred") {
		return ""
	}
	return kubeapi.Condition(set, "ErrorOccurred").String("message")
}

func (t *trial) result(now *state, outcome Outcome, reason string) Result {
	result := Result{Outcome: outcome, Reason: reason, Skipped: t.skipped, Waiting: map[string][]string{}}
	for _, app := range now.apps {
		result.Apps = append(result.Apps, Describe(app))
	}
	for _, set := range now.sets {
		if message := setError(set); message != "" {
			result.Apps = append(result.Apps, App{Name: kubeapi.Name(set), Message: message, Object: set})
		}
	}
	for _, root := range t.pending {
		if message := t.refusals[kubeapi.RefOf(root)]; message != "" {
			result.Apps = append(result.Apps, App{Name: kubeapi.Name(root), Message: message, Object: root})
		}
	}
	slices.SortStableFunc(result.Apps, func(a, b App) int { return cmp.Compare(a.Name, b.Name) })
	for _, pod := range now.pods {
		if why := t.fakes.WhyNotReady(pod); why != "" {
			namespace := kubeapi.Namespace(pod)
			line := "Pod " + stemOf(pod) + ": " + why
			if !slices.Contains(result.Waiting[namespace], line) {
				result.Waiting[namespace] = append(result.Waiting[namespace], line)
			}
		}
	}
	return result
}

// stemOf is a Pod's name without the parts that a controller makes up.
func stemOf(pod kube.Fields) string {
	stem := strings.TrimSuffix(cmp.Or(pod.String("metadata", "generateName"), kubeapi.Name(pod)), "-")
	return strings.TrimSuffix(stem, "-"+pod.String("metadata", "labels", "pod-template-hash"))
}
