package catalog

import (
	"bytes"
	"fmt"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/Masterminds/semver/v3"
	"github.com/google/go-cmp/cmp"

	"github.com/syncmend/syncmend/internal/kube"
	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/repo/catalog/facts"
)

// remotesOf returns a source for each way in which an entry matches.
func remotesOf(match facts.Match, version string) []model.Remote {
	var remotes []model.Remote
	for _, chart := range match.Charts {
		remotes = append(remotes, model.Remote{URL: "https://" + path.Dir(chart), Chart: path.Base(chart), Version: version})
	}
	for _, folder := range match.Paths {
		remotes = append(remotes, model.Remote{URL: "https://" + folder, Version: version})
	}
	for _, url := range match.URLs {
		remotes = append(remotes, model.Remote{URL: "https://" + strings.NewReplacer("{version}", "v"+version, "*", "x").Replace(url)})
	}
	return remotes
}

func TestEveryEntry(t *testing.T) {
	c := builtIn()
	index, err := c.Index()
	if err != nil {
		t.Fatal(err)
	}
	if files, _ := embedded.ReadDir("data"); len(files) != len(index)+1 {
		t.Errorf("%d files for %d entries and their index", len(files), len(index))
	}
	for _, match := range index {
		t.Run(match.Entry, func(t *testing.T) {
			for _, remote := range remotesOf(match, "1.0.0") {
				if got, _ := find(index, remote); got.entry != match.Entry {
					t.Errorf("%+v matches %q", remote, got.entry)
				}
			}
			entry, err := c.Entry(match.Entry)
			if err != nil {
				t.Fatal(err)
			}
			checkEntry(t, match, entry)
		})
	}
}

func checkEntry(t *testing.T, match facts.Match, entry *facts.Entry) {
	versions, err := versionsOf(entry)
	if err != nil || !slices.IsSortedFunc(versions, (*semver.Version).Compare) {
		t.Fatalf("versions %v: %v", versions, err)
	}
	for i := range versions {
		sample, err := entry.Sample(i)
		if err != nil {
			t.Fatal(err)
		}
		if source := sample.Source; source.Repo == "" || source.Ref == "" || source.Path == "" {
			t.Errorf("%s has the source %+v", sample.Version, source)
		}
		remote := remotesOf(match, sample.Version)[0]
		remote.Release, remote.Namespace = "blue", "shop"
		for _, remote.Values = range []kube.Fields{nil, allOn(sample.Rules, nil)} {
			objects, err := standIns(entry, hit{entry: match.Entry, version: sample.Version}, remote)
			if err != nil {
				t.Fatal(err)
			}
			for _, problem := range inconsistencies(objects) {
				t.Errorf("%s, with %d values: %s", sample.Version, len(remote.Values), problem)
			}
		}
	}
}

// allOn returns values that turn on whatever is off by default.
func allOn(rules []facts.Rule, values kube.Fields) kube.Fields {
	for _, rule := range rules {
		if rule.Is == true {
			values = allOn(rule.Then, kube.MergePatch(values, setting(strings.Join(rule.Path, "."), true)))
		}
	}
	return values
}

func setting(dotted string, value any) kube.Fields {
	for _, key := range slices.Backward(strings.Split(dotted, ".")) {
		value = map[string]any{key: value}
	}
	return kube.AsFields(value)
}

func inconsistencies(objects []*model.Object) []string {
	var problems []string
	for _, o := range objects {
		check := func(holds bool, problem string) {
			if !holds {
				problems = append(problems, fmt.Sprintf("%s %s", o.Ref, problem))
			}
		}
		check(o.Name != "" && o.Version != "", "has no name or version")
		check(o.Origin.Kind == model.FromCatalog && o.Origin.Remote != "" && o.StandIn.Exact, "has no proper origin")
		for _, leftover := range []string{"${release", "${namespace", "${value", "${version", "fullname}", "qzq", "qzn", "qzv", `[]":`, "probe.invalid"} {
			check(!bytes.Contains(o.JSON, []byte(leftover)), "still has "+leftover)
		}
		check(o.Body["data"] == nil && o.Body["stringData"] == nil, "has data")
		if o.Kind == "CustomResourceDefinition" {
			spec := o.Body.Map("spec")
			check(o.Name == spec.String("names", "plural")+"."+spec.String("group"), "is not named after its group")
			check(o.Size > len(o.JSON), "was not measured")
		}
	}
	return problems
}

// TestWellKnownFacts guards against a refresh that loses what an entry is there for.
func TestWellKnownFacts(t *testing.T) {
	chart := func(url, name, version string, values kube.Fields) model.Remote {
		return model.Remote{URL: url, Chart: name, Version: version, Release: name, Namespace: "ns", Values: values}
	}
	const jetstack, longhorn, argo = "https://charts.jetstack.io", "https://charts.longhorn.io", "https://argoproj.github.io/argo-helm"
	const prometheus, secrets = "https://prometheus-community.github.io/helm-charts", "https://charts.external-secrets.io"
	const certificates, applicationSets, stores = "certificates.cert-manager.io", "applicationsets.argoproj.io", "secretstores.external-secrets.io"
	const prometheuses = "prometheuses.monitoring.coreos.com"
	withoutCRDs := chart(prometheus, "kube-prometheus-stack", "70.4.2", nil)
	withoutCRDs.SkipCRDs = true
	for _, c := range []struct {
		remote     model.Remote
		name, want string
	}{
		{chart(jetstack, "cert-manager", "v1.16.2", nil), certificates, ""},
		{chart(jetstack, "cert-manager", "v1.16.2", setting("crds.enabled", true)), certificates, "CustomResourceDefinition v1"},
		{chart(jetstack, "cert-manager", "v1.12.3", setting("installCRDs", true)), certificates, "CustomResourceDefinition v1"},
		{chart(longhorn, "longhorn", "1.7.2", nil), "longhorn-pre-upgrade", "Job pre-upgrade"},
		{chart(longhorn, "longhorn", "1.7.2", setting("preUpgradeChecker.jobEnabled", false)), "longhorn-pre-upgrade", ""},
		{chart(argo, "argo-cd", "9.3.7", nil), applicationSets, "CustomResourceDefinition v1alpha1"},
		{chart(argo, "argo-cd", "9.4.0", nil), applicationSets, "CustomResourceDefinition v1alpha1 over"},
		{chart(argo, "argo-cd", "10.1.1", nil), applicationSets, "CustomResourceDefinition ServerSideApply=true v1alpha1 over"},
		{chart(argo, "argo-cd", "9.4.0", setting("crds.install", false)), applicationSets, ""},
		{model.Remote{URL: "https://raw.githubusercontent.com/argoproj/argo-cd/stable/manifests/install.yaml"}, applicationSets, "CustomResourceDefinition v1alpha1 over"},
		{chart(secrets, "external-secrets", "0.18.2", nil), stores, "CustomResourceDefinition v1"},
		{chart(secrets, "external-secrets", "0.19.0", nil), stores, "CustomResourceDefinition v1 over"},
		{chart(prometheus, "kube-prometheus-stack", "70.4.2", nil), prometheuses, "CustomResourceDefinition v1 over"},
		{chart(prometheus, "kube-prometheus-stack", "70.4.2", setting("crds.enabled", false)), prometheuses, ""},
		{withoutCRDs, prometheuses, ""},
		{
			model.Remote{URL: "https://github.com/prometheus-community/helm-charts", Path: "charts/kube-prometheus-stack/charts/crds/crds", Version: "kube-prometheus-stack-70.4.2"},
			prometheuses, "CustomResourceDefinition v1 over",
		},
	} {
		objects, ok := StandIns(c.remote)
		named := slices.DeleteFunc(objects, func(o *model.Object) bool { return o.Name != c.name })
		if diff := cmp.Diff(c.want, describeAll(named)); !ok || diff != "" {
			t.Errorf("%s of %+v (known: %v): %s", c.name, c.remote, ok, diff)
		}
	}
	if objects, ok := StandIns(chart("https://charts.example.com", "cert-manager", "1.16.2", nil)); ok {
		t.Errorf("another publisher's chart yields %d objects", len(objects))
	}
}

func BenchmarkStandIns(b *testing.B) {
	for name, remote := range map[string]model.Remote{
		"unknown": {URL: "https://charts.example.com", Chart: "shop"},
		"largest": {URL: "https://prometheus-community.github.io/helm-charts", Chart: "kube-prometheus-stack", Version: "75.0.0"},
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				StandIns(remote)
			}
		})
	}
}
