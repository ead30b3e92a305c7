package kubeapi

import (
	"maps"
	"slices"
	"sync"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/syncmend/syncmend/internal/kube"
)

// cache holds one collection by Key. Its first reader waits for the first list, so that nothing merely seems absent.
type cache struct {
	start   sync.Once
	mu      sync.Mutex
	objects map[string]kube.Fields
}

// List returns a collection from the cache, sorted by Key. The objects are shared, and lack their bulky parts:
// managedFields, the last applied configuration and a CRD's schemas.
func (c *Client) List(resource Resource) []kube.Fields {
	held := c.cacheOf(resource)
	held.mu.Lock()
	defer held.mu.Unlock()
	objects := make([]kube.Fields, 0, len(held.objects))
	for _, key := range slices.Sorted(maps.Keys(held.objects)) {
		objects = append(objects, held.objects[key])
	}
	return objects
}

// Find returns one object from the cache, or nil.
func (c *Client) Find(resource Resource, namespace, name string) kube.Fields {
	held := c.cacheOf(resource)
	held.mu.Lock()
	defer held.mu.Unlock()
	return held.objects[namespace+"/"+name]
}

func (c *Client) cacheOf(resource Resource) *cache {
	c.mu.Lock()
	held := c.caches[resource]
	if held == nil {
		held = &cache{}
		c.caches[resource] = held
	}
	c.mu.Unlock()
	held.start.Do(func() { go c.keepFresh(resource, held, c.load(resource, held)) })
	return held
}

func (c *Client) keepFresh(resource Resource, held *cache, version string) {
	for {
		if version != "" {
			c.follow(resource, held, version)
		}
		select {
		case <-c.ctx.Done():
			return
		case <-time.After(500 * time.Millisecond):
			version = c.load(resource, held)
		}
	}
}

// load lists a collection and returns its resource version, or "" if the server refused.
func (c *Client) load(resource Resource, held *cache) string {
	list, err := c.Dynamic.Resource(resource).List(c.ctx, metav1.ListOptions{})
	if err != nil {
		return ""
	}
	objects := map[string]kube.Fields{}
	for _, item := range list.Items {
		objects[Key(item.Object)] = slim(item.Object)
	}
	held.mu.Lock()
	defer held.mu.Unlock()
	held.objects = objects
	return list.GetResourceVersion()
}

// follow applies a watch's events until the watch ends.
func (c *Client) follow(resource Resource, held *cache, version string) {
	watcher, err := c.Dynamic.Resource(resource).Watch(c.ctx, metav1.ListOptions{ResourceVersion: version})
	if err != nil {
		return
	}
	defer watcher.Stop()
	for event := range watcher.ResultChan() {
		object, ok := event.Object.(*unstructured.Unstructured)
		if !ok || event.Type == watch.Error {
			return
		}
		held.mu.Lock()
		if event.Type == watch.Deleted {
			delete(held.objects, Key(object.Object))
		} else {
			held.objects[Key(object.Object)] = slim(object.Object)
		}
		held.mu.Unlock()
	}
}

func slim(object kube.Fields) kube.Fields {
	delete(object.Map("metadata"), "managedFields")
	delete(object.Map("metadata", "annotations"), "kubectl.kubernetes.io/last-applied-configuration")
	if RefOf(object).IsCRD() {
		for _, version := range object.List("spec", "versions") {
			delete(version, "schema")
		}
	}
	return object
}
