package rules

import (
	"cmp"
	"slices"
	"strings"

	"github.com/syncmend/syncmend/internal/argo"
	"github.com/syncmend/syncmend/internal/kube"
	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/text/escape"
)

// ofOperation starts a fault that a person must act on. Its id is the one that Other gives the topic, because pull
// requests and comments hold that id from before the cause had a rule.
func (s *Stuck) ofOperation(rule, topic, message string) *model.Fault {
	fault := s.Advised(Other, model.NotOrdering, topic, message, "")
	fault.Rule = rule
	return fault
}

// WithStep gives a new fault its advice, which ends with the command to run next.
func WithStep(fault *model.Fault, advice, command string) *model.Fault {
	fault.Advice = advice + ": " + command
	fault.Next = command
	return fault
}

// anchorOf points to a word in one of the app's objects, or to the Application if the repo doesn't show that object.
func (s *Stuck) anchorOf(ref kube.Ref, word string) model.Anchor {
	if node := s.NodeNamed(ref); node != nil {
		return NodeAnchor(node, word)
	}
	return model.ApplicationAnchor(s.App)
}

// settingAnchor points to a word in the app's Application.
func (s *Stuck) settingAnchor(word string) model.Anchor {
	anchor := model.ApplicationAnchor(s.App)
	anchor.Text = word
	return anchor
}

// cliName is the app's name for the argocd command, which needs the namespace of one outside Argo CD's own.
func (s *Stuck) cliName() string {
	seen := s.liveApp()
	if own := seen.Status.ControllerNamespace; own != "" && seen.Namespace != "" && seen.Namespace != own {
		return seen.Namespace + "/" + seen.Name
	}
	return s.App.Name
}

// SyncCommand starts a sync of the app.
func (s *Stuck) SyncCommand() string { return argo.SyncCommand(s.cliName()) }

// AppCommand is a command of `argocd app` about the app.
func (s *Stuck) AppCommand(verb string) string {
	return "argocd app " + verb + " " + escape.Shell(s.cliName())
}

// kubectlOn is a command about one object, which must have its namespace.
func kubectlOn(verb string, ref kube.Ref) string {
	kind := strings.ToLower(ref.Kind)
	if !kube.IsBuiltInGroup(ref.Group) {
		kind += "." + ref.Group
	}
	return "kubectl " + verb + " " + escape.Shell(kind+"/"+ref.Name) + namespaceFlag(ref.Namespace)
}

func namespaceFlag(namespace string) string {
	if namespace == "" {
		return ""
	}
	return " -n " + escape.Shell(namespace)
}

// DescribeCommand prints one of the app's objects with its events. Without a name, it lists the app's pods.
func (s *Stuck) DescribeCommand(ref kube.Ref) string {
	if ref.Name == "" || ref.Kind == "" {
		return "kubectl get pods" + cmp.Or(namespaceFlag(s.App.Namespace), " --all-namespaces")
	}
	return kubectlOn("describe", s.placed(ref))
}

// podOf is the pod that showed a symptom, or else the symptom's own object.
func (s *Stuck) podOf(symptom model.Symptom) kube.Ref {
	ref := s.placed(symptom.Troubled())
	if symptom.Pod != "" {
		return kube.Ref{Kind: "Pod", Namespace: ref.Namespace, Name: symptom.Pod}
	}
	return ref
}

// logsCommand prints the logs of the container that showed a symptom.
func (s *Stuck) logsCommand(symptom model.Symptom) string {
	pod := s.podOf(symptom)
	if pod.Name == "" {
		return "kubectl logs POD" + namespaceFlag(pod.Namespace)
	}
	if pod.Is(argo.Group, "Workflow") {
		selector := escape.Shell("workflows.argoproj.io/workflow=" + pod.Name)
		return "kubectl logs -l " + selector + namespaceFlag(pod.Namespace) + " --all-containers"
	}
	if symptom.Container == "" {
		return kubectlOn("logs", pod) + " --all-containers"
	}
	return kubectlOn("logs", pod) + " -c " + escape.Shell(symptom.Container)
}

// NameOf names one of the app's objects, with its phase if it is a hook.
func (s *Stuck) NameOf(ref kube.Ref) string {
	if ref.Name == "" {
		return cmp.Or(ref.Kind, "a workload") + " of " + s.App.Name
	}
	if result := s.resultOf(ref); result.HookType != "" {
		return result.HookType + " hook " + result.String() // with the name that was generated for it
	}
	if node := s.NodeNamed(ref); node != nil && node.Hook {
		return node.Step.Phase.String() + " hook " + ref.String()
	}
	return ref.String()
}

// Afterwards says how a correction reaches the cluster, where automated sync doesn't see to it.
func (s *Stuck) Afterwards() string {
	if !s.isSyncing() || strings.Contains(s.liveApp().Status.Operation.Message, "Retrying") {
		return ""
	}
	return " The running sync keeps its commit, so after a change in Git, end it with `" +
		argo.TerminateCommand(s.cliName()) + "`."
}

// saysOnlyThatItWaits is true of the symptoms that any stuck object gives.
func saysOnlyThatItWaits(symptom model.Symptom) bool {
	return symptom.Sign == model.SignWaiting || symptom.Topic == "no-reason" || symptom.Topic == "progress-deadline"
}

// aboutObject matches the symptoms of one object.
func aboutObject(ref kube.Ref) func(model.Symptom) bool {
	return func(symptom model.Symptom) bool { return isSameObject(symptom.Troubled(), ref) }
}

// containerOf finds the container of a symptom: as its pod runs it, or else as Git has it.
func (s *Stuck) containerOf(symptom model.Symptom) kube.Fields {
	var containers []kube.Fields
	if pod := s.onCluster(s.podOf(symptom)); pod != nil {
		containers = kube.Containers(kube.PodSpec(pod.GroupKind(), pod.Body))
	}
	if containers == nil {
		containers = s.containersInGit(symptom.Troubled())
	}
	for _, container := range containers {
		hasItsImage := imageIn(symptom) != "" && container.String("image") == imageIn(symptom)
		if container.String("name") == symptom.Container || len(containers) == 1 || hasItsImage {
			return container
		}
	}
	return nil
}

// containerAnchor points to a field of the container that showed a symptom.
func (s *Stuck) containerAnchor(symptom model.Symptom, field ...any) model.Anchor {
	anchor := s.anchorOf(symptom.Troubled(), "")
	spec, name := s.podSpecInGit(symptom.Troubled()), s.containerOf(symptom).String("name")
	for _, list := range []string{"initContainers", "containers"} {
		at := slices.IndexFunc(spec.List(list), func(container kube.Fields) bool {
			return container.String("name") == name || (name == "" && list == "containers")
		})
		if at >= 0 {
			anchor.Path = kube.PodSpecPath(anchor.Object.GroupKind()).With(list, at).With(field...)
			anchor.Path = writtenPart(anchor.Object, anchor.Path)
			break
		}
	}
	return anchor
}

func (s *Stuck) containersInGit(workload kube.Ref) []kube.Fields {
	return kube.Containers(s.podSpecInGit(workload))
}

func (s *Stuck) podSpecInGit(workload kube.Ref) kube.Fields {
	if node := s.NodeNamed(workload); node != nil {
		return kube.PodSpec(node.Ref.GroupKind(), node.Object.Body)
	}
	return nil
}
