package helm

import (
	"bytes"
	"fmt"

	"helm.sh/helm/v3/pkg/strvals"
	loader4 "helm.sh/helm/v4/pkg/chart/v2/loader"
	"sigs.k8s.io/yaml"

	"github.com/syncmend/syncmend/internal/text"
)

// Values is one layer of values, as YAML.
type Values struct {
	// Name describes the layer in a message.
	Name string
	// File is set when the layer is a file of the scanned repo.
	File string
	Data []byte
	// InChart names a file of the chart that holds the data. Optional is set if the chart need not have it.
	InChart  string
	Optional bool
	// DropsNulls is set when a null in this layer removes only what earlier layers set, and not the chart's default.
	DropsNulls bool
}

// ParameterKind is the flag of helm that passes a parameter.
type ParameterKind int

// The flags --set, --set-string and --set-file.
const (
	Set ParameterKind = iota
	SetString
	SetFile
)

// Parameter is one name=value in the syntax of --set. For SetFile, Value is the file's content.
type Parameter struct {
	Kind  ParameterKind
	Name  string
	Value string
	// InChart names a file of a remote chart that holds the value.
	InChart string
}

// Decode parses the layer. Helm 3 reads its first document and Helm 4 merges them all.
func (v Values) Decode(helm4 bool) (map[string]any, error) {
	data := text.Decode(v.Data)
	var values map[string]any
	var err error
	if helm4 {
		values, err = loader4.LoadValues(bytes.NewReader(data))
	} else {
		err = yaml.Unmarshal(data, &values)
	}
	if err != nil {
		return nil, yamlError(v.Name, v.File, data, err)
	}
	return values, nil
}

// mergedValues parses everything anew, because a template may change the values that it is given.
func (r Release) mergedValues() (map[string]any, error) {
	merged := map[string]any{}
	for _, layer := range r.Values {
		values, err := layer.Decode(r.Helm4)
		if err != nil {
			return nil, err
		}
		if merged = loader4.MergeMaps(merged, values); layer.DropsNulls {
			dropNullDefaults(merged, values)
		}
	}
	for _, parameter := range r.Parameters {
		if parameter.applyTo(merged) != nil {
			// The library's message would quote the value.
			return nil, fmt.Errorf("the Helm parameter %s can't be set: its name or value isn't valid for --set", parameter.Name)
		}
	}
	return merged, nil
}

func (p Parameter) applyTo(values map[string]any) error {
	switch p.Kind {
	case SetString:
		return strvals.ParseIntoString(p.Name+"="+p.Value, values)
	case SetFile:
		return strvals.ParseIntoFile(p.Name+"=file", values, func([]rune) (any, error) { return p.Value, nil })
	default:
		return strvals.ParseInto(p.Name+"="+p.Value, values)
	}
}

// readFrom fills in the values that the chart itself holds. Those of a placeholder stay empty.
func (r *Release) readFrom(c *chart) error {
	var missing error
	read := func(name string, optional bool) []byte {
		if f := c.file(name); f != nil && c.absent == nil {
			return f.data
		}
		if !optional && c.absent == nil {
			missing = fmt.Errorf("%s has no file %s; a file of this repo needs a source with a ref", c.describe(), name)
		}
		return nil
	}
	for i, layer := range r.Values {
		if layer.InChart != "" {
			r.Values[i].Data = read(layer.InChart, layer.Optional)
		}
	}
	for i, parameter := range r.Parameters {
		if parameter.InChart != "" {
			r.Parameters[i].Value = string(read(parameter.InChart, false))
		}
	}
	return missing
}
