package render

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/syncmend/syncmend/internal/dev/testtool"
	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/repo/manifest"
	"github.com/syncmend/syncmend/internal/repo/worker"
	"github.com/syncmend/syncmend/internal/source"
)

const ownURL = "https://git.example.com/own.git"

func TestMain(m *testing.M) {
	worker.Serve(Jobs())
	os.Exit(m.Run())
}

// filesOf reads a txtar archive. "@Kind name" stands for a manifest, to which the following lines add.
func filesOf(archive string) map[string]string {
	files := map[string]string{}
	for _, file := range txtar.Parse([]byte(archive)).Files {
		var text strings.Builder
		for line := range strings.Lines(string(file.Data)) {
			if short, isShort := strings.CutPrefix(line, "@"); isShort {
				kind, name, _ := strings.Cut(strings.TrimSpace(short), " ")
				line = fmt.Sprintf("apiVersion: v1\nkind: %s\nmetadata:\n  name: %s\n", kind, name)
			}
			text.WriteString(line)
		}
		files[file.Name] = text.String()
	}
	return files
}

func pack(t testing.TB, archive string) []byte {
	var packed bytes.Buffer
	zipped := gzip.NewWriter(&packed)
	entries := tar.NewWriter(zipped)
	for name, text := range filesOf(archive) {
		err := entries.WriteHeader(&tar.Header{Name: "chart/" + name, Size: int64(len(text))})
		if _, writeErr := entries.Write([]byte(text)); err != nil || writeErr != nil {
			t.Fatal(err, writeErr)
		}
	}
	if err := errors.Join(entries.Close(), zipped.Close()); err != nil {
		t.Fatal(err)
	}
	return packed.Bytes()
}

// shelf is a Fetcher that has charts by name, files and repos by URL, and revisions of the scanned repo by name.
type shelf map[string]string

var errNotOnShelf = errors.New("offline")

func (s shelf) get(key string) (string, error) {
	if value, ok := s[key]; ok {
		return value, nil
	}
	return "", errNotOnShelf
}

func (s shelf) Chart(_ context.Context, _, name, version string) (string, string, error) {
	path, err := s.get(name)
	return path, version, err
}

func (s shelf) File(_ context.Context, url string) ([]byte, error) {
	text, err := s.get(url)
	return []byte(text), err
}

func (s shelf) Repo(_ context.Context, url, _ string) (string, error) { return s.get(url) }

func (s shelf) Revision(_ context.Context, checkout, revision string) (string, bool, error) {
	dir, err := s.get(revision)
	return dir, dir == checkout, err
}

// knownStandIns is a catalog that knows every source with "known" in its name.
func knownStandIns(remote model.Remote) ([]*model.Object, bool) {
	if !strings.Contains(remote.URL+remote.Chart, "known") {
		return nil, false
	}
	objects, _ := manifest.Parse("", []byte(`
{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: widgets.example.com}}
---
{apiVersion: v1, kind: Service, metadata: {name: operator}, spec: {type: ClusterIP}}
---
{apiVersion: batch/v1, kind: Job, metadata: {name: check, annotations: {helm.sh/hook: post-install}}}
`))
	for _, object := range objects {
		object.Size, object.StandIn = 300_000, &model.StandIn{Entry: "known", AnnotationsValue: []string{"annotations"}}
	}
	return objects, true
}

type fixture struct {
	t        testing.TB
	tree     *source.Tree
	shelf    shelf
	request  Request
	runner   worker.Runner
	renderer *Renderer
	jobs     atomic.Int32
}

func newFixture(t testing.TB, archive string) *fixture { return fixtureOf(t, filesOf(archive)) }

func fixtureOf(t testing.TB, files map[string]string) *fixture {
	tree, err := source.Open(testtool.WriteTree(t, files))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = tree.Close() })
	f := &fixture{t: t, tree: tree, shelf: shelf{}, runner: jobsWith(knownStandIns)}
	f.request.IsLocal = func(url string) bool { return url == ownURL }
	f.renderer = New(Options{Runner: f, Fetcher: f.shelf})
	return f
}

// Run counts the jobs.
func (f *fixture) Run(ctx context.Context, job string, request []byte) ([]byte, error) {
	f.jobs.Add(1)
	return f.runner.Run(ctx, job, request)
}

func (f *fixture) publish(name, archive string) {
	f.shelf[name] = filepath.Join(testtool.WriteTree(f.t, map[string]string{"chart.tgz": string(pack(f.t, archive))}), "chart.tgz")
}

func (f *fixture) link(name, target string) {
	if err := os.Symlink(target, filepath.Join(f.tree.Dir(), name)); err != nil {
		f.t.Skip("no symlinks here: ", err)
	}
}

// local renders an app named shop with one source in the repo, given as the inside of a flow mapping.
func (f *fixture) local(source string) Result {
	f.t.Helper()
	return f.app("shop", "source: {repoURL: OWN, "+source+"}")
}

func (f *fixture) app(name, spec string) Result {
	f.t.Helper()
	text := "\n{apiVersion: argoproj.io/v1alpha1, kind: Application, metadata: {name: " + name + "}, spec: {destination: {namespace: shop}, " + spec + "}}"
	apps, err := manifest.Parse("app.yaml", []byte(strings.ReplaceAll(text, "OWN", `"`+ownURL+`"`)))
	if err != nil {
		f.t.Fatal(err)
	}
	request := f.request
	request.App = apps[0]
	result, err := f.renderer.App(f.t.Context(), f.tree, request)
	if err != nil {
		f.t.Fatal(err)
	}
	return result
}

func gapTexts(result Result) []string {
	var texts []string
	for _, gap := range result.Gaps {
		state := "unseen"
		if gap.Broken {
			state = "broken"
		} else if gap.Covered {
			state = "covered"
		}
		texts = append(texts, fmt.Sprintf("%s %s: %s", state, gap.Location, gap.Reason))
	}
	return texts
}

// expect checks the coverage, the objects' names, and that each gap in turn has the parts of its pattern, split at "…".
func expect(t testing.TB, result Result, rendered model.Coverage, names string, gaps ...string) {
	t.Helper()
	var got []string
	for _, object := range result.Objects {
		got = append(got, object.Name)
	}
	slices.Sort(got)
	matches := func(text, pattern string) bool {
		return !slices.ContainsFunc(strings.Split(pattern, "…"), func(part string) bool { return !strings.Contains(text, part) })
	}
	if result.Rendered != rendered || strings.Join(got, " ") != names || !slices.EqualFunc(gapTexts(result), gaps, matches) {
		t.Fatalf("got  %s %q %q\nwant %s %q %q", result.Rendered, got, gapTexts(result), rendered, names, gaps)
	}
}

func named(t testing.TB, result Result, name string) *model.Object {
	t.Helper()
	at := slices.IndexFunc(result.Objects, func(object *model.Object) bool { return object.Name == name })
	if at < 0 {
		t.Fatalf("no object is named %s; gaps: %q", name, gapTexts(result))
	}
	return result.Objects[at]
}

// expectOrigin compares with a line such as `template a.yaml:0 #1 | chart Chart.yaml | values v.yaml db`.
func expectOrigin(t testing.TB, object *model.Object, want string) {
	t.Helper()
	o := object.Origin
	got := fmt.Sprintf("%s %s%s:%d #%d %s", o.Kind, o.File, o.Remote, o.Line, o.Index, o.Name)
	for _, layer := range o.Layers {
		got += fmt.Sprintf(" | %s %s %s", layer.Kind, layer.File, strings.Join(layer.Path, "."))
	}
	if got = strings.Join(strings.Fields(got), " "); got != want {
		t.Errorf("origin of %s:\ngot  %s\nwant %s", object.Ref, got, want)
	}
}
