package appset

import (
	"context"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"sigs.k8s.io/yaml"

	"github.com/syncmend/syncmend/internal/kube"
	"github.com/syncmend/syncmend/internal/source"
)

// maxParameterBytes is the most that the files of one pattern may hold together.
const maxParameterBytes = 32 << 20

// query asks for the folders or the files that match one pattern of a git generator.
type query struct {
	RepoURL, Revision, Pattern string
	Folders                    bool
}

// listing answers a query.
type listing struct {
	Query query
	// Matches maps each path to its content, which a folder lacks.
	Matches map[string][]byte
	Local   bool
	Failure string
}

func (g *generator) gitRows(spec kube.Fields) ([]row, error) {
	items, folders := spec.List("directories"), true
	if len(items) == 0 {
		items, folders = spec.List("files"), false
	}
	included, excluded, local := map[string][]byte{}, map[string][]byte{}, false
	for _, item := range items {
		q := query{spec.String("repoURL"), spec.String("revision"), item.String("path"), folders}
		found, answered := g.listings[q]
		switch {
		case !answered:
			g.listings[q] = listing{}
			g.reply.Queries = append(g.reply.Queries, q)
		case found.Failure != "":
			return nil, problem{Reason: found.Failure}
		case item.Bool("exclude"):
			maps.Copy(excluded, found.Matches)
		default:
			maps.Copy(included, found.Matches)
			local = found.Local
		}
	}
	var rows []row
	for _, name := range slices.Sorted(maps.Keys(included)) {
		if _, skip := excluded[name]; skip {
			continue
		}
		if folders {
			rows = append(rows, row{Params: g.pathParams(name, "", spec.String("pathParamPrefix"))})
			continue
		}
		rows = append(rows, g.fileRows(name, included[name], spec.String("pathParamPrefix"), local)...)
	}
	return rows, nil
}

func (g *generator) fileRows(name string, content []byte, prefix string, local bool) []row {
	file := ""
	if local {
		file = name
	}
	objects := make([]kube.Fields, 1)
	if err := yaml.Unmarshal(content, &objects[0]); err != nil && yaml.Unmarshal(content, &objects) != nil {
		reason := fmt.Sprintf("the parameter file %s doesn't parse: %v", name, err)
		g.report(problem{Reason: reason, Broken: true, File: file}, true)
		return nil
	}
	rows := make([]row, len(objects))
	for i, object := range objects {
		rows[i] = row{Params: kube.Fields{}, File: file}
		maps.Copy(rows[i].Params, g.inDialect(object))
		maps.Copy(rows[i].Params, g.pathParams(path.Dir(name), path.Base(name), prefix))
	}
	return rows
}

func (g *generator) pathParams(dir, file, prefix string) kube.Fields {
	parts := map[string]any{"basename": path.Base(dir), "basenameNormalized": normalize(path.Base(dir))}
	if file != "" {
		parts["filename"] = file
		parts["filenameNormalized"] = normalize(file)
	}
	segments := strings.Split(dir, "/")
	if g.goTemplate {
		parts["path"] = dir
		parts["segments"] = segments
		if prefix != "" {
			return kube.Fields{prefix: map[string]any{"path": parts}}
		}
		return kube.Fields{"path": parts}
	}
	key := strings.TrimPrefix(prefix+".path", ".")
	params := flattened(kube.Fields{key: parts})
	params[key] = dir
	for i, segment := range segments {
		params[key+"["+strconv.Itoa(i)+"]"] = segment
	}
	return params
}

// list answers a query. A repo that a cluster's annotation names is taken for this one.
func (e *expansion) list(ctx context.Context, q query) listing {
	found := listing{Query: q, Matches: map[string][]byte{}}
	repoURL, revision := q.RepoURL, q.Revision
	if e.unknowns.in(repoURL) {
		repoURL = e.URL
	}
	if e.unknowns.in(revision) {
		revision = ""
	}
	tree, err := e.Open(ctx, repoURL, revision)
	if err != nil {
		found.Failure = "a git generator reads a repo that is out of reach: " + err.Error()
		return found
	}
	found.Local = tree == e.Tree
	names := Matching(tree, e.unknowns.withoutPrefix(q.Pattern), q.Folders)
	if e.NewGitFileGlobbing && !q.Folders {
		names = globbed(tree, e.unknowns.withoutPrefix(q.Pattern))
	}
	if len(names) == 0 && e.unknowns.in(q.RepoURL+q.Pattern) {
		found.Failure = "a git generator's repo or path comes from a cluster's labels or annotations, " +
			"which only a running Argo CD has"
	}
	size := 0
	for _, name := range names {
		var content []byte
		if !q.Folders {
			if content, err = tree.ReadFile(name); err != nil {
				return listing{Query: q, Failure: "can't read the parameter file " + err.Error()}
			}
		}
		if size += len(content); size > maxParameterBytes {
			failure := fmt.Sprintf("the parameter files pass the limit of %d MiB", maxParameterBytes>>20)
			return listing{Query: q, Failure: failure}
		}
		found.Matches[name] = content
	}
	return found
}

// Matching lists the folders or the files that a git generator's pattern selects.
func Matching(tree *source.Tree, pattern string, folders bool) []string {
	if !folders {
		pattern = strings.TrimPrefix(path.Clean(pattern), "/")
	}
	fixed := pattern[:strings.IndexAny(pattern+"*", `*?[\`)]
	files := tree.Files(path.Dir(fixed))
	if folders {
		return slices.DeleteFunc(foldersOf(files), func(dir string) bool {
			matches, _ := path.Match(pattern, dir)
			return !matches || strings.Contains("/"+dir, "/.")
		})
	}
	selects, err := pathspec(pattern)
	return slices.DeleteFunc(files, func(name string) bool { return err != nil || !selects.MatchString(name) })
}

// globbed lists the files that a pattern selects under the new globbing: a * stays in its folder, a ** stands for any
// number of folders, and braces hold alternatives.
func globbed(tree *source.Tree, pattern string) []string {
	pattern = strings.TrimPrefix(path.Clean(pattern), "/")
	base, _ := doublestar.SplitPattern(pattern)
	return slices.DeleteFunc(tree.Files(base), func(name string) bool {
		matches, _ := doublestar.Match(pattern, name)
		return !matches
	})
}

func foldersOf(files []string) []string {
	seen := map[string]bool{".": true}
	var folders []string
	for _, name := range files {
		for dir := path.Dir(name); !seen[dir]; dir = path.Dir(dir) {
			seen[dir] = true
			folders = append(folders, dir)
		}
	}
	slices.Sort(folders)
	return folders
}

// pathspec matches as `git ls-files` does, which is Argo CD's default: a * crosses folders.
func pathspec(pattern string) (*regexp.Regexp, error) {
	wildcards := strings.NewReplacer(`\*`, `.*`, `\?`, `.`, `\[!`, `[^`, `\[`, `[`, `\]`, `]`)
	expression := wildcards.Replace(regexp.QuoteMeta(pattern))
	if !strings.ContainsAny(pattern, "*?[") {
		expression += "(/.*)?"
	}
	return regexp.Compile("^" + expression + "$")
}
