package render

import (
	"fmt"
	"strings"
	"testing"

	"github.com/syncmend/syncmend/internal/model"
)

// service is a small app of five objects, as a directory, a chart and an overlay.
func service(b *testing.B) *fixture {
	objects := map[string]string{
		"account": "@ServiceAccount NAME\n",
		"config":  "@ConfigMap NAME\ndata:\n",
		"service": "@Service NAME\nspec:\n  selector:\n    app: NAME\n  ports:\n    - port: 80\n",
	}
	for i := range 30 {
		objects["config"] += fmt.Sprintf("  SETTING_%d: value\n", i)
	}
	for file, kind := range map[string]string{"web": "apps/v1\nkind: Deployment", "job": "batch/v1\nkind: Job"} {
		objects[file] = "apiVersion: " + kind + "\nmetadata:\n  name: NAME\nspec:\n  template:\n    spec:\n      containers:\n" +
			"        - name: main\n          image: web:1\n          envFrom:\n            - configMapRef:\n                name: NAME\n"
	}
	archive := `
-- chart/Chart.yaml --
` + chartFile + `-- base/kustomization.yaml --
resources: [account.yaml, config.yaml, service.yaml, web.yaml, job.yaml]
-- overlay/kustomization.yaml --
resources: [../base]
namespace: shop
labels: [{pairs: {env: prod}}]
patches: [{patch: "{apiVersion: apps/v1, kind: Deployment, metadata: {name: shop}, spec: {replicas: 3}}"}]
`
	for file, text := range objects {
		for dir, name := range map[string]string{"directory": "shop", "base": "shop", "chart/templates": "{{ .Release.Name }}"} {
			archive += "-- " + dir + "/" + file + ".yaml --\n" + strings.ReplaceAll(text, "NAME", name)
		}
	}
	return newFixture(b, archive)
}

func BenchmarkApp(b *testing.B) {
	f := service(b)
	for _, path := range []string{"directory", "chart", "overlay"} {
		b.Run(path, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				f.renderer = New(Options{})
				expect(b, f.local("path: "+path), model.Full, "shop shop shop shop shop")
			}
		})
	}
	b.Run("remembered", func(b *testing.B) {
		for b.Loop() {
			f.local("path: overlay")
		}
	})
}
