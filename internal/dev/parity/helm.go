package parity

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"sigs.k8s.io/yaml"

	"github.com/syncmend/syncmend/internal/kube"
	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/repo/render/helm"
	"github.com/syncmend/syncmend/internal/repo/render/job"
)

func (in *invocation) helmTemplate(
	ctx context.Context, source model.Source, spec kube.Fields, root, dir string,
) ([]byte, error) {
	args := []string{"template", ".",
		"--name-template", cmp.Or(spec.String("releaseName"), in.app.Name),
		"--namespace", cmp.Or(spec.String("namespace"), in.app.Namespace, "default"),
		"--kube-version", cmp.Or(spec.String("kubeVersion"), in.kubeVersion),
		"--api-versions", strings.Join(slices.Concat(helm.BuiltinAPIs(), spec.Strings("apiVersions")), ","),
		"--skip-schema-validation",
	}
	if !spec.Bool("skipCrds") {
		args = append(args, "--include-crds")
	}
	if spec.Bool("skipTests") {
		args = append(args, "--skip-tests")
	}
	resolve := func(name string) (string, error) { return in.resolve(ctx, source, name, root, dir) }
	files, err := in.valueFiles(spec, resolve)
	if err != nil {
		return nil, err
	}
	for _, file := range files {
		args = append(args, "--values", file)
	}
	for _, parameter := range spec.List("parameters") {
		flag, value := "--set", in.expand(source, fmt.Sprint(cmp.Or(parameter["value"], "")))
		if parameter.Bool("forceString") {
			flag = "--set-string"
		}
		if !strings.HasPrefix(value, "{") || !strings.HasSuffix(value, "}") {
			value = strings.ReplaceAll(strings.ReplaceAll(value, `\,`, ","), ",", `\,`)
		}
		args = append(args, flag, parameter.String("name")+"="+value)
	}
	for _, parameter := range spec.List("fileParameters") {
		file, err := resolve(parameter.String("path"))
		if err != nil {
			return nil, err
		}
		args = append(args, "--set-file", parameter.String("name")+"="+file)
	}

	out, err := in.run(ctx, dir, in.helmProgram(), args...)
	if err == nil || !strings.Contains(err.Error(), "missing in charts/") {
		return out, err
	}
	if err := in.buildDependencies(ctx, dir); err != nil {
		return nil, err
	}
	return in.run(ctx, dir, in.helmProgram(), args...)
}

// buildDependencies follows the lock file if it can. That needs each repository to be known to Helm, and an update
// doesn't.
func (in *invocation) buildDependencies(ctx context.Context, dir string) error {
	var chart kube.Fields
	for _, name := range []string{"Chart.yaml", "requirements.yaml"} {
		if text, err := readText(filepath.Join(dir, name)); err == nil && yaml.Unmarshal(text, &chart) != nil {
			return fmt.Errorf("%s doesn't parse", name)
		}
	}
	isRemote := func(dependency kube.Fields) bool {
		repository := dependency.String("repository")
		return repository != "" && !strings.HasPrefix(repository, "file://")
	}
	if in.Fetcher == nil && slices.ContainsFunc(chart.List("dependencies"), isRemote) {
		return errors.New("helm would have to download a dependency")
	}
	_, err := in.run(ctx, dir, in.helmProgram(), "dependency", "build", "--skip-refresh")
	if err != nil {
		skipRefresh := "--skip-refresh=" + strconv.FormatBool(in.Fetcher == nil)
		_, err = in.run(ctx, dir, in.helmProgram(), "dependency", "update", skipRefresh)
	}
	return err
}

func (in *invocation) valueFiles(spec kube.Fields, resolve func(string) (string, error)) ([]string, error) {
	var named, files []string
	for _, name := range spec.Strings("valueFiles") {
		file, err := resolve(name)
		if err != nil {
			return nil, err
		}
		named = append(named, file)
	}
	for _, file := range named {
		matches := []string{file}
		mayBeAbsent := spec.Bool("ignoreMissingValueFiles") || strings.ContainsAny(file, "*?[")
		if _, err := os.Stat(file); err != nil && !job.IsURL(file) && mayBeAbsent {
			matches, _ = doublestar.FilepathGlob(file) // a bad pattern matches nothing
			matches = slices.DeleteFunc(matches, func(match string) bool { return slices.Contains(named, match) })
		}
		files = append(files, slices.DeleteFunc(matches, func(match string) bool { return slices.Contains(files, match) })...)
	}
	inline := []byte(spec.String("values"))
	if object := spec.Map("valuesObject"); object != nil {
		inline, _ = yaml.Marshal(object) // it was decoded from JSON
	}
	if len(inline) == 0 {
		return files, nil
	}
	file := filepath.Join(in.scratch, "inline-values.yaml")
	return append(files, file), os.WriteFile(file, inline, 0o600)
}

func (in *invocation) resolve(ctx context.Context, source model.Source, name, root, dir string) (string, error) {
	first, rest, _ := strings.Cut(name, "/")
	for index, spec := range sourcesOf(in.app) {
		if ref := spec.String("ref"); ref != "" && "$"+ref == first {
			other, err := in.checkout(ctx, in.app.Sources[index])
			return filepath.Join(other, in.expand(source, rest)), err
		}
	}
	switch name = in.expand(source, name); {
	case job.IsURL(name):
		return name, nil
	case strings.HasPrefix(name, "/"):
		return filepath.Join(root, name), nil
	}
	return filepath.Join(dir, name), nil
}
