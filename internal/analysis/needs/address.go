package needs

import (
	"net/netip"
	"slices"
	"strings"

	"github.com/syncmend/syncmend/internal/kube"
	"github.com/syncmend/syncmend/internal/model"
)

// isAddressPool knows the kinds from which a bare-metal load balancer takes its addresses.
func isAddressPool(ref kube.Ref) bool {
	switch ref.GroupKind().String() {
	case "cilium.io/CiliumLoadBalancerIPPool", "metallb.io/IPAddressPool", "metallb.io/AddressPool",
		"purelb.io/ServiceGroup", "network.kubesphere.io/Eip":
		return true
	}
	return false
}

// needAddress gives a LoadBalancer Service a need for a pool, without which it stays Progressing. The need is firm if
// the Service names the pool or an address in it. Otherwise a balancer outside the repo may serve it.
func (c *cluster) needAddress(node *model.Node) {
	isBalanced := node.Ref.Is("", "Service") && node.Object.Body.String("spec", "type") == "LoadBalancer"
	if !isBalanced || len(c.pools) == 0 {
		return
	}
	name, addresses := requestedPool(node.Object), requestedAddresses(node.Object)
	need := &model.Need{Kind: model.NeedAddress, FailsAt: model.AtReadiness}
	for _, pool := range c.pools {
		nameFits := name == "" || name == pool.Ref.Name
		addressFits := len(addresses) == 0 || poolHolds(pool.Object, addresses[0])
		if nameFits && addressFits && poolSelects(pool.Object, node) {
			need.Providers = append(need.Providers, model.Provider{Node: pool, Ready: true})
		}
	}
	if len(need.Providers) == 0 {
		return
	}
	need.Target = need.Providers[0].Node.Ref
	if name == "" && len(addresses) == 0 {
		markGuessed(need, "no load balancer outside the repo gives "+node.Ref.String()+" an address")
		need.Likely = true
	}
	node.Needs = append(node.Needs, need)
}

func requestedPool(service *model.Object) string {
	for _, key := range []string{
		"metallb.io/address-pool", "metallb.universe.tf/address-pool",
		"purelb.io/service-group", "eip.openelb.kubesphere.io/v1alpha2",
	} {
		if name := service.Annotation(key); name != "" {
			return name
		}
	}
	return ""
}

func requestedAddresses(service *model.Object) []netip.Addr {
	texts := []string{service.Body.String("spec", "loadBalancerIP")}
	for _, key := range []string{
		"lbipam.cilium.io/ips", "io.cilium/lb-ipam-ips", "metallb.io/loadBalancerIPs",
		"metallb.universe.tf/loadBalancerIPs", "purelb.io/addresses",
	} {
		texts = append(texts, service.AnnotationList(key)...)
	}
	var addresses []netip.Addr
	for _, text := range texts {
		if address, err := netip.ParseAddr(text); err == nil {
			addresses = append(addresses, address)
		}
	}
	return addresses
}

func poolHolds(pool *model.Object, address netip.Addr) bool {
	spec := pool.Body.Map("spec")
	spans := append(spec.Strings("addresses"),
		spec.String("address"), spec.String("local", "pool"), spec.String("local", "v4pool", "pool"))
	for _, block := range slices.Concat(spec.List("blocks"), spec.List("cidrs")) {
		spans = append(spans, block.String("cidr"), block.String("start"), block.String("start")+"-"+block.String("stop"))
	}
	return slices.ContainsFunc(spans, func(span string) bool { return spanHolds(span, address) })
}

// spanHolds reads a prefix, a range such as a-b, or one address.
func spanHolds(span string, address netip.Addr) bool {
	if prefix, err := netip.ParsePrefix(span); err == nil {
		return prefix.Contains(address)
	}
	from, to, isRange := strings.Cut(span, "-")
	if !isRange {
		to = from
	}
	first, firstErr := netip.ParseAddr(strings.TrimSpace(from))
	last, lastErr := netip.ParseAddr(strings.TrimSpace(to))
	return firstErr == nil && lastErr == nil && first.Compare(address) <= 0 && address.Compare(last) <= 0
}

// poolSelects reports whether a pool is open to a Service. Cilium lets a selector match its name and namespace too.
func poolSelects(pool *model.Object, service *model.Node) bool {
	spec := pool.Body.Map("spec")
	labels := kube.MergePatch(service.Object.Body.Map("metadata", "labels"), kube.Fields{
		"io.kubernetes.service.name": service.Ref.Name, "io.kubernetes.service.namespace": service.Ref.Namespace,
	})
	return !spec.Bool("disabled") && selectorMatches(spec.Map("serviceSelector"), labels)
}
