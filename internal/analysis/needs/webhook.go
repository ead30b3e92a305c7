package needs

import (
	"slices"
	"strings"

	"github.com/syncmend/syncmend/internal/kube"
	"github.com/syncmend/syncmend/internal/model"
)

// webhook is one admission webhook that refuses what it can't ask about.
type webhook struct {
	configuration *model.Node
	spec          kube.Fields
	server        []*model.Need
}

func (c *cluster) indexWebhooks(node *model.Node) {
	if node.Ref.Group != "admissionregistration.k8s.io" {
		return
	}
	for _, spec := range node.Object.Body.List("webhooks") {
		policy, service := spec.String("failurePolicy"), spec.Map("clientConfig", "service")
		if service == nil || policy == "Ignore" || policy == "" && node.Object.Version == "v1beta1" {
			continue
		}
		if server := c.serverNeeds(model.NeedWebhook, model.AtApply, service, node); len(server) > 0 {
			c.webhooks = append(c.webhooks, webhook{node, spec, server})
		}
	}
}

func (c *cluster) needWebhooks(node *model.Node) {
	for _, hook := range c.webhooks {
		c.needForPods(node, hook)
		rule := hook.ruleFor(node.Ref.Group, c.plural(node.Ref.GroupKind()))
		if rule == nil || !c.selects(hook.spec, node, node.Object.Body.Map("metadata", "labels")) || hook.appliedAfter(node) {
			continue
		}
		if slices.ContainsFunc(node.Needs, func(n *model.Need) bool { return n.Kind == model.NeedWebhook && n.Target == hook.server[0].Target }) {
			continue
		}
		// A webhook for every group is a policy engine's: every object of every app would be in its race.
		catchAll := slices.Contains(rule.Strings("apiGroups"), "*") && node.App != hook.configuration.App
		for _, part := range hook.server {
			need := *part
			need.Trigger, need.FailsAtIfConfirmed = hook.configuration, model.AtApply
			if catchAll || hook.spec["matchConditions"] != nil {
				need.FailsAt, need.Assumption = model.Soft, "the webhook "+hook.spec.String("name")+" is asked about "+node.Ref.String()
			}
			node.Needs = append(node.Needs, &need)
		}
	}
}

// needForPods covers a workload whose pods a webhook of an earlier wave would refuse. Its controller keeps trying, so
// another app's webhook only delays it.
func (c *cluster) needForPods(node *model.Node, hook webhook) {
	if node.App != hook.configuration.App || hook.configuration.Step.Compare(node.Step) >= 0 || podSpec(node) == nil ||
		hook.spec["matchConditions"] != nil || hook.ruleFor("", "pods") == nil ||
		!c.selects(hook.spec, node, node.Object.Body.Map("spec", "template", "metadata", "labels")) ||
		slices.ContainsFunc(hook.server[0].Providers, func(p model.Provider) bool { return p.Node == node }) {
		return
	}
	for _, part := range hook.server {
		need := *part
		need.Trigger, need.FailsAt = hook.configuration, model.AtReadiness
		node.Needs = append(node.Needs, &need)
	}
}

// appliedAfter reports whether the node gets in before the webhook exists. Within a wave, built-in kinds go first.
func (w webhook) appliedAfter(node *model.Node) bool {
	order := w.configuration.Step.Compare(node.Step)
	return node.App == w.configuration.App && (order > 0 || order == 0 && IsBuiltIn(node.Ref.Group))
}

func (w webhook) ruleFor(group, resource string) kube.Fields {
	if group == "admissionregistration.k8s.io" {
		return nil
	}
	lists := func(rule kube.Fields, key, value string) bool {
		items, _ := rule[key].([]any)
		return slices.ContainsFunc(items, func(item any) bool { return item == value || item == "*" || item == "*/*" })
	}
	for _, rule := range w.spec.List("rules") {
		if lists(rule, "apiGroups", group) && lists(rule, "operations", "CREATE") && lists(rule, "resources", resource) {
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
