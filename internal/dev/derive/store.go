package derive

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"

	"github.com/syncmend/syncmend/internal/repo/catalog"
	"github.com/syncmend/syncmend/internal/repo/catalog/facts"
)

// Store is a catalog's folder on disk.
type Store string

// Catalog reads the store.
func (s Store) Catalog() catalog.Catalog {
	return catalog.Catalog{Files: os.DirFS(string(s)), Dir: "."}
}

// Load returns an entry's hints and samples, which are empty for a new entry.
func (s Store) Load(name string) (facts.Hints, []facts.Sample, error) {
	entry, err := s.Catalog().Entry(name)
	if errors.Is(err, fs.ErrNotExist) {
		return facts.Hints{}, nil, nil
	}
	if err != nil {
		return facts.Hints{}, nil, err
	}
	samples := entry.Outline()
	for i := range samples {
		if samples[i], err = entry.Sample(i); err != nil {
			return facts.Hints{}, nil, fmt.Errorf("entry %s: %w", name, err)
		}
	}
	return entry.Hints, samples, nil
}

// Save puts a sample into an entry, in place of one of the same version, and adds to what the entry matches.
func (s Store) Save(match facts.Match, hints facts.Hints, sample facts.Sample) error {
	index, err := s.indexWith(match)
	if err != nil {
		return err
	}
	_, samples, err := s.Load(match.Entry)
	if err != nil {
		return err
	}
	samples = slices.DeleteFunc(samples, func(old facts.Sample) bool { return old.Version == sample.Version })
	samples = append(samples, sample)
	versions := map[string]*semver.Version{}
	for _, each := range samples {
		if versions[each.Version], err = semver.StrictNewVersion(each.Version); err != nil {
			return fmt.Errorf("version %q is not of the form 1.2.3: %w", each.Version, err)
		}
	}
	slices.SortFunc(samples, func(a, b facts.Sample) int { return versions[a.Version].Compare(versions[b.Version]) })
	data, err := facts.Encode(hints, samples)
	if err != nil {
		return err
	}
	if err := s.write(match.Entry+".json", data); err != nil {
		return err
	}
	return s.write(facts.IndexFile, index)
}

func (s Store) indexWith(match facts.Match) ([]byte, error) {
	index, err := s.Catalog().Index()
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	at, known := slices.BinarySearchFunc(index, match, func(a, b facts.Match) int {
		return strings.Compare(a.Entry, b.Entry)
	})
	if !known {
		index = slices.Insert(index, at, facts.Match{Entry: match.Entry})
	}
	own := &index[at]
	own.Charts = union(own.Charts, match.Charts)
	own.URLs = union(own.URLs, match.URLs)
	own.Paths = union(own.Paths, match.Paths)
	if len(own.Charts)+len(own.URLs)+len(own.Paths) == 0 {
		return nil, fmt.Errorf("the new entry %s would match nothing: give it a chart, a URL or a git path", match.Entry)
	}
	data, err := facts.Lines(index)
	return append(data, '\n'), err
}

// Combine adds new hints to those that an entry has kept. New values replace the old ones.
func Combine(kept, given facts.Hints) facts.Hints {
	if given.Values != nil {
		kept.Values = given.Values
	}
	kept.Probes = union(kept.Probes, given.Probes)
	kept.Switches = union(kept.Switches, given.Switches)
	kept.Skip = union(kept.Skip, given.Skip)
	return kept
}

func union(a, b []string) []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(a, b))))
}

// write replaces a file whole or not at all.
func (s Store) write(name string, data []byte) error {
	file := filepath.Join(string(s), name)
	if err := os.WriteFile(file+".new", data, 0o644); err != nil {
		return err
	}
	return os.Rename(file+".new", file)
}
