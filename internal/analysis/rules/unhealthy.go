package rules

import (
	"cmp"
	_ "embed"
	"slices"
	"strings"

	"github.com/syncmend/syncmend/internal/argo"
	"github.com/syncmend/syncmend/internal/kube"
	"github.com/syncmend/syncmend/internal/model"
)

//go:embed pages/unhealthy.md
var unhealthyDoc string

const unhealthyID = "unhealthy"

const probeTopic = "probe"

func unhealthy() Rule { return Rule{ID: unhealthyID, Doc: unhealthyDoc, Inspect: inspectUnhealthy} }

func inspectUnhealthy(s *Stuck) []Cause {
	var causes []Cause
	var named []kube.Ref
	add := func(ref kube.Ref, fault *model.Fault) {
		if !slices.ContainsFunc(named, func(other kube.Ref) bool { return isSameObject(other, ref) }) {
			named = append(named, ref)
			causes = append(causes, Cause{Fault: fault, Rank: Unready, Explains: s.followsFrom(ref)})
		}
	}
	for _, ref := range s.withoutAddress() {
		add(ref, s.noAddress(ref))
	}
	reasons := slices.DeleteFunc(slices.Clone(s.Evidence.Symptoms), func(symptom model.Symptom) bool {
		return !s.isOwnReason(symptom)
	})
	// What a workload uses fails before the workload does, and the longer text says more.
	slices.SortStableFunc(reasons, func(a, b model.Symptom) int {
		return cmp.Or(lateness(a)-lateness(b), len(b.Text)-len(a.Text))
	})
	for _, symptom := range reasons {
		if symptom.Topic != "unbound-claim" || len(causes) == 0 {
			add(symptom.Subject, s.ownReason(symptom))
		}
	}
	return causes
}

func lateness(symptom model.Symptom) int {
	if symptom.Subject.GroupKind().IsWorkload() || symptom.Subject.Kind == "Job" {
		return 1
	}
	return 0
}

// isOwnReason reports whether a symptom is what an unhealthy object says of itself, and no other rule's matter.
func (s *Stuck) isOwnReason(symptom model.Symptom) bool {
	ofOtherRule := symptom.Topic == suspendedTopic || symptom.Subject.Is(argo.Group, argo.ApplicationKind) ||
		slices.ContainsFunc(s.textsOf(suspendedTopic, jobBackoffTopic), aboutObject(symptom.Subject))
	givesReason := symptom.Sign == model.SignUnready || symptom.Sign == model.SignNoController || symptom.Topic == "degraded"
	return givesReason && !ofOtherRule && (symptom.Subject.Name != "" || symptom.Sign == model.SignUnready)
}

// followsFrom matches what an object says, and the lack of what it should make.
func (s *Stuck) followsFrom(ref kube.Ref) func(model.Symptom) bool {
	return func(symptom model.Symptom) bool {
		if symptom.Sign == model.SignNoObject {
			maker := s.providerOf(symptom.Missing)
			return maker != nil && isSameObject(maker.Ref, ref)
		}
		return aboutObject(ref)(symptom) && symptom.Sign != model.SignNotOrdering
	}
}

func (s *Stuck) ownReason(symptom model.Symptom) *model.Fault {
	ref := s.placed(symptom.Subject)
	message := symptom.Text
	if !strings.HasPrefix(strings.TrimPrefix(message, "hook "), symptom.Subject.String()) || ref.Name == "" {
		message = s.nameOf(symptom.Subject) + " isn't healthy: " + message
	}
	fault := s.ofOperation(unhealthyID, symptom.Topic, message)
	fault.At = s.anchorOf(ref, "")
	switch {
	case symptom.Topic == probeTopic || mentions(symptom, "readiness probe"):
		for _, probe := range []string{"readiness", "startup", "liveness"} {
			if mentions(symptom, probe+" probe") {
				fault.At = s.anchorOf(ref, probe+"Probe")
			}
		}
		return WithStep(fault, "Check the probe's port, path and delay against what the program serves."+s.afterwards()+
			" Its logs show how far it gets", s.logsCommand(symptom))
	case mentions(symptom, "waits for its init"):
		return WithStep(fault, "An init container that doesn't end is usually waiting for a service. Its logs say which",
			s.logsCommand(symptom))
	case ref.Kind == "ExternalSecret" && symptom.Topic == "external-secret":
		return s.unreadRemoteKey(fault, ref)
	}
	advice := "That is the object's own reason, and no sync or retry changes it."
	if symptom.Sign == model.SignNoController || symptom.Topic == "unbound-claim" {
		advice = symptom.Advice
	}
	if live := s.onCluster(ref); live != nil && !live.Partial {
		fault.Advice = advice + " Correct what it names; the logs of its controller may say more." + s.afterwards()
		return fault
	}
	return WithStep(fault, advice+s.afterwards()+" To see its conditions", s.DescribeCommand(ref))
}

func (s *Stuck) unreadRemoteKey(fault *model.Fault, ref kube.Ref) *model.Fault {
	var spec kube.Fields
	if node := s.NodeNamed(ref); node != nil {
		spec = node.Object.Body.Map("spec")
	}
	var keys []string
	for _, entry := range slices.Concat(spec.List("data"), spec.List("dataFrom")) {
		if key := cmp.Or(entry.String("remoteRef", "key"), entry.String("extract", "key")); key != "" {
			keys = append(keys, key)
		}
	}
	slices.Sort(keys)
	if keys = slices.Compact(keys); len(keys) > 0 {
		fault.At = s.anchorOf(ref, keys[0])
	}
	return WithStep(fault, "Check that the provider has the remote key "+cmp.Or(listInWords(keys), "that it names")+
		", and that the store is ready and its credential may read that key. The provider's own answer is in",
		s.DescribeCommand(ref))
}

// withoutAddress lists the Services and Ingresses that are seen to have no address, or that the sync waits for.
func (s *Stuck) withoutAddress() []kube.Ref {
	var refs []kube.Ref
	for _, symptom := range s.textsOf("waiting-health", "unready") {
		if symptom.Subject.Is("", "Service") || symptom.Subject.Is("networking.k8s.io", "Ingress") {
			refs = append(refs, s.placed(symptom.Subject))
		}
	}
	for _, resource := range s.liveApp().Status.Resources {
		live := s.Snapshot.Of(s.App).Object(resource.Ref)
		isSeenWithout := live != nil && !live.Partial && kube.LacksAddress(live.Body) && resource.Health != argo.Healthy
		takesAddress := resource.Is("", "Service") || resource.Is("networking.k8s.io", "Ingress")
		if (isSeenWithout && s.Evidence.Health == argo.Progressing) || (takesAddress && resource.Health == argo.Progressing) {
			refs = append(refs, resource.Ref)
		}
	}
	return refs
}

func (s *Stuck) noAddress(ref kube.Ref) *model.Fault {
	message, field := "LoadBalancer "+ref.String()+" has no address", "LoadBalancer"
	advice := "The load balancer's controller gives it one. Check that there is one, and that it has addresses left."
	if ref.Kind == "Ingress" {
		message, field = ref.String()+" has no address", "ingressClassName"
		advice = "Check that a controller serves its ingress class, and that it publishes its address to Ingresses."
	}
	if s.isSyncing() {
		message += ", which holds its wave and all that follows"
	}
	for _, symptom := range s.textsOf("unready") {
		if aboutObject(ref)(symptom) {
			message += "; it" + strings.TrimPrefix(symptom.Text, ref.String())
			break
		}
	}
	fault := s.ofOperation(unhealthyID, "unexplained", message)
	fault.At = s.anchorOf(ref, field)
	if s.onCluster(ref) != nil {
		fault.Advice = advice
		return fault
	}
	return WithStep(fault, advice+" Its controller may have left a reason", s.DescribeCommand(ref))
}
