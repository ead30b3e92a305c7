package kustomize

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strconv"
	"strings"

	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/types"

	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/repo/manifest"
	"github.com/syncmend/syncmend/internal/repo/render/job"
	"github.com/syncmend/syncmend/internal/text"
)

// MaxKustomizations is how many times one build may include a kustomization.
const MaxKustomizations = 2000

var errTooMany = &job.Unseen{
	Reason: fmt.Sprintf("the build includes more kustomizations than the limit of %d", MaxKustomizations),
}

// unit is one inclusion of a kustomization. A base that is included twice makes two, so each object has one chain.
type unit struct {
	build  *build
	id     int
	parent *unit
	files  *job.Files
	dir    string
	// file and text are the kustomization as it is written, and kustomization is what the library gets.
	file          string
	text          []byte
	kustomization types.Kustomization
	// made holds the files that exist only for the library.
	made map[string][]byte
	// incomplete is set when something was left out of this unit or of one below it.
	incomplete bool
}

func (b *build) newUnit(parent *unit, files *job.Files, dir string) *unit {
	u := &unit{build: b, id: len(b.units), parent: parent, files: files, dir: dir, made: map[string][]byte{}}
	u.kustomization.FixKustomization()
	b.units = append(b.units, u)
	return u
}

// open reads the kustomization in a folder.
func (b *build) open(parent *unit, files *job.Files, dir string) (*unit, error) {
	folder, err := files.Find(dir)
	if err != nil {
		return nil, err
	}
	for outer := parent; outer != nil; outer = outer.parent {
		if outer.dir == folder.Path && outer.files.Remote() == files.Remote() {
			return nil, fmt.Errorf("%s includes itself", folder.Path)
		}
	}
	if len(b.units) > MaxKustomizations {
		return nil, errTooMany
	}
	file, text, err := readKustomization(files, folder.Path)
	if err != nil {
		return nil, err
	}
	var kustomization types.Kustomization
	if err = kustomization.Unmarshal(text); err == nil {
		kustomization.FixKustomization()
		err = kustomization.CheckEmpty()
	}
	if err != nil {
		return nil, files.Place(invalid(files, file, text, err))
	}
	u := b.newUnit(parent, files, folder.Path)
	u.file = file
	u.text = text
	u.kustomization = kustomization
	return u, nil
}

func readKustomization(files *job.Files, dir string) (file string, data []byte, err error) {
	children, err := files.List(dir)
	if err != nil {
		return "", nil, err
	}
	children = slices.DeleteFunc(children, func(child job.Child) bool { return !IsKustomization(child.Name) })
	switch len(children) {
	case 0:
		return "", nil, fmt.Errorf("%s has no kustomization.yaml", dir)
	case 1:
		file, data, err = files.Read(path.Join(dir, children[0].Name))
		return file, text.Decode(data), err
	}
	return "", nil, fmt.Errorf("%s has more than one kustomization file", dir)
}

// IsKustomization reports whether a file of this name makes its folder a kustomization.
func IsKustomization(name string) bool {
	return slices.Contains(konfig.RecognizedKustomizationFileNames(), name)
}

func invalid(files *job.Files, file string, text []byte, err error) error {
	if _, syntax := manifest.Documents(file, text); syntax != nil {
		return syntax
	}
	at := model.Location{File: file, Line: 1}
	if _, field, unknown := strings.Cut(err.Error(), "unknown field "); unknown {
		at.Line = files.Mention(file, text, strings.Trim(field, `"`)+":").Line
	}
	return &manifest.Error{Location: at, Cause: strings.Replace(err.Error(), "json: ", "", 1)}
}

// expand replaces every entry that names a file, a folder or something remote.
func (u *unit) expand() {
	if u.files == nil {
		u.loadPatches()
		return
	}
	k := &u.kustomization
	resources, components := k.Resources, k.Components
	k.Resources = nil
	k.Components = nil
	for _, entry := range resources {
		u.include(entry, &k.Resources)
	}
	u.expandCharts()
	u.expandPlugins()
	u.markGenerators()
	for _, entry := range components {
		u.include(entry, &k.Components)
	}
	u.loadPatches()
	u.loadOtherFiles()
}

// include adds one entry of resources or components to the list that the library gets.
func (u *unit) include(entry string, list *[]string) {
	found, err := u.files.Find(path.Join(u.dir, entry))
	remote, isRemote := parseRemote(entry)
	switch {
	case path.IsAbs(entry):
		err = fmt.Errorf("%s: %w", entry, job.ErrOutside)
	case err != nil && isRemote:
		err = u.includeRemote(entry, remote, list)
	case err == nil && found.IsDir:
		err = u.includeFolder(u.files, found.Path, list)
	case err == nil:
		u.checkRestrictor(entry, found.Path)
		err = u.includeFile(u.files, found.Path)
	}
	if err != nil {
		u.drop(entry, err)
	}
}

func (u *unit) includeFolder(files *job.Files, dir string, list *[]string) error {
	child, err := u.build.open(u, files, dir)
	if err != nil {
		return err
	}
	child.expand()
	*list = append(*list, strings.Repeat("../", strings.Count(u.mount(), "/"))+child.mount()[1:])
	return nil
}

func (u *unit) includeFile(files *job.Files, name string) error {
	file, data, err := files.Read(name)
	if err != nil {
		return err
	}
	return files.Place(u.addText(file, data, files.Origin(model.FromManifest, file, 0)))
}

// drop leaves an entry out, at the cost of a gap.
func (u *unit) drop(entry string, err error) {
	if errors.Is(err, fs.ErrNotExist) {
		err = fmt.Errorf("the kustomization names %w", err)
	}
	u.build.out.Fail(u.mention(entry), err)
	u.markIncomplete()
}

func (u *unit) markIncomplete() {
	for outer := u; outer != nil; outer = outer.parent {
		outer.incomplete = true
	}
}

// lacksParts reports whether what the unit works on is incomplete. A component works on its parent's objects.
func (u *unit) lacksParts() bool {
	isComponent := u.kustomization.Kind == types.ComponentKind && u.parent != nil
	return u.incomplete || (isComponent && u.parent.lacksParts())
}

// make adds a file for the library, and returns its name.
func (u *unit) make(data []byte) string {
	name := madePrefix + strconv.Itoa(len(u.made))
	u.made[name] = data
	return name
}

// mention is the line of the kustomization that holds text. In another repo, it is the nearest kustomization of this
// one.
func (u *unit) mention(text string) model.Location {
	if u.files == nil || u.files.Local(u.file) == "" {
		return u.location()
	}
	return u.files.Mention(u.file, u.text, text)
}

func (u *unit) location() model.Location {
	if layers := u.layers(); len(layers) > 0 {
		return model.Location{File: layers[0].File}
	}
	return model.Location{}
}

// layers lists this kustomization and those that include it, as far as they are in the repo.
func (u *unit) layers() []model.Layer {
	var layers []model.Layer
	for outer := u; outer != nil; outer = outer.parent {
		if outer.files != nil && outer.files.Local(outer.file) != "" {
			layers = append(layers, model.Layer{Kind: model.LayerKustomization, File: outer.file})
		}
	}
	return layers
}

// namespaces returns the nearest namespace field, which a chart is rendered with, and the outermost, which wins
// elsewhere.
func (u *unit) namespaces() (nearest, outermost string) {
	for outer := u; outer != nil; outer = outer.parent {
		if namespace := outer.kustomization.Namespace; namespace != "" {
			outermost = namespace
			if nearest == "" {
				nearest = namespace
			}
		}
	}
	return nearest, outermost
}
