package plan

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/syncmend/syncmend/internal/analysis/needs"
	"github.com/syncmend/syncmend/internal/argo"
	"github.com/syncmend/syncmend/internal/kube"
	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/rehearse/fake"
	"github.com/syncmend/syncmend/internal/rehearse/guard"
)

// Request says what to boot.
type Request struct {
	Graph *model.Graph
	// URLs name the repo.
	URLs []string
	// Apps are those asked about. None means all.
	Apps []*model.App
	// Controllers are the operators that the repo's settings describe.
	Controllers []model.Controller
	// Absent are needs that nothing in the repo provides, and that the evidence shows to be unmet.
	Absent []kube.Ref
	// Unrenderable names apps that Argo CD failed to render for want of a network.
	Unrenderable []string
}

// Plan is all that a rehearsal needs, but for the work tree. It can be sent as JSON.
type Plan struct {
	// Namespace is Argo CD's own.
	Namespace string
	Params    map[string]string
	Guard     guard.Rules
	// StandIns are the files of guard.StandInURL.
	StandIns    map[string][]byte
	Roots       []kube.Fields
	Supplies    []fake.Supply
	Fakes       fake.Config
	Controllers []model.Controller

	// Apps are those that take part, in the world's order.
	Apps  []*model.App `json:"-"`
	Notes Notes        `json:"-"`
}

// Notes tell a reader how a rehearsal differs from a real boot.
type Notes struct {
	// StandIns names the apps that Argo CD didn't render itself, each with the reason.
	StandIns []string `json:"standIns,omitempty"`
	// Assumed lists what was put in place because nothing that was rehearsed provides it.
	Assumed []string `json:"assumed,omitempty"`
	LeftOut []string `json:"leftOut,omitempty"`
}

type planner struct {
	Request
	*Plan
	world *model.World
	known *needs.Knowledge
	scope map[*model.App]bool
}

// Make plans one rehearsal.
func Make(request Request) (*Plan, error) {
	known, err := needs.Load(request.Controllers, nil)
	if err != nil {
		return nil, err
	}
	made := &Plan{
		Controllers: request.Controllers,
		StandIns:    map[string][]byte{guard.EmptyFolder + "/README": nil},
		Guard:       guard.Rules{LocalURLs: request.URLs, Apps: map[string]string{}, Sets: map[string][]kube.Fields{}},
		Fakes:       fake.Config{ClearCABundles: true},
	}
	p := &planner{Request: request, Plan: made, world: request.Graph.World, known: known}
	p.chooseApps()
	if err := p.chooseSources(); err != nil {
		return nil, err
	}
	p.chooseGenerators()
	p.chooseSettings()
	p.applyRoots()
	p.supplyNeeds()
	p.installOperators()
	slices.Sort(p.Notes.Assumed)
	p.Notes.Assumed = slices.Compact(p.Notes.Assumed)
	return made, nil
}

func (p *planner) leaveOut(format string, args ...any) {
	if note := fmt.Sprintf(format, args...); !slices.Contains(p.Notes.LeftOut, note) {
		p.Notes.LeftOut = append(p.Notes.LeftOut, note)
	}
}

// nodes lists those of the apps that take part.
func (p *planner) nodes() []*model.Node {
	var all []*model.Node
	for _, app := range p.Plan.Apps {
		all = append(all, p.Graph.Nodes[app]...)
	}
	return all
}

func (p *planner) applyRoots() {
	for _, object := range p.world.Bootstrap {
		if object.Is(argo.Group, argo.AppProjectKind) {
			p.Roots = append(p.Roots, placed(object, p.Namespace))
		} else {
			p.Supplies = append(p.Supplies, fake.Supply{Object: placed(object, p.Namespace)})
		}
	}
	applied := map[*model.Object]bool{}
	for _, app := range p.Plan.Apps {
		if root := rootObject(app); app.Parent == nil && !applied[root] {
			applied[root] = true
			p.Roots = append(p.Roots, placed(root, p.Namespace))
		}
	}
}

// rootObject is what must be applied for an app to exist.
func rootObject(app *model.App) *model.Object {
	if app.Set != nil {
		return app.Set.Object
	}
	return app.Object
}

// placed is an object's whole manifest, in a namespace if it names none.
func placed(object *model.Object, namespace string) kube.Fields {
	fields := manifestOf(object)
	if metadata := fields.Map("metadata"); metadata != nil && !kube.LooksClusterScoped(object.Kind) {
		metadata["namespace"] = cmp.Or(object.Namespace, namespace)
	}
	return fields
}

// manifestOf returns a copy that the API server accepts, also where only a skeleton of the object is known.
func manifestOf(object *model.Object) kube.Fields {
	var fields kube.Fields
	_ = json.Unmarshal(object.JSON, &fields) // it was encoded from such fields
	if object.StandIn != nil || object.Origin.Kind == model.FromEncrypted {
		return complete(fields, object)
	}
	return fields
}

// chooseGenerators replaces those that would call out, or that read a cluster, by the elements that the model found.
func (p *planner) chooseGenerators() {
	for _, set := range p.world.Sets {
		var elements []kube.Fields
		for _, app := range set.Apps {
			if p.scope[app] {
				elements = append(elements, app.Params)
			}
		}
		mayRun := p.Guard.MayRun(set.Object.Body.List("spec", "generators"))
		isApplied := p.scope[set.Parent] || len(elements) > 0
		if !mayRun || len(elements) < len(set.Apps) {
			p.Guard.Sets[set.Name] = elements
		}
		if !mayRun && isApplied {
			p.leaveOut("the generators of ApplicationSet %s, which read more than the repo: "+
				"a list of the apps that syncmend found stands in", set.Name)
		}
	}
}

func names(apps []*model.App) string {
	const most = 5
	var all []string
	for _, app := range apps[:min(len(apps), most)] {
		all = append(all, app.Name)
	}
	if len(apps) > most {
		all = append(all, fmt.Sprintf("and %d more", len(apps)-most))
	}
	return strings.Join(all, ", ")
}
