package directory

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/google/go-jsonnet"

	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/repo/manifest"
	"github.com/syncmend/syncmend/internal/repo/render/job"
	"github.com/syncmend/syncmend/internal/text"
)

// Jsonnet is an Application's directory.jsonnet block.
type Jsonnet struct {
	ExtVars []Variable `json:"extVars,omitempty"`
	TLAs    []Variable `json:"tlas,omitempty"`
	// Libs are folders, relative to the repo's root.
	Libs []string `json:"libs,omitempty"`
}

// Variable is an external variable or a top-level argument.
type Variable struct {
	Name  string `json:"name"`
	Value string `json:"value"`
	Code  bool   `json:"code,omitempty"`
}

func evaluate(files *job.Files, root, file string, options Jsonnet) job.Output {
	imports := &importer{files: files, folders: []string{root}, contents: map[string]jsonnet.Contents{}}
	for _, lib := range options.Libs {
		imports.folders = append(imports.folders, strings.TrimLeft(lib, "/"))
	}
	vm := jsonnet.MakeVM()
	vm.Importer(imports)
	vm.SetTraceOut(io.Discard)
	bind(options.ExtVars, vm.ExtVar, vm.ExtCode)
	bind(options.TLAs, vm.TLAVar, vm.TLACode)

	at := model.Location{File: files.Local(file)}
	text, err := vm.EvaluateFile(file)
	if err != nil {
		if imports.unseen != nil {
			return job.Failed(at, imports.unseen)
		}
		return job.Failed(at, files.Place(located(err)))
	}
	var value any
	if err := json.Unmarshal([]byte(text), &value); err != nil {
		return job.Failed(at, err)
	}
	values, isList := value.([]any)
	if !isList {
		values = []any{value}
	}
	var out job.Output
	for _, value := range slices.DeleteFunc(values, func(value any) bool { return value == nil }) {
		objects, err := manifest.FromValue(value, files.Origin(model.FromJsonnet, file, 0))
		if err != nil {
			out.Fail(at, err)
		}
		out.Objects = append(out.Objects, objects...)
	}
	return out
}

func bind(variables []Variable, text, code func(name, value string)) {
	for _, variable := range variables {
		if variable.Code {
			code(variable.Name, variable.Value)
		} else {
			text(variable.Name, variable.Value)
		}
	}
}

var position = regexp.MustCompile(`([^\s:<]+sonnet):\(?(\d+):[-\d:()]+ ?`)

// located turns a stack trace into its message and its innermost place.
func located(err error) error {
	cause, _, _ := strings.Cut(err.Error(), "\n")
	cause = "Jsonnet: " + position.ReplaceAllString(strings.TrimPrefix(cause, "RUNTIME ERROR: "), "")
	match := position.FindStringSubmatch(err.Error())
	if match == nil {
		return errors.New(cause)
	}
	line, _ := strconv.Atoi(match[2])
	return &manifest.Error{Location: model.Location{File: match[1], Line: line}, Cause: cause}
}

// importer searches as jsonnet.FileImporter does, but only inside the repo.
type importer struct {
	files   *job.Files
	folders []string
	// contents keeps each file's one value, which the VM insists on.
	contents map[string]jsonnet.Contents
	unseen   *job.Unseen
}

func (i *importer) Import(from, name string) (jsonnet.Contents, string, error) {
	if path.IsAbs(name) {
		return jsonnet.Contents{}, "", fmt.Errorf("import %s: %w", name, job.ErrOutside)
	}
	for _, folder := range slices.Backward(append(slices.Clone(i.folders), path.Dir(from))) {
		file, data, err := i.files.Read(path.Join(folder, name))
		if errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if err != nil {
			i.unseen, _ = errors.AsType[*job.Unseen](err)
			return jsonnet.Contents{}, "", fmt.Errorf("import %w", err)
		}
		if _, known := i.contents[file]; !known {
			i.contents[file] = jsonnet.MakeContentsRaw(text.Decode(data))
		}
		return i.contents[file], file, nil
	}
	return jsonnet.Contents{}, "", fmt.Errorf("import %s: it is neither beside the file nor in a library folder", name)
}
