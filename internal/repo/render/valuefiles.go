package render

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/repo/render/helm"
	"github.com/syncmend/syncmend/internal/repo/render/job"
)

// valuesReader reads the files that an Application hands to Helm, as getResolvedValueFiles does in Argo CD 3.5.
type valuesReader struct {
	session *job.Session
	overlay map[string][]byte
	// chart is nil when the chart is in no checkout, and dir is its folder otherwise.
	chart *job.Files
	dir   string
	refs  map[job.Repo]*job.Files
	out   job.Output
}

// valuesFile is a file of a checkout, a URL, or a file inside a remote chart.
type valuesFile struct {
	files *job.Files
	name  string
}

func (r *valuesReader) complete(t *helmTask) helm.Release {
	release := t.Release
	var layers []helm.Values
	for _, file := range r.list(t) {
		layer, err := r.read(file)
		if err == nil {
			layer.Optional = t.IgnoreMissing
			layers = append(layers, layer)
		} else if !t.IgnoreMissing || !errors.Is(err, fs.ErrNotExist) {
			r.fail("values file", err)
		}
	}
	release.Values = append(layers, release.Values...)
	for _, ref := range t.FileParameters {
		file, err := r.resolve(ref)
		var content helm.Values
		if err == nil {
			content, err = r.read(file)
		}
		if err != nil {
			r.fail("file parameter", err)
			continue
		}
		parameter := helm.Parameter{
			Kind:    helm.SetFile,
			Name:    ref.Parameter,
			Value:   string(content.Data),
			InChart: content.InChart,
		}
		release.Parameters = append(release.Parameters, parameter)
	}
	release.ValuesUnseen = len(r.out.Gaps) > 0
	return release
}

func (r *valuesReader) fail(what string, err error) {
	r.out.Fail(model.Location{}, fmt.Errorf("%s %w", what, err))
}

// list expands globs. A file counts once, and one that is also named by itself takes that place in the order.
func (r *valuesReader) list(t *helmTask) []valuesFile {
	var named, all []valuesFile
	for _, ref := range t.ValueFiles {
		if file, err := r.resolve(ref); err != nil {
			r.fail("values file", err)
		} else {
			named = append(named, file)
		}
	}
	for _, file := range named {
		matches := []valuesFile{file}
		if file.files != nil && strings.ContainsAny(file.name, "*?[") {
			if matches = file.glob(); len(matches) == 0 && !t.IgnoreMissing {
				r.fail("values file", fmt.Errorf("pattern %s matches no file", file.name))
			}
			matches = slices.DeleteFunc(matches, func(match valuesFile) bool { return slices.Contains(named, match) })
		}
		for _, match := range matches {
			if !slices.Contains(all, match) {
				all = append(all, match)
			}
		}
	}
	return all
}

func (r *valuesReader) resolve(ref fileRef) (valuesFile, error) {
	scheme, _, hasScheme := strings.Cut(ref.Path, "://")
	switch {
	case ref.Repo != nil:
		files, err := r.open(*ref.Repo)
		if err != nil {
			return valuesFile{}, fmt.Errorf("%s of %s was not fetched: %w", ref.Path[1:], ref.Repo.Remote, err)
		}
		return valuesFile{files, path.Join(".", ref.Path[1:])}, nil
	case job.IsURL(ref.Path):
		return valuesFile{name: ref.Path}, nil
	case hasScheme:
		reason := fmt.Sprintf("%s needs a Helm plugin for %s://, and none is run", ref.Path, scheme)
		return valuesFile{}, &job.Unseen{Reason: reason}
	case ref.UnknownRef != "" && r.chart == nil:
		return valuesFile{}, fmt.Errorf("%s%s: no source has the ref %s", ref.UnknownRef, ref.Path, ref.UnknownRef[1:])
	case path.IsAbs(ref.Path):
		return valuesFile{r.chart, path.Join(".", ref.Path[1:])}, nil
	case r.chart == nil:
		return valuesFile{name: path.Clean(ref.Path)}, nil
	}
	return valuesFile{r.chart, path.Join(r.dir, ref.Path)}, nil
}

func (r *valuesReader) open(repo job.Repo) (*job.Files, error) {
	if files, known := r.refs[repo]; known {
		return files, nil
	}
	files, err := r.session.Open(repo, r.overlay)
	if err == nil {
		r.refs[repo] = files
	}
	return files, err
}

func (r *valuesReader) read(file valuesFile) (helm.Values, error) {
	layer := helm.Values{Name: file.name}
	switch {
	case file.files != nil:
		name, data, err := file.files.Read(file.name)
		layer.File = file.files.Local(name)
		layer.Data = data
		return layer, err
	case job.IsURL(file.name):
		fetched, err := r.session.Fetch(job.Want{Kind: job.WantFile, URL: file.name})
		if layer.Data = fetched.Data; err != nil {
			return layer, fmt.Errorf("%s was not fetched: %w", file.name, err)
		}
	default:
		layer.InChart = file.name
	}
	return layer, nil
}

// glob returns the matches in the order of a walk that takes a folder's files before its subfolders.
// Where the end of the pattern has alternatives, Argo CD's glob library sorts them by their whole path instead.
func (f valuesFile) glob() []valuesFile {
	var matches []valuesFile
	var walk func(dir string)
	walk = func(dir string) {
		children, _ := f.files.List(dir) // a folder that isn't there has no matches
		for _, child := range children {
			if name := path.Join(dir, child.Name); !child.IsDir && doublestar.MatchUnvalidated(f.name, name) {
				matches = append(matches, valuesFile{f.files, name})
			}
		}
		for _, child := range children {
			name := path.Join(dir, child.Name)
			if child.IsDir && (strings.Contains(f.name, "**") || strings.Count(name, "/") < strings.Count(f.name, "/")) {
				walk(name)
			}
		}
	}
	if base, _ := doublestar.SplitPattern(f.name); doublestar.ValidatePattern(f.name) {
		walk(base)
	}
	if strings.LastIndex(f.name, "}") > strings.LastIndex(f.name, "/") {
		slices.SortFunc(matches, func(a, b valuesFile) int { return strings.Compare(a.name, b.name) })
	}
	return matches
}
