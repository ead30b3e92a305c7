package helm

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"
	chart3 "helm.sh/helm/v3/pkg/chart"
	"sigs.k8s.io/yaml"

	"github.com/syncmend/syncmend/internal/kube"
	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/repo/manifest"
	"github.com/syncmend/syncmend/internal/repo/render/job"
	"github.com/syncmend/syncmend/internal/source"
	"github.com/syncmend/syncmend/internal/source/machine"
)

const (
	requirementsFile = "requirements.yaml"
	// probeFile is a template of ours that prints the values which Helm gives a chart. A placeholder has no other.
	probeFile = "templates/syncmend-values.json"
)

// absence is why a chart has a placeholder.
type absence struct {
	remote model.Remote
	at     model.Location
	cause  error
}

// placeholder takes the place of a chart that wasn't fetched, so that Helm itself settles its conditions, tags,
// aliases and globals.
func placeholder(name string, absent absence) *chart {
	version := "0.0.0"
	if isExact(absent.remote.Version) {
		version = absent.remote.Version
	}
	c := &chart{metadata: chart3.Metadata{APIVersion: "v2", Name: name, Version: version}, absent: &absent}
	metadata, _ := json.Marshal(c.metadata)
	c.files = []*file{{name: chartFile, data: metadata}, probe()}
	return c
}

func probe() *file { return &file{name: probeFile, data: []byte("{{ toJson .Values }}")} }

func (c *chart) publishedAt(repository string) {
	if c.published == nil {
		c.published = &model.Remote{URL: repository, Chart: c.metadata.Name, Version: c.metadata.Version}
		c.files = append(c.files, probe())
	}
}

func isExact(version string) bool {
	_, err := semver.StrictNewVersion(strings.TrimPrefix(version, "v"))
	return err == nil
}

func satisfies(version, versions string) bool {
	constraint, constraintErr := semver.NewConstraint(versions)
	parsed, versionErr := semver.NewVersion(version)
	return constraintErr == nil && versionErr == nil && constraint.Check(parsed)
}

// fetch returns a remote chart, or its placeholder.
func (l *loader) fetch(remote model.Remote, at model.Location) (*chart, error) {
	want := job.Want{Kind: job.WantChart, URL: remote.URL, Chart: remote.Chart, Version: remote.Version}
	fetched, err := l.session.Fetch(want)
	if err != nil {
		return placeholder(path.Base(remote.Chart), absence{remote: remote, at: at, cause: err}), nil
	}
	archive, err := os.Open(fetched.Path)
	if err != nil {
		err = fmt.Errorf("%s left the cache before it was read: %w", job.Describe(remote), source.WithoutPath(err))
		l.session.Fault.Note(&machine.Error{Err: err})
		return nil, err
	}
	defer func() { _ = archive.Close() }()
	c, err := l.archive(archive, 0)
	if err != nil {
		l.session.Fault.Note(err)
		return nil, fmt.Errorf("%s: %w", job.Describe(remote), err)
	}
	c.publishedAt(remote.URL)
	if !isExact(remote.Version) {
		c.chosen = c.metadata.Version
	}
	return c, nil
}

// addDependencies does in memory what helm dependency build would. Like it, it looks no deeper than this chart.
func (c *chart) addDependencies(session *job.Session, files *job.Files, dir string) error {
	vendored, load := slices.Clone(c.subcharts), newLoader(session)
	list := cmp.Or(c.file(requirementsFile), c.file(chartFile))
	for i, dependency := range c.metadata.Dependencies {
		if dependency == nil {
			continue
		}
		if copied := find(vendored, dependency.Name, ""); copied != nil {
			if job.IsURL(dependency.Repository) || strings.HasPrefix(dependency.Repository, "oci://") {
				copied.publishedAt(dependency.Repository)
			}
			continue
		}
		if find(c.subcharts, dependency.Name, dependency.Version) != nil {
			continue
		}
		at := files.Mention(list.local, list.data, "name: "+dependency.Name)
		subchart, err := load.dependency(files, dir, dependency, c.lockedVersion(dependency), at)
		if err != nil {
			return placeAt(at, fmt.Errorf("dependency %s: %w", dependency.Name, err))
		}
		c.subcharts = append(c.subcharts, subchart)
		if subchart.absent != nil && !satisfies(subchart.metadata.Version, dependency.Version) {
			dependency.Version = subchart.metadata.Version
			list.data = withDependencyVersion(list.data, i, dependency.Version)
		}
	}
	return nil
}

// placeAt gives an error a place, unless it has one or is no fault of the input.
func placeAt(at model.Location, err error) error {
	_, placed := errors.AsType[*manifest.Error](err)
	if placed || job.IsUnseen(err) || at.File == "" {
		return err
	}
	return &manifest.Error{Location: at, Cause: err.Error()}
}

func find(charts []*chart, name, versions string) *chart {
	for _, c := range charts {
		if c.metadata.Name == name && (versions == "" || satisfies(c.metadata.Version, versions)) {
			return c
		}
	}
	return nil
}

func (l *loader) dependency(
	files *job.Files, dir string, dependency *chart3.Dependency, version string, at model.Location,
) (*chart, error) {
	remote := model.Remote{URL: dependency.Repository, Chart: dependency.Name, Version: version}
	folder, isFolder := strings.CutPrefix(dependency.Repository, "file://")
	switch {
	case dependency.Repository == "":
		folder = path.Join("charts", dependency.Name)
	case strings.HasPrefix(remote.URL, "@"), strings.HasPrefix(remote.URL, "alias:"):
		cause := errors.New("only Argo CD knows the repository named " + remote.URL)
		return placeholder(dependency.Name, absence{remote: remote, at: at, cause: cause}), nil
	case !isFolder:
		return l.fetch(remote, at)
	case path.IsAbs(folder):
		return nil, job.ErrOutside
	}
	subchart, err := l.folder(files, path.Join(dir, folder), 1)
	if unseen, ok := errors.AsType[*job.Unseen](err); ok {
		return placeholder(dependency.Name, absence{remote: remote, at: at, cause: unseen}), nil
	}
	return subchart, err
}

func (c *chart) lockedVersion(dependency *chart3.Dependency) string {
	var lock struct{ Dependencies []chart3.Dependency }
	if f := cmp.Or(c.file("Chart.lock"), c.file("requirements.lock")); f != nil && yaml.Unmarshal(f.data, &lock) == nil {
		for _, locked := range lock.Dependencies {
			if locked.Name == dependency.Name && satisfies(locked.Version, cmp.Or(dependency.Version, "*")) {
				return locked.Version
			}
		}
	}
	return dependency.Version
}

// withDependencyVersion makes a dependency ask for its placeholder's version. Helm would not apply its alias otherwise.
func withDependencyVersion(list []byte, index int, version string) []byte {
	var fields kube.Fields
	if yaml.Unmarshal(list, &fields) != nil || index >= len(fields.List("dependencies")) {
		return list
	}
	fields.List("dependencies")[index]["version"] = version
	rewritten, _ := yaml.Marshal(fields)
	return rewritten
}
