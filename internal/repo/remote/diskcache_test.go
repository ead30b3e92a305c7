package remote

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/syncmend/syncmend/internal/dev/testtool"
)

func wantFile(t *testing.T, f *Fetcher, url, want string) {
	t.Helper()
	if data, err := f.File(t.Context(), url); err != nil || string(data) != want {
		t.Errorf("%s gives %.40q, %v", url, data, err)
	}
}

func TestOfflineTouchesNothing(t *testing.T) {
	s, cache := serve(t, answer("")), filepath.Join(t.TempDir(), "cache")
	f := newFetcher(t, Options{CacheDir: cache, Offline: true})
	host := strings.TrimPrefix(s.URL, "http://")
	_, file := f.File(t.Context(), s.URL)
	_, _, chart := f.Chart(t.Context(), s.URL, "shop", "1.x")
	_, _, ociChart := f.Chart(t.Context(), host, "shop", "1.x")
	_, repo := f.Repo(t.Context(), s.URL+"/repo", "main")
	_, artifact := f.Repo(t.Context(), "oci://"+host+"/a", "")
	for _, err := range []error{file, chart, ociChart, repo, artifact} {
		if !errors.Is(err, ErrOffline) {
			t.Errorf("got %v", err)
		}
	}
	if _, err := os.Stat(cache); err == nil || s.requests.Load() != 0 {
		t.Errorf("the cache was created, or %d requests were sent", s.requests.Load())
	}
}

func TestRunsShareTheCacheAndEachAsksOnce(t *testing.T) {
	s, cache := serve(t, answer("content")), t.TempDir()
	var group sync.WaitGroup
	const runs, urls = 4, 12
	for range runs {
		f := newFetcher(t, Options{CacheDir: cache})
		for i := range 5 * urls {
			group.Go(func() { wantFile(t, f, fmt.Sprint(s.URL, "/", i%urls), "content") })
		}
	}
	group.Wait()
	if n := s.requests.Load(); n > runs*urls {
		t.Errorf("%d requests", n)
	}
}

func TestOneCallersCancelDoesNotFailTheNext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	s := serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if ctx.Err() == nil {
			cancel()
			<-r.Context().Done()
		}
		fmt.Fprint(w, "content")
	}))
	f := newFetcher(t, Options{})
	if _, err := f.File(ctx, s.URL); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	wantFile(t, f, s.URL, "content")
}

func TestDamageIsFetchedAgain(t *testing.T) {
	s := serve(t, answer("content"))
	for name, damage := range map[string]func(generation string) error{
		"changed bytes": func(dir string) error { return os.WriteFile(filepath.Join(dir, dataName), []byte("CONTENT"), 0o600) },
		"lost data":     func(dir string) error { return os.Remove(filepath.Join(dir, dataName)) },
		"a cut record":  func(dir string) error { return os.Truncate(filepath.Join(dir, recordFile), 9) },
		"a file for a folder": func(dir string) error {
			return errors.Join(os.RemoveAll(filepath.Dir(dir)), os.WriteFile(filepath.Dir(dir), nil, 0o600))
		},
	} {
		cache := t.TempDir()
		wantFile(t, newFetcher(t, Options{CacheDir: cache}), s.URL, "content")
		testtool.Must(t, damage(filepath.Dir(filepath.Join(cache, filesUnder(t, cache)[0]))))
		if _, err := newFetcher(t, Options{CacheDir: cache, Offline: true}).File(t.Context(), s.URL); !errors.Is(err, ErrOffline) {
			t.Errorf("%s: offline gives %v", name, err)
		}
		wantFile(t, newFetcher(t, Options{CacheDir: cache}), s.URL, "content")
		wantFile(t, newFetcher(t, Options{CacheDir: cache, Offline: true}), s.URL, "content")
	}
}

func TestTheLeastRecentlyUsedIsEvicted(t *testing.T) {
	content := strings.Repeat("x", 1000)
	s, cache := serve(t, answer(content)), t.TempDir()
	at := func(hours int, offline bool) *Fetcher {
		f := aged(newFetcher(t, Options{CacheDir: cache, Offline: offline}), time.Duration(hours)*time.Hour)
		f.cache.maxSize = 2500
		return f
	}
	held := func(hours int) (names string) {
		for _, name := range []string{"a", "b", "c", "d"} {
			if _, err := at(hours, true).File(t.Context(), s.URL+"/"+name); err == nil {
				names += name
			}
		}
		return names
	}
	abandoned := filepath.Join(cache, cacheFormat, scratch+"killed")
	testtool.Must(t, os.MkdirAll(abandoned, 0o700))
	wantFile(t, at(0, false), s.URL+"/a", content)
	wantFile(t, at(1, false), s.URL+"/b", content)
	wantFile(t, at(2, true), s.URL+"/a", content)
	wantFile(t, at(3, false), s.URL+"/c", content)
	if _, err := os.Stat(abandoned); held(4) != "ac" || err == nil {
		t.Errorf("the cache holds %q; the abandoned folder: %v", held(4), err)
	}
	wantFile(t, at(4, false), s.URL+"/d", content)
	if got := held(4); got != "acd" {
		t.Errorf("entries that another run may be reading were evicted: %q is left", got)
	}
}

func TestDownloadsThatFail(t *testing.T) {
	mux := http.NewServeMux()
	mux.HandleFunc("/endless", func(w http.ResponseWriter, _ *http.Request) {
		for err := error(nil); err == nil; {
			_, err = w.Write(make([]byte, 64<<10))
		}
	})
	mux.HandleFunc("/silent", func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
	mux.Handle("/loop", redirectTo(""))
	base := strings.Replace(serve(t, mux).URL, "://", "://reader:hunter2@", 1)
	for url, want := range map[string]string{
		base + "/endless": "larger than the limit of 1 MiB", base + "/silent": "time limit of 50ms", base + "/loop": "more than 10 redirects",
		base + "/absent?token=hunter2": "404 Not Found", "file:///" + t.TempDir(): "not an http or https URL",
	} {
		var progress string
		f := newFetcher(t, Options{Progress: func(message string) { progress += message }})
		if f.limits.file = 1 << 20; strings.HasSuffix(url, "silent") {
			f.limits.timeout = 50 * time.Millisecond
		}
		_, err := f.File(t.Context(), url)
		wantError(t, err, want)
		if said := fmt.Sprint(err, progress); strings.Contains(said, "hunter2") || filesUnder(t, f.cache.dir) != nil {
			t.Errorf("a password in %q, or files left: %v", said, filesUnder(t, f.cache.dir))
		}
	}
}

func TestArchivesStayInTheirFolder(t *testing.T) {
	for _, c := range []struct{ entries, want []string }{
		{entries: []string{"../out=x"}},
		{[]string{"a/b=x", "l->a/b", ".git/config=x", "up->../archive"}, []string{"a/b", "l"}},
		{[]string{"way->..", "way/out=x"}, []string{"way/out"}},
		{[]string{"here->.", "up->here/.."}, []string{"here"}},
	} {
		dir := t.TempDir()
		archive, tree := filepath.Join(dir, "archive"), filepath.Join(dir, "tree")
		testtool.Must(t, os.WriteFile(archive, archiveOf(t, c.entries...), 0o600))
		err := newFetcher(t, Options{}).unpack(t.Context(), archive, tree, false)
		if got := filesUnder(t, tree); (err == nil) != (c.want != nil) || !slices.Equal(got, c.want) || len(filesUnder(t, dir)) != len(got)+1 {
			t.Errorf("%v gives %v, %v", c.entries, filesUnder(t, dir), err)
		}
	}
}
