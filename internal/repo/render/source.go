package render

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/syncmend/syncmend/internal/argo"
	"github.com/syncmend/syncmend/internal/kube"
	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/repo/manifest"
	"github.com/syncmend/syncmend/internal/repo/render/job"
	"github.com/syncmend/syncmend/internal/repo/render/kustomize"
	"github.com/syncmend/syncmend/internal/source"
)

// application is one call of Renderer.App.
type application struct {
	*Renderer
	Request
	tree *source.Tree
	spec argo.Spec
}

func (a *application) location() model.Location {
	origin := a.Request.App.Origin
	if origin.File != "" {
		return model.Location{File: origin.File, Line: origin.Line}
	}
	for _, layer := range slices.Backward(origin.Layers) {
		if layer.File != "" {
			return model.Location{File: layer.File}
		}
	}
	return model.Location{}
}

// describe keeps a path or a revision that is written as a number, such as 1.2, which argo.Source reads as absent.
func (a *application) describe(written argo.Source) model.Source {
	described := model.Source{
		Type:     model.Directory,
		Path:     scalarText(written.Fields["path"]),
		Chart:    written.Chart,
		RepoURL:  written.RepoURL,
		Revision: scalarText(written.Fields["targetRevision"]),
	}
	if described.Chart != "" {
		described.Type = model.Helm
	}
	described.Local = described.Chart == "" && a.IsLocal != nil && a.IsLocal(described.RepoURL)
	return described
}

func (a *application) renderSource(ctx context.Context, index int) (model.Source, job.Output) {
	written := a.spec.Sources()[index]
	described := a.describe(written)
	var out job.Output
	var repo job.Repo
	namesNothing := described.Path == "" && described.Chart == ""
	isOnlyRef := namesNothing && (written.Ref != "" || len(a.spec.Sources()) > 1)
	readsGit := described.Chart == "" && !isOnlyRef
	if described.Local || readsGit {
		repo = a.checkout(ctx, &described, &out)
	}
	if isOnlyRef {
		return described, out
	}
	planned, err := a.plan(ctx, &described, written.Fields, repo)
	if err != nil {
		out.Fail(model.Location{}, err)
		return described, out
	}
	planned.Source = index
	out.Add(a.result(ctx, a.tree, planned))
	isJsonnet := func(object *model.Object) bool { return object.Origin.Kind == model.FromJsonnet }
	if described.Type == model.Directory && slices.ContainsFunc(out.Objects, isJsonnet) {
		described.Type = model.Jsonnet
	}
	return described, out
}

// plan settles a source's type, and makes its task.
func (a *application) plan(
	ctx context.Context, described *model.Source, fields kube.Fields, repo job.Repo,
) (*task, error) {
	planned := &task{
		Repo:   repo,
		Path:   path.Clean(described.Path),
		Unseen: model.Remote{URL: described.RepoURL, Path: described.Path, Version: described.Revision},
	}
	var folderErr error
	if described.Chart == "" && repo.Failure == "" {
		planned.Unseen = model.Remote{}
		fields, folderErr = a.inspect(ctx, described, fields, planned)
	}
	explicit, typeErr := explicitType(fields)
	if described.Chart == "" || explicit == model.Plugin {
		described.Type = cmp.Or(explicit, described.Type)
	}
	spec, specErr := decodeSpec(fields)
	// A plugin may also be chosen by its discovery rules, which are not known. The settings then say that it is one.
	mayBeDiscovered := explicit == "" && len(a.spec.Sources()) == 1
	if a.Rendered != "" && (explicit == model.Plugin || mayBeDiscovered) {
		described.Type = model.Plugin
		return renderedTask(a.Rendered), nil
	}
	if err := cmp.Or(folderErr, typeErr, specErr); err != nil {
		return nil, err
	}
	env := newEnvironment(a.Request.App.Name, a.spec, *described)
	switch {
	case described.Type == model.Plugin:
		name := strings.TrimSpace("the plugin " + cmp.Or(spec.Plugin, &pluginSpec{}).Name)
		reason := name + " is a program, and none is run; name its output under rendered in .syncmend.yaml"
		return nil, &job.Unseen{Reason: reason}
	case described.Type == model.Kustomize:
		planned.Kustomize = a.kustomizeTask(cmp.Or(spec.Kustomize, &kustomizeSpec{}), env)
	case described.Type == model.Helm, repo.Failure != "":
		planned.Unseen.Chart = described.Chart
		planned.Helm = a.helmTask(ctx, cmp.Or(spec.Helm, &helmSpec{}), env)
	default:
		planned.Directory = directoryTask(spec.Directory, env)
	}
	return planned, nil
}

// inspect finds the type that a source's folder implies, and lays the folder's .argocd-source files over the source.
func (a *application) inspect(
	ctx context.Context, described *model.Source, fields kube.Fields, planned *task,
) (kube.Fields, error) {
	if path.IsAbs(planned.Path) {
		return fields, fmt.Errorf("the path %s is absolute, which Argo CD refuses", described.Path)
	}
	names, err := a.names(ctx, planned.Repo, planned.Path)
	if err != nil {
		return fields, err
	}
	// As in Argo CD 3.5's util/app/discovery/discovery.go, the names are taken in order and the last match wins.
	for _, name := range names {
		switch {
		case strings.HasSuffix(name, "Chart.yaml"):
			described.Type = model.Helm
		case kustomize.IsKustomization(name):
			described.Type = model.Kustomize
		}
	}
	for _, name := range []string{".argocd-source.yaml", ".argocd-source-" + a.Request.App.Name + ".yaml"} {
		if !slices.Contains(names, name) {
			continue
		}
		overrides, err := a.readOverrides(planned.Repo, path.Join(planned.Path, name))
		if err != nil {
			return fields, err
		}
		fields = kube.MergePatch(fields, overrides)
	}
	return fields, nil
}

func (a *application) readOverrides(repo job.Repo, name string) (kube.Fields, error) {
	session := job.Session{WorkTree: a.tree.Dir()}
	defer func() { _ = session.Close() }()
	files, err := session.Open(repo, a.tree.Overlay())
	if err != nil {
		return nil, err
	}
	file, data, err := files.Read(name)
	a.tree.Note(session.Reads())
	if err != nil {
		return nil, err
	}
	documents, err := manifest.Documents(file, data)
	if err != nil || len(documents) == 0 {
		return nil, files.Place(err)
	}
	return kube.AsFields(documents[0].Value), nil
}

type folderKey struct{ workTree, dir, path string }

// names lists the files that a source's folder has on disk. No edit adds one that would decide its type.
func (a *application) names(ctx context.Context, repo job.Repo, dir string) ([]string, error) {
	return a.folders.Get(ctx, folderKey{a.tree.Dir(), repo.Dir, dir}, func() ([]string, error) {
		checkout, err := a.onDisk(ctx, a.tree, repo.Dir)
		if err != nil {
			return nil, err
		}
		children, err := checkout.List(dir)
		if err != nil && !job.IsUnseen(err) {
			return nil, fmt.Errorf("the source's path %w", err)
		}
		var names []string
		for _, child := range children {
			if !child.IsDir {
				names = append(names, child.Name)
			}
		}
		return names, err
	})
}
