package source

import (
	"crypto/sha256"
	"slices"
	"sync"
)

// Reads lists the files that some work looked for, found or not, and the folders that it listed.
type Reads struct {
	Files   []string
	Folders []string
}

// Sorted returns the reads in the form that Edits takes: sorted, and each name once.
func (r Reads) Sorted() Reads {
	sorted := func(names []string) []string {
		names = slices.Clone(names)
		slices.Sort(names)
		return slices.Compact(names)
	}
	return Reads{Files: sorted(r.Files), Folders: sorted(r.Folders)}
}

// edits is an overlay in the form in which it is compared.
type edits struct {
	digests map[string]Digest
	// added holds, sorted, the names that are no plain file on disk, and so change a listing.
	added []string
}

func editsOf(disk *folder, overlay map[string][]byte) edits {
	e := edits{digests: make(map[string]Digest, len(overlay))}
	for name, data := range overlay {
		e.digests[name] = sha256.Sum256(data)
		if kind, err := disk.ownType(name); err != nil || !kind.IsRegular() {
			e.added = append(e.added, name)
		}
	}
	slices.Sort(e.added)
	return e
}

// Edits describes the edits that show in the sorted reads. If it is equal for two trees of one folder, the work that
// made those reads has the same result in both.
func (t *Tree) Edits(reads Reads) string {
	if len(t.overlay) == 0 {
		return ""
	}
	e := t.edits()
	var description []byte
	for _, name := range e.among(reads.Files) {
		digest := e.digests[name]
		description = append(append(append(description, name...), 0), digest[:]...)
	}
	for _, dir := range reads.Folders {
		for _, name := range under(e.added, dir) {
			description = append(append(description, name...), 1)
		}
	}
	return string(description)
}

// among returns the edited of the sorted names. It goes through the shorter of the two lists.
func (e edits) among(sorted []string) []string {
	var names []string
	if len(sorted) <= len(e.digests) {
		for _, name := range sorted {
			if _, isEdited := e.digests[name]; isEdited {
				names = append(names, name)
			}
		}
		return names
	}
	for name := range e.digests {
		if _, wasRead := slices.BinarySearch(sorted, name); wasRead {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

type watcher struct {
	mu    sync.Mutex
	reads Reads
}

// watch returns a tree that is alike, but notes what is read through it.
func (t *Tree) watch() *Tree {
	watched := *t
	watched.watcher = &watcher{}
	return &watched
}

// Note tells a Memo of reads that its work made in some other way, as in another process.
func (t *Tree) Note(reads Reads) {
	if t.watcher == nil {
		return
	}
	t.watcher.mu.Lock()
	defer t.watcher.mu.Unlock()
	t.watcher.reads.Files = append(t.watcher.reads.Files, reads.Files...)
	t.watcher.reads.Folders = append(t.watcher.reads.Folders, reads.Folders...)
}

func (t *Tree) noteFile(name string) { t.Note(Reads{Files: []string{name}}) }
