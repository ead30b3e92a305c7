package worker

import (
	"fmt"
	"os"
	"runtime/debug"
	"runtime/metrics"
	"time"
)

const watchInterval = 20 * time.Millisecond

// LimitMemory makes this process crash, in a way that a CrashLog recognises, once it uses more than limit bytes.
func LimitMemory(limit int64) {
	debug.SetMemoryLimit(limit * 3 / 4)
	debug.SetMaxStack(int(limit / 4))
	capAllocations(limit)
	go watchMemory(limit)
}

func watchMemory(limit int64) {
	samples := []metrics.Sample{{Name: "/memory/classes/total:bytes"}, {Name: "/memory/classes/heap/released:bytes"}}
	for range time.Tick(watchInterval) {
		metrics.Read(samples)
		if samples[0].Value.Uint64()-samples[1].Value.Uint64() > uint64(limit) {
			// Another thread may be in the middle of a line.
			fmt.Fprintln(os.Stderr, "\n"+crashPrefix+"out of memory")
			os.Exit(2)
		}
	}
}
