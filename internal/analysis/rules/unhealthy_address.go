package rules

import (
	"slices"
	"strings"
	"time"

	"github.com/syncmend/syncmend/internal/argo"
	"github.com/syncmend/syncmend/internal/kube"
	"github.com/syncmend/syncmend/internal/model"
)

const defaultProgressDeadline = 10 * time.Minute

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
		message, field = ref.String()+" has no address"+s.absentIngressClass(ref), "ingressClassName"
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

// absentIngressClass words a class that isn't among those that were seen, or is empty.
func (s *Stuck) absentIngressClass(ingress kube.Ref) string {
	var classes []string
	for _, class := range s.Snapshot.Of(s.App).List("networking.k8s.io", "IngressClass", "") {
		classes = append(classes, class.Name)
	}
	live := s.onCluster(ingress)
	if live == nil || classes == nil {
		return ""
	}
	if named := live.Body.String("spec", "ingressClassName"); named != "" && !slices.Contains(classes, named) {
		return "; it names the class " + named + ", and the cluster has " + listInWords(classes)
	}
	return ""
}

// suspectNoAddress is for a status that gives no health for each object, as from 3.0. A Deployment turns Degraded once
// it passes its deadline, so an app that stays Progressing is more likely held by what has none.
func (s *Stuck) suspectNoAddress() *model.Fault {
	e, finished := s.Evidence, s.liveApp().Status.Operation.FinishedAt
	isPastDeadline := !finished.IsZero() && s.timeSeen().Sub(finished) > defaultProgressDeadline
	if e.Sync != argo.Synced || e.Health != argo.Progressing || !isPastDeadline || len(s.Unwell()) > 0 {
		return nil
	}
	var suspect *model.Node
	for _, node := range s.Graph.Nodes[s.App] {
		hasNoDeadline := node.Ref.Kind == "StatefulSet" || node.Ref.Kind == "DaemonSet"
		if live := s.onCluster(node.Ref); live != nil && kube.IsReady(live.Body) {
			continue
		}
		if hasNoDeadline {
			return nil
		}
		if suspect == nil && kube.LacksAddress(node.Object.Body) {
			suspect = node
		}
	}
	if suspect == nil {
		return nil
	}
	fault := s.noAddress(suspect.Ref)
	fault.Verdict = model.Unknown
	fault.Message = "the app stays Progressing, most likely because " + fault.Message
	return fault
}
