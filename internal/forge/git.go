package forge

import (
	"context"
	"crypto/sha1"
	"fmt"
	"io"
)

// History reads commits and their files.
type History interface {
	// Head returns the newest commit of a branch. It fails with ErrNotFound if there is no such branch, and with
	// ErrEmpty if the repository has no commit.
	Head(ctx context.Context, branch string) (string, error)
	// Parents returns a commit's parents, in order.
	Parents(ctx context.Context, commit string) ([]string, error)
	// MergeBase returns the newest commit that two commits share. It fails with ErrNotFound if there is none, or if
	// either is unknown.
	MergeBase(ctx context.Context, base, head string) (string, error)
	// Files lists a commit's files, symlinks and submodules by path. It fails with ErrNotFound for an unknown commit.
	Files(ctx context.Context, commit string) (map[string]File, error)
	// Blob returns the bytes of the file with this SHA.
	Blob(ctx context.Context, sha string) ([]byte, error)
	// Archive downloads a commit as a gzipped tar file, which may lack or alter some of its files.
	Archive(ctx context.Context, commit string) (io.ReadCloser, error)
}

// Branches writes syncmend's own branches, and never over a person's work.
type Branches interface {
	// Tip reads a branch that syncmend may have pushed. A branch that doesn't exist is not an error.
	Tip(ctx context.Context, branch string) (Tip, error)
	// Push makes the branch hold the commit in place of the expected tip. It fails with ErrMoved if the tip is another
	// by now, and refuses a tip that a person pushed.
	Push(ctx context.Context, expected Tip, commit Commit) error
}

// Tip is the newest commit of a branch.
type Tip struct {
	Branch string
	// SHA is empty if the branch doesn't exist.
	SHA string
	// Ours is true if Push made the commit. It is false once a person has pushed, even an amend.
	Ours bool
	// Base and Patch are those that Push was given. They are empty unless the tip is ours.
	Base, Patch string
}

// TakenOver reports whether the branch exists and its tip is a person's.
func (t Tip) TakenOver() bool { return t.SHA != "" && !t.Ours }

// Commit is a commit to push.
type Commit struct {
	// Base is the commit over whose files Files are written.
	Base  string
	Files []Content
	// Message has no trailers. Push adds those by which Tip knows the commit again.
	Message string
	// Patch is one word that identifies the change.
	Patch string
	// SignOff adds a Signed-off-by trailer for the commit's author.
	SignOff bool
}

// The modes of files, as git writes them.
const (
	ModeFile       = "100644"
	ModeExecutable = "100755"
	ModeSymlink    = "120000"
	ModeSubmodule  = "160000"
)

// File is an entry of a commit's tree that is not a folder.
type File struct {
	Mode string
	SHA  string
	Size int
}

// Content is a file to write.
type Content struct {
	Path string
	Mode string
	Data []byte
}

// BlobSHA returns the name that git gives to a file's bytes.
func BlobSHA(data []byte) string {
	hash := sha1.New()
	fmt.Fprintf(hash, "blob %d\x00", len(data))
	hash.Write(data)
	return fmt.Sprintf("%x", hash.Sum(nil))
}
