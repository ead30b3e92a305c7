package discover

import (
	"context"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/syncmend/syncmend/internal/argo"
	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/repo/appset"
)

var environmentKey = regexp.MustCompile(`(?i)(env|environment|stage|cluster)(_?name)?$`)

// blanksOf lists the top-level values that a chart leaves for whoever installs it to fill in.
func (ld *load) blanksOf(dir string) []string {
	name := path.Join(dir, "values.yaml")
	text, _ := ld.tree.ReadFile(name) // A chart need not have one.
	values := firstDocument(name, text)
	isFilled := func(key string) bool { return values[key] != nil && values[key] != "" }
	return slices.DeleteFunc(slices.Sorted(maps.Keys(values)), isFilled)
}

// byEnvironment splits a chart that is given its environment as a value, as Terraform does, into one candidate for
// each. It renders the chart for a stand-in, and takes the environments from the files that the stand-in would pick.
func (s *survey) byEnvironment(ctx context.Context, c *candidate) ([]*candidate, error) {
	at := slices.IndexFunc(c.blanks, environmentKey.MatchString)
	if at < 0 || c.form != chart {
		return []*candidate{c}, nil
	}
	const standIn = appset.UnknownPrefix + "environment"
	in := func(environment string) *candidate {
		filled := &candidate{
			form: chart, path: c.path, environment: environment,
			unusedPath: c.unusedPath, blanks: c.blanks, filled: map[string]any{},
		}
		for _, key := range c.blanks {
			filled.filled[key] = appset.UnknownPrefix + "value"
		}
		filled.filled[c.blanks[at]] = environment
		return filled
	}
	probe, err := s.open(ctx, in(standIn))
	if err != nil {
		return nil, err
	}
	var all []*candidate
	for _, app := range appsAmong(probe.objects) {
		for _, name := range pathsOf(app) {
			for _, environment := range s.fillings(name, standIn) {
				all = append(all, in(environment))
			}
			if len(all) > 0 {
				return all, nil
			}
		}
	}
	return []*candidate{c}, nil
}

// fillings returns each word that, in place of standIn, makes name a file or folder of the repo.
func (ld *load) fillings(name, standIn string) []string {
	before, after, found := strings.Cut(name, standIn)
	if !found {
		return nil
	}
	shape := regexp.MustCompile("^" + regexp.QuoteMeta(before) + "([^/]+)" + regexp.QuoteMeta(after) + "(/|$)")
	words := map[string]bool{}
	for _, file := range ld.tree.Files(path.Dir(before)) {
		parts := shape.FindStringSubmatch(file)
		if parts == nil || sharedName.MatchString(parts[1]) {
			continue
		}
		if isWholeFileName := after == "" && parts[2] == ""; !isWholeFileName {
			words[parts[1]] = true
		}
	}
	return slices.Sorted(maps.Keys(words))
}

// pathsOf returns an Application's values files, from the top of their repo, and then its folders.
func pathsOf(app *model.Object) []string {
	paths := valueFilesOf(app)
	for _, s := range argo.SourcesOf(app.Body) {
		paths = append(paths, path.Clean(s.Path))
	}
	return paths
}

func valueFilesOf(app *model.Object) []string {
	var files []string
	for _, s := range argo.SourcesOf(app.Body) {
		for _, name := range s.Fields.Strings("helm", "valueFiles") {
			if ref, rest, _ := strings.Cut(name, "/"); ref == "" || ref[0] == '$' {
				files = append(files, path.Clean(rest))
			} else {
				files = append(files, path.Join(s.Path, name))
			}
		}
	}
	return files
}
