package render

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/syncmend/syncmend/internal/cache/store"
	"github.com/syncmend/syncmend/internal/dev/testtool"
	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/source"
)

// restart makes the fixture a new run on the same folder.
func (f *fixture) restart(options Options) {
	tree, err := source.Open(f.tree.Dir())
	testtool.Must(f.t, err)
	f.t.Cleanup(func() { _ = tree.Close() })
	f.tree = tree
	options.Runner = f
	options.Fetcher = f.shelf
	f.renderer = New(options)
	f.jobs.Store(0)
}

// everySource reads files in each way that a render can: by name, by listing, by glob, if present, and by fetching.
const everySource = `
-- plain/a.yaml --
@ConfigMap a
-- chart/Chart.yaml --
{apiVersion: v2, name: shop, version: 1.0.0, dependencies: [{name: db, version: 1.x, repository: "https://charts.example.com"}]}
-- chart/values.yaml --
name: base
-- chart/templates/a.yaml --
@ConfigMap {{ .Values.name }}
data: {files: {{ (.Files.Glob "files/**").AsConfig | quote }}, api: "{{ .Capabilities.APIVersions.Has "a/v1" }}"}
-- overlay/kustomization.yaml --
resources: [../base, extra.yaml, "https://files.example.com/a.yaml", "https://github.com/example/other//base?ref=v1"]
-- base/kustomization.yaml --
resources: [a.yaml]
-- base/a.yaml --
@ConfigMap a
-- jsonnet/main.jsonnet --
{apiVersion: "v1", kind: "ConfigMap", metadata: {name: import "name.libsonnet"}}
-- lib/name.libsonnet --
"far"
`

var everySpec = []string{
	"path: plain, directory: {recurse: true}",
	"path: chart, helm: {valueFiles: [/envs/prod.yaml, '/envs/more/*.yaml'], ignoreMissingValueFiles: true}",
	"path: overlay",
	"path: overlay, kustomize: {components: [../component], ignoreMissingComponents: true}",
	"path: jsonnet, directory: {jsonnet: {libs: [lib]}}",
	"path: module/app",
	"path: plain, targetRevision: old",
}

// editable maps a file, which may not exist yet, to a content in which N is a small number.
var editable = [][2]string{
	{"plain/a.yaml", "@ConfigMap aN\n"}, {"plain/b.yaml", "@ConfigMap bN\n"}, {"plain/deep/c.yaml", "@ConfigMap cN\n"},
	{"plain/.argocd-source.yaml", "directory: {exclude: 'N*', include: 'a*'}"},
	{"chart/values.yaml", "name: baseN"}, {"envs/prod.yaml", "name: prodN"}, {"envs/more/x.yaml", "name: moreN"},
	{"chart/templates/b.yaml", "@ConfigMap bN\n"}, {"chart/files/x.txt", "N"}, {"chart/.helmignore", "files/"},
	{"overlay/extra.yaml", "@ConfigMap extraN\n"}, {"base/a.yaml", "@ConfigMap baseN\n"},
	{"base/kustomization.yml", "resources: []"}, {"component/kustomization.yaml", "{kind: Component, namePrefix: cN-}"},
	{"jsonnet/name.libsonnet", `"nearN"`}, {"lib/name.libsonnet", `"farN"`},
	{"module/app/a.yaml", "@ConfigMap mN\n"}, {".gitmodules", "path = module"},
}

func randomFile(random *rand.Rand) (name, text string) {
	file := editable[random.IntN(len(editable))]
	return file[0], strings.ReplaceAll(filesOf("-- f --\n" + file[1])["f"], "N", fmt.Sprint(random.IntN(3)))
}

// editDisk writes, removes or links a file of a folder. Sizes and times say nothing: all are alike.
func editDisk(t testing.TB, random *rand.Rand, dir string) {
	name, text := randomFile(random)
	file := filepath.Join(dir, name)
	testtool.Must(t, os.RemoveAll(file))
	testtool.Must(t, os.MkdirAll(filepath.Dir(file), 0o755))
	switch random.IntN(8) {
	case 0:
	case 1:
		_ = os.Remove(filepath.Dir(file))
	case 2:
		target, _ := randomFile(random)
		_ = os.Symlink(path.Join(strings.Repeat("../", strings.Count(name, "/")), target), file)
	case 3:
		testtool.Must(t, os.Mkdir(file, 0o755))
	default:
		testtool.Must(t, os.WriteFile(file, []byte(text), 0o644))
	}
}

func (f *fixture) editRemotes(random *rand.Rand, other string) {
	const file, repo = "https://files.example.com/a.yaml", "https://github.com/example/other"
	number := fmt.Sprint(random.IntN(3))
	switch random.IntN(6) {
	case 0:
		f.publish("db", "-- Chart.yaml --\n{apiVersion: v2, name: db, version: 1.0.0}\n-- templates/a.yaml --\n@Service db"+number+"\n")
	case 1:
		f.shelf[file] = "{apiVersion: v1, kind: Service, metadata: {name: file" + number + "}}"
	case 2:
		delete(f.shelf, []string{"db", file, repo, "old"}[random.IntN(4)])
	case 3:
		f.shelf[repo] = other
		f.shelf["old"] = other
	case 4:
		f.request.APIVersions = []string{"a/v" + number}
	default:
		editDisk(f.t, random, other)
	}
}

func (f *fixture) renderAll() []Result {
	var results []Result
	for _, spec := range everySpec {
		results = append(results, f.local(spec))
	}
	return results
}

func TestAKeptRenderEqualsAFreshOneAfterAnyEdit(t *testing.T) {
	var keptJobs, freshJobs int32
	for seed := range uint64(6) {
		random := rand.New(rand.NewPCG(seed, 17))
		f, other := newFixture(t, everySource), testtool.WriteTree(t, filesOf(everySource))
		kept := store.Open(store.Options{Dir: t.TempDir()})
		for step := range 25 {
			if random.IntN(3) == 0 {
				f.editRemotes(random, other)
			} else {
				editDisk(t, random, f.tree.Dir())
			}
			name, text := randomFile(random)
			overlay := map[string][]byte{name: []byte(text)}

			f.restart(Options{Store: kept})
			got := f.renderAll()
			keptJobs += f.jobs.Load()
			f.tree = f.tree.With(overlay)
			got = append(got, f.renderAll()...)

			f.restart(Options{})
			want := f.renderAll()
			freshJobs += f.jobs.Load()
			f.restart(Options{})
			f.tree = f.tree.With(overlay)
			if diff := cmp.Diff(append(want, f.renderAll()...), got); diff != "" {
				t.Fatalf("seed %d, step %d, with %s laid over it (-fresh +kept):\n%s", seed, step, name, diff)
			}
		}
	}
	if keptJobs > freshJobs/3 {
		t.Errorf("the store saved little: %d jobs against %d", keptJobs, freshJobs)
	}
}

func TestAnotherCheckoutRendersOnlyWhatDiffers(t *testing.T) {
	options := Options{Store: store.Open(store.Options{Dir: t.TempDir()})}
	first := newFixture(t, everySource)
	first.restart(options)
	first.renderAll()
	second := newFixture(t, everySource+"-- NOTES.md --\n-- lib/name.libsonnet --\n\"edited\"\n")
	second.restart(options)
	if second.renderAll(); second.jobs.Load() != 1 {
		t.Errorf("%d jobs ran, want the one for the Jsonnet", second.jobs.Load())
	}
}

func TestAnEditLeavesTheOtherObjectsOfItsSourceTheVerySame(t *testing.T) {
	f := newFixture(t, "-- app/a.yaml --\n@ConfigMap a\n-- app/b.yaml --\n@ConfigMap b\n")
	before := f.local("path: app")
	f.tree = f.tree.With(map[string][]byte{"app/b.yaml": []byte("{apiVersion: v1, kind: ConfigMap, metadata: {name: b}, data: {}}")})
	after := f.local("path: app")
	if named(t, before, "a") != named(t, after, "a") || named(t, before, "b") == named(t, after, "b") {
		t.Error("only the edited object must be another")
	}
}

func TestASharedStoreGetsNothingThatMayBeSecret(t *testing.T) {
	const app = "apiVersion: argoproj.io/v1alpha1\nkind: Application\nmetadata: {name: a}\n"
	for text, isShared := range map[string]bool{
		"@ConfigMap a\ndata: {mode: hunter2}":                                          true,
		"@Gateway a\nspec: {refs: [{kind: Secret, name: tls}]}":                        true,
		"@Secret a\nstringData: {mode: hunter2}":                                       false,
		"@Secret a\ndata: {mode: aHVudGVyMg==}":                                        false,
		"@Policy a\nspec: {objects: [{kind: Secret, stringData: {mode: hunter2}}]}":    false,
		"@ConfigMap a\ndata: {a.yaml: \"kind: Secret\\nstringData: {mode: hunter2}\"}": false,
		"@ConfigMap a\ndata: {password: hunter2}":                                      false,
		"@Pod a\nspec: {env: [{name: DB_PASSWORD, value: hunter2}]}":                   false,
		"@Thing a\nspec: {value: {kind: Secret, data: {mode: hunter2}}}":               false,
		app + "spec: {source: {helm: {values: 'mode: hunter2'}}}":                      false,
		"@ConfigMap a\ndata: [broken":                                                  false,
	} {
		f, dir := newFixture(t, "-- app/a.yaml --\n"+text), t.TempDir()
		f.restart(Options{SharedStore: store.Open(store.Options{Dir: dir})})
		f.local("path: app")
		if kept := len(testtool.ReadTree(t, dir)) > 0; kept != isShared {
			t.Errorf("shared is %t for:\n%s", kept, text)
		}
	}

	f, dir := newFixture(t, ""), t.TempDir()
	f.publish("db", "-- Chart.yaml --\n{apiVersion: v2, name: db, version: 1.0.0}\n-- templates/a.yaml --\n@Service db\n")
	f.restart(Options{SharedStore: store.Open(store.Options{Dir: dir})})
	expect(t, f.app("shop", "source: {repoURL: 'https://charts.example.com', chart: db, targetRevision: 1.0.0}"), model.Full, "db")
	if len(testtool.ReadTree(t, dir)) > 0 {
		t.Error("a fetched chart's render is shared")
	}

	f = newFixture(t, "-- app/Chart.yaml --\n{apiVersion: v2, name: db, version: 1.0.0}\n"+
		"-- app/values.yaml --\nmode: hunter2\n-- app/templates/a.yaml --\n@Service db\n"+
		"-- app/values.schema.json --\n"+`{"properties": {"mode": {"pattern": "^x$"}}}`)
	f.restart(Options{SharedStore: store.Open(store.Options{Dir: dir})})
	if refused := f.local("path: app"); len(refused.Refusals) == 0 || len(testtool.ReadTree(t, dir)) > 0 {
		t.Errorf("a render with the refusals %v is shared", refused.Refusals)
	}
}
