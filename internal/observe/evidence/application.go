package evidence

import (
	"cmp"
	"slices"
	"strings"

	"github.com/syncmend/syncmend/internal/argo"
	"github.com/syncmend/syncmend/internal/kube"
	"github.com/syncmend/syncmend/internal/model"
)

// FromApplication reads an Application as Kubernetes or the Argo CD API returns it.
func FromApplication(app kube.Fields) model.Evidence { return applicationStatus(app).evidence() }

func applicationStatus(manifest kube.Fields) status {
	app := argo.DecodeApplication(manifest)
	var s status
	s.setName(app.Name, app.Namespace)
	s.readSpec(app.Spec)
	s.generated = app.Generated
	s.deleting = !app.DeletedAt.IsZero()
	s.Detailed = app.Status.Compared
	s.Sync = syncState(string(app.Status.Sync))
	s.Health = healthState(string(app.Status.Health))
	s.compared = words(app.Status.Revisions)
	s.sourceChanged = app.Status.SourceChanged
	s.remarks = []string{app.Status.HealthMessage}
	s.conditions = app.Status.Conditions
	s.hydration = app.Status.Hydration
	s.readOperation(app.Status.Operation)
	s.lastHydration = hydrationOf(manifest.Map("status", "sourceHydrator"))
	for _, r := range app.Status.Resources {
		r.Ref = redactedRef(r.Ref)
		s.resources = append(s.resources, r)
	}
	return s
}

var validName = lazy(`^[A-Za-z0-9][\w.-]*$`)

// setName accepts name, namespace/name and namespace_name. What can't be a name is left to be searched as text.
func (s *status) setName(name, namespace any) {
	s.App = word(name)
	s.AppNamespace = word(namespace)
	if i := strings.IndexAny(s.App, "/_"); i > 0 {
		before, after := s.App[:i], s.App[i+1:]
		if validName().MatchString(before) && validName().MatchString(after) {
			s.AppNamespace = before
			s.App = after
		}
	}
	if !validName().MatchString(s.App) {
		s.Text = s.App
		s.App = ""
	}
}

func (s *status) readSpec(spec argo.Spec) {
	s.Cluster = cmp.Or(word(spec.Destination.Server), word(spec.Destination.Name))
	s.Namespace = word(spec.Destination.Namespace)
	s.manual = spec.Present && !spec.Automated()
	sources := spec.Sources()
	if len(sources) == 0 {
		return
	}
	for _, source := range sources {
		if path := word(source.Path); path != "" {
			s.Paths = append(s.Paths, path)
		}
	}
	// A git repo says more about where the app is defined than a chart repository does.
	git := slices.IndexFunc(sources, func(source argo.Source) bool { return source.Chart == "" })
	s.Repo = word(sources[max(git, 0)].RepoURL)
	s.TargetRevision = word(sources[max(git, 0)].TargetRevision)
}

func (s *status) readOperation(operation argo.OperationState) {
	s.Phase = phaseState(string(operation.Phase))
	s.message = operation.Message
	s.started = operation.StartedAt
	s.dryRun = operation.DryRun
	s.synced = words(operation.Revisions)
	if requested := words(operation.RequestedRevisions); s.synced == nil && slices.ContainsFunc(requested, isCommit) {
		s.synced = requested
	}
	s.readResults(operation.Results)
}

func (s *status) readResults(results []argo.ResourceResult) {
	for _, r := range results {
		r.Ref = redactedRef(r.Ref)
		if isHook(r) {
			r.Name = withoutHookSuffix(r.Name)
		}
		s.results = append(s.results, r)
	}
}

func isHook(r argo.ResourceResult) bool { return r.HookType != "" }

// decodeStatus reads pieces of a status that came without their Application.
func decodeStatus(pieces kube.Fields) argo.Status {
	return argo.DecodeApplication(kube.Fields{"status": pieces}).Status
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
	s.conditions = decodeStatus(set.Map("status")).Conditions
	return []status{s}
}

// EventObject is the object that an Event is about.
func EventObject(event kube.Fields) kube.Ref {
	object := event.Map("involvedObject")
	if object == nil {
		object = event.Map("regarding")
	}
	ref := refOf(object)
	ref.Group = cmp.Or(kube.GroupOf(word(object.Get("apiVersion"))), ref.Group)
	return ref
}
