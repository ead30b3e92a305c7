package config

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"reflect"
	"regexp"
	"strconv"

	"go.yaml.in/yaml/v3"

	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/source"
)

const (
	// FormatVersion is the newest format that this build reads.
	FormatVersion = 1
	// MaxFileSize is the largest settings file that is read.
	MaxFileSize = 1 << 20

	misnamedFile = ".syncmend.yml"
)

// Error is a fault in the settings file.
type Error struct {
	Location model.Location
	Cause    string
}

func (e *Error) Error() string { return e.Location.String() + ": " + e.Cause }

func errorAt(line int, format string, args ...any) error {
	return &Error{model.Location{File: FileName, Line: line}, fmt.Sprintf(format, args...)}
}

// Load reads the settings of a checkout. A checkout without the file has the zero Config.
// If the ids of all rules are given, a setting that names another rule is an error.
func Load(tree *source.Tree, ruleIDs ...string) (Config, error) {
	data, err := tree.ReadFile(FileName)
	switch {
	case errors.Is(err, fs.ErrNotExist) && tree.IsFile(misnamedFile):
		return Config{}, &Error{model.Location{File: misnamedFile},
			"settings are read only from " + FileName + "; rename the file"}
	case errors.Is(err, fs.ErrNotExist):
		return Config{}, nil
	case err != nil:
		return Config{}, fmt.Errorf("can't read the settings: %w", err)
	}
	return Parse(data, ruleIDs...)
}

// Parse reads the text of a settings file. Its error is an *Error.
func Parse(data []byte, ruleIDs ...string) (Config, error) {
	if len(data) > MaxFileSize {
		return Config{}, errorAt(0, "larger than the settings size limit of %d MiB", MaxFileSize>>20)
	}
	root, err := onlyDocument(data)
	if err != nil || root == nil {
		return Config{}, err
	}
	// A newer format may have keys that we don't know, and naming those would mislead.
	if err := checkVersion(root); err != nil {
		return Config{}, err
	}
	var cfg Config
	d := decoder{lines: map[string]int{}}
	if err := d.decode(root, reflect.ValueOf(&cfg).Elem(), ""); err != nil {
		return Config{}, err
	}
	if err := validate(&cfg, d.lines, ruleIDs); err != nil {
		return Config{}, err
	}
	return cfg, nil
}

// onlyDocument returns the file's one document that isn't empty, or nil.
func onlyDocument(data []byte) (*yaml.Node, error) {
	var root *yaml.Node
	for documents := yaml.NewDecoder(bytes.NewReader(data)); ; {
		var document yaml.Node
		err := documents.Decode(&document)
		switch {
		case errors.Is(err, io.EOF):
			return root, nil
		case err != nil:
			return nil, syntaxError(err)
		case isNull(document.Content[0]):
		case root != nil:
			return nil, errorAt(document.Content[0].Line, "a second YAML document; the settings must be one")
		default:
			root = document.Content[0]
		}
	}
}

var yamlMessage = regexp.MustCompile(`(?s)^(?:yaml: )?(?:line (\d+): )?(.*)$`)

func syntaxError(err error) error {
	parts := yamlMessage.FindStringSubmatch(err.Error())
	line, _ := strconv.Atoi(parts[1])
	return errorAt(line, "not valid YAML: %s", parts[2])
}

func checkVersion(root *yaml.Node) error {
	for i := 0; root.Kind == yaml.MappingNode && i < len(root.Content); i += 2 {
		key, value := root.Content[i], root.Content[i+1]
		if version, err := strconv.Atoi(value.Value); key.Value == "version" && err == nil && version > FormatVersion {
			return errorAt(key.Line,
				"these settings are of version %d, and this syncmend reads only version %d; upgrade syncmend",
				version, FormatVersion)
		}
	}
	return nil
}
