# Monitoring, policy, delivery and the rest. The format is in docs/controllers.md.
- name: prometheus-operator
  images: [prometheus-operator]
  packages: [kube-prometheus-stack, kube-prometheus]
  groups: [monitoring.coreos.com]

- name: victoria-metrics-operator
  images: [victoriametrics/operator]
  packages: [victoria-metrics-operator, victoria-metrics-k8s-stack]
  groups: [operator.victoriametrics.com]

- name: grafana-operator
  images: [grafana-operator]
  packages: [grafana-operator]
  groups: [grafana.integreatly.org, integreatly.org]

- name: opentelemetry-operator
  images: [opentelemetry-operator]
  packages: [opentelemetry-operator, opentelemetry-product]
  groups: [opentelemetry.io]
  kinds:
    - kind: OpenTelemetryCollector
      yields:
        - {kind: Service, name: "{metadata.name}-collector"}
        - {kind: Service, name: "{metadata.name}-collector-headless"}

- name: keda
  images: [kedacore/keda]
  packages: [keda, openshift-custom-metrics-autoscaler-operator]
  groups: [keda.sh]
  kinds:
    - kind: ScaledObject
      degrades: true
      needs: [{at: spec.scaleTargetRef, group: apps, kind: "{kind|'Deployment'}", name: "{name}", late: true}]

- name: kyverno
  images: [kyverno/kyverno]
  packages: [kyverno]
  groups: [kyverno.io, policies.kyverno.io]

- name: gatekeeper
  images: [gatekeeper]
  packages: [gatekeeper, gatekeeper-operator-product]
  groups: ["*.gatekeeper.sh"]
  kinds:
    - kind: ConstraintTemplate
      clusterScoped: true
      defines: {group: constraints.gatekeeper.sh, kind: "{spec.crd.spec.names.kind}"}

- name: karpenter
  images: [karpenter/controller]
  packages: [karpenter]
  groups: [karpenter.sh, karpenter.k8s.aws]
  kinds:
    - kind: NodePool
      clusterScoped: true
      needs: [{at: spec.template.spec.nodeClassRef, group: karpenter.k8s.aws, kind: "{kind}", name: "{name}"}]
    - kind: EC2NodeClass
      clusterScoped: true

- name: crossplane
  images: [crossplane/crossplane]
  packages: [crossplane, universal-crossplane]
  groups: [pkg.crossplane.io, apiextensions.crossplane.io]
  registersCRDs: true
  kinds:
    - kind: CompositeResourceDefinition
      clusterScoped: true
      defines: {group: "{spec.group}", kind: "{spec.names.kind}"}
    - {kind: Provider, clusterScoped: true}
    - {kind: Function, clusterScoped: true}
    - {kind: Configuration, clusterScoped: true}
    - {kind: Composition, clusterScoped: true}

- name: crossplane-provider-kubernetes
  packages: [provider-kubernetes]
  groups: [kubernetes.crossplane.io, kubernetes.m.crossplane.io]

- name: crossplane-provider-helm
  packages: [provider-helm]
  groups: [helm.crossplane.io, helm.m.crossplane.io]

- name: system-upgrade-controller
  images: [system-upgrade-controller]
  packages: [system-upgrade-controller]
  groups: [upgrade.cattle.io]
  registersCRDs: true

- name: argo-rollouts
  images: [argo-rollouts]
  packages: [argo-rollouts]
  groups: [argoproj.io]
  onlyListedKinds: true
  kinds: [{kind: Rollout}, {kind: AnalysisTemplate}, {kind: Experiment}, {kind: ClusterAnalysisTemplate, clusterScoped: true}]

- name: argo-workflows
  images: [workflow-controller]
  packages: [argo-workflows]
  groups: [argoproj.io]
  onlyListedKinds: true
  kinds: [{kind: Workflow}, {kind: WorkflowTemplate}, {kind: CronWorkflow}, {kind: ClusterWorkflowTemplate, clusterScoped: true}]

- name: keycloak-operator
  images: [keycloak-operator]
  packages: [keycloak-operator, rhbk-operator]
  groups: [k8s.keycloak.org]
  kinds:
    - kind: Keycloak
      needs:
        - {at: "spec.db.*Secret", kind: Secret, name: "{name}"}
        - {kind: Secret, name: "{spec.http.tlsSecret}"}
      yields: [{kind: Service, name: "{metadata.name}-service"}]

- name: tekton
  packages: [openshift-pipelines-operator-rh, tektoncd-operator]
  groups: [operator.tekton.dev]

- name: actions-runner-controller
  images: [gha-runner-scale-set-controller]
  packages: [gha-runner-scale-set-controller]
  groups: [actions.github.com]
