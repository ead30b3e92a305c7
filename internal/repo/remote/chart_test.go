package remote

import (
	"bytes"
	"encoding/pem"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/syncmend/syncmend/internal/dev/testtool"
)

// packageCharts has Helm package the chart "shop" in these versions, and index the folder.
func packageCharts(t *testing.T, helm string, versions ...string) string {
	dir := testtool.WriteTree(t, map[string]string{"shop/Chart.yaml": "apiVersion: v2\nname: shop\nversion: 0.0.1", "shop/state": "chart"})
	for _, version := range versions {
		run(t, dir, helm, "package", "shop", "--version", version)
	}
	run(t, dir, helm, "repo", "index", ".")
	return dir
}

func wantChart(t *testing.T, f *Fetcher, repoURL, wanted, packages, want string) {
	t.Helper()
	path, version, err := f.Chart(t.Context(), repoURL, "shop", wanted)
	got, _ := os.ReadFile(path)
	original, _ := os.ReadFile(filepath.Join(packages, "shop-"+want+".tgz"))
	if err != nil || version != want || len(got) == 0 || !bytes.Equal(got, original) {
		t.Errorf("%s %q gives version %q and %d bytes, %v; want %s", repoURL, wanted, version, len(got), err, want)
	}
}

func TestChartRepository(t *testing.T) {
	helm := testtool.Path(t, "helm")
	newHome(t, nil)
	packages := packageCharts(t, helm, "1.2.0", "1.10.0", "v2.0.0", "3.0.0-rc.1")
	files := http.FileServer(http.Dir(packages))
	repo, cache := serve(t, http.StripPrefix("/charts", files)), t.TempDir()
	url := repo.URL + "/charts/"
	versions := map[string]string{"1.2.0": "1.2.0", "^1.0.0": "1.10.0", "1.2": "1.2.0", "2.0.0": "v2.0.0", "*": "v2.0.0", "": "v2.0.0", ">=3.0.0-0": "3.0.0-rc.1"}

	f := newFetcher(t, Options{CacheDir: cache})
	for wanted, want := range versions {
		wantChart(t, f, url, wanted, packages, want)
	}
	if n := repo.requests.Load(); n != 5 {
		t.Errorf("%d requests for one index and four archives", n)
	}

	t.Run("offline", func(t *testing.T) {
		offline := newFetcher(t, Options{CacheDir: cache, Offline: true})
		for wanted, want := range versions {
			wantChart(t, offline, url, wanted, packages, want)
		}
		if _, _, err := offline.Chart(t.Context(), repo.URL, "shop", "1.2.0"); !errors.Is(err, ErrOffline) || repo.requests.Load() != 5 {
			t.Errorf("another repository gives %v after %d requests", err, repo.requests.Load())
		}
	})
	t.Run("released since the index was cached", func(t *testing.T) {
		run(t, packages, helm, "package", "shop", "--version", "4.0.0")
		run(t, packages, helm, "repo", "index", "--json", ".")
		wantChart(t, newFetcher(t, Options{CacheDir: cache}), url, "4.0.0", packages, "4.0.0")
	})
	t.Run("absent", func(t *testing.T) {
		_, _, err := f.Chart(t.Context(), url, "shop", "9.0.0")
		wantError(t, err, "chart shop 9.0.0 from "+url+": no version matches; the newest is 4.0.0")
		_, _, err = f.Chart(t.Context(), url, "blog", "1.0.0")
		wantError(t, err, "no chart of this name")
	})
	t.Run("credentials", func(t *testing.T) { testHelmCredentials(t, helm, packages) })
}

func testHelmCredentials(t *testing.T, helm, packages string) {
	files := http.FileServer(http.Dir(packages))
	storage := serve(t, withoutCredentials(t, files))
	private := serve(t, withPassword(redirectTo(storage.URL)))
	_, _, err := newFetcher(t, Options{}).Chart(t.Context(), private.URL, "shop", "1.2.0")
	wantError(t, err, "401 Unauthorized: credentials are missing or refused")

	secure := httptest.NewTLSServer(withPassword(files))
	defer secure.Close()
	home := newHome(t, map[string]string{"ca.pem": string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: secure.Certificate().Raw}))})
	run(t, home, helm, "repo", "add", "secure", secure.URL, "--username=reader", "--password=hunter2", "--ca-file="+filepath.Join(home, "ca.pem"))
	cache := t.TempDir()
	wantChart(t, newFetcher(t, Options{CacheDir: cache}), "@secure", "1.2.0", packages, "1.2.0")
	_, _, err = newFetcher(t, Options{CacheDir: cache, Hosted: true, Offline: true}).Chart(t.Context(), secure.URL, "shop", "1.2.0")
	wantError(t, err, ErrOffline.Error())

	elsewhere := serve(t, withPassword(answer(fmt.Sprintf("entries: {shop: [{version: 1.2.0, urls: [%q]}]}", storage.URL+"/shop-1.2.0.tgz"))))
	newHome(t, map[string]string{"repositories.yaml": fmt.Sprintf(
		"repositories:\n- {url: %q, username: reader, password: hunter2}\n- {url: %q, username: reader, password: hunter2}", private.URL+"/", elsewhere.URL)})
	wantChart(t, newFetcher(t, Options{}), private.URL, "1.2.0", packages, "1.2.0")
	wantChart(t, newFetcher(t, Options{}), elsewhere.URL, "1.2.0", packages, "1.2.0")
	_, _, err = newFetcher(t, Options{Hosted: true, AllowedNetworks: []string{"127.0.0.1"}}).Chart(t.Context(), private.URL, "shop", "1.2.0")
	wantError(t, err, "401")
}

func TestWhatIsNoChartIsNotKept(t *testing.T) {
	newHome(t, nil)
	whole := archiveOf(t, "shop/Chart.yaml=name: shop", "shop/big="+strings.Repeat("x", 4096))
	for want, archive := range map[string][]byte{
		"not a whole archive":            []byte("<html>Sign in</html>"),
		"unexpected EOF":                 whole[:len(whole)/2],
		"holds no Chart.yaml":            archiveOf(t, "README=hello"),
		"unpacked, it is larger than":    archiveOf(t, "shop/Chart.yaml="+strings.Repeat("x", 2<<20)),
		"more than the limit of 2 files": archiveOf(t, "a", "b", "c"),
	} {
		repo := serve(t, http.FileServer(http.Dir(testtool.WriteTree(t, map[string]string{
			"index.yaml": "entries: {shop: [{version: 1.0.0, urls: [shop.tgz]}]}", "shop.tgz": string(archive),
		}))))
		f := newFetcher(t, Options{})
		f.limits.tree, f.limits.files = 1<<20, 2
		_, _, err := f.Chart(t.Context(), repo.URL, "shop", "1.0.0")
		wantError(t, err, want)
		if files := filesUnder(t, f.cache.dir); len(files) != 2 {
			t.Errorf("the cache holds more than the index: %v", files)
		}
	}
	_, _, err := newFetcher(t, Options{}).Chart(t.Context(), serve(t, answer("<html>")).URL, "shop", "1.0.0")
	wantError(t, err, "not the index of a chart repository")
}

func TestIndexSection(t *testing.T) {
	const shop = "  shop:\n  - annotations:\n      blog: |\n        text\n\n    version: 1.0.0\n"
	index := []byte("apiVersion: v1\nentries:\n  blog:\n  - dependencies:\n    shop:\n" + shop + "  shop-api:\n  - version: 2.0.0\ngenerated: now\n")
	for name, want := range map[string]string{"shop": shop, "shop-api": "  shop-api:\n  - version: 2.0.0\n", "generated": ""} {
		if got := string(indexSection(index, name)); got != want {
			t.Errorf("the section of %s is %q", name, got)
		}
	}
}
