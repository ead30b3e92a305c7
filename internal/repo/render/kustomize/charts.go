package kustomize

import (
	"cmp"
	"fmt"
	"path"
	"slices"

	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/yaml"

	"github.com/syncmend/syncmend/internal/argo"
	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/repo/render/helm"
	"github.com/syncmend/syncmend/internal/repo/render/job"
	"github.com/syncmend/syncmend/internal/text"
)

// expandCharts renders helmCharts, for which the library would run helm.
func (u *unit) expandCharts() {
	k := &u.kustomization
	globals := cmp.Or(k.HelmGlobals, &types.HelmGlobals{})
	for _, chart := range k.HelmCharts {
		nearest, _ := u.namespaces()
		chart.Namespace = cmp.Or(chart.Namespace, nearest)
		u.inflate(chart, globals.ChartHome, u.mention("ame: "+chart.Name))
	}
	k.HelmCharts = nil
	k.HelmGlobals = nil
}

func (u *unit) inflate(chart types.HelmChart, chartHome string, at model.Location) {
	options := u.build.options
	u.build.requireOption(argo.EnableHelm, at, "the kustomization renders a Helm chart")
	release := helm.Release{
		Cluster:   options.Cluster,
		Name:      cmp.Or(chart.ReleaseName, chart.NameTemplate, "release-name"),
		Namespace: chart.Namespace,
		SkipCRDs:  !chart.IncludeCRDs, SkipTests: chart.SkipTests, SkipHooks: chart.SkipHooks,
	}
	release.KubeVersion = cmp.Or(chart.KubeVersion, release.KubeVersion)
	release.APIVersions = slices.Concat(release.APIVersions, chart.ApiVersions)
	release.Values, release.ValuesUnseen = u.chartValues(chart)

	home := path.Join(u.dir, cmp.Or(chartHome, types.HelmDefaultHome))
	if chart.Version != "" && chart.Repo != "" {
		home = path.Join(home, chart.Name+"-"+chart.Version)
	}
	var out job.Output
	if _, err := u.files.Find(path.Join(home, chart.Name)); err == nil || chart.Repo == "" {
		out = helm.RenderFolder(u.build.session, u.files, path.Join(home, chart.Name), release)
	} else {
		remote := model.Remote{URL: chart.Repo, Chart: chart.Name, Version: chart.Version}
		out = helm.RenderRemote(u.build.session, remote, at, release)
	}
	u.addChartOutput(out, at)
}

func (u *unit) addChartOutput(out job.Output, at model.Location) {
	_, outermost := u.namespaces()
	for _, object := range out.Objects {
		// A stand-in may lack the namespace that its template would have given it.
		needsNamespace := object.StandIn != nil && object.Namespace == ""
		if u.build.options.Before58 || needsNamespace {
			u.addObject(object, nil)
		} else {
			u.addObject(object, map[string]string{konfig.HelmGeneratedAnnotation: "true"})
		}
	}
	for i, gap := range out.Gaps {
		out.Gaps[i].Location = cmp.Or(gap.Location, at)
		if gap.Remote != nil && u.build.options.Before58 {
			gap.Remote.Namespace = cmp.Or(outermost, gap.Remote.Namespace)
		}
		u.markIncomplete()
	}
	for i, refusal := range out.Refusals {
		out.Refusals[i].Location = cmp.Or(refusal.Location, at)
	}
	out.Objects = nil
	u.build.out.Add(out)
}

// chartValues lists a chart's values from the lowest precedence to the highest.
func (u *unit) chartValues(chart types.HelmChart) (layers []helm.Values, unseen bool) {
	read := func(name string) helm.Values {
		local, data, err := u.read(name)
		if err != nil {
			u.drop(name, err)
			unseen = true
		}
		return helm.Values{Name: name, File: local, Data: text.Decode(data)}
	}
	file := helm.Values{Name: "values.yaml", InChart: "values.yaml", Optional: true}
	if chart.ValuesFile != "" {
		file = read(chart.ValuesFile)
	}
	layers = []helm.Values{file}
	if len(chart.ValuesInline) > 0 {
		layers = withInlineValues(file, chart)
	}
	for _, name := range chart.AdditionalValuesFiles {
		layers = append(layers, read(name))
	}
	return layers, unseen
}

// withInlineValues orders valuesFile and valuesInline as valuesMerge says.
func withInlineValues(file helm.Values, chart types.HelmChart) []helm.Values {
	inline := helm.Values{Name: "valuesInline"}
	inline.Data, _ = yaml.Marshal(chart.ValuesInline) // it was decoded from YAML
	// Kustomize merges the two as it would a patch, so the winner's nulls never reach Helm.
	switch chart.ValuesMerge {
	case "replace":
		return []helm.Values{inline}
	case "merge":
		file.DropsNulls = true
		return []helm.Values{inline, file}
	}
	inline.DropsNulls = true
	return []helm.Values{file, inline}
}

// inflateGenerator renders a chart that is given as a HelmChartInflationGenerator under generators.
func (u *unit) inflateGenerator(config *model.Object, entry string) error {
	var generator struct {
		types.HelmGlobals
		types.HelmChart
	}
	if err := yaml.Unmarshal(config.JSON, &generator); err != nil {
		return fmt.Errorf("the generator %s: %w", config.Name, err)
	}
	u.inflate(generator.HelmChart, generator.ChartHome, u.mention(entry))
	return nil
}
