package remote

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"

	"github.com/syncmend/syncmend/internal/cache"
	"github.com/syncmend/syncmend/internal/source/giturl"
	"github.com/syncmend/syncmend/internal/source/machine"
	"github.com/syncmend/syncmend/internal/text/redact"
)

// The limits on what is fetched.
const (
	// MaxFileSize bounds a chart archive or a plain URL, and MaxIndexSize a chart repository's index.
	MaxFileSize  = 64 << 20
	MaxIndexSize = 128 << 20
	// MaxTreeSize and MaxTreeFiles bound a git revision or an archive, as downloaded and as unpacked.
	MaxTreeSize  = 1 << 30
	MaxTreeFiles = 200_000
	MaxCacheSize = 4 << 30
	// Freshness is how long a branch, a tag, an index or a URL is trusted before it is fetched again.
	Freshness = 15 * time.Minute
	// Timeout bounds one download.
	Timeout = 3 * time.Minute

	maxParallel = 8
	forever     = time.Duration(1<<63 - 1)
)

// ErrOffline is returned for what the cache doesn't hold when Options.Offline is set.
var ErrOffline = errors.New("offline, and not in the cache")

// Options says how to fetch.
type Options struct {
	// Offline serves only the cache and Checkouts. It opens no socket and starts no program.
	Offline bool
	// CacheDir is empty for the user's cache folder.
	CacheDir string
	// Checkouts maps the URL of a git repo to a local folder.
	Checkouts map[string]string
	Branches  Branches
	// Hosted uses none of the user's credentials or proxies, and reaches only public addresses and AllowedNetworks.
	Hosted bool
	// AllowedNetworks are CIDR ranges or single addresses.
	AllowedNetworks []string
	// Progress is told of each download. Its calls never overlap.
	Progress func(message string)
}

// Fetcher is safe for concurrent use. It answers each question once, failures included, so make one for each run.
type Fetcher struct {
	offline   bool
	hosted    bool
	checkouts map[string]string
	branches  Branches
	network   *network
	cache     *diskCache
	spare     spareCache
	fault     machine.Latch
	limits    limits
	slots     chan struct{}
	progress  func(string)

	entries cache.Map[string, entry]
	indexes cache.Map[string, []release]
	clones  cache.Map[string, *clone]
	// anonymous sends no credentials. Each Helm repository of the user's has a transport of its own, under its URL.
	anonymous    func() http.RoundTripper
	transports   cache.Map[string, http.RoundTripper]
	repositories func() ([]helmRepository, error)
}

// limits holds the constants, so that tests can reach them with small input.
type limits struct {
	file, index, tree int64
	files             int
	answer, timeout   time.Duration
}

// New touches neither the disk nor the network.
func New(opts Options) (*Fetcher, error) {
	network, err := newNetwork(opts.Hosted, opts.AllowedNetworks)
	if err != nil {
		return nil, err
	}
	f := &Fetcher{
		offline:   opts.Offline,
		hosted:    opts.Hosted,
		network:   network,
		checkouts: map[string]string{},
		branches:  opts.Branches,
		cache:     &diskCache{dir: opts.CacheDir, maxSize: MaxCacheSize, now: time.Now},
		limits: limits{
			file: MaxFileSize, index: MaxIndexSize, tree: MaxTreeSize, files: MaxTreeFiles,
			answer: answerTimeout, timeout: Timeout,
		},
		anonymous:    sync.OnceValue(func() http.RoundTripper { return network.transport(nil) }),
		slots:        make(chan struct{}, maxParallel),
		repositories: sync.OnceValues(readHelmRepositories),
	}
	if opts.Hosted {
		// What was fetched with credentials, or from a network that is no longer allowed, must not be served.
		f.cache.partition = "hosted " + strings.Join(opts.AllowedNetworks, " ")
		f.repositories = func() ([]helmRepository, error) { return nil, nil }
	}
	for repo, dir := range opts.Checkouts {
		name := giturl.Normalize(repo)
		if other, taken := f.checkouts[name]; taken && other != dir {
			return nil, fmt.Errorf("two different checkouts are given for %s", name)
		}
		f.checkouts[name] = dir
	}
	var mu sync.Mutex
	f.progress = func(message string) {
		if opts.Progress != nil {
			mu.Lock()
			defer mu.Unlock()
			opts.Progress(redact.Text(message))
		}
	}
	return f, nil
}

// A download makes one cache entry.
type download struct {
	key    string
	title  string
	maxAge time.Duration
	// fill writes a file or a folder at path, and may return a note to keep with it. It must not start another download.
	fill func(ctx context.Context, path string) (note string, err error)
}

// get returns a download from the cache, or makes it. An entry past its age still serves when its host can't be
// reached.
func (f *Fetcher) get(ctx context.Context, d download) (entry, error) {
	return f.entries.Get(ctx, fmt.Sprint(d.key, d.maxAge), func() (entry, error) {
		cached, found := f.cache.lookup(d.key)
		if found && (f.offline || f.cache.now().Sub(cached.Fetched) < d.maxAge) {
			return cached, nil
		}
		if f.offline {
			return entry{}, ErrOffline
		}
		made, err := f.run(ctx, d)
		if _, down := errors.AsType[*unreachableError](err); down && found {
			f.progress(fmt.Sprintf("using an older copy of %s: %v", d.title, err))
			return cached, nil
		}
		return made, err
	})
}

func (f *Fetcher) run(ctx context.Context, d download) (entry, error) {
	select {
	case f.slots <- struct{}{}:
		defer func() { <-f.slots }()
	case <-ctx.Done():
		return entry{}, ctx.Err()
	}
	f.progress("fetching " + d.title)
	tooSlow := fmt.Errorf("not done within the time limit of %s", f.limits.timeout)
	ctx, cancel := context.WithTimeoutCause(ctx, f.limits.timeout, tooSlow)
	defer cancel()
	made, err := f.store(d.key, func(path string) (string, error) { return d.fill(ctx, path) })
	if err != nil && ctx.Err() != nil {
		return entry{}, context.Cause(ctx)
	}
	return made, err
}

// failure says what could not be fetched, with no credential in its text.
type failure struct {
	what  string
	cause error
}

func (e *failure) Error() string { return redact.Text(e.what + ": " + e.cause.Error()) }
func (e *failure) Unwrap() error { return e.cause }

func failed(what string, err error) error {
	if err == nil {
		return nil
	}
	// The request's own URL would say the same again.
	if request, ok := errors.AsType[*url.Error](err); ok {
		err = request.Err
	}
	return &failure{what, err}
}

func tooLarge(limit int64) error {
	return fmt.Errorf("larger than the limit of %g MiB", float64(limit)/(1<<20))
}
