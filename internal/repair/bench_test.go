package repair_test

import (
	"fmt"
	"runtime"
	"testing"

	"github.com/syncmend/syncmend/internal/dev/testtool"
	"github.com/syncmend/syncmend/internal/engine"
	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/repair"
)

func service(name string, withDeadlock bool) string {
	text := object("v1 ConfigMap "+name, "", "") + pods("Deployment", name, "", "shop", reads("ConfigMap", name), "")
	if withDeadlock {
		text += pods("Job", name, "hook=PreSync", "shop", reads("ConfigMap", name), "")
	}
	return text
}

// fleet is a root with apps, each of which has the manifests that content gives it.
func fleet(apps int, content func(i int, name string) string) map[string]string {
	files := map[string]string{"root.yaml": app("apps")}
	for i := range apps {
		name := fmt.Sprint("app-", i)
		files["apps/"+name+".yaml"] = app(name)
		files[name+"/all.yaml"] = content(i, name)
	}
	return files
}

func faultyFleet(apps, faults int) map[string]string {
	return fleet(apps, func(i int, name string) string { return service(name, i < faults) })
}

func racingFleet(apps int) map[string]string {
	files := fleet(apps, func(_ int, name string) string { return object("a.example.com/v1 Widget "+name, "", "") })
	return with(files, "apps/crds.yaml", app("crds"), "crds/a.yaml", crd("a.example.com", "Widget"))
}

func faultyChart(faults int) map[string]string {
	files := map[string]string{"root.yaml": app("shop"), "shop/Chart.yaml": "{apiVersion: v2, name: shop, version: 1.0.0}"}
	for i := range faults {
		name := fmt.Sprint("web-", i)
		files["shop/templates/"+name+".yaml"] = service(name, true)
	}
	return files
}

func BenchmarkFix(b *testing.B) {
	for _, c := range []struct {
		name  string
		files func() map[string]string
	}{
		{"20 faulty apps", func() map[string]string { return faultyFleet(20, 20) }},
		{"200 faulty apps", func() map[string]string { return faultyFleet(200, 200) }},
		{"20 racing apps", func() map[string]string { return racingFleet(20) }},
		{"200 racing apps", func() map[string]string { return racingFleet(200) }},
		{"10 faults in one chart", func() map[string]string { return faultyChart(10) }},
		{"100 faults in one chart", func() map[string]string { return faultyChart(100) }},
		{"200 faults in 5000 apps", func() map[string]string { return faultyFleet(5000, 200) }},
	} {
		b.Run(c.name, func(b *testing.B) {
			opts := engine.Options{Dir: testtool.WriteTree(b, c.files()), RepoURLs: []string{repoURL}, Offline: true, Level: model.Latches}
			for b.Loop() {
				opts.CacheDir = b.TempDir()
				result, err := repair.Fix(b.Context(), opts)
				testtool.Must(b, err)
				if left := faults(result.After.Report.Findings); len(left) > 0 {
					b.Fatalf("%d faults remain", len(left))
				}
			}
			var memory runtime.MemStats
			runtime.ReadMemStats(&memory)
			b.ReportMetric(float64(memory.Sys)/(1<<20), "MiB-from-OS")
		})
	}
}
