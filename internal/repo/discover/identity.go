package discover

import (
	"cmp"
	"maps"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/syncmend/syncmend/internal/kube"
	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/repo/appset"
	"github.com/syncmend/syncmend/internal/repo/remote"
	"github.com/syncmend/syncmend/internal/source"
	"github.com/syncmend/syncmend/internal/source/giturl"
	"github.com/syncmend/syncmend/internal/text/redact"
)

// unnamedRepo is the URL of the scanned repo when nothing gives it one.
const unnamedRepo = "https://this-repo.invalid/checkout"

// How many of its paths must exist here for another URL to be taken for this repo.
const (
	fewPaths  = 2
	somePaths = 3
	manyPaths = 10
)

// standIn matches a URL that is filled in on the way to the cluster, or that only the cluster can reach.
var standIn = regexp.MustCompile(`\$\{?\w|^<.*>$|^file:|` +
	`^\w+://([^/@]*@)?([\w-]+|[\w.-]+\.(svc|local|internal)|[\w-]+\.[\w-]+:\d+)(:\d+)?/`)

// identity decides which URLs name the scanned repo. It changes only between rounds of rendering.
type identity struct {
	tree *source.Tree
	// given is set when the user or the checkout names the repo.
	given bool
	names []string
	local map[string]bool
	// expected are keyed by normalised URL.
	expected map[string]*expectedPaths
	// inside is where the scanned folder lies in its repo, if it proves not to be the top.
	inside string
}

// expectedPaths is what the Applications expect to find at one URL.
type expectedPaths struct {
	spellings []string
	first     model.Location
	// exists says of each path whether this repo has it.
	exists   map[string]bool
	found    int
	inferred bool
}

func newIdentity(tree *source.Tree, opts Options) *identity {
	names := opts.RepoURLs
	if len(names) == 0 {
		names = remote.Remotes(tree.Dir())
	}
	id := &identity{tree: tree, given: len(names) > 0, local: map[string]bool{}, expected: map[string]*expectedPaths{}}
	for _, name := range slices.Concat(names, opts.Config.RepoAliases) {
		id.accept(name)
	}
	return id
}

func (id *identity) accept(url string) {
	if key := giturl.Normalize(url); key != "" && !id.local[key] {
		id.local[key] = true
		id.names = append(id.names, url)
	}
}

func (id *identity) isLocal(url string) bool {
	return url == unnamedRepo || id.local[giturl.Normalize(url)]
}

// key is equal for two identities that take the same URLs for this repo.
func (id *identity) key() string { return strings.Join(id.names, "\n") }

func (id *identity) url() string {
	if len(id.names) == 0 {
		return unnamedRepo
	}
	return withoutUser(id.names[0])
}

var userInURL = regexp.MustCompile(`^(https?://)[^/]*@`)

// withoutUser drops what in a checkout's remote is often a token.
func withoutUser(url string) string { return userInURL.ReplaceAllString(url, "$1") }

func (id *identity) urls() []string {
	var all []string
	for _, name := range id.names {
		spellings := []string{name}
		if c := id.expected[giturl.Normalize(name)]; c != nil {
			spellings = append(spellings, c.spellings...)
		}
		for _, url := range spellings {
			if url = withoutUser(url); !slices.Contains(all, url) {
				all = append(all, url)
			}
		}
	}
	return all
}

// learn weighs the paths that more Applications and ApplicationSets name.
func (id *identity) learn(objects []*model.Object) {
	for _, object := range objects {
		id.collect(object.Body.Map("spec"), locationOf(object))
	}
	keys := slices.Sorted(maps.Keys(id.expected))
	slices.SortStableFunc(keys, func(a, b string) int { return cmp.Compare(id.expected[b].found, id.expected[a].found) })
	for _, key := range keys {
		if c := id.expected[key]; !id.local[key] && id.seemsThisRepo(c) {
			c.inferred = true
			id.accept(c.spellings[0])
		}
	}
}

// seemsThisRepo asks little of the first URL of a repo that has no name yet, and much of any other.
func (id *identity) seemsThisRepo(c *expectedPaths) bool {
	if c.found == 0 {
		return false
	}
	if !id.given && !id.isUsed() {
		return 2*c.found >= len(c.exists)
	}
	if 5*c.found < 4*len(c.exists) {
		return false
	}
	shares := func(part func(string) string) bool {
		return slices.ContainsFunc(id.names, func(name string) bool {
			return part(giturl.Normalize(name)) == part(giturl.Normalize(c.spellings[0]))
		})
	}
	sameName, sameOwner := shares(path.Base), shares(path.Dir)
	// An upstream often has this repo's name, and a team's repo its layout. So once Applications use the known URL,
	// another needs more in its favour.
	switch used := id.isUsed(); {
	case standIn.MatchString(c.spellings[0]), (sameName || sameOwner) && !used:
		return true
	case !used:
		return c.found >= fewPaths
	case sameName:
		return c.found >= somePaths
	}
	return c.found >= manyPaths
}

func (id *identity) isUsed() bool {
	return slices.ContainsFunc(id.names, func(name string) bool { return id.expected[giturl.Normalize(name)] != nil })
}

// collect finds the sources and the git generators at any depth of a spec.
func (id *identity) collect(value any, at model.Location) {
	if items, ok := value.([]any); ok {
		for _, item := range items {
			id.collect(item, at)
		}
	}
	fields := kube.AsFields(value)
	if len(fields) == 0 {
		return
	}
	if url := fields.String("repoURL"); url != "" {
		id.collectSource(url, fields, at)
		return
	}
	id.collectValueFiles(fields.List("sources"), at)
	for _, key := range slices.Sorted(maps.Keys(fields)) {
		id.collect(fields[key], at)
	}
}

func (id *identity) collectSource(url string, s kube.Fields, at model.Location) {
	if dir := s.String("path"); dir != "" && s.String("chart") == "" {
		id.record(url, dir, at, id.tree.IsDir)
	}
	for _, kind := range []string{"directories", "files"} {
		for _, item := range s.List(kind) {
			if !item.Bool("exclude") {
				id.record(url, item.String("path"), at, func(pattern string) bool {
					return id.tree.IsDir(pattern) || len(appset.Matching(id.tree, pattern, kind == "directories")) > 0
				})
			}
		}
	}
}

func (id *identity) collectValueFiles(sources []kube.Fields, at model.Location) {
	for _, owner := range sources {
		for _, s := range sources {
			for _, file := range s.Strings("helm", "valueFiles") {
				name, owned := strings.CutPrefix(file, "$"+owner.String("ref")+"/")
				if owned && (id.tree.IsFile(name) || !s.Bool("helm", "ignoreMissingValueFiles")) {
					exists := func(name string) bool { return id.tree.IsFile(name) || id.tree.IsDir(name) }
					id.record(owner.String("repoURL"), name, at, exists)
				}
			}
		}
	}
}

func (id *identity) record(url, name string, at model.Location, exists func(string) bool) {
	if url == unnamedRepo || url == "" || strings.Contains(url, "{{") || strings.HasPrefix(url, "oci://") {
		return
	}
	key := giturl.Normalize(url)
	c := id.expected[key]
	if c == nil {
		c = &expectedPaths{first: at, exists: map[string]bool{}}
		id.expected[key] = c
	}
	if !slices.Contains(c.spellings, url) {
		c.spellings = append(c.spellings, url)
	}
	if fixed, _, templated := strings.Cut(name, "{{"); templated {
		if name = path.Dir(fixed); name == "." {
			return
		}
	}
	name = path.Clean(strings.TrimPrefix(name, "/"))
	if _, seen := c.exists[name]; seen || id.isAnywhere(name) {
		return
	}
	if c.exists[name] = exists(name); c.exists[name] {
		c.found++
		return
	}
	own := "/" + filepath.Base(id.tree.Dir()) + "/"
	if above, rest, under := strings.Cut("/"+name, own); under && id.inside == "" && exists(rest) {
		id.inside = strings.Trim(above+own, "/")
	}
}

// isAnywhere reports whether every repo has a path. It still names this one if nothing else does.
func (id *identity) isAnywhere(name string) bool {
	return (name == "." || name == "*") && (id.given || id.isUsed())
}

// seemsBelowTop is false for a repo of known URL whose Applications all read other repos.
func (id *identity) seemsBelowTop() bool {
	expectsPaths := false
	for key, c := range id.expected {
		if c.found > 0 {
			return false
		}
		mayBeThisRepo := !id.given || id.local[key]
		if mayBeThisRepo && len(c.exists) > 0 {
			expectsPaths = true
		}
	}
	return expectsPaths
}

func (id *identity) notes() []model.Note {
	var notes []model.Note
	if id.seemsBelowTop() {
		notes = append(notes, noteAt(model.Location{},
			"no path that an Application names exists here; "+
				"if this folder is part of their repo, scan the top of it, with --root %s",
			cmp.Or(id.inside, "for this folder")))
	}
	for i, name := range id.names {
		c := id.expected[giturl.Normalize(name)]
		if c == nil || !c.inferred {
			continue
		}
		remedy := "list it under repoAliases in .syncmend.yaml to confirm that"
		if i == 0 {
			remedy = "give --repo-url if that is wrong"
		}
		notes = append(notes, noteAt(c.first,
			"%s is taken to be this repo, which has %d of the %d paths that Applications read there; %s",
			redact.Text(withoutUser(name)), c.found, len(c.exists), remedy))
	}
	return notes
}
