package kustomize

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/konfig"

	"github.com/syncmend/syncmend/internal/kube"
	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/repo/manifest"
	"github.com/syncmend/syncmend/internal/repo/render/job"
)

// expandPlugins keeps the built-in generators and transformers. Any other is a program, and none is run.
func (u *unit) expandPlugins() {
	k := &u.kustomization
	k.Generators = u.usablePlugins(k.Generators)
	k.Transformers = u.usablePlugins(k.Transformers)
	k.Validators = nil // they change nothing
}

func (u *unit) usablePlugins(entries []string) []string {
	var usable []string
	for _, entry := range entries {
		configs, err := u.pluginConfigs(entry)
		if err != nil {
			u.drop(entry, err)
		}
		for _, config := range configs {
			if name, err := u.expandPlugin(config, entry); err != nil {
				u.drop(entry, err)
			} else if name != "" {
				usable = append(usable, name)
			}
		}
	}
	return usable
}

// pluginConfigs reads an entry, which is YAML, a file, a URL, or a kustomization that yields the configurations.
func (u *unit) pluginConfigs(entry string) ([]*model.Object, error) {
	data, file := []byte(entry), u.files.Local(u.file)
	if !isInline(entry) {
		found, err := u.files.Find(path.Join(u.dir, entry))
		if err == nil && found.IsDir {
			return u.buildPluginConfigs(found.Path)
		}
		if _, isRemote := parseRemote(entry); err != nil && isRemote && !job.IsURL(entry) {
			return nil, &job.Unseen{Reason: "plugin configurations are not read from another git repo: " + entry}
		}
		if file, data, err = u.read(entry); err != nil {
			return nil, err
		}
	}
	parsed, err := manifest.ReadStream(file, data)
	return parsed.Objects, err
}

func (u *unit) buildPluginConfigs(dir string) ([]*model.Object, error) {
	configs, err := u.build.open(u, u.files, dir)
	if err != nil {
		return nil, err
	}
	configs.expand()
	built, err := u.build.run(configs)
	if err != nil {
		return nil, fmt.Errorf("the plugin configurations in %s don't build", dir)
	}
	collector := &build{inputs: u.build.inputs}
	collector.collect(configs, built)
	return collector.out.Objects, nil
}

// expandPlugin returns the name of a file for the library, or "" if the plugin's work has been done here.
func (u *unit) expandPlugin(config *model.Object, entry string) (string, error) {
	isBuiltin := config.Group == "" && config.Version == konfig.BuiltinPluginApiVersion
	switch {
	case strings.EqualFold(config.Kind, "ksops"):
		u.addEncrypted(config, entry)
		return "", nil
	case !isBuiltin:
		return "", &job.Unseen{Reason: fmt.Sprintf("the Kustomize plugin %s is a program, and none is run", config.Ref)}
	case config.Kind == "HelmChartInflationGenerator":
		return "", u.inflateGenerator(config, entry)
	case namesURL(map[string]any(config.Body), false):
		return "", &job.Unseen{Reason: fmt.Sprintf("%s reads a URL, which is not fetched for a plugin", config.Ref)}
	}
	return u.make(config.JSON), nil
}

var (
	fileFields = []string{"path", "paths", "files", "env", "envs", "targetfilepath"}
	urlSource  = regexp.MustCompile(`^([^=\n]*=)?(?i:https?):`)
)

// namesURL looks in each field from which a built-in plugin loads a file. Field names match as encoding/json matches
// them.
func namesURL(value any, inFileField bool) bool {
	switch v := value.(type) {
	case string:
		return inFileField && urlSource.MatchString(v)
	case []any:
		return slices.ContainsFunc(v, func(item any) bool { return namesURL(item, inFileField) })
	case map[string]any:
		for key, item := range v {
			isFileField := slices.ContainsFunc(fileFields, func(field string) bool { return strings.EqualFold(field, key) })
			if namesURL(item, isFileField) {
				return true
			}
		}
	}
	return false
}

// The annotations by which a generator plugin's objects ask for a hash suffix, or to be merged into a base's.
const (
	needsHashAnnotation = "kustomize.config.k8s.io/needs-hash"
	behaviorAnnotation  = "kustomize.config.k8s.io/behavior"
)

// addEncrypted adds what a KSOPS generator would yield. SOPS leaves keys in plain text, and usually all of the
// metadata.
func (u *unit) addEncrypted(config *model.Object, entry string) {
	for _, name := range config.Body.Strings("files") {
		local, data, err := u.readUnrestricted(name)
		var documents []manifest.Document
		if err == nil {
			documents, err = manifest.Documents(local, data)
		}
		if err != nil {
			u.drop(entry, err)
		}
		for _, document := range documents {
			origin := u.files.Origin(model.FromEncrypted, local, document.Line)
			u.addGenerated(kube.AsFields(document.Value), origin, entry)
		}
	}
	for _, secret := range config.Body.List("secretFrom") {
		body := kube.Fields{
			"apiVersion": "v1",
			"kind":       "Secret",
			"metadata":   secret["metadata"],
			"type":       cmp.Or(secret.String("type"), "Opaque"),
		}
		u.addGenerated(body, u.files.Origin(model.FromEncrypted, config.Origin.File, config.Origin.Line), entry)
	}
	const reason = "KSOPS files are not decrypted, so only their kinds, names and annotations are seen"
	u.drop(entry, &job.Unseen{Reason: reason})
}

func (u *unit) addGenerated(body kube.Fields, origin model.Origin, entry string) {
	metadata := body.Map("metadata")
	identity, _ := json.Marshal([]any{body["apiVersion"], body["kind"], metadata["name"], metadata["namespace"]})
	if bytes.Contains(identity, []byte("ENC[")) || body.String("kind") == "" || body.String("metadata", "name") == "" {
		u.drop(entry, &job.Unseen{Reason: "the kind or the name in " + cmp.Or(origin.File, "a SOPS file") + " is encrypted"})
		return
	}
	annotations := body.Map("metadata", "annotations")
	if behavior := annotations.String(behaviorAnnotation); behavior == "merge" || behavior == "replace" {
		return // It changes only the data of an object that is there already.
	}
	var internal map[string]string
	if fmt.Sprint(annotations[needsHashAnnotation]) == "true" {
		internal = map[string]string{konfig.ConfigAnnoDomain + "/needsHashSuffix": "enabled"}
	}
	delete(annotations, needsHashAnnotation)
	delete(annotations, behaviorAnnotation)
	delete(body, "sops")
	if object, err := manifest.FromFields(body, origin); err == nil {
		u.addObject(object, internal)
	}
}
