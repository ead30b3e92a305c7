package derive

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"text/template"
	"time"

	"github.com/bmatcuk/doublestar/v4"
	"helm.sh/helm/v4/pkg/chart/common"
	commonutil "helm.sh/helm/v4/pkg/chart/common/util"
	chart "helm.sh/helm/v4/pkg/chart/v2"
	"helm.sh/helm/v4/pkg/chart/v2/loader"
	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"
	"helm.sh/helm/v4/pkg/engine"

	"github.com/syncmend/syncmend/internal/kube"
	"github.com/syncmend/syncmend/internal/repo/catalog/facts"
	"github.com/syncmend/syncmend/internal/repo/manifest"
)

// The release and namespace that a chart is rendered with: short, so that nothing is cut, and found in no chart.
const (
	probeRelease   = "qzq"
	probeNamespace = "qzn"
	kubeVersion    = "v1.34.0"
)

// helmChart renders one chart many times.
type helmChart struct {
	chart *chart.Chart
	hints facts.Hints
	// missing names the declared subcharts that aren't at hand.
	missing []string
	// marks turns the probe's names into placeholders.
	marks *strings.Replacer
	// parsed holds the skeletons of each output seen so far; most templates yield the same text whatever is toggled.
	parsed  map[string][]skeleton
	renders int
}

func loadChart(file, version string, hints facts.Hints) (*helmChart, error) {
	loaded, err := loader.Load(file)
	if err != nil {
		return nil, fmt.Errorf("loading the chart %s: %w", file, err)
	}
	// A chart's repo often has a dummy version, which the release replaces.
	loaded.Metadata.Version = version
	h := &helmChart{chart: loaded, hints: hints}
	h.prepare(loaded, "")
	h.useMarks()
	return h, nil
}

func (h *helmChart) prepare(c *chart.Chart, folder string) {
	c.Templates = slices.DeleteFunc(c.Templates, func(file *common.File) bool {
		return path.Base(file.Name) == "NOTES.txt" || slices.ContainsFunc(h.hints.Skip, func(glob string) bool {
			return doublestar.MatchUnvalidated(glob, path.Join(folder, file.Name))
		})
	})
	for _, dependency := range c.Metadata.Dependencies {
		dependency.Version = ">=0.0.0-0"
		if subchart(c, dependency.Name) == nil && !slices.Contains(h.missing, dependency.Name) {
			h.missing = append(h.missing, dependency.Name)
		}
	}
	for _, sub := range c.Dependencies() {
		h.prepare(sub, path.Join(folder, "charts", sub.Name()))
	}
}

func subchart(c *chart.Chart, name string) *chart.Chart {
	for _, sub := range c.Dependencies() {
		if sub.Name() == name {
			return sub
		}
	}
	return nil
}

// useMarks sets the pairs of text and placeholder, the earlier ones first.
func (h *helmChart) useMarks(pairs ...string) {
	h.marks = strings.NewReplacer(pairs...)
	h.parsed = map[string][]skeleton{}
}

// render returns the skeletons under the hinted values and these.
func (h *helmChart) render(release string, values kube.Fields) ([]skeleton, error) {
	h.renders++
	c := clone(h.chart)
	merged := kube.MergePatch(h.hints.Values, values)
	if err := chartutil.ProcessDependencies(c, merged); err != nil {
		return nil, err
	}
	capabilities := common.DefaultCapabilities.Copy()
	capabilities.KubeVersion = common.KubeVersion{
		Version: kubeVersion,
		Major:   "1",
		Minor:   strings.Split(kubeVersion, ".")[1],
	}
	options := common.ReleaseOptions{Name: release, Namespace: probeNamespace, Revision: 1, IsInstall: true}
	top, err := commonutil.ToRenderValuesWithSchemaValidation(c, merged, options, capabilities, true)
	if err != nil {
		return nil, err
	}
	outputs, err := engine.Engine{CustomTemplateFuncs: steadyFuncs()}.Render(c, top)
	if err != nil {
		return nil, err
	}
	var all []skeleton
	for _, crd := range c.CRDObjects() {
		skeletons, err := h.parse(crd.Filename, string(crd.File.Data))
		if err != nil {
			return nil, err
		}
		for _, p := range skeletons {
			p.InCRDFolder = true
			_, p.File, _ = strings.Cut(crd.Filename, "/")
			all = append(all, p)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(outputs)) {
		skeletons, err := h.parse(name, outputs[name])
		if err != nil {
			return nil, err
		}
		for _, p := range skeletons {
			p.template = name
			all = append(all, p)
		}
	}
	return choose(all), nil
}

func (h *helmChart) parse(name, text string) ([]skeleton, error) {
	if skeletons, seen := h.parsed[text]; seen {
		return skeletons, nil
	}
	file, err := manifest.ReadStream(name, []byte(text))
	if err != nil {
		return nil, err
	}
	var skeletons []skeleton
	for _, object := range file.Objects {
		if p, ok := reduce(object); ok {
			p.Body = facts.Substitute(p.Body, h.marks.Replace)
			for i, need := range p.needs {
				p.needs[i] = h.marks.Replace(need)
			}
			skeletons = append(skeletons, p)
		}
	}
	h.parsed[text] = skeletons
	return skeletons, nil
}

// clone copies what the processing of dependencies changes.
func clone(original *chart.Chart) *chart.Chart {
	c, metadata := *original, *original.Metadata
	c.Metadata = &metadata
	metadata.Dependencies = nil
	for _, dependency := range original.Metadata.Dependencies {
		copied := *dependency
		metadata.Dependencies = append(metadata.Dependencies, &copied)
	}
	var subcharts []*chart.Chart
	for _, sub := range original.Dependencies() {
		subcharts = append(subcharts, clone(sub))
	}
	c.SetDependencies(subcharts...)
	return &c
}

// steadyFuncs replace the template functions that are random or slow, whose results no skeleton depends on,
// and those that refuse values: a value is tried alone, without the others that the chart demands along with it.
func steadyFuncs() template.FuncMap {
	funcs := template.FuncMap{
		"now":  func() time.Time { return time.Unix(0, 0).UTC() },
		"fail": func(any) string { return "" },
		"required": func(_, value any) any {
			if value == nil {
				return ""
			}
			return value
		},
	}
	for _, name := range []string{
		"randAlpha", "randAlphaNum", "randAscii", "randNumeric", "randBytes", "uuidv4", "bcrypt", "htpasswd",
		"genPrivateKey",
	} {
		funcs[name] = func(...any) string { return "xxxxx" }
	}
	for _, name := range []string{"genCA", "genSignedCert", "genSelfSignedCert", "buildCustomCert"} {
		funcs[name] = func(...any) struct{ Cert, Key string } { return struct{ Cert, Key string }{"x", "x"} }
	}
	return funcs
}
