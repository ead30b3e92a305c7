package render

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/syncmend/syncmend/internal/dev/testtool"
	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/repo/render/helm"
	"github.com/syncmend/syncmend/internal/repo/worker"
)

const chartFile = "{apiVersion: v2, name: c, version: 1.0.0}\n"

func TestNothingOutsideTheCheckoutIsRead(t *testing.T) {
	outside := testtool.WriteTree(t, filesOf(`
-- a.yaml --
@ConfigMap outside
-- base/kustomization.yaml --
configMapGenerator: [{name: outside}]
-- chart/Chart.yaml --
`+chartFile))
	// Both folders are temporary folders of this test, so they are siblings.
	up := "../../" + filepath.Base(outside)
	for _, c := range []struct{ files, link, source string }{
		{source: "path: " + up[3:]},
		{link: "app/a.yaml " + up + "/a.yaml"},
		{link: "app/a.yaml " + outside + "/a.yaml"},
		{link: "app/in " + up, source: "path: app/in"},
		{files: "-- app/kustomization.yaml --\nresources: [" + up + "/base]"},
		{files: "-- app/kustomization.yaml --\nresources: ['" + outside + "/a.yaml']"},
		{files: "-- app/kustomization.yaml --\nconfigMapGenerator: [{name: a, files: [" + up + "/a.yaml]}]"},
		{files: "-- app/kustomization.yaml --\nhelmGlobals: {chartHome: " + up + "}\nhelmCharts: [{name: chart}]"},
		{files: "-- app/Chart.yaml --\n" + chartFile, link: "app/values.yaml " + up + "/a.yaml"},
		{files: "-- app/Chart.yaml --\n" + chartFile, source: "path: app, helm: {valueFiles: [" + up + "/a.yaml]}"},
		{files: "-- app/Chart.yaml --\n" + chartFile, source: "path: app, helm: {fileParameters: [{name: a, path: " + up + "/a.yaml}]}"},
		{files: "-- app/Chart.yaml --\n{apiVersion: v2, name: a, version: 1.0.0, dependencies: [{name: c, repository: 'file://" + up + "/chart'}]}"},
		{files: "-- app/a.jsonnet --\nstd.parseYaml(importstr '" + outside + "/a.yaml')"},
		{files: "-- app/a.jsonnet --\nstd.parseYaml(importstr '" + up + "/a.yaml')"},
	} {
		f := newFixture(t, "-- app/README --\n"+c.files)
		if name, target, isLink := strings.Cut(c.link, " "); isLink {
			f.link(name, target)
		}
		if c.source == "" {
			c.source = "path: app"
		}
		result := f.local(c.source)
		if len(result.Gaps) != 1 || !strings.Contains(result.Gaps[0].Reason, "outside the repository") || strings.Contains(jsonOf(result), "outside") {
			t.Errorf("%+v: got %q and %s", c, gapTexts(result), jsonOf(result))
		}
	}
}

func jsonOf(result Result) (text string) {
	for _, object := range result.Objects {
		text += string(object.JSON)
	}
	return text
}

func TestSymlinkLoops(t *testing.T) {
	f := newFixture(t, "-- plain/README --\n-- chart/Chart.yaml --\n"+chartFile)
	f.link("plain/a.yaml", "b.yaml")
	f.link("plain/b.yaml", "a.yaml")
	f.link("plain/self", ".")
	f.link("chart/self", ".")
	expect(t, f.local("path: plain, directory: {recurse: true}"), model.NotRendered, "", "loop", "loop")
	expect(t, f.local("path: chart"), model.NotRendered, "", "limit of 32 levels")
}

// These render in the test's own process, where nothing but the renderer's care keeps a library off the network.
func TestLibrariesReachNoServer(t *testing.T) {
	var requests atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { requests.Add(1) }))
	defer server.Close()
	const plugin = `"{apiVersion: builtin, metadata: {name: p}, `
	for _, entry := range []string{
		"resources: [URL/a.yaml]", "bases: [URL/o/r.git/base]", "components: [URL/o/r//part]", "Resources: [URL/a.yaml]",
		"crds: [URL]", "configurations: [URL]", "openapi: {path: URL}", "generators: [URL]", "transformers: [URL/o/r.git]", "validators: [URL]",
		"patches: [{path: URL}]", "patchesStrategicMerge: [URL]", "patchesJson6902: [{path: URL, target: {name: a}}]", "replacements: [{path: URL}]",
		"configMapGenerator: [{name: a, files: [URL, key=URL], envs: [URL], env: URL}]", "secretGenerator: [{name: a, envs: [URL]}]",
		"helmCharts: [{name: a, repo: URL, valuesFile: URL, additionalValuesFiles: [URL]}]",
		"helmChartInflationGenerator: [{chartName: a, chartRepoUrl: URL, values: URL}]",
		"transformers: [" + plugin + `kind: PatchTransformer, Path: URL}"]`,
		"transformers: [" + plugin + `kind: PatchStrategicMergeTransformer, paths: [URL]}"]`,
		"transformers: [" + plugin + `kind: ReplacementTransformer, replacements: [{path: URL}]}"]`,
		"generators: [" + plugin + `kind: ConfigMapGenerator, files: [key=URL]}"]`,
	} {
		result := newFixture(t, "-- app/kustomization.yaml --\n"+strings.ReplaceAll(entry, "URL", server.URL)).local("path: app")
		if requests.Swap(0) > 0 || len(result.Gaps) > 0 && result.Gaps[0].Broken {
			t.Errorf("%s reached the server, or counts as broken: %q", entry, gapTexts(result))
		}
	}
	bothHelms(t, filesOf("-- chart/Chart.yaml --\n"+chartFile+"-- chart/values.schema.json --\n{\"$ref\": \""+server.URL+"\"}"), func(t *testing.T, f *fixture) {
		if expect(t, f.local("path: chart"), model.Full, ""); requests.Load() > 0 {
			t.Error("a schema's $ref was followed")
		}
	})
}

func TestRunawayRendersAreRefused(t *testing.T) {
	for _, c := range []struct {
		file, text, want string
		time             time.Duration
	}{
		{"templates/a.yaml", "{{ range until 99999 }}{{ range until 99999 }}{{ end }}{{ end }}", "the time limit of 1s", time.Second},
		{"templates/a.yaml", `{{ $s := "x" }}{{ range until 99 }}{{ $s = print $s $s }}{{ end }}`, "the memory limit of 160 MiB", time.Minute},
		{"a.jsonnet", "std.foldl(function(s, i) s + s, std.range(1, 99), 'x')", "the memory limit of 160 MiB", time.Minute},
	} {
		files := map[string]string{"app/" + c.file: c.text}
		if strings.HasPrefix(c.file, "templates") {
			files["app/Chart.yaml"] = chartFile
		}
		pool := worker.NewPool(worker.Limits{Time: c.time, Memory: 160 << 20})
		t.Cleanup(pool.Close)
		f := fixtureOf(t, files)
		f.runner = pool
		expect(t, f.local("path: app"), model.NotRendered, "", "unseen app.yaml:2…"+c.want)
	}
}

func TestLimitsOnWhatIsIncluded(t *testing.T) {
	var bomb bytes.Buffer
	zipped := gzip.NewWriter(&bomb)
	if err := tar.NewWriter(zipped).WriteHeader(&tar.Header{Name: "c/big", Size: helm.MaxChartSize + 1}); err != nil || zipped.Close() != nil {
		t.Fatal(err)
	}
	files := map[string]string{"chart/Chart.yaml": chartFile, "chart/charts/c.tgz": bomb.String(), "k40/kustomization.yaml": "resources: []"}
	for i := range 40 {
		files[fmt.Sprintf("k%d/kustomization.yaml", i)] = fmt.Sprintf("resources: [../k%d, ../k%[1]d]", i+1)
	}
	f := fixtureOf(t, files)
	expect(t, f.local("path: chart"), model.NotRendered, "", "unseen…limit of 100 MiB")
	expect(t, f.local("path: k0"), model.NotRendered, "", "unseen…more kustomizations than the limit of 2000")
}
