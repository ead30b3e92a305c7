package randomrepo

import (
	"maps"

	"github.com/syncmend/syncmend/internal/argo"
	"github.com/syncmend/syncmend/internal/kube"
)

type fields = kube.Fields

func manifest(apiVersion, kind, name string, rest fields) fields {
	object := fields{"apiVersion": apiVersion, "kind": kind, "metadata": fields{"name": name}}
	maps.Copy(object, rest)
	return object
}

func configMap(name string) fields {
	return manifest("v1", "ConfigMap", name, fields{"data": fields{"key": "value"}})
}

func secret(name string) fields {
	return manifest("v1", "Secret", name, fields{"data": fields{"key": "cGxhY2Vob2xkZXI="}})
}

// use is how a pod names something: by fields of its container, and by fields of its own.
type use struct{ container, pod fields }

func byEnvironment(kind, name string) use {
	key := map[string]string{"Secret": "secretRef", "ConfigMap": "configMapRef"}[kind]
	return use{container: fields{"envFrom": []any{fields{key: fields{"name": name}}}}}
}

func byVolume(source string, reference fields) use {
	return use{
		container: fields{"volumeMounts": []any{fields{"name": "input", "mountPath": "/input"}}},
		pod:       fields{"volumes": []any{fields{"name": "input", source: reference}}},
	}
}

// workload makes a Deployment, a StatefulSet, a DaemonSet or a Job.
func workload(kind, name string, uses use) fields {
	container := fields{"name": "main", "image": "registry.example.com/" + name + ":1"}
	maps.Copy(container, uses.container)
	pod := fields{"containers": []any{container}}
	maps.Copy(pod, uses.pod)
	if kind == "Job" {
		pod["restartPolicy"] = "Never"
		return manifest("batch/v1", kind, name, fields{"spec": fields{"template": fields{"spec": pod}}})
	}
	labels := fields{"app": name}
	return manifest("apps/v1", kind, name, fields{"spec": fields{
		"selector": fields{"matchLabels": labels},
		"template": fields{"metadata": fields{"labels": labels}, "spec": pod},
	}})
}

func service(name string) fields {
	return manifest("v1", "Service", name, fields{"spec": fields{
		"selector": fields{"app": name}, "ports": []any{fields{"port": 443}},
	}})
}

// customKind is a namespaced kind in a group of its own. Its name is in lower case.
type customKind string

func (k customKind) group() string  { return string(k) + ".example.com" }
func (k customKind) plural() string { return string(k) + "s" }
func (k customKind) kind() string   { return "Thing" }

func (k customKind) definition() fields {
	schema := fields{"openAPIV3Schema": fields{"type": "object", "x-kubernetes-preserve-unknown-fields": true}}
	return manifest("apiextensions.k8s.io/v1", "CustomResourceDefinition", k.plural()+"."+k.group(), fields{"spec": fields{
		"group": k.group(), "scope": "Namespaced", "names": fields{"kind": k.kind(), "plural": k.plural()},
		"versions": []any{fields{"name": "v1", "served": true, "storage": true, "schema": schema}},
	}})
}

func (k customKind) instance(name string) fields {
	return manifest(k.group()+"/v1", k.kind(), name, fields{"spec": fields{"size": 1}})
}

// webhook guards a resource of one namespace by a Service there.
func webhook(namespace, server, group, resource, policy string) fields {
	rule := fields{
		"operations": []any{"CREATE", "UPDATE"}, "apiGroups": []any{group}, "apiVersions": []any{"v1"},
		"resources": []any{resource},
	}
	const kind = "ValidatingWebhookConfiguration"
	return manifest("admissionregistration.k8s.io/v1", kind, namespace+"-"+server, fields{"webhooks": []any{fields{
		"name": server + ".example.com", "admissionReviewVersions": []any{"v1"}, "sideEffects": "None",
		"failurePolicy":     policy,
		"clientConfig":      fields{"service": fields{"namespace": namespace, "name": server}},
		"namespaceSelector": fields{"matchLabels": fields{"kubernetes.io/metadata.name": namespace}},
		"rules":             []any{rule},
	}}})
}

func ofArgoCD(kind, name string, spec fields) fields {
	object := manifest(argo.Group+"/v1alpha1", kind, name, fields{"spec": spec})
	object.Map("metadata")["namespace"] = "argocd"
	return object
}

func project(name string) fields {
	return ofArgoCD(argo.AppProjectKind, name, fields{
		"sourceRepos":              []any{"*"},
		"destinations":             []any{fields{"server": "*", "namespace": "*"}},
		"clusterResourceWhitelist": []any{fields{"group": "*", "kind": "*"}},
	})
}

// appSpec deploys a folder with automated sync. The policy adds to its syncPolicy.
func appSpec(folder, namespace, project string, policy fields) fields {
	return fields{
		"project":     project,
		"source":      fields{"repoURL": URL, "targetRevision": "main", "path": folder},
		"destination": fields{"server": argo.InClusterServer, "namespace": namespace},
		"syncPolicy":  kube.MergePatch(policy, fields{"automated": fields{"selfHeal": true}}),
	}
}

// applicationSet makes an app of each name. With stages, one for each name, it rolls them out in the stages a and b.
func applicationSet(name string, apps, stages []string, spec fields) fields {
	var elements []any
	metadata := fields{"name": "{{name}}"}
	set := fields{"template": fields{"metadata": metadata, "spec": spec}}
	for i, app := range apps {
		element := fields{"name": app}
		if stages != nil {
			element["stage"] = stages[i]
		}
		elements = append(elements, element)
	}
	set["generators"] = []any{fields{"list": fields{"elements": elements}}}
	if stages != nil {
		var steps []any
		for _, stage := range []string{"a", "b"} {
			steps = append(steps, fields{"matchExpressions": []any{
				fields{"key": "stage", "operator": "In", "values": []any{stage}},
			}})
		}
		// The steps start the syncs. With automated sync in the template too, Argo CD 3.4 rewrites the set without pause.
		delete(spec.Map("syncPolicy"), "automated")
		metadata["labels"] = fields{"stage": "{{stage}}"}
		set["strategy"] = fields{"type": "RollingSync", "rollingSync": fields{"steps": steps}}
	}
	return ofArgoCD(argo.ApplicationSetKind, name, set)
}
