package discover

import (
	"bytes"
	"encoding/json"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/syncmend/syncmend/internal/argo"
	"github.com/syncmend/syncmend/internal/kube"
	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/repo/manifest"
)

// reading is an Application restated so that it can be rendered here, with what that takes for granted.
type reading struct {
	body    kube.Fields
	remarks []string
	// gaps are the steps that Argo CD takes and this reading leaves out.
	gaps []model.Gap
	// isGuess is set when a failed render may be the reading's fault, and not the repo's.
	isGuess bool
}

// readable returns the Application to render in place of one that can't be rendered as it is written.
func (ld *load) readable(object *model.Object, writtenName string) (*model.Object, reading) {
	var r reading
	if !mayNeedRestating(object) || json.Unmarshal(ld.withRepoURLFilled(object, &r), &r.body) != nil {
		return object, reading{}
	}
	if ld.opts.Config.Rendered[writtenName] == "" {
		ld.unwrapPlugins(&r, locationOf(object))
	}
	ld.readOwnValuesURLs(&r)
	if len(r.remarks)+len(r.gaps) == 0 {
		return object, r
	}
	restated, err := manifest.FromFields(r.body, object.Origin)
	if err != nil {
		return object, reading{}
	}
	restated.Name = object.Name
	return restated, r
}

// mayNeedRestating is a quick test, which spares most Applications a copy.
func mayNeedRestating(app *model.Object) bool {
	has := func(word string) bool { return bytes.Contains(app.JSON, []byte(word)) }
	hasVariable := func(source argo.Source) bool { return isVariable(source.RepoURL) }
	mayHaveRawURL := has(`"valueFiles"`) && has("/raw")
	mayHaveVariable := has("{{") || has(`"__`)
	if has(`"plugin"`) || mayHaveRawURL {
		return true
	}
	return mayHaveVariable && slices.ContainsFunc(argo.SourcesOf(app.Body), hasVariable)
}

// isVariable reports whether a playbook or sed has yet to fill in a value.
func isVariable(value string) bool {
	return strings.Contains(value, "{{") || strings.HasPrefix(value, "__")
}

// withRepoURLFilled puts this repo's URL where a playbook leaves {{ a variable }}, if this repo has the source's path.
// The variable is filled wherever it stands, as a parent hands the same URL on to its children.
func (ld *load) withRepoURLFilled(object *model.Object, r *reading) []byte {
	text := object.JSON
	if object.Origin.Kind == model.FromSet {
		return text // the braces are a generator's
	}
	fill := func(variable, value string) {
		from, _ := json.Marshal(variable) // a string always marshals
		to, _ := json.Marshal(value)
		text = bytes.ReplaceAll(text, from, to)
	}
	for _, source := range argo.SourcesOf(object.Body) {
		isOurs := source.Chart == "" && source.Path != "" && ld.tree.IsDir(path.Clean(source.Path))
		if !isVariable(source.RepoURL) || !isOurs {
			continue
		}
		fill(source.RepoURL, ld.repo.url())
		if isVariable(source.TargetRevision) {
			fill(source.TargetRevision, "HEAD")
		}
		r.isGuess = true
		r.remarks = append(r.remarks, fmt.Sprintf("the repoURL %s is filled in before Argo CD sees it, and is taken to be "+
			"this repo, which has the path %s", withoutUser(source.RepoURL), source.Path))
	}
	return text
}

// rawFileURL matches the address at which GitHub, GitLab or Gitea serves a file: the repo, the branch and the path.
var rawFileURL = regexp.MustCompile(`^https://(?:raw\.githubusercontent\.com/([^/]+/[^/]+)|([^?#]+?)(?:/-)?/raw)` +
	`/(?:refs/heads/|branch/)?([^/]+)/([^?#]+)`)

const thisRepoRef = "syncmend-this-repo"

// readOwnValuesURLs reads from the checkout a values file that is named by its raw URL in this repo.
func (ld *load) readOwnValuesURLs(r *reading) {
	sources := argo.SourcesOf(r.body)
	found := false
	for _, source := range sources {
		files, _ := source.Fields.Get("helm", "valueFiles").([]any)
		for i, entry := range files {
			url, _ := entry.(string)
			if name := ld.ownFileAt(url, source.TargetRevision); name != "" {
				files[i] = "$" + thisRepoRef + "/" + name
				found = true
				r.remarks = append(r.remarks, name+" is named by its URL in this repo, and is read from the checkout")
			}
		}
	}
	if !found {
		return
	}
	var all []any
	for _, source := range sources {
		all = append(all, map[string]any(source.Fields))
	}
	spec := r.body.Map("spec")
	spec["sources"] = append(all, map[string]any{"repoURL": ld.repo.url(), "ref": thisRepoRef})
	delete(spec, "source")
	delete(spec, "sourceHydrator")
}

// ownFileAt returns the file of the checkout that a URL serves, or "". Another branch or a tag may hold other values.
func (ld *load) ownFileAt(url, appRevision string) string {
	parts := rawFileURL.FindStringSubmatch(url)
	if parts == nil {
		return ""
	}
	repo, branch, name := "https://"+parts[2], parts[3], path.Clean(parts[4])
	if parts[1] != "" {
		repo = "https://github.com/" + parts[1]
	}
	isCheckedOut := slices.Contains([]string{"main", "master", "HEAD", appRevision}, branch)
	if !isCheckedOut || !ld.repo.isLocal(repo) || !ld.tree.IsFile(name) {
		return ""
	}
	return name
}
