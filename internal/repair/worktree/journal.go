package worktree

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/source"
)

// The journal's name is the state of the write: one rename makes all of the edits final.
const (
	pendingJournal  = ".syncmend-journal"
	finishedJournal = ".syncmend-journal-done"
)

// journal lists all that a write may leave in the folder. It holds no file's text.
type journal struct {
	// ID is in the name of each copy.
	ID    string         `json:"id"`
	Files []journalEntry `json:"files"`
	// Folders are those that the write makes, parents first.
	Folders []string `json:"folders"`
}

// journalEntry has the digests of a file's two texts. Before is empty for a new file.
type journalEntry struct {
	Path   string `json:"path"`
	Before string `json:"before"`
	After  string `json:"after"`
}

func newJournal(root *os.Root, edits []model.Edit) journal {
	j := journal{ID: rand.Text()}
	for _, edit := range edits {
		entry := journalEntry{Path: edit.Path, After: digest(edit.After)}
		if edit.Before != nil {
			entry.Before = digest(edit.Before)
		}
		j.Files = append(j.Files, entry)
		for dir := path.Dir(edit.Path); dir != "." && isMissing(root, dir); dir = path.Dir(dir) {
			j.Folders = append(j.Folders, dir)
		}
	}
	slices.Sort(j.Folders)
	j.Folders = slices.Compact(j.Folders)
	return j
}

// copyOf names the copy, "old" or "new", that lies beside the journal's file of this index.
func (j journal) copyOf(index int, which string) string {
	return path.Join(path.Dir(j.Files[index].Path), fmt.Sprintf(".syncmend-%s-%d.%s", j.ID, index, which))
}

// undo puts back each file that was swapped, and counts them. A file that a person has changed since is theirs.
func (j journal) undo(root *os.Root) (restored int, err error) {
	var failures []error
	for i, file := range j.Files {
		if !holds(root, file.Path, file.After) {
			continue
		}
		switch old := j.copyOf(i, "old"); {
		case file.Before == "":
			err = root.Remove(file.Path)
		case holds(root, old, file.Before):
			err = root.Rename(old, file.Path)
		default:
			continue
		}
		if err != nil {
			failures = append(failures, fmt.Errorf("%s could not be put back: %w", file.Path, source.WithoutPath(err)))
			continue
		}
		restored++
	}
	return restored, errors.Join(failures...)
}

// clear removes the copies and the folders that stayed empty, and last the journal, which is stored under name.
func (j journal) clear(root *os.Root, name string) error {
	for i := range j.Files {
		// Most have been renamed away.
		_ = root.Remove(j.copyOf(i, "new"))
		_ = root.Remove(j.copyOf(i, "old"))
	}
	for _, dir := range slices.Backward(j.Folders) {
		if info, err := root.Lstat(dir); err == nil && info.IsDir() {
			_ = root.Remove(dir)
		}
	}
	return root.Remove(name)
}

// rollBack keeps the journal and the copies if a file can't be put back, so that a later run can try again.
func (j journal) rollBack(root *os.Root) (restored int, err error) {
	if restored, err = j.undo(root); err != nil {
		return restored, err
	}
	return restored, j.clear(root, pendingJournal)
}

// readJournal treats the file as untrusted, because a repo can hold one.
func readJournal(root *os.Root, name string) (journal, error) {
	data, err := readRegular(root, name)
	if err != nil {
		return journal{}, fmt.Errorf("%s: %w", name, source.WithoutPath(err))
	}
	var j journal
	if json.Unmarshal(data, &j) != nil {
		// The run was killed while it wrote the journal, and so before it touched anything else.
		return journal{}, nil //nolint:nilerr // a cut journal is an empty one
	}
	paths := slices.Clone(j.Folders)
	for _, file := range j.Files {
		paths = append(paths, file.Path)
	}
	isForeign := func(name string) bool { return !isPlainPath(root, name) }
	if strings.ContainsAny(j.ID, `/\`) || slices.ContainsFunc(paths, isForeign) {
		return journal{}, fmt.Errorf("%s names files that syncmend doesn't write; remove it", name)
	}
	return j, nil
}

// isPlainPath reports whether a path stays in the work tree: it passes neither .git nor a link.
func isPlainPath(root *os.Root, name string) bool {
	if !fs.ValidPath(name) {
		return false
	}
	for ; name != "."; name = path.Dir(name) {
		info, err := root.Lstat(name)
		isLink := err == nil && info.Mode()&fs.ModeSymlink != 0
		if isLink || strings.EqualFold(path.Base(name), ".git") {
			return false
		}
	}
	return true
}

func readRegular(root *os.Root, name string) ([]byte, error) {
	info, err := root.Lstat(name)
	switch {
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, errNotRegular
	case info.Size() > source.MaxFileSize:
		return nil, source.ErrTooLarge
	}
	return root.ReadFile(name)
}

func holds(root *os.Root, name, wantDigest string) bool {
	data, err := readRegular(root, name)
	return err == nil && digest(data) == wantDigest
}

func isMissing(root *os.Root, name string) bool {
	_, err := root.Lstat(name)
	return errors.Is(err, fs.ErrNotExist)
}

func digest(data []byte) string { return fmt.Sprintf("%x", sha256.Sum256(data)) }
