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
	return slices.ContainsFunc(order.Chains(), s.holds)
}

func (s *Stuck) holds(chain []model.Wait) bool {
	last := chain[len(chain)-1]
	if s.LacksKeyOf(last) {
		return true
	}
	return !s.isMet(last) && !slices.ContainsFunc(chain, s.targetIsLive) && !s.gotPast(chain[0])
}

// AsLive words a deadlock by a need that is still unmet, where the cold boot led with one that the cluster meets.
func (s *Stuck) AsLive(fault *model.Fault) *model.Fault {
	order := fault.Order
	if order == nil || order.Mechanism != model.LateStep || order.Misordered != s.App || s.holds(order.Chain) {
		return fault
	}
	at := slices.IndexFunc(order.Also, s.holds)
	if at < 0 {
		return fault
	}
	live := *order
	live.Chain = order.Also[at]
	live.Also = nil
	if late := live.Last().Provider; late != nil && late.App == s.App {
		live.AppliedTooLate = late
	}
	named, reworded := s.name(&live), *fault
	reworded.Message = named.Message
	reworded.Chain = named.Chain
	return &reworded
}

// MayBeDormant reports whether all that a deadlock waits for may be live from an earlier release. An object that is
// OutOfSync may be new or only edited, and from 3.0 a status doesn't say which.
func (s *Stuck) MayBeDormant(order *model.BrokenOrder) bool {
	seen := s.Snapshot.ApplicationObject(s.liveApp().Namespace, s.liveApp().Name)
	hasSynced := seen != nil && (len(seen.Body.List("status", "history")) > 0 || s.Evidence.Phase == argo.Succeeded)
	wasDeployed := hasSynced && s.Evidence.Health != argo.Missing
	isSurelyUnmet := func(chain []model.Wait) bool {
		last := chain[len(chain)-1]
		if last.Provider == nil || last.Provider.Hook || last.Need == nil || s.LacksKeyOf(last) {
			return s.holds(chain)
		}
		resource, isListed := s.listed(last.Provider.Ref)
		isAbsent := resource.Health == argo.Missing || s.clusterOf(last).Absent(last.Need.Target)
		return s.holds(chain) && (!isListed || isAbsent)
	}
	return wasDeployed && order.Mechanism == model.LateStep && !slices.ContainsFunc(order.Chains(), isSurelyUnmet)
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
	case model.NeedNamespace:
		isInIt := func(live kube.Ref) bool { return live.Namespace == wait.Need.Target.Name }
		holdsOwnObject := wait.Waiter != nil && wait.Waiter.App == s.App && slices.ContainsFunc(s.Evidence.Live, isInIt)
		return holdsOwnObject || isUsable(cluster.Object(wait.Need.Target))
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
	onlyHasToExist := slices.Contains([]string{"ConfigMap", "Secret", "ServiceAccount"}, node.Ref.Kind)
	if node.App == s.App && s.Evidence.Sync == argo.Synced && onlyHasToExist && !node.Hook && !s.Evidence.Detailed {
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
	return slices.Contains(startsPod, wait.Need.Target.Kind) && s.hasRun(wait.Waiter.Ref)
}

// hasRun reports whether a container of a workload or a Job is known to have started.
func (s *Stuck) hasRun(workload kube.Ref) bool {
	runs := func(pod *model.LiveObject) bool { return pod.Body.String("status", "phase") == "Running" }
	// A workload's running pods may be those of its last release.
	if workload.Kind == "Job" && slices.ContainsFunc(s.Snapshot.Of(s.App).Pods(s.placed(workload)), runs) {
		return true
	}
	return slices.ContainsFunc(s.textsOf(crashTopic, memoryTopic, probeTopic, jobBackoffTopic), aboutObject(workload))
}

// LacksKeyOf reports whether a pod reads a key that the late object has in Git and not yet on the cluster.
func (s *Stuck) LacksKeyOf(wait model.Wait) bool {
	if wait.Need == nil || wait.Provider == nil {
		return false
	}
	return s.readsNewKey(wait) || slices.ContainsFunc(s.textsOf(absentKeyTopic), func(symptom model.Symptom) bool {
		isThisReader := symptom.Reader.Name == "" || wait.Waiter == nil || isSameObject(symptom.Reader, wait.Waiter.Ref)
		return isThisReader && isSameObject(s.holderIn(symptom), wait.Need.Target) &&
			mayGiveKey(wait.Provider, keyIn(symptom))
	})
}

// readsNewKey compares the keys that a manifest reads with those of the live object.
func (s *Stuck) readsNewKey(wait model.Wait) bool {
	target := wait.Need.Target
	liveKeys, areKnown := s.clusterOf(wait).Object(target).Keys()
	if !areKnown || wait.Waiter == nil || wait.Waiter.Object == nil {
		return false
	}
	reads := kube.KeyReads(wait.Waiter.Ref.GroupKind(), wait.Waiter.Object.Body)
	return slices.ContainsFunc(reads, func(read kube.KeyRead) bool {
		isOfTarget := read.Kind == target.Kind && read.Name == target.Name
		return isOfTarget && !slices.Contains(liveKeys, read.Key) && mayGiveKey(wait.Provider, read.Key)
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

// HasLongBeenHealthy reports whether an app was done well before this app's sync began, and so can't have been late.
func (s *Stuck) HasLongBeenHealthy(app *model.App) bool {
	if app == nil || !s.Healthy[app] {
		return false
	}
	seen, _ := s.Snapshot.ApplicationOf(app)
	return s.syncedLongBefore(seen)
}

func (s *Stuck) syncedLongBefore(other argo.Application) bool {
	finished, started := other.Status.Operation.FinishedAt, s.liveApp().Status.Operation.StartedAt
	return !finished.IsZero() && started.Sub(finished) > 4*s.Budget
}
