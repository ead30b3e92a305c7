package forge

import (
	"context"
	"crypto/sha1"
	"encoding/base64"
	"fmt"
	"path"
	"unicode/utf8"

	"github.com/google/go-github/v62/github"
)

// The modes of a tree's entries.
const (
	ModeFile       = "100644"
	ModeExecutable = "100755"
	ModeSymlink    = "120000"
	ModeSubmodule  = "160000"
)

// maxTreeReads bounds the calls spent on a tree that is too large for one reply.
const maxTreeReads = 200

// File is an entry of a commit's tree that is not a folder.
type File struct {
	Mode string
	SHA  string
	Size int
}

// Commit is a git commit.
type Commit struct {
	SHA     string
	Tree    string
	Parents []string
	Message string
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

// Head returns the commit at the tip of a branch. For a branch that doesn't exist the error's Status is 404.
func (c *Client) Head(ctx context.Context, branch string) (string, error) {
	ref, _, err := c.api.Git.GetRef(ctx, c.owner, c.name, "heads/"+branch)
	return ref.GetObject().GetSHA(), failed("read the branch "+branch, err)
}

// Commit reads a commit.
func (c *Client) Commit(ctx context.Context, sha string) (Commit, error) {
	found, _, err := c.api.Git.GetCommit(ctx, c.owner, c.name, sha)
	if err != nil {
		return Commit{}, failed("read the commit "+sha, err)
	}
	commit := Commit{SHA: sha, Tree: found.GetTree().GetSHA(), Message: found.GetMessage()}
	for _, parent := range found.Parents {
		commit.Parents = append(commit.Parents, parent.GetSHA())
	}
	return commit, nil
}

// MergeBase returns the newest commit that two commits share.
func (c *Client) MergeBase(ctx context.Context, base, head string) (string, error) {
	comparison, _, err := c.api.Repositories.CompareCommits(ctx, c.owner, c.name, base, head, &github.ListOptions{PerPage: 1})
	return comparison.GetMergeBaseCommit().GetSHA(), failed("compare "+base+" with "+head, err)
}

// Files lists, by path, all files, symlinks and submodules of a commit or a tree.
func (c *Client) Files(ctx context.Context, sha string) (map[string]File, error) {
	type folder struct{ path, sha string }
	files := map[string]File{}
	folders := []folder{{"", sha}}
	for next := 0; next < len(folders); next++ {
		if next == maxTreeReads {
			return nil, fmt.Errorf("can't list the files of %s: it takes more than the limit of %d calls", sha, maxTreeReads)
		}
		tree, _, err := c.api.Git.GetTree(ctx, c.owner, c.name, folders[next].sha, true)
		cut := tree.GetTruncated()
		if cut {
			tree, _, err = c.api.Git.GetTree(ctx, c.owner, c.name, folders[next].sha, false)
		}
		if err != nil {
			return nil, failed("list the files of "+sha, err)
		}
		if tree.GetTruncated() {
			return nil, fmt.Errorf("can't list the files of %s: the folder /%s holds more than GitHub lists", sha, folders[next].path)
		}
		for _, entry := range tree.Entries {
			name := path.Join(folders[next].path, entry.GetPath())
			if entry.GetType() != "tree" {
				files[name] = File{Mode: entry.GetMode(), SHA: entry.GetSHA(), Size: entry.GetSize()}
			} else if cut {
				folders = append(folders, folder{name, entry.GetSHA()})
			}
		}
	}
	return files, nil
}

// Blob returns a file's bytes.
func (c *Client) Blob(ctx context.Context, sha string) ([]byte, error) {
	blob, _, err := c.api.Git.GetBlob(ctx, c.owner, c.name, sha)
	if err != nil {
		return nil, failed("read the blob "+sha, err)
	}
	data, err := base64.StdEncoding.DecodeString(blob.GetContent())
	if err != nil || BlobSHA(data) != sha {
		return nil, fmt.Errorf("can't read the blob %s: GitHub sent other bytes", sha)
	}
	return data, nil
}

// CreateTree returns the tree that is base with these files written over it.
func (c *Client) CreateTree(ctx context.Context, base string, files []Content) (string, error) {
	var entries []*github.TreeEntry
	for _, file := range files {
		entry := &github.TreeEntry{Path: &file.Path, Mode: &file.Mode, Type: new("blob")}
		if utf8.Valid(file.Data) {
			entry.Content = new(string(file.Data))
		} else {
			// JSON can't carry these bytes as text.
			encoded := &github.Blob{Content: new(base64.StdEncoding.EncodeToString(file.Data)), Encoding: new("base64")}
			blob, _, err := c.api.Git.CreateBlob(ctx, c.owner, c.name, encoded)
			if err != nil {
				return "", failed("upload "+file.Path, err)
			}
			entry.SHA = new(blob.GetSHA())
		}
		entries = append(entries, entry)
	}
	tree, _, err := c.api.Git.CreateTree(ctx, c.owner, c.name, base, entries)
	return tree.GetSHA(), failed("upload the patch", err)
}

// CreateCommit makes a commit. It names no author, because only then does GitHub sign it for an App or an Action.
func (c *Client) CreateCommit(ctx context.Context, commit Commit) (string, error) {
	request := &github.Commit{Message: &commit.Message, Tree: &github.Tree{SHA: &commit.Tree}}
	for _, parent := range commit.Parents {
		request.Parents = append(request.Parents, &github.Commit{SHA: &parent})
	}
	made, _, err := c.api.Git.CreateCommit(ctx, c.owner, c.name, request, nil)
	return made.GetSHA(), failed("create a commit", err)
}

// CreateBranch makes a branch, or fails with ErrExists.
func (c *Client) CreateBranch(ctx context.Context, branch, sha string) error {
	_, _, err := c.api.Git.CreateRef(ctx, c.owner, c.name, reference(branch, sha))
	return failed("create the branch "+branch, err)
}

// Advance moves a branch to a descendant of its tip, or fails with ErrMoved.
func (c *Client) Advance(ctx context.Context, branch, sha string) error {
	_, _, err := c.api.Git.UpdateRef(ctx, c.owner, c.name, reference(branch, sha), false)
	return failed("update the branch "+branch, err)
}

// Reset moves a branch to any commit. It is never retried, since someone may push during the pause.
func (c *Client) Reset(ctx context.Context, branch, sha string) error {
	ctx = context.WithValue(ctx, impatient{}, true)
	_, _, err := c.api.Git.UpdateRef(ctx, c.owner, c.name, reference(branch, sha), true)
	return failed("reset the branch "+branch, err)
}

func reference(branch, sha string) *github.Reference {
	return &github.Reference{Ref: new("refs/heads/" + branch), Object: &github.GitObject{SHA: &sha}}
}
