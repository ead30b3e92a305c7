package parity

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	jsonpatch "gopkg.in/evanphx/json-patch.v4"
	kubeyaml "k8s.io/apimachinery/pkg/util/yaml"
	"sigs.k8s.io/yaml"

	"github.com/syncmend/syncmend/internal/kube"
	"github.com/syncmend/syncmend/internal/repo/manifest"
	"github.com/syncmend/syncmend/internal/text"
)

func readText(file string) ([]byte, error) {
	data, err := os.ReadFile(file)
	return text.Decode(data), err
}

// decode reads manifests with the decoder that Argo CD uses, and unpacks lists.
func decode(text []byte) ([]kube.Fields, error) {
	var objects []kube.Fields
	for decoder := kubeyaml.NewYAMLOrJSONDecoder(bytes.NewReader(text), 4096); ; {
		var object kube.Fields
		switch err := decoder.Decode(&object); {
		case errors.Is(err, io.EOF):
			return objects, nil
		case err != nil:
			return nil, err
		}
		if _, isList := manifest.ListItems(object); isList {
			objects = append(objects, object.List("items")...)
		} else if object != nil {
			objects = append(objects, object)
		}
	}
}

// withOverrides lays a folder's .argocd-source files over a source.
func withOverrides(spec kube.Fields, dir, app string) (kube.Fields, error) {
	for _, name := range []string{".argocd-source.yaml", ".argocd-source-" + app + ".yaml"} {
		patch, err := readText(filepath.Join(dir, name))
		if errors.Is(err, fs.ErrNotExist) {
			continue
		}
		encoded, encodeErr := json.Marshal(spec)
		patch, convertErr := yaml.YAMLToJSON(patch)
		if err := errors.Join(err, encodeErr, convertErr); err != nil {
			return nil, err
		}
		if encoded, err = jsonpatch.MergePatch(encoded, patch); err != nil {
			return nil, err
		}
		spec = nil
		if err := json.Unmarshal(encoded, &spec); err != nil {
			return nil, err
		}
	}
	return spec, nil
}
