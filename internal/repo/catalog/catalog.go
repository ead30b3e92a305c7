package catalog

import (
	"cmp"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/Masterminds/semver/v3"

	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/repo/catalog/facts"
)

//go:embed data/*.json
var embedded embed.FS

// builtInIndex is read on first use, and once, since most sources that are asked for match nothing.
var builtInIndex = sync.OnceValues(builtIn().Index)

func builtIn() Catalog { return Catalog{Files: embedded, Dir: "data"} }

// StandIns returns what the catalog knows that a remote source yields, and whether it knows the source.
// A known source may yield nothing, as when its values turn everything off.
func StandIns(remote model.Remote) (objects []*model.Object, ok bool) {
	// The tests load every embedded entry, so the only error left is that none matches.
	index, err := builtInIndex()
	if err == nil {
		objects, err = builtIn().lookUp(index, remote)
	}
	return objects, err == nil
}

// ErrUnknown says that no entry matches a source.
var ErrUnknown = errors.New("the catalog has no entry for this source")

// Catalog is a folder of entries with their index.
type Catalog struct {
	Files fs.FS
	Dir   string
}

// StandIns reads the index and the one entry that matches.
func (c Catalog) StandIns(remote model.Remote) ([]*model.Object, error) {
	index, err := c.Index()
	if err != nil {
		return nil, err
	}
	return c.lookUp(index, remote)
}

func (c Catalog) lookUp(index []facts.Match, remote model.Remote) ([]*model.Object, error) {
	found, ok := find(index, remote)
	if !ok {
		return nil, ErrUnknown
	}
	entry, err := c.Entry(found.entry)
	if err != nil {
		return nil, err
	}
	objects, err := standIns(entry, found, remote)
	if err != nil {
		return nil, fmt.Errorf("entry %s: %w", found.entry, err)
	}
	return objects, nil
}

// Index returns what each entry matches.
func (c Catalog) Index() ([]facts.Match, error) {
	data, err := fs.ReadFile(c.Files, path.Join(c.Dir, facts.IndexFile))
	if err != nil {
		return nil, err
	}
	var index []facts.Match
	if err := json.Unmarshal(data, &index); err != nil {
		return nil, fmt.Errorf("%s: %w", facts.IndexFile, err)
	}
	return index, nil
}

// Entry reads one entry.
func (c Catalog) Entry(name string) (*facts.Entry, error) {
	data, err := fs.ReadFile(c.Files, path.Join(c.Dir, name+".json"))
	if err != nil {
		return nil, err
	}
	entry, err := facts.Decode(data)
	if err != nil {
		return nil, fmt.Errorf("%s.json: %w", name, err)
	}
	return entry, nil
}

func standIns(entry *facts.Entry, found hit, remote model.Remote) ([]*model.Object, error) {
	versions, err := versionsOf(entry)
	if err != nil {
		return nil, err
	}
	chosen := choose(versions, found.version)
	sample, err := sampleAt(entry, versions, chosen.nearest)
	if err != nil {
		return nil, err
	}
	outcome := sample.Apply(remote.Values)
	switch {
	case chosen.tooOld:
		keepConfirmed(outcome.Objects, nil)
	case chosen.other != chosen.nearest:
		other, err := sampleAt(entry, versions, chosen.other)
		if err != nil {
			return nil, err
		}
		keepConfirmed(outcome.Objects, other.Apply(remote.Values).Objects)
	}

	build := newBuilder(sample, outcome, entry.Hints, remote)
	var objects []*model.Object
	for _, id := range slices.Sorted(maps.Keys(outcome.Objects)) {
		skeleton := outcome.Objects[id]
		isSkippedCRD := skeleton.InCRDFolder && remote.SkipCRDs
		if isSkippedCRD || !within(skeleton.File, found.part) {
			continue
		}
		object, err := build.object(skeleton, model.StandIn{Entry: found.entry, Exact: chosen.exact})
		if err != nil {
			return nil, err
		}
		object.Origin = model.Origin{Kind: model.FromCatalog, Remote: describe(remote)}
		objects = append(objects, object)
	}
	if found.part != "" && len(objects) == 0 {
		return nil, ErrUnknown
	}
	return objects, nil
}

func versionsOf(entry *facts.Entry) ([]*semver.Version, error) {
	var versions []*semver.Version
	for _, sample := range entry.Outline() {
		version, err := semver.NewVersion(sample.Version)
		if err != nil {
			return nil, fmt.Errorf("version %q: %w", sample.Version, err)
		}
		versions = append(versions, version)
	}
	if len(versions) == 0 {
		return nil, errors.New("it has no samples")
	}
	return versions, nil
}

// sampleAt returns a sample with its own rules or those that it borrows.
func sampleAt(entry *facts.Entry, versions []*semver.Version, index int) (facts.Sample, error) {
	sample, err := entry.Sample(index)
	if err != nil || !sample.BorrowsRules {
		return sample, err
	}
	borrowed, err := entry.Sample(ruleSource(entry.Outline(), versions, index))
	sample.Rules = borrowed.Rules
	return sample, err
}

func within(file, part string) bool {
	return part == "" || strings.HasPrefix(strings.ToLower(file)+"/", part+"/")
}

func describe(remote model.Remote) string {
	if remote.Chart != "" {
		return strings.TrimSpace("chart " + remote.Chart + " " + remote.Version)
	}
	where := locate(remote)
	return strings.TrimSpace(where.address + " " + cmp.Or(remote.Version, where.version))
}
