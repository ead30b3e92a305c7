package remote

import (
	"fmt"
	"net"
	"net/http"
	"net/http/httputil"
	"net/url"
	"os/exec"
	"strings"
	"testing"
	"time"

	ocispec "github.com/opencontainers/image-spec/specs-go/v1"
	"oras.land/oras-go/v2"
	registry "oras.land/oras-go/v2/registry/remote"

	"github.com/syncmend/syncmend/internal/dev/testtool"
)

// startRegistry runs Distribution's registry, and returns its host and port.
func startRegistry(t *testing.T, program string) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	testtool.Must(t, err)
	address := listener.Addr().String()
	testtool.Must(t, listener.Close())
	cmd := exec.Command(program, "serve", "config.yml")
	cmd.Dir = testtool.WriteTree(t, map[string]string{"config.yml": fmt.Sprintf("version: 0.1\nstorage: {inmemory: {}}\nhttp: {addr: %q}", address)})
	testtool.Must(t, cmd.Start())
	t.Cleanup(func() {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
	})
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(50 * time.Millisecond) {
		if conn, err := net.Dial("tcp", address); err == nil {
			conn.Close()
			return address
		}
	}
	t.Fatal("the registry did not start")
	return ""
}

func pushArtifact(t *testing.T, reference string, archives ...[]byte) (digest string) {
	repo, err := registry.NewRepository(reference)
	testtool.Must(t, err)
	repo.PlainHTTP = true
	var layers []ocispec.Descriptor
	for _, archive := range archives {
		layer, err := oras.PushBytes(t.Context(), repo, ocispec.MediaTypeImageLayerGzip, archive)
		testtool.Must(t, err)
		layers = append(layers, layer)
	}
	manifest, err := oras.PackManifest(t.Context(), repo, oras.PackManifestVersion1_0, "application/vnd.example.manifests", oras.PackManifestOptions{Layers: layers})
	testtool.Must(t, err)
	testtool.Must(t, repo.Tag(t.Context(), manifest, repo.Reference.Reference))
	return manifest.Digest.String()
}

func TestRegistry(t *testing.T) {
	helm, program := testtool.Path(t, "helm"), testtool.Path(t, "docker-registry")
	newHome(t, nil)
	host := startRegistry(t, program)
	packages := packageCharts(t, helm, "1.2.0", "1.3.0+build.1")
	for _, version := range []string{"1.2.0", "1.3.0+build.1"} {
		run(t, packages, helm, "push", "shop-"+version+".tgz", "oci://"+host+"/charts", "--plain-http")
	}
	digest := pushArtifact(t, host+"/manifests:latest", archiveOf(t, "./state=artifact"))
	pushArtifact(t, host+"/image:latest", archiveOf(t, "a"), archiveOf(t, "b"))

	cache := t.TempDir()
	for _, offline := range []bool{false, true} {
		f := newFetcher(t, Options{CacheDir: cache, Offline: offline})
		wantChart(t, f, host+"/charts", "1.2.0", packages, "1.2.0")
		wantChart(t, f, "oci://"+host+"/charts/", "1.x", packages, "1.3.0+build.1")
		wantChart(t, f, "oci://"+host+"/charts/shop", "1.2.0", packages, "1.2.0")
		for _, c := range [][3]string{{"/manifests", "", "artifact"}, {"/manifests", digest, "artifact"}, {"/charts/shop", "~1.2", "chart"}} {
			if got := stateOf(f.Repo(t.Context(), "oci://"+host+c[0], c[1])); got != c[2] {
				t.Errorf("offline is %v: %s at %q gives %s", offline, c[0], c[1], got)
			}
		}
	}

	f := newFetcher(t, Options{})
	_, _, err := f.Chart(t.Context(), host+"/charts", "shop", "9.0.0")
	wantError(t, err, "not found")
	_, err = f.Repo(t.Context(), "oci://"+host+"/image", "latest")
	wantError(t, err, "2 tar layers")

	t.Run("logins", func(t *testing.T) {
		proxy := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: host})
		storage := serve(t, withoutCredentials(t, proxy))
		mux := http.NewServeMux()
		mux.Handle("/", proxy)
		mux.Handle("/v2/charts/shop/blobs/", redirectTo(storage.URL))
		private := strings.TrimPrefix(serve(t, withPassword(mux)).URL, "http://")
		for _, file := range []string{"registry.json", "docker/config.json"} {
			newHome(t, map[string]string{file: fmt.Sprintf(`{"auths": {%q: {"auth": %q}}}`, private, basicLogin)})
			wantChart(t, newFetcher(t, Options{}), private+"/charts", "1.2.0", packages, "1.2.0")
			_, _, err := newFetcher(t, Options{Hosted: true, AllowedNetworks: []string{"127.0.0.1"}}).Chart(t.Context(), private+"/charts", "shop", "1.2.0")
			wantError(t, err, "credential")
		}
	})
}
