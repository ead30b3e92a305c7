package evidence

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/syncmend/syncmend/internal/argo"
	"github.com/syncmend/syncmend/internal/kube"
	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/text/redact"
)

// FromApplication reads an Application as Kubernetes or the Argo CD API returns it.
func FromApplication(app kube.Fields) model.Evidence { return applicationStatus(app).evidence() }

func applicationStatus(app kube.Fields) status {
	var s status
	s.setName(app.Get("metadata", "name"), app.Get("metadata", "namespace"))
	s.readSpec(app.Map("spec"))
	s.generated = slices.ContainsFunc(app.List("metadata", "ownerReferences"), func(owner kube.Fields) bool {
		return owner.String("kind") == "ApplicationSet"
	})
	state := app.Map("status")
	s.Detailed = state.Map("sync") != nil
	s.Sync = syncState(state.Get("sync", "status"))
	s.Health = healthState(state.Get("health", "status"))
	s.compared = revisions(state.Map("sync"))
	s.remarks = []string{state.String("health", "message")}
	s.readConditions(state.List("conditions"))
	s.readOperation(state.Map("operationState"))
	for _, key := range []string{"source", "sources"} {
		then, now := state.Get("operationState", "syncResult", key), state.Get("sync", "comparedTo", key)
		s.sourceChanged = s.sourceChanged || then != nil && now != nil && !reflect.DeepEqual(then, now)
	}
	for _, r := range state.List("resources") {
		s.resources = append(s.resources, resource{
			Ref: refOf(r), status: argo.SyncStatus(r.String("status")), health: argo.Health(r.String("health", "status")), message: r.String("health", "message"),
			hook: r.Bool("hook"), extra: r.Bool("requiresPruning"),
		})
	}
	return s
}

var validName = lazy(`^[A-Za-z0-9][\w.-]*$`)

// setName accepts name, namespace/name and namespace_name. What can't be a name is left to be searched as text.
func (s *status) setName(name, namespace any) {
	s.App, s.AppNamespace = word(name), word(namespace)
	if i := strings.IndexAny(s.App, "/_"); i > 0 && validName().MatchString(s.App[:i]) && validName().MatchString(s.App[i+1:]) {
		s.AppNamespace, s.App = s.App[:i], s.App[i+1:]
	}
	if !validName().MatchString(s.App) {
		s.App, s.Text = "", s.App
	}
}

func (s *status) readSpec(spec kube.Fields) {
	s.Cluster = cmp.Or(word(spec.Get("destination", "server")), word(spec.Get("destination", "name")))
	s.Namespace = word(spec.Get("destination", "namespace"))
	sources := spec.List("sources")
	if dry := spec.Map("sourceHydrator", "drySource"); dry != nil {
		sources = []kube.Fields{dry}
	} else if len(sources) == 0 {
		sources = []kube.Fields{spec.Map("source")}
	}
	for _, source := range sources {
		if path := word(source.Get("path")); path != "" {
			s.Paths = append(s.Paths, path)
		}
	}
	// A git repo says more about where the app is defined than a chart repository does.
	git := slices.IndexFunc(sources, func(source kube.Fields) bool { return source.String("chart") == "" })
	s.Repo = word(sources[max(git, 0)].Get("repoURL"))
	automated := spec.Map("syncPolicy", "automated")
	s.manual = spec != nil && (automated == nil || automated["enabled"] == false)
}

func (s *status) readConditions(conditions []kube.Fields) {
	for _, c := range conditions {
		s.conditions = append(s.conditions, condition{c.String("type"), c.String("message")})
	}
}

func (s *status) readOperation(operation kube.Fields) {
	s.Phase = phaseState(operation.Get("phase"))
	s.message = operation.String("message")
	s.started = timeOf(operation.Get("startedAt"))
	s.dryRun = operation.Bool("operation", "sync", "dryRun")
	s.synced = revisions(operation.Map("syncResult"))
	if requested := revisions(operation.Map("operation", "sync")); s.synced == nil && slices.ContainsFunc(requested, isCommit) {
		s.synced = requested
	}
	s.readResults(operation.List("syncResult", "resources"))
}

func (s *status) readResults(results []kube.Fields) {
	for _, r := range results {
		result := resource{
			Ref: refOf(r), status: argo.SyncStatus(r.String("status")), phase: argo.OperationPhase(r.String("hookPhase")), message: r.String("message"), hook: r.String("hookType") != "",
		}
		if result.hook {
			result.Name = withoutHookSuffix(result.Name)
		}
		s.results = append(s.results, result)
	}
}

// applicationSet gives the apps that a rollout has not finished with, or else the set itself.
func applicationSet(set kube.Fields) []status {
	var all []status
	for _, entry := range set.List("status", "applicationStatus") {
		var s status
		s.setName(entry.Get("application"), set.Get("metadata", "namespace"))
		s.Recovered = healthState(entry["status"]) == argo.Healthy
		if entry.String("status") == "Waiting" {
			s.remarks = []string{entry.String("message")}
			for _, c := range set.List("status", "conditions") {
				s.remarks = append(s.remarks, c.String("message"))
			}
		}
		all = append(all, s)
	}
	if len(all) > 0 {
		return all
	}
	var s status
	s.Text = word(set.Get("metadata", "name"))
	s.readConditions(set.List("status", "conditions"))
	return []status{s}
}

// EventObject is the object that an Event is about.
func EventObject(event kube.Fields) kube.Ref {
	object := event.Map("involvedObject")
	if object == nil {
		object = event.Map("regarding")
	}
	ref := refOf(object)
	if group, _, ok := strings.Cut(word(object.Get("apiVersion")), "/"); ok {
		ref.Group = group
	}
	return ref
}

func refOf(r kube.Fields) kube.Ref {
	return kube.Ref{Group: word(r["group"]), Kind: word(r["kind"]), Namespace: word(r["namespace"]), Name: word(r["name"])}
}

func revisions(holder kube.Fields) []string {
	for _, key := range []string{"revisions", "revision"} {
		values, isList := holder[key].([]any)
		if !isList {
			values = []any{holder[key]}
		}
		var all []string
		for _, value := range values {
			if revision := word(value); revision != "" {
				all = append(all, revision)
			}
		}
		if all != nil {
			return all
		}
	}
	return nil
}

const maxWord = 2048

// word reads a short value. A template that found nothing writes a placeholder, which is no value.
func word(value any) string {
	var text string
	switch v := value.(type) {
	case string:
		text = v
	case int, int64, uint64, float64:
		text = fmt.Sprint(v)
	}
	if strings.ContainsFunc(text, func(r rune) bool { return (r < 'a' || r > 'z') && (r < '0' || r > '9') && r != '-' }) {
		text = oneLine(redact.Text(text))
	}
	switch text {
	case "<no value>", "&lt;no value&gt;", "<nil>", "<none>", "null":
		return ""
	}
	return shorten(text, maxWord)
}

func syncState(value any) argo.SyncStatus {
	return oneOf(value, argo.Synced, argo.OutOfSync, argo.SyncUnknown)
}

func phaseState(value any) argo.OperationPhase {
	return oneOf(value, argo.Running, argo.Succeeded, argo.Failed, argo.Errored, argo.Terminating)
}

func healthState(value any) argo.Health {
	return oneOf(value, argo.Healthy, argo.Progressing, argo.Degraded, argo.Missing, argo.Suspended, argo.HealthUnknown)
}

var decoration = strings.NewReplacer(" ", "", "-", "", "_", "", "`", "", "*", "")

// oneOf returns the state with which a value starts, in Argo CD's spelling.
func oneOf[State ~string](value any, states ...State) State {
	text, _ := value.(string)
	text = strings.ToLower(decoration.Replace(shorten(text, maxName)))
	for _, state := range states {
		if strings.HasPrefix(text, strings.ToLower(string(state))) {
			return state
		}
	}
	return ""
}

func timeOf(value any) time.Time {
	if t, ok := value.(time.Time); ok {
		return t
	}
	text, _ := value.(string)
	t, _ := time.Parse(time.RFC3339, text)
	return t
}
