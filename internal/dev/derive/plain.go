package derive

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/filesys"

	"github.com/syncmend/syncmend/internal/repo/manifest"
)

// readPlain returns the skeletons of a manifest, a Kustomize folder, or the manifests directly in a folder.
func readPlain(input string) ([]skeleton, error) {
	info, err := os.Stat(input)
	switch {
	case err != nil:
		return nil, err
	case !info.IsDir():
		return readFile(input, "")
	case kustomizationIn(input) != "":
		return build(input)
	}
	files, err := os.ReadDir(input)
	if err != nil {
		return nil, err
	}
	var all []skeleton
	for _, file := range files {
		if file.IsDir() || !slices.Contains([]string{".yaml", ".yml", ".json"}, filepath.Ext(file.Name())) {
			continue
		}
		skeletons, err := readFile(filepath.Join(input, file.Name()), file.Name())
		if err != nil {
			return nil, err
		}
		all = append(all, skeletons...)
	}
	return all, nil
}

func readFile(file, nameInFolder string) ([]skeleton, error) {
	data, err := os.ReadFile(file)
	if err != nil {
		return nil, err
	}
	return skeletonsOf(file, data, nameInFolder)
}

func skeletonsOf(file string, data []byte, nameInFolder string) ([]skeleton, error) {
	objects, err := manifest.Parse(file, data)
	if err != nil {
		return nil, err
	}
	var skeletons []skeleton
	for _, object := range objects {
		if p, ok := reduce(object); ok {
			p.File = nameInFolder
			skeletons = append(skeletons, p)
		}
	}
	return skeletons, nil
}

func kustomizationIn(folder string) string {
	for _, name := range konfig.RecognizedKustomizationFileNames() {
		if file := filepath.Join(folder, name); exists(file) {
			return file
		}
	}
	return ""
}

func exists(file string) bool {
	_, err := os.Stat(file)
	return err == nil
}

func build(folder string) ([]skeleton, error) {
	if err := requireLocal(folder, map[string]bool{}); err != nil {
		return nil, err
	}
	resources, err := krusty.MakeKustomizer(krusty.MakeDefaultOptions()).Run(filesys.MakeFsOnDisk(), folder)
	if err != nil {
		return nil, fmt.Errorf("building %s: %w", folder, err)
	}
	output, err := resources.AsYaml()
	if err != nil {
		return nil, fmt.Errorf("building %s: %w", folder, err)
	}
	return skeletonsOf(folder, output, "")
}

// requireLocal refuses the resources and patches that Kustomize would download: a fact must come from the ref that its
// source names.
func requireLocal(folder string, seen map[string]bool) error {
	file := kustomizationIn(folder)
	if file == "" || seen[file] {
		return nil
	}
	seen[file] = true
	data, err := os.ReadFile(file)
	if err != nil {
		return err
	}
	var kustomization types.Kustomization
	if err := kustomization.Unmarshal(data); err != nil {
		return fmt.Errorf("%s: %w", file, err)
	}
	kustomization.FixKustomization()
	inputs := slices.Concat(kustomization.Resources, kustomization.Components)
	for _, patch := range kustomization.Patches {
		inputs = append(inputs, patch.Path)
	}
	for _, input := range inputs {
		if !exists(filepath.Join(folder, input)) {
			return fmt.Errorf("%s: %s is not on disk, and nothing is downloaded", file, input)
		}
		if err := requireLocal(filepath.Join(folder, input), seen); err != nil {
			return err
		}
	}
	return nil
}
