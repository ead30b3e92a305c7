package rules

import (
	"cmp"
	_ "embed"
	"slices"
	"strings"

	"github.com/syncmend/syncmend/internal/analysis/drift"
	"github.com/syncmend/syncmend/internal/argo"
	"github.com/syncmend/syncmend/internal/kube"
	"github.com/syncmend/syncmend/internal/model"
)

//go:embed pages/perpetual-diff.md
var perpetualDiffDoc string

const perpetualDiffID = "perpetual-diff"

func perpetualDiff() Rule {
	return Rule{
		ID: perpetualDiffID, Doc: perpetualDiffDoc,
		Detect: detectAutoscaledReplicas, Inspect: inspectDifferences, Explain: explainPerpetualDiff,
		Cure: Cure{
			// The comparison says which field differs, and that may be any.
			MayEdit: Limits{Fields: []kube.Path{{}}},
			Plans:   diffPlans, Advise: adviseOnDiff, Cured: diffIsCured,
		},
	}
}

// diffKind groups the differences that one kind of change cures. It is a part of the finding's id.
type diffKind string

const (
	addedDefaults   diffKind = "defaults"
	rewrittenValues diffKind = "rewritten"
	scaledReplicas  diffKind = "replicas"
	ownedFields     diffKind = "owned"
	randomValues    diffKind = "random"
	unknownFields   diffKind = "unknown-fields"
	otherFields     diffKind = "unexplained"
)

// diffKinds lists the kinds in the order in which they are reported.
func diffKinds() []diffKind {
	return []diffKind{
		scaledReplicas, ownedFields, randomValues, unknownFields, rewrittenValues, addedDefaults, otherFields,
	}
}

// kindOfDiff is "" for a difference that a sync would end.
func kindOfDiff(d model.Difference) diffKind {
	return map[model.DifferenceCause]diffKind{
		model.Defaulted: addedDefaults, model.Dropped: rewrittenValues, model.Respelt: rewrittenValues,
		model.Autoscaled: scaledReplicas, model.Controlled: ownedFields, model.Random: randomValues,
		model.UnknownField: unknownFields, model.Unexplained: otherFields,
	}[d.Cause]
}

func (k diffKind) among(differences []model.Difference) []model.Difference {
	return slices.DeleteFunc(slices.Clone(differences), func(d model.Difference) bool { return kindOfDiff(d) != k })
}

// isCuredInGit reports whether the cure changes the object's own text, rather than its Application.
func (k diffKind) isCuredInGit() bool { return k == addedDefaults || k == rewrittenValues }

func isPerpetualDiff(symptom model.Symptom) bool { return symptom.Sign == model.SignPerpetualDiff }

// Differences compares the objects that the evidence reports as OutOfSync, or all if it reports only the app.
func (s *Stuck) Differences() []model.Difference {
	stage := drift.MaybeUnsynced
	if slices.ContainsFunc(s.Evidence.Symptoms, isPerpetualDiff) {
		stage = drift.Synced
	}
	compared := drift.ForApp(s.Graph, s.App, s.Snapshot, stage)
	var differences []model.Difference
	for _, node := range s.Graph.Nodes[s.App] {
		namesIt := func(ref kube.Ref) bool { return model.MayName(ref, node.Ref) }
		isReported := slices.ContainsFunc(s.Evidence.OutOfSync, namesIt)
		mayDiffer := isReported || (len(s.Evidence.OutOfSync) == 0 && s.Evidence.Sync == argo.OutOfSync)
		// What is only foreseen explains nothing while a sync is still due.
		if !mayDiffer || (stage != drift.Synced && !compared.Saw(node)) {
			continue
		}
		found := compared.Compare(node)
		if len(found) == 0 && isReported && stage == drift.Synced {
			found = compared.CompareAsWritten(node)
		}
		differences = append(differences, found...)
	}
	for _, ref := range s.Evidence.OutOfSync {
		node := s.comparedNode(s.App, ref)
		if stage == drift.Synced && node != nil && node.Object.Origin.Kind == model.FromEvidence {
			differences = append(differences, compared.Compare(node)...)
		}
	}
	return differences
}

// suspectedDiff is for an alert that says no more than OutOfSync, when the repo shows a field that must differ.
func (s *Stuck) suspectedDiff() []Cause {
	e := s.Evidence
	if e.Sync != argo.OutOfSync || e.Health != argo.Healthy || e.Detailed || len(e.Symptoms) > 0 {
		return nil
	}
	compared := drift.ForApp(s.Graph, s.App, nil, drift.Synced)
	var foreseen []model.Difference
	for _, node := range s.Graph.Nodes[s.App] {
		foreseen = append(foreseen, compared.Compare(node)...)
	}
	for _, kind := range diffKinds() {
		if ofKind := kind.among(foreseen); len(ofKind) > 0 && kind != otherFields {
			fault := s.diffFault(s.App, kind, ofKind, true)
			fault.Advice = strings.TrimSpace(fault.Advice + " The alert doesn't say which object differs. To confirm " +
				"this one, use --live, or give the whole Application as evidence.")
			return []Cause{{Fault: fault, Rank: Suspected}}
		}
	}
	return nil
}

func inspectDifferences(s *Stuck) []Cause {
	// While a sync fails, it is no news that objects differ.
	if s.Evidence.Phase == argo.Failed || s.Evidence.Phase == argo.Errored {
		return nil
	}
	differences := s.Differences()
	if len(differences) == 0 {
		return s.suspectedDiff()
	}
	hasSynced := slices.ContainsFunc(s.Evidence.Symptoms, isPerpetualDiff)
	var causes []Cause
	for _, kind := range diffKinds() {
		ofKind := kind.among(differences)
		if len(ofKind) == 0 || (kind == otherFields && !hasSynced) {
			continue
		}
		if kind == randomValues {
			ofKind = s.allRandomValues(s.App)
		}
		explains := func(symptom model.Symptom) bool {
			isAbout := func(d model.Difference) bool { return symptom.IsAbout(d.Object) }
			return isPerpetualDiff(symptom) && slices.ContainsFunc(ofKind, isAbout)
		}
		causes = append(causes, Cause{Fault: s.diffFault(s.App, kind, ofKind, true), Rank: Differs, Explains: explains})
	}
	return causes
}

// allRandomValues takes in every object of the app, since one draw may stand in several: a CA in a Secret and in a
// webhook. To keep one and not the other would part them.
func (p *Pass) allRandomValues(app *model.App) []model.Difference {
	compared := drift.ForApp(p.Graph, app, nil, drift.Synced)
	var random []model.Difference
	for _, node := range p.Graph.Nodes[app] {
		if node.Object.Volatile {
			random = append(random, compared.Compare(node)...)
		}
	}
	return slices.DeleteFunc(random, func(d model.Difference) bool { return d.Cause != model.Random })
}

// detectAutoscaledReplicas finds the one fight that the repo alone proves: replicas against an autoscaler.
func detectAutoscaledReplicas(p *Pass) []*model.Fault {
	autoscalers := drift.AutoscalersIn(p.Graph)
	if len(autoscalers) == 0 {
		return nil
	}
	var faults []*model.Fault
	for _, app := range p.Graph.World.Apps {
		if fought := p.foughtReplicas(autoscalers, app); len(fought) > 0 {
			faults = append(faults, p.diffFault(app, scaledReplicas, fought, false))
		}
	}
	return faults
}

func (p *Pass) foughtReplicas(autoscalers drift.Autoscalers, app *model.App) []model.Difference {
	var fought []model.Difference
	path := drift.ReplicasPath()
	for _, node := range p.Graph.Nodes[app] {
		scaler := autoscalers.Against(node)
		if scaler == nil || node.Hook || node.Object.StandIn != nil {
			continue
		}
		if !app.HasOption(argo.RespectIgnoreDifferences) || !p.isIgnored(node, path, drift.ScaleManager) {
			replicas := node.Object.Body.At(path)
			fought = append(fought, model.Difference{
				App: app.Name, Object: node.Ref, Path: path, Field: path.String(),
				GitValue: replicas, Git: drift.Brief(replicas), Cause: model.Autoscaled, Writer: scaler.String(), Foreseen: true,
			})
		}
	}
	return fought
}

func (p *Pass) isIgnored(node *model.Node, path kube.Path, manager string) bool {
	return drift.ForApp(p.Graph, node.App, p.Snapshot, drift.Synced).Ignores(node, path, manager)
}

// diffFault makes one fault of an app's differences of one kind. If one file holds them all, the fault is named by
// that file, so that all apps made from it share one finding and one pull request.
func (p *Pass) diffFault(app *model.App, kind diffKind, differences []model.Difference, isSeen bool) *model.Fault {
	fault := p.Fault(perpetualDiffID, app, string(kind))
	lead := p.comparedNode(app, differences[0].Object)
	file := lead.Object.Origin.File
	isElsewhere := func(d model.Difference) bool { return p.comparedNode(app, d.Object).Object.Origin.File != file }
	switch {
	case kind.isCuredInGit() && file != "" && !slices.ContainsFunc(differences, isElsewhere):
		fault.ID = ID(perpetualDiffID, string(kind), file)
	case app.Set != nil:
		fault.Family = "diff:" + string(kind) + ":" + creatorKey(p.Graph.World, app)
	}
	fault.Differences = differences
	if lead.Object.Origin.Kind != model.FromEvidence {
		fault.At = model.Anchor{App: app, Object: lead.Object, Path: writtenPart(lead.Object, differences[0].Path)}
	}
	if differences[0].Presumed {
		fault.Assumptions = []string{"nothing else differs in " + objectsOf(differences) + ", whose manifest wasn't seen"}
	}
	fault.Message = p.diffMessage(app, kind, differences, isSeen)
	if obstacle := p.diffObstacle(fault); obstacle != "" {
		fault.Advice = obstacle
	} else {
		fault.Curable = true
	}
	if !isSeen {
		fault.Advice = "Take replicas out of the manifest, or ignore the field together with " +
			argo.RespectIgnoreDifferences + ". On a running app only the second is safe: under client-side apply, the " +
			"sync that removes the field scales down to 1 for a moment."
	}
	return fault
}

// writtenPart cuts a path back to what the rendered object has.
func writtenPart(object *model.Object, path kube.Path) kube.Path {
	for len(path) > 0 && object.Body.At(path) == nil {
		path = path[:len(path)-1]
	}
	return path
}

// nodeOf finds an app's object, or returns nil.
func (p *Pass) nodeOf(app *model.App, ref kube.Ref) *model.Node {
	for _, node := range p.Graph.Nodes[app] {
		if node.Ref == ref && !node.Hook {
			return node
		}
	}
	return nil
}

// comparedNode is nodeOf, with what the cluster shows in place of an object that wasn't rendered.
func (p *Pass) comparedNode(app *model.App, ref kube.Ref) *model.Node {
	if node := p.nodeOf(app, ref); node != nil && node.Object.StandIn == nil {
		return node
	}
	if app.Rendered == model.Full {
		return nil
	}
	return drift.ForApp(p.Graph, app, p.Snapshot, drift.Synced).Unrendered(ref)
}

// explainPerpetualDiff is for a lasting diff whose field the comparison didn't find.
func explainPerpetualDiff(s *Stuck, symptom model.Symptom) *model.Fault {
	if !isPerpetualDiff(symptom) {
		return nil
	}
	fault := s.Advised(perpetualDiffID, model.NotOrdering, symptom.Topic,
		"the sync succeeds, and the app stays OutOfSync", "`"+argo.DiffCommand(s.App.Name)+"` shows the field.")
	differing := s.NodeNamed(symptom.Subject)
	for _, ref := range s.Evidence.OutOfSync {
		differing = cmp.Or(differing, s.NodeNamed(ref))
	}
	if differing == nil {
		fault.Advice += " With --live, or with the live object as evidence, syncmend names its cause and its cure."
		return fault
	}
	fault.Message = "the sync succeeds, and " + differing.Ref.String() + " stays OutOfSync"
	fault.At = NodeAnchor(differing, "")
	switch {
	case differing.Object.Volatile:
		fault.Advice = differing.Ref.String() + " comes out differently on each render. " + fault.Advice
	case drift.ForApp(s.Graph, s.App, s.Snapshot, drift.Synced).Saw(differing):
		fault.Advice = "The live object in the evidence shows no lasting difference from this checkout. A credential " +
			"may differ, since those are never compared, or the checkout is not the revision that was synced. " + fault.Advice
	default:
		fault.Advice = "To have the field and its cure named, use --live, or add this as evidence: " +
			showManagersCommand(differing.Ref)
	}
	return fault
}
