package rules

import (
	_ "embed"
	"slices"
	"strings"

	"github.com/syncmend/syncmend/internal/argo"
	"github.com/syncmend/syncmend/internal/kube"
	"github.com/syncmend/syncmend/internal/model"
)

//go:embed pages/finalizer.md
var finalizerDoc string

const finalizerID = "finalizer"

const deletionTopic = "deletion"

func finalizer() Rule { return Rule{ID: finalizerID, Doc: finalizerDoc, Inspect: inspectFinalizers} }

func inspectFinalizers(s *Stuck) []Cause {
	symptoms := s.textsOf(deletionTopic)
	app := s.liveApp()
	var suspects []kube.Ref
	for _, symptom := range symptoms {
		suspects = append(suspects, s.deletedIn(symptom))
	}
	for _, resource := range app.Status.Resources {
		suspects = append(suspects, resource.Ref)
	}
	held, within := s.firstHeld(s.Snapshot.Of(s.App), suspects, 0)
	if held != nil && held.Is("", "Namespace") {
		if inner := s.heldInNamespace(held.Name); inner != nil {
			held, within = inner, held.String()
		}
	}
	isDeleting := !app.DeletedAt.IsZero()
	if isDeleting && within == "" {
		within = "Application " + app.Name
	}
	var fault *model.Fault
	switch {
	case held != nil:
		fault = s.heldByFinalizer(held, within)
	case isDeleting:
		fault = s.heldApplication(within, symptoms)
	case len(symptoms) > 0:
		fault = s.heldUnseen(symptoms[0])
	default:
		return nil
	}
	explains := func(symptom model.Symptom) bool {
		isOfHeld := held != nil && aboutObject(held.Ref)(symptom)
		return isDeleting || isOfHeld || symptom.Topic == deletionTopic
	}
	if !isDeleting && len(symptoms) == 0 {
		return []Cause{{Fault: fault, Rank: Differs, Explains: explains}}
	}
	return []Cause{{Fault: fault, Rank: Prevents, Explains: explains}}
}

func (s *Stuck) heldInNamespace(namespace string) *model.LiveObject {
	for _, live := range s.Snapshot.Of(s.App).All() {
		isBeingDeleted := live.Body.String("metadata", "deletionTimestamp") != ""
		if live.Namespace == namespace && isBeingDeleted && len(finalizersOf(live)) > 0 {
			return live
		}
	}
	return nil
}

// heldApplication is for an Application that is being deleted, when none of its objects was seen.
func (s *Stuck) heldApplication(name string, symptoms []model.Symptom) *model.Fault {
	app := s.liveApp()
	fault := s.ofOperation(finalizerID, deletionTopic,
		name+" is being deleted, and finalizer "+listInWords(app.Finalizers)+" holds it until all its objects are gone")
	for _, symptom := range symptoms {
		switch {
		case symptom.Subject.Name != "":
			fault.Message += "; " + symptom.Subject.String() + " is left"
			return WithStep(fault, "Get the controller of that object's own finalizer running. Removing a finalizer by "+
				"hand can orphan or lose what it guards. To see which it is", finalizersCommand(s.placed(symptom.Subject)))
		case mentions(symptom, "project", "cluster"):
			fault.Message += ", but Argo CD can't delete them: " + symptom.Text
			fault.Advice = "Bring back the project or the cluster that this names, and the deletion finishes. Removing " +
				"the finalizer by hand ends it too, and orphans the app's objects."
			return fault
		}
	}
	return WithStep(fault, "Find the object that is left, and its own finalizer", s.AppCommand("resources"))
}

func finalizersCommand(ref kube.Ref) string {
	return kubectlOn("get", ref) + " -o jsonpath='{.metadata.finalizers}'"
}

// deletedIn is the object that a symptom says is being deleted.
func (s *Stuck) deletedIn(symptom model.Symptom) kube.Ref {
	if strings.Contains(symptom.Text, "because it is being terminated") {
		return kube.Ref{Kind: "Namespace", Name: s.placed(kube.Ref{Namespace: symptom.Subject.Namespace}).Namespace}
	}
	return s.placed(symptom.Subject)
}

// firstHeld finds an object whose deletion waits. For an Application it goes on to the object that this waits for, and
// within then names the Application.
func (s *Stuck) firstHeld(cluster *model.Snapshot, refs []kube.Ref, depth int) (held *model.LiveObject, within string) {
	const maxDepth = 5
	for _, ref := range refs {
		live := cluster.Find(ref, "")
		if live == nil || live.Body.String("metadata", "deletionTimestamp") == "" {
			continue
		}
		if live.Is(argo.Group, argo.ApplicationKind) && depth < maxDepth {
			child := argo.DecodeApplication(live.Body)
			var left []kube.Ref
			for _, resource := range child.Status.Resources {
				left = append(left, resource.Ref)
			}
			if inner, _ := s.firstHeld(s.Snapshot.At(child.Spec.Destination), left, depth+1); inner != nil {
				return inner, live.String()
			}
		}
		// A Namespace waits for its content, so an object in it says more.
		isBetter := held == nil || held.Is("", "Namespace")
		if isBetter && (len(finalizersOf(live)) > 0 || live.Is("", "Namespace")) {
			held = live
		}
	}
	return held, ""
}

func finalizersOf(live *model.LiveObject) []string {
	return live.Body.Strings("metadata", "finalizers")
}

func (s *Stuck) heldByFinalizer(held *model.LiveObject, within string) *model.Fault {
	finalizers := finalizersOf(held)
	message := held.String() + " is being deleted, and finalizer " + listInWords(finalizers) + " holds it"
	if held.Is("", "Namespace") {
		message = held.String() + " is terminating" + namespaceObstacles(held)
	}
	if within != "" {
		message += ", so the deletion of " + within + " can't finish"
	} else if s.isSyncing() {
		message += "; the sync waits for that"
	}
	fault := s.ofOperation(finalizerID, deletionTopic, message)
	fault.At = s.anchorOf(held.Ref, "")
	fault.Shared = held.Namespace + "/" + held.String()
	advice := "Get the finalizer's controller" + finalizerManager(held) + " running, and read its logs. Removing the " +
		"finalizer by hand is a person's decision: it skips the clean-up, and can orphan or lose what the object guards."
	switch {
	case slices.Contains(finalizers, "kubernetes.io/pvc-protection"):
		advice = "A pod still mounts the claim. Once that pod is gone the claim goes, and its data may go with it, so " +
			"back up what you need first."
	case slices.Contains(finalizers, "argocd.argoproj.io/hook-finalizer"):
		advice = "Argo CD set this finalizer itself, and removes it as a sync ends. Terminate the sync. If the hook " +
			"stays, remove the finalizer by hand; it guards nothing else."
	case held.Is("", "Namespace"):
		advice = "A namespace goes only once all in it is gone, and nothing can be created in it until then. Get the " +
			"controller of what is left running. Removing finalizers by hand can orphan or lose what they guard."
	}
	return WithStep(fault, advice+" Start with", kubectlOn("describe", held.Ref))
}

func namespaceObstacles(namespace *model.LiveObject) string {
	var obstacles []string
	for _, condition := range kube.Conditions(namespace.Body) {
		if condition.Status == "True" {
			obstacles = append(obstacles, condition.Message)
		}
	}
	return strings.TrimSuffix(": "+strings.Join(obstacles, "; "), ": ")
}

// finalizerManager names, in brackets, the controller that set an object's finalizers.
func finalizerManager(live *model.LiveObject) string {
	for _, entry := range live.Body.List("metadata", "managedFields") {
		manager := entry.String("manager")
		onlyAppliedIt := strings.HasPrefix(manager, "argocd") || strings.HasPrefix(manager, "kubectl") || manager == "helm"
		if entry.Get("fieldsV1", "f:metadata", "f:finalizers") != nil && !onlyAppliedIt {
			return " (" + manager + ")"
		}
	}
	return ""
}

func (s *Stuck) heldUnseen(symptom model.Symptom) *model.Fault {
	ref := s.deletedIn(symptom)
	fault := s.ofOperation(finalizerID, deletionTopic, symptom.Text)
	if ref.Name == "" {
		return WithStep(fault, symptom.Advice+" To find the object", s.AppCommand("resources"))
	}
	fault.At = s.anchorOf(ref, "")
	if s.Snapshot.Of(s.App).Absent(ref) && s.isSyncing() {
		fault.Message = "the sync waits for the deletion of " + ref.String() + ", which is already gone"
		return WithStep(fault, "Nothing will end that wait. Terminate the sync", argo.TerminateCommand(s.cliName()))
	}
	fault.Message = ref.String() + " is being deleted and doesn't go, most likely because a finalizer holds it"
	return WithStep(fault, "Get the finalizer's controller running. Removing the finalizer by hand can orphan or lose "+
		"what it guards. To see which it is", finalizersCommand(ref))
}
