package action

import (
	"context"
	"os"
	"path/filepath"

	"github.com/syncmend/syncmend/internal/forge/download"
	"github.com/syncmend/syncmend/internal/incident"
	"github.com/syncmend/syncmend/internal/incident/checkout"
	"github.com/syncmend/syncmend/internal/repo/remote"
)

// maxDownload is the most that the files of another commit may take.
const maxDownload = 2 << 30

// downloads holds the commits that a job needs besides its checkout, which is usually shallow.
type downloads struct {
	dir     string
	folders map[string]string
}

func (d *downloads) remove() {
	if d.dir != "" {
		_ = os.RemoveAll(d.dir)
	}
}

// connectBranches lets the bot diagnose any commit. The checkout serves for its own.
func (j *job) connectBranches(fix checkout.Fixer) {
	checkedOut := j.bot.Commit
	j.repo = checkout.Repo{
		Forge:         j.bot.Forge,
		DefaultBranch: j.event.Repository.DefaultBranch,
		Files: func(ctx context.Context, commit string) (string, error) {
			if commit == checkedOut {
				return j.engine.Dir, nil
			}
			return j.download(ctx, commit)
		},
		Scan: func(ctx context.Context, view checkout.View, query incident.Query) (*incident.Diagnosis, error) {
			opts := view.Into(j.engine)
			if view.Dir != j.engine.Dir {
				opts.RepoURLs = remote.Remotes(j.engine.Dir)
			}
			return checkout.DiagnoseWith(ctx, opts, query, fix)
		},
	}
	j.bot.At = j.repo.At
	j.bot.Diagnose = func(ctx context.Context, query incident.Query) (*incident.Diagnosis, error) {
		return j.repo.At(j.bot.Base, j.bot.Commit)(ctx, query)
	}
}

// download returns the scanned folder as it is at a commit.
func (j *job) download(ctx context.Context, commit string) (string, error) {
	d := &j.downloads
	if folder, ok := d.folders[commit]; ok {
		return folder, nil
	}
	if d.dir == "" {
		var err error
		if d.dir, err = os.MkdirTemp(j.Getenv("RUNNER_TEMP"), "syncmend-commits-"); err != nil {
			return "", err
		}
		d.folders = map[string]string{}
	}
	top, _, err := (&download.Cache{Dir: d.dir, MaxBytes: maxDownload}).Get(ctx, 0, j.bot.Forge, commit)
	if err != nil {
		return "", err
	}
	root, err := os.OpenRoot(top)
	if err != nil {
		return "", err
	}
	defer root.Close()
	// This also refuses a link that would lead the scan out of the commit's files.
	if err := root.MkdirAll(j.bot.Folder, 0o700); err != nil {
		return "", err
	}
	d.folders[commit] = filepath.Join(top, filepath.FromSlash(j.bot.Folder))
	return d.folders[commit], nil
}
