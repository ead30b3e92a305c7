package appset

import (
	"bytes"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/syncmend/syncmend/internal/kube"
	"github.com/syncmend/syncmend/internal/model"
)

// inference works out, from the files that exist, what a cluster's labels and annotations must say for an
// Application's sources to be found. It takes an answer only if there is no other.
type inference struct {
	*expansion
	app     *App
	cluster string
	// bound maps a stand-in to the value that it must have.
	bound map[string]string
}

func (e *expansion) infer(d draft, app *App) kube.Fields {
	in := inference{expansion: e, app: app, bound: map[string]string{}}
	if d.Cluster != nil {
		in.cluster = d.Cluster.Name
	}
	sources := sourcesOf(d.Body)
	for _, s := range sources {
		in.folder(s)
	}
	for i, s := range sources {
		in.valueFiles(i, s, sources)
	}
	for i, s := range sources {
		in.resolveRevision(i, s, len(sources) == 1)
	}
	body, _ := mapStrings(d.Body, func(text string) (string, error) { return in.withBound(text), nil })
	return kube.AsFields(body)
}

func (in *inference) withBound(text string) string {
	values, around := in.unknowns.split(text)
	var out strings.Builder
	for i, value := range values {
		if actual, ok := in.bound[value]; ok {
			value = actual
		}
		out.WriteString(around[i] + value)
	}
	return out.String() + around[len(values)]
}

func (in *inference) remark(format string, args ...any) {
	if remark := fmt.Sprintf(format, args...); !slices.Contains(in.app.Remarks, remark) {
		in.app.Remarks = append(in.app.Remarks, remark)
	}
}

func (in *inference) mayBeLocal(s kube.Fields) bool {
	return s.String("chart") == "" && (in.IsLocal(s.String("repoURL")) || in.unknowns.is(s.String("repoURL")))
}

func (in *inference) assumeLocal(s kube.Fields) {
	if repoURL := s.String("repoURL"); !in.IsLocal(repoURL) {
		in.bound[repoURL] = in.URL
		in.remark("a source's repoURL is not in the repo; taken to be this repo, which has its paths")
	}
}

func (in *inference) folder(s kube.Fields) {
	dir := in.withBound(s.String("path"))
	if dir == "" || !in.mayBeLocal(s) {
		return
	}
	if in.unknowns.in(dir) {
		fits := func(candidate string) bool { return in.couldBeSource(s, candidate, dir) }
		if dir = in.onlyMatch(dir, foldersOf(in.filesUnder(dir)), fits); dir == "" {
			return
		}
		s["path"] = dir
	}
	if in.Tree.IsDir(dir) {
		in.assumeLocal(s)
	}
}

// filesUnder lists the files under the known start of a path.
func (in *inference) filesUnder(written string) []string {
	_, around := in.unknowns.split(written)
	return in.Tree.Files(path.Dir(around[0]))
}

// couldBeSource reports whether a folder could be a source's.
// Where nothing of the path is known, only a chart that reads the source's inline values will do.
func (in *inference) couldBeSource(s kube.Fields, dir, written string) bool {
	if s.Map("helm") != nil && !in.Tree.IsFile(path.Join(dir, "Chart.yaml")) {
		return false
	}
	if _, around := in.unknowns.split(written); strings.Trim(strings.Join(around, ""), "/") != "" {
		return true
	}
	unread := slices.Collect(maps.Keys(s.Map("helm", "valuesObject")))
	given := len(unread)
	for _, file := range in.Tree.Files(path.Join(dir, "templates")) {
		text, _ := in.Tree.ReadFile(file)
		unread = slices.DeleteFunc(unread, func(key string) bool { return bytes.Contains(text, []byte(".Values."+key)) })
	}
	return given > 0 && 2*len(unread) <= given
}

// onlyMatch returns the one candidate that a path with stand-ins can mean, or "".
func (in *inference) onlyMatch(written string, candidates []string, fits func(string) bool) string {
	values, around := in.unknowns.split(path.Clean(written))
	expression := regexp.QuoteMeta(around[0])
	for i, after := range around[1:] {
		if i == 0 && around[0] == "" {
			expression += "(.*)" + regexp.QuoteMeta(after)
		} else {
			expression += "([^/]*)" + regexp.QuoteMeta(after)
		}
	}
	shape := regexp.MustCompile("^" + expression + "$")
	var found, named [][]string
	for _, candidate := range candidates {
		if !strings.HasSuffix("./"+candidate, around[len(values)]) {
			continue
		}
		parts := shape.FindStringSubmatch(candidate)
		if parts == nil && around[0] == "" && strings.HasPrefix(around[1], "/") {
			parts = shape.FindStringSubmatch("./" + candidate)
		}
		if parts != nil && fits(candidate) {
			found = append(found, parts)
			if slices.Contains(parts[1:], in.cluster) {
				named = append(named, parts)
			}
		}
	}
	if len(named) == 1 {
		found = named
	}
	if len(found) != 1 {
		return ""
	}
	// Two stand-ins side by side could share their text in any way, and the placeholder must keep its name in every app.
	if !slices.Contains(around[1:len(values)], "") {
		for i, value := range values {
			if value != PlaceholderCluster {
				in.bound[value] = found[0][i+1]
			}
		}
	}
	in.remark("the path %s is taken to be %s, the only one in the repo that fits", written, path.Clean(found[0][0]))
	return path.Clean(found[0][0])
}

func (in *inference) valueFiles(index int, s kube.Fields, sources []kube.Fields) {
	written := s.Strings("helm", "valueFiles")
	if len(written) == 0 {
		return
	}
	files := []any{}
	for _, file := range written {
		file = in.valueFile(in.withBound(file), s, sources)
		switch {
		case !in.unknowns.in(file):
			files = append(files, file)
		case s.Bool("helm", "ignoreMissingValueFiles"):
			in.remark("rendered without the optional values file %s, whose real name only a running Argo CD has", file)
		default:
			in.missing(index, "rendered without the values file %s, whose real name only a running Argo CD has", file)
		}
	}
	s.Map("helm")["valueFiles"] = files
}

func (in *inference) valueFile(file string, s kube.Fields, sources []kube.Fields) string {
	owner, prefix, name := s, "/", path.Join(s.String("path"), file)
	if ref, rest, _ := strings.Cut(file, "/"); ref == "" {
		name = rest
	} else if at := slices.IndexFunc(sources, func(o kube.Fields) bool { return "$"+o.String("ref") == ref }); at >= 0 {
		owner, prefix, name = sources[at], ref+"/", rest
	}
	if !in.mayBeLocal(owner) {
		return file
	}
	if in.unknowns.in(name) {
		if name = in.onlyMatch(name, in.filesUnder(name), in.Tree.IsFile); name == "" {
			return file
		}
		file = prefix + name
	}
	if in.Tree.IsFile(name) {
		in.assumeLocal(owner)
	}
	return file
}

func (in *inference) missing(source int, format string, args ...any) {
	gap := model.Gap{Reason: fmt.Sprintf(format, args...), Location: in.location(), Source: source}
	in.app.Gaps = append(in.app.Gaps, gap)
}

// resolveRevision decides a source's revision, or gives up on it.
func (in *inference) resolveRevision(index int, s kube.Fields, alone bool) {
	if s.String("path") == "" && s.String("chart") == "" && in.mayBeLocal(s) {
		in.assumeLocal(s)
	}
	repoURL := in.withBound(s.String("repoURL"))
	where := strings.TrimSpace(in.withBound(repoURL + " " + s.String("path") + s.String("chart")))
	if in.unknowns.in(where) {
		// The other sources can still be rendered, unless that would mean fetching from a made-up address.
		in.app.Unseen = in.app.Unseen || !in.IsLocal(repoURL) || alone
		in.missing(index, "the source %s depends on what only a running Argo CD knows; "+
			"list the clusters in .syncmend.yaml", where)
		return
	}
	revision := s.String("targetRevision")
	if !in.unknowns.in(in.withBound(revision)) {
		return
	}
	newest := "HEAD"
	if s.String("chart") != "" {
		newest = "*"
	} else if in.unknowns.is(revision) {
		in.bound[revision] = newest
	}
	s["targetRevision"] = newest
	in.remark("a source's revision is not in the repo; taken to be the newest")
}
