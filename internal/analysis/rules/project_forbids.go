package rules

import (
	"cmp"
	_ "embed"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/syncmend/syncmend/internal/analysis/permits"
	"github.com/syncmend/syncmend/internal/argo"
	"github.com/syncmend/syncmend/internal/kube"
	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/text/escape"
	"github.com/syncmend/syncmend/internal/text/redact"
)

//go:embed pages/project-forbids.md
var projectForbidsDoc string

const (
	projectForbidsID   = "project-forbids"
	projectDeniedTopic = "project-denied"
)

func projectForbids() Rule {
	return Rule{
		ID: projectForbidsID, Doc: projectForbidsDoc, Detect: detectDenials, Inspect: inspectDenials,
	}
}

func detectDenials(p *Pass) []*model.Fault {
	checker := permits.NewChecker(p.Graph)
	var faults []*model.Fault
	for _, app := range p.Graph.World.Apps {
		for _, denial := range checker.Denials(app) {
			faults = append(faults, p.denialFault(app, denial))
		}
	}
	return faults
}

// inspectDenials sets each of Argo CD's refusals beside what the repo's own project says.
func inspectDenials(s *Stuck) []Cause {
	shown := s.textsOf(projectDeniedTopic)
	if len(shown) == 0 {
		return nil
	}
	checker := permits.NewChecker(s.Graph)
	inRepo := checker.Denials(s.App)
	var causes []Cause
	for _, symptom := range shown {
		denial := s.denialIn(symptom)
		at := slices.IndexFunc(inRepo, func(other permits.Denial) bool { return other.Covers(denial) })
		if at >= 0 {
			denial = inRepo[at]
			denial.Doubt = ""
		}
		fault := s.denialFault(s.App, denial)
		if own := checker.ProjectOf(s.App); len(inRepo) == 0 && own != nil && s.App.Rendered == model.Full {
			fault.Advice = "In this checkout the project permits the app, so the cluster has another project or another " +
				"Application. Sync what applies them, or compare: argocd proj get " + escape.Shell(own.Name)
		}
		causes = append(causes, Cause{Fault: fault, Rank: Prevents, Explains: func(other model.Symptom) bool {
			return other == symptom
		}})
	}
	return causes
}

var (
	deniedRepo      = regexp.MustCompile(`repo (\S+) is not permitted`)
	deniedNamespace = regexp.MustCompile(`namespace (\S+) is not permitted`)
	deniedTarget    = regexp.MustCompile(`server '+([^']*)'+ and namespace '+([^' ]*)'`)
	denyingProject  = regexp.MustCompile(`in project '*([\w.-]*\w)`)
)

// denialIn reads one of Argo CD's refusals.
func (s *Stuck) denialIn(symptom model.Symptom) permits.Denial {
	denial := permits.Denial{Project: model.Project{Project: argo.Project{Name: s.App.Project}}}
	if match := denyingProject.FindStringSubmatch(symptom.Text); match != nil {
		denial.Project.Name = match[1]
	}
	if node := s.NodeNamed(symptom.Subject); node != nil {
		denial.Nodes = []*model.Node{node}
	}
	if match := deniedRepo.FindStringSubmatch(symptom.Text); match != nil {
		denial.What = permits.Repo
		denial.Repo = match[1]
	} else if match := deniedNamespace.FindStringSubmatch(symptom.Text); match != nil {
		denial.What = permits.Namespace
		denial.To = argo.Destination{Name: s.App.Cluster, Namespace: match[1]}
	} else if symptom.Subject.Kind != "" {
		denial.What = permits.Kinds
		denial.Kinds = []permits.Kind{{GroupKind: symptom.Subject.GroupKind()}}
		if kube.IsClusterScoped(symptom.Subject.Kind) {
			denial.Kinds[0].List = permits.ClusterWhitelist
		}
	} else {
		denial.What = permits.Destination
		denial.To = argo.DecodeApplication(s.App.Object.Body).Spec.Destination
		if match := deniedTarget.FindStringSubmatch(symptom.Text); match != nil {
			denial.To = argo.Destination{Server: match[1], Namespace: match[2]}
		}
	}
	return denial
}

// denialFault gives the apps that one entry in the project would let through one id.
func (p *Pass) denialFault(app *model.App, denial permits.Denial) *model.Fault {
	project := "AppProject " + denial.Project.Name
	fault := p.Fault(projectForbidsID, app)
	cluster := redact.Text(cmp.Or(denial.To.Server, denial.To.Name))
	var lacking, change string
	switch denial.What {
	case permits.Repo:
		lacking = redact.Text(denial.Repo)
		fault.Message = fmt.Sprintf("%s doesn't permit the source %s under sourceRepos", project, lacking)
		fault.At.Text = "repoURL"
		change = "correct the app's repoURL, or list that URL under sourceRepos as the app spells it"
	case permits.Destination:
		lacking = cluster + " " + denial.To.Namespace
		fault.Message = fmt.Sprintf("%s doesn't permit the app's destination, %s on %s",
			project, describeNamespace(denial.To.Namespace), cluster)
		fault.At.Text = "destination"
		change = "correct the app's destination, or add that cluster and namespace under destinations"
	case permits.Namespace:
		lacking = cluster + " " + denial.To.Namespace
		fault.Message = fmt.Sprintf("%s doesn't permit namespace %s as a destination", project, denial.To.Namespace)
		change = "move the objects to a namespace that the project permits, or add this one under destinations"
	case permits.Kinds:
		lacking, change = describeDeniedKinds(denial.Kinds)
		fault.Message = fmt.Sprintf("%s doesn't permit %s", project, lacking)
	}
	if len(denial.Nodes) > 0 {
		fault.Message += ", so " + describeDenied(denial.Nodes)
		fault.At = NodeAnchor(denial.Nodes[0], "")
	}
	fault.ID = ID(projectForbidsID, denial.Project.Name, string(denial.What), lacking)
	fault.ExactID = fault.ID
	fault.Advice = "Either " + change + ". What a project permits is for its owner to decide."
	fault.Refused = denial.Doubt == ""
	if !fault.Refused {
		fault.Assumptions = []string{denial.Doubt}
	}
	if at := denial.Project.At; at.Object != nil {
		fault.Chain = []model.ChainLink{
			{Link: model.Link{App: app.Name, Kind: argo.ApplicationKind, Name: app.Name}, At: model.ApplicationAnchor(app)},
			{Link: model.Link{App: app.Name, Kind: argo.AppProjectKind, Name: denial.Project.Name}, At: at},
		}
	}
	return fault
}

func describeNamespace(namespace string) string {
	if namespace == "" {
		return "an empty namespace"
	}
	return "namespace " + namespace
}

func describeDenied(nodes []*model.Node) string {
	var names []string
	for _, node := range nodes {
		if node.Implied {
			names = append(names, "the "+node.Ref.String()+" that CreateNamespace=true makes")
		} else {
			names = append(names, node.Ref.String())
		}
	}
	return "the sync fails on " + listInWords(names)
}

func describeDeniedKinds(kinds []permits.Kind) (names, change string) {
	var all, lists []string
	entries := map[string][]string{}
	for _, kind := range kinds {
		all = append(all, kind.Kind)
		if entries[kind.List] == nil {
			lists = append(lists, kind.List)
		}
		entries[kind.List] = append(entries[kind.List], fmt.Sprintf("`{group: %q, kind: %s}`", kind.Group, kind.Kind))
	}
	var steps []string
	for _, list := range lists {
		switch named := listInWords(entries[list]); {
		case list == "":
			steps = append(steps, "put "+named+" on the project's clusterResourceWhitelist or "+
				"namespaceResourceWhitelist, and on neither blacklist")
		case strings.HasSuffix(list, "Blacklist"):
			steps = append(steps, "take "+named+" off the project's "+list)
		default:
			steps = append(steps, "add "+named+" to the project's "+list)
		}
	}
	return listInWords(all), "take these objects out of the app, or " + strings.Join(steps, ", and ")
}
