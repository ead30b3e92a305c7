package job

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/repo/manifest"
	"github.com/syncmend/syncmend/internal/source"
)

const maxLinks = 40

// ErrOutside is returned for a path or a symlink that leads out of the repo.
var ErrOutside = errors.New("it leads outside the repository")

// Repo names a checkout in a request.
type Repo struct {
	Dir string `json:",omitempty"`
	// WorkTree is set, in place of Dir, for the scanned folder itself, to which the overlay of edits applies.
	WorkTree bool `json:",omitempty"`
	// Remote describes a checkout of another repo.
	Remote string `json:",omitempty"`
	// Failure says why there is no checkout.
	Failure string `json:",omitempty"`
}

// Files reads one checkout without leaving it. Paths are slash-separated and relative to its root.
type Files struct {
	repo    Repo
	tree    *source.Tree
	entries map[string]Entry
	reads   source.Reads
	record  *record
}

func newFiles(repo Repo, tree *source.Tree) *Files {
	return &Files{repo: repo, tree: tree, entries: map[string]Entry{".": {Path: ".", IsDir: true}}, record: newRecord()}
}

// Entry is a file or a folder.
type Entry struct {
	// Path has no symlink in it, so it is the file that an edit must change.
	Path  string
	IsDir bool
}

// Open gives access to a checkout until the session is closed.
func (s *Session) Open(repo Repo, overlay map[string][]byte) (*Files, error) {
	if repo.Failure != "" {
		return nil, &Unseen{Reason: repo.Failure}
	}
	dir := repo.Dir
	if repo.WorkTree {
		dir = s.WorkTree
	}
	tree, err := source.Open(dir)
	if err != nil {
		s.Fault.Note(err)
		s.unopened = append(s.unopened, Seen{Dir: repo.Dir})
		return nil, &Unseen{Reason: err.Error()}
	}
	if repo.WorkTree {
		tree = tree.With(overlay)
	}
	files := newFiles(repo, tree)
	s.opened = append(s.opened, files)
	return files, nil
}

// Remote describes the checkout if it is of another repo, and is empty otherwise.
func (f *Files) Remote() string { return f.repo.Remote }

// Local returns name if it is a file of the scanned repo, and "" otherwise.
func (f *Files) Local(name string) string {
	if f.repo.Remote != "" {
		return ""
	}
	return name
}

// Origin says that an object's text is at this line of this file.
func (f *Files) Origin(kind model.OriginKind, name string, line int) model.Origin {
	if f.repo.Remote != "" {
		return model.Origin{Kind: kind, Remote: f.repo.Remote}
	}
	return model.Origin{Kind: kind, File: name, Line: line}
}

// Mention is the first line of a file that holds text outside a comment, or no place if the file isn't the repo's.
func (f *Files) Mention(name string, data []byte, text string) model.Location {
	if f.repo.Remote != "" {
		return model.Location{}
	}
	number := 0
	for line := range bytes.Lines(data) {
		number++
		if bytes.Contains(line, []byte(text)) && !bytes.HasPrefix(bytes.TrimSpace(line), []byte("#")) {
			return model.Location{File: name, Line: number}
		}
	}
	return model.Location{File: name}
}

// Find follows the symlinks in a path. An absent path gives fs.ErrNotExist, or an *Unseen inside a submodule.
func (f *Files) Find(name string) (Entry, error) {
	name = path.Clean(name)
	entry, err := f.lookUp(name)
	f.record.add(askEntry+name, entryAnswer(entry, err))
	if entry.Path != name {
		f.reads.Files = append(f.reads.Files, name) // an edit would add the file, or replace the link
	}
	return entry, err
}

func (f *Files) lookUp(name string) (Entry, error) {
	entry, err := f.find(name, 0)
	if errors.Is(err, fs.ErrNotExist) {
		if unseen := EmptySubmodule(f.tree.OnDisk(), name); unseen != nil {
			return Entry{}, unseen
		}
	}
	if err != nil {
		return Entry{}, fmt.Errorf("%s: %w", name, err)
	}
	return entry, nil
}

func (f *Files) find(name string, links int) (Entry, error) {
	if entry, known := f.entries[name]; known {
		return entry, nil
	}
	if !filepath.IsLocal(filepath.FromSlash(name)) {
		return Entry{}, ErrOutside
	}
	if _, edited := f.tree.Overlay()[name]; edited {
		return Entry{Path: name}, nil
	}
	parent, err := f.find(path.Dir(name), links)
	if err != nil {
		return Entry{}, err
	}
	entry := Entry{Path: path.Join(parent.Path, path.Base(name))}
	kind, err := f.tree.DiskType(entry.Path)
	switch {
	case err != nil:
		return Entry{}, fs.ErrNotExist
	case kind != fs.ModeSymlink:
		entry.IsDir = kind.IsDir()
	default:
		if entry, err = f.follow(entry.Path, links); err != nil {
			return Entry{}, err
		}
	}
	f.entries[name] = entry
	return entry, nil
}

func (f *Files) follow(link string, links int) (Entry, error) {
	if links >= maxLinks {
		return Entry{}, errors.New("its symlinks form a loop")
	}
	target, err := os.Readlink(f.onDisk(link))
	if target = filepath.ToSlash(target); err != nil || path.IsAbs(target) || filepath.IsAbs(target) {
		return Entry{}, ErrOutside
	}
	target = path.Join(path.Dir(link), target)
	f.reads.Files = append(f.reads.Files, link, target)
	return f.find(target, links+1)
}

func (f *Files) onDisk(name string) string {
	return filepath.Join(f.tree.Dir(), filepath.FromSlash(name))
}

// Read returns a file's real path and its bytes, which the caller must not change.
func (f *Files) Read(name string) (string, []byte, error) {
	entry, err := f.Find(name)
	if err != nil {
		return "", nil, err
	}
	f.reads.Files = append(f.reads.Files, entry.Path)
	data, err := f.tree.ReadFile(entry.Path)
	if err == nil {
		f.record.add(askContent+entry.Path, contentAnswer(f.tree.Digest(entry.Path)))
	} else {
		f.record.add(askContent+entry.Path, failureAnswer(err))
	}
	switch {
	case errors.Is(err, source.ErrTooLarge), errors.Is(err, fs.ErrPermission):
		return entry.Path, nil, &Unseen{Reason: err.Error()}
	case manifest.IsLFSPointer(data):
		return entry.Path, nil, &Unseen{Reason: entry.Path + " is a Git LFS pointer; run git lfs pull"}
	case manifest.IsGitCrypt(data):
		return entry.Path, nil, &Unseen{Reason: entry.Path + " is encrypted with git-crypt"}
	}
	return entry.Path, data, err
}

// Child is one name in a folder. A symlink is not followed, and is no folder.
type Child struct {
	Name   string
	IsDir  bool
	IsLink bool
}

// List returns a folder's children, sorted, without .git.
func (f *Files) List(dir string) ([]Child, error) {
	folder, err := f.Find(dir)
	if err != nil {
		return nil, err
	}
	if !folder.IsDir {
		return nil, fmt.Errorf("%s is not a folder", dir)
	}
	f.reads.Folders = append(f.reads.Folders, folder.Path)
	children, err := f.children(folder.Path)
	f.record.add(askChildren+folder.Path, childrenAnswer(children, err))
	return children, err
}

func (f *Files) children(dir string) ([]Child, error) {
	entries, err := f.tree.DiskEntries(dir)
	if err != nil {
		return nil, &Unseen{Reason: "the folder " + dir + " can't be read"}
	}
	if len(entries) == 0 {
		if unseen := EmptySubmodule(f.tree.OnDisk(), dir); unseen != nil {
			return nil, unseen
		}
	}
	var children []Child
	for _, entry := range entries {
		child := Child{Name: entry.Name(), IsDir: entry.IsDir(), IsLink: entry.Type()&fs.ModeSymlink != 0}
		if child.Name != ".git" {
			children = append(children, child)
		}
	}
	for name := range f.tree.Overlay() {
		if path.Dir(name) == dir {
			children = append(children, Child{Name: path.Base(name)})
		}
	}
	slices.SortStableFunc(children, func(a, b Child) int { return strings.Compare(a.Name, b.Name) })
	return slices.CompactFunc(children, func(a, b Child) bool { return a.Name == b.Name }), nil
}

var submodulePath = regexp.MustCompile(`(?m)^\s*path\s*=\s*"?([^"\r\n]+?)"?\s*$`)

// EmptySubmodule returns an *Unseen if name lies in a submodule that isn't checked out, and nil otherwise.
func EmptySubmodule(tree *source.Tree, name string) error {
	modules, _ := tree.ReadFile(".gitmodules")
	for _, match := range submodulePath.FindAllSubmatch(modules, -1) {
		module := path.Clean(string(match[1]))
		if strings.HasPrefix(name+"/", module+"/") && len(tree.Files(module)) == 0 {
			return &Unseen{Reason: "the submodule " + module + " is not checked out; run git submodule update --init"}
		}
	}
	return nil
}

// Place keeps an error from being located at a file of another repo: there, the place becomes part of its text.
func (f *Files) Place(err error) error {
	if placed, ok := errors.AsType[*manifest.Error](err); ok && f.repo.Remote != "" {
		return errors.New(f.repo.Remote + ": " + placed.Error())
	}
	return err
}
