package incident

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/syncmend/syncmend/internal/forge"
	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/source"
)

var (
	findingID    = regexp.MustCompile(`^\w{1,64}$`)
	hunkPosition = regexp.MustCompile(`(?m)^@@ .*$`)
	manifestName = regexp.MustCompile(`(?i)(\.(ya?ml|json|jsonnet|libsonnet|tpl)|(^|/)Kustomization)$`)
)

// patch is a finding's edits as they apply to the head of the base branch.
type patch struct {
	finding *model.Finding
	files   []forge.Content
	digest  string
}

// patchDigest covers the changed lines and those around them, but not their positions. So it stays the same
// exactly as long as an earlier commit of the patch still merges to the same result.
func (r *run) patchDigest(finding *model.Finding) string {
	var diffs []string
	for _, edit := range finding.Fix.Edits {
		name := path.Join(r.Folder, edit.Path)
		diff := udiff.Unified(name, name, string(withLF(edit.Before)), string(withLF(edit.After)))
		diffs = append(diffs, hunkPosition.ReplaceAllString(diff, "@@"))
	}
	slices.Sort(diffs)
	return digest(diffs...)
}

func withLF(data []byte) []byte { return bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n")) }

func (r *run) files(ctx context.Context, commit string) (map[string]forge.File, error) {
	if r.trees[commit] == nil {
		files, err := r.Forge.Files(ctx, commit)
		if errors.Is(err, forge.ErrNotFound) {
			return nil, fmt.Errorf("%w: GitHub doesn't have its commit %s", ErrStale, shortSHA(commit))
		} else if err != nil {
			return nil, err
		}
		r.trees[commit] = files
	}
	return r.trees[commit], nil
}

// onBase places a finding's edits on the head of the base branch. That may have moved since the diagnosis,
// as long as the files which the finding rests on have not.
func (r *run) onBase(ctx context.Context, finding *model.Finding) (*patch, error) {
	if !findingID.MatchString(finding.ID) {
		return nil, fmt.Errorf("the finding id %q can't name a branch", finding.ID)
	}
	atHead, err := r.files(ctx, r.head)
	if err != nil {
		return nil, err
	}
	diagnosed, err := r.files(ctx, r.Commit)
	if err != nil {
		return nil, err
	}
	p := &patch{finding: finding, digest: r.patchDigest(finding)}
	var differing []string
	for _, edit := range finding.Fix.Edits {
		if !fs.ValidPath(edit.Path) {
			return nil, fmt.Errorf("the patch edits %q, which is outside the folder", edit.Path)
		}
		name := path.Join(r.Folder, edit.Path)
		content, ok := applyEdit(edit, atHead[name])
		if !ok {
			differing = append(differing, name)
		}
		content.Path = name
		p.files = append(p.files, content)
	}
	for _, link := range finding.Chain {
		name := path.Join(r.Folder, link.File)
		changed := atHead[name] != diagnosed[name]
		uncommitted := r.Worktree != "" && link.File != "" && !tracked(atHead, name)
		if changed || uncommitted {
			differing = append(differing, name)
		}
	}
	return p, r.staleError(differing)
}

// tracked also holds for a path that leads through a symlink or into a submodule.
func tracked(files map[string]forge.File, name string) bool {
	for name != path.Dir(name) && files[name].SHA == "" {
		name = path.Dir(name)
	}
	return files[name].SHA != ""
}

// applyEdit returns the file after the edit, and whether the file is still the one that the edit was made for.
func applyEdit(edit model.Edit, file forge.File) (forge.Content, bool) {
	switch {
	case edit.Before == nil:
		return forge.Content{Mode: forge.ModeFile, Data: edit.After}, file.SHA == ""
	case !isRegular(file):
		return forge.Content{}, false
	case forge.BlobSHA(edit.Before) == file.SHA:
		return forge.Content{Mode: file.Mode, Data: edit.After}, true
	default:
		// git may have converted the line ends on checkout, as it would convert them back on commit.
		return forge.Content{Mode: file.Mode, Data: withLF(edit.After)}, forge.BlobSHA(withLF(edit.Before)) == file.SHA
	}
}

// sameContent allows for line ends that git converted on checkout.
func sameContent(data []byte, file forge.File) bool {
	return forge.BlobSHA(data) == file.SHA || forge.BlobSHA(withLF(data)) == file.SHA
}

func isRegular(file forge.File) bool {
	return file.Mode == forge.ModeFile || file.Mode == forge.ModeExecutable
}

func (r *run) checkWorktree(ctx context.Context) error {
	if r.Worktree == "" {
		return nil
	}
	files, err := r.files(ctx, r.head)
	if err != nil {
		return err
	}
	tree, err := source.Open(r.Worktree)
	if err != nil {
		return err
	}
	defer tree.Close()
	names := slices.Sorted(maps.Keys(files))
	if !slices.ContainsFunc(names, func(name string) bool { return strings.HasPrefix(name, r.Folder+"/") }) {
		// The folder may be a copy of the repository that only happens to lie in another checkout.
		r.Folder = ""
	}
	var differing []string
	for _, name := range names {
		local, inside := strings.CutPrefix(name, strings.TrimPrefix(r.Folder+"/", "/"))
		file := files[name]
		isManifest := manifestName.MatchString(name) && !strings.HasPrefix(name, ".github/")
		readable := isRegular(file) && file.Size <= source.MaxFileSize
		if !inside || !isManifest || !readable {
			continue
		}
		if data, err := tree.ReadFile(local); err != nil || !sameContent(data, file) {
			differing = append(differing, name)
		}
	}
	return r.staleError(differing)
}

func (r *run) staleError(names []string) error {
	if len(names) == 0 {
		return nil
	}
	slices.Sort(names)
	return fmt.Errorf("%w %s at %s, in %s; bring the two into line and run again", ErrStale, r.Base,
		shortSHA(r.head), listNames(slices.Compact(names), 5))
}

// requireCurrent guards the steps that an outdated diagnosis must never take.
func (r *run) requireCurrent(ctx context.Context) error {
	head, err := r.Forge.Head(ctx, r.Base)
	if err == nil && head != r.Commit {
		return fmt.Errorf("%w: it is at %s, and %s has moved to %s", ErrStale, shortSHA(r.Commit), r.Base, shortSHA(head))
	}
	return err
}

func shortSHA(commit string) string { return commit[:min(len(commit), 7)] }
