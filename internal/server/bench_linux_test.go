package server_test

import (
	"bytes"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/syncmend/syncmend/internal/dev/testtool"
	"github.com/syncmend/syncmend/internal/dev/worldtest"
	"github.com/syncmend/syncmend/internal/server/database/dbtest"
)

// cpuSeconds is the processor time of a server and its children, with all that they have waited for.
func (r *replica) cpuSeconds() (seconds float64) {
	server := strconv.Itoa(r.process.Process.Pid)
	processes, err := filepath.Glob("/proc/[0-9]*/stat")
	testtool.Must(r.t, err)
	for _, name := range processes {
		stat, _ := os.ReadFile(name) // the process may have ended
		pid, _, _ := strings.Cut(string(stat), " ")
		fields := strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:]))
		if len(fields) < 15 || (pid != server && fields[1] != server) {
			continue
		}
		for _, field := range fields[11:15] {
			ticks, err := strconv.Atoi(field)
			testtool.Must(r.t, err)
			seconds += float64(ticks) / 100
		}
	}
	return seconds
}

// BenchmarkTenAlerts has ten of 500 apps stuck, each by a fault of its own. The server has indexed their commit, as it
// does on each push. Run it with -benchtime=1x.
func BenchmarkTenAlerts(b *testing.B) {
	const apps, faultEvery = 500, 25
	files := worldtest.Fleet(apps, faultEvery)
	files[".syncmend.yaml"] = "bot: {maxOpenPRs: 10}\n"
	w := newWorld(b, dbtest.SQLite(b))
	scan := exec.Command(w.binary, "scan", testtool.WriteTree(b, files), "--offline", "--cache-dir", b.TempDir())
	if out, _ := scan.CombinedOutput(); scan.ProcessState.ExitCode() != 1 {
		b.Fatalf("the scan found nothing: %s", out)
	}
	cold := (scan.ProcessState.UserTime() + scan.ProcessState.SystemTime()).Seconds()

	repo := w.install("acme/fleet", files)
	server := w.serve()
	w.settle()
	indexed := server.cpuSeconds()
	for i := range 10 {
		server.alert("firing", worldtest.FleetApp(i*faultEvery))
	}
	w.settle()
	alerts := server.cpuSeconds() - indexed
	expectPulls(b, repo, 10)
	b.ReportMetric(cold, "scan-cpu-s")
	b.ReportMetric(indexed, "index-cpu-s")
	b.ReportMetric(alerts, "alerts-cpu-s")
	b.ReportMetric(alerts/cold, "scans")
	b.ReportMetric(0, "ns/op")
}

// BenchmarkLargeBodies posts four bodies of 20 MiB at once, and reports the server's peak memory.
func BenchmarkLargeBodies(b *testing.B) {
	const size = 20 << 20
	alert := object{"status": "resolved", "labels": alertLabels("shop"), "annotations": object{"text": strings.Repeat("x", 2000)}}
	for name, item := range map[string][]byte{"alerts": encode(alert), "tiny values": []byte(`{"a":1}`)} {
		b.Run(name, func(b *testing.B) {
			server := newWorld(b, dbtest.SQLite(b)).serve()
			body := fmt.Appendf(nil, `{"alerts":[%s{}]}`, bytes.Repeat(append(item, ','), size/(len(item)+1)))
			var senders sync.WaitGroup
			for range 4 {
				senders.Go(func() {
					if status, answer := server.postAlerts("", body); status == 0 || status >= http.StatusInternalServerError {
						b.Errorf("got %d %s", status, answer)
					}
				})
			}
			senders.Wait()
			peak := server.peakMiB()
			b.ReportMetric(peak, "peak-MiB")
			b.ReportMetric(0, "ns/op")
		})
	}
}

func (r *replica) peakMiB() float64 {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", r.process.Process.Pid))
	testtool.Must(r.t, err)
	_, rest, _ := strings.Cut(string(status), "VmHWM:")
	kibibytes, err := strconv.Atoi(strings.Fields(rest)[0])
	testtool.Must(r.t, err)
	return float64(kibibytes) / 1024
}
