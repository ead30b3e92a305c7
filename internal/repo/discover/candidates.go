package discover

import (
	"cmp"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/syncmend/syncmend/internal/argo"
	"github.com/syncmend/syncmend/internal/kube"
	"github.com/syncmend/syncmend/internal/model"
)

// form is the way in which a person applies a candidate.
type form int

const (
	plainFile form = iota
	overlay
	chart
	// chartEnvironment is a chart that has values files for environments, with one of them or with none.
	chartEnvironment
	// chartValues is a values file for the argocd-apps chart, as Terraform installs it.
	chartValues
)

// candidate is something that a person may apply by hand, and that may yield Applications.
type candidate struct {
	form form
	// path is the file or the folder.
	path string
	// values are the values files of one environment of a chart, its own last.
	values      []string
	environment string
	// blanks are the values that a chart leaves to its installer, and filled what we put there.
	blanks []string
	filled map[string]any
	// unusedPath is the path that shows that nobody deploys it, if one does.
	unusedPath string
	// objects are all that it yields, once it is rendered.
	objects []*model.Object
	gaps    []model.Gap
}

// key is the path that an app reads if it, and no person, applies the candidate.
func (c *candidate) key() string {
	if len(c.values) > 0 {
		return c.values[len(c.values)-1]
	}
	return c.path
}

func (c *candidate) dir() string {
	if c.form == plainFile || c.form == chartValues {
		return path.Dir(c.path)
	}
	return c.path
}

// candidates lists all that no kustomization or chart includes.
func (ld *load) candidates(l *layout) []*candidate {
	var all []*candidate
	for _, f := range ld.index.files {
		if c := ld.fileCandidate(l, f); c != nil {
			all = append(all, c)
		}
	}
	for _, dir := range slices.Sorted(maps.Keys(ld.index.kustomizations)) {
		isComponent := ld.index.kustomizations[dir].kustomization.component
		if l.yields[dir] && ld.inRoots(dir) && !isComponent && !ld.isBase(l, dir) {
			all = append(all, &candidate{form: overlay, path: dir, environment: folderEnvironment(dir)})
		}
	}
	for _, dir := range slices.Sorted(maps.Keys(ld.index.charts)) {
		if l.yields[dir] && ld.index.kustomizations[dir] == nil && !ld.isIncluded(l, dir) {
			all = append(all, ld.chartCandidates(dir)...)
		}
	}
	for _, c := range all {
		c.unusedPath = ld.unusedPath(c.path)
		if by := l.disabled[c.path]; by != "" && !slices.Contains(ld.roots, c.path) {
			c.unusedPath = by
		}
	}
	return all
}

func (ld *load) fileCandidate(l *layout, f *file) *candidate {
	mayYieldApps := f.mentionsApps || f.appValues
	if !mayYieldApps || path.Ext(f.name) == ".tpl" || !ld.inRoots(f.name) || ld.index.chartOf(f.name) != "" {
		return nil
	}
	if (l.fragments[f.name] || ld.isIncluded(l, f.name)) && !slices.Contains(ld.roots, f.name) {
		return nil
	}
	c := &candidate{form: plainFile, path: f.name, environment: fileEnvironment(f.name)}
	if f.appValues {
		// Beside a chart, the file is that chart's.
		if c.form = chartValues; ld.index.charts[path.Dir(f.name)] != nil {
			return nil
		}
	}
	return c
}

// isIncluded doesn't count a test or an example that includes the real thing.
func (ld *load) isIncluded(l *layout, name string) bool {
	return slices.ContainsFunc(l.includers[name], func(dir string) bool { return ld.counts(dir, name) })
}

func (ld *load) counts(includer, included string) bool {
	return ld.inRoots(includer) && (ld.unusedPath(includer) == "" || ld.unusedPath(included) != "")
}

// isBase is false for an environment on which another beside it is built, as staging may be on production.
func (ld *load) isBase(l *layout, dir string) bool {
	isEnvironment := environmentWord.MatchString(path.Base(dir)) && !strings.Contains(path.Base(dir), "base")
	return slices.ContainsFunc(l.includers[dir], func(includer string) bool {
		return ld.counts(includer, dir) && (!isEnvironment || path.Dir(includer) != path.Dir(dir))
	})
}

var (
	valuesWord   = regexp.MustCompile(`^values[-_.]?|[-_.]values$`)
	sitesDir     = regexp.MustCompile(`(?i)^(values|sites?|regions?|locations?|stages|datacent(er|re)s?)$`)
	releaseName  = regexp.MustCompile(`^[a-z0-9]([-a-z0-9]{0,51}[a-z0-9])?$`)
	notForDeploy = regexp.MustCompile(`(?i)(^|[-_./])` +
		`(examples?|samples?|schema|secrets?|enc|sops|ci|lint|template|templates|charts|crds|tests)($|[-_./])`)
)

// chartCandidates returns the chart with its own values, then with each environment's.
func (ld *load) chartCandidates(dir string) []*candidate {
	var shared []string
	var all []*candidate
	if ld.inRoots(dir) {
		all = append(all, &candidate{
			form: chart, path: dir, environment: folderEnvironment(dir), blanks: ld.blanksOf(dir),
		})
	}
	environments := map[string]string{}
	for _, name := range ld.tree.Files(dir) {
		if environment := valuesEnvironment(strings.TrimPrefix(name, dir+"/")); environment != "" {
			environments[name] = environment
		}
	}
	for _, name := range slices.Sorted(maps.Keys(environments)) {
		switch environment := environments[name]; {
		case sharedName.MatchString(environment) && !ld.isPeerOfOthers(name, environments):
			shared = append(shared, name)
		case ld.inRoots(name):
			all = append(all, &candidate{
				form: chartEnvironment, path: dir, values: []string{name}, environment: environment,
			})
		}
	}
	for _, c := range all {
		if len(c.values) > 0 {
			c.values = slices.Concat(shared, c.values)
			all[0].form = chartEnvironment
		}
	}
	return all
}

// isPeerOfOthers reports whether a values file with a name such as base is one more site, and no layer under the
// others. It is if it gives its own name under the same key as another site gives its own.
func (ld *load) isPeerOfOthers(name string, environments map[string]string) bool {
	own := ld.keysNaming(name, environments[name])
	for other, environment := range environments {
		isSite := !sharedName.MatchString(environment)
		if isSite && len(own) > 0 && slices.ContainsFunc(ld.keysNaming(other, environment), func(key string) bool {
			return slices.Contains(own, key)
		}) {
			return true
		}
	}
	return false
}

// keysNaming lists the keys, at any depth, whose value in a file has a word in it.
func (ld *load) keysNaming(name, word string) []string {
	var keys []string
	var search func(at string, fields kube.Fields)
	search = func(at string, fields kube.Fields) {
		for key := range fields {
			if slices.Contains(nameWord.FindAllString(fields.String(key), -1), word) || fields.String(key) == word {
				keys = append(keys, at+key)
			}
			search(at+key+".", fields.Map(key))
		}
	}
	text, _ := ld.tree.ReadFile(name) // Its render reports a file that can't be read.
	search("", firstDocument(name, text))
	return keys
}

// valuesEnvironment returns the environment whose values a file of a chart holds, or "".
func valuesEnvironment(name string) string {
	isYAML := path.Ext(name) == ".yaml" || path.Ext(name) == ".yml"
	if !isYAML || notForDeploy.MatchString(name) {
		return ""
	}
	base, folder := stem(name), path.Dir(name)
	bare := valuesWord.ReplaceAllString(base, "")
	// A file such as grafana-values-prod.yaml holds values that the chart hands on to another.
	namesEnvironment := environmentWord.MatchString(bare) && !strings.Contains(bare, "values")
	isOwnValues := strings.HasPrefix(base, "values") || namesEnvironment
	switch {
	case folder == "." && isOwnValues, sitesDir.MatchString(folder), environmentsDir.MatchString(folder):
		return bare
	case base == "values" && (environmentsDir.MatchString(path.Dir(folder)) || sitesDir.MatchString(path.Dir(folder))):
		return path.Base(folder)
	case base == "values":
		return cmp.Or(folderEnvironment(folder), folderEnvironment(strings.Replace(folder, "values/", "envs/", 1)))
	}
	return ""
}

// release guesses that a chart is installed under its folder's name.
func (c *candidate) release() string {
	if name := path.Base(c.path); releaseName.MatchString(name) {
		return name
	}
	return ""
}

// application is an Application that renders the candidate as a person would.
func (c *candidate) application(repoURL string) map[string]any {
	local := map[string]any{"repoURL": repoURL, "path": c.path}
	sources := []any{local}
	var files []any
	for _, name := range c.values {
		files = append(files, "/"+name)
	}
	switch c.form {
	case chart, chartEnvironment:
		local["helm"] = map[string]any{"valueFiles": files, "valuesObject": c.filled, "releaseName": c.release()}
	case chartValues:
		sources = []any{
			map[string]any{
				"repoURL": "https://argoproj.github.io/argo-helm", "chart": "argocd-apps", "targetRevision": "*",
				"helm": map[string]any{"valueFiles": []any{"$repo/" + c.path}},
			},
			map[string]any{"repoURL": repoURL, "ref": "repo"},
		}
	}
	return map[string]any{
		"apiVersion": argo.Group + "/v1alpha1",
		"kind":       argo.ApplicationKind,
		"metadata":   map[string]any{"name": "bootstrap"},
		"spec": map[string]any{
			"sources":     sources,
			"destination": map[string]any{"name": argo.InCluster, "namespace": "argocd"},
		},
	}
}
