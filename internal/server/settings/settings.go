package settings

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/spf13/pflag"
	"go.yaml.in/yaml/v3"

	"github.com/syncmend/syncmend/internal/text/suggest"
)

// FileFlag is the flag that names the file.
const FileFlag = "settings"

const (
	variablePrefix = "SYNCMEND_"
	// formatVersion is the newest value of the file's optional "version" key.
	formatVersion = "1"
	maxFileSize   = 1 << 20
)

// Fill sets the flags that weren't given from the environment, and those that are still unset from the file.
func Fill(flags *pflag.FlagSet, getenv func(string) string) error {
	var errs []error
	flags.VisitAll(func(flag *pflag.Flag) {
		variable := variablePrefix + strings.ToUpper(strings.ReplaceAll(flag.Name, "-", "_"))
		if value := strings.TrimSpace(getenv(variable)); value != "" && !flag.Changed && flags.Set(flag.Name, value) != nil {
			errs = append(errs, fmt.Errorf("%s must be %s", variable, expected(flag)))
		}
	})
	if file := flags.Lookup(FileFlag).Value.String(); file != "" {
		errs = append(errs, fillFromFile(flags, file))
	}
	return errors.Join(errs...)
}

func fillFromFile(flags *pflag.FlagSet, file string) error {
	root, err := read(file)
	if root == nil || err != nil {
		return err
	}
	if root.Kind != yaml.MappingNode {
		return fmt.Errorf("%s:%d: the settings must be a map, with keys such as grace", file, root.Line)
	}
	var seen []string
	for pair := range slices.Chunk(root.Content, 2) {
		key, value := pair[0], pair[1]
		err := set(flags, key.Value, value)
		if slices.Contains(seen, key.Value) {
			err = fmt.Errorf("%s is given twice", key.Value)
		}
		if err != nil {
			return fmt.Errorf("%s:%d: %w", file, key.Line, err)
		}
		seen = append(seen, key.Value)
	}
	return nil
}

// read returns nil for a file with no settings.
func read(file string) (*yaml.Node, error) {
	opened, err := os.Open(file)
	if err != nil {
		return nil, fmt.Errorf("can't read the settings: %w", err)
	}
	defer opened.Close()
	data, err := io.ReadAll(io.LimitReader(opened, maxFileSize+1))
	if err != nil {
		return nil, fmt.Errorf("can't read the settings: %w", err)
	}
	if len(data) > maxFileSize {
		return nil, fmt.Errorf("%s: larger than the limit of %d MiB", file, maxFileSize>>20)
	}
	var root *yaml.Node
	for documents := yaml.NewDecoder(bytes.NewReader(data)); ; {
		var document yaml.Node
		switch err := documents.Decode(&document); {
		case errors.Is(err, io.EOF):
			return root, nil
		case err != nil:
			return nil, fmt.Errorf("%s: %w", file, err)
		case document.Content[0].Tag == "!!null":
		case root != nil:
			return nil, fmt.Errorf("%s:%d: the settings must be one document", file, document.Line)
		default:
			root = document.Content[0]
		}
	}
}

func set(flags *pflag.FlagSet, name string, value *yaml.Node) error {
	flag := flags.Lookup(name)
	switch {
	case name == "version" && value.Value != formatVersion:
		return fmt.Errorf("this syncmend reads only version %s of the settings", formatVersion)
	case name == "version":
		return nil
	case flag == nil || name == FileFlag || name == "help":
		return unknownKey(flags, name)
	case flag.Changed || value.Tag == "!!null":
		return nil
	}
	items := []*yaml.Node{value}
	if _, repeatable := flag.Value.(pflag.SliceValue); repeatable && value.Kind == yaml.SequenceNode {
		items = value.Content
	}
	for _, item := range items {
		var text string
		if item.Decode(&text) != nil || flags.Set(name, text) != nil {
			return fmt.Errorf("%s must be %s", name, expected(flag))
		}
	}
	return nil
}

func unknownKey(flags *pflag.FlagSet, name string) error {
	var known []string
	flags.VisitAll(func(flag *pflag.Flag) { known = append(known, flag.Name) })
	if nearest := suggest.Nearest(name, known); len(nearest) > 0 && nearest[0] != name {
		return fmt.Errorf("there is no setting %q; did you mean %s?", name, nearest[0])
	}
	return fmt.Errorf("there is no setting %q; see 'syncmend serve --help'", name)
}

// expected describes a flag's values without repeating the wrong one, which may be a misplaced secret.
func expected(flag *pflag.Flag) string {
	switch flag.Value.Type() {
	case "duration":
		return "a duration such as 90s or 5m"
	case "bool":
		return "true or false"
	case "string":
		return "a string"
	case "stringSlice":
		return "a list of strings"
	default:
		return "a whole number"
	}
}
