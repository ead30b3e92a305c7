package server_test

import (
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/syncmend/syncmend/internal/server/database/dbtest"
	"github.com/syncmend/syncmend/internal/server/queue"
)

const (
	benchDeliveries = 10_000
	benchPerSecond  = 200
)

// BenchmarkIntake sends deliveries at a fixed rate while their jobs run. Run it with -benchtime=1x.
func BenchmarkIntake(b *testing.B) {
	b.Run("sqlite", func(b *testing.B) { benchmarkIntake(b, dbtest.SQLite(b)) })
	b.Run("postgres", func(b *testing.B) { benchmarkIntake(b, dbtest.StartPostgres(b).NewDatabase(b)) })
}

func benchmarkIntake(b *testing.B, database string) {
	w := newWorld(b, database)
	faults := w.addFaults(4, 5)
	servers := w.serveFleet("--rescue-after", queue.DefaultRescueAfter.String())
	w.settle()

	latencies := make([]time.Duration, benchDeliveries)
	var memory [5][]float64
	var senders sync.WaitGroup
	var mu sync.Mutex
	var refused atomic.Int64
	began := time.Now()
	for serial := range benchDeliveries {
		// Latency counts from when a delivery was due, so that a stall can't hide by holding up the sender.
		due := began.Add(time.Duration(serial) * time.Second / benchPerSecond)
		time.Sleep(time.Until(due))
		senders.Go(func() {
			if _, ok := servers.report(faults[serial/3%len(faults)], serial); !ok {
				refused.Add(1)
			}
			latencies[serial] = time.Since(due)
			if serial%benchPerSecond == 0 {
				resident := servers.replicas[0].metric("process_resident_memory_bytes") / (1 << 20)
				mu.Lock()
				defer mu.Unlock()
				fifth := serial * len(memory) / benchDeliveries
				memory[fifth] = append(memory[fifth], resident)
			}
		})
	}
	senders.Wait()

	b.ReportMetric(float64(benchDeliveries-refused.Load())/time.Since(began).Seconds(), "acks/s")
	b.ReportMetric(float64(refused.Load()), "unacknowledged")
	slices.Sort(latencies)
	for unit, rank := range map[string]int{"p50-ms": benchDeliveries / 2, "p99-ms": benchDeliveries * 99 / 100, "max-ms": benchDeliveries - 1} {
		b.ReportMetric(latencies[rank].Seconds()*1000, unit)
	}
	for fifth, unit := range []string{"MiB@02k", "MiB@04k", "MiB@06k", "MiB@08k", "MiB@10k"} {
		b.ReportMetric(slices.Max(memory[fifth]), unit)
	}
	ran := slices.DeleteFunc(w.jobs(queue.Filter{State: queue.Done}), func(job queue.Job) bool { return job.Outcome == queue.Duplicate })
	b.ReportMetric(float64(len(ran)), "jobs-run")
	b.ReportMetric(servers.replicas[0].metric("process_cpu_seconds_total"), "server-cpu-s")
	b.ReportMetric(0, "ns/op")
}
