package source

import (
	"slices"
	"sync"

	"github.com/syncmend/syncmend/internal/cache"
)

// keptVersions is how many edited forms of one value are remembered, besides the first.
const keptVersions = 4

// Memo remembers values that are worked out from the trees of one folder. A value serves each tree whose edits make no
// difference to what was read for it. The zero value is ready, and is safe for concurrent use.
type Memo[K comparable, V any] struct{ keys cache.Map[K, *versions[V]] }

type versions[V any] struct {
	mu   sync.Mutex
	list []version[V]
}

type version[V any] struct {
	value V
	reads Reads
	edits string
}

// Get returns the key's value for a tree. If none serves, it calls compute, which must read only the tree that it is
// given. Earlier holds the key's values for other edits. An error is not remembered.
func (m *Memo[K, V]) Get(tree *Tree, key K, compute func(tree *Tree, earlier []V) (V, error)) (V, error) {
	return m.GetIf(tree, key, func(V) bool { return true }, compute)
}

// GetIf is Get for values that depend on more than their key. It passes over those that don't fit.
func (m *Memo[K, V]) GetIf(
	tree *Tree, key K, fits func(V) bool, compute func(tree *Tree, earlier []V) (V, error),
) (V, error) {
	known := m.keys.Value(key, func() *versions[V] { return &versions[V]{} })
	known.mu.Lock()
	defer known.mu.Unlock()
	var earlier []V
	for _, v := range known.list {
		if tree.Edits(v.reads) == v.edits && fits(v.value) {
			tree.Note(v.reads)
			return v.value, nil
		}
		earlier = append(earlier, v.value)
	}
	watched := tree.watch()
	value, err := compute(watched, earlier)
	if err != nil {
		return value, err
	}
	reads := watched.watcher.reads.Sorted()
	tree.Note(reads)
	if len(known.list) > keptVersions {
		known.list = slices.Delete(known.list, 1, 2)
	}
	known.list = append(known.list, version[V]{value: value, reads: reads, edits: tree.Edits(reads)})
	return value, nil
}
