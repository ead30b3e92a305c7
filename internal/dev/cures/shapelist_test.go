package cures

import "strings"

const (
	// credential is a Secret's value, which no report may hold.
	credential  = "aHVudGVyMmh1bnRlcjI="
	certificate = "LS0tLS1CRUdJTiBDRVJUSUZJQ0FURS0tLS0tCg=="
	scaleFields = "{f:spec: {f:replicas: {}}}"

	route = `apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata:
  name: main
spec:
  rules:
    - matches: [{path: {type: Exact, value: /cart}}]
      backendRefs:
        - name: blue
          port: 80
        - name: green
          port: 80
          weight: 5
`
	scaledObject = "{apiVersion: keda.sh/v1alpha1, kind: ScaledObject, metadata: {name: main}, " +
		"spec: {scaleTargetRef: {name: main}}}"
	ignoresReplicas = "  ignoreDifferences:\n    - group: apps\n      kind: Deployment\n      "
)

func addedDefaults() shape {
	const service = "\n          group: ''\n          kind: Service"
	return shape{
		name: "defaults", manifest: route, serverSide: true,
		stored: []string{"name: blue", "name: blue\n          weight: 1" + service, "name: green", "name: green" + service},
		says:   `backendRefs\[0\].weight: 1`, changes: `\+[^\n]*(weight|value): 1\n`,
	}
}

func respeltDuration() shape {
	return shape{
		name: "respelt", manifest: custom("Schedule", "  cron: 0 2 * * *\n  keepFor: 72h\n"),
		stored: []string{"72h", "72h0m0s"}, says: `"72h" as "72h0m0s"`, changes: `\+[^\n]*72h0m0s`,
	}
}

func scaledReplicas() shape {
	return shape{
		name: "scaled", manifest: workload("Deployment", ""), stored: []string{"replicas: 1", "replicas: 3"},
		writer: "kube-controller-manager", owned: scaleFields, beside: autoscaler,
		says: `HorizontalPodAutoscaler main sets spec.replicas`, changes: `\+[^\n]*name: main.*/spec/replicas`,
	}
}

func injectedBundle() shape {
	return shape{
		name: "injected", stored: []string{"Cg==", certificate}, writer: "cert-manager-cainjector",
		manifest: strings.Replace(webhookWithPlaceholder, " {name: injected}", "\n  name: main", 1),
		owned:    `{f:webhooks: {'k:{"name":"check.example.com"}': {f:clientConfig: {f:caBundle: {}}}}}`,
		says:     `cert-manager-cainjector sets webhooks\[0\].clientConfig.caBundle`,
		changes:  `select\(.name == .?"check.example.com.?"\) \| .clientConfig.caBundle`,
	}
}

func droppedValue() shape {
	return shape{
		name: "dropped", manifest: custom("Schedule", "  cron: 0 2 * * *\n  paused: false\n"),
		stored: []string{"  paused: false\n", ""},
		says:   `doesn't store spec.paused: false`, changes: `- +paused: false|op: remove`,
	}
}

func oneOfEachRow() []shape {
	return []shape{addedDefaults(), droppedValue(), respeltDuration(), scaledReplicas(), injectedBundle()}
}

// but returns a shape under another name, changed in some way.
func (s shape) but(name string, change func(*shape)) shape {
	s.name = name
	change(&s)
	return s
}

// respelling is a custom resource with one value that the cluster stores otherwise.
func respelling(name, written, stored, changes string) shape {
	return shape{
		name: name, manifest: custom("Cache", "  size: "+written+"\n"),
		stored: []string{"size: " + written, "size: " + stored}, says: `spec.size`, changes: changes,
	}
}

// absentFromPod is a Deployment whose pod has a setting in Git that it lacks on the cluster.
func absentFromPod(name, setting, says, changes string) shape {
	line := "      " + setting + "\n"
	return shape{
		name: name, manifest: workload("Deployment", line), stored: []string{line, ""}, says: says, changes: changes,
	}
}

func zeroValuesOfBuiltInKinds() []shape {
	const hardened = ", securityContext: {allowPrivilegeEscalation: false}"
	container := shape{
		name: "pointer-in-a-list", manifest: strings.Replace(workload("Deployment", ""), "main:1", "main:1"+hardened, 1),
		stored: []string{"allowPrivilegeEscalation: false", ""}, says: `allowPrivilegeEscalation differs.*feature gate`,
	}
	return []shape{
		absentFromPod("omitted-when-false", "hostNetwork: false", `doesn't store`, `- +hostNetwork: false`),
		absentFromPod("omitted-when-empty", "tolerations: []", `doesn't store`, `- +tolerations`),
		absentFromPod("pointer-to-false", "automountServiceAccountToken: false", `Token differs`, ""),
		absentFromPod("pointer-to-zero", "terminationGracePeriodSeconds: 0", `Seconds differs`, ""),
		absentFromPod("empty-value-of-a-map", `nodeSelector: {edge: ""}`, `nodeSelector differs`, ""),
		absentFromPod("false-in-the-wrong-place", "allowPrivilegeEscalation: false", `allowPrivilegeEscalation`, ""),
		container,
		container.but("pointer-with-its-parent", func(s *shape) {
			s.stored = []string{hardened, ""}
			s.says = `securityContext differs`
		}),
	}
}

func otherCures() []shape {
	limited := strings.Replace(workload("Deployment", ""), "main:1}", "main:1, resources: {limits: {cpu: 1000m}}}", 1)
	return []shape{
		respelling("millicores", "1000m", `"1"`, `\+  size: "1"`),
		respelling("fraction", "0.5", "500m", `\+  size: 500m`),
		respelling("mebibytes", "2048Mi", "2Gi", `\+  size: 2Gi`),
		respelling("number-as-text", "2", `"2"`, `\+  size: "2"`),
		respelling("minutes", "90m", "1h30m0s", `\+  size: 1h30m0s`),
		respelling("letter-case", "large", "LARGE", `\+  size: LARGE`),
		respelling("sorted-list", "[b, a]", "[a, b]", dryRunDiff),
		{
			name: "quantity-of-a-built-in-kind", manifest: limited, stored: []string{"1000m", `"1"`},
			says: `cpu: "1000m" as "1"`, changes: `cpu: "1"`,
		},
		{
			name: "empty-list", manifest: custom("Cache", "  size: 1\n  peers: []\n"), stored: []string{"  peers: []\n", ""},
			says: `doesn't store spec.peers`, changes: `-  peers: \[\]`,
		},
		{
			name: "pruned-on-creation", manifest: custom("Cache", "  size: 1\n  tier: gold\n"), manual: true,
			stored: []string{"  tier: gold\n", "", "name: main", "name: main\n  generation: 1"},
			says:   `doesn't store spec.tier`, changes: `-  tier: gold`,
		},
		{
			name: "child-with-empty-settings", manifest: childApp("    directory: {jsonnet: {}}\n", "  syncPolicy: {}\n"),
			unseen: true, says: `spec.source.directory`, changes: `-    directory.*-  syncPolicy`,
		},
		{
			name: "child-beside-other-settings", manifest: childApp("    directory: {recurse: false, exclude: a}\n", ""),
			stored: []string{"recurse: false, ", ""}, says: `recurse`, changes: `\+    directory: \{exclude: a\}`,
		},
		{
			name: "conversion-webhook", stored: []string{"Cg==", certificate}, says: `conversion.webhook`,
			manifest: crd("Widget", "  conversion: {webhook: {clientConfig: {caBundle: Cg==}}}\n", "{}"),
			changes:  `/spec/conversion/webhook/clientConfig/caBundle`,
		},
		scaledReplicas().but("rollout", func(s *shape) {
			asRollout := strings.NewReplacer("apps/v1", "argoproj.io/v1alpha1", "Deployment", "Rollout")
			s.manifest = asRollout.Replace(s.manifest)
			s.beside = asRollout.Replace(s.beside)
			s.changes = `group: argoproj.io.*kind: Rollout`
		}),
		addedDefaults().but("known-defaults-without-self-heal", func(s *shape) { s.manual = true }),
		addedDefaults().but("known-defaults-unseen", func(s *shape) {
			s.unseen = true
			s.changes = dryRunDiff
		}),
		scaledReplicas().but("keda-at-zero", func(s *shape) {
			s.beside = scaledObject
			s.stored = []string{"replicas: 1", "replicas: 0"}
			s.says = `ScaledObject main sets spec.replicas \(1 in Git, 0 live\)`
		}),
		scaledReplicas().but("scaled-without-managers", func(s *shape) { s.writer = "" }),
		scaledReplicas().but("scaled-under-server-side-apply", func(s *shape) { s.serverSide = true }),
		scaledReplicas().but("autoscaler-unseen", func(s *shape) {
			s.beside = ""
			s.says = `kube-controller-manager sets spec.replicas`
		}),
		injectedBundle().but("injected-without-managers", func(s *shape) {
			s.writer = ""
			s.says = `a CA injector sets`
		}),
		injectedBundle().but("empty-placeholder", func(s *shape) {
			s.manifest = strings.Replace(s.manifest, "Cg==", `""`, 1)
			s.stored = []string{`""`, certificate}
		}),
		{
			name: "secret-filled-by-a-controller", stored: []string{"Cg==", credential},
			manifest: "apiVersion: v1\nkind: Secret\nmetadata:\n  name: main\ndata:\n  tls.key: Cg==\n",
			writer:   "cert-rotator", owned: "{f:data: {f:tls.key: {}}}",
			says: `cert-rotator sets data.tls.key\n`, changes: `/data/tls.key`,
		},
	}
}

// rulesInForce each give an object two differences, and hide the replicas in another way.
func rulesInForce() []shape {
	both := scaledReplicas().but("", func(s *shape) {
		s.manifest = strings.Replace(s.manifest, "replicas: 1", "replicas: 1\n  minReadySeconds: 5", 1)
		s.stored = append(s.stored, "minReadySeconds: 5", "minReadySeconds: 9")
		s.says = `^Deployment main stays OutOfSync: spec.minReadySeconds differs \(5 in Git, 9 live\)\n`
		s.changes = ""
	})
	inApp := func(rule string) func(*shape) { return func(s *shape) { s.more = ignoresReplicas + rule + "\n" } }
	inSettings := func(data string) func(*shape) {
		return func(s *shape) {
			s.beside += "---\n{apiVersion: v1, kind: ConfigMap, metadata: {name: argocd-cm}, data: {" + data + "}}"
		}
	}
	return []shape{
		both.but("json-pointer", inApp("jsonPointers: [/spec/replicas]")),
		both.but("jq-path", inApp("jqPathExpressions: [.spec.replicas]")),
		both.but("manager", inApp("managedFieldsManagers: [kube-controller-manager]")),
		both.but("settings-for-the-kind",
			inSettings(`resource.customizations.ignoreDifferences.apps_Deployment: "jsonPointers: [/spec/replicas]"`)),
		both.but("settings-for-all",
			inSettings(`resource.customizations.ignoreDifferences.all: "managedFieldsManagers: [kube-controller-manager]"`)),
		scaledReplicas().but("rule-for-another-object", inApp("name: other\n      jsonPointers: [/spec/replicas]")),
		scaledReplicas().but("rule-without-its-group", func(s *shape) {
			s.more = "  ignoreDifferences:\n    - {kind: Deployment, jsonPointers: [/spec/replicas]}\n"
		}),
	}
}

func choicesOfAPerson() []shape {
	unpatched := func(s shape, name, says string, change func(*shape)) shape {
		s.says = says
		s.changes = ""
		return s.but(name, change)
	}
	scaled := scaledReplicas()
	child := childApp("", "  syncPolicy:\n    automated: {prune: false}\n")
	return []shape{
		unpatched(scaled, "scaled-by-hand", `by hand`, func(s *shape) { s.writer = "kubectl" }),
		unpatched(scaled, "switched-off", `spec.replicas differs`, func(s *shape) {
			s.writer = ""
			s.stored = []string{"replicas: 1", "replicas: 0"}
		}),
		unpatched(scaled, "autoscaler-of-another", `spec.replicas differs`, func(s *shape) {
			s.writer = ""
			s.beside = strings.Replace(autoscaler, "Deployment", "StatefulSet", 1)
		}),
		unpatched(scaled, "second-deployer", `Decide which`, func(s *shape) {
			s.writer = "kustomize-controller"
			s.beside = ""
		}),
		unpatched(scaled, "respect-turned-off", `RespectIgnoreDifferences=false`, func(s *shape) {
			s.more = "      - RespectIgnoreDifferences=false\n"
		}),
		unpatched(scaled, "image", `would hide every later release`, func(s *shape) {
			s.stored = []string{"main:1", "main:2"}
			s.writer = "image-controller"
			s.owned = `{f:spec: {f:template: {f:spec: {f:containers: {'k:{"name":"main"}': {f:image: {}}}}}}}`
		}),
		unpatched(injectedBundle(), "another-real-bundle", `Nothing shows who`, func(s *shape) {
			s.writer = ""
			s.manifest = strings.Replace(s.manifest, "Cg==", "LS0tLS1CRUdJTiBYLS0tLS0K", 1)
			s.stored = []string{"LS0tLS1CRUdJTiBYLS0tLS0K", certificate}
		}),
		respelling("another-value", "72h", "24h0m0s", ""),
		respelling("another-version", `"1.10"`, `"1.1"`, ""),
		{name: "text-of-a-config-map", manifest: strings.Replace(settings, "settings", "main", 1),
			stored: []string{"fast", "FAST"}, says: `data.mode differs`},
		{
			name: "misspelt-field", manifest: custom("Cache", "  replcias: 3\n"),
			stored: []string{"replcias: 3", "replicas: 1"}, says: `If spec.replicas was meant`,
		},
		{
			name: "perhaps-removed-by-hand", manifest: custom("Cache", "  size: 1\n  tier: gold\n"), manual: true,
			stored: []string{"  tier: gold\n", ""}, says: `spec.tier differs`,
		},
		{
			name: "prune", manifest: child,
			stored: []string{"prune: false", ""}, says: `prune.*whether objects are deleted`,
		},
		{
			name: "automated-sync-turned-off", manifest: childApp("", "  syncPolicy: {automated: {}}\n"),
			stored: []string{"  syncPolicy: {automated: {}}\n", ""}, says: `spec.syncPolicy differs`,
		},
		{
			name: "empty-map-perhaps-removed-by-hand", manifest: custom("Issuer", "  size: 1\n  selfSigned: {}\n"),
			manual: true, stored: []string{"  selfSigned: {}\n", ""}, says: `spec.selfSigned differs`,
		},
		{
			name: "credential", stored: []string{"value: old", "value: " + credential}, says: `A credential may differ`,
			manifest: strings.Replace(workload("Deployment", ""), "1}]", "1, env: [{name: TOKEN, value: old}]}]", 1),
		},
	}
}

func childApp(tool, policy string) string {
	source := "  source:\n    repoURL: https://example.com/child.git\n    path: child\n" + tool
	return strings.Replace(app(source, policy), "name: shop", "name: child", 1)
}

func refusedShapes() []shape {
	const immutable = ": Invalid value: {}: field is immutable"
	web := workload("Deployment", "")
	return []shape{
		{
			name: "edited-job", manifest: strings.Replace(seedJob, "name: seed", "name: main", 1),
			stored: []string{"seed:1", "seed:0"}, refusal: `Job.batch "main" is invalid: spec.template` + immutable,
			says: `was edited`, changes: `hook: .?Sync`,
		},
		{
			name: "selector", manifest: strings.ReplaceAll(web, "{app: main}", "{app: main, tier: web}"),
			stored: []string{", tier: web", ""}, refusal: `Deployment.apps "main" is invalid: spec.selector` + immutable,
			says: `spec.selector`, changes: `- +selector|op: remove`,
		},
		{
			name: "claim", manifest: strings.Replace(boundClaim, "name: data", "name: main", 1),
			stored:  []string{"fast", "slow\n  volumeName: pv-1"},
			refusal: `PersistentVolumeClaim "main" is invalid: spec: Forbidden: spec is immutable after creation`,
			says:    `storageClassName`, changes: `\+ +storageClassName: slow`,
		},
		{
			name: "removed-api", manifest: oldBudget, unseen: true,
			refusal: `The Kubernetes API could not find version "v1beta1" of policy/PodDisruptionBudget for requested ` +
				`resource shop/main. Version "v1" of policy/PodDisruptionBudget is installed on the destination cluster.`,
			says: `v1beta1`, changes: `\+[^\n]*policy/v1\n`,
		},
		{
			name: "unquoted", manifest: strings.Replace(web, "1}]", "1, env: [{name: PORT, value: 8080}]}]", 1),
			unseen: true, refusal: `"" is invalid: patch: Invalid value: "": cannot convert int64 to string`,
			says: `PORT`, changes: `\+[^\n]*"8080"`,
		},
	}
}
