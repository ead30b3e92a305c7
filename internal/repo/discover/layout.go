package discover

import (
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/syncmend/syncmend/internal/kube"
	"github.com/syncmend/syncmend/internal/repo/manifest"
)

var (
	// appsChart matches the names of published charts that turn values into Applications.
	appsChart    = regexp.MustCompile(`argo-?cd-app|app-of-app|application-?sets?$`)
	commentedOut = regexp.MustCompile(`(?m)^\s*#[\s#]*-\s*["']?([\w./-]+)`)
)

// kustomization holds the paths, from the top of the repo, that a kustomization file names.
type kustomization struct {
	component bool
	// includes are its resources, bases and components, and the charts of the repo that it inflates.
	includes []string
	// fragments are its patches and values files, and disabled its entries that are commented out.
	fragments, disabled []string
	inflatesApps        bool
}

// dependency is an entry of a Chart.yaml. Dir is where the chart is if the repo has it.
type dependency struct{ name, dir string }

func isKustomization(name string) bool {
	return slices.Contains([]string{"kustomization.yaml", "kustomization.yml", "Kustomization"}, path.Base(name))
}

// firstDocument is nil for a file that doesn't parse, which its render reports.
func firstDocument(name string, text []byte) kube.Fields {
	documents, _ := manifest.Documents(name, text)
	if len(documents) == 0 {
		return nil
	}
	return kube.AsFields(documents[0].Value)
}

func readKustomization(name string, text []byte) *kustomization {
	body := firstDocument(name, text)
	k := &kustomization{component: body.String("kind") == "Component"}
	add := func(to *[]string, entries ...string) {
		for _, entry := range entries {
			if entry != "" {
				*to = append(*to, path.Join(path.Dir(name), entry))
			}
		}
	}
	add(&k.includes, slices.Concat(body.Strings("resources"), body.Strings("bases"), body.Strings("components"))...)
	for _, key := range []string{"patchesStrategicMerge", "patches", "transformers"} {
		add(&k.fragments, body.Strings(key)...)
	}
	for _, patch := range slices.Concat(body.List("patches"), body.List("patchesJson6902"), body.List("replacements")) {
		add(&k.fragments, patch.String("path"))
	}
	home := body.String("helmGlobals", "chartHome")
	if home == "" {
		home = "charts"
	}
	for _, chart := range body.List("helmCharts") {
		k.inflatesApps = k.inflatesApps || appsChart.MatchString(chart.String("name"))
		add(&k.includes, path.Join(home, chart.String("name")))
		add(&k.fragments, append(chart.Strings("additionalValuesFiles"), chart.String("valuesFile"))...)
	}
	for _, entry := range commentedOut.FindAllSubmatch(text, -1) {
		add(&k.disabled, string(entry[1]))
	}
	return k
}

func readDependencies(name string, text []byte) []dependency {
	var dependencies []dependency
	for _, entry := range firstDocument(name, text).List("dependencies") {
		dir, linked := strings.CutPrefix(entry.String("repository"), "file://")
		if !linked {
			dir = path.Join("charts", entry.String("name"))
		}
		dependencies = append(dependencies, dependency{entry.String("name"), path.Join(path.Dir(name), dir)})
	}
	return dependencies
}

// layout is how the repo's kustomizations and charts include each other and its files. Its keys are paths.
type layout struct {
	includes, includers map[string][]string
	// yields holds the files and folders that may render to Applications.
	yields map[string]bool
	// fragments are the files that only mean something as part of another.
	fragments map[string]bool
	// disabled maps what a kustomization has commented out to that kustomization.
	disabled map[string]string
}

func newLayout(x *index) *layout {
	l := &layout{
		includes: map[string][]string{}, includers: map[string][]string{},
		fragments: map[string]bool{}, disabled: map[string]string{},
	}
	var sources []string
	for _, f := range x.files {
		dir := path.Dir(f.name)
		if f.kustomization != nil {
			l.addKustomization(f)
			if f.kustomization.inflatesApps {
				sources = append(sources, dir)
			}
		}
		if f.mentionsApps {
			sources = append(sources, f.name)
		}
		if chart := x.chartOf(f.name); chart != "" && f.mentionsApps {
			l.link(chart, f.name)
		}
		isSubchart := path.Base(path.Dir(dir)) == "charts" && x.charts[path.Dir(path.Dir(dir))] != nil
		if path.Base(f.name) == chartFile && isSubchart {
			l.link(path.Dir(path.Dir(dir)), dir)
		}
		if f.mentionsApps && x.charts[dir] != nil && strings.HasPrefix(path.Base(f.name), "values") {
			l.link(dir, f.name)
		}
		for _, d := range f.dependencies {
			l.link(dir, d.dir)
			if appsChart.MatchString(d.name) {
				sources = append(sources, dir)
			}
		}
	}
	l.yields = reachable(l.includers, sources...)
	return l
}

func (l *layout) addKustomization(f *file) {
	for _, included := range f.kustomization.includes {
		l.link(path.Dir(f.name), included)
	}
	for _, fragment := range f.kustomization.fragments {
		l.fragments[fragment] = true
	}
	for _, entry := range f.kustomization.disabled {
		l.disabled[entry] = f.name
	}
}

func (l *layout) link(dir, included string) {
	if dir != included {
		l.includes[dir] = append(l.includes[dir], included)
		l.includers[included] = append(l.includers[included], dir)
	}
}

// parts lists, sorted, all that a folder includes at any depth.
func (l *layout) parts(dir string) []string {
	return slices.Sorted(maps.Keys(reachable(l.includes, dir)))
}

func reachable(edges map[string][]string, from ...string) map[string]bool {
	seen := map[string]bool{}
	for queue := from; len(queue) > 0; queue = queue[1:] {
		if !seen[queue[0]] {
			seen[queue[0]] = true
			queue = append(queue, edges[queue[0]]...)
		}
	}
	return seen
}
