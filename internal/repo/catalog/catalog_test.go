package catalog

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"

	"github.com/syncmend/syncmend/internal/argo"
	"github.com/syncmend/syncmend/internal/kube"
	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/repo/catalog/facts"
)

func TestMatching(t *testing.T) {
	index := []facts.Match{
		{Entry: "chart", Charts: []string{"charts.example.com/widget", "ghcr.io/acme/widget"}, Paths: []string{"github.com/Acme/widget/chart"}},
		{Entry: "crds", Paths: []string{"github.com/acme/widget/chart/crds"}},
		{Entry: "release", URLs: []string{"github.com/acme/widget/releases/download/{version}/widget-*.yaml", "cdn.example.com/latest/all.yaml"}},
	}
	const repo = "https://github.com/acme/widget"
	for _, c := range []struct {
		remote model.Remote
		want   hit
	}{
		{model.Remote{URL: "https://charts.example.com", Chart: "widget", Version: "1.0.0"}, hit{"chart", "1.0.0", ""}},
		{model.Remote{URL: "http://user@Charts.Example.com:443/stable/", Chart: "widget"}, hit{entry: "chart"}},
		{model.Remote{URL: "ghcr.io/acme/charts", Chart: "widget"}, hit{entry: "chart"}},
		{model.Remote{URL: "ghcr.io", Chart: "acme/charts/widget"}, hit{entry: "chart"}},
		{model.Remote{URL: "oci://ghcr.io/acme/widget", Path: "."}, hit{entry: "chart"}},
		{model.Remote{URL: "oci://cache.example.org/ghcr.io/acme", Chart: "widget"}, hit{entry: "chart"}},
		{model.Remote{URL: "https://charts.example.org", Chart: "widget"}, hit{}},
		{model.Remote{URL: "https://notcharts.example.com", Chart: "widget"}, hit{}},
		{model.Remote{URL: "ghcr.io/acme-fans", Chart: "widget"}, hit{}},
		{model.Remote{URL: "https://charts.example.com", Chart: "widget-crds"}, hit{}},
		{model.Remote{URL: "https://charts.example.com/widget"}, hit{}},

		{model.Remote{URL: repo + ".git", Path: "./chart/", Version: "v1.0.0"}, hit{"chart", "v1.0.0", ""}},
		{model.Remote{URL: "git@github.com:acme/widget.git", Path: "chart"}, hit{entry: "chart"}},
		{model.Remote{URL: "ssh://git@github.com:22/acme/widget", Path: "chart"}, hit{entry: "chart"}},
		{model.Remote{URL: "github.com/acme/widget//chart?timeout=9&ref=v2.0.0"}, hit{"chart", "v2.0.0", ""}},
		{model.Remote{URL: repo, Path: "chart/crds"}, hit{entry: "crds"}},
		{model.Remote{URL: "https://raw.githubusercontent.com/acme/widget/v3.0.0/chart/crds/a.yaml"}, hit{"crds", "v3.0.0", "a.yaml"}},
		{model.Remote{URL: repo + "/raw/refs/tags/v3.0.0/chart/crds/a.yaml"}, hit{"crds", "v3.0.0", "a.yaml"}},
		{model.Remote{URL: repo, Path: "charts"}, hit{}},
		{model.Remote{URL: repo}, hit{}},
		{model.Remote{URL: "https://github.com/fork/widget", Path: "chart"}, hit{}},

		{model.Remote{URL: repo + "/releases/download/v1.2.3/widget-1.2.3.yaml?timeout=90s"}, hit{"release", "v1.2.3", ""}},
		{model.Remote{URL: repo + "/releases/latest/download/widget-all.yaml"}, hit{"release", "latest", ""}},
		{model.Remote{URL: "https://cdn.example.com/latest/all.yaml"}, hit{entry: "release"}},
		{model.Remote{URL: repo + "/releases/download/v1.2.3/other.yaml"}, hit{}},
		{model.Remote{}, hit{}},
		{model.Remote{URL: "://?%zz"}, hit{}},
	} {
		if got, ok := find(index, c.remote); got != c.want || ok != (c.want.entry != "") {
			t.Errorf("%+v: got %+v, %v; want %+v", c.remote, got, ok, c.want)
		}
	}
}

func object(apiVersion, kind, name string, annotations kube.Fields) facts.Object {
	return facts.Object{ID: kind + "/" + name, Body: kube.Fields{
		"apiVersion": apiVersion, "kind": kind, "metadata": kube.Fields{"name": name, "annotations": annotations},
	}}
}

func crd(served string, annotations kube.Fields) facts.Object {
	o := object("apiextensions.k8s.io/v1", "CustomResourceDefinition", "c", annotations)
	o.Body["spec"] = kube.Fields{"versions[]": kube.Fields{served: kube.Fields{"name": served}}}
	return o
}

func sample(version string, size int, objects ...facts.Object) facts.Sample {
	return facts.Sample{Version: version, Sizes: map[string]int{"CustomResourceDefinition/c": size}, Objects: objects}
}

func catalogOf(t *testing.T, samples ...facts.Sample) Catalog {
	t.Helper()
	entry, err := facts.Encode(facts.Hints{}, samples)
	if err != nil {
		t.Fatal(err)
	}
	return Catalog{Dir: ".", Files: fstest.MapFS{
		"index.json": {Data: []byte(`[{"entry":"w","charts":["example.com/w"],"paths":["example.com/a/w"]}]`)},
		"w.json":     {Data: entry},
	}}
}

func at(t *testing.T, c Catalog, version string, values kube.Fields) []*model.Object {
	t.Helper()
	objects, err := c.StandIns(model.Remote{URL: "example.com", Chart: "w", Version: version, Values: values})
	if err != nil {
		t.Fatal(err)
	}
	return objects
}

func TestVersions(t *testing.T) {
	const limit = facts.SizeLimit
	c := catalogOf(t, sample("1.0.0", 1000, crd("v1", nil)), sample("1.4.2", limit, crd("v1", nil)),
		sample("2.0.0", limit+1, crd("v1", nil)), sample("2.6.0", limit+2, crd("v1", nil)))
	for _, want := range []struct {
		version string
		size    int
		exact   bool
	}{
		{"1.4.2", limit, true},
		{"v2.0.0", limit + 1, true},
		{"=2.0.0", limit + 1, true},
		{"w-chart-2.0.0", limit + 1, true},
		{"client/v2.0.0", limit + 1, true},
		{"1.1.0", 1000, true},
		{"1.4.0", limit, true},
		{"1.9.9", limit, true},
		{"2.0.0-rc.1", limit, true}, // nearest to 2.0.0, but only one neighbour is over
		{"2.5.0", limit + 2, true},
		{"2.6.1", limit + 2, false},
		{"9.0.0", limit + 2, false},
		{"1.4.x", limit, true},
		{"~1.4.0", limit, true},
		{"release-1.4", limit, true},
		{"1.1.*", 1000, true},
		{"1.x", limit, false},
		{"^2.0.0", limit + 2, false},
		{">=1.0.0 <2.1.0", limit + 1, false},
		{"*", limit + 2, false},
		{"", limit + 2, false},
		{"HEAD", limit + 2, false},
		{"stable", limit + 2, false},
		{"3f2a9c1d", limit + 2, false},
		{"0000001", limit + 2, false},
	} {
		if got := at(t, c, want.version, nil)[0]; got.Size != want.size || got.StandIn.Exact != want.exact {
			t.Errorf("%q: size %d, exact %v; want %d, %v", want.version, got.Size, got.StandIn.Exact, want.size, want.exact)
		}
	}
}

func describeAll(objects []*model.Object) string {
	var lines []string
	for _, o := range objects {
		line := o.Kind + " " + o.Annotation(argo.HelmHookAnnotation) + o.Annotation(argo.OptionsAnnotation)
		for _, version := range o.Body.List("spec", "versions") {
			line += " " + version.String("name")
		}
		if o.Size > facts.SizeLimit {
			line += " over"
		}
		lines = append(lines, strings.Join(strings.Fields(line), " "))
	}
	return strings.Join(lines, ", ")
}

func TestUnmeasuredVersionsClaimOnlyWhatBothNeighboursShow(t *testing.T) {
	const over = 2 * facts.SizeLimit
	hook := kube.Fields{argo.HelmHookAnnotation: "pre-install"}
	job, monitor := object("batch/v1", "Job", "j", hook), object("monitoring.coreos.com/v1", "ServiceMonitor", "m", nil)
	c := catalogOf(t,
		sample("1.0.0", over, crd("v1beta1", nil), job, monitor, object("v1", "ServiceAccount", "a", nil)),
		sample("2.0.0", over, crd("v1", kube.Fields{argo.OptionsAnnotation: "ServerSideApply=true"}), job, object("v1", "ServiceAccount", "a", hook)),
		sample("3.0.0", 1000, crd("v1", nil)),
	)
	for version, want := range map[string]string{
		"0.9.0": "CustomResourceDefinition v1beta1, ServiceAccount",
		"1.0.0": "CustomResourceDefinition v1beta1 over, Job pre-install, ServiceAccount, ServiceMonitor",
		"1.1.0": "CustomResourceDefinition ServerSideApply=true v1 v1beta1 over, Job pre-install, ServiceAccount pre-install",
		"2.1.0": "CustomResourceDefinition ServerSideApply=true v1, ServiceAccount pre-install",
	} {
		if diff := cmp.Diff(want, describeAll(at(t, c, version, nil))); diff != "" {
			t.Errorf("%s: %s", version, diff)
		}
	}
}

func TestSwitchesReadValuesAsTemplatesDo(t *testing.T) {
	s := sample("1.0.0", 0, object("v1", "Service", "s", nil))
	s.Rules = []facts.Rule{{Path: []string{"service", "enabled"}, Is: false, Remove: []string{"Service/s"}}}
	c := catalogOf(t, s)
	for _, want := range []struct {
		value   any
		objects int
	}{{true, 1}, {false, 0}, {nil, 0}, {"", 0}, {"false", 1}, {int64(0), 0}, {1.0, 1}} {
		values := kube.Fields{"service": map[string]any{"enabled": want.value}}
		if got := len(at(t, c, "1.0.0", values)); got != want.objects {
			t.Errorf("enabled: %#v gives %d objects, want %d", want.value, got, want.objects)
		}
	}
	for _, values := range []kube.Fields{nil, {"service": "text"}, {"service": []any{false}}, {"enabled": false}} {
		if got := len(at(t, c, "1.0.0", values)); got != 1 {
			t.Errorf("%v gives %d objects, want 1", values, got)
		}
	}
}

func TestUnknownAndBrokenEntries(t *testing.T) {
	c := catalogOf(t, sample("1.0.0", 0, crd("v1", nil)))
	if _, err := c.StandIns(model.Remote{URL: "example.com/a/w", Path: "other.yaml"}); !errors.Is(err, ErrUnknown) {
		t.Errorf("a file that the entry lacks: got %v", err)
	}
	for text, want := range map[string]string{
		`{"format":2}`: "format 2",
		`{"format":1}`: "no samples",
		`{"format":1,"samples":[{"version":"one"}]}`:                 `version "one"`,
		`{"format":1,"samples":[{"version":"1.0.0","objects":[3]}]}`: "no item 3",
	} {
		c.Files.(fstest.MapFS)["w.json"].Data = []byte(text)
		if _, err := c.StandIns(model.Remote{URL: "example.com", Chart: "w"}); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%s: got %v, want %q", text, err, want)
		}
	}
}
