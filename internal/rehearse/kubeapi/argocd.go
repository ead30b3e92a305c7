package kubeapi

import (
	"github.com/syncmend/syncmend/internal/argo"
	"github.com/syncmend/syncmend/internal/kube"
)

// Argo CD removes these annotations once it has looked at the object again.
const (
	RefreshAnnotation    = "argocd.argoproj.io/refresh"
	SetRefreshAnnotation = "argocd.argoproj.io/application-set-refresh"
)

// LongAgo is a timestamp after which every wait and deadline has passed.
const LongAgo = "2000-01-01T00:00:00Z"

// Sync starts an operation, as argocd app sync does. A nil retry stands for the app's own.
func (c *Client) Sync(app, retry kube.Fields) error {
	policy := app.Map("spec", "syncPolicy")
	operation := kube.Fields{
		"initiatedBy": kube.Fields{"username": "admin"},
		"sync":        kube.Fields{"syncOptions": policy.Get("syncOptions")},
		"retry":       policy.Get("retry"),
	}
	if retry != nil {
		operation["retry"] = retry
	}
	_, err := c.Patch(Applications, app, kube.Fields{"operation": operation, "status": operationState(nil)})
	return err
}

// Terminate ends a running operation, as argocd app terminate-op does.
func (c *Client) Terminate(app kube.Fields) error {
	_, err := c.Patch(Applications, app, kube.Fields{"status": operationState(kube.Fields{"phase": argo.Terminating})})
	return err
}

// WaitsToRetry reports whether an app's operation has failed, and will be tried again.
func WaitsToRetry(app kube.Fields) bool {
	state := app.Map("status", "operationState")
	return state.String("phase") == string(argo.Running) && state.String("finishedAt") != ""
}

// RetryNow ends the wait before an app's next retry, if the app is still as it was read.
func (c *Client) RetryNow(app kube.Fields) error {
	patch := kube.Fields{"metadata": sameVersion(app), "status": operationState(kube.Fields{"finishedAt": LongAgo})}
	_, err := c.Patch(Applications, app, patch)
	return err
}

func operationState(state any) kube.Fields { return kube.Fields{"operationState": state} }
