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
)

//go:embed pages/two-owners.md
var twoOwnersDoc string

const (
	twoOwnersID         = "two-owners"
	sharedResourceTopic = "shared-resource"
)

func twoOwners() Rule {
	return Rule{ID: twoOwnersID, Doc: twoOwnersDoc, Detect: detectSharedObjects, Inspect: inspectSharedObjects}
}

// sharing is the objects that the same few apps all define. Each row has one object's node in each of those apps.
type sharing [][]*model.Node

// sharings finds the objects that more than one app of a cluster defines. A hook has no owner.
func (p *Pass) sharings() []sharing {
	type placed struct {
		cluster string
		ref     kube.Ref
	}
	first := map[placed]*model.Node{}
	var shared []placed
	owners := map[placed][]*model.Node{}
	for _, app := range p.Graph.World.Apps {
		for node := range p.manifestsOf(app) {
			key := placed{app.Cluster, node.Ref}
			switch earlier := first[key]; {
			case node.Hook, app.Guessed, app.IsUnprocessed(node.Object), strings.HasSuffix(node.Ref.Name, "-"):
			case earlier == nil:
				first[key] = node
			case earlier.App.Name == app.Name: // two copies of one Application
			case owners[key] == nil:
				shared = append(shared, key)
				owners[key] = []*model.Node{earlier, node}
			default:
				owners[key] = append(owners[key], node)
			}
		}
	}
	var all []sharing
	byApps := map[string]int{}
	for _, key := range shared {
		apps := key.cluster + " " + strings.Join(ownerNames(owners[key]), " ")
		if _, isKnown := byApps[apps]; !isKnown {
			byApps[apps] = len(all)
			all = append(all, nil)
		}
		all[byApps[apps]] = append(all[byApps[apps]], owners[key])
	}
	return all
}

func ownerNames(nodes []*model.Node) []string {
	var names []string
	for _, node := range nodes {
		names = append(names, node.App.Name)
	}
	slices.Sort(names)
	return names
}

func (s sharing) refs() []kube.Ref {
	var refs []kube.Ref
	for _, row := range s {
		refs = append(refs, row[0].Ref)
	}
	return refs
}

// detectSharedObjects gives each owner a fault, all with one id, so that a scan of any of the apps finds it.
func detectSharedObjects(p *Pass) []*model.Fault {
	var faults []*model.Fault
	for _, shared := range p.sharings() {
		first := p.sharingFault(shared)
		for _, node := range shared[0] {
			faults = append(faults, faultOfOwner(first, node))
		}
	}
	return faults
}

func (p *Pass) sharingFault(shared sharing) *model.Fault {
	owners := ownerNames(shared[0])
	fault := p.Fault(twoOwnersID, shared[0][0].App)
	fault.ID = ID(append([]string{twoOwnersID}, owners...)...)
	fault.ExactID = fault.ID
	fault.Message = describeSharing(owners, shared.refs())
	if parent := parentOfSelfApplied(shared); parent != nil {
		fault.Family = alike + twoOwnersID + ":" + parent.Name
	}
	differs := func(row []*model.Node) bool {
		return !reflect.DeepEqual(withoutMetadata(row[0].Object), withoutMetadata(row[1].Object))
	}
	if slices.ContainsFunc(shared, differs) {
		fault.Message += ", with different content, so each sync undoes the other's"
	} else {
		fault.Message += ", and only the last to sync is in sync"
	}
	var files []string
	for _, node := range shared[0] {
		if file := cmp.Or(node.Object.Origin.File, node.Object.Origin.Remote); file != "" && !slices.Contains(files, file) {
			files = append(files, file)
		}
	}
	fault.Advice = adviceOnOwners(shared.refs())
	if len(files) > 0 {
		fault.Advice = shared[0][0].Ref.String() + " comes from " + listInWords(files) + ". " + fault.Advice
	}
	return fault
}

// parentOfSelfApplied is for an app whose folder holds its own Application, which its parent applies too. A repo that
// is laid out in this way has many.
func parentOfSelfApplied(shared sharing) *model.App {
	row := shared[0]
	if len(shared) > 1 || len(row) > 2 || !row[0].Ref.Is(argo.Group, argo.ApplicationKind) {
		return nil
	}
	if own := slices.IndexFunc(row, func(node *model.Node) bool { return node.App.Name == node.Ref.Name }); own >= 0 {
		return row[1-own].App
	}
	return nil
}

func withoutMetadata(object *model.Object) map[string]any {
	return kube.MergePatch(object.Body, kube.Fields{"metadata": nil})
}

func faultOfOwner(shared *model.Fault, node *model.Node) *model.Fault {
	fault := *shared
	fault.App = node.App
	fault.At = NodeAnchor(node, "")
	if node.App.HasOption(argo.FailOnSharedResource) {
		fault.Message += "; " + node.App.Name + " has " + argo.FailOnSharedResource + ", so its sync can fail"
	}
	return &fault
}

func describeSharing(apps []string, refs []kube.Ref) string {
	var objects []string
	for _, ref := range refs {
		objects = append(objects, ref.String())
	}
	return "apps " + listInWords(apps) + " each define " + listInWords(objects)
}

func adviceOnOwners(refs []kube.Ref) string {
	advice := "Choose one app to own each object, and take it out of the others. An app with pruning on deletes what " +
		"it tracks and no longer defines, so sync the owner first, or annotate the object with " +
		"`" + argo.OptionsAnnotation + ": Prune=false` before you remove it."
	holdsData := func(ref kube.Ref) bool {
		return ref.IsCRD() || ref.Is("", "Namespace") || ref.Is("", "PersistentVolumeClaim")
	}
	if at := slices.IndexFunc(refs, holdsData); at >= 0 {
		advice += " Pruning " + refs[at].String() + " would delete all the data that depends on it."
	}
	return advice
}

var otherOwners = regexp.MustCompile(
	`part of (?:applications (\S+) and ([\w./-]*\w)|a different application: ([\w./-]*\w))`)

// inspectSharedObjects takes a shared object that is OutOfSync for the cause, with or without Argo CD's warning.
func inspectSharedObjects(s *Stuck) []Cause {
	warnings := slices.DeleteFunc(s.textsOf(sharedResourceTopic), func(symptom model.Symptom) bool {
		return strings.Contains(symptom.Text, "times among") // twice in one app
	})
	if len(warnings) == 0 && len(s.Evidence.OutOfSync) == 0 {
		return nil
	}
	var causes []Cause
	for _, shared := range s.sharings() {
		own := slices.IndexFunc(shared[0], func(node *model.Node) bool { return node.App == s.App })
		if own < 0 {
			continue
		}
		explains := explainedBySharing(shared.refs())
		differs := func(ref kube.Ref) bool {
			return slices.Contains(s.Evidence.OutOfSync, ref) && slices.Contains(s.Evidence.Live, ref)
		}
		if slices.ContainsFunc(warnings, explains) || slices.ContainsFunc(shared.refs(), differs) {
			fault := faultOfOwner(s.sharingFault(shared), shared[0][own])
			causes = append(causes, Cause{Fault: fault, Rank: s.rankOfSharing(), Explains: explains})
			warnings = slices.DeleteFunc(warnings, explains)
		}
	}
	for _, warning := range warnings {
		explains := explainedBySharing([]kube.Ref{warning.Subject})
		causes = append(causes, Cause{Fault: s.sharingIn(warning), Rank: s.rankOfSharing(), Explains: explains})
	}
	return causes
}

func (s *Stuck) rankOfSharing() Rank {
	if s.App.HasOption(argo.FailOnSharedResource) {
		return Fails
	}
	return Differs
}

func explainedBySharing(refs []kube.Ref) func(model.Symptom) bool {
	return func(symptom model.Symptom) bool {
		follows := symptom.Topic == sharedResourceTopic || symptom.Sign == model.SignPerpetualDiff
		return follows && slices.ContainsFunc(refs, symptom.IsAbout)
	}
}

// sharingIn words Argo CD's warning, when the other app isn't in the repo or no longer defines the object.
func (s *Stuck) sharingIn(warning model.Symptom) *model.Fault {
	other := "another app"
	if match := otherOwners.FindStringSubmatch(warning.Text); match != nil {
		for _, name := range match[1:] {
			if name = name[strings.LastIndex(name, "/")+1:]; name != "" && name != s.App.Name {
				other = "app " + name
			}
		}
	}
	message := s.App.Name + " defines " + cmp.Or(warning.Subject.String(), "an object") + ", and " + other + " tracks it"
	fault := s.Advised(twoOwnersID, model.NotOrdering, other, message, "If the object has moved here from there, a "+
		"sync of this app takes it over. "+adviceOnOwners([]kube.Ref{warning.Subject}))
	if node := s.NodeNamed(warning.Subject); node != nil {
		fault.At = NodeAnchor(node, "")
	}
	return fault
}
