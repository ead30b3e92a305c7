package needs

import (
	"slices"
	"strings"

	"github.com/syncmend/syncmend/internal/kube"
	"github.com/syncmend/syncmend/internal/model"
)

// webhook is an admission webhook with failurePolicy Fail: while its server is down, what it matches is refused.
type webhook struct {
	configuration *model.Node
	spec          kube.Fields
	// server holds the needs for its Service and for the workloads behind that.
	server []*model.Need
}

func (c *cluster) indexWebhooks(node *model.Node) {
	if node.Ref.Group != "admissionregistration.k8s.io" {
		return
	}
	for _, spec := range node.Object.Body.List("webhooks") {
		policy, service := spec.String("failurePolicy"), spec.Map("clientConfig", "service")
		ignoresByDefault := policy == "" && node.Object.Version == "v1beta1"
		if service == nil || policy == "Ignore" || ignoresByDefault {
			continue
		}
		if server := c.serverNeeds(model.NeedWebhook, model.AtApply, service, node); len(server) > 0 {
			c.webhooks = append(c.webhooks, webhook{node, spec, server})
		}
	}
}

func (c *cluster) needWebhooks(node *model.Node) {
	if len(c.webhooks) == 0 {
		return
	}
	asked, labels := c.requestFor(node), node.Object.Body.Map("metadata", "labels")
	for _, hook := range c.webhooks {
		c.needForPods(node, hook)
		rule := hook.ruleFor(asked)
		if rule == nil || !c.selects(hook.spec, node, labels) || hook.appliedAfter(node) {
			continue
		}
		isForThisServer := func(n *model.Need) bool {
			return n.Kind == model.NeedWebhook && n.Target == hook.server[0].Target
		}
		if slices.ContainsFunc(node.Needs, isForThisServer) {
			continue
		}
		// A webhook for every group is a policy engine's. As a firm need, it would put every object in a race.
		catchAll := slices.Contains(rule.Strings("apiGroups"), "*") && node.App != hook.configuration.App
		for _, part := range hook.server {
			need := *part
			need.Trigger = hook.configuration
			need.FailsAtIfConfirmed = model.AtApply
			if catchAll || hook.hasMatchConditions() {
				markGuessed(&need, "the webhook "+hook.spec.String("name")+" is asked about "+node.Ref.String())
			}
			node.Needs = append(node.Needs, &need)
		}
	}
}

// needForPods covers a workload whose pods a webhook of an earlier wave would refuse. Its controller keeps trying, so
// another app's webhook only delays it.
func (c *cluster) needForPods(node *model.Node, hook webhook) {
	configuredEarlier := node.App == hook.configuration.App && hook.configuration.Step.Compare(node.Step) < 0
	if !configuredEarlier || podSpec(node) == nil || hook.hasMatchConditions() {
		return
	}
	podLabels := node.Object.Body.Map("spec", "template", "metadata", "labels")
	forPod := request{version: "v1", resource: "pods", served: []string{"v1"}, scope: "Namespaced"}
	matchesPods := hook.ruleFor(forPod) != nil && c.selects(hook.spec, node, podLabels)
	isItsServer := slices.ContainsFunc(hook.server[0].Providers, func(p model.Provider) bool { return p.Node == node })
	if !matchesPods || isItsServer {
		return
	}
	for _, part := range hook.server {
		need := *part
		need.Trigger = hook.configuration
		need.FailsAt = model.AtReadiness
		node.Needs = append(node.Needs, &need)
	}
}

// hasMatchConditions reports whether CEL expressions, which we don't evaluate, narrow what the webhook is asked about.
func (w webhook) hasMatchConditions() bool { return w.spec["matchConditions"] != nil }

// appliedAfter reports whether the node gets in before the webhook exists. Within a wave, built-in kinds go first.
func (w webhook) appliedAfter(node *model.Node) bool {
	order := w.configuration.Step.Compare(node.Step)
	goesFirstInWave := order == 0 && kube.IsBuiltInGroup(node.Ref.Group)
	return node.App == w.configuration.App && (order > 0 || goesFirstInWave)
}

// request is the creation of an object, as a webhook's rules see it.
type request struct {
	group, version, resource string
	// served lists all versions of the resource, and scope is Cluster or Namespaced. Each is empty if it isn't known.
	served []string
	scope  string
}

func (c *cluster) requestFor(node *model.Node) request {
	kind := node.Ref.GroupKind()
	r := request{group: kind.Group, version: node.Object.Version, resource: c.plural(kind)}
	if crd := c.definitions[kind]; crd != nil {
		r.served = ServedVersions(crd)
	}
	switch {
	case !c.scopeIsKnown(kind):
	case c.clusterScoped(kind):
		r.scope = "Cluster"
	default:
		r.scope = "Namespaced"
	}
	return r
}

// coversVersion mirrors matchPolicy. Unless that is Exact, a rule for any served version covers the others too.
func (w webhook) coversVersion(rule kube.Fields, r request) bool {
	listed := rule.Strings("apiVersions")
	if len(listed) == 0 || r.version == "" || slices.Contains(listed, "*") || slices.Contains(listed, r.version) {
		return true
	}
	policy := w.spec.String("matchPolicy")
	isExactByDefault := policy == "" && w.configuration.Object.Version == "v1beta1"
	if policy == "Exact" || isExactByDefault {
		return false
	}
	isListed := func(version string) bool { return slices.Contains(listed, version) }
	return len(r.served) == 0 || slices.ContainsFunc(r.served, isListed)
}

func coversScope(rule kube.Fields, r request) bool {
	scope := rule.String("scope")
	return scope == "" || scope == "*" || r.scope == "" || scope == r.scope
}

// ruleFor returns the rule that matches a request, or nil. No webhook is asked about webhooks.
func (w webhook) ruleFor(r request) kube.Fields {
	if r.group == "admissionregistration.k8s.io" {
		return nil
	}
	lists := func(rule kube.Fields, key, value string) bool {
		items, _ := rule[key].([]any)
		return slices.ContainsFunc(items, func(item any) bool { return item == value || item == "*" || item == "*/*" })
	}
	for _, rule := range w.spec.List("rules") {
		coversResource := lists(rule, "apiGroups", r.group) && lists(rule, "resources", r.resource)
		if coversResource && lists(rule, "operations", "CREATE") && coversScope(rule, r) && w.coversVersion(rule, r) {
			return rule
		}
	}
	return nil
}

func (c *cluster) plural(kind kube.GroupKind) string {
	if crd := c.definitions[kind]; crd != nil {
		return crd.Body.String("spec", "names", "plural")
	}
	name := strings.ToLower(kind.Kind)
	switch {
	case strings.HasSuffix(name, "s"):
		return name + "es"
	case strings.HasSuffix(name, "y") && !strings.HasSuffix(name, "ay"):
		return name[:len(name)-1] + "ies"
	}
	return name + "s"
}

// selects reports whether a webhook's object and namespace selectors both match.
func (c *cluster) selects(hook kube.Fields, node *model.Node, objectLabels kube.Fields) bool {
	if !selectorMatches(hook.Map("objectSelector"), objectLabels) {
		return false
	}
	selector, namespace := hook.Map("namespaceSelector"), node.Ref.Namespace
	if node.Ref.Is("", "Namespace") {
		namespace = node.Ref.Name
	}
	if len(selector) == 0 || namespace == "" {
		return true
	}
	labels := kube.Fields{"kubernetes.io/metadata.name": namespace}
	for _, provider := range c.providers[namespaceRef(namespace)] {
		from := provider.Node.Object.Body.Map("metadata", "labels")
		if provider.Node.Implied {
			from = provider.Node.Object.Body.Map("spec", "syncPolicy", "managedNamespaceMetadata", "labels")
		}
		for key, value := range from {
			labels[key] = value
		}
	}
	return selectorMatches(selector, labels)
}

func selectorMatches(selector, labels kube.Fields) bool {
	for _, expression := range selector.List("matchExpressions") {
		key, operator := expression.String("key"), expression.String("operator")
		_, found := labels[key]
		if operator == "In" || operator == "NotIn" {
			found = found && slices.Contains(expression.Strings("values"), labels.String(key))
		}
		if found != (operator == "In" || operator == "Exists") {
			return false
		}
	}
	return hasLabels(labels, selector.Map("matchLabels"))
}
