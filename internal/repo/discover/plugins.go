package discover

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/syncmend/syncmend/internal/argo"
	"github.com/syncmend/syncmend/internal/kube"
	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/repo/manifest"
)

// plugin is the definition of a config management plugin.
type plugin struct {
	command string
	// discovers is the glob of the files for which Argo CD picks it by itself.
	discovers string
}

// readPlugins finds each config management plugin that a file defines, by the plugin's name. A
// definition may stand by itself, in a ConfigMap, or in the values of Argo CD's chart.
func readPlugins(name string, text []byte) map[string]plugin {
	mentions := func(word string) bool { return bytes.Contains(text, []byte(word)) }
	if !mentions("generate:") || !slices.ContainsFunc([]string{"onfigManagementPlugin", "cmp:"}, mentions) {
		return nil
	}
	plugins := map[string]plugin{}
	var search func(key string, value any)
	searchText := func(key string, text []byte) {
		documents, _ := manifest.Documents(name, text) // What doesn't parse defines nothing.
		for _, document := range documents {
			if _, isText := document.Value.(string); !isText {
				search(key, document.Value)
			}
		}
	}
	search = func(key string, value any) {
		fields := kube.AsFields(value)
		if fields.Get("spec", "generate", "command") != nil || fields.Get("generate", "command") != nil {
			addPlugin(plugins, key, fields)
			return
		}
		for _, inner := range slices.Sorted(maps.Keys(fields)) {
			search(inner, fields[inner])
		}
		switch value := value.(type) {
		case []any:
			for _, item := range value {
				search(key, item)
			}
		case string:
			if strings.Contains(value, "generate:") {
				searchText(key, []byte(value))
			}
		}
	}
	searchText("", text)
	return plugins
}

func addPlugin(plugins map[string]plugin, key string, definition kube.Fields) {
	spec := definition
	if definition.Map("spec") != nil {
		spec = definition.Map("spec")
	}
	name := cmp.Or(definition.String("metadata", "name"), definition.String("name"), key)
	command := strings.Join(slices.Concat(spec.Strings("generate", "command"), spec.Strings("generate", "args")), " ")
	plugins[name] = plugin{command, cmp.Or(spec.String("discover", "fileName"), spec.String("discover", "find", "glob"))}
	if version := spec.String("version"); version != "" {
		plugins[name+"-"+version] = plugins[name] // an Application must name such a plugin with its version
	}
}

var (
	runsKustomize = regexp.MustCompile(`\b(kustomize\s+build|kubectl\s+kustomize)\b`)
	runsHelm      = regexp.MustCompile(`\bhelm\s+template\b`)
	builtDir      = regexp.MustCompile(`(?:kustomize\s+build|kubectl\s+kustomize)\s+(?:--[\w=-]+\s+)*([\w.][\w./-]*)`)
	setFlag       = regexp.MustCompile(`--set(-string)?[= ]\s*["']?([\w.,=:/-]+)["']?(?:\s|$)`)
	valuesFlag    = regexp.MustCompile(`(?:^|\s)(?:-f|--values)[= ]\s*["']?([\w./-]+)["']?`)
)

// unwrapPlugins renders with Kustomize or Helm a source whose plugin only wraps that tool. No plugin is ever run, so
// whatever else it does is a gap.
func (ld *load) unwrapPlugins(r *reading, at model.Location) {
	for i, source := range argo.SourcesOf(r.body) {
		options, dir := source.Fields.Map("plugin"), path.Clean(source.Path)
		if options == nil || !ld.repo.isLocal(source.RepoURL) {
			continue
		}
		name := cmp.Or(options.String("name"), ld.pluginDiscovering(dir))
		command, why := ld.pluginCommand(name)
		if inner := path.Join(dir, firstGroup(builtDir, command)); ld.index.kustomizations[inner] != nil {
			dir = inner
		}
		var tool string
		switch wrapsKustomize, wrapsHelm := runsKustomize.MatchString(command), runsHelm.MatchString(command); {
		case wrapsKustomize && !wrapsHelm && ld.index.kustomizations[dir] != nil:
			tool = "Kustomize"
			source.Fields["path"] = dir
		case wrapsHelm && !wrapsKustomize && ld.index.charts[dir] != nil:
			tool = "Helm"
			source.Fields["helm"] = ld.helmSettings(command, options, dir)
		default:
			continue
		}
		delete(source.Fields, "plugin")
		r.isGuess = true
		r.gaps = append(r.gaps, model.Gap{Location: at, Source: i, Unprocessed: true, Reason: fmt.Sprintf(
			"the plugin %s is not run; %s, so the folder is rendered with %s, without what else the plugin does",
			name, why+" "+tool, tool)})
	}
}

// pluginDiscovering names the plugin that Argo CD picks for a folder, or gives "".
func (ld *load) pluginDiscovering(dir string) string {
	for _, f := range ld.index.files {
		for _, name := range slices.Sorted(maps.Keys(f.plugins)) {
			isDiscovered := func(file string) bool {
				matches, _ := path.Match(path.Base(f.plugins[name].discovers), path.Base(file)) // a bad glob finds nothing
				return matches && path.Dir(file) == dir
			}
			if slices.ContainsFunc(ld.tree.Files(dir), isDiscovered) {
				return name
			}
		}
	}
	return ""
}

// pluginCommand returns what a plugin runs, and how that is known.
func (ld *load) pluginCommand(name string) (command, why string) {
	for _, f := range ld.index.files {
		if defined, ok := f.plugins[name]; ok && name != "" {
			return defined.command, "it runs"
		}
	}
	const byName = "the repo doesn't define it, and its name suggests"
	switch words := nameWord.FindAllString(strings.ToLower(name), -1); {
	case slices.Contains(words, "kustomize"):
		return "kustomize build", byName
	case slices.Contains(words, "helm"):
		return "helm template --include-crds", byName
	}
	return "", ""
}

// helmSettings gathers the values that a plugin's command, or the Application's variables for it, hand to Helm.
func (ld *load) helmSettings(command string, options kube.Fields, dir string) map[string]any {
	settings := map[string]any{"skipCrds": !strings.Contains(command, "--include-crds")}
	arguments := command
	for _, variable := range options.List("env") {
		if value := variable.String("value"); strings.EqualFold(variable.String("name"), "HELM_VALUES") {
			settings["values"] = value
		} else {
			arguments += " " + value
		}
	}
	var files []any
	for _, flag := range valuesFlag.FindAllStringSubmatch(arguments, -1) {
		if ld.tree.IsFile(path.Join(dir, flag[1])) {
			files = append(files, flag[1])
		}
	}
	settings["valueFiles"] = files
	var parameters []any
	for _, flag := range setFlag.FindAllStringSubmatch(arguments, -1) {
		for pair := range strings.SplitSeq(flag[2], ",") {
			name, value, _ := strings.Cut(pair, "=")
			parameters = append(parameters, map[string]any{"name": name, "value": value, "forceString": flag[1] != ""})
		}
	}
	settings["parameters"] = parameters
	return settings
}
