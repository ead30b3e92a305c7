package worker

import "syscall"

// runtimeOverhead allows for what is mapped and never touched: thread stacks and the runtime's tables.
const runtimeOverhead = 256 << 20

// capAllocations has the kernel refuse one huge allocation, which would be filled before watchMemory saw it.
func capAllocations(memory int64) {
	limit := uint64(memory + runtimeOverhead)
	_ = syscall.Setrlimit(syscall.RLIMIT_DATA, &syscall.Rlimit{Cur: limit, Max: limit})
}
