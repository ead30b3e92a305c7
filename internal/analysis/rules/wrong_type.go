package rules

import (
	_ "embed"
	"fmt"
	"slices"

	"github.com/syncmend/syncmend/internal/analysis/plan"
	"github.com/syncmend/syncmend/internal/argo"
	"github.com/syncmend/syncmend/internal/kube"
	"github.com/syncmend/syncmend/internal/kube/schema"
	"github.com/syncmend/syncmend/internal/model"
)

//go:embed pages/wrong-type.md
var wrongTypeDoc string

const wrongTypeID = "wrong-type"

func wrongTypeTopics() []string { return []string{"wrong-type", "unquoted-value", "unquoted-wave"} }

func wrongType() Rule {
	return Rule{
		ID: wrongTypeID, Doc: wrongTypeDoc, Detect: detectWrongTypes, Inspect: inspectWrongTypes,
		Explain: explainWrongType,
		Cure:    Cure{MayEdit: Limits{Quotes: true}, Plans: quoteValues, AfterMerge: stepsAfterRefusal},
	}
}

func detectWrongTypes(p *Pass) []*model.Fault {
	checker := p.newTypeChecker()
	var faults []*model.Fault
	for _, app := range p.Graph.World.Apps {
		faults = append(faults, checker.faultsOf(app)...)
	}
	return faults
}

// inspectWrongTypes takes any complaint about a type for the app's own, since the API server's often names no field.
func inspectWrongTypes(s *Stuck) []Cause {
	complains := ofTopic(wrongTypeTopics()...)
	if !slices.ContainsFunc(s.Evidence.Symptoms, complains) {
		return nil
	}
	checker := s.newTypeChecker()
	faults := checker.faultsOf(s.App)
	for _, symptom := range s.textsOf(wrongTypeID) {
		for _, shown := range checker.faultsShownBy(s.App, symptom) {
			if !slices.ContainsFunc(faults, func(known *model.Fault) bool { return known.At.Object == shown.At.Object }) {
				faults = append(faults, shown)
			}
		}
	}
	var causes []Cause
	for _, fault := range faults {
		explains := func(symptom model.Symptom) bool { return complains(symptom) && symptom.IsAbout(fault.At.Object.Ref) }
		if fault.Refused || slices.ContainsFunc(s.Evidence.Symptoms, explains) {
			fault.Refused = true
			fault.Assumptions = nil
			causes = append(causes, Cause{Fault: fault, Rank: Fails, Explains: explains})
		}
	}
	return causes
}

// explainWrongType is for an object that wasn't rendered, or whose schema isn't known.
func explainWrongType(s *Stuck, symptom model.Symptom) *model.Fault {
	if !slices.Contains(wrongTypeTopics(), symptom.Topic) {
		return nil
	}
	fault := s.Advised(wrongTypeID, model.NotOrdering, symptom.Topic, "a value has the wrong type: "+symptom.Text,
		symptom.Advice)
	if node := s.NodeNamed(symptom.Subject); node != nil {
		fault.At = NodeAnchor(node, "")
	}
	return fault
}

// typeChecker checks an object once, however many apps, worlds and tried edits share it.
type typeChecker struct {
	*Pass
	crds map[clusterKind]*model.Object
}

func (p *Pass) newTypeChecker() typeChecker {
	return typeChecker{Pass: p, crds: p.crdsByCluster()}
}

func (c typeChecker) faultsOf(app *model.App) []*model.Fault {
	var faults []*model.Fault
	for node := range c.manifestsOf(app) {
		object := node.Object
		crd := c.crds[clusterKind{app.Cluster, object.GroupKind()}]
		check := func() []schema.Mismatch { return c.check(object, crd) }
		mismatches := c.Known.Mismatches.Value([2]*model.Object{object, crd}, check)
		faults = append(faults, c.faultsFor(node, mismatches)...)
	}
	return faults
}

// faultsFor gives an object one fault for the values that quotes would mend, and one for the rest.
func (c typeChecker) faultsFor(node *model.Node, mismatches []schema.Mismatch) []*model.Fault {
	object := node.Object
	var quotable, others []schema.Mismatch
	for _, mismatch := range mismatches {
		text, isText := object.Body.At(mismatch.Path).(string)
		switch {
		case unfilledPlaceholder.MatchString(text), isText && node.App.IsUnprocessed(object):
		case mismatch.NeedsQuotes() && !isNeverPatched(object, mismatch.Path):
			quotable = append(quotable, mismatch)
		default:
			others = append(others, mismatch)
		}
	}
	var faults []*model.Fault
	if len(quotable) > 0 {
		fault := c.faultFor(node, quotable)
		fault.Changes = quotes(node, quotable)
		fault.Curable = true
		fault.Family = familyOfLabel(node, quotable[0].Path)
		faults = append(faults, fault)
	}
	if len(others) > 0 {
		fault := c.faultFor(node, others)
		fault.Advice = adviceOnType(others[0])
		faults = append(faults, fault)
	}
	return faults
}

// familyOfLabel joins the objects of a chart that get a label or an annotation from one named template.
func familyOfLabel(node *model.Node, path kube.Path) string {
	if !path.IsLabelOrAnnotation() || node.Object.Origin.Kind != model.FromTemplate {
		return ""
	}
	return fmt.Sprint(alike, wrongTypeID, ":", node.App.Name, ":", path[len(path)-2:].String())
}

func (c typeChecker) check(object, crd *model.Object) []schema.Mismatch {
	schemas := &c.Known.Schemas
	known := schemas.BuiltIn(object.GroupKind(), object.Version)
	if crd != nil && crd.StandIn == nil {
		known = schemas.Custom(crd.JSON, object.Version)
	}
	if known != nil {
		return known.Check(object.Body)
	}
	mismatches := schemas.Metadata().Check(object.Body)
	if object.Is(argo.Group, argo.ApplicationKind) || object.Is(argo.Group, argo.ApplicationSetKind) {
		for _, field := range argo.NonStrings(object.Kind, object.Body) {
			mismatches = append(mismatches, schema.Mismatch{Path: field.Path, Want: field.Want, Got: field.Got})
		}
	}
	return mismatches
}

// isNeverPatched covers a Secret's data, an image, and what a role or a project permits.
func isNeverPatched(object *model.Object, path kube.Path) bool {
	holdsSecrets := object.Is("", "Secret")
	permits := object.Group == "rbac.authorization.k8s.io" || object.Is(argo.Group, argo.AppProjectKind)
	isMetadata := path[0] == "metadata"
	return path[len(path)-1] == "image" || (!isMetadata && (holdsSecrets || permits))
}

func (c typeChecker) faultFor(node *model.Node, mismatches []schema.Mismatch) *model.Fault {
	var fields []string
	for _, mismatch := range mismatches {
		fields = append(fields, pathByNames(node.Object.Body, mismatch.Path))
	}
	first := mismatches[0]
	fault := c.objectFault(wrongTypeID, node, first.Path, fields...)
	fault.Message = fmt.Sprintf("%s is refused: %s is %s, and must be %s", node.Ref, fields[0], first.Got, first.Want)
	if len(fields) > 1 {
		fault.Message += "; the type is also wrong at " + listInWords(fields[1:])
	}
	markRefused(fault, node)
	return fault
}

func adviceOnType(mismatch schema.Mismatch) string {
	switch {
	case mismatch.NeedsQuotes():
		return "Put quotes around the value; in a Helm template, add `| quote` as well."
	case mismatch.Want == schema.Quantity:
		return "Write a number with one of Kubernetes' suffixes: m, k, M, G or T, or Ki, Mi, Gi or Ti."
	case mismatch.Got == "a string" && mismatch.Want != "a list" && mismatch.Want != "a map":
		return "Write it as " + mismatch.Want + ", without quotes; in a Helm template, take away `| quote`."
	}
	return "Write it as " + mismatch.Want + ". A wrong indent, or a dash too many or too few, often does this."
}

func quotes(node *model.Node, mismatches []schema.Mismatch) []model.Change {
	var changes []model.Change
	for _, mismatch := range mismatches {
		changes = append(changes, model.Change{
			App: node.App, Object: node.Object, Op: model.Quote, Path: mismatch.Path, InPlace: true,
			What: "quote " + pathByNames(node.Object.Body, mismatch.Path) + " of " + node.Object.String(),
		})
	}
	return changes
}

func quoteValues(_ *Pass, fault *model.Fault) []plan.Plan {
	summary := fault.Changes[0].What
	if len(fault.Changes) > 1 {
		summary = fmt.Sprintf("quote %d values of %s", len(fault.Changes), fault.At.Object.Ref)
	}
	return []plan.Plan{plan.Of(summary, fault.Changes...)}
}
