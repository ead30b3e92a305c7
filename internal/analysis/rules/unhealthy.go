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
	for _, claim := range s.pendingClaims() {
		add(claim, s.unboundClaim(claim))
	}
	if suspect := s.suspectNoAddress(); suspect != nil && len(causes) == 0 {
		return []Cause{{Fault: suspect, Rank: Suspected, Explains: ofTopic()}}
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
		s.saysRunFailed(symptom) ||
		slices.ContainsFunc(s.textsOf(suspendedTopic, jobBackoffTopic), aboutObject(symptom.Subject))
	signs := []model.Sign{model.SignUnready, model.SignNoController, model.SignFirstConsumer}
	givesReason := slices.Contains(signs, symptom.Sign) || symptom.Topic == "degraded"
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
		message = s.NameOf(symptom.Subject) + " isn't healthy: " + message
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
		return WithStep(fault, "Check the probe's port, path and delay against what the program serves."+s.Afterwards()+
			" Its logs show how far it gets", s.logsCommand(symptom))
	case mentions(symptom, "waits for its init"):
		return WithStep(fault, "An init container that doesn't end is usually waiting for a service. Its logs say which",
			s.logsCommand(symptom))
	case mentions(symptom, "waits for a readiness gate"):
		fault.Advice = "Its containers are ready, and the controller behind that gate doesn't pass it. If that is a load " +
			"balancer, check the port and path of its health check." + s.Afterwards()
		return fault
	case mentions(symptom, "stuck in Terminating"):
		return WithStep(fault, "A finalizer's controller or the pod's node doesn't answer. Don't force the deletion "+
			"while that node may still run the pod: two could then write to one volume. Start with",
			kubectlOn("describe", s.podOf(symptom)))
	case mentions(symptom, "keeps running"):
		fault.Advice = "A Job ends only once all its containers have. Make that one a native sidecar, or keep it out of " +
			"the Job's pods." + s.Afterwards()
		return fault
	case slices.ContainsFunc(s.textsOf("external-secret"), aboutObject(ref)) && ref.Kind == "ExternalSecret":
		return s.unreadRemoteKey(fault, ref)
	case symptom.Sign == model.SignFirstConsumer:
		fault.Message = ref.String() + " is Pending: its class binds it only once a pod uses it, and none does yet"
		return WithStep(fault, "Mount it in a workload, or take it out of Git. If one mounts it already, see why that "+
			"has no pod", s.DescribeCommand(kube.Ref{}))
	case ref.Is(argo.Group, "Rollout") && mentions(symptom, "aborted"):
		return WithStep(fault, "The stable version serves, and no sync starts the update again. Correct or revert the "+
			"new version in Git. If it is sound, retry", rolloutCommand("retry rollout", ref))
	}
	advice := "That is the object's own reason, and no sync or retry changes it."
	if symptom.Sign == model.SignNoController || symptom.Topic == "unbound-claim" || symptom.Topic == "mount" {
		advice = symptom.Advice
	}
	if live := s.onCluster(ref); symptom.Pod != "" || (live != nil && !live.Partial) {
		fault.Advice = advice + " Correct what it names; the logs of its controller may say more." + s.Afterwards()
		return fault
	}
	return WithStep(fault, advice+s.Afterwards()+" To see its conditions", s.DescribeCommand(ref))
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
	fault.Advice = "Check that the provider has the remote key " + cmp.Or(listInWords(keys), "that it names") +
		", and that the store is ready and its credential may read that key."
	if len(s.Snapshot.Of(s.App).Events(ref)) > 0 {
		return fault
	}
	return WithStep(fault, fault.Advice+" The provider's own answer is in", s.DescribeCommand(ref))
}

// pendingClaims lists the app's claims that are seen to be unbound.
func (s *Stuck) pendingClaims() []kube.Ref {
	var claims []kube.Ref
	for _, resource := range s.liveApp().Status.Resources {
		live := s.Snapshot.Of(s.App).Object(resource.Ref)
		isPending := resource.Health == argo.Progressing || (live != nil && live.Body.String("status", "phase") == "Pending")
		if resource.Is("", "PersistentVolumeClaim") && isPending && s.Evidence.Health != argo.Healthy {
			claims = append(claims, resource.Ref)
		}
	}
	return claims
}

func (s *Stuck) unboundClaim(claim kube.Ref) *model.Fault {
	fault := s.ofOperation(unhealthyID, "unexplained", claim.String()+" is Pending, and has no volume")
	fault.At = s.anchorOf(claim, "storageClassName")
	return WithStep(fault, "Its StorageClass may be absent, its provisioner may be down, or it may wait for a pod. "+
		"Its events say which", s.DescribeCommand(claim))
}
