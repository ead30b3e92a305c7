package cures

import (
	"encoding/json"
	"net/http"
	"testing"
	"time"

	meta "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/syncmend/syncmend/internal/dev/argotest"
	"github.com/syncmend/syncmend/internal/dev/testtool"
	"github.com/syncmend/syncmend/internal/kube"
	"github.com/syncmend/syncmend/internal/rehearse/kubeapi"
)

func hardRefresh(t *testing.T, c *argotest.Cluster) {
	for _, name := range appNames() {
		app := c.WaitFor(t, name, func(app kube.Fields) bool { return app.Get("status", "operationState") != nil })
		_, err := c.API.Annotate(kubeapi.Applications, app, kubeapi.RefreshAnnotation, "hard")
		testtool.Must(t, err)
	}
	for _, name := range appNames() {
		c.WaitFor(t, name, func(app kube.Fields) bool {
			return app.Get("metadata", "annotations", kubeapi.RefreshAnnotation) == nil
		})
	}
}

// liveField is one field of one object on the cluster.
type liveField struct {
	resource        kubeapi.Resource
	namespace, name string
	path            kube.Path
}

func (f liveField) read(t *testing.T, c *argotest.Cluster) any {
	object, err := c.API.Get(f.resource, f.namespace, f.name)
	testtool.Must(t, err)
	if object.At(f.path) == nil {
		t.Errorf("%s has no %s", f.name, f.path)
	}
	return object.At(f.path)
}

// setBy writes the field as a controller of this name would.
func (f liveField) setBy(manager string, value any, subresource ...string) func(*testing.T, *argotest.Cluster) {
	return func(t *testing.T, c *argotest.Cluster) {
		patch, _ := json.Marshal([]kube.Fields{{"op": "add", "path": f.path.Pointer(), "value": value}})
		_, err := c.API.Dynamic.Resource(f.resource).Namespace(f.namespace).
			Patch(t.Context(), f.name, types.JSONPatchType, patch, meta.PatchOptions{FieldManager: manager}, subresource...)
		testtool.Must(t, err)
	}
}

// withRespelling serves the path /respell of every webhook: it stores spec.keepFor as Go writes a duration.
func withRespelling(others func(host string) http.Handler) func(host string) http.Handler {
	return func(host string) http.Handler {
		handler := others(host)
		if handler == nil {
			return nil
		}
		mux := http.NewServeMux()
		mux.Handle("/", handler)
		mux.HandleFunc("/respell", respell)
		return mux
	}
}

func respell(w http.ResponseWriter, r *http.Request) {
	var review kube.Fields
	_ = json.NewDecoder(r.Body).Decode(&review)
	keepFor, _ := time.ParseDuration(review.String("request", "object", "spec", "keepFor"))
	patch, _ := json.Marshal([]kube.Fields{{"op": "add", "path": "/spec/keepFor", "value": keepFor.String()}})
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(kube.Fields{
		"apiVersion": review["apiVersion"], "kind": review["kind"],
		"response": kube.Fields{"uid": review.Get("request", "uid"), "allowed": true, "patchType": "JSONPatch", "patch": patch},
	})
}
