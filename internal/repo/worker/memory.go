package worker

import (
	"fmt"
	"os"
	"runtime/debug"
	"runtime/metrics"
	"strings"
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
			fmt.Fprintln(os.Stderr, crashPrefix+"out of memory")
			os.Exit(2)
		}
	}
}

const crashPrefix = "fatal error: "

// CrashLog takes a child's standard error. It keeps the line with which the Go runtime announces a crash, and drops
// the rest. Read it only after the child has been waited for.
type CrashLog struct{ line string }

func (c *CrashLog) Write(data []byte) (int, error) {
	for line := range strings.Lines(string(data)) {
		// The runtime prints a line in several writes.
		unfinished := c.line != "" && !strings.HasSuffix(c.line, "\n") && len(c.line) < 1024
		if unfinished || c.line == "" && strings.HasPrefix(line, crashPrefix) {
			c.line += line
		}
	}
	return len(data), nil
}

// Line is the announcement of the crash, or "".
func (c *CrashLog) Line() string { return strings.TrimSpace(c.line) }

// OutOfMemory reports whether the child passed its memory limit.
func (c *CrashLog) OutOfMemory() bool {
	for _, sign := range []string{"out of memory", "cannot allocate", "stack overflow"} {
		if strings.Contains(c.line, sign) {
			return true
		}
	}
	return false
}
