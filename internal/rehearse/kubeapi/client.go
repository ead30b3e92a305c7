package kubeapi

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"sync"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"

	"github.com/syncmend/syncmend/internal/kube"
)

// Client talks to one API server until the context that it was made with ends.
type Client struct {
	Dynamic   dynamic.Interface
	Discovery *discovery.DiscoveryClient

	ctx    context.Context
	mu     sync.Mutex
	caches map[Resource]*cache
}

// New makes a client. Its requests and watches end with ctx.
func New(ctx context.Context, config *rest.Config) (*Client, error) {
	config = rest.CopyConfig(config)
	config.QPS = -1
	config.WarningHandler = rest.NoWarnings{}
	objects, err := dynamic.NewForConfig(config)
	if err != nil {
		return nil, err
	}
	kinds, err := discovery.NewDiscoveryClientForConfig(config)
	if err != nil {
		return nil, err
	}
	return &Client{Dynamic: objects, Discovery: kinds, ctx: ctx, caches: map[Resource]*cache{}}, nil
}

// Probe gets a path of the API server, and drops the answer.
func (c *Client) Probe(path string) error {
	return c.Discovery.RESTClient().Get().AbsPath(path).Do(c.ctx).Error()
}

// Get reads an object from the server, whole.
func (c *Client) Get(resource Resource, namespace, name string) (kube.Fields, error) {
	object, err := c.Dynamic.Resource(resource).Namespace(namespace).Get(c.ctx, name, metav1.GetOptions{})
	if err != nil {
		return nil, err
	}
	return object.Object, nil
}

// Create adds an object, unless it exists.
func (c *Client) Create(object kube.Fields) error {
	collection, err := c.collectionOf(object)
	if err != nil {
		return err
	}
	_, err = collection.Create(c.ctx, &unstructured.Unstructured{Object: object}, metav1.CreateOptions{})
	if apierrors.IsAlreadyExists(err) {
		return nil
	}
	return err
}

// Apply does what kubectl apply --server-side --force-conflicts does.
func (c *Client) Apply(object kube.Fields) error {
	collection, err := c.collectionOf(object)
	if err != nil {
		return err
	}
	options := metav1.ApplyOptions{FieldManager: "kubectl", Force: true}
	_, err = collection.Apply(c.ctx, Name(object), &unstructured.Unstructured{Object: object}, options)
	return err
}

// Patch applies a JSON merge patch to an object or to its subresource, and returns the result.
func (c *Client) Patch(resource Resource, object, patch kube.Fields, subresource ...string) (kube.Fields, error) {
	data, err := json.Marshal(patch)
	if err != nil {
		return nil, err
	}
	collection := c.Dynamic.Resource(resource).Namespace(Namespace(object))
	options := metav1.PatchOptions{FieldManager: "rehearsal"}
	patched, err := collection.Patch(c.ctx, Name(object), types.MergePatchType, data, options, subresource...)
	if err != nil {
		return nil, err
	}
	return patched.Object, nil
}

// PatchStatus merges fields into the status of an object, if the object is still as it was read.
func (c *Client) PatchStatus(resource Resource, object, status kube.Fields) error {
	patch := kube.Fields{"metadata": sameVersion(object), "status": status}
	_, err := c.Patch(resource, object, patch, "status")
	if apierrors.IsNotFound(err) { // the kind may have no status subresource
		_, err = c.Patch(resource, object, patch)
	}
	return err
}

// Annotate sets one annotation, and returns the object as it then is.
func (c *Client) Annotate(resource Resource, object kube.Fields, key, value string) (kube.Fields, error) {
	return c.Patch(resource, object, kube.Fields{"metadata": kube.Fields{"annotations": kube.Fields{key: value}}})
}

// sameVersion is the metadata that makes a patch fail if the object has changed.
func sameVersion(object kube.Fields) kube.Fields {
	return kube.Fields{"resourceVersion": object.String("metadata", "resourceVersion")}
}

// ResourceOf asks the server for the collection that holds a kind.
func (c *Client) ResourceOf(apiVersion, kind string) (resource Resource, namespaced bool, err error) {
	version, err := schema.ParseGroupVersion(apiVersion)
	if err != nil {
		return Resource{}, false, err
	}
	served, err := c.Discovery.ServerResourcesForGroupVersion(apiVersion)
	if err != nil {
		return Resource{}, false, fmt.Errorf("look up %s in %s: %w", kind, apiVersion, err)
	}
	for _, each := range served.APIResources {
		if each.Kind == kind && !strings.Contains(each.Name, "/") {
			return version.WithResource(each.Name), each.Namespaced, nil
		}
	}
	return Resource{}, false, fmt.Errorf("%s has no kind %s", apiVersion, kind)
}

func (c *Client) collectionOf(object kube.Fields) (dynamic.ResourceInterface, error) {
	resource, namespaced, err := c.ResourceOf(object.String("apiVersion"), object.String("kind"))
	if err != nil {
		return nil, err
	}
	if !namespaced {
		return c.Dynamic.Resource(resource), nil
	}
	return c.Dynamic.Resource(resource).Namespace(Namespace(object)), nil
}
