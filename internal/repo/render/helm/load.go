package helm

import (
	"archive/tar"
	"bytes"
	"cmp"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
	"time"

	"helm.sh/helm/v3/pkg/ignore"
	"sigs.k8s.io/yaml"

	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/repo/manifest"
	"github.com/syncmend/syncmend/internal/repo/render/job"
	"github.com/syncmend/syncmend/internal/text"
)

// The limits on one chart with all that it holds, archives unpacked.
const (
	MaxChartSize  = 100 << 20
	MaxChartFiles = 20_000
	MaxChartDepth = 32
)

// loader reads charts under the limits. Helm's own would follow symlinks out of the repo.
type loader struct {
	session     *job.Session
	size, count int64
}

func newLoader(session *job.Session) *loader { return &loader{session: session} }

func (l *loader) admit(size int64, depth int) error {
	l.size += size
	l.count++
	switch {
	case size > MaxChartSize || l.size > MaxChartSize:
		return &job.Unseen{Reason: fmt.Sprintf("the chart is larger than the limit of %d MiB, unpacked", MaxChartSize>>20)}
	case l.count > MaxChartFiles:
		return &job.Unseen{Reason: fmt.Sprintf("the chart has more files than the limit of %d", MaxChartFiles)}
	case depth > MaxChartDepth:
		const format = "the chart nests deeper than the limit of %d levels; is there a symlink loop?"
		return &job.Unseen{Reason: fmt.Sprintf(format, MaxChartDepth)}
	}
	return nil
}

func (l *loader) folder(files *job.Files, dir string, depth int) (*chart, error) {
	if _, err := files.Find(path.Join(dir, chartFile)); err != nil {
		return nil, err
	}
	rules := ignore.Empty()
	if name, data, err := files.Read(path.Join(dir, ignore.HelmIgnore)); err == nil {
		if rules, err = ignore.Parse(bytes.NewReader(data)); err != nil {
			return nil, &manifest.Error{Location: model.Location{File: name}, Cause: err.Error()}
		}
	}
	rules.AddDefaults()
	walk := &folderWalk{loader: l, files: files, root: dir, rules: rules}
	if err := walk.visit(".", depth); err != nil {
		return nil, err
	}
	return l.assemble(walk.found, depth)
}

type folderWalk struct {
	*loader
	files *job.Files
	root  string
	rules *ignore.Rules
	found []*file
}

func (w *folderWalk) visit(dir string, depth int) error {
	children, err := w.files.List(path.Join(w.root, dir))
	if err != nil {
		return err
	}
	for _, child := range children {
		name := path.Join(dir, child.Name)
		entry, err := w.files.Find(path.Join(w.root, name))
		switch {
		case w.rules.Ignore(name, ignoreInfo{entry.IsDir}):
			continue
		case err != nil:
			return err
		case entry.IsDir:
			if err = w.admit(0, depth); err == nil {
				err = w.visit(name, depth+1)
			}
		default:
			err = w.read(name, entry.Path)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (w *folderWalk) read(name, target string) error {
	_, data, err := w.files.Read(target)
	if job.IsUnseen(err) && !isNeededToRender(name) {
		return nil
	}
	if err != nil {
		return err
	}
	w.found = append(w.found, &file{name: name, data: withoutBOM(name, data), local: w.files.Local(target)})
	return w.admit(int64(len(data)), 0)
}

// isNeededToRender is true for the files that a render can't do without. An archive can be fetched again.
func isNeededToRender(name string) bool {
	return slices.Contains([]string{".yaml", ".yml", ".tpl", ".json"}, path.Ext(name))
}

func withoutBOM(name string, data []byte) []byte {
	if isNeededToRender(name) {
		return text.Decode(data)
	}
	return bytes.TrimPrefix(data, []byte("\uFEFF"))
}

// ignoreInfo is the little of a file's information that .helmignore rules ask for.
type ignoreInfo struct{ isDir bool }

func (i ignoreInfo) IsDir() bool      { return i.isDir }
func (ignoreInfo) Name() string       { return "" }
func (ignoreInfo) Size() int64        { return 0 }
func (ignoreInfo) Mode() fs.FileMode  { return 0 }
func (ignoreInfo) ModTime() time.Time { return time.Time{} }
func (ignoreInfo) Sys() any           { return nil }

func (l *loader) archive(packed io.Reader, depth int) (*chart, error) {
	unzipped, err := gzip.NewReader(packed)
	if err != nil {
		return nil, fmt.Errorf("not a chart archive: %w", err)
	}
	var files []*file
	for entries := tar.NewReader(unzipped); ; {
		header, err := entries.Next()
		if errors.Is(err, io.EOF) {
			return l.assemble(files, depth)
		}
		if err != nil {
			return nil, fmt.Errorf("not a chart archive: %w", err)
		}
		if err := l.admit(header.Size, depth); err != nil {
			return nil, err
		}
		_, name, _ := strings.Cut(strings.ReplaceAll(header.Name, `\`, "/"), "/")
		if name = path.Clean(name); header.Typeflag != tar.TypeReg || name == "." || !fs.ValidPath(name) {
			continue
		}
		data := make([]byte, header.Size)
		if _, err := io.ReadFull(entries, data); err != nil {
			return nil, fmt.Errorf("the chart archive is cut short: %w", err)
		}
		files = append(files, &file{name: name, data: withoutBOM(name, data)})
	}
}

// assemble sorts a chart's files into its own and those of its subcharts.
func (l *loader) assemble(files []*file, depth int) (*chart, error) {
	c := &chart{}
	folders := map[string][]*file{}
	for _, f := range files {
		inner, inCharts := strings.CutPrefix(f.name, "charts/")
		folder, rest, inFolder := strings.Cut(inner, "/")
		switch {
		case !inCharts:
			c.files = append(c.files, f)
		case strings.IndexAny(folder, "_.") == 0:
		case inFolder:
			folders[folder] = append(folders[folder], &file{name: rest, data: f.data, local: f.local})
		case path.Ext(folder) == ".tgz":
			subchart, err := l.archive(bytes.NewReader(f.data), depth+1)
			if err != nil {
				return nil, fmt.Errorf("%s: %w", cmp.Or(f.local, f.name), err)
			}
			c.subcharts = append(c.subcharts, subchart)
		}
	}
	for _, folder := range slices.Sorted(maps.Keys(folders)) {
		if err := l.admit(0, depth); err != nil {
			return nil, err
		}
		subchart, err := l.assemble(folders[folder], depth+1)
		if err != nil {
			return nil, fmt.Errorf("charts/%s: %w", folder, err)
		}
		c.subcharts = append(c.subcharts, subchart)
	}
	return c, c.readMetadata()
}

func (c *chart) readMetadata() error {
	if c.file(chartFile) == nil {
		return errors.New("the chart has no " + chartFile)
	}
	for _, f := range []*file{c.file(chartFile), c.file(requirementsFile)} {
		if f == nil {
			continue
		}
		if err := yaml.Unmarshal(f.data, &c.metadata); err != nil {
			return yamlError(f.name, f.local, f.data, err)
		}
	}
	return nil
}

// yamlError gives a YAML library's error the file and the line at fault.
func yamlError(name, local string, data []byte, err error) error {
	if _, placed := manifest.Documents(cmp.Or(local, name), data); placed != nil {
		if local == "" {
			return errors.New(placed.Error())
		}
		return placed
	}
	cause := err.Error()
	if _, detail, found := strings.Cut(cause, "json: "); found {
		cause = detail
	}
	if local == "" {
		return fmt.Errorf("%s: %s", name, cause)
	}
	return &manifest.Error{Location: model.Location{File: local, Line: 1}, Cause: cause}
}
