package directory

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"

	"github.com/gobwas/glob"

	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/repo/manifest"
	"github.com/syncmend/syncmend/internal/repo/render/job"
	"github.com/syncmend/syncmend/internal/text"
)

const skipMarker = "+argocd:skip-file-rendering"

// Options is an Application's directory block.
type Options struct {
	Recurse                bool    `json:"recurse,omitempty"`
	Include                string  `json:"include,omitempty"`
	Exclude                string  `json:"exclude,omitempty"`
	DisableExtensionFilter bool    `json:"disableExtensionFilter,omitempty"`
	Jsonnet                Jsonnet `json:"jsonnet,omitzero"`
}

type walker struct {
	files            *job.Files
	root             string
	options          Options
	include, exclude func(string) bool
	out              job.Output
}

// Render reads the manifests in a folder, or in one file.
func Render(files *job.Files, root string, options Options) job.Output {
	w := &walker{files: files, root: root, options: options}
	w.include = w.matcher(options.Include, true)
	w.exclude = w.matcher(options.Exclude, false)
	entry, err := files.Find(root)
	switch {
	case err != nil:
		w.out.Fail(model.Location{}, err)
	case entry.IsDir:
		w.walk(".")
	default:
		w.readFile(root)
	}
	return w.out
}

// matcher compiles a glob in which * crosses folders. As in Argo CD, one that doesn't compile matches nothing.
func (w *walker) matcher(pattern string, whenEmpty bool) func(string) bool {
	if pattern == "" {
		return func(string) bool { return whenEmpty }
	}
	compiled, err := glob.Compile(pattern)
	if err != nil {
		w.out.Remark(fmt.Sprintf("the directory filter %q is no valid glob, so it matches nothing", pattern))
		return func(string) bool { return false }
	}
	return compiled.Match
}

func (w *walker) walk(dir string) {
	children, err := w.files.List(path.Join(w.root, dir))
	if err != nil {
		w.out.Fail(model.Location{}, err)
	}
	for _, child := range children {
		name := path.Join(dir, child.Name)
		switch {
		case child.IsDir && w.options.Recurse:
			w.walk(name)
		case !child.IsDir && w.selects(name):
			w.readFile(path.Join(w.root, name))
		}
	}
}

func (w *walker) selects(name string) bool {
	isManifest := slices.Contains([]string{".yaml", ".yml", ".json", ".jsonnet"}, path.Ext(name))
	return (isManifest || w.options.DisableExtensionFilter) && !w.exclude(name) && w.include(name)
}

func (w *walker) readFile(name string) {
	if entry, err := w.files.Find(name); errors.Is(err, fs.ErrNotExist) || entry.IsDir {
		return // Argo CD passes over a symlink that dangles or leads to a folder.
	}
	at := model.Location{File: w.files.Local(name)}
	file, data, err := w.files.Read(name)
	if err != nil {
		w.out.Fail(at, err)
		return
	}
	if data = text.Decode(data); bytes.Contains(data, []byte(skipMarker)) {
		return
	}
	if path.Ext(name) == ".jsonnet" {
		w.out.Add(evaluate(w.files, w.root, file, w.options.Jsonnet))
		return
	}
	parsed, err := manifest.Read(file, data)
	if err != nil {
		w.out.Fail(at, w.files.Place(err))
	}
	for _, duplicate := range parsed.Duplicates {
		w.out.Remark(duplicate.Error())
	}
	for _, object := range parsed.Objects {
		object.Origin = w.files.Origin(model.FromManifest, file, object.Origin.Line)
	}
	w.out.Objects = append(w.out.Objects, parsed.Objects...)
}
