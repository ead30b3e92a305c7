package fake

import (
	"encoding/json"
	"net/http"
	"slices"

	"github.com/syncmend/syncmend/internal/kube"
	"github.com/syncmend/syncmend/internal/rehearse/kubeapi"
)

// Webhook returns the server behind a host that the API server calls, or nil while no Pod behind that Service is
// ready. A host that is no Service, and a Service that selects no Pods, are taken to be up. Every request is allowed.
func (f *Fakes) Webhook(host string) http.Handler {
	f.mu.Lock()
	f.used["webhooks"] = true
	f.mu.Unlock()
	for _, service := range f.api.List(kubeapi.Services) {
		if service.String("spec", "clusterIP") == host && !f.hasEndpoint(service) {
			return nil
		}
	}
	return http.HandlerFunc(allow)
}

func (f *Fakes) hasEndpoint(service kube.Fields) bool {
	selector := service.Map("spec", "selector")
	return len(selector) == 0 || slices.ContainsFunc(f.api.List(kubeapi.Pods), func(pod kube.Fields) bool {
		for key := range selector {
			if pod.String("metadata", "labels", key) != selector.String(key) {
				return false
			}
		}
		return kubeapi.Namespace(pod) == kubeapi.Namespace(service) && kubeapi.Holds(pod, "Ready")
	})
}

func (f *Fakes) clearCABundles() {
	if !f.config.ClearCABundles {
		return
	}
	for _, name := range []string{"validatingwebhookconfigurations", "mutatingwebhookconfigurations"} {
		resource := kubeapi.Resource{Group: "admissionregistration.k8s.io", Version: "v1", Resource: name}
		hasBundle := func(webhook kube.Fields) bool { return webhook.String("clientConfig", "caBundle") != "" }
		for _, configuration := range f.api.List(resource) {
			if !slices.ContainsFunc(configuration.List("webhooks"), hasBundle) {
				continue
			}
			var webhooks []any
			for _, webhook := range configuration.List("webhooks") {
				webhooks = append(webhooks, kube.MergePatch(webhook, kube.Fields{"clientConfig": kube.Fields{"caBundle": nil}}))
			}
			_, _ = f.api.Patch(resource, configuration, kube.Fields{"webhooks": webhooks})
		}
	}
}

// allow admits an object, or converts objects by changing their version and nothing else.
func allow(w http.ResponseWriter, r *http.Request) {
	var review kube.Fields
	if err := json.NewDecoder(r.Body).Decode(&review); err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	request := review.Map("request")
	response := kube.Fields{"uid": request["uid"], "allowed": true}
	if review.String("kind") == "ConversionReview" {
		for _, object := range request.List("objects") {
			object["apiVersion"] = request["desiredAPIVersion"]
		}
		response["convertedObjects"] = request["objects"]
		response["result"] = kube.Fields{"status": "Success"}
	}
	// A connection that stayed open would outlive the Pod.
	w.Header().Set("Connection", "close")
	w.Header().Set("Content-Type", "application/json")
	answer := kube.Fields{"apiVersion": review["apiVersion"], "kind": review["kind"], "response": response}
	_ = json.NewEncoder(w).Encode(answer)
}
