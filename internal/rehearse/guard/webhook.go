package guard

import (
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"github.com/syncmend/syncmend/internal/kube"
	"github.com/syncmend/syncmend/internal/rehearse/cluster"
	"github.com/syncmend/syncmend/internal/rehearse/kubeapi"
)

const host = "guard.rehearsal.invalid"

// configuration takes its name, which is random so that no manifest can replace it, and the host.
const configuration = `
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata: {name: guard-%[1]s}
webhooks:
  - &webhook
    name: argocd.%[2]s
    clientConfig: {url: "https://%[2]s/"}
    admissionReviewVersions: [v1]
    sideEffects: None
    failurePolicy: Fail
    timeoutSeconds: 30
    rules:
      - &rule
        operations: [CREATE, UPDATE]
        apiVersions: ["*"]
        apiGroups: [argoproj.io, apiregistration.k8s.io]
        resources: [applications, applicationsets, appprojects, apiservices]
  - <<: *webhook
    name: secrets.%[2]s
    rules: [{<<: *rule, apiGroups: [""], resources: [secrets]}]
    objectSelector: {matchExpressions: [{key: argocd.argoproj.io/secret-type, operator: Exists}]}
  - <<: *webhook
    name: settings.%[2]s
    rules: [{<<: *rule, apiGroups: [""], resources: [configmaps]}]
    matchConditions: [{name: settings, expression: "object.metadata.name == 'argocd-cm'"}]
  - <<: *webhook
    name: conversion.%[2]s
    rules: [{<<: *rule, apiGroups: [apiextensions.k8s.io], resources: [customresourcedefinitions]}]
    matchConditions: [{name: converts, expression: "has(object.spec.conversion.webhook)"}]
`

// Install returns once the guard is in force. Calls to any other webhook go to others.
func Install(on *cluster.Cluster, rules *Rules, others cluster.Router) error {
	on.RouteWebhooks(func(called string) http.Handler {
		if called == host {
			return http.HandlerFunc(rules.review)
		}
		return others(called)
	})
	var object kube.Fields
	if err := yaml.Unmarshal(fmt.Appendf(nil, configuration, strings.ToLower(rand.Text()), host), &object); err != nil {
		return err
	}
	if err := on.API.Create(object); err != nil {
		return fmt.Errorf("install the guard: %w", err)
	}
	return on.Await("the guard", func() error {
		probe := &unstructured.Unstructured{Object: map[string]any{"apiVersion": "v1", "kind": "Secret"}}
		probe.SetName("probe")
		probe.SetLabels(map[string]string{secretTypeLabel: "cluster"})
		secrets := on.API.Dynamic.Resource(kubeapi.Secrets).Namespace(on.Namespace)
		admitted, err := secrets.Create(on.Context(), probe, metav1.CreateOptions{DryRun: []string{metav1.DryRunAll}})
		if err == nil && admitted.GetLabels()[secretTypeLabel] != noSecretType {
			return errors.New("the API server doesn't call it")
		}
		return err
	})
}

func (r *Rules) review(w http.ResponseWriter, request *http.Request) {
	var review kube.Fields
	decoder := json.NewDecoder(request.Body)
	decoder.UseNumber()
	if err := decoder.Decode(&review); err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	object := review.Map("request", "object")
	r.Rewrite(object)
	patch := []any{kube.Fields{"op": "replace", "path": "/metadata", "value": object["metadata"]}}
	for _, field := range []string{"spec", "operation", "data"} {
		if object[field] != nil {
			patch = append(patch, kube.Fields{"op": "add", "path": "/" + field, "value": object[field]})
		}
	}
	encoded, err := json.Marshal(patch)
	if err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}
	response := kube.Fields{
		"uid": review.Get("request", "uid"), "allowed": true, "patchType": "JSONPatch", "patch": encoded,
	}
	w.Header().Set("Content-Type", "application/json")
	answer := kube.Fields{"apiVersion": review["apiVersion"], "kind": review["kind"], "response": response}
	_ = json.NewEncoder(w).Encode(answer)
}
