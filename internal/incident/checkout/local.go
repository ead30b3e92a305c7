package checkout

import (
	"context"
	"os"
	"path/filepath"

	"github.com/syncmend/syncmend/internal/engine"
	"github.com/syncmend/syncmend/internal/forge/download"
	"github.com/syncmend/syncmend/internal/incident"
	"github.com/syncmend/syncmend/internal/repo/remote"
)

// maxDownload is the most that the files of another commit may take.
const maxDownload = 2 << 30

// Local is a Repo of which one commit is on disk, often in a shallow checkout. It downloads any other that is needed.
type Local struct {
	Repo
	bot  *incident.Bot
	opts *engine.Options
	fix  Fixer
	// checkedOut is empty for a folder that is not known to be a commit.
	checkedOut string
	// dir is made in temp, for the downloads.
	temp, dir  string
	downloaded map[string]string
}

// Connect lets a bot diagnose any commit. The folder in opts serves for the bot's own. Later changes to the bot and to
// the options count. An empty temp is the system's folder for temporary files. The caller must call Close.
func Connect(bot *incident.Bot, opts *engine.Options, fix Fixer, temp string) *Local {
	l := &Local{bot: bot, opts: opts, fix: fix, checkedOut: bot.Commit, temp: temp, downloaded: map[string]string{}}
	l.Repo = Repo{Forge: bot.Forge, Files: l.files, Scan: l.scan}
	bot.At = l.At
	bot.Diagnose = func(ctx context.Context, query incident.Query) (*incident.Diagnosis, error) {
		return l.At(bot.Base, bot.Commit)(ctx, query)
	}
	return l
}

// Close removes the downloads. It does nothing for nil.
func (l *Local) Close() {
	if l != nil && l.dir != "" {
		_ = os.RemoveAll(l.dir)
	}
}

func (l *Local) scan(ctx context.Context, view View, query incident.Query) (*incident.Diagnosis, error) {
	opts := view.Into(*l.opts)
	if view.Dir != l.opts.Dir && len(opts.RepoURLs) == 0 {
		opts.RepoURLs = remote.Remotes(l.opts.Dir)
	}
	if query.OneBranch {
		return Diagnose(ctx, opts, query) // a person's pull request is only read, and never rehearsed
	}
	return diagnose(ctx, opts, query, l.fix)
}

// files returns the scanned folder as it is at a commit.
func (l *Local) files(ctx context.Context, commit string) (folder string, err error) {
	if commit == l.checkedOut {
		return l.opts.Dir, nil
	}
	if folder, ok := l.downloaded[commit]; ok {
		return folder, nil
	}
	if l.dir == "" {
		if l.dir, err = os.MkdirTemp(l.temp, "syncmend-commits-"); err != nil {
			return "", err
		}
	}
	top, _, err := (&download.Cache{Dir: l.dir, MaxBytes: maxDownload}).Get(ctx, 0, l.bot.Forge, commit)
	if err != nil {
		return "", err
	}
	root, err := os.OpenRoot(top)
	if err != nil {
		return "", err
	}
	defer root.Close()
	// This also refuses a link that would lead the scan out of the commit's files.
	if err := root.MkdirAll(l.bot.Folder, 0o700); err != nil {
		return "", err
	}
	l.downloaded[commit] = filepath.Join(top, filepath.FromSlash(l.bot.Folder))
	return l.downloaded[commit], nil
}
