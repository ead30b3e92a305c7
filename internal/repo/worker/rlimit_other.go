//go:build !linux

package worker

// capAllocations leaves the limit to watchMemory: only Linux counts mapped memory against a resource limit.
func capAllocations(int64) {}
