package rules

import (
	_ "embed"
	"slices"

	"github.com/syncmend/syncmend/internal/argo"
	"github.com/syncmend/syncmend/internal/kube"
	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/text/escape"
)

//go:embed pages/held-by-app.md
var heldByAppDoc string

const heldByAppID = "held-by-app"

func heldByApp() Rule { return Rule{ID: heldByAppID, Doc: heldByAppDoc, Inspect: inspectOtherApps} }

func inspectOtherApps(s *Stuck) []Cause {
	causes := s.unhealthyChildren()
	isDeadlock := slices.ContainsFunc(s.Confirmed, func(fault *model.Fault) bool { return fault.Verdict == model.Blocks })
	for _, symptom := range s.Evidence.Symptoms {
		if provider, wanted := s.stuckProvider(symptom); provider != nil && !isDeadlock {
			isThisText := func(other model.Symptom) bool { return other == symptom }
			fault := s.waitsForProvider(symptom, provider, wanted)
			causes = append(causes, Cause{Fault: fault, Rank: Fails, Explains: isThisText})
		}
	}
	return causes
}

// unhealthyChildren finds the children that the app waits for, or whose health it only repeats.
func (s *Stuck) unhealthyChildren() []Cause {
	var causes []Cause
	for _, child := range s.Graph.World.Apps {
		if child.Parent != s.App || child.Set != nil {
			continue
		}
		ref := kube.Ref{Group: argo.Group, Kind: argo.ApplicationKind, Name: child.Name}
		seen, _ := s.Snapshot.ApplicationOf(child)
		at := slices.IndexFunc(s.Evidence.Symptoms, func(symptom model.Symptom) bool {
			isParentsOwn := s.WasRefused(ref) || isPerpetualDiff(symptom)
			return aboutObject(ref)(symptom) && symptom.Sign != model.SignNotOrdering && !isParentsOwn
		})
		repeatsItsHealth := s.Evidence.Health != argo.Healthy && s.Evidence.Health != argo.Missing &&
			s.Evidence.Health != "" && seen.Status.Health == s.Evidence.Health
		if s.Healthy[child] || (at < 0 && !repeatsItsHealth) {
			continue
		}
		topic, message := "unexplained", s.App.Name+" only repeats the health of its child app "+child.Name
		if at >= 0 {
			message = s.App.Name + " waits for its child app " + child.Name
		}
		fault := s.ofOperation(heldByAppID, topic, message)
		fault.At = model.ApplicationAnchor(child)
		WithStep(fault, "The cause is in the child, so diagnose that",
			argo.GetCommand(child.Name, child.Object.Namespace)+" | syncmend fix --evidence -")
		if !child.Automated && at >= 0 && s.Evidence.Symptoms[at].Sign == model.SignWaiting {
			fault = s.ofOperation(heldByAppID, "manual-child", message+", which has no automated sync")
			fault.At = model.ApplicationAnchor(child)
			WithStep(fault, "Sync it", argo.SyncCommand(child.Name))
		}
		fault.HeldBy = child
		causes = append(causes, Cause{Fault: fault, Rank: Unready, Explains: aboutObject(ref)})
	}
	return causes
}

// stuckProvider finds another app that should bring what an error misses, and that won't get on unaided.
func (s *Stuck) stuckProvider(symptom model.Symptom) (provider *model.App, wanted string) {
	missing := symptom.Missing
	if missing.Kind == "" || symptom.Sign == model.SignPullSecret || s.Snapshot == nil {
		return nil, ""
	}
	wanted = Wanted(model.Wait{Need: s.needShownBy(symptom)})
	provides := map[*model.App]bool{}
	for _, wait := range s.WaitsOf(s.App) {
		for _, by := range wait.Need.Providers {
			provides[by.Node.App] = provides[by.Node.App] || symptom.ShowsUnmet(wait.Need)
		}
	}
	for _, app := range s.Graph.World.Apps {
		onSameCluster := app.Cluster == s.App.Cluster || symptom.Sign == model.SignNoProject
		if app == s.App || s.Healthy[app] || !onSameCluster || (!provides[app] && app.Rendered == model.Full) {
			continue
		}
		seen, _ := s.Snapshot.ApplicationOf(app)
		_, isUnapplied := unappliedIn(seen.Status, missing)
		if (isUnapplied && !provides[app]) || (provides[app] && s.needsPerson(seen)) {
			return app, wanted
		}
	}
	return nil, ""
}

func (s *Stuck) needsPerson(app argo.Application) bool {
	status := app.Status
	awaitsSync := status.Sync == argo.OutOfSync && !app.Spec.Automated()
	// An app that was installed long ago isn't starting up, so it has broken since.
	hasBroken := status.Health == argo.Progressing && s.syncedLongBefore(app)
	return awaitsSync || hasBroken || status.Operation.Phase == argo.Failed || status.Health == argo.Degraded ||
		status.Sync == argo.SyncUnknown
}

// unappliedIn finds a missing object, or the CRD of a missing kind, among what a status lists as OutOfSync.
func unappliedIn(status argo.Status, missing kube.Ref) (argo.ResourceStatus, bool) {
	for _, resource := range status.Resources {
		isIt := isSameObject(resource.Ref, missing) || (resource.IsCRD() && namesCRDOf(resource.Name, missing))
		if isIt && resource.Status == argo.OutOfSync && !resource.RequiresPruning {
			return resource, true
		}
	}
	return argo.ResourceStatus{}, false
}

func (s *Stuck) waitsForProvider(symptom model.Symptom, provider *model.App, wanted string) *model.Fault {
	fault := s.ofOperation(heldByAppID, symptom.Topic,
		s.App.Name+" needs "+wanted+", which app "+provider.Name+" has yet to bring")
	fault.At = s.anchorOf(symptom.Subject, "")
	fault.HeldBy = provider
	fault.Also = []string{s.unmetNeed(symptom).ID}
	return WithStep(fault, "Get "+provider.Name+" Synced and Healthy first. To see why it isn't",
		"argocd app get "+escape.Shell(provider.Name))
}
