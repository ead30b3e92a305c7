package argo

import (
	"strings"

	"github.com/syncmend/syncmend/internal/kube"
	"github.com/syncmend/syncmend/internal/text/escape"
)

// SyncCommand starts a sync of an app.
func SyncCommand(app string) string { return "argocd app sync " + escape.Shell(app) }

// DiffCommand prints how an app differs from Git.
func DiffCommand(app string) string { return "argocd app diff " + escape.Shell(app) }

// SyncResourcesCommand syncs only some objects of an app. Such a sync runs no hook.
func SyncResourcesCommand(app string, objects ...kube.Ref) string {
	words := []string{SyncCommand(app)}
	for _, ref := range objects {
		name := strings.TrimPrefix(ref.Namespace+"/"+ref.Name, "/")
		words = append(words, "--resource", escape.Shell(ref.Group+":"+ref.Kind+":"+name))
	}
	return strings.Join(words, " ")
}

// TerminateCommand ends an app's running operation.
func TerminateCommand(app string) string { return "argocd app terminate-op " + escape.Shell(app) }

// GetCommand prints an Application as JSON. Argo CD runs in any namespace, so an unknown one is searched for.
func GetCommand(app, namespace string) string {
	if namespace == "" {
		return "kubectl get applications --all-namespaces --field-selector " + escape.Shell("metadata.name="+app) + " -o json"
	}
	return "kubectl get application " + escape.Shell(app) + " -n " + escape.Shell(namespace) + " -o json"
}
