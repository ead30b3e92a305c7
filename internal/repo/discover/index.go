package discover

import (
	"bytes"
	"context"
	"crypto/sha256"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/syncmend/syncmend/internal/argo"
	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/repo/appset"
	"github.com/syncmend/syncmend/internal/repo/argoconfig"
	"github.com/syncmend/syncmend/internal/repo/manifest"
	"github.com/syncmend/syncmend/internal/source"
	"github.com/syncmend/syncmend/internal/text"
)

const chartFile = "Chart.yaml"

// file is what a quick look at one file shows. It depends on the file's name and content alone.
type file struct {
	name string
	// mentionsApps is set when the text spells out an Application or an ApplicationSet, be it in a template or a patch.
	mentionsApps bool
	// definesApps is set when one is a document of its own, and not nested in another.
	definesApps bool
	// templatesApps is set for a file that another tool fills in, and that holds one as a document of its own.
	templatesApps bool
	// supports is set when it holds what is often applied by hand along with them.
	supports bool
	// hasProject is set when that is an AppProject.
	hasProject bool
	// appValues is set for values in the shape that the argocd-apps chart reads.
	appValues bool
	// objects parses a file that mentions apps or supports them.
	objects func() ([]*model.Object, error)

	kustomization *kustomization
	dependencies  []dependency
	declared      *argoconfig.Declaration
	// plugins holds each plugin that it defines by name, and commands what it applies, if it is a script.
	plugins  map[string]plugin
	commands []command
}

// fileKey has no content for a file on disk, which a Tree takes never to change.
type fileKey struct {
	dir, name string
	content   digest
}

// index holds the files that may matter, sorted by name.
type index struct {
	files  []*file
	byName map[string]*file
	// kustomizations and charts are keyed by folder.
	kustomizations map[string]*file
	charts         map[string]*file
}

func (l *Loader) scan(ctx context.Context, tree *source.Tree) (*index, error) {
	names := slices.DeleteFunc(tree.Files("."), func(name string) bool {
		isText := slices.Contains([]string{".yaml", ".yml", ".json"}, path.Ext(name))
		mayMatter := isText || isKustomization(name) || isTemplateFile(name) || isScript(name)
		return !mayMatter || strings.Contains("/"+name, "/node_modules/")
	})
	const batchSize = 64
	chunks := slices.Collect(slices.Chunk(names, batchSize))
	batches, err := mapParallel(ctx, chunks, func(_ context.Context, batch []string) ([]*file, error) {
		files := make([]*file, len(batch))
		for i, name := range batch {
			key := fileKey{dir: tree.Dir(), name: name}
			if edited, ok := tree.Overlay()[name]; ok {
				key.content = sha256.Sum256(edited)
			}
			files[i] = l.files.Value(key, func() *file { return inspect(tree, name) })
		}
		return files, nil
	})
	if err != nil {
		return nil, err
	}
	all := &index{
		files: slices.Concat(batches...), byName: map[string]*file{},
		kustomizations: map[string]*file{}, charts: map[string]*file{},
	}
	for _, f := range all.files {
		all.byName[f.name] = f
		if f.kustomization != nil {
			all.kustomizations[path.Dir(f.name)] = f
		}
		if path.Base(f.name) == chartFile {
			all.charts[path.Dir(f.name)] = f
		}
	}
	return all, nil
}

var (
	appValuesKey = regexp.MustCompile(`application(set)?s:`)
	appKind      = regexp.MustCompile(`kind:\s*["']?Application`)
)

// startsALine is many times faster than a pattern with an anchor, which is tried at every byte.
func startsALine(pattern *regexp.Regexp, text []byte) bool {
	return slices.ContainsFunc(pattern.FindAllIndex(text, -1), func(match []int) bool {
		start := match[0]
		return start == 0 || text[start-1] == '\n' || text[start-1] == '\r'
	})
}

func inspect(tree *source.Tree, name string) *file {
	f := &file{name: name}
	data, err := tree.ReadFile(name)
	if err != nil {
		return f // Whatever renders the file reports it.
	}
	text := text.Decode(data)
	if isScript(name) {
		f.commands = readCommands(name, text)
		return f
	}
	if isTemplateFile(name) {
		f.templatesApps = startsALine(appKind, text) && hasArgoKind(text, "Application", "ApplicationSet")
		f.commands = readEmbeddedApps(name, text)
		// Only a .tpl file can be a part of a chart.
		if path.Ext(name) != ".tpl" {
			return f
		}
	}
	f.declared = argoconfig.Read(name, text)
	f.plugins = readPlugins(name, text)
	switch {
	case isKustomization(name):
		f.kustomization = readKustomization(name, text)
		return f
	case path.Base(name) == chartFile:
		f.dependencies = readDependencies(name, text)
		return f
	}
	f.mentionsApps = hasArgoKind(text, "Application", "ApplicationSet")
	f.definesApps = f.mentionsApps && (path.Ext(name) == ".json" || startsALine(appKind, text))
	if isPlaybook := f.mentionsApps && !f.definesApps && bytes.Contains(text, []byte("k8s:")); isPlaybook {
		f.commands = readEmbeddedApps(name, text)
	}
	f.hasProject = hasArgoKind(text, "AppProject")
	f.supports = f.hasProject || hasKind(text, "Namespace") || bytes.Contains(text, []byte(appset.SecretTypeLabel))
	f.appValues = bytes.Contains(text, []byte("repoURL")) && bytes.Contains(text, []byte("destination:")) &&
		startsALine(appValuesKey, text)
	f.objects = sync.OnceValues(func() ([]*model.Object, error) {
		data, err := tree.ReadFile(name)
		if err != nil {
			return nil, err
		}
		return manifest.Parse(name, withSourceVariablesQuoted(data))
	})
	return f
}

var bareSourceVariable = regexp.MustCompile(`((?:repoURL|targetRevision): +)(\{\{[\w .|]*\}\})(\r?\n|$)`)

// withSourceVariablesQuoted makes YAML of a file that is none until a playbook has filled in its repo.
func withSourceVariablesQuoted(data []byte) []byte {
	if !bytes.Contains(data, []byte(": {{")) {
		return data
	}
	return bareSourceVariable.ReplaceAll(data, []byte(`$1"$2"$3`))
}

// isTemplateFile reports whether a file's name says that a tool such as Terraform, Ansible or envsubst fills it in.
func isTemplateFile(name string) bool {
	extensions := []string{".tpl", ".tmpl", ".tftpl", ".gotmpl", ".template", ".j2", ".jinja", ".jinja2", ".envsubst"}
	return slices.Contains(extensions, path.Ext(name))
}

// hasArgoKind passes over Argo CD's own CRDs, which name the kinds too and take long to parse.
func hasArgoKind(text []byte, kinds ...string) bool {
	has := func(text []byte) bool {
		return slices.ContainsFunc(kinds, func(kind string) bool { return hasKind(text, kind) })
	}
	return bytes.Contains(text, []byte(argo.Group)) && has(text) &&
		slices.ContainsFunc(manifest.Split(text), func(part manifest.Part) bool {
			return has(part.Text) && !bytes.Contains(part.Text, []byte("openAPIV3Schema"))
		})
}

// hasKind finds `kind: Name` in YAML or JSON. A regular expression would take most of a scan's time.
func hasKind(text []byte, kind string) bool {
	const padding = " \t\"'"
	for {
		before, after, found := bytes.Cut(text, []byte(kind))
		if !found {
			return false
		}
		key, isValue := bytes.CutSuffix(bytes.TrimRight(before, padding), []byte(":"))
		if isValue && bytes.HasSuffix(bytes.TrimRight(key, padding), []byte("kind")) &&
			(len(after) == 0 || strings.IndexByte(padding+"\r\n,}", after[0]) >= 0) {
			return true
		}
		text = after
	}
}

// chartOf returns the folder of the chart that has name among its templates, or "".
func (x *index) chartOf(name string) string {
	for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
		if path.Base(dir) == "templates" && x.charts[path.Dir(dir)] != nil {
			return path.Dir(dir)
		}
	}
	return ""
}

func isApplication(object *model.Object) bool { return object.Is(argo.Group, "Application") }

func isSet(object *model.Object) bool { return object.Is(argo.Group, "ApplicationSet") }

// appsAmong returns the Applications and ApplicationSets.
func appsAmong(objects []*model.Object) []*model.Object {
	var apps []*model.Object
	for _, object := range objects {
		if isAppOrSet(object) {
			apps = append(apps, object)
		}
	}
	return apps
}

func isAppOrSet(object *model.Object) bool { return isApplication(object) || isSet(object) }
