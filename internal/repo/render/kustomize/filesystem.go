package kustomize

import (
	"encoding/json"
	"io/fs"
	"path"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/kyaml/filesys"
)

const madePrefix = ".syncmend-"

var mountPrefix = regexp.MustCompile(`(\.\./)*/?unit-\d+/repo/?`)

// mount is the unit's folder as the library sees it. Each unit has a view of its whole checkout to itself.
func (u *unit) mount() string { return path.Join("/unit-"+strconv.Itoa(u.id), "repo", u.dir) }

// unitAt returns the unit whose view a path lies in, and the path within its checkout.
func (b *build) unitAt(mounted string) (*unit, string) {
	number, rest, _ := strings.Cut(strings.TrimPrefix(filepath.ToSlash(mounted), "/unit-"), "/")
	name, inside := strings.CutPrefix(rest+"/", "repo/")
	id, err := strconv.Atoi(number)
	if err != nil || id < 0 || id >= len(b.units) || !inside {
		return nil, ""
	}
	return b.units[id], path.Clean(name)
}

// fileSystem is all that the library can read.
type fileSystem struct {
	// FileSystem is nil: a build that clones nothing calls only the methods below.
	filesys.FileSystem
	build *build
}

func (f *fileSystem) IsDir(name string) bool {
	u, inner := f.build.unitAt(filepath.Clean(name))
	return u != nil && inner == u.dir
}

func (f *fileSystem) CleanedAbs(name string) (filesys.ConfirmedDir, string, error) {
	if name = filepath.Clean(name); f.IsDir(name) {
		return filesys.ConfirmedDir(name), "", nil
	}
	return filesys.ConfirmedDir(filepath.Dir(name)), filepath.Base(name), nil
}

func (f *fileSystem) ReadFile(name string) ([]byte, error) {
	u, inner := f.build.unitAt(filepath.Clean(name))
	if u == nil || inner == u.dir {
		return nil, fs.ErrNotExist
	}
	if base := path.Base(inner); path.Dir(inner) == u.dir {
		switch data, isMade := u.made[base]; {
		case isMade:
			return data, nil
		case base == konfig.DefaultKustomizationFileName():
			return u.serialize()
		case IsKustomization(base):
			return nil, fs.ErrNotExist
		}
	}
	if u.files == nil {
		return nil, fs.ErrNotExist
	}
	_, data, err := u.files.Read(inner)
	return data, err
}

// serialize gives the library the kustomization. All of it may have been dropped, and the library refuses an empty one.
func (u *unit) serialize() ([]byte, error) {
	text, err := json.Marshal(u.kustomization)
	if err != nil || len(u.kustomization.Resources) > 0 {
		return text, err
	}
	return append([]byte(`{"resources":[],`), text[1:]...), nil
}
