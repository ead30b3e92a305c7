package github

import (
	"context"
	"encoding/base64"
	"fmt"
	"net/http"
	"path"
	"unicode/utf8"

	gogithub "github.com/google/go-github/v62/github"

	"github.com/syncmend/syncmend/internal/forge"
)

// maxTreeReads bounds the calls spent on a tree that is too large for one reply.
const maxTreeReads = 200

type gitCommit struct {
	Tree    string
	Parents []string
	Message string
	// Author is NAME <EMAIL>. GitHub fills it in.
	Author string
	SHA    string
}

// Head returns the commit at the tip of a branch.
func (c *Client) Head(ctx context.Context, branch string) (string, error) {
	ref, _, err := c.api.Git.GetRef(ctx, c.owner, c.name, "heads/"+branch)
	return ref.GetObject().GetSHA(), Meaning(Failed("read the branch "+branch, err), forge.ErrEmpty, http.StatusConflict)
}

// Parents returns a commit's parents, in order.
func (c *Client) Parents(ctx context.Context, sha string) ([]string, error) {
	commit, err := c.readCommit(ctx, sha)
	return commit.Parents, err
}

func (c *Client) readCommit(ctx context.Context, sha string) (gitCommit, error) {
	found, _, err := c.api.Git.GetCommit(ctx, c.owner, c.name, sha)
	if err != nil {
		return gitCommit{}, Failed("read the commit "+sha, err)
	}
	commit := gitCommit{Tree: found.GetTree().GetSHA(), Message: found.GetMessage()}
	for _, parent := range found.Parents {
		commit.Parents = append(commit.Parents, parent.GetSHA())
	}
	return commit, nil
}

// MergeBase returns the newest commit that two commits share.
func (c *Client) MergeBase(ctx context.Context, base, head string) (string, error) {
	comparison, _, err := c.api.Repositories.CompareCommits(ctx, c.owner, c.name, base, head,
		&gogithub.ListOptions{PerPage: 1})
	return comparison.GetMergeBaseCommit().GetSHA(), Failed("compare "+base+" with "+head, err)
}

// Files lists, by path, all files, symlinks and submodules of a commit or a tree.
func (c *Client) Files(ctx context.Context, sha string) (map[string]forge.File, error) {
	type folder struct{ path, sha string }
	files := map[string]forge.File{}
	folders := []folder{{"", sha}}
	for next := 0; next < len(folders); next++ {
		if next == maxTreeReads {
			return nil, fmt.Errorf("can't list the files of %s: it takes more than the limit of %d calls", sha, maxTreeReads)
		}
		tree, _, err := c.api.Git.GetTree(ctx, c.owner, c.name, folders[next].sha, true)
		truncated := tree.GetTruncated()
		if truncated {
			tree, _, err = c.api.Git.GetTree(ctx, c.owner, c.name, folders[next].sha, false)
		}
		if err != nil {
			err = Failed("list the files of "+sha, err)
			return nil, Meaning(err, forge.ErrNotFound, http.StatusUnprocessableEntity)
		}
		if tree.GetTruncated() {
			return nil, fmt.Errorf("can't list the files of %s: the folder /%s holds more than GitHub lists", sha,
				folders[next].path)
		}
		for _, entry := range tree.Entries {
			name := path.Join(folders[next].path, entry.GetPath())
			if entry.GetType() != "tree" {
				files[name] = forge.File{Mode: entry.GetMode(), SHA: entry.GetSHA(), Size: entry.GetSize()}
			} else if truncated {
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
		return nil, Failed("read the blob "+sha, err)
	}
	data, err := base64.StdEncoding.DecodeString(blob.GetContent())
	if err != nil || forge.BlobSHA(data) != sha {
		return nil, fmt.Errorf("can't read the blob %s: GitHub sent other bytes", sha)
	}
	return data, nil
}

// createTree returns the tree that is base with these files written over it.
func (c *Client) createTree(ctx context.Context, base string, files []forge.Content) (string, error) {
	var entries []*gogithub.TreeEntry
	for _, file := range files {
		entry := &gogithub.TreeEntry{Path: &file.Path, Mode: &file.Mode, Type: new("blob")}
		if utf8.Valid(file.Data) {
			entry.Content = new(string(file.Data))
		} else {
			// JSON can't carry these bytes as text.
			encoded := &gogithub.Blob{Content: new(base64.StdEncoding.EncodeToString(file.Data)), Encoding: new("base64")}
			blob, _, err := c.api.Git.CreateBlob(ctx, c.owner, c.name, encoded)
			if err != nil {
				return "", Failed("upload "+file.Path, err)
			}
			entry.SHA = new(blob.GetSHA())
		}
		entries = append(entries, entry)
	}
	tree, _, err := c.api.Git.CreateTree(ctx, c.owner, c.name, base, entries)
	return tree.GetSHA(), Failed("upload the patch", err)
}

// createCommit makes a commit. It names no author, because only then does GitHub sign it for an App or an Action.
func (c *Client) createCommit(ctx context.Context, commit gitCommit) (gitCommit, error) {
	request := &gogithub.Commit{Message: &commit.Message, Tree: &gogithub.Tree{SHA: &commit.Tree}}
	for _, parent := range commit.Parents {
		request.Parents = append(request.Parents, &gogithub.Commit{SHA: &parent})
	}
	made, _, err := c.api.Git.CreateCommit(ctx, c.owner, c.name, request, nil)
	commit.SHA = made.GetSHA()
	commit.Author = made.GetAuthor().GetName() + " <" + made.GetAuthor().GetEmail() + ">"
	return commit, Failed("create a commit", err)
}

// createBranch makes a branch, or fails with ErrExists.
func (c *Client) createBranch(ctx context.Context, branch, sha string) error {
	_, _, err := c.api.Git.CreateRef(ctx, c.owner, c.name, reference(branch, sha))
	return Failed("create the branch "+branch, err)
}

// fastForward moves a branch to a descendant of its tip, or fails with ErrMoved.
func (c *Client) fastForward(ctx context.Context, branch, sha string) error {
	_, _, err := c.api.Git.UpdateRef(ctx, c.owner, c.name, reference(branch, sha), false)
	return Failed("update the branch "+branch, err)
}

// reset moves a branch to any commit. It is never retried, since someone may push during the pause.
func (c *Client) reset(ctx context.Context, branch, sha string) error {
	ctx = context.WithValue(ctx, neverRetried{}, true)
	_, _, err := c.api.Git.UpdateRef(ctx, c.owner, c.name, reference(branch, sha), true)
	return Failed("reset the branch "+branch, err)
}

func reference(branch, sha string) *gogithub.Reference {
	return &gogithub.Reference{Ref: new("refs/heads/" + branch), Object: &gogithub.GitObject{SHA: &sha}}
}
