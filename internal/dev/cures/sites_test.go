package cures

import (
	"maps"
	"slices"
	"strings"
	"testing"
)

// site is a repo that comes to a shape's manifest in its own way, and the one file in which it must be cured.
type site struct {
	name  string
	shape shape
	repo  files
	file  string
}

func (s shape) withChanges(pattern string) shape {
	s.changes = pattern
	return s
}

func with(repo, more files) files {
	repo = maps.Clone(repo)
	maps.Copy(repo, more)
	return repo
}

// chartOf is a chart whose template has an action in place of one text of the shape's manifest.
func chartOf(s shape, text, action, values string) files {
	return with(chartWith(s, strings.Replace(s.manifest, text, action, 1)), files{valuesFile: values})
}

const (
	valuesFile   = "shop/values.yaml"
	templateFile = "shop/templates/main.yaml"
)

func helmSites() []site {
	respelt, dropped, defaults := respeltDuration(), droppedValue(), addedDefaults()
	keep := chartOf(respelt, "72h", "{{ .Values.keep | quote }}", "keep: 72h\n")
	parameter := app(inFolder+"    helm: {parameters: [{name: keep, value: 72h}]}\n", respelt.policy())
	_, backends, _ := strings.Cut(defaults.manifest, "backendRefs:\n")
	onlyIf := func(value string) string {
		return `\+ +\{\{- if .Values.` + value + ` \}\}\n( [^\n]*\n)+\+ +\{\{- end \}\}`
	}
	noPeers := shape{manifest: custom("Cache", "  size: 1\n  peers: []\n"), stored: []string{"  peers: []\n", ""}}
	child := shape{manifest: childApp("    directory:\n      recurse: false\n", ""), unseen: true}
	const (
		backendValues = "backends: [{name: blue}, {name: green, weight: 5}]\n"
		eachBackend   = "        {{- range .Values.backends }}\n        - name: {{ .name }}\n          port: 80\n"
		end           = "        {{- end }}\n"
	)
	return []site{
		{"a value", respelt, keep, valuesFile},
		{"a parameter", respelt, with(keep, files{"shop.yaml": parameter}), "shop.yaml"},
		{
			"a default", respelt.withChanges(`default "72h0m0s" \}\}`),
			chartOf(respelt, "72h", `{{ .Values.keep | default "72h" }}`, "keep: ''\n"), templateFile,
		},
		{
			"a number with a unit", respelt.withChanges(dryRunDiff),
			chartOf(respelt, "72h", "{{ .Values.hours }}h", "hours: 72\n"), "shop.yaml",
		},
		{
			"a setting that happens to be off", dropped.withChanges(onlyIf("paused")),
			chartOf(dropped, "false", "{{ .Values.paused }}", "paused: false\n"), templateFile,
		},
		{
			"a list that happens to be empty", noPeers.withChanges(onlyIf("peers")),
			chartOf(noPeers, " []", "\n    {{- toYaml .Values.peers | nindent 4 }}", "peers: []\n"), templateFile,
		},
		{
			"a child's setting that happens to be off", child.withChanges(onlyIf("deep")),
			chartOf(child, "false", "{{ .Values.deep | default false }}", ""), templateFile,
		},
		{
			"a named template", respelt,
			with(chartOf(respelt, "  keepFor: 72h", `  {{- include "keep" . | nindent 2 }}`, ""), files{
				"shop/templates/_keep.tpl": "{{- define \"keep\" -}}\nkeepFor: 72h\n{{- end }}\n",
			}), "shop/templates/_keep.tpl",
		},
		{
			"a loop with an optional key", defaults.withChanges(dryRunDiff),
			chartOf(defaults, backends, eachBackend+
				"          {{- with .weight }}\n          weight: {{ . }}\n          {{- end }}\n"+end, backendValues), "shop.yaml",
		},
		{
			"a loop with an empty key", defaults.withChanges(dryRunDiff),
			chartOf(defaults, backends, eachBackend+"          weight: {{ .weight }}\n"+end, backendValues), "shop.yaml",
		},
	}
}

func otherSites() []site {
	respelt, dropped, scaled, defaults := respeltDuration(), droppedValue(), scaledReplicas(), addedDefaults()
	overlay := func(s shape, base, kustomization string) files {
		return files{
			"shop.yaml": app(inFolder, s.policy()), "base/kustomization.yaml": "resources: [main.yaml]\n",
			"base/main.yaml": base, "shop/kustomization.yaml": "resources: [../base]\n" + kustomization,
		}
	}
	hourly := strings.Replace(respelt.manifest, "72h", "1h0m0s", 1)
	const (
		patchFile = "patches:\n  - path: patch.yaml\n"
		operation = "patches:\n  - target: {kind: Schedule}\n    patch: |\n      - "
	)
	unprefixed := strings.Replace(scaled.manifest, "name: main", "name: in", 1)
	remote := func(s shape, more string) files {
		source := "  source: {repoURL: https://charts.example.com, chart: shop, targetRevision: 1.0.0}\n"
		return files{"shop.yaml": strings.Replace(app(source, s.policy()), "spec:", more+"spec:", 1)}
	}
	onServer := scaled.but("", func(s *shape) { s.serverSide = true })
	claims := shape{
		manifest: workload("StatefulSet", claimTemplate), serverSide: true, says: `volumeClaimTemplates`,
		stored:  []string{"- metadata:", "- apiVersion: v1\n      kind: PersistentVolumeClaim\n      metadata:"},
		changes: dryRunDiff,
	}
	compareOptions := func(options string) string {
		return "  annotations:\n    argocd.argoproj.io/compare-options: " + options + "\n"
	}
	return []site{
		{"a patch file", respelt,
			with(overlay(respelt, hourly, patchFile), files{"shop/patch.yaml": respelt.manifest}), "shop/patch.yaml"},
		{"a JSON patch", respelt,
			overlay(respelt, hourly, operation+"{op: replace, path: /spec/keepFor, value: 72h}\n"), "shop/kustomization.yaml"},
		{"a patch that adds what is dropped", dropped,
			with(overlay(dropped, custom("Schedule", "  cron: 0 2 * * *\n"), patchFile),
				files{"shop/patch.yaml": dropped.manifest}), "shop/patch.yaml"},
		{"a name prefix", scaled, overlay(scaled, unprefixed, "namePrefix: ma\n"), "shop.yaml"},
		{"replicas of a kustomization", scaled,
			overlay(scaled, strings.Replace(scaled.manifest, "  replicas: 1\n", "", 1), "replicas: [{name: main, count: 1}]\n"),
			"shop.yaml"},
		{"a remote chart under server-side apply", onServer, remote(onServer, ""), "shop.yaml"},
		{"a remote chart's claim template", claims, remote(claims, ""), "shop.yaml"},
		{"other compare options", defaults.withChanges(`IncludeMutationWebhook=true,ServerSideDiff=true`),
			remote(defaults, compareOptions("IncludeMutationWebhook=true")), "shop.yaml"},
		{"a dry run, which an autoscaler outlasts", scaled, remote(scaled, compareOptions("ServerSideDiff=true")), "shop.yaml"},
	}
}

func TestAValueIsCuredWhereItIsSet(t *testing.T) {
	for _, s := range slices.Concat(helmSites(), otherSites()) {
		t.Run(s.name, func(t *testing.T) {
			t.Parallel()
			f := firstFinding(t, s.repo, evidenceOf(t, s.shape))
			s.shape.check(t, f)
			if got := editedFiles(f); !slices.Equal(got, []string{s.file}) {
				t.Errorf("the patch edits %q, want %s", got, s.file)
			}
		})
	}
}
