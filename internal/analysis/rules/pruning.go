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

//go:embed pages/pruning.md
var pruningDoc string

const pruningID = "pruning"

const pruneTopic = "prune"

func pruning() Rule {
	return Rule{ID: pruningID, Doc: pruningDoc, Inspect: inspectPruning, Topics: []string{pruneTopic}}
}

func inspectPruning(s *Stuck) []Cause {
	symptoms := s.textsOf(pruneTopic)
	says := func(words string) bool {
		return slices.ContainsFunc(symptoms, func(symptom model.Symptom) bool { return mentions(symptom, words) })
	}
	if len(symptoms) == 0 {
		return nil
	}
	fault := s.ofOperation(pruningID, pruneTopic, "")
	fault.At = s.settingAnchor("syncPolicy")
	if says("wipe out all resources") {
		fault.Message = "the app now renders nothing, and automated sync refuses to delete all its objects"
		fault.At = s.settingAnchor("path")
		WithStep(fault, "Most often a path or a value is wrong, and a sync with pruning would then delete everything, "+
			"data included. See what Argo CD renders", s.AppCommand("manifests"))
		return []Cause{{Fault: fault, Rank: Prevents}}
	}
	var leftovers []kube.Ref
	for _, symptom := range symptoms {
		if symptom.Subject.Name != "" {
			leftovers = append(leftovers, s.placed(symptom.Subject))
		}
	}
	if says("pruning confirmation") {
		fault.Message = "the sync waits for a person to confirm the pruning of " + namesOf(leftovers)
		WithStep(fault, warnOfData(leftovers)+"If that is meant to go, confirm it", s.AppCommand("confirm-deletion"))
		return []Cause{{Fault: fault, Rank: Prevents}}
	}
	made := slices.DeleteFunc(slices.Clone(leftovers), func(ref kube.Ref) bool { return s.makerOf(ref) == "" })
	removed := slices.DeleteFunc(leftovers, func(ref kube.Ref) bool { return slices.Contains(made, ref) })
	var causes []Cause
	if len(made) > 0 {
		causes = append(causes, Cause{Fault: s.neverInGit(made, len(removed) > 0), Rank: Differs})
	}
	if len(removed) > 0 || len(made) == 0 {
		causes = append(causes, Cause{Fault: s.notPruned(fault, removed, says("no prune")), Rank: Differs})
	}
	return causes
}

func namesOf(refs []kube.Ref) string {
	var names []string
	for _, ref := range refs {
		names = append(names, ref.String())
	}
	return cmp.Or(listInWords(names), "an object")
}

func isOrAre(refs []kube.Ref) string {
	if len(refs) > 1 {
		return " are "
	}
	return " is "
}

// warnOfData opens an advice that may end in a deletion.
func warnOfData(refs []kube.Ref) string {
	holders := slices.DeleteFunc(slices.Clone(refs), func(ref kube.Ref) bool { return !ref.GroupKind().MayHoldData() })
	switch {
	case len(refs) == 0:
		return "What is pruned may hold data. "
	case len(holders) == 0:
		return ""
	}
	return namesOf(holders) + " may hold data, which a deletion would destroy. "
}

func (s *Stuck) notPruned(fault *model.Fault, refs []kube.Ref, isProtected bool) *model.Fault {
	fault.Message = namesOf(refs) + isOrAre(refs) + "no longer in Git"
	if len(refs) > 0 {
		live := s.onCluster(refs[0])
		isProtected = isProtected ||
			(live != nil && argo.Annotations(live.Body.Map("metadata", "annotations")).HasOption("Prune=false"))
	}
	switch {
	case isProtected:
		fault.Message += ", and Prune=false keeps Argo CD from deleting what is left"
		fault.Advice = warnOfData(refs) + "To keep it and be Synced, annotate the live object with " + ignoreExtraneous +
			". Otherwise delete it by hand."
		return fault
	case s.App.Automated && !argo.DecodeApplication(s.App.Object.Body).Spec.Prune:
		fault.Message += ", and automated sync doesn't prune"
		fault.At = s.settingAnchor("automated")
	default:
		fault.Message += ", and no sync has pruned what is left"
	}
	command := argo.SyncResourcesCommand(s.cliName(), refs...) + " --prune"
	if len(refs) == 0 || len(refs) > maxListed {
		command = s.SyncCommand() + " --prune --dry-run"
	}
	return WithStep(fault, warnOfData(refs)+"Deleting is a person's decision. Put back in Git what is still needed, "+
		"and prune the rest", command)
}

const ignoreExtraneous = "argocd.argoproj.io/compare-options=IgnoreExtraneous"

func (s *Stuck) neverInGit(refs []kube.Ref, besideOthers bool) *model.Fault {
	topic := pruneTopic
	if besideOthers {
		topic = "prune-foreign"
	}
	fault := s.ofOperation(pruningID, topic, namesOf(refs)+isOrAre(refs)+"made by a controller ("+s.makerOf(refs[0])+
		") and only inherited the app's tracking mark, so Argo CD wants to prune what was never in Git")
	return WithStep(fault, warnOfData(refs)+"Neither prune it nor add it to Git. For good, track by annotation "+
		"(application.resourceTrackingMethod), or have the controller set these two annotations. To protect it "+
		"and leave it out of the comparison now",
		kubectlOn("annotate", refs[0])+" "+ignoreExtraneous+" argocd.argoproj.io/sync-options=Prune=false")
}

// makerOf names the controller that made an object which Argo CD never applied, or is empty.
func (s *Stuck) makerOf(ref kube.Ref) string {
	live := s.onCluster(ref)
	if live == nil {
		return s.templateMakerOf(ref)
	}
	metadata := live.Body.Map("metadata")
	var managers []string
	for _, entry := range metadata.List("managedFields") {
		managers = append(managers, entry.String("manager"))
	}
	isArgoCD := func(manager string) bool { return strings.HasPrefix(manager, "argocd") }
	tracksIt := strings.HasSuffix(metadata.String("annotations", "argocd.argoproj.io/tracking-id"), "/"+ref.Name)
	managedBy := metadata.String("labels", "app.kubernetes.io/managed-by")
	switch {
	case slices.ContainsFunc(managers, isArgoCD), tracksIt:
		return ""
	case len(live.Owners()) > 0:
		return live.Owners()[0].String()
	case metadata.Get("annotations", "kubectl.kubernetes.io/last-applied-configuration") != nil:
		return ""
	case !slices.Contains([]string{"", "helm", "kustomize", "argocd"}, strings.ToLower(managedBy)):
		return managedBy
	case len(managers) > 0 && !strings.HasPrefix(managers[0], "kubectl") && managers[0] != "helm":
		return managers[0]
	}
	return s.templateMakerOf(ref)
}

// templateMakerOf finds the object of the app whose manifest gives the name of one that a controller makes.
func (s *Stuck) templateMakerOf(ref kube.Ref) string {
	for _, node := range s.Graph.Nodes[s.App] {
		if node.Ref.Namespace == ref.Namespace && namesMade(node, ref) {
			return node.Ref.String()
		}
	}
	// Nobody keeps these kinds in Git.
	switch {
	case ref.Is("cilium.io", "CiliumIdentity"), ref.Is("cilium.io", "CiliumEndpoint"):
		return "Cilium"
	case ref.Group == "acme.cert-manager.io", ref.Is("cert-manager.io", "CertificateRequest"):
		return "cert-manager"
	}
	return ""
}

func namesMade(maker *model.Node, made kube.Ref) bool {
	spec := maker.Object.Body.Map("spec")
	switch maker.Ref.Kind + ">" + made.Kind {
	case "StatefulSet>PersistentVolumeClaim":
		return slices.ContainsFunc(spec.List("volumeClaimTemplates"), func(template kube.Fields) bool {
			return strings.HasPrefix(made.Name, template.String("metadata", "name")+"-"+maker.Ref.Name+"-")
		})
	case "Certificate>Secret":
		return spec.String("secretName") == made.Name
	case "ExternalSecret>Secret", "SealedSecret>Secret", "Service>Endpoints":
		return cmp.Or(spec.String("target", "name"), maker.Ref.Name) == made.Name
	}
	return false
}
