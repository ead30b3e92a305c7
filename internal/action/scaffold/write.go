package scaffold

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"

	"github.com/syncmend/syncmend/internal/config"
)

// WorkflowFile is where the workflow is written, from the top of the repo.
const WorkflowFile = ".github/workflows/syncmend.yaml"

// File is one file that Write saw to.
type File struct {
	Path string
	// Kept is set when the file was there already, and so was left as it is.
	Kept bool
}

// Write adds the settings, and the workflow unless there is a server, to the checkout at top. It replaces no file.
func Write(top string, opts Options) ([]File, error) {
	root, err := os.OpenRoot(top)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	var files []File
	for _, wanted := range []struct {
		part Part
		path string
	}{{Workflow, WorkflowFile}, {Settings, path.Join(opts.Folder, config.FileName)}} {
		if wanted.part == Workflow && opts.Server != "" {
			continue
		}
		text, err := Render(wanted.part, opts)
		if err != nil {
			return files, err
		}
		err = create(root, wanted.path, text)
		if err != nil && !errors.Is(err, errPresent) {
			return files, fmt.Errorf("can't write %s: %w", wanted.path, err)
		}
		files = append(files, File{Path: wanted.path, Kept: err != nil})
	}
	return files, nil
}

var errPresent = errors.New("the file exists")

func create(root *os.Root, name, text string) error {
	if err := root.MkdirAll(path.Dir(name), 0o755); err != nil {
		return err
	}
	file, err := root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if errors.Is(err, fs.ErrExist) {
		return errPresent
	} else if err != nil {
		return err
	}
	_, err = file.WriteString(text)
	if err = errors.Join(err, file.Close()); err != nil {
		// The next run would keep half a file.
		_ = root.Remove(name)
	}
	return err
}
