# Controllers that deliver Secrets. The format is in docs/controllers.md.
- name: sealed-secrets
  images: [sealed-secrets-controller, sealed-secrets]
  packages: [sealed-secrets, sealed-secrets-operator-helm]
  groups: [bitnami.com]
  yieldsSecrets: true
  kinds:
    - kind: SealedSecret
      yields: [{kind: Secret, name: "{metadata.name}"}]

- name: external-secrets
  images: [external-secrets]
  packages: [external-secrets, external-secrets-operator, openshift-external-secrets-operator]
  groups: [external-secrets.io, generators.external-secrets.io]
  yieldsSecrets: true
  kinds:
    - kind: ExternalSecret
      degrades: true
      needs:
        - {at: spec.secretStoreRef, group: external-secrets.io, kind: "{kind|'SecretStore'}", name: "{name}"}
        - {at: "spec.**.storeRef", group: external-secrets.io, kind: "{kind|'SecretStore'}", name: "{name}"}
        - {at: "spec.**.generatorRef", group: generators.external-secrets.io, kind: "{kind}", name: "{name}"}
        - {at: "spec.target.template.templateFrom[].configMap", kind: ConfigMap, name: "{name}"}
      yields: [{kind: Secret, name: "{spec.target.name|metadata.name}"}]
    - kind: ClusterExternalSecret
      clusterScoped: true
      degrades: true
      yields:
        - at: "spec.namespaces[]"
          kind: Secret
          name: "{.spec.externalSecretSpec.target.name|.spec.externalSecretName|.metadata.name}"
          namespace: "{}"
    - kind: SecretStore
      degrades: true
      needs: &credentials
        - {at: "spec.provider.**.*", kind: Secret, name: "{name}", namespace: "{namespace}", onlyIf: "{key}", unless: "{type}"}
        - {at: "spec.provider.**.serviceAccountRef", kind: ServiceAccount, name: "{name}", namespace: "{namespace}"}
        - at: spec.provider.kubernetes.auth.serviceAccount
          kind: ServiceAccount
          name: "{name}"
          namespace: "{namespace}"
          readsSecretsIn: "{.spec.provider.kubernetes.remoteNamespace|'default'}"
    - kind: ClusterSecretStore
      clusterScoped: true
      degrades: true
      needs: *credentials
    - kind: PushSecret
      degrades: true
      needs:
        - {at: "spec.secretStoreRefs[]", group: external-secrets.io, kind: "{kind|'SecretStore'}", name: "{name}"}
        - {kind: Secret, name: "{spec.selector.secret.name}"}

- name: sops-secrets-operator
  images: [sops-secrets-operator]
  packages: [sops-secrets-operator]
  groups: [isindir.github.com]
  yieldsSecrets: true
  kinds:
    - kind: SopsSecret
      yields: [{at: "spec.secretTemplates[]", kind: Secret, name: "{name}"}]

- name: sops-operator
  images: [sops-operator]
  packages: [sops-operator]
  groups: [addons.projectcapsule.dev]
  yieldsSecrets: true
  onlyListedKinds: true
  kinds:
    - kind: SopsSecret
      yields: [{at: "spec.secrets[]", kind: Secret, name: "{name}"}]
    - kind: GlobalSopsSecret
      clusterScoped: true
      yields: [{at: "spec.secrets[]", kind: Secret, name: "{name}", namespace: "{namespace}"}]
    - kind: SopsProvider
      clusterScoped: true

- name: onepassword-operator
  images: [onepassword-operator]
  packages: [connect]
  groups: [onepassword.com]
  yieldsSecrets: true
  kinds:
    - kind: OnePasswordItem
      yields: [{kind: Secret, name: "{metadata.name}"}]

- name: vault-secrets-operator
  images: [hashicorp/vault-secrets-operator]
  packages: [vault-secrets-operator]
  groups: [secrets.hashicorp.com]
  yieldsSecrets: true
  kinds:
    - kind: "*Secret"
      needs: [{group: secrets.hashicorp.com, kind: VaultAuth, name: "{spec.vaultAuthRef}"}]
      yields: [{kind: Secret, name: "{spec.destination.name}"}]

- name: infisical
  images: [infisical/kubernetes-operator]
  groups: [secrets.infisical.com]
  yieldsSecrets: true
  kinds:
    - kind: InfisicalSecret
      yields:
        - {at: spec.managedSecretReference, kind: Secret, name: "{secretName}", namespace: "{secretNamespace}"}
        - {at: "spec.managedKubeSecretReferences[]", kind: Secret, name: "{secretName}", namespace: "{secretNamespace}"}

- name: secrets-store-csi-driver
  packages: [secrets-store-csi-driver]
  groups: [secrets-store.csi.x-k8s.io]
  yieldsSecrets: true
  kinds:
    - kind: SecretProviderClass
      yields: [{at: "spec.secretObjects[]", kind: Secret, name: "{secretName}"}]

- name: cert-manager
  images: [cert-manager-controller]
  packages: [cert-manager, openshift-cert-manager-operator]
  groups: [cert-manager.io, acme.cert-manager.io]
  kinds:
    - kind: Certificate
      needs: [{at: spec.issuerRef, group: "{group|'cert-manager.io'}", kind: "{kind|'Issuer'}", name: "{name}"}]
      yields: [{kind: Secret, name: "{spec.secretName}"}]
    - kind: Issuer
      degrades: true
      needs:
        - {kind: Secret, name: "{spec.ca.secretName}"}
        - {kind: Secret, name: "{spec.acme.externalAccountBinding.keySecretRef.name}"}
        - {at: "spec.vault.auth.**.*ecretRef", kind: Secret, name: "{name}"}
        - {at: "spec.acme.solvers[].**.*SecretRef", kind: Secret, name: "{name}", late: true}
    - kind: ClusterIssuer
      clusterScoped: true
      degrades: true
      needs:
        - {kind: Secret, name: "{spec.ca.secretName}", namespace: "*"}
        - {kind: Secret, name: "{spec.acme.externalAccountBinding.keySecretRef.name}", namespace: "*"}
        - {at: "spec.vault.auth.**.*ecretRef", kind: Secret, name: "{name}", namespace: "*"}
        - {at: "spec.acme.solvers[].**.*SecretRef", kind: Secret, name: "{name}", namespace: "*", late: true}

- name: trust-manager
  images: [trust-manager]
  packages: [trust-manager]
  groups: [trust.cert-manager.io]
  kinds: [{kind: Bundle, clusterScoped: true}]
