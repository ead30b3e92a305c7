package engine_test

import (
	"strings"
	"testing"

	"github.com/syncmend/syncmend/internal/dev/testtool"
	"github.com/syncmend/syncmend/internal/engine"
)

// scanShop scans one app, which has these fields besides, and one manifest.
func scanShop(t *testing.T, appFields, manifest string, opts engine.Options) *engine.Result {
	t.Helper()
	opts.Dir = testtool.WriteTree(t, map[string]string{"app.yaml": shopApp + appFields, "shop/object.yaml": manifest})
	opts.RepoURLs = []string{"https://github.com/example/gitops.git"}
	opts.Offline = true
	result, err := engine.Scan(t.Context(), opts)
	testtool.Must(t, err)
	return result
}

func TestAChangeOfAnImmutableFieldFailsAgainstTheBase(t *testing.T) {
	object := func(apiVersion, kind, rest string) string {
		return "apiVersion: " + apiVersion + "\nkind: " + kind + "\nmetadata: {name: web}\n" + rest
	}
	var (
		deployment = object("apps/v1", "Deployment", "spec: {replicas: 1, selector: {matchLabels: {app: web}}}")
		database   = object("apps/v1", "StatefulSet", "spec: {volumeClaimTemplates: [{spec: {resources: {requests: {storage: 1Gi}}}}]}")
		job        = object("batch/v1", "Job", "spec: {template: {spec: {containers: [{name: a, image: v1.0}]}}}")
		claim      = object("v1", "PersistentVolumeClaim", "spec: {storageClassName: slow}")
		service    = object("v1", "Service", "spec: {type: ClusterIP}")
		secret     = object("v1", "Secret", "immutable: true\nstringData: {password: hunter2}")
		hook       = strings.Replace(job, "web}", "web, annotations: {argocd.argoproj.io/hook: Sync}}", 1)
	)
	const ignored = "  syncPolicy: {syncOptions: [RespectIgnoreDifferences=true]}\n" +
		"  ignoreDifferences: [{group: apps, kind: StatefulSet, jsonPointers: [/spec/volumeClaimTemplates]}]\n"
	for name, c := range map[string]struct{ base, old, new, app, want string }{
		"a selector":                {base: deployment, old: "app: web", new: "app: web, tier: a", want: "spec.selector of Deployment web"},
		"replicas":                  {base: deployment, old: "replicas: 1", new: "replicas: 2"},
		"a new name too":            {base: deployment, old: "web", new: "store"},
		"replaced by force":         {base: deployment, old: "app: web", new: "app: a", app: "  syncPolicy: {syncOptions: [Force=true, Replace=true]}"},
		"a claim template":          {base: database, old: "1Gi", new: "2Gi", want: "spec.volumeClaimTemplates"},
		"the same size, respelt":    {base: database, old: "1Gi", new: "1024Mi"},
		"a default, written out":    {base: database, old: "spec: {volume", new: "spec: {podManagementPolicy: OrderedReady, volume"},
		"a field that a sync keeps": {base: database, old: "1Gi", new: "2Gi", app: ignored},
		"a Job":                     {base: job, old: "v1.0", new: "v2.0", want: "spec.template of Job web"},
		"a hook":                    {base: hook, old: "v1.0", new: "v2.0"},
		"a Job with a TTL":          {base: strings.Replace(job, "{template", "{ttlSecondsAfterFinished: 9, template", 1), old: "v1.0", new: "v2.0"},
		"a class":                   {base: claim, old: "slow", new: "fast", want: "it was slow, and is fast"},
		"a class taken out":         {base: claim, old: "storageClassName: slow", new: "", want: "it was slow, and is unset"},
		"a volume, written out":     {base: claim, old: "slow", new: "slow, volumeName: pv-1"},
		"a Service made headless":   {base: service, old: "type: ClusterIP", new: "clusterIP: None", want: "spec.clusterIP"},
		"an address, written out":   {base: service, old: "type: ClusterIP", new: "clusterIP: 10.0.0.9"},
		"an immutable Secret":       {base: secret, old: "hunter2", new: "hunter3", want: "stringData of Secret web"},
	} {
		t.Run(name, func(t *testing.T) {
			base := scanShop(t, c.app, c.base, engine.Options{}).ImmutableValues()
			head := scanShop(t, c.app, strings.ReplaceAll(c.base, c.old, c.new), engine.Options{Base: base})
			var failing []string
			for _, finding := range head.Report.Findings {
				if finding.Actionable && finding.Rule == "immutable-field" {
					failing = append(failing, finding.Message)
				}
			}
			got := strings.Join(failing, "\n")
			if (got == "") != (c.want == "") || !strings.Contains(got, c.want) || strings.Contains(got, "hunter") {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}
