package render

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/syncmend/syncmend/internal/argo"
	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/repo/render/directory"
	"github.com/syncmend/syncmend/internal/repo/render/helm"
	"github.com/syncmend/syncmend/internal/repo/render/job"
	"github.com/syncmend/syncmend/internal/repo/render/kustomize"
)

// task is one source with every build variable filled in. It holds nothing else of the Application, so apps that
// differ only in name or cluster share a task. One of Helm, Kustomize and Directory is set.
type task struct {
	Source int
	Repo   job.Repo
	Path   string
	// Unseen names the source when it isn't at hand: a chart that is yet to be fetched, or a repo that couldn't be.
	Unseen model.Remote `json:",omitzero"`

	Helm      *helmTask          `json:",omitempty"`
	Kustomize *kustomize.Options `json:",omitempty"`
	Directory *directory.Options `json:",omitempty"`
}

type helmTask struct {
	// Release lacks the values files and the content of the file parameters, which the worker reads.
	Release        helm.Release
	ValueFiles     []fileRef `json:",omitempty"`
	IgnoreMissing  bool      `json:",omitempty"`
	FileParameters []fileRef `json:",omitempty"`
}

// fileRef is a values file or a file parameter.
type fileRef struct {
	Parameter string `json:",omitempty"`
	Path      string
	// Repo is set when the path starts at the root of another source.
	Repo *job.Repo `json:",omitempty"`
	// UnknownRef is the $name that the path starts with, if no source has that ref.
	UnknownRef string `json:",omitempty"`
}

func (t *task) readsOtherRevision() bool { return t.Repo.Dir != "" && t.Repo.Remote == "" }

// cluster is the part of the task that says which cluster it is for, if it has one.
func (t *task) cluster() *helm.Cluster {
	switch {
	case t.Helm != nil:
		return &t.Helm.Release.Cluster
	case t.Kustomize != nil:
		return &t.Kustomize.Cluster
	}
	return &helm.Cluster{}
}

func (a *application) cluster(own clusterSpec) helm.Cluster {
	cluster := helm.Cluster{
		Helm4:       a.Argo.Version.AtLeast(3, 5),
		KubeVersion: cmp.Or(own.KubeVersion, a.KubeVersion, DefaultKubeVersion),
		APIVersions: a.APIVersions,
	}
	if a.spec.Destination.InCluster() {
		cluster.APIVersions = slices.Concat(argoCDAPIs(), a.APIVersions)
	}
	if len(own.APIVersions) > 0 {
		cluster.APIVersions = own.APIVersions
	}
	return cluster
}

// argoCDAPIs lists what the cluster that runs Argo CD serves on that account.
func argoCDAPIs() []string {
	const version = argo.Group + "/v1alpha1"
	return []string{
		version, version + "/" + argo.ApplicationKind, version + "/" + argo.ApplicationSetKind,
		version + "/" + argo.AppProjectKind,
	}
}

// helmTask follows helmTemplate in Argo CD 3.5's reposerver/repository/repository.go.
func (a *application) helmTask(ctx context.Context, spec *helmSpec, env environment) *helmTask {
	planned := &helmTask{IgnoreMissing: spec.IgnoreMissingValueFiles, Release: helm.Release{
		Cluster:    a.cluster(spec.clusterSpec),
		Name:       cmp.Or(spec.ReleaseName, a.Request.App.Name),
		Namespace:  cmp.Or(spec.Namespace, a.spec.Destination.Namespace),
		Parameters: parameters(spec.Parameters, env),
		SkipCRDs:   spec.SkipCRDs,
		SkipTests:  spec.SkipTests,
		SkipSchema: spec.SkipSchemaValidation,
	}}
	if object := string(spec.ValuesObject); object != "" && object != "null" {
		planned.Release.Values = []helm.Values{{Name: "helm.valuesObject", Data: spec.ValuesObject}}
	} else if spec.Values != "" {
		planned.Release.Values = []helm.Values{{Name: "helm.values", Data: []byte(spec.Values)}}
	}
	for _, name := range spec.ValueFiles {
		planned.ValueFiles = append(planned.ValueFiles, a.fileRef(ctx, name, env))
	}
	for _, parameter := range spec.FileParameters {
		ref := a.fileRef(ctx, parameter.Path, env)
		ref.Parameter = parameter.Name
		planned.FileParameters = append(planned.FileParameters, ref)
	}
	return planned
}

// parameters puts every --set before every --set-string, as Helm applies them.
func parameters(specs []parameterSpec, env environment) []helm.Parameter {
	var list []helm.Parameter
	for _, spec := range specs {
		value := escapeCommas(env.expand(scalarText(spec.Value)))
		parameter := helm.Parameter{Kind: helm.Set, Name: spec.Name, Value: value}
		if spec.ForceString {
			parameter.Kind = helm.SetString
		}
		list = append(list, parameter)
	}
	slices.SortStableFunc(list, func(a, b helm.Parameter) int { return cmp.Compare(a.Kind, b.Kind) })
	return list
}

// escapeCommas keeps a value in one piece, unless it is a list in braces.
func escapeCommas(value string) string {
	if strings.HasPrefix(value, "{") && strings.HasSuffix(value, "}") {
		return value
	}
	return strings.NewReplacer(`\,`, `\,`, `,`, `\,`).Replace(value)
}

func (a *application) fileRef(ctx context.Context, name string, env environment) fileRef {
	first, rest, _ := strings.Cut(name, "/")
	for _, other := range a.spec.Sources() {
		if other.Ref != "" && first == "$"+other.Ref {
			described := a.describe(other)
			repo := a.checkout(ctx, &described, &job.Output{}) // the source makes its own remarks
			return fileRef{Path: "/" + env.expand(rest), Repo: &repo}
		}
	}
	ref := fileRef{Path: env.expand(name)}
	if strings.HasPrefix(first, "$") && env.expand(first) == "" {
		ref.UnknownRef = first
	}
	return ref
}

func (a *application) kustomizeTask(spec *kustomizeSpec, env environment) *kustomize.Options {
	for i, image := range spec.Images {
		spec.Images[i] = env.expand(image)
	}
	expandValues(spec.CommonLabels, env)
	if spec.CommonAnnotationsEnvsubst {
		expandValues(spec.CommonAnnotations, env)
	}
	return &kustomize.Options{
		Overrides: spec.Overrides,
		Cluster:   a.cluster(spec.clusterSpec),
		Before58:  a.Argo.Version.Before(3, 3),
	}
}

func expandValues(pairs map[string]string, env environment) {
	for key, value := range pairs {
		pairs[key] = env.expand(value)
	}
}

func directoryTask(options *directory.Options, env environment) *directory.Options {
	options = cmp.Or(options, &directory.Options{})
	for _, variables := range [][]directory.Variable{options.Jsonnet.ExtVars, options.Jsonnet.TLAs} {
		for i := range variables {
			variables[i].Value = env.expand(variables[i].Value)
		}
	}
	return options
}

// renderedTask reads the output of a plugin that someone has put in the repo.
func renderedTask(name string) *task {
	return &task{Repo: job.Repo{WorkTree: true}, Path: name, Directory: &directory.Options{Recurse: true}}
}
