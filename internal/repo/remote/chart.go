package remote

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"os"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"
)

// Chart returns the path of a chart's archive, which the caller must not change, and the version that it holds.
// A repoURL with no scheme, or with oci://, is a registry.
func (f *Fetcher) Chart(
	ctx context.Context, repoURL, name, versionOrRange string,
) (archivePath, version string, err error) {
	e, err := f.chart(ctx, strings.TrimSpace(repoURL), name, cmp.Or(strings.TrimSpace(versionOrRange), "*"))
	what := fmt.Sprintf("chart %s from %s", strings.TrimSpace(name+" "+versionOrRange), repoURL)
	return e.path, e.Note, failed(what, err)
}

func (f *Fetcher) chart(ctx context.Context, repoURL, name, wanted string) (entry, error) {
	repoURL, err := f.withoutAlias(repoURL)
	if err != nil {
		return entry{}, err
	}
	repoURL = strings.TrimRight(repoURL, "/")
	if strings.HasPrefix(repoURL, ociScheme) || !strings.Contains(repoURL, "://") {
		return f.ociChart(ctx, strings.TrimPrefix(repoURL, ociScheme), name, wanted)
	}
	base, err := parseWebURL(repoURL)
	if err != nil {
		return entry{}, err
	}
	key := func(version string) string {
		return fmt.Sprintf("chart %s %s %s", repoURL, name, strings.TrimPrefix(version, "v"))
	}
	// A released version never changes, so it needs no index.
	if isExact(wanted) {
		if e, err := f.cached(ctx, key(wanted)); err == nil {
			return e, nil
		}
	}
	r, err := f.findRelease(ctx, base, name, wanted, Freshness)
	if errors.Is(err, errNoVersion) && !f.offline {
		r, err = f.findRelease(ctx, base, name, wanted, 0) // it may have been released since the index was cached
	}
	if err != nil {
		return entry{}, err
	}
	return f.get(ctx, download{key: key(r.Version), title: "chart " + name + " " + r.Version, maxAge: forever,
		fill: func(ctx context.Context, path string) (string, error) {
			return r.Version, f.saveChart(ctx, base, r, path)
		},
	})
}

// cached looks only in the cache, and checks an entry's content once.
func (f *Fetcher) cached(ctx context.Context, key string) (entry, error) {
	return f.entries.Get(ctx, key, func() (entry, error) {
		if e, found := f.cache.lookup(key); found {
			return e, nil
		}
		return entry{}, os.ErrNotExist
	})
}

func (f *Fetcher) saveChart(ctx context.Context, base *url.URL, r release, path string) error {
	if len(r.URLs) == 0 {
		return errors.New("the index gives no URL for this version")
	}
	if reference, ok := strings.CutPrefix(r.URLs[0], ociScheme); ok {
		return f.pullChart(ctx, reference, path)
	}
	target, err := base.JoinPath("/").Parse(r.URLs[0])
	if err != nil {
		return errors.New("the index gives a malformed URL for this version")
	}
	if sameOrigin(target, base) {
		target.User = base.User
		target.RawQuery = cmp.Or(target.RawQuery, base.RawQuery)
	}
	client, err := f.helmClient(ctx, base, target)
	if err != nil {
		return err
	}
	if err := save(ctx, client, target.String(), path, f.limits.file); err != nil {
		return err
	}
	return f.checkChart(ctx, path)
}

// A release is one version of a chart in an index.
type release struct {
	Version string
	URLs    []string
}

func (f *Fetcher) findRelease(
	ctx context.Context, base *url.URL, name, wanted string, maxAge time.Duration,
) (release, error) {
	indexURL := base.JoinPath("index.yaml")
	index, err := f.get(ctx, download{key: "index " + indexURL.String(), title: indexURL.String(), maxAge: maxAge,
		fill: func(ctx context.Context, path string) (string, error) {
			client, err := f.helmClient(ctx, base, indexURL)
			if err != nil {
				return "", err
			}
			return "", save(ctx, client, indexURL.String(), path, f.limits.index)
		},
	})
	if err != nil {
		return release{}, err
	}
	releases, err := f.indexes.Get(ctx, index.path+" "+name, func() ([]release, error) {
		return readReleases(index.path, name)
	})
	if err != nil {
		return release{}, err
	}
	versions := make([]string, len(releases))
	for i, r := range releases {
		versions[i] = r.Version
	}
	i, err := choose(versions, wanted)
	if err != nil {
		return release{}, err
	}
	return releases[i], nil
}

// maxWholeIndex bounds the YAML that is parsed at once, which takes some forty times its size in memory.
const maxWholeIndex = 16 << 20

func readReleases(path, name string) ([]release, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	var index struct{ Entries map[string][]release }
	section := indexSection(data, name)
	sectionParses := len(section) <= maxWholeIndex && yaml.Unmarshal(section, &index.Entries) == nil
	if sectionParses && index.Entries[name] != nil {
		return index.Entries[name], nil
	}
	decode := yaml.Unmarshal
	if bytes.HasPrefix(bytes.TrimSpace(data), []byte("{")) && json.Valid(data) {
		decode = json.Unmarshal
	} else if len(data) > maxWholeIndex {
		return nil, fmt.Errorf("%w: the index has no chart of this name", errNoVersion)
	}
	if decode(data, &index) != nil || index.Entries == nil {
		return nil, errors.New("index.yaml is not the index of a chart repository")
	}
	if index.Entries[name] == nil {
		return nil, fmt.Errorf("%w: the index has no chart of this name", errNoVersion)
	}
	return index.Entries[name], nil
}

// indexSection cuts one chart out of an index as Helm writes it. A large index takes seconds to parse whole.
func indexSection(index []byte, name string) []byte {
	_, entries, _ := bytes.Cut(index, []byte("\nentries:"))
	start, offset, indent := -1, 0, -1
	for line := range bytes.Lines(entries) {
		content := bytes.TrimLeft(line, " ")
		depth := len(line) - len(content)
		if content = bytes.TrimSpace(content); len(content) > 0 && content[0] != '-' && content[0] != '#' {
			if indent < 0 {
				indent = depth
			}
			startsNextChart := start >= 0 && depth == indent
			if depth < indent || startsNextChart {
				break
			}
			if depth == indent && string(bytes.Trim(content, `"':`)) == name {
				start = offset
			}
		}
		offset += len(line)
	}
	if start < 0 {
		return nil
	}
	return entries[start:offset]
}
