package engine

import (
	"cmp"

	"github.com/syncmend/syncmend/internal/cache/store"
	"github.com/syncmend/syncmend/internal/repo/remote"
	"github.com/syncmend/syncmend/internal/source/giturl"
)

// maxSharedCache is small because a CI runner downloads all of it for each job.
const maxSharedCache = 256 << 20

func (s *Session) openStores() {
	opts := store.Options{Dir: s.opts.RenderCache, Repo: s.repoName(), Warn: s.opts.Progress}
	s.store = store.Open(opts)
	opts.Dir = s.opts.SharedRenderCache
	opts.MaxSize = maxSharedCache
	s.sharedStore = store.Open(opts)
}

// repoName is the same for every checkout of a repo that has a URL.
func (s *Session) repoName() string {
	urls := s.opts.RepoURLs
	if len(urls) == 0 {
		urls = remote.Remotes(s.Tree.Dir())
	}
	if len(urls) == 0 {
		return "folder " + s.Tree.Dir()
	}
	return "url " + cmp.Or(giturl.Normalize(urls[0]), urls[0])
}
