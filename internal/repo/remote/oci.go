package remote

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/netip"
	"net/url"
	"os"
	"path"
	"strings"

	ocispec "github.com/opencontainers/image-spec/specs-go/v1"
	"helm.sh/helm/v3/pkg/helmpath"
	"oras.land/oras-go/v2"
	"oras.land/oras-go/v2/content"
	registry "oras.land/oras-go/v2/registry/remote"
	"oras.land/oras-go/v2/registry/remote/auth"
	"oras.land/oras-go/v2/registry/remote/credentials"
)

const (
	ociScheme  = "oci://"
	chartLayer = "application/vnd.cncf.helm.chart.content.v1.tar+gzip"
	maxTags    = 100_000
)

func (f *Fetcher) ociChart(ctx context.Context, repo, name, wanted string) (entry, error) {
	pull := func(repo string) (entry, error) {
		d, reference, err := f.ociDownload(ctx, "oci-chart", repo, wanted)
		if err != nil {
			return entry{}, err
		}
		d.fill = func(ctx context.Context, path string) (string, error) {
			return strings.ReplaceAll(reference[len(repo)+1:], "_", "+"), f.pullChart(ctx, reference, path)
		}
		return f.get(ctx, d)
	}
	e, err := pull(path.Join(repo, name))
	// From Argo CD 3.1, an oci:// URL may already end in the chart's name.
	if err != nil && path.Base(repo) == name {
		if e, again := pull(repo); again == nil {
			return e, nil
		}
	}
	return e, err
}

// ociSource unpacks the one content layer of an artifact, as Argo CD does for an oci:// source.
func (f *Fetcher) ociSource(ctx context.Context, repo, revision string) (entry, error) {
	if revision == "" || revision == "HEAD" {
		revision = "latest"
	}
	d, reference, err := f.ociDownload(ctx, "oci-source", repo, revision)
	if err != nil {
		return entry{}, err
	}
	d.fill = func(ctx context.Context, path string) (string, error) {
		archive := path + ".tar"
		defer os.Remove(archive)
		mediaType, err := f.pullLayer(ctx, reference, archive, f.limits.tree)
		if err != nil {
			return "", err
		}
		return "", f.unpack(ctx, archive, path, mediaType == chartLayer)
	}
	return f.get(ctx, d)
}

// ociDownload resolves a range to a tag, and returns the full reference and a download that lacks only its fill.
func (f *Fetcher) ociDownload(
	ctx context.Context, purpose, repo, wanted string,
) (d download, reference string, err error) {
	if isRange(wanted) {
		if wanted, err = f.newestTag(ctx, repo, wanted); err != nil {
			return d, "", err
		}
	}
	// A tag can't hold "+", so Helm writes "_".
	reference = repo + ":" + strings.ReplaceAll(wanted, "+", "_")
	d.maxAge = Freshness
	if strings.Contains(wanted, ":") {
		reference = repo + "@" + wanted
		d.maxAge = forever
	} else if isExact(wanted) && purpose == "oci-chart" {
		d.maxAge = forever
	}
	d.key = purpose + " " + reference
	d.title = ociScheme + reference
	return d, reference, nil
}

func (f *Fetcher) newestTag(ctx context.Context, repo, wanted string) (string, error) {
	list, err := f.get(ctx, download{key: "tags " + repo, title: "the tags of " + ociScheme + repo, maxAge: Freshness,
		fill: func(ctx context.Context, path string) (string, error) {
			var tags []string
			err := f.withRegistry(repo, func(r *registry.Repository) error {
				return r.Tags(ctx, "", func(page []string) error {
					if tags = append(tags, page...); len(tags) > maxTags {
						return fmt.Errorf("more than the limit of %d tags", maxTags)
					}
					return nil
				})
			})
			if err != nil {
				return "", err
			}
			return "", os.WriteFile(path, []byte(strings.Join(tags, "\n")), 0o600)
		},
	})
	if err != nil {
		return "", err
	}
	data, err := os.ReadFile(list.path)
	if err != nil {
		return "", err
	}
	versions := strings.Fields(strings.ReplaceAll(string(data), "_", "+"))
	i, err := choose(versions, wanted)
	if err != nil {
		return "", err
	}
	return versions[i], nil
}

func (f *Fetcher) pullChart(ctx context.Context, reference, path string) error {
	if _, err := f.pullLayer(ctx, reference, path, f.limits.file); err != nil {
		return err
	}
	return f.checkChart(ctx, path)
}

func (f *Fetcher) pullLayer(ctx context.Context, reference, path string, limit int64) (mediaType string, err error) {
	err = f.withRegistry(reference, func(r *registry.Repository) error {
		_, manifest, err := oras.FetchBytes(ctx, r, r.Reference.ReferenceOrDefault(), oras.DefaultFetchBytesOptions)
		if err != nil {
			return err
		}
		layer, err := contentLayer(manifest)
		if err != nil {
			return err
		}
		if layer.Size > limit {
			return tooLarge(limit)
		}
		blob, err := r.Fetch(ctx, layer)
		if err != nil {
			return err
		}
		defer blob.Close()
		verified := content.NewVerifyReader(blob, layer)
		if err := writeLimited(path, verified, limit); err != nil {
			return err
		}
		mediaType = layer.MediaType
		return verified.Verify()
	})
	return mediaType, err
}

// contentLayer passes over layers such as a chart's provenance.
func contentLayer(manifest []byte) (ocispec.Descriptor, error) {
	var parsed ocispec.Manifest
	if err := json.Unmarshal(manifest, &parsed); err != nil {
		return ocispec.Descriptor{}, fmt.Errorf("the artifact's manifest: %w", err)
	}
	var archives []ocispec.Descriptor
	for _, layer := range parsed.Layers {
		if strings.Contains(layer.MediaType, "tar") {
			archives = append(archives, layer)
		}
	}
	if len(archives) != 1 {
		return ocispec.Descriptor{}, fmt.Errorf("the artifact has %d tar layers, and must have one", len(archives))
	}
	return archives[0], archives[0].Digest.Validate()
}

func (f *Fetcher) withRegistry(reference string, use func(*registry.Repository) error) error {
	r, err := registry.NewRepository(reference)
	if err != nil {
		return err
	}
	client := &auth.Client{Client: f.client(), Cache: auth.NewCache(), Header: http.Header{"User-Agent": {userAgent}}}
	if !f.hosted {
		client.Credential = registryCredential
	}
	r.Client = client
	err = use(r)
	// Like Docker, allow plain HTTP to this machine alone.
	if errors.Is(err, http.ErrSchemeMismatch) && isLoopback(r.Reference.Registry) {
		r.PlainHTTP = true
		err = use(r)
	}
	return err
}

func isLoopback(hostPort string) bool {
	host := (&url.URL{Host: hostPort}).Hostname()
	ip, _ := netip.ParseAddr(host)
	return host == "localhost" || ip.IsLoopback()
}

// registryCredential asks Helm's logins, then Docker's. A store that is broken counts as empty, since most charts are
// public.
func registryCredential(ctx context.Context, host string) (auth.Credential, error) {
	helmConfig := cmp.Or(os.Getenv("HELM_REGISTRY_CONFIG"), helmpath.ConfigPath("registry", "config.json"))
	helm, helmErr := credentials.NewStore(helmConfig, credentials.StoreOptions{})
	docker, dockerErr := credentials.NewStoreFromDocker(credentials.StoreOptions{})
	var stores []credentials.Store
	if helmErr == nil {
		stores = append(stores, helm)
	}
	if dockerErr == nil {
		stores = append(stores, docker)
	}
	for _, store := range stores {
		credential, err := credentials.Credential(store)(ctx, host)
		if err == nil && credential != auth.EmptyCredential {
			return credential, nil
		}
	}
	return auth.EmptyCredential, nil
}
