package needs

import (
	"slices"

	"github.com/syncmend/syncmend/internal/kube"
	"github.com/syncmend/syncmend/internal/model"
)

// needBuiltInInputs covers the kinds of Kubernetes itself that start no pod.
func (c *cluster) needBuiltInInputs(node *model.Node) {
	spec := node.Object.Body.Map("spec")
	switch node.Ref.GroupKind().String() {
	case "PersistentVolumeClaim":
		c.needVolume(node, spec)
	case "autoscaling/HorizontalPodAutoscaler":
		target := spec.Map("scaleTargetRef")
		ref := kube.Ref{Group: target.GroupKind().Group, Kind: target.String("kind"), Name: target.String("name")}
		if ref.Name != "" {
			need := c.need(node, model.AtReadiness, c.place(ref, node.Ref.Namespace))
			need.Providers = existing(need.Providers)
		}
	case "apiregistration.k8s.io/APIService":
		if service := spec.Map("service"); service != nil {
			node.Needs = append(node.Needs, c.serverNeeds(model.NeedObject, model.AtReadiness, service, node)...)
		}
	case "networking.k8s.io/Ingress":
		if name := spec.String("ingressClassName"); name != "" {
			need := c.need(node, model.Soft, kube.Ref{Group: node.Ref.Group, Kind: "IngressClass", Name: name})
			need.Assumption = node.Ref.String() + " gets no address without " + need.Target.String()
		}
	case rbacGroup + "/RoleBinding", rbacGroup + "/ClusterRoleBinding":
		role := node.Object.Body.Map("roleRef")
		if role.String("name") != "" {
			ref := kube.Ref{Group: rbacGroup, Kind: role.String("kind"), Name: role.String("name")}
			c.need(node, model.AtReadiness, c.place(ref, node.Ref.Namespace))
		}
	}
}

// existing lets providers meet a need by existing, ready or not.
func existing(providers []model.Provider) []model.Provider {
	out := slices.Clone(providers)
	for i := range out {
		out[i].Ready = false
	}
	return out
}

func (c *cluster) needVolume(claim *model.Node, spec kube.Fields) {
	if name := spec.String("volumeName"); name != "" {
		c.need(claim, model.AtReadiness, kube.Ref{Kind: "PersistentVolume", Name: name})
	} else if name := spec.String("storageClassName"); name != "" {
		// A static volume of that class binds with no StorageClass object at all.
		failsAt := model.AtReadiness
		class := c.storageClass(name)
		if class != nil && class.Body.String("provisioner") == "kubernetes.io/no-provisioner" {
			failsAt = model.Soft
		}
		c.need(claim, failsAt, storageClassRef(name))
	}
}

func storageClassRef(name string) kube.Ref {
	return kube.Ref{Group: "storage.k8s.io", Kind: "StorageClass", Name: name}
}

func (c *cluster) storageClass(name string) *model.Object {
	if providers := c.providers[storageClassRef(name)]; len(providers) > 0 {
		return providers[0].Node.Object
	}
	return nil
}

// needConsumers gives each claim that may bind late a need for a pod that mounts it.
func (c *cluster) needConsumers(app *model.App) {
	for _, claim := range c.graph.Nodes[app] {
		if !claim.Ref.Is("", "PersistentVolumeClaim") {
			continue
		}
		failsAt, late := c.bindsLate(claim.Object.Body.Map("spec"))
		if !late {
			continue
		}
		need := &model.Need{Kind: model.NeedConsumer, FailsAt: failsAt, FailsAtIfConfirmed: model.AtReadiness}
		if failsAt == model.Soft {
			need.Assumption = "the storage class of " + claim.Ref.String() +
				", which isn't in the repo, waits for a first consumer"
		}
		for _, node := range c.graph.Nodes[app] {
			if slices.ContainsFunc(node.Needs, func(n *model.Need) bool { return n.Target == claim.Ref }) {
				need.Providers = append(need.Providers, model.Provider{Node: node})
			}
		}
		if len(need.Providers) > 0 {
			need.Target = need.Providers[0].Node.Ref
			claim.Needs = append(claim.Needs, need)
		}
	}
}

// bindsLate reports whether a claim may wait for a pod. The need is Soft if the claim's class isn't in the repo.
func (c *cluster) bindsLate(claim kube.Fields) (model.FailurePoint, bool) {
	name, stated := claim["storageClassName"].(string)
	wantsNoClass := stated && name == ""
	if claim.String("volumeName") != "" || wantsNoClass {
		return 0, false
	}
	if !stated {
		name = c.defaultClass
	}
	class := c.storageClass(name)
	if class == nil {
		return model.Soft, true
	}
	return model.AtReadiness, class.Body.String("volumeBindingMode") == "WaitForFirstConsumer"
}

// backends are the workloads that a Service selects.
func (c *cluster) backends(service kube.Ref) []model.Provider {
	var found []model.Provider
	for _, provider := range c.providers[service] {
		selector := provider.Node.Object.Body.Map("spec", "selector")
		if provider.Node.Ref != service || len(selector) == 0 {
			continue
		}
		for _, workload := range c.workloads[service.Namespace] {
			labels := workload.Object.Body.Map("spec", "template", "metadata", "labels")
			if hasLabels(labels, selector) {
				found = append(found, model.Provider{Node: workload, Ready: true})
			}
		}
	}
	return found
}

func hasLabels(labels, wanted kube.Fields) bool {
	for key := range wanted {
		if _, ok := labels[key]; !ok || labels.String(key) != wanted.String(key) {
			return false
		}
	}
	return true
}

// serverNeeds are for a Service that the API server calls, and for whatever answers behind it.
func (c *cluster) serverNeeds(
	kind model.NeedKind, failsAt model.FailurePoint, service kube.Fields, from *model.Node,
) []*model.Need {
	named := kube.Ref{Kind: "Service", Namespace: service.String("namespace"), Name: service.String("name")}
	target := c.place(named, from.App.Namespace)
	var needs []*model.Need
	for _, providers := range [][]model.Provider{c.backends(target), c.providers[target]} {
		if len(providers) > 0 {
			needs = append(needs, &model.Need{Kind: kind, FailsAt: failsAt, Target: target, Providers: providers})
		}
	}
	return needs
}
