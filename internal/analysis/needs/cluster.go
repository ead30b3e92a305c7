package needs

import (
	"cmp"
	"slices"

	"github.com/syncmend/syncmend/internal/argo"
	"github.com/syncmend/syncmend/internal/kube"
	"github.com/syncmend/syncmend/internal/model"
)

const defaultClassAnnotation = "storageclass.kubernetes.io/is-default-class"

// cluster indexes what the apps of one cluster provide.
type cluster struct {
	known *Knowledge
	graph *model.Graph
	apps  []*model.App
	kinds map[kube.GroupKind]*kindFacts

	definitions map[kube.GroupKind]*model.Object // the CRDs
	// providers is keyed by what is provided. A key with no name stands for a kind.
	providers map[kube.Ref][]model.Provider
	// given is what exists before the first sync.
	given     map[kube.Ref]bool
	workloads map[string][]*model.Node    // by namespace
	bindings  map[kube.Ref][]*model.Node  // by ServiceAccount
	installs  map[string][]model.Provider // by controller name
	webhooks  []webhook
	pools     []*model.Node            // of load balancer addresses
	jobs      map[string][]*model.Node // by namespace
	// scripted holds what the scripts of Jobs create.
	scripted map[kube.Ref][]model.Provider
	// defaultClass is the default StorageClass, if the repo defines it.
	defaultClass string
}

// kindFacts is what is known of a kind, whatever the cluster.
type kindFacts struct {
	// healthCheck says whether a wave waits for the kind's health.
	healthCheck model.Switch
	controllers []*model.Controller
	// described is the kind's entry in the first of those controllers that has one.
	described model.ControlledKind
}

func newCluster(
	known *Knowledge, graph *model.Graph, apps []*model.App,
	kinds map[kube.GroupKind]*kindFacts, reported map[*model.App][]*model.Object,
) *cluster {
	c := &cluster{
		known: known, graph: graph, apps: apps, kinds: kinds,
		definitions: map[kube.GroupKind]*model.Object{},
		providers:   map[kube.Ref][]model.Provider{},
		given:       map[kube.Ref]bool{},
		workloads:   map[string][]*model.Node{},
		bindings:    map[kube.Ref][]*model.Node{},
		installs:    map[string][]model.Provider{},
		jobs:        map[string][]*model.Node{},
		scripted:    map[kube.Ref][]model.Provider{},
	}
	for _, app := range apps {
		for _, object := range app.Objects {
			if object.IsCRD() {
				c.definitions[definedKind(object)] = object
			}
		}
	}
	c.indexGiven()
	for _, app := range apps {
		graph.Nodes[app] = c.nodesOf(app, slices.Concat(app.Objects, reported[app]))
		for _, node := range graph.Nodes[app] {
			c.index(node)
		}
		c.indexImplied(app)
	}
	for _, app := range apps {
		for _, node := range graph.Nodes[app] {
			c.indexWebhooks(node)
			c.indexScript(node)
		}
	}
	return c
}

func namespaceRef(name string) kube.Ref { return kube.Ref{Kind: "Namespace", Name: name} }

func kindRef(kind kube.GroupKind) kube.Ref { return kube.Ref{Group: kind.Group, Kind: kind.Kind} }

// indexGiven records what is there before the first sync: Argo CD's own namespace, and what is applied with the roots.
func (c *cluster) indexGiven() {
	for _, app := range c.graph.World.Apps {
		if app.Parent == nil {
			c.given[namespaceRef(cmp.Or(app.Object.Namespace, "argocd"))] = true
		}
	}
	for _, object := range c.graph.World.Bootstrap {
		c.given[c.place(object.Ref, "default")] = true
		if object.IsCRD() {
			c.given[kindRef(definedKind(object))] = true
		}
	}
}

// index records what a node provides: itself, and what its controller makes from it.
func (c *cluster) index(node *model.Node) {
	// A core object such as a ConfigMap can be used as soon as it exists. A claim must first be bound.
	mustBeReady := node.Ref.Group != "" || node.Ref.Kind == "PersistentVolumeClaim"
	c.provide(node.Ref, node, mustBeReady)
	described := c.factsOf(node.Ref.GroupKind()).described
	for _, yielded := range c.references(node, described.Yields) {
		c.provide(yielded.target, node, true)
	}
	if defined, body := described.Defines, node.Object.Body; defined != nil {
		kind := kube.Ref{Group: expand(defined.Group, body, body), Kind: expand(defined.Kind, body, body)}
		c.provide(kind, node, true)
	}
	switch {
	case node.Ref.IsCRD():
		c.provide(kindRef(definedKind(node.Object)), node, false)
	case node.Ref.Is("storage.k8s.io", "StorageClass") && node.Object.Annotation(defaultClassAnnotation) == "true":
		c.defaultClass = node.Ref.Name
	case node.Ref.Group == rbacGroup:
		for _, account := range boundAccounts(node) {
			c.bindings[account] = append(c.bindings[account], node)
		}
	case isAddressPool(node.Ref):
		c.pools = append(c.pools, node)
	case node.IsJob():
		c.jobs[node.Ref.Namespace] = append(c.jobs[node.Ref.Namespace], node)
	case node.RunsPods():
		c.workloads[node.Ref.Namespace] = append(c.workloads[node.Ref.Namespace], node)
	}
	c.indexInstall(node)
}

// indexImplied records what an app provides without a manifest that we can see.
func (c *cluster) indexImplied(app *model.App) {
	if app.HasOption(argo.CreateNamespace) && app.Namespace != "" {
		ref := namespaceRef(app.Namespace)
		c.provide(ref, impliedNode(app, ref), false)
	}
	c.indexUnseenCharts(app)
}

func impliedNode(app *model.App, ref kube.Ref) *model.Node {
	return &model.Node{App: app, Object: app.Object, Ref: ref, Implied: true}
}

func (c *cluster) provide(ref kube.Ref, node *model.Node, ready bool) {
	c.providers[ref] = append(c.providers[ref], model.Provider{Node: node, Ready: ready})
}

// need adds a need for one object, or returns the one that the node already has.
func (c *cluster) need(node *model.Node, failsAt model.FailurePoint, target kube.Ref) *model.Need {
	kind := model.NeedObject
	switch {
	case target.Name == "":
		kind = model.NeedCRD
	case target.Is("", "Secret"):
		kind = model.NeedSecret
	case target.Is("", "Namespace"):
		kind = model.NeedNamespace
	}
	for _, need := range node.Needs {
		if need.Target == target && need.Kind == kind {
			need.FailsAt = min(need.FailsAt, failsAt)
			return need
		}
	}
	need := &model.Need{
		Kind: kind, FailsAt: failsAt, FailsAtIfConfirmed: model.AtReadiness, Target: target,
		Given: c.given[target], External: c.known.Declaring(target),
	}
	if !need.Given && need.External == "" {
		need.Providers = c.providers[target]
	}
	node.Needs = append(node.Needs, need)
	return need
}

func (c *cluster) needNamespace(node *model.Node) {
	name := node.Ref.Namespace
	if name == "" {
		return
	}
	failsAt := model.AtApply
	if node.Object.Namespace == "" && !c.scopeIsKnown(node.Ref.GroupKind()) {
		failsAt = model.Soft // the kind may be cluster-scoped
	}
	need := c.need(node, failsAt, namespaceRef(name))
	need.FailsAtIfConfirmed = model.AtApply
	if comesWithCluster(name) {
		markGiven(need)
	}
}

// markGiven says that a need is met from the start, so that nothing has to provide it.
func markGiven(need *model.Need) {
	need.Given = true
	need.Providers = nil
}

// markGuessed makes a need Soft, on an assumption that only evidence can confirm.
func markGuessed(need *model.Need, assumption string) {
	need.FailsAtIfConfirmed = need.FailsAt
	need.FailsAt = model.Soft
	need.Assumption = assumption
}

func comesWithCluster(namespace string) bool {
	return slices.Contains([]string{
		"default", "kube-system", "kube-public", "kube-node-lease",
		"openshift", "openshift-config", "openshift-config-managed", "openshift-console", "openshift-image-registry",
		"openshift-ingress", "openshift-ingress-operator", "openshift-machine-api", "openshift-marketplace",
		"openshift-monitoring", "openshift-operators", "openshift-user-workload-monitoring",
	}, namespace)
}

// place gives a ref the namespace that the object lands in.
func (c *cluster) place(ref kube.Ref, fallback string) kube.Ref {
	if c.clusterScoped(ref.GroupKind()) {
		ref.Namespace = ""
	} else {
		ref.Namespace = cmp.Or(ref.Namespace, fallback)
	}
	return ref
}

func (c *cluster) scopeIsKnown(kind kube.GroupKind) bool {
	return kube.IsBuiltInGroup(kind.Group) || c.definitions[kind] != nil || c.factsOf(kind).described.Kind == kind.Kind
}

func (c *cluster) clusterScoped(kind kube.GroupKind) bool {
	if crd := c.definitions[kind]; crd != nil {
		return crd.Body.String("spec", "scope") == "Cluster"
	}
	if described := c.factsOf(kind).described; described.Kind == kind.Kind {
		return described.ClusterScoped
	}
	// Kustomize gives a namespace to every kind that it doesn't know, so the object's having one proves nothing.
	return kube.LooksClusterScoped(kind.Kind)
}
