package model

import (
	"time"

	"github.com/syncmend/syncmend/internal/argo"
	"github.com/syncmend/syncmend/internal/kube"
)

// Graph is one world with every need resolved to its providers.
type Graph struct {
	World *World
	// Nodes holds each app's nodes in the order of their steps. Objects that take no part in a sync have none.
	Nodes map[*App][]*Node
	// Creator is the node of the Application or ApplicationSet that creates an app. Roots have none.
	Creator map[*App]*Node
	// Project is each app's need for its AppProject, unless that is the default one.
	Project map[*App]*Need
}

// Branches finds the two nodes, in the nearest common ancestor, that lead to two apps.
// Both are nil without one.
func (g *Graph) Branches(a, b *App) (ofA, ofB *Node) {
	for ofA = g.Creator[a]; ofA != nil; ofA = g.Creator[ofA.App] {
		for ofB = g.Creator[b]; ofB != nil; ofB = g.Creator[ofB.App] {
			if ofA.App == ofB.App {
				return ofA, ofB
			}
		}
	}
	return nil, nil
}

// Node is one object as one app applies it. A hook of two phases has two nodes.
type Node struct {
	App    *App
	Object *Object
	// Ref has the namespace that the object lands in.
	Ref  kube.Ref
	Step argo.Step
	Hook bool
	// HealthChecked is set when the step waits for this node to be ready.
	HealthChecked bool
	// MayBeHealthChecked is set instead when that depends on an Argo CD version that isn't known.
	MayBeHealthChecked bool
	// HasDeadline is set when the node turns Degraded once it has waited for Deadline.
	HasDeadline bool
	Deadline    time.Duration
	// OversizedAnnotations is the size of the annotations after a client-side apply, if that is past the limit.
	OversizedAnnotations int
	// Datastore is set for a custom resource that stands for a database or a broker.
	Datastore bool
	// Implied marks a node that is no manifest and is in no app's list: the namespace that CreateNamespace makes,
	// or a chart that wasn't seen. Its Object is the Application.
	Implied bool
	Needs   []*Need
	// Child is the app that an Application node creates.
	Child *App
}

// FailurePoint is the moment at which an unmet need stops an object.
type FailurePoint int

// The failure points, earliest first.
const (
	AtValidation FailurePoint = iota // the whole attempt fails and nothing is applied
	AtApply                          // the object is refused
	AtReadiness                      // the object exists and never turns healthy
	Soft                             // the need is a guess, and counts only when evidence points to it
)

// NeedKind sorts needs by the rule that names them.
type NeedKind string

// The kinds of need.
const (
	NeedCRD        NeedKind = "crd"
	NeedNamespace  NeedKind = "namespace"
	NeedProject    NeedKind = "project"
	NeedWebhook    NeedKind = "webhook"
	NeedSecret     NeedKind = "secret"
	NeedController NeedKind = "controller"
	NeedConsumer   NeedKind = "consumer" // a claim that binds only once a pod uses it
	NeedJob        NeedKind = "job"      // a pod that waits for a Job to complete
	NeedAddress    NeedKind = "address"  // a LoadBalancer Service that takes its address from a pool
	NeedObject     NeedKind = "object"
)

// Need is one thing that a node can't do without.
type Need struct {
	Kind    NeedKind
	FailsAt FailurePoint
	// FailsAtIfConfirmed is where a Soft need stops the object once evidence confirms it.
	FailsAtIfConfirmed FailurePoint
	// Likely is set when an alert for the app is enough to confirm a Soft need. Any other takes an error text.
	Likely bool
	// Target is what is needed. For a CRD it is the group and kind, with no name.
	Target kube.Ref
	// Providers each meet the need alone. With none, the need is assumed to be met from outside the repo.
	Providers []Provider
	// Trigger is the configuration of the webhook that the need is for. Until it exists, the need doesn't apply.
	Trigger *Node
	// External names the settings entry that declares the provider to be installed from outside.
	External string
	// Unserved is a CRD of the right kind that lacks the version in use. No order helps then, so it is no provider.
	Unserved *Node
	// Given is set when the target is known to be there from the start.
	Given bool
	// Assumption is what had to be taken for granted for this need to be real.
	Assumption string
}

// Provider is a node that meets a need.
type Provider struct {
	Node *Node
	// Ready is set when the node must be ready, not only exist, as when a controller makes the target from it.
	Ready bool
}

// Wait is one hop of a chain: Waiter has Need, and Provider would meet it.
type Wait struct {
	Waiter   *Node // nil when the app as a whole waits, as for its project
	Need     *Need
	Provider *Node // nil when nothing in the repo provides it
}
