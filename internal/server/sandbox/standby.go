package sandbox

import (
	"encoding/json"
	"sync"
	"time"
)

// standbyLife counts from a child's start. It is short because a child also remembers what it failed to fetch.
const standbyLife = time.Minute

// Standby keeps the last child that gave a diagnosis, with the repo in its memory. One bad commit brings many alerts at
// once, and that child answers the others for half the cost. The zero value is ready, and is safe for concurrent use.
type Standby struct {
	mu     sync.Mutex
	child  *process
	expiry *time.Timer
}

// key is equal for two checkouts that a child reads alike. A folder holds the same commit for as long as it exists.
func (c Checkout) key() string {
	encoded, _ := json.Marshal(c) // it holds only texts
	return string(encoded)
}

// take returns nil unless the child on standby has read this checkout.
func (s *Standby) take(repo Checkout) *process {
	if s == nil {
		return nil
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.child == nil || s.child.checkout != repo.key() {
		return nil
	}
	return s.release()
}

// put stops the child that was on standby before.
func (s *Standby) put(child *process) {
	left := standbyLife - time.Since(child.started)
	if s == nil || left <= 0 {
		child.stop()
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.release().stop()
	s.child = child
	s.expiry = time.AfterFunc(left, s.Clear)
}

// Clear stops the child on standby, if there is one.
func (s *Standby) Clear() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.release().stop()
}

// release needs the lock.
func (s *Standby) release() *process {
	child := s.child
	if child != nil {
		s.expiry.Stop()
	}
	s.child = nil
	return child
}
