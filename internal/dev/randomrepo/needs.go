package randomrepo

import (
	"strings"

	"github.com/syncmend/syncmend/internal/argo"
)

// consumer makes a workload of a random kind. A Job may be a hook, in Argo CD's words or in Helm's.
func (g *generator) consumer(name string, uses use) fields {
	kind := oneOf(g, "Deployment", "Deployment", "StatefulSet", "DaemonSet", "Job", "Job", "Job")
	object := workload(kind, name, uses)
	switch {
	case kind == "Job" && g.chance(75):
		g.makeHook(object)
	case kind == "DaemonSet" && g.chance(30):
		object.Map("spec")["updateStrategy"] = fields{"type": "OnDelete"}
	case g.chance(10):
		annotate(object, argo.IgnoreHealthAnnotation, "true")
	}
	return object
}

func (g *generator) makeHook(object fields) {
	if g.chance(30) {
		annotate(object, argo.HelmHookAnnotation, oneOf(g, "pre-install", "pre-install,pre-upgrade", "post-install"))
	} else {
		asHook(oneOf(g, "PreSync", "PreSync", "Sync", "PostSync"), object)
	}
	if object.String("kind") == "Job" && g.chance(30) {
		annotate(object, argo.DeletePolicyAnnotation, "HookSucceeded,BeforeHookCreation")
	}
}

// addInput adds a workload, and a Secret, a ConfigMap or a ServiceAccount that it names.
func (g *generator) addInput(name string) {
	var input fields
	var uses use
	switch oneOf(g, "Secret", "Secret", "ConfigMap", "ConfigMap", "ServiceAccount") {
	case "Secret":
		input = secret(name)
		uses = oneOf(g, byEnvironment("Secret", name), byVolume("secret", fields{"secretName": name}))
	case "ConfigMap":
		input = configMap(name)
		mounted := byVolume("configMap", fields{"name": name, "optional": g.chance(25)})
		uses = oneOf(g, byEnvironment("ConfigMap", name), mounted)
		g.maybeEnlarge(input)
	default:
		input = manifest("v1", "ServiceAccount", name, nil)
		uses = use{pod: fields{"serviceAccountName": name}}
	}
	if uses.pod["volumes"] != nil && g.chance(15) {
		uses.container = nil // nothing mounts the volume
	}
	if g.chance(15) {
		g.makeHook(input)
	}
	consumer, provider := g.pair()
	g.add(consumer, g.consumer(name, uses))
	g.add(provider, input)
}

// maybeEnlarge takes a ConfigMap past the limit of client-side apply.
func (g *generator) maybeEnlarge(object fields) {
	if g.chance(6) {
		object["data"] = fields{"key": strings.Repeat("<", 45000)}
	}
}

// addClaim adds a workload with its claim, and the claim's class.
func (g *generator) addClaim(name string) {
	class := g.Name + "-" + name
	consumer, provider := g.pair()
	g.add(provider, manifest("storage.k8s.io/v1", "StorageClass", class, fields{
		"provisioner": "example.com/disk", "volumeBindingMode": oneOf(g, "Immediate", "WaitForFirstConsumer"),
	}))
	claim := manifest("v1", "PersistentVolumeClaim", name, fields{"spec": fields{
		"accessModes": []any{"ReadWriteOnce"}, "storageClassName": class,
		"resources": fields{"requests": fields{"storage": "1Gi"}},
	}})
	g.add(consumer, claim, g.consumer(name, byVolume("persistentVolumeClaim", fields{"claimName": name})))
}

// addCustomResource adds a CRD and an object of its kind, and sometimes a webhook for it.
func (g *generator) addCustomResource(name string) {
	if g.hasCRD {
		g.addInput(name)
		return
	}
	g.hasCRD = true
	kind := customKind(g.Name + name)
	instance := kind.instance(name)
	if g.chance(30) {
		annotate(instance, argo.OptionsAnnotation, argo.SkipDryRun)
	}
	consumer, provider := g.pair()
	g.add(consumer, instance)
	g.add(provider, kind.definition())
	if g.chance(40) {
		guard := webhook(g.Name, name, kind.group(), kind.plural(), oneOf(g, "Fail", "Fail", "Fail", "Ignore"))
		g.add(provider, guard, service(name), workload("Deployment", name, use{}))
	}
}

// addScriptedSecret adds a workload, and in the same app a Job whose script creates its Secret.
func (g *generator) addScriptedSecret(name string) {
	command := []any{"sh", "-c", "kubectl create secret generic " + name + " --from-file=key"}
	job := workload("Job", "make-"+name, use{container: fields{"command": command}})
	if g.chance(70) {
		g.makeHook(job)
	}
	g.add(oneOf(g, g.apps...), job, g.consumer(name, byEnvironment("Secret", name)))
	g.Scripted["make-"+name] = name
}
