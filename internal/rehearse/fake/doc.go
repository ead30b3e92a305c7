// Package fake plays the parts that a bare control plane lacks: the kubelet, volume binding, load balancers,
// autoscalers, operators and the servers behind webhooks.
//
// In go a client and a [Config]. Out come writes to the cluster: a Pod turns ready once all that it mounts or reads
// exists, a claim binds, an operator whose Pod runs makes its Secrets. No container ever runs.
//
// The fakes share the boot model's beliefs about Pods and operators, so a rehearsal doesn't test those.
package fake
