package helm

import (
	"cmp"
	"iter"
	"regexp"
	"slices"
	"strconv"
	"strings"

	chart3 "helm.sh/helm/v3/pkg/chart"

	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/repo/render/job"
)

const (
	chartFile  = "Chart.yaml"
	valuesFile = "values.yaml"
)

// chart is a chart's files in a form that suits both Helm libraries, and that remembers where each came from.
type chart struct {
	metadata chart3.Metadata
	// files leaves out charts/, whose content is in subcharts.
	files     []*file
	subcharts []*chart
	// published says where a third party's chart comes from, whether it was fetched or is vendored.
	published *model.Remote
	// absent is set for a placeholder.
	absent *absence
	// chosen is the version that a range came to.
	chosen string
}

type file struct {
	// name is relative to the chart.
	name string
	data []byte
	// local is the file's path in the scanned repo, if it has one.
	local string
	// usesRandom is set for a template that calls a random function.
	usesRandom bool
}

func (f *file) isTemplate() bool { return strings.HasPrefix(f.name, "templates/") }

func (c *chart) file(name string) *file {
	if at := slices.IndexFunc(c.files, func(f *file) bool { return f.name == name }); at >= 0 {
		return c.files[at]
	}
	return nil
}

func (c *chart) localFile(name string) string {
	if f := c.file(name); f != nil {
		return f.local
	}
	return ""
}

func (c *chart) describe() string { return "chart " + c.metadata.Name + " " + c.metadata.Version }

// all yields the chart and its subcharts at any depth.
func (c *chart) all() iter.Seq[*chart] {
	return func(yield func(*chart) bool) {
		queue := []*chart{c}
		for i := 0; i < len(queue) && yield(queue[i]); i++ {
			queue = append(queue, queue[i].subcharts...)
		}
	}
}

var apiQuestion = regexp.MustCompile(`APIVersions(?:\.Has\s+"([^"]+)")?`)

// askedAPIs lets a render be reused for a cluster that differs only in APIs which the chart doesn't ask about.
func (c *chart) askedAPIs() []string {
	var apis []string
	for chart := range c.all() {
		for _, f := range chart.files {
			if f.isTemplate() || f.name == valuesFile {
				for _, question := range apiQuestion.FindAllSubmatch(f.data, -1) {
					apis = append(apis, cmp.Or(string(question[1]), job.AnyAPI))
				}
			}
		}
	}
	slices.Sort(apis)
	return slices.Compact(apis)
}

// flatten lists the files as Helm's loader takes them. It numbers the subcharts' folders, whose names Helm doesn't use.
func (c *chart) flatten(prefix string, fixed fixedResults, quickCopies bool) []file {
	var files []file
	for _, f := range c.files {
		data := f.data
		if f.usesRandom {
			data = fixed.rewrite(data)
		}
		if quickCopies && f.isTemplate() {
			data = withQuickCopies(data)
		}
		files = append(files, file{name: prefix + f.name, data: data})
	}
	for i, subchart := range c.subcharts {
		files = append(files, subchart.flatten(prefix+"charts/"+strconv.Itoa(i)+"/", fixed, quickCopies)...)
	}
	return files
}

// subchart finds a subchart by the name that it has in values: its alias, if it has one.
func (c *chart) subchart(alias string) *chart {
	name, versions := alias, ""
	for _, dependency := range c.metadata.Dependencies {
		if dependency != nil && cmp.Or(dependency.Alias, dependency.Name) == alias {
			name, versions = dependency.Name, dependency.Version
		}
	}
	return cmp.Or(find(c.subcharts, name, versions), find(c.subcharts, name, ""))
}

// chartPath is where a file that Helm names sits among the charts.
type chartPath struct {
	// charts runs from the root to the chart that holds the file, with one alias fewer.
	charts  []*chart
	aliases []string
	name    string
}

// locate reads a name such as shop/charts/db/templates/service.yaml.
func (c *chart) locate(helmName string) chartPath {
	_, rest, _ := strings.Cut(helmName, "/")
	s := chartPath{charts: []*chart{c}}
	for strings.HasPrefix(rest, "charts/") {
		alias, inner, _ := strings.Cut(strings.TrimPrefix(rest, "charts/"), "/")
		subchart := s.chart().subchart(alias)
		if subchart == nil {
			break
		}
		s.charts = append(s.charts, subchart)
		s.aliases = append(s.aliases, alias)
		rest = inner
	}
	s.name = rest
	return s
}

func (s chartPath) chart() *chart { return s.charts[len(s.charts)-1] }

// origin describes the objects that the file yields.
func (s chartPath) origin(kind model.OriginKind, values []Values) model.Origin {
	origin := model.Origin{Kind: kind, File: s.chart().localFile(s.name), Layers: s.layers(values)}
	if origin.File == "" {
		origin.Remote = s.chart().describe()
	}
	return origin
}

func (s chartPath) layers(values []Values) []model.Layer {
	var layers []model.Layer
	add := func(kind model.LayerKind, file string, path []string) {
		if len(path) == 0 {
			path = nil
		}
		if file != "" {
			layers = append(layers, model.Layer{Kind: kind, File: file, Path: path})
		}
	}
	add(model.LayerChart, s.charts[0].localFile(chartFile), s.aliases)
	for depth, chart := range slices.Backward(s.charts) {
		add(model.LayerValues, chart.localFile(valuesFile), s.aliases[depth:])
	}
	for _, layer := range values {
		add(model.LayerValues, layer.File, s.aliases)
	}
	return layers
}
