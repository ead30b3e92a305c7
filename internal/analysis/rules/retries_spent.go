package rules

import (
	_ "embed"
	"slices"

	"github.com/syncmend/syncmend/internal/analysis/needs"
	"github.com/syncmend/syncmend/internal/argo"
	"github.com/syncmend/syncmend/internal/kube"
	"github.com/syncmend/syncmend/internal/model"
)

//go:embed pages/retries-spent.md
var retriesSpentDoc string

const retriesSpentID = "retries-spent"

func retriesSpent() Rule {
	return Rule{ID: retriesSpentID, Doc: retriesSpentDoc, Inspect: inspectRetriesSpent}
}

func inspectRetriesSpent(s *Stuck) []Cause {
	arrived := s.Arrived()
	if arrived == "" || len(s.Confirmed) > 0 {
		return nil
	}
	first := s.Evidence.Symptoms[0]
	fault := s.ofOperation(retriesSpentID, first.Topic, arrived+", but the sync had given up by then")
	if s.Evidence.RetriesSpent {
		fault.Message = arrived + ", but the sync had spent its retries by then"
	}
	if first.Missing.Kind != "" {
		fault.Also = []string{s.unmetNeed(first).ID}
	}
	fault.At = s.anchorOf(first.Subject, "")
	WithStep(fault, "Argo CD doesn't try a failed revision again. A longer retry in syncPolicy would prevent this "+
		"next time. For now, sync the app once more", s.SyncCommand())
	return []Cause{{Fault: fault, Rank: Fails, Explains: func(model.Symptom) bool { return true }}}
}

// Arrived says what has come since the sync failed for want of it. It is empty unless that holds for every error.
func (s *Stuck) Arrived() string {
	if s.Evidence.Phase != argo.Failed || s.Evidence.Stale {
		return ""
	}
	var arrivals []string
	for _, symptom := range s.Evidence.Symptoms {
		arrival := s.arrival(symptom)
		if arrival == "" {
			return ""
		}
		if !slices.Contains(arrivals, arrival) {
			arrivals = append(arrivals, arrival)
		}
	}
	return listInWords(arrivals)
}

func (s *Stuck) arrival(symptom model.Symptom) string {
	switch symptom.Sign {
	case model.SignDeadline, model.SignNoController:
		if s.hasRecovered(symptom) {
			return symptom.Subject.String() + " is Healthy now"
		}
		return ""
	case model.SignUnknownKind, model.SignUnservedApply, model.SignNoNamespace, model.SignNoObject, model.SignWebhookDown:
	default:
		return ""
	}
	if symptom.Sign == model.SignWebhookDown && mentions(symptom, "no endpoints") && s.hasEndpoints(symptom.Missing) {
		return "the webhook's " + symptom.Missing.String() + " has a ready pod now"
	}
	waits := slices.DeleteFunc(s.WaitsOf(s.App), func(w model.Wait) bool { return !symptom.ShowsUnmet(w.Need) })
	if len(waits) == 0 && symptom.Missing.Kind != "" {
		waits = []model.Wait{{Waiter: &model.Node{App: s.App}, Need: s.needShownBy(symptom)}}
	}
	cameSince := func(p model.Provider) bool { return s.Healthy[p.Node.App] && !s.HasLongBeenHealthy(p.Node.App) }
	isStillUnmet := func(wait model.Wait) bool {
		hasCome := s.targetIsLive(wait) || s.hasComeUnrendered(wait.Need) ||
			slices.ContainsFunc(wait.Need.Providers, cameSince)
		return !hasCome || wait.Need.Unserved != nil || s.lacksVersion(wait)
	}
	if len(waits) == 0 || slices.ContainsFunc(waits, isStillUnmet) {
		return ""
	}
	return Wanted(waits[0]) + " is there now"
}

func (s *Stuck) hasEndpoints(service kube.Ref) bool {
	service.Kind = "Endpoints"
	endpoints := s.Snapshot.Of(s.App).Object(service)
	hasAddress := func(subset kube.Fields) bool { return len(subset.List("addresses")) > 0 }
	return endpoints != nil && slices.ContainsFunc(endpoints.Body.List("subsets"), hasAddress)
}

// hasComeUnrendered reports whether an app that couldn't be rendered has lately brought a CRD, as its status lists it.
func (s *Stuck) hasComeUnrendered(need *model.Need) bool {
	return need.Kind == model.NeedCRD && slices.ContainsFunc(s.Graph.World.Apps, func(app *model.App) bool {
		if app.Rendered == model.Full || app.Cluster != s.App.Cluster {
			return false
		}
		seen, _ := s.Snapshot.ApplicationOf(app)
		return !s.syncedLongBefore(seen) && slices.ContainsFunc(seen.Status.Resources, func(r argo.ResourceStatus) bool {
			return r.IsCRD() && namesCRDOf(r.Name, need.Target) && r.Status == argo.Synced
		})
	})
}

// lacksVersion reports whether the live CRD doesn't serve the version in use, which fails with the same text.
func (s *Stuck) lacksVersion(wait model.Wait) bool {
	served := s.versionsServed(wait)
	return len(served) > 0 && !slices.Contains(served, wait.Waiter.Object.Version)
}

func (s *Stuck) versionsServed(wait model.Wait) []string {
	if wait.Need.Kind != model.NeedCRD || wait.Waiter.Object == nil || wait.Waiter.Object.Version == "" {
		return nil
	}
	for _, crd := range s.clusterOf(wait).List("apiextensions.k8s.io", "CustomResourceDefinition", "") {
		if namesCRDOf(crd.Name, wait.Need.Target) {
			return needs.ServedVersions(&model.Object{Body: crd.Body})
		}
	}
	return nil
}

// hasRecovered leaves out hooks, which don't count towards an app's health.
func (s *Stuck) hasRecovered(symptom model.Symptom) bool {
	resource, isListed := s.listed(symptom.Subject)
	if !isListed || resource.Hook || s.resultOf(symptom.Subject).HookType != "" {
		return false
	}
	if resource.Health != "" {
		return resource.Health == argo.Healthy
	}
	if resource.Is(argo.Group, argo.ApplicationKind) {
		return s.isRecoveredChild(resource.Ref)
	}
	appIsHealthy := s.Evidence.Health == argo.Healthy && resource.Status == argo.Synced
	return appIsHealthy || isUsable(s.onCluster(resource.Ref))
}
