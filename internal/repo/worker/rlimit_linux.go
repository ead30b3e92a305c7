package worker

import "syscall"

// runtimeOverhead allows for what is mapped and never touched: thread stacks and the runtime's tables.
const runtimeOverhead = 256 << 20

// capAllocations has the kernel end one huge allocation, which would be filled before watchMemory saw it. Once the heap
// has passed the cap, every further mapping is refused, the runtime's own too: see refusedMapping.
// The hard limit stays, so that a child can set a limit of its own.
func capAllocations(memory int64) {
	var limit syscall.Rlimit
	if syscall.Getrlimit(syscall.RLIMIT_DATA, &limit) == nil {
		limit.Cur = min(uint64(memory+runtimeOverhead), limit.Max)
		_ = syscall.Setrlimit(syscall.RLIMIT_DATA, &limit)
	}
}
