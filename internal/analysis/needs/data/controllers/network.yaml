# Networking. The format is in docs/controllers.md.
- name: gateway-api
  groups: [gateway.networking.k8s.io]
  kinds:
    - kind: GatewayClass
      clusterScoped: true
    - kind: Gateway
      degrades: true
      needs:
        - {group: gateway.networking.k8s.io, kind: GatewayClass, name: "{spec.gatewayClassName}"}
        - {at: "spec.listeners[].tls.certificateRefs[]", kind: "{kind|'Secret'}", name: "{name}", namespace: "{namespace}"}
    - kind: "*Route"
      degrades: true
      needs:
        - {at: "spec.parentRefs[]", group: gateway.networking.k8s.io, kind: "{kind|'Gateway'}", name: "{name}", namespace: "{namespace}"}
        - {at: "spec.rules[].backendRefs[]", group: "{group}", kind: "{kind|'Service'}", name: "{name}", namespace: "{namespace}"}

- name: cilium
  images: ["cilium-operator*", "cilium/operator*"]
  packages: [cilium]
  groups: [cilium.io]
  networkAgents: [cilium]
  registersCRDs: true
  kinds:
    - {kind: CiliumLoadBalancerIPPool, clusterScoped: true}
    - {kind: CiliumL2AnnouncementPolicy, clusterScoped: true}
    - {kind: CiliumEgressGatewayPolicy, clusterScoped: true}
    - {kind: CiliumCIDRGroup, clusterScoped: true}
    - {kind: CiliumBGPClusterConfig, clusterScoped: true}
    - {kind: CiliumBGPPeerConfig, clusterScoped: true}
    - {kind: CiliumBGPAdvertisement, clusterScoped: true}
    - {kind: CiliumBGPPeeringPolicy, clusterScoped: true}

- name: tigera-operator
  images: [tigera/operator]
  packages: [tigera-operator]
  groups: [operator.tigera.io, crd.projectcalico.org, projectcalico.org]

- name: metallb
  images: [metallb/controller, metallb-controller]
  packages: [metallb, metallb-operator]
  groups: [metallb.io]

- name: traefik
  images: [traefik]
  packages: [traefik]
  groups: [traefik.io, traefik.containo.us]

- name: istio
  images: [istiod, istio/pilot]
  packages: [istiod, servicemeshoperator, servicemeshoperator3, sailoperator]
  groups: [networking.istio.io, security.istio.io, telemetry.istio.io, extensions.istio.io]

- name: envoy-gateway
  images: [envoyproxy/gateway]
  packages: [gateway-helm]
  groups: [gateway.envoyproxy.io]

- name: tailscale-operator
  images: [tailscale/k8s-operator]
  packages: [tailscale-operator]
  groups: [tailscale.com]

- name: nmstate
  packages: [kubernetes-nmstate-operator]
  groups: [nmstate.io]
