package repair_test

import (
	"strings"
	"testing"

	"github.com/syncmend/syncmend/internal/dev/worldtest"
)

func racing(policy ...string) map[string]string {
	return with(shop(object("a.example.com/v1 Widget w", "", "")),
		"apps/shop.yaml", app("shop", policy...), "apps/crds.yaml", app("crds"), "crds/a.yaml", crd("a.example.com", "Widget"))
}

func TestRetriesAreWrittenOnlyWhereTheyHelp(t *testing.T) {
	run(t, []repairCase{
		{name: "finite, and no refresh on an unknown version", files: racing(), want: "crd-order latches patch", told: []string{"+      limit: 9", "!refresh"}},
		{name: "refresh from 3.2", files: with(racing(), ".syncmend.yaml", `argocd: {version: "3.2"}`), want: "crd-order latches patch", told: []string{"refresh: true"}},
		{
			name: "a short block keeps its backoff", files: racing("retry:", "  limit: 2", "  backoff:", "    duration: 1m", "    maxDuration: 10m"),
			want: "retry-gap latches patch", told: []string{"-      limit: 2", "+      limit: 5", "!+        duration"},
		},
		{
			name:  "a sibling's block is the house style",
			files: with(racing(), "apps/crds.yaml", app("crds", "retry: {limit: 12, backoff: {duration: 30s, factor: 3, maxDuration: 4m}}")),
			want:  "crd-order latches patch", told: []string{"limit: 12", "factor: 3"},
		},
		{name: "none where they last", files: racing("retry: {limit: 20}"), want: "crd-order heals advice"},
		{name: "none within a smaller budget", files: with(racing(), ".syncmend.yaml", "retryBudget: 2m"), want: "crd-order heals advice"},
		{name: "none for manual sync", files: with(racing(), "apps/shop.yaml", strings.Replace(app("shop"), "automated: {}", "syncOptions: []", 1))},
	})
}

// pair is a repo in which shop uses a CRD of the app crds, each in the given wave or stage.
func pair(layout worldtest.Layout, shopOrder, crdsOrder int) map[string]string {
	return worldtest.Repo{Layout: layout, Gate: worldtest.HealthGate, Apps: []worldtest.App{
		{Name: "shop", Order: shopOrder, Objects: []worldtest.Object{{Kind: "Widget", Name: "w", Defines: "a.example.com"}}},
		{Name: "crds", Order: crdsOrder, Objects: []worldtest.Object{{Kind: "CustomResourceDefinition", Name: "c", Defines: "a.example.com"}}},
	}}.Files()
}

func withoutSettings(files map[string]string) map[string]string {
	delete(files, "bootstrap/argocd.yaml")
	delete(files, "argocd/settings.yaml")
	return files
}

func replacing(files map[string]string, path string, oldAndNew ...string) map[string]string {
	return with(files, path, strings.NewReplacer(oldAndNew...).Replace(files[path]))
}

func TestParentsAndChildren(t *testing.T) {
	nested := pair(worldtest.AppOfApps, 1, 0)
	nested["middle/crds.yaml"] = nested["apps/crds.yaml"]
	nested["apps/crds.yaml"] = app("middle")
	ownCRD := withoutSettings(pair(worldtest.AppOfApps, 0, 0))
	ownCRD["apps/crds.yaml"] = strings.Replace(crd("a.example.com", "Widget"), "spec:", "  annotations: {argocd.argoproj.io/sync-wave: '1'}\nspec:", 1)
	run(t, []repairCase{
		{name: "waves gate with the health check", files: pair(worldtest.AppOfApps, 1, 0)},
		{name: "but not through a parent in between", files: nested, want: "inert-wave latches patch", told: []string{"a boot played with it has no new deadlock"}},
		{name: "what the parent applies next comes in time", files: with(ownCRD, ".syncmend.yaml", "argocd: {applicationHealthCheck: none}"), want: "crd-order heals advice"},
		{
			name: "with unknown settings the patch works either way", files: withoutSettings(pair(worldtest.AppOfApps, 0, 1)),
			want: "crd-order latches patch", told: []string{"retry:", `sync-wave: "-1"`},
		},
		{
			name: "a waiting parent shows the health check", files: withoutSettings(pair(worldtest.AppOfApps, 0, 1)), want: "wave-deadlock blocks patch",
			evidence: strings.Replace(syncError("waiting for healthy state of argoproj.io/Application/shop"), `"shop"`, `"root"`, 1), told: []string{"!retry:"},
		},
	})
}

func TestRollingSync(t *testing.T) {
	const set = "bootstrap/set.yaml"
	run(t, []repairCase{
		{
			name: "with an unknown flag the patch works either way", files: withoutSettings(pair(worldtest.Rolling, 0, 1)),
			want: "stage-order latches patch", told: []string{"retry:", "+            stage: s2"},
		},
		{
			name: "nothing syncs with the flag off and no automation", want: "stage-order blocks advice", told: []string{"enable.progressive.syncs"},
			files: replacing(replacing(pair(worldtest.Rolling, 1, 0), set, "automated: {}", "syncOptions: []"), "argocd/settings.yaml", `"true"`, `"false"`),
		},
		{
			name: "a missing step goes before its first consumer", files: pair(worldtest.Rolling, 1, 7),
			want: "stage-order blocks patch", told: []string{"s7", "!+            stage:"},
		},
		{
			name:  "a step that selects by NotIn",
			files: replacing(pair(worldtest.Rolling, 1, 2), set, "operator: In, values: [s2]", "operator: NotIn, values: [s0, s1]", "operator: In, values: [s0]", "operator: NotIn, values: [s1, s2]"),
			want:  "stage-order blocks patch",
		},
	})
}
