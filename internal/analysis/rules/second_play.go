package rules

import (
	"slices"
	"strings"

	"github.com/syncmend/syncmend/internal/argo"
	"github.com/syncmend/syncmend/internal/kube"
	"github.com/syncmend/syncmend/internal/model"
)

// Survives reports whether a broken order of the cold boot can hold on the running cluster too.
func (s *Stuck) Survives(order *model.BrokenOrder) bool {
	return slices.ContainsFunc(order.Chains(), func(chain []model.Wait) bool {
		last := chain[len(chain)-1]
		if s.LacksKeyOf(last) {
			return true
		}
		return !s.isMet(last) && !slices.ContainsFunc(chain, s.targetIsLive) && !s.gotPast(chain[0])
	})
}

// isMet reports whether what a hop waits for is there.
func (s *Stuck) isMet(wait model.Wait) bool {
	if wait.Need != nil && s.clusterOf(wait).Absent(wait.Need.Target) {
		return false
	}
	return s.targetIsLive(wait) || (wait.Provider != nil && s.isLive(wait.Provider))
}

func (s *Stuck) clusterOf(wait model.Wait) *model.Snapshot {
	if wait.Waiter == nil {
		return s.Snapshot.Home()
	}
	return s.Snapshot.Of(wait.Waiter.App)
}

// targetIsLive reports whether the snapshot holds the very thing that is needed, ready for use.
func (s *Stuck) targetIsLive(wait model.Wait) bool {
	if wait.Need == nil {
		return false
	}
	cluster := s.clusterOf(wait)
	switch wait.Need.Kind {
	case model.NeedCRD:
		return servesKind(cluster, wait.Need.Target)
	case model.NeedProject:
		return cluster.Find(wait.Need.Target, s.argoNamespace()) != nil
	case model.NeedWebhook, model.NeedController, model.NeedConsumer:
		return false // that it exists doesn't show that it works
	default:
		return isUsable(cluster.Object(wait.Need.Target))
	}
}

// isUsable reports whether a live object meets a need. Most built-in kinds only have to exist.
func isUsable(live *model.LiveObject) bool {
	if live == nil || live.Body.String("metadata", "deletionTimestamp") != "" {
		return false
	}
	mustBeReady := !kube.IsBuiltInGroup(live.Group) || live.GroupKind().IsWorkload() ||
		slices.Contains([]string{"Job", "Pod", "PersistentVolumeClaim", "Service"}, live.Kind)
	return !mustBeReady || live.Health == argo.Healthy || kube.IsReady(live.Body)
}

func (s *Stuck) isLive(node *model.Node) bool {
	if s.Healthy[node.App] || isUsable(s.Snapshot.Of(node.App).Object(node.Ref)) {
		return true
	}
	if node.App != s.App {
		seen, _ := s.Snapshot.ApplicationOf(node.App)
		resource, _ := listedIn(seen.Status, node.Ref)
		if resource.Status == argo.Synced && seen.Status.Health == argo.Healthy {
			return true
		}
	}
	return slices.ContainsFunc(s.Evidence.Live, func(live kube.Ref) bool { return isSameObject(live, node.Ref) })
}

// gotPast reports whether the object that would wait has shown that it doesn't.
func (s *Stuck) gotPast(wait model.Wait) bool {
	if wait.Waiter == nil || wait.Need == nil || wait.Waiter.App != s.App {
		return false
	}
	if wait.Waiter.IsJob() && !s.Evidence.Stale && s.resultOf(wait.Waiter.Ref).HookPhase == argo.Succeeded {
		return true
	}
	// The kubelet starts no container that lacks one of these.
	startsPod := []string{"ConfigMap", "Secret", "ServiceAccount", "PersistentVolumeClaim", "PriorityClass"}
	return slices.Contains(startsPod, wait.Need.Target.Kind) && s.HasRun(wait.Waiter.Ref)
}

// HasRun reports whether a container of a workload or a Job is known to have started.
func (s *Stuck) HasRun(workload kube.Ref) bool {
	return slices.ContainsFunc(s.textsOf(crashTopic, memoryTopic, probeTopic, jobBackoffTopic), aboutObject(workload))
}

// LacksKeyOf reports whether a pod reads a key that the late object has in Git and not yet on the cluster.
func (s *Stuck) LacksKeyOf(wait model.Wait) bool {
	if wait.Need == nil || wait.Provider == nil {
		return false
	}
	return slices.ContainsFunc(s.textsOf(absentKeyTopic), func(symptom model.Symptom) bool {
		isThisReader := symptom.Reader.Name == "" || wait.Waiter == nil || isSameObject(symptom.Reader, wait.Waiter.Ref)
		return isThisReader && isSameObject(symptom.Subject, wait.Need.Target) && mayGiveKey(wait.Provider, keyIn(symptom))
	})
}

// mayGiveKey is false only for a manifest that plainly lacks a key.
func mayGiveKey(provider *model.Node, key string) bool {
	if provider.Ref.Group != "" {
		// The manifest of a controller's object names the keys that it writes, unless it takes them all from elsewhere.
		takesAll := provider.Object.Body.Get("spec", "dataFrom") != nil
		return takesAll || strings.Contains(string(provider.Object.JSON), `"`+key+`"`)
	}
	return slices.ContainsFunc([]string{"data", "stringData", "binaryData"}, func(field string) bool {
		return provider.Object.Body.Get(field, key) != nil
	})
}

// HasLongBeenHealthy reports whether an app was done well before this app's sync began, so that it can't have been late.
func (s *Stuck) HasLongBeenHealthy(app *model.App) bool {
	if app == nil || !s.Healthy[app] {
		return false
	}
	seen, _ := s.Snapshot.ApplicationOf(app)
	finished, started := seen.Status.Operation.FinishedAt, s.liveApp().Status.Operation.StartedAt
	return !finished.IsZero() && started.Sub(finished) > 4*s.Budget
}
