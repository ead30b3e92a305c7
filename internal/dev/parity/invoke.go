package parity

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/syncmend/syncmend/internal/kube"
	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/repo/render/job"
)

// invocation runs the programs for one app, as Argo CD's repo server would.
type invocation struct {
	*comparison
	app   *model.App
	helm4 bool
	took  time.Duration
}

func sourcesOf(app *model.App) []kube.Fields {
	spec := app.Object.Body.Map("spec")
	if dry := spec.Map("sourceHydrator", "drySource"); dry != nil {
		return []kube.Fields{dry}
	}
	if several := spec.List("sources"); len(several) > 0 {
		return several
	}
	return []kube.Fields{spec.Map("source")}
}

func (in *invocation) objects(ctx context.Context, ours []*model.Object) ([]kube.Fields, error) {
	var objects []kube.Fields
	for index, spec := range sourcesOf(in.app) {
		text, err := in.source(ctx, index, spec, ours)
		if err != nil {
			return nil, err
		}
		decoded, err := decode(text)
		if err != nil {
			return nil, fmt.Errorf("Argo CD couldn't read the output: %w", err) //nolint:staticcheck // a name
		}
		objects = append(objects, decoded...)
	}
	return objects, nil
}

func (in *invocation) source(ctx context.Context, index int, spec kube.Fields, ours []*model.Object) ([]byte, error) {
	described := in.app.Sources[index]
	if described.Path == "" && described.Chart == "" && (spec.String("ref") != "" || len(in.app.Sources) > 1) {
		return nil, nil
	}
	root, err := in.checkout(ctx, described)
	if err != nil {
		return nil, err
	}
	dir := filepath.Join(root, described.Path)
	if spec, err = withOverrides(spec, dir, in.app.Name); err != nil {
		return nil, err
	}
	switch described.Type {
	case model.Helm:
		return in.helmTemplate(ctx, described, spec.Map("helm"), root, dir)
	case model.Kustomize:
		return in.kustomizeBuild(ctx, described, spec.Map("kustomize"), dir)
	}
	return directoryText(root, index, ours)
}

// directoryText joins the files that we took from a directory. No program chooses them, so only their reading is
// checked.
func directoryText(root string, source int, ours []*model.Object) ([]byte, error) {
	var files []string
	var text []byte
	for _, object := range ours {
		switch origin := object.Origin; {
		case origin.Source != source || slices.Contains(files, origin.File):
		case origin.File == "":
			text = append(append(text, "\n---\n"...), object.JSON...)
		default:
			files = append(files, origin.File)
			data, err := readText(filepath.Join(root, origin.File))
			if err != nil {
				return nil, err
			}
			text = append(append(append(text, "---\n"...), bytes.TrimSuffix(data, []byte("\n"))...), '\n')
		}
	}
	return text, nil
}

// checkout returns a folder that the programs may write into: a copy of the source's repo, or its unpacked chart.
func (in *invocation) checkout(ctx context.Context, source model.Source) (string, error) {
	original := in.tree.Dir()
	var err error
	switch {
	case source.Chart != "":
		original, _, err = in.Fetcher.Chart(ctx, source.RepoURL, source.Chart, source.Revision)
	case !source.Local:
		original, err = in.Fetcher.Repo(ctx, source.RepoURL, source.Revision)
	case source.Pinned && in.Fetcher != nil:
		if other, _, err := in.Fetcher.Revision(ctx, original, source.Revision); err == nil {
			original = other
		}
	}
	if copied, known := in.copies[original]; known || err != nil {
		return copied, err
	}
	copied := filepath.Join(in.scratch, strconv.Itoa(len(in.copies)))
	if source.Chart == "" {
		err = os.CopyFS(copied, os.DirFS(original))
	} else if err = os.Mkdir(copied, 0o700); err == nil {
		_, err = in.run(ctx, copied, "tar", "-xzf", original, "--strip-components=1")
	}
	in.copies[original] = copied
	return copied, err
}

func (in *invocation) run(ctx context.Context, dir, program string, args ...string) ([]byte, error) {
	var stderr bytes.Buffer
	command := exec.CommandContext(ctx, program, args...)
	command.Dir = dir
	command.Stderr = &stderr
	command.Env = append(os.Environ(), "KUBECONFIG="+os.DevNull)
	out, err := command.Output()
	if err != nil {
		_, cause, _ := strings.Cut(stderr.String(), "Error: ")
		cause = job.Brief(cmp.Or(cause, stderr.String(), err.Error()))
		return nil, fmt.Errorf("%s %s failed: %s", filepath.Base(program), args[0], cause)
	}
	in.took += command.ProcessState.UserTime() + command.ProcessState.SystemTime()
	return out, nil
}

func (in *invocation) helmProgram() string {
	if in.helm4 {
		return in.Helm4
	}
	return in.Helm3
}

// expand fills in Argo CD's build variables.
func (in *invocation) expand(source model.Source, text string) string {
	const commit = "abcdef0123456789abcdef0123456789abcdef01"
	values := map[string]string{
		"NAME": in.app.Name, "NAMESPACE": in.app.Namespace, "PROJECT_NAME": in.app.Object.Body.String("spec", "project"),
		"REVISION": commit, "REVISION_SHORT": commit[:7], "REVISION_SHORT_8": commit[:8],
		"SOURCE_REPO_URL": source.RepoURL, "SOURCE_PATH": source.Path, "SOURCE_TARGET_REVISION": source.Revision,
	}
	return os.Expand(text, func(name string) string {
		if name == "$" {
			return name
		}
		if short, ours := strings.CutPrefix(name, "ARGOCD_APP_"); ours {
			return values[short]
		}
		return ""
	})
}
