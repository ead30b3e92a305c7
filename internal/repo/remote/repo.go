package remote

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/syncmend/syncmend/internal/source/giturl"
)

// ErrNoRevision is returned when a repo or a checkout lacks the revision.
var ErrNoRevision = errors.New("no such branch, tag or commit")

// Repo returns a folder, which the caller must not change, with the files of a git repo or an oci:// source at a
// revision.
func (f *Fetcher) Repo(ctx context.Context, repoURL, revision string) (dir string, err error) {
	repoURL, revision = strings.TrimSpace(repoURL), cmp.Or(strings.TrimSpace(revision), "HEAD")
	var e entry
	if checkout, ok := f.checkouts[giturl.Normalize(repoURL)]; ok {
		e.path, err = f.fromCheckout(ctx, checkout, revision)
	} else if repo, ok := strings.CutPrefix(repoURL, ociScheme); ok {
		e, err = f.ociSource(ctx, strings.TrimRight(repo, "/"), revision)
	} else {
		e, err = f.gitRepo(ctx, repoURL, revision)
	}
	return e.path, failed(repoURL+" at "+revision, err)
}

// fromCheckout falls back to the work tree, which is what the user pointed at.
func (f *Fetcher) fromCheckout(ctx context.Context, checkout, revision string) (string, error) {
	if info, err := os.Stat(checkout); err != nil || !info.IsDir() {
		return "", fmt.Errorf("its checkout %s is not a folder", checkout)
	}
	dir, _, err := f.revisionOfCheckout(ctx, checkout, revision)
	if err != nil && ctx.Err() == nil {
		f.progress(fmt.Sprintf("using the work tree of %s: %v", checkout, err))
		return checkout, nil
	}
	return dir, err
}

// A gitRemote is a URL that is safe to hand to git.
type gitRemote struct {
	url string
	// address is the host:port that it leads to.
	address string
}

var scpLike = regexp.MustCompile(`^(?:(\w[\w.-]*)@)?(\w[\w.-]+)[:/]([\w~/].*)$`)

// parseGitRemote refuses local paths, remote helpers such as ext::, and anything that git or ssh could take for an
// option.
func parseGitRemote(raw string, hosted bool) (gitRemote, error) {
	unsupported := errors.New("not an https, http, ssh or git URL")
	full := raw
	if !strings.Contains(raw, "://") {
		match := scpLike.FindStringSubmatch(raw)
		switch {
		case match == nil:
			return gitRemote{}, unsupported
		case match[1] != "":
			full, raw = "ssh://"+match[2]+"/"+match[3], match[1]+"@"+match[2]+":"+match[3]
		case raw[len(match[2])] == ':':
			full = "ssh://" + match[2] + "/" + match[3]
		case strings.Contains(match[2], "."):
			full, raw = "https://"+raw, "https://"+raw
		}
	}
	u, err := url.Parse(full)
	if err != nil || !isSafeForGit(u, full) {
		return gitRemote{}, unsupported
	}
	// Without a key only a public repo can be read, and only HTTP can be led through the guard.
	if hosted && (u.Scheme == "ssh" || u.Scheme == "git") {
		u = &url.URL{Scheme: "https", Host: strings.TrimSuffix(u.Host, ":"+u.Port()), Path: u.Path}
		raw = u.String()
	}
	return gitRemote{url: raw, address: addressOf(u)}, nil
}

func isSafeForGit(u *url.URL, written string) bool {
	knownScheme := slices.Contains([]string{"https", "http", "ssh", "git"}, u.Scheme) &&
		strings.HasPrefix(written, u.Scheme+"://")
	looksLikeOption := strings.HasPrefix(u.Hostname(), "-") || strings.HasPrefix(u.User.Username(), "-")
	return knownScheme && u.Hostname() != "" && !looksLikeOption && !strings.ContainsAny(u.Path, "\r\n")
}

func (f *Fetcher) gitRepo(ctx context.Context, repoURL, revision string) (entry, error) {
	remote, err := parseGitRemote(repoURL, f.hosted)
	if err != nil {
		return entry{}, err
	}
	commit := strings.ToLower(revision)
	if !isObjectID(commit) {
		commit, err = f.resolveRemote(ctx, remote, revision, Freshness)
		if errors.Is(err, ErrNoRevision) && !f.offline {
			commit, err = f.resolveRemote(ctx, remote, revision, 0) // it may have been pushed since the list was cached
		}
		if err != nil {
			return entry{}, err
		}
	}
	return f.get(ctx, download{
		key:    "git " + remote.url + " " + commit,
		title:  repoURL + " at " + revision,
		maxAge: forever,
		fill: func(ctx context.Context, path string) (string, error) {
			g, err := f.newGit(ctx, path+".git", commit)
			if err != nil {
				return "", err
			}
			defer g.remove()
			if err := g.fetch(ctx, remote, commit); err != nil {
				return "", err
			}
			return g.export(ctx, commit, path)
		},
	})
}

// resolveRemote gives git only patterns and object ids, never a revision as the repo wrote it.
func (f *Fetcher) resolveRemote(
	ctx context.Context, remote gitRemote, revision string, maxAge time.Duration,
) (string, error) {
	patterns := []string{"HEAD", "refs/heads/*", "refs/tags/*"}
	isBranchOrTag := strings.HasPrefix(revision, "refs/heads/") || strings.HasPrefix(revision, "refs/tags/")
	if strings.HasPrefix(revision, "refs/") && !isBranchOrTag {
		patterns = []string{"refs/*"}
	}
	list, err := f.get(ctx, download{
		key:    "refs " + remote.url + " " + patterns[0],
		title:  "the branches and tags of " + remote.url,
		maxAge: maxAge,
		fill: func(ctx context.Context, path string) (string, error) {
			g, err := f.newGit(ctx, path+".git", "")
			if err != nil {
				return "", err
			}
			defer g.remove()
			out, err := g.listRefs(ctx, remote, patterns)
			if err != nil {
				return "", err
			}
			return "", os.WriteFile(path, out, 0o600)
		},
	})
	if err != nil {
		return "", err
	}
	data, err := os.ReadFile(list.path)
	if err != nil {
		return "", err
	}
	return parseRefs(string(data)).resolve(revision, "refs/heads/")
}

// listRefs has a short time limit, because git itself waits minutes for a host that drops packets.
func (g *git) listRefs(ctx context.Context, remote gitRemote, patterns []string) ([]byte, error) {
	limited, cancel := context.WithTimeout(ctx, g.limits.answer)
	defer cancel()
	out, err := g.runOnRemote(limited, remote, []string{"ls-remote"}, patterns...)
	if err != nil && limited.Err() != nil && ctx.Err() == nil {
		return nil, g.network.markDown(remote.address, "it doesn't answer")
	}
	return out, err
}

// fetch gets one commit alone, or else all history: an abbreviated id needs that, and so does an old or a dumb server.
func (g *git) fetch(ctx context.Context, remote gitRemote, commit string) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	go g.watchSize(ctx, cancel)
	command := []string{"fetch", "--quiet", "--no-tags", "--no-recurse-submodules"}
	if isObjectID(commit) {
		_, err := g.runOnRemote(ctx, remote, append(command, "--depth=1"), commit)
		if _, ordinary := errors.AsType[*gitError](err); !ordinary {
			return err
		}
	}
	_, err := g.runOnRemote(ctx, remote, command, "+refs/heads/*:refs/heads/*", "+refs/tags/*:refs/tags/*")
	return err
}

// watchSize ends a download that passes the limit, since git has no limit of its own.
func (g *git) watchSize(ctx context.Context, cancel context.CancelCauseFunc) {
	ticker := time.NewTicker(500 * time.Millisecond)
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
		var size int64
		_ = filepath.Walk(g.dir, func(_ string, info fs.FileInfo, _ error) error {
			if info != nil {
				size += info.Size()
			}
			return nil
		})
		if size > g.limits.tree {
			cancel(tooLarge(g.limits.tree))
		}
	}
}
