package derive

import (
	"bytes"
	"encoding/json"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"helm.sh/helm/v4/pkg/chart/common"

	"github.com/syncmend/syncmend/internal/dev/testtool"
	"github.com/syncmend/syncmend/internal/kube"
	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/repo/catalog/facts"
	"github.com/syncmend/syncmend/internal/repo/manifest"
)

const widgetChart = "testdata/widget"

func must[T any](value T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

func add(t *testing.T, store Store, options Options) facts.Sample {
	t.Helper()
	sample := must(Measure(options))(t)
	match := facts.Match{Entry: "widget", Charts: []string{"charts.example.com/widget"}, Paths: []string{"github.com/example/widget/deploy"}}
	if err := store.Save(match, options.Hints, sample); err != nil {
		t.Fatal(err)
	}
	return sample
}

func widgetStore(t *testing.T) Store {
	t.Helper()
	store := Store(t.TempDir())
	hints := facts.Hints{Switches: []string{"migrate.enabled=false"}}
	add(t, store, Options{Inputs: []string{widgetChart}, Version: "1.2.0", Hints: hints, Budget: DefaultBudget})
	return store
}

func widget(t *testing.T, release, values string) model.Remote {
	t.Helper()
	return model.Remote{
		URL: "https://charts.example.com", Chart: "widget", Version: "1.2.0", Release: release, Namespace: "shop",
		Values: must(common.ReadValues([]byte(values)))(t).AsMap(),
	}
}

// outline reduces objects to what a stand-in must get right, by kind and name.
func outline(objects []*model.Object) map[string]any {
	var skeletons []skeleton
	for _, object := range objects {
		if p, ok := reduce(object); ok {
			skeletons = append(skeletons, p)
		}
	}
	all := map[string]any{}
	for _, p := range choose(skeletons) {
		all[p.kind()+"/"+p.name()] = []any{facts.Manifest(p.Body), p.Size > facts.SizeLimit}
	}
	return all
}

func helmTemplate(t *testing.T, remote model.Remote) []*model.Object {
	t.Helper()
	arguments := []string{"template", remote.Release, widgetChart, "--namespace", remote.Namespace, "--values", "-"}
	if !remote.SkipCRDs {
		arguments = append(arguments, "--include-crds")
	}
	command := exec.Command(testtool.Path(t, "helm"), arguments...)
	command.Stdin, command.Stderr = bytes.NewReader(must(json.Marshal(remote.Values))(t)), os.Stderr
	return must(manifest.Parse("helm", must(command.Output())(t)))(t)
}

func agreeWithHelm(t *testing.T, store Store, remote model.Remote) {
	t.Helper()
	got := must(store.Catalog().StandIns(remote))(t)
	if diff := cmp.Diff(outline(helmTemplate(t, remote)), outline(got)); diff != "" {
		t.Errorf("release %s with %v (-helm +catalog):\n%s", remote.Release, remote.Values, diff)
	}
}

func widgetSettings() []string {
	return []string{
		`crds: {enabled: false}`,
		`crds: {full: false}`,
		`crds: {annotations: {argocd.argoproj.io/sync-options: ServerSideApply=true}}`,
		`commonAnnotations: {argocd.argoproj.io/sync-wave: "3"}`,
		`fullnameOverride: a-name-that-is-too-long-to-keep`,
		`nameOverride: thing`,
		`namespaceOverride: elsewhere`,
		`replicas: 0`,
		`logLevel: debug`,
		`serviceAccount: {create: false}`,
		`serviceAccount: {name: runner}`,
		`migrate: {enabled: false}`,
		`migrate: {useHooks: false}`,
		`database: {existingSecret: db}`,
		`backup: {existingSecret: bucket}`,
		`backup: {enabled: true, existingSecret: bucket}`,
		`webhook: {enabled: false}`,
		`webhook: {failurePolicy: Ignore}`,
		`webhook: {tls: cert-manager}`,
		`metrics: {monitor: {enabled: true}}`,
		`metrics: {enabled: true, monitor: {enabled: true, namespace: watch}}`,
		`store: {enabled: true}`,
		`store: {enabled: true, fullnameOverride: memory}`,
		`env: [{name: A, value: b}, {name: B, valueFrom: {secretKeyRef: {name: one, key: s}}}, {name: C, valueFrom: {secretKeyRef: {name: two, key: s}}},
		  {name: D, valueFrom: {secretKeyRef: {name: maybe, key: s, optional: true}}}]`,
	}
}

func TestStandInsAgreeWithHelm(t *testing.T) {
	store := widgetStore(t)
	t.Run("names", func(t *testing.T) {
		for _, release := range []string{"blue", "widget", "my-widget", "a-release-of-many-letters"} {
			agreeWithHelm(t, store, widget(t, release, ""))
		}
	})
	t.Run("skipCrds", func(t *testing.T) {
		remote := widget(t, "blue", "")
		remote.SkipCRDs = true
		agreeWithHelm(t, store, remote)
	})
	t.Run("one setting", func(t *testing.T) {
		for _, setting := range widgetSettings() {
			agreeWithHelm(t, store, widget(t, "blue", setting))
		}
	})
	t.Run("many settings", func(t *testing.T) {
		random, settings := rand.New(rand.NewPCG(1, 2)), widgetSettings()
		for range 20 {
			remote := widget(t, "blue", "")
			for _, i := range random.Perm(len(settings))[:7] {
				remote.Values = kube.MergePatch(remote.Values, widget(t, "", settings[i]).Values)
			}
			agreeWithHelm(t, store, remote)
		}
	})
}

func byKindAndName(objects []*model.Object) map[string]*model.Object {
	all := map[string]*model.Object{}
	for _, object := range objects {
		all[object.String()] = object
	}
	return all
}

func TestWhatIsKept(t *testing.T) {
	remote := widget(t, "blue", "")
	got := byKindAndName(must(widgetStore(t).Catalog().StandIns(remote))(t))
	const crd, job = "CustomResourceDefinition widgets.example.com", "Job blue-widget-migrate-1-2-0-1"
	want := []string{
		"CustomResourceDefinition gadgets.example.com", crd, "Deployment blue-widget", job, "Role elections",
		"Secret blue-widget-db", "Service blue-widget-webhook", "ServiceAccount blue-widget", "ValidatingWebhookConfiguration blue-widget",
	}
	if diff := cmp.Diff(want, slices.Sorted(maps.Keys(got))); diff != "" {
		t.Fatal(diff)
	}
	for name, want := range map[string]string{
		"Secret blue-widget-db": `{"apiVersion":"v1","kind":"Secret","metadata":{"name":"blue-widget-db"}}`,
		crd: `{"apiVersion":"apiextensions.k8s.io/v1","kind":"CustomResourceDefinition","metadata":{"name":"widgets.example.com"},` +
			`"spec":{"group":"example.com","names":{"kind":"Widget","plural":"widgets"},"scope":"Namespaced","versions":[{"name":"v1","served":true}]}}`,
		job: `{"apiVersion":"batch/v1","kind":"Job","metadata":{"annotations":{"helm.sh/hook":"pre-install,pre-upgrade","helm.sh/hook-weight":"-1"},` +
			`"name":"blue-widget-migrate-1-2-0-1"},"spec":{"template":{"spec":{"containers":[{"image":"registry.example:5000/widget","name":"widget"}],` +
			`"serviceAccountName":"blue-widget","volumes":[{"name":"secret-blue-widget-db","secret":{"secretName":"blue-widget-db"}}]}}}}`,
	} {
		if diff := cmp.Diff(want, string(got[name].JSON)); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
	if want := byKindAndName(helmTemplate(t, remote))[crd].Size; got[crd].Size != want {
		t.Errorf("the CRD has size %d; helm's has %d", got[crd].Size, want)
	}
	wantCRD := &model.StandIn{Entry: "widget", Exact: true, AnnotationsValue: []string{"crds", "annotations"}}
	wantJob := &model.StandIn{Entry: "widget", Exact: true, Switch: &model.ValueSetting{Path: []string{"migrate", "enabled"}, Value: false}}
	if diff := cmp.Diff([]*model.StandIn{wantCRD, wantJob}, []*model.StandIn{got[crd].StandIn, got[job].StandIn}); diff != "" {
		t.Error(diff)
	}
}

func TestDerivingAgainChangesNothing(t *testing.T) {
	read := func() []byte { return must(os.ReadFile(filepath.Join(string(widgetStore(t)), "widget.json")))(t) }
	if first, second := read(), read(); !bytes.Equal(first, second) {
		t.Errorf("two runs differ:\n%s", cmp.Diff(string(first), string(second)))
	}
}

func TestDefaultsOnlyBorrowsRules(t *testing.T) {
	store := widgetStore(t)
	if sample := add(t, store, Options{Inputs: []string{widgetChart}, Version: "1.0.0", DefaultsOnly: true}); len(sample.Rules) > 0 {
		t.Fatalf("%d rules were derived", len(sample.Rules))
	}
	remote := widget(t, "blue", "crds: {enabled: false}")
	remote.Version = "1.0.0"
	got := byKindAndName(must(store.Catalog().StandIns(remote))(t))
	if got["CustomResourceDefinition widgets.example.com"] != nil || got["Job blue-widget-migrate-1-0-0-1"] == nil {
		t.Errorf("got %v", slices.Sorted(maps.Keys(got)))
	}
}

func TestShortfallsAreNoted(t *testing.T) {
	chart := testtool.CopyTree(t, "internal/dev/derive/"+widgetChart)
	if err := os.RemoveAll(filepath.Join(chart, "charts")); err != nil {
		t.Fatal(err)
	}
	sample := must(Measure(Options{Inputs: []string{chart}, Version: "1.2.0", Source: facts.Source{Note: "a copy"}, Budget: 1}))(t)
	if want := "a copy; without the subcharts cache; not all combinations of values were tried"; sample.Source.Note != want {
		t.Errorf("the note is %q, want %q", sample.Source.Note, want)
	}
}

func TestHints(t *testing.T) {
	chart := testtool.WriteTree(t, map[string]string{
		"Chart.yaml":          "apiVersion: v2\nname: widget\nversion: 0.0.0\n",
		"templates/skip.yaml": "apiVersion: v1\nkind: ServiceAccount\nmetadata: {name: skipped}\n",
		"templates/job.yaml": "apiVersion: v1\nkind: Pod\nmetadata: {name: job}\n" +
			`spec: {volumes: [{secret: {secretName: {{ (index .Values.stores "main").login }}}}]}`,
	})
	options := Options{Inputs: []string{chart}, Version: "1.2.0", Budget: DefaultBudget}
	if _, err := Measure(options); err == nil || !strings.Contains(err.Error(), "job.yaml") {
		t.Errorf("without values, got %v; want an error that names the template", err)
	}
	options.Hints = facts.Hints{
		Values: nest([]string{"stores", "main", "login"}, "x"), Probes: []string{"stores.main.login"}, Skip: []string{"templates/sk*"},
	}
	store := Store(t.TempDir())
	add(t, store, options)
	got := must(store.Catalog().StandIns(widget(t, "blue", `stores: {main: {login: "{{ .Release.Name }}-login"}}`)))(t)
	if len(got) != 1 || got[0].Body.List("spec", "volumes")[0].String("secret", "secretName") != "blue-login" {
		t.Errorf("got %v", outline(got))
	}
}

func TestProbeReachesEachKeyOfAMap(t *testing.T) {
	chart := testtool.WriteTree(t, map[string]string{
		"Chart.yaml": "apiVersion: v2\nname: widget\nversion: 0.0.0\n",
		"templates/job.yaml": "apiVersion: v1\nkind: Pod\nmetadata: {name: job}\n" +
			"spec: {volumes: [{{ range .Values.stores }}{secret: {secretName: {{ .login }}}},{{ end }}]}",
	})
	store := Store(t.TempDir())
	add(t, store, Options{Inputs: []string{chart}, Version: "1.2.0", Hints: facts.Hints{Probes: []string{"stores.*.login"}}})
	var got []string
	pod := must(store.Catalog().StandIns(widget(t, "blue", "stores: {a: {login: one}, b: {login: two}}")))(t)[0]
	for _, volume := range pod.Body.List("spec", "volumes") {
		got = append(got, volume.String("secret", "secretName"))
	}
	if !slices.Equal(got, []string{"one", "two"}) {
		t.Errorf("the pod needs %v", got)
	}
}

func TestManifestsAndFolders(t *testing.T) {
	const account = "apiVersion: v1\nkind: ServiceAccount\nmetadata: {name: a}\n"
	dir := testtool.WriteTree(t, map[string]string{
		"plain/a.yaml": account, "plain/b.yml": strings.Replace(account, "a}", "b}", 1), "plain/notes.md": "text", "plain/deep/c.yaml": account,
		"base/kustomization.yaml": "namespace: fixed\nnamePrefix: x-\nresources: [a.yaml]\n", "base/a.yaml": account,
		"outer/kustomization.yaml": "resources: [../inner]\n", "inner/kustomization.yaml": "resources: [absent.yaml]\n",
		"broken.yaml": account + "  x: [\n", "empty/notes.md": "text",
	})
	for _, c := range []struct{ input, part, want, wantError string }{
		{input: "plain", want: "/a /b"},
		{input: "plain", part: "/b.yml", want: "/b"},
		{input: "plain/a.yaml", want: "/a"},
		{input: "base", want: "fixed/x-a"},
		{input: "outer", wantError: "absent.yaml is not on disk"},
		{input: "broken.yaml", wantError: "broken.yaml:"},
		{input: "empty", wantError: "no Kubernetes object"},
		{input: "absent", wantError: "absent"},
	} {
		t.Run(c.input+c.part, func(t *testing.T) {
			options := Options{Inputs: []string{filepath.Join(dir, c.input)}, Version: "1.0.0"}
			if c.wantError != "" {
				if _, err := Measure(options); err == nil || !strings.Contains(err.Error(), c.wantError) {
					t.Fatalf("got %v, want an error with %q", err, c.wantError)
				}
				return
			}
			store := Store(t.TempDir())
			add(t, store, options)
			var got []string
			remote := model.Remote{URL: "https://github.com/example/widget", Path: "deploy" + c.part, Namespace: "shop"}
			for _, object := range must(store.Catalog().StandIns(remote))(t) {
				got = append(got, object.Namespace+"/"+object.Name)
			}
			if strings.Join(got, " ") != c.want {
				t.Errorf("got %v, want %s", got, c.want)
			}
		})
	}
}
