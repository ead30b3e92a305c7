package argoconfig

import (
	"bytes"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"sigs.k8s.io/yaml"

	"github.com/syncmend/syncmend/internal/argo"
	"github.com/syncmend/syncmend/internal/kube"
	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/repo/manifest"
)

// The settings that we read.
const (
	customizationsKey = "resource.customizations"
	healthPrefix      = customizationsKey + ".health."
	openLibsPrefix    = customizationsKey + ".useOpenLibs."
	buildOptionsKey   = "kustomize.buildOptions"
	globalProjectsKey = "globalProjects"
	progressiveKey    = "applicationsetcontroller.enable.progressive.syncs"
	globbingKey       = "applicationsetcontroller.enable.new.git.file.globbing"
	exclusionsKey     = "resource.exclusions"
	inclusionsKey     = "resource.inclusions"

	settingsMap   = "argocd-cm"
	parametersMap = "argocd-cmd-params-cm"
	chartName     = "argo-cd"
)

// maxEmbedding is how deep YAML inside YAML strings is followed.
const maxEmbedding = 3

var (
	progressiveFlag     = regexp.MustCompile(`^--enable-progressive-(?:syncs|rollouts)(?:=(\w+))?$`)
	progressiveVariable = regexp.MustCompile(`^ARGOCD_APPLICATIONSET_CONTROLLER_ENABLE_PROGRESSIVE_(SYNCS|ROLLOUTS)$`)
	globbingFlag        = regexp.MustCompile(`^--enable-new-git-file-globbing(?:=(\w+))?$`)
	componentName       = regexp.MustCompile(`argo-?cd.*(server|application-controller|applicationset-controller)$`)
)

// Declaration is what one file or object says about Argo CD.
type Declaration struct {
	Location model.Location
	// settings holds the keys of argocd-cm and argocd-cmd-params-cm that we read.
	settings map[string]string
	// included maps a setting to the file that a configMapGenerator takes it from.
	included map[string]string
	// configures is set for a place where settings are kept, even if none of ours is there.
	configures bool
	// patches is set for the ConfigMaps themselves, whole or in part.
	patches bool
	// parametersOnly is set for argocd-cmd-params-cm alone.
	parametersOnly bool
	// image is the version by an image tag, which outranks that of the chart or URL.
	image, release argo.Version
}

func newDeclaration(at model.Location) *Declaration {
	return &Declaration{Location: at, settings: map[string]string{}, included: map[string]string{}}
}

// Read returns what a file says about Argo CD, whether or not anything deploys it, or nil.
func Read(file string, data []byte) *Declaration {
	marks := []string{
		settingsMap, parametersMap, chartName, "argoproj/argocd", "kind: ArgoCD",
		buildOptionsKey, customizationsKey, "progressive", "PROGRESSIVE", globalProjectsKey,
		exclusionsKey, inclusionsKey, "globbing", "GLOBBING", argo.CompareOptionsKey, argo.ServerSideDiffKey,
	}
	mentions := func(text []byte) bool {
		return slices.ContainsFunc(marks, func(mark string) bool { return bytes.Contains(text, []byte(mark)) })
	}
	if !mentions(data) {
		return nil
	}
	declared := newDeclaration(model.Location{File: file})
	for _, part := range manifest.Split(data) {
		if !mentions(part.Text) || bytes.Contains(part.Text, []byte("kind: CustomResourceDefinition")) {
			continue
		}
		documents, _ := manifest.Documents(file, part.Text) // A template is no YAML, and is read once rendered.
		for _, document := range documents {
			declared.walk(document.Value, 0)
			if declared.configures && declared.Location.Line == 0 {
				declared.Location.Line = part.FirstLine()
			}
		}
	}
	if !declared.configures && !declared.version().Known() {
		return nil
	}
	return declared
}

func (c *Declaration) version() argo.Version {
	if c.image.Known() {
		return c.image
	}
	return c.release
}

func (c *Declaration) set(key string, value any) {
	plainKeys := []string{
		buildOptionsKey, progressiveKey, globbingKey, exclusionsKey, inclusionsKey, globalProjectsKey,
		argo.CompareOptionsKey, argo.ServerSideDiffKey,
	}
	isRead := slices.Contains(plainKeys, key) || strings.HasPrefix(key, customizationsKey)
	if value == nil || !isRead {
		return
	}
	c.configures = true
	c.settings[key] = fmt.Sprint(value)
	if _, isList := value.([]any); isList || kube.AsFields(value) != nil {
		text, _ := yaml.Marshal(value) // It was decoded from YAML.
		c.settings[key] = string(text)
	}
}

// walk looks everywhere, because the same keys sit in a ConfigMap, a patch, a chart's values and other tools' files.
func (c *Declaration) walk(value any, embedding int) {
	switch v := value.(type) {
	case string:
		c.readText(v)
	case []any:
		for _, item := range v {
			c.walk(item, embedding)
		}
	case map[string]any:
		c.walk(kube.Fields(v), embedding)
	case kube.Fields:
		c.readShape(v)
		for _, key := range slices.Sorted(maps.Keys(v)) {
			c.set(key, v[key])
			c.walk(v[key], embedding)
			if embedding < maxEmbedding && slices.Contains([]string{"values", "valuesContent", "patch"}, key) {
				documents, _ := manifest.Documents("", []byte(v.String(key)))
				for _, document := range documents {
					c.walk(document.Value, embedding+1)
				}
			}
		}
	}
}

func (c *Declaration) readText(text string) {
	if flag := progressiveFlag.FindStringSubmatch(text); flag != nil {
		c.set(progressiveKey, flag[1] == "" || flag[1] == "true")
	}
	if flag := globbingFlag.FindStringSubmatch(text); flag != nil {
		c.set(globbingKey, flag[1] == "" || flag[1] == "true")
	}
	if version := installVersion(text); version.Known() {
		c.release = version
	}
}

// readShape recognises the maps that say something by more than one key.
func (c *Declaration) readShape(f kube.Fields) {
	name := f.String("name")
	switch {
	case f.String("kind") == "ArgoCD" && strings.HasPrefix(f.String("apiVersion"), argo.Group):
		c.readOperator(f.Map("spec"))
	case f.String("kind") == "ConfigMap" && isOurMap(f.String("metadata", "name")):
		c.parametersOnly = f.String("metadata", "name") == parametersMap && (c.parametersOnly || !c.configures)
		c.configures = true
		c.patches = true
	case componentName.MatchString(f.String("metadata", "name")):
		for _, container := range f.List("spec", "template", "spec", "containers") {
			c.readImage(container.String("image"))
		}
	case isOurMap(name) && (f["literals"] != nil || f["files"] != nil):
		c.readGenerator(f)
	case progressiveVariable.MatchString(name):
		c.set(progressiveKey, f["value"])
	case name == "ARGOCD_APPLICATIONSET_CONTROLLER_ENABLE_NEW_GIT_FILE_GLOBBING":
		c.set(globbingKey, f["value"])
	case f.String("op") == "add" || f.String("op") == "replace":
		c.patches = true
		c.set(strings.TrimPrefix(f.String("path"), "/data/"), f["value"])
	case f["newTag"] != nil:
		c.readImage(name + ":" + fmt.Sprint(f["newTag"]))
	case name == chartName || path.Base(f.String("chart")) == chartName:
		if version := chartVersion(f.String("version") + f.String("targetRevision")); version.Known() {
			c.release = version
		}
	case isInstall(f.String("repoURL"), f.String("path")):
		c.release = versionIn(f.String("targetRevision"))
	case isChartValues(f):
		c.readChartValues(f)
	case name != "" && f["value"] != nil:
		c.readParameter(name, f["value"])
	}
}

// isChartValues recognises the values of the argo-cd chart. Its older versions kept argocd-cm under server.config.
func isChartValues(f kube.Fields) bool {
	isOlderLayout := f.Map("server", "config") != nil && f["repoServer"] != nil
	return f.Map("configs", "cm") != nil || f.Map("configs", "params") != nil || isOlderLayout
}

func isOurMap(name string) bool { return name == settingsMap || name == parametersMap }

func (c *Declaration) readImage(image string) {
	if version := imageVersion(image); version.Known() {
		c.image = version
	}
}

func (c *Declaration) readChartValues(values kube.Fields) {
	c.configures = true
	if version := versionIn(values.String("global", "image", "tag")); version.Known() {
		c.image = version
	}
}

// readParameter reads a Helm parameter such as configs.cm.kustomize\.buildOptions.
func (c *Declaration) readParameter(name string, value any) {
	for _, prefix := range []string{"configs.cm.", "configs.params."} {
		if _, key, ok := strings.Cut(name, prefix); ok {
			c.set(strings.ReplaceAll(key, `\.`, "."), value)
		}
	}
}

func (c *Declaration) readGenerator(generator kube.Fields) {
	c.configures = true
	c.patches = true
	for _, literal := range generator.Strings("literals") {
		key, value, _ := strings.Cut(literal, "=")
		c.set(key, strings.Trim(value, `"'`))
	}
	for _, entry := range generator.Strings("files") {
		key, file, named := strings.Cut(entry, "=")
		if !named {
			key, file = path.Base(entry), entry
		}
		c.included[key] = path.Join(path.Dir(c.Location.File), file)
	}
}

func (c *Declaration) readOperator(spec kube.Fields) {
	c.configures = true
	c.set(customizationsKey, spec["resourceCustomizations"])
	c.set(buildOptionsKey, spec["kustomizeBuildOptions"])
	c.set(exclusionsKey, spec["resourceExclusions"])
	c.set(inclusionsKey, spec["resourceInclusions"])
	for _, check := range spec.List("resourceHealthChecks") {
		c.set(healthPrefix+strings.TrimPrefix(check.String("group")+"_"+check.String("kind"), "_"), check["check"])
	}
	if version := versionIn(spec.String("version")); version.Known() {
		c.image = version
	}
}
