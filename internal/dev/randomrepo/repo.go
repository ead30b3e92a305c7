package randomrepo

import (
	"fmt"
	"maps"
	"strconv"
	"strings"
	"time"

	"sigs.k8s.io/yaml"

	"github.com/syncmend/syncmend/internal/argo"
	"github.com/syncmend/syncmend/internal/config"
	"github.com/syncmend/syncmend/internal/kube"
)

// URL is how the Applications name their repo.
const URL = "https://github.com/example/gitops.git"

// usualDelay outlasts the default retries, and is within the model's budget for a provider.
const usualDelay = 8 * time.Minute

// Repo is one generated repo, with the conditions of its boot.
type Repo struct {
	// Name starts the name of every app, namespace, API group and cluster-wide object.
	Name  string
	Files map[string]string
	// HealthCheck is Argo CD's health check for Applications, in the words of .syncmend.yaml.
	HealthCheck string
	// Delay is how long the slow app takes.
	Delay time.Duration
	// SlowPods is the start of the "namespace/name" of the Pods that take Delay to start, or "".
	SlowPods string
	// LateRoot is the Application that is applied Delay after the others, or "".
	LateRoot string
	// Scripted maps each Job whose script creates a Secret to that Secret. Both are in the namespace Name.
	Scripted map[string]string
}

// Settings are the data of argocd-cm that give Argo CD a health check for Applications.
func Settings(healthCheck string) map[string]string {
	const key = "resource.customizations.health.argoproj.io_Application"
	switch healthCheck {
	case config.CheckHealth:
		return map[string]string{key: `if obj.status and obj.status.health and obj.status.health.status then
  return {status = obj.status.health.status}
end
return {status = "Progressing"}`}
	case config.CheckSynced:
		return map[string]string{key: `local s = obj.status
if s and s.health and s.sync and s.health.status == "Healthy" and s.sync.status == "Synced" then
  return {status = "Healthy"}
end
return {status = "Progressing"}`}
	}
	return nil
}

// Renamed returns a copy that can share a cluster with the original.
func (r Repo) Renamed(name string) Repo {
	rename := strings.NewReplacer(r.Name, name).Replace
	files := map[string]string{}
	for path, text := range r.Files {
		files[rename(path)] = rename(text)
	}
	return Repo{
		Name: name, Files: files, HealthCheck: r.HealthCheck, Delay: r.Delay,
		SlowPods: rename(r.SlowPods), LateRoot: rename(r.LateRoot), Scripted: maps.Clone(r.Scripted),
	}
}

func newRepo(name, healthCheck, version string) Repo {
	r := Repo{
		Name: name, HealthCheck: healthCheck, Delay: usualDelay,
		Files: map[string]string{}, Scripted: map[string]string{},
	}
	r.Files[".syncmend.yaml"] = fmt.Sprintf(
		"argocd:\n  version: %q\n  applicationHealthCheck: %s\n  progressiveSyncs: true\n", version, healthCheck)
	return r
}

// write puts each object in a file of its own.
func (r Repo) write(folder string, objects ...kube.Fields) {
	for _, object := range objects {
		text, _ := yaml.Marshal(object) // It holds only maps, lists and scalars.
		name := strings.ToLower(object.String("kind")) + "-" + object.String("metadata", "name")
		r.Files[folder+"/"+name+".yaml"] = string(text)
	}
}

func annotate(object kube.Fields, key, value string) kube.Fields {
	metadata := object.Map("metadata")
	metadata["annotations"] = kube.MergePatch(metadata.Map("annotations"), kube.Fields{key: value})
	return object
}

func inWave(wave int, object kube.Fields) kube.Fields {
	if wave == 0 {
		return object
	}
	return annotate(object, argo.WaveAnnotation, strconv.Itoa(wave))
}

func asHook(phase string, object kube.Fields) kube.Fields {
	return annotate(object, argo.HookAnnotation, phase)
}
