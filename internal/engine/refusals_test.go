package engine_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/syncmend/syncmend/internal/engine"
	"github.com/syncmend/syncmend/internal/model"
)

const shopApp = `apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: shop}
spec:
  source: {repoURL: https://github.com/example/gitops.git, path: shop, targetRevision: HEAD}
  destination: {server: https://kubernetes.default.svc, namespace: shop}
`

func TestAnAppIsBrokenWhereHelmOrKustomizeWouldRefuseIt(t *testing.T) {
	const (
		pod     = "{apiVersion: v1, kind: Pod, metadata: {name: web}}\n"
		chart   = "-- shop/Chart.yaml --\n{apiVersion: v2, name: shop, version: 1.0.0}\n-- shop/templates/pod.yaml --\n" + pod
		schema  = "-- shop/values.schema.json --\n"
		counted = chart + schema + `{"properties": {"replicas": {"$ref": "#/$defs/n"}}, "$defs": {"n": {"type": "integer"}}}` + "\n"
		two     = "-- shop/values.yaml --\nreplicas: two\n"
		helm4   = "-- .syncmend.yaml --\nargocd: {version: 3.5.0}\n"

		outside  = "-- shop/kustomization.yaml --\nresources: [../base/pod.yaml]\n-- base/pod.yaml --\n" + pod
		inflated = "-- shop/kustomization.yaml --\nhelmCharts: [{name: web}]\n-- shop/charts/web/Chart.yaml --\n" +
			"{apiVersion: v2, name: web, version: 1.0.0}\n-- shop/charts/web/templates/pod.yaml --\n" + pod
	)
	argoCD := func(data string) string {
		return "-- argocd.yaml --\n" + strings.ReplaceAll(shopApp, "shop", "argocd") +
			"-- argocd/cm.yaml --\n{apiVersion: v1, kind: ConfigMap, metadata: {name: argocd-cm}, data: {" + data + "}}\n"
	}
	for name, c := range map[string]struct{ source, files, want string }{
		"a wrong type":          {files: counted + two, want: "shop/values.yaml: the values break values.schema.json of chart shop: replicas is of type string"},
		"a wrong type, Helm 4":  {files: counted + two + helm4, want: "replicas is of type string"},
		"a right type":          {files: counted + "-- shop/values.yaml --\nreplicas: 2\n"},
		"a parameter mends it":  {files: counted + two, source: `helm: {parameters: [{name: replicas, value: "2"}]}`},
		"a parameter breaks it": {files: counted, source: `helm: {parameters: [{name: replicas, value: two}]}`, want: "app.yaml:1: the values break"},
		"validation is skipped": {files: counted + two, source: "helm: {skipSchemaValidation: true}"},
		"values are unseen":     {files: counted + two, source: "helm: {valueFiles: [https://example.com/values.yaml]}"},
		"a required value":      {files: chart + schema + `{"required": ["image"]}`, want: "image is required"},
		"an unknown key":        {files: chart + two + schema + `{"additionalProperties": false}`, want: "replicas is not a known key"},
		"a pattern":             {files: chart + two + schema + `{"properties": {"replicas": {"pattern": "^x"}}}`, want: "keyword pattern"},
		"a $ref to a file":      {files: chart + two + schema + `{"$ref": "other.json"}`},
		"a subchart's schema": {
			files: chart + "-- shop/values.yaml --\ndb: {size: big}\n-- shop/charts/db/Chart.yaml --\n{apiVersion: v2, name: db, version: 1.0.0}\n" +
				"-- shop/charts/db/values.schema.json --\n" + `{"properties": {"size": {"enum": ["s", "m"]}}}`,
			want: "of chart db: db.size must be one of [s m]",
		},

		"a long release name":    {files: chart, source: "helm: {releaseName: " + strings.Repeat("a", 54) + "}", want: "54 characters"},
		"the longest name":       {files: chart, source: "helm: {releaseName: " + strings.Repeat("a", 53) + "}"},
		"an invalid name":        {files: chart, source: "helm: {releaseName: Shop_1}", want: "only lowercase letters"},
		"a name that is unknown": {files: chart, source: `helm: {releaseName: "${TEAM}"}`},
		"a library":              {files: strings.Replace(chart, "1.0.0", "1.0.0, type: library", 1), want: "it is a library"},

		"a file outside":        {files: outside + argoCD(""), want: "shop/kustomization.yaml:1: the kustomization reads ../base/pod.yaml"},
		"the options unknown":   {files: outside},
		"the restrictor lifted": {files: outside + argoCD("kustomize.buildOptions: --load-restrictor=LoadRestrictionsNone")},
		"options as stated":     {files: outside + "-- .syncmend.yaml --\nargocd: {kustomizeBuildOptions: --enable-helm}\n", want: "outside its own folder"},
		"another Kustomize":     {files: outside + argoCD(""), source: "kustomize: {version: v4}"},
		"a plugin builds it":    {files: outside + argoCD(""), source: "plugin: {name: kustomize-envsubst}"},
		"a folder outside": {
			files: "-- shop/kustomization.yaml --\nresources: [../base]\n-- base/kustomization.yaml --\nresources: [./pods/../pod.yaml]\n" +
				"-- base/pod.yaml --\n" + pod + argoCD(""),
		},
		"a generator's file outside": {
			files: "-- shop/kustomization.yaml --\nconfigMapGenerator: [{name: a, envs: [../shop.env]}]\n-- shop.env --\nA=b\n" + argoCD(""),
			want:  "reads ../shop.env",
		},
		"a chart, with Helm off": {files: inflated + argoCD(""), want: "--enable-helm"},
		"a chart, with Helm on":  {files: inflated + argoCD("kustomize.buildOptions: --enable-helm")},
	} {
		t.Run(name, func(t *testing.T) {
			files := map[string]string{"app.yaml": strings.Replace(shopApp, "HEAD}", "HEAD, "+c.source+"}", 1)}
			for _, file := range txtar.Parse([]byte(c.files)).Files {
				files[file.Name] = string(file.Data)
			}
			apps := scanFiles(t, files, engine.Options{}).Apps
			shop := apps[slices.IndexFunc(apps, func(app model.AppReport) bool { return app.Name == "shop" })]
			if shop.Objects == 0 && name != "a library" {
				t.Errorf("its objects weren't seen: %s", shop.Reason)
			}
			if shop.Broken != (c.want != "") || !strings.Contains(shop.Reason, c.want) || strings.Contains(shop.Reason, "two") {
				t.Errorf("broken %v: %q, want %q", shop.Broken, shop.Reason, c.want)
			}
		})
	}
}
