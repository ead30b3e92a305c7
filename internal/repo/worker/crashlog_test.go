package worker

import (
	"slices"
	"strings"
	"testing"
)

func TestACrashIsReadAlikeHoweverThePipeSplitsIt(t *testing.T) {
	const (
		segfault  = "SIGSEGV: segmentation violation"
		inRuntime = "fatal error: unexpected signal during runtime execution"
		noMemory  = "fatal error: out of memory"
		nilSignal = "\n[signal SIGSEGV: segmentation violation code=0x1 addr=0x18 pc=0x43291d]\n"
	)
	for name, c := range map[string]struct {
		stderr, line string
		outOfMemory  bool
	}{
		"after chatter":        {strings.Repeat("x", 5000) + "\n" + noMemory + "\n", noMemory, true},
		"two threads at once":  {"fatal error: \n" + noMemory + "\n", "fatal error: ", true},
		"a deep recursion":     {"fatal error: stack overflow\n", "fatal error: stack overflow", true},
		"a refused mapping":    {segfault + "\nPC=0x43291d m=4 sigcode=1 addr=0x0\n", segfault, true},
		"one during a malloc":  {inRuntime + nilSignal, inRuntime, true},
		"a wild pointer":       {segfault + "\nPC=0x43291d m=4 sigcode=1 addr=0x7f00aa10\n", segfault, false},
		"a signal from a user": {segfault + "\nPC=0x43291d m=0 sigcode=0 addr=0x0\n", segfault, false},
		"a panic":              {"panic: runtime error: nil pointer dereference" + nilSignal, "", false},
		"another fatal error":  {"fatal error: concurrent map writes\n", "fatal error: concurrent map writes", false},
		"only chatter":         {"a chart says: out of memory\n", "", false},
	} {
		for _, size := range []int{1, 7, len(c.stderr)} {
			var log CrashLog
			for piece := range slices.Chunk([]byte(c.stderr), size) {
				_, _ = log.Write(piece)
			}
			if log.Line() != strings.TrimSpace(c.line) || log.OutOfMemory() != c.outOfMemory {
				t.Errorf("%s, in pieces of %d: got %q, out of memory %v", name, size, log.Line(), log.OutOfMemory())
			}
		}
	}
}
