package rules

import (
	"cmp"
	_ "embed"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/syncmend/syncmend/internal/argo"
	"github.com/syncmend/syncmend/internal/kube"
	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/text/redact"
)

//go:embed pages/immutable-field.md
var immutableFieldDoc string

const (
	immutableFieldID = "immutable-field"
	immutableTopic   = "immutable"
)

func immutableField() Rule {
	mayEdit := []kube.Path{
		{"spec", "selector"}, {"spec", "template", "metadata", "labels"},
		{"spec", "storageClassName"}, {"spec", "volumeName"},
	}
	return Rule{
		ID: immutableFieldID, Doc: immutableFieldDoc, Detect: detectImmutableChanges, Inspect: inspectImmutableFields,
		Cure: Cure{MayEdit: Limits{Fields: mayEdit}, Plans: keepLiveValues, AfterMerge: stepsAfterRefusal},
	}
}

// isReplacedByForce reports whether each sync deletes the object and makes it anew.
func isReplacedByForce(node *model.Node) bool {
	return node.Object.HasOption(argo.Force) || node.App.HasOption(argo.Force)
}

// isPastError reports whether an error is from an older commit, and the object has since come into sync.
func (s *Stuck) isPastError(ref kube.Ref) bool {
	return s.Evidence.Stale && !slices.Contains(s.Evidence.OutOfSync, ref)
}

func inspectImmutableFields(s *Stuck) []Cause {
	var causes []Cause
	for _, symptom := range s.textsOf(immutableTopic) {
		node := s.NodeNamed(symptom.Subject)
		isRendered := node != nil && node.Object.StandIn == nil
		if isRendered && (isPlainJob(node) || s.isPastError(node.Ref)) {
			continue
		}
		if node == nil {
			node = &model.Node{App: s.App, Ref: symptom.Subject, Object: ReportedObject(symptom.Subject)}
		}
		if node.Ref.Name == "" {
			continue
		}
		change := immutableChange{node: node, text: symptom.Text}
		if isRendered {
			change.live = s.liveFieldsOf(node, symptom.Text)
		}
		// What a person should do about a claim depends on its data, which the rule claim-change weighs.
		if fault := s.immutableFault(change); fault != nil && (fault.Curable || !change.mayBeOfClaims()) {
			causes = joinAlike(causes, Cause{Fault: fault, Rank: Fails, Explains: ofTopicAbout(immutableTopic, node.Ref)})
		}
	}
	return causes
}

// joinAlike makes one cause of the workloads whose selectors changed in the same way, as under a common label.
func joinAlike(causes []Cause, next Cause) []Cause {
	own := next.Fault.Changes
	isSame := func(a, b model.Change) bool {
		return a.Op == b.Op && slices.Equal(a.Path, b.Path) && a.Value == b.Value
	}
	at := slices.IndexFunc(causes, func(cause Cause) bool {
		ofFirst := slices.DeleteFunc(slices.Clone(cause.Fault.Changes), func(change model.Change) bool {
			return change.Object != cause.Fault.At.Object
		})
		return len(own) > 0 && own[0].InPlace && slices.EqualFunc(ofFirst, own, isSame)
	})
	if at < 0 {
		return append(causes, next)
	}
	first := causes[at]
	isOfSameObject := func(change model.Change) bool { return change.Object == own[0].Object }
	if !slices.ContainsFunc(first.Fault.Changes, isOfSameObject) {
		first.Fault.Message += "; so is that of " + own[0].Object.String()
		first.Fault.Changes = append(first.Fault.Changes, own...)
	}
	causes[at].Explains = func(symptom model.Symptom) bool { return first.Explains(symptom) || next.Explains(symptom) }
	return causes
}

// immutableChange is an object whose apply was refused, with what is known of the live one.
type immutableChange struct {
	node *model.Node
	text string
	// live is the live object, or the fields of it that the error quotes. It is nil if neither is known.
	live kube.Fields
}

func (s *Stuck) liveFieldsOf(node *model.Node, text string) kube.Fields {
	if live := s.seenLive(node.Ref); live != nil {
		return live.Body
	}
	if node.Ref.Is("", "PersistentVolumeClaim") {
		return claimQuotedIn(text, node.Object.Body)
	}
	return nil
}

func (c immutableChange) mayBeOfClaims() bool {
	if !c.node.Ref.Is("apps", "StatefulSet") {
		return c.node.Ref.Is("", "PersistentVolumeClaim")
	}
	isOfTemplates := func(path kube.Path) bool { return path.String() == "spec.volumeClaimTemplates" }
	return c.live == nil || slices.ContainsFunc(c.differing(), isOfTemplates)
}

// differing lists the immutable fields in which the manifest and the live object part.
func (c immutableChange) differing() []kube.Path {
	if c.live == nil {
		return nil
	}
	kind := c.node.Ref.GroupKind()
	written := kube.ImmutableFields(kind, c.node.Object.Body)
	var paths []kube.Path
	for _, live := range kube.ImmutableFields(kind, c.live) {
		at := slices.IndexFunc(written, func(field kube.ImmutableField) bool { return slices.Equal(field.Path, live.Path) })
		if at < 0 || reflect.DeepEqual(written[at].Value, live.Value) || c.node.Ref.Kind == "Secret" {
			continue
		}
		// An apply leaves alone what the server filled in, unless the error says that it tried to clear it.
		isLeftAlone := written[at].ServerFills && written[at].Value == nil && !c.clears(live.Path)
		if !isLeftAlone {
			paths = append(paths, live.Path)
		}
	}
	return paths
}

func (c immutableChange) clears(path kube.Path) bool {
	return slices.ContainsFunc(claimLine.FindAllStringSubmatch(c.text, -1), func(line []string) bool {
		return line[1] != "" && strings.EqualFold("spec."+line[2], path.String())
	})
}

var refusedField = regexp.MustCompile(`is invalid: \[?([\w.\[\]]+): `)

// immutableFault is nil if the checkout agrees with the live object, so that the error belongs to another commit.
func (s *Stuck) immutableFault(change immutableChange) *model.Fault {
	node, paths := change.node, change.differing()
	var fields []string
	for _, path := range paths {
		fields = append(fields, path.String())
	}
	if len(paths) == 0 {
		field := "a field"
		if match := refusedField.FindStringSubmatch(change.text); match != nil && match[1] != "spec" {
			field = match[1]
			paths = []kube.Path{kube.PathOf(strings.Split(field, ".")...)}
		}
		if field == "spec.selector" && change.live != nil {
			return nil
		}
		fields = []string{field}
	}
	fault := s.objectFault(immutableFieldID, node, nil)
	fault.At = NodeAnchor(node, "")
	if len(paths) > 0 && fault.At.Object == node.Object {
		fault.At.Path = paths[0]
	}
	fault.Message = "Git changes " + listInWords(fields) + " of " + node.Ref.String() + ", which is immutable" +
		change.bothValues(paths)
	fault.Advice = adviceOnImmutable(node.Ref)
	fault.Changes = change.toKeepLive()
	fault.Curable = len(fault.Changes) > 0
	return fault
}

// bothValues quotes a changed string, such as a class.
func (c immutableChange) bothValues(paths []kube.Path) string {
	if len(paths) != 1 {
		return ""
	}
	live, isText := c.live.At(paths[0]).(string)
	written, _ := c.node.Object.Body.At(paths[0]).(string)
	if !isText || strings.Contains(live, redact.Mask) {
		return ""
	}
	return ": the live object has " + live + ", and Git has " + cmp.Or(written, "none")
}

// adviceOnImmutable gives a person's choices, once an immutable field of an object has changed in Git.
func adviceOnImmutable(ref kube.Ref) string {
	remove := kubectlDeleteCommand(ref)
	switch ref.Kind {
	case "PersistentVolumeClaim":
		return "Keep the live value in Git. Deleting the claim can destroy its data; to move that data, add a claim " +
			"under a new name and copy it over."
	case "StatefulSet":
		return "Keep the live value in Git, or replace the StatefulSet while its pods and claims stay: `" + remove +
			" --cascade=orphan`, then sync. A new claim template doesn't reach the claims that exist, so to grow " +
			"those, first expand each one, if its StorageClass allows that."
	case "CustomResourceDefinition":
		return "Keep the live value in Git. Deleting a CRD deletes every object of its kind, with their data."
	case "Job":
		return "Make the Job a hook, with `" + argo.HookAnnotation + ": Sync`, so that every sync runs it anew, or " +
			"give it a new name."
	case "Deployment", "DaemonSet", "ReplicaSet":
		return "Keep the live value in Git. If the change is meant, give the object a new name, or replace it, which " +
			"stops its pods for a while: `" + remove + "`, then sync."
	}
	if ref.Kind == "PersistentVolume" || !kube.IsBuiltInGroup(ref.Group) {
		return "Keep the live value in Git. Deleting or renaming this " + ref.Kind + " can destroy what stands behind " +
			"it, such as a database or a disk. If the change is meant, add a second one beside it, and move any data first."
	}
	return "Keep the live value in Git. If the change is meant, give the object a new name, or replace it, which " +
		"loses whatever only the live one holds: `" + remove + "`, then sync."
}
