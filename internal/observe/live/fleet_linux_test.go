package live

import (
	"encoding/json"
	"fmt"
	"os/exec"
	"syscall"
	"testing"

	"github.com/syncmend/syncmend/internal/dev/testtool"
)

// BenchmarkLiveFleet runs the whole of `fix --live` on a repo of 2,000 apps, ten of which are stuck.
func BenchmarkLiveFleet(b *testing.B) {
	const apps, stuck, mostMegabytes = 2000, 10, 500
	files := map[string]string{}
	for i := range apps {
		name := fmt.Sprint("app-", i)
		files["apps/"+name+".json"] = fmt.Sprintf(`{"apiVersion": "argoproj.io/v1alpha1", "kind": "Application",
			"metadata": {"name": %q, "namespace": "argocd"}, "spec": %s}`, name, fleetSpec(name))
		files["services/"+name+"/web.yaml"] = "apiVersion: apps/v1\nkind: Deployment\nmetadata: {name: web}\n" +
			"spec: {template: {spec: {containers: [{name: web, image: example.com/web:1}]}}}\n"
	}
	binary, repo := testtool.Binary(b), testtool.WriteTree(b, files)
	f := serveFleet(b, apps, stuck)
	for way, opts := range f.ways(b) {
		b.Run(way, func(b *testing.B) {
			for b.Loop() {
				f.requests.Store(0)
				fix := exec.Command(binary, "fix", repo, "--live", "--"+way, opts.Kubeconfig+opts.ArgoServer,
					"--offline", "--format", "json", "--repo-url", fleetRepo, "--cache-dir", b.TempDir())
				printed, err := fix.Output()
				var report struct{ Findings []any }
				if json.Unmarshal(printed, &report) != nil || len(report.Findings) == 0 {
					b.Fatalf("no finding: %v\n%s", err, printed)
				}
				usage, _ := fix.ProcessState.SysUsage().(*syscall.Rusage)
				megabytes := float64(usage.Maxrss) * 1024 / 1e6
				if megabytes > mostMegabytes {
					b.Errorf("the largest process had %.0f MB", megabytes)
				}
				b.ReportMetric(megabytes, "peak-MB")
				b.ReportMetric(float64(f.requests.Load()), "requests")
				b.ReportMetric((fix.ProcessState.UserTime() + fix.ProcessState.SystemTime()).Seconds(), "cpu-s")
			}
		})
	}
}
