package rules

import (
	"cmp"
	_ "embed"
	"encoding/base64"
	"slices"
	"strings"

	"github.com/syncmend/syncmend/internal/argo"
	"github.com/syncmend/syncmend/internal/kube"
	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/text/escape"
)

//go:embed pages/misplaced.md
var misplacedDoc string

const misplacedID = "misplaced"

func misplaced() Rule { return Rule{ID: misplacedID, Doc: misplacedDoc, Inspect: inspectPlacement} }

func inspectPlacement(s *Stuck) []Cause {
	if fault := s.unwatchedApplication(); fault != nil {
		return []Cause{{Fault: fault, Rank: Prevents}}
	}
	if cause, isSuspect := s.unwatchedInRepo(); isSuspect {
		return []Cause{cause}
	}
	for _, symptom := range s.Evidence.Symptoms {
		var fault *model.Fault
		switch {
		case symptom.Sign == model.SignUnknownKind, symptom.Sign == model.SignUnservedApply,
			symptom.Sign == model.SignNoNamespace:
			fault = s.sentToOtherCluster(symptom)
		case symptom.Sign == model.SignNoProject:
			fault = s.misplacedProject(symptom)
		case symptom.Topic == destinationTopic:
			fault = s.misplacedSecret(symptom, "cluster", s.registersDestination)
		case symptom.Topic == repoAccessID:
			fault = s.misplacedSecret(symptom, "repository", s.unlocksSource)
		}
		if fault != nil {
			if symptom.Missing.Kind != "" {
				fault.Also = s.idsOfUnmet(symptom)
			}
			return []Cause{{Fault: fault, Rank: Prevents, Explains: ofTopic(symptom.Topic)}}
		}
	}
	return nil
}

// unwatchedApplication explains an Application that is on the cluster and has no status.
func (s *Stuck) unwatchedApplication() *model.Fault {
	app, home := s.liveApp(), s.argoNamespace()
	isReconciled := func(object *model.LiveObject) bool { return object.Body.Map("status", "sync") != nil }
	hasStatus := app.Status.Compared || app.Status.Health != "" || len(s.Evidence.Symptoms) > 0 || s.Evidence.Sync != ""
	if app.Namespace == "" || hasStatus || home == "" || app.Namespace == home {
		return nil
	}
	if slices.ContainsFunc(s.Snapshot.Home().List(argo.Group, argo.ApplicationKind, app.Namespace), isReconciled) {
		return nil
	}
	return s.unwatched(app.Ref(), model.ApplicationAnchor(s.App))
}

// unwatchedInRepo is for an app whose Application wasn't seen, and that a parent applies outside Argo CD's namespace.
func (s *Stuck) unwatchedInRepo() (Cause, bool) {
	e, creator, home := s.Evidence, s.Graph.Creator[s.App], s.argoNamespace()
	hasStatus := s.liveApp().Name != "" || e.Sync != "" || e.Health != "" || len(e.Symptoms) > 0
	if hasStatus || creator == nil || home == "" || cmp.Or(creator.Ref.Namespace, home) == home {
		return Cause{}, false
	}
	if len(s.Snapshot.Home().List(argo.Group, argo.ApplicationKind, creator.Ref.Namespace)) > 0 {
		return Cause{}, false
	}
	fault := s.unwatched(creator.Ref, NodeAnchor(creator, ""))
	if live := s.Snapshot.Home().Object(creator.Ref); live != nil {
		return Cause{Fault: fault, Rank: Prevents}, live.Body.Map("status") == nil
	}
	fault.Verdict = model.Unknown
	fault.Message = creator.Ref.String() + " is in the namespace " + creator.Ref.Namespace + ", which Argo CD doesn't " +
		"watch unless it is set to"
	return Cause{Fault: fault, Rank: Suspected}, true
}

func (s *Stuck) unwatched(ref kube.Ref, at model.Anchor) *model.Fault {
	home, setting := s.argoNamespace(), "application.namespaces"
	if ref.Kind == argo.ApplicationSetKind {
		setting += " and applicationsetcontroller.namespaces"
	}
	fault := s.ofOperation(misplacedID, "unexplained", ref.String()+" has no status, because it is in the namespace "+
		ref.Namespace+", which Argo CD doesn't watch")
	fault.At = at
	fault.At.Path = kube.Path{"metadata", "namespace"}
	fault.Shared = "applications in " + ref.Namespace
	return WithStep(fault, "Move the "+ref.Kind+" to "+home+". Or list "+ref.Namespace+" under "+setting+" in "+
		"argocd-cmd-params-cm and under sourceNamespaces of its project, and restart Argo CD. To see that setting",
		"kubectl get configmap argocd-cmd-params-cm -n "+escape.Shell(home)+" -o yaml")
}

func (s *Stuck) sentToOtherCluster(symptom model.Symptom) *model.Fault {
	kinds := []string{argo.ApplicationKind, argo.ApplicationSetKind, argo.AppProjectKind}
	sent := symptom.Missing
	if symptom.Sign == model.SignNoNamespace {
		sent = symptom.Subject
	}
	lacksOtherNamespace := symptom.Sign == model.SignNoNamespace && symptom.Missing.Name != s.argoNamespace()
	isArgoCDs := sent.Group == argo.Group && slices.Contains(kinds, sent.Kind) && !lacksOtherNamespace
	destination := cmp.Or(s.Evidence.Cluster, s.App.Cluster)
	if !isArgoCDs || destination == "" || argo.IsInCluster(destination) {
		return nil
	}
	fault := s.ofOperation(misplacedID, symptom.Topic, s.App.Name+" sends its "+sent.Kind+"s to its "+
		"destination "+destination+", a cluster with no Argo CD")
	fault.At = s.settingAnchor("destination")
	fault.Advice = "A parent's destination must be Argo CD's own cluster, " + argo.InClusterServer + ", and its " +
		"namespace. Only the children name the cluster that they deploy to."
	return fault
}

// A placement is where an object that Argo CD reads is applied.
type placement struct {
	ref  kube.Ref
	body kube.Fields
	// cluster is empty for Argo CD's own.
	cluster string
	at      model.Anchor
}

// placements lists the objects that pass a test: those in the repo, and then those on Argo CD's cluster.
func (s *Stuck) placements(wanted func(kube.Ref, kube.Fields) bool) []placement {
	var found []placement
	for _, app := range s.Graph.World.Apps {
		for _, node := range s.Graph.Nodes[app] {
			if !wanted(node.Ref, node.Object.Body) {
				continue
			}
			at := placement{ref: node.Ref, body: node.Object.Body, at: NodeAnchor(node, "")}
			at.at.Path = kube.Path{"metadata", "namespace"}
			if app.Cluster != "" && !argo.IsInCluster(app.Cluster) {
				at.cluster = app.Cluster
			}
			found = append(found, at)
		}
	}
	home := s.Snapshot.Home()
	for _, live := range slices.Concat(home.List(argo.Group, argo.AppProjectKind, ""), home.List("", "Secret", "")) {
		if wanted(live.Ref, live.Body) {
			found = append(found, placement{ref: live.Ref, body: live.Body, at: model.ApplicationAnchor(s.App)})
		}
	}
	return found
}

// outOfPlace words the first of some placements, unless one of them is where Argo CD looks.
func (s *Stuck) outOfPlace(topic, what string, found []placement) *model.Fault {
	home := s.argoNamespace()
	isInPlace := func(p placement) bool { return p.cluster == "" && cmp.Or(p.ref.Namespace, home) == home }
	if home == "" || len(found) == 0 || slices.ContainsFunc(found, isInPlace) {
		return nil
	}
	first := found[0]
	where := "the namespace " + first.ref.Namespace
	advice := "Set its metadata.namespace to " + home + ". The app that applies it must be allowed to deploy there."
	if first.cluster != "" {
		where = "the cluster " + first.cluster
		advice = "Move it to an app whose destination is " + argo.InClusterServer + " and the namespace " + home + "."
	}
	fault := s.ofOperation(misplacedID, topic, first.ref.String()+" is applied to "+where+", and Argo CD reads "+what+
		" only from its own namespace, "+home)
	fault.At = first.at
	fault.Advice = advice
	fault.Shared = first.ref.String()
	return fault
}

func (s *Stuck) misplacedProject(symptom model.Symptom) *model.Fault {
	return s.outOfPlace(symptom.Topic, "projects", s.placements(func(ref kube.Ref, _ kube.Fields) bool {
		return ref.Is(argo.Group, argo.AppProjectKind) && ref.Name == cmp.Or(symptom.Missing.Name, s.App.Project)
	}))
}

const secretTypeLabel = "argocd.argoproj.io/secret-type"

// misplacedSecret finds a Secret that would register the app's cluster or repository, if Argo CD saw it.
func (s *Stuck) misplacedSecret(symptom model.Symptom, secretType string, fits func(kube.Fields) bool) *model.Fault {
	found := s.placements(func(ref kube.Ref, body kube.Fields) bool {
		if ref.Is("", "Secret") && fits(body) {
			return true
		}
		// What a controller will write, or what was masked, can't be compared with the app.
		isOpaque := !ref.Is("", "Secret") || plainValue(body, "url")+plainValue(body, "server") == ""
		return isOpaque && strings.Replace(secretTypeOf(body), "repo-creds", "repository", 1) == secretType
	})
	if fault := s.outOfPlace(symptom.Topic, secretType+" Secrets", found); fault != nil {
		return fault
	}
	isLabelled := func(p placement) bool { return secretTypeOf(p.body) != "" }
	if len(found) == 0 || slices.ContainsFunc(found, isLabelled) {
		return nil
	}
	fault := s.ofOperation(misplacedID, symptom.Topic,
		found[0].ref.String()+" lacks the label by which Argo CD finds a "+secretType+" Secret")
	fault.At = found[0].at
	fault.Shared = found[0].ref.String()
	fault.Advice = "Label it " + secretTypeLabel + ": " + secretType + "."
	return fault
}

// secretTypeOf reads the label of a Secret, or of the one that a SealedSecret or an ExternalSecret makes.
func secretTypeOf(body kube.Fields) string {
	label := func(of kube.Fields) string { return of.String("metadata", "labels", secretTypeLabel) }
	return cmp.Or(label(body), label(body.Map("spec", "template")), label(body.Map("spec", "target", "template")))
}

// plainValue reads a key of a Secret in Git, to compare it. It must never be printed.
func plainValue(secret kube.Fields, key string) string {
	decoded, _ := base64.StdEncoding.DecodeString(secret.String("data", key))
	return strings.TrimSpace(cmp.Or(secret.String("stringData", key), string(decoded)))
}

func (s *Stuck) registersDestination(secret kube.Fields) bool {
	destination := argo.DecodeApplication(s.App.Object.Body).Spec.Destination
	server := plainValue(secret, "server")
	return server != "" && (server == destination.Server || plainValue(secret, "name") == cmp.Or(destination.Name, server))
}

func (s *Stuck) unlocksSource(secret kube.Fields) bool {
	url := strings.TrimSuffix(plainValue(secret, "url"), ".git")
	return url != "" && slices.ContainsFunc(s.App.Sources, func(source model.Source) bool {
		return strings.HasPrefix(source.RepoURL, url)
	})
}
