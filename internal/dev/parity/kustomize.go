package parity

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"sigs.k8s.io/yaml"

	"github.com/syncmend/syncmend/internal/kube"
	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/repo/render/helm"
)

func (in *invocation) kustomizeBuild(
	ctx context.Context, source model.Source, spec kube.Fields, dir string,
) (out []byte, err error) {
	files, _ := filepath.Glob(filepath.Join(dir, "[kK]ustomization*"))
	files = slices.DeleteFunc(files, func(file string) bool {
		return !slices.Contains([]string{"kustomization.yaml", "kustomization.yml", "Kustomization"}, filepath.Base(file))
	})
	if len(files) != 1 {
		return nil, fmt.Errorf("%s has %d kustomization files", source.Path, len(files))
	}
	original, err := os.ReadFile(files[0])
	if err != nil {
		return nil, err
	}
	// Another app may build on the same kustomization.
	defer func() { err = errors.Join(err, os.WriteFile(files[0], original, 0o600)) }()

	for _, edit := range in.edits(source, spec, dir) {
		if _, err := in.run(ctx, dir, in.Kustomize, append([]string{"edit"}, edit...)...); err != nil {
			return nil, err
		}
	}
	if patches, _ := spec["patches"].([]any); len(patches) > 0 {
		if err := appendPatches(files[0], patches); err != nil {
			return nil, err
		}
	}
	return in.run(ctx, dir, in.Kustomize, "build", ".", "--load-restrictor", "LoadRestrictionsNone",
		"--enable-helm", "--helm-command", in.helmProgram(),
		"--helm-kube-version", cmp.Or(spec.String("kubeVersion"), in.kubeVersion),
		"--helm-api-versions", strings.Join(slices.Concat(helm.BuiltinAPIs(), spec.Strings("apiVersions")), ","))
}

// edits lists the arguments of each kustomize edit that Argo CD would run.
func (in *invocation) edits(source model.Source, spec kube.Fields, dir string) [][]string {
	var edits [][]string
	for _, field := range []string{"namePrefix", "nameSuffix", "namespace"} {
		if value := spec.String(field); value != "" {
			edits = append(edits, []string{"set", strings.ToLower(field), "--", value})
		}
	}
	for _, image := range spec.Strings("images") {
		edits = append(edits, []string{"set", "image", in.expand(source, image)})
	}
	for _, replicas := range spec.List("replicas") {
		edits = append(edits, []string{"set", "replicas", fmt.Sprintf("%s=%v", replicas["name"], replicas["count"])})
	}
	for _, key := range slices.Sorted(maps.Keys(spec.Map("commonLabels"))) {
		edit := []string{"add", "label", "--force", key + ":" + in.expand(source, spec.String("commonLabels", key))}
		for flag, field := range map[string]string{
			"--without-selector":  "labelWithoutSelector",
			"--include-templates": "labelIncludeTemplates",
		} {
			if spec.Bool(field) {
				edit = append(edit, flag)
			}
		}
		edits = append(edits, edit)
	}
	for _, key := range slices.Sorted(maps.Keys(spec.Map("commonAnnotations"))) {
		value := spec.String("commonAnnotations", key)
		if spec.Bool("commonAnnotationsEnvsubst") {
			value = in.expand(source, value)
		}
		edits = append(edits, []string{"add", "annotation", "--force", key + ":" + value})
	}
	for _, component := range spec.Strings("components") {
		if _, err := os.Stat(filepath.Join(dir, component)); err == nil || !spec.Bool("ignoreMissingComponents") {
			edits = append(edits, []string{"add", "component", component})
		}
	}
	return edits
}

func appendPatches(file string, patches []any) error {
	text, err := readText(file)
	if err != nil {
		return err
	}
	var kustomization map[string]any
	if err := yaml.Unmarshal(text, &kustomization); err != nil {
		return err
	}
	existing, _ := kustomization["patches"].([]any)
	kustomization["patches"] = append(existing, patches...)
	if text, err = yaml.Marshal(kustomization); err != nil {
		return err
	}
	return os.WriteFile(file, text, 0o600)
}
