package live

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"sync"

	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/syncmend/syncmend/internal/argo"
	"github.com/syncmend/syncmend/internal/kube"
	"github.com/syncmend/syncmend/internal/observe/evidence"
)

type kubernetes struct {
	client *client
	// fallbacks are where to look when the identity may not list across namespaces.
	fallbacks []string
	// events maps a namespace to a function that lists its events once.
	events sync.Map
}

func newKubernetes(opts Options) (*kubernetes, error) {
	rules := clientcmd.NewDefaultClientConfigLoadingRules()
	rules.ExplicitPath = opts.Kubeconfig
	rules.MigrationRules = nil
	overrides := &clientcmd.ConfigOverrides{CurrentContext: opts.Context}
	loader := clientcmd.NewNonInteractiveDeferredLoadingClientConfig(rules, overrides)
	config, err := loader.ClientConfig()
	if clientcmd.IsEmptyConfig(err) {
		return nil, errors.New("no cluster is set: give a kubeconfig with a current context, or an Argo CD server and token")
	}
	if err != nil {
		return nil, fmt.Errorf("read the kubeconfig: %w", err)
	}
	config.UserAgent = "syncmend"
	base, _, err := rest.DefaultServerUrlFor(config)
	if err != nil {
		return nil, fmt.Errorf("read the kubeconfig: %w", err)
	}
	transport, err := rest.TransportFor(config)
	if err != nil {
		return nil, fmt.Errorf("read the kubeconfig: %w", err)
	}
	k := &kubernetes{client: newClient(base, transport, ""), fallbacks: []string{"argocd"}}
	if namespace, _, _ := loader.Namespace(); isNamespace(namespace) && namespace != "argocd" {
		k.fallbacks = append(k.fallbacks, namespace)
	}
	return k, nil
}

func (k *kubernetes) eachApp(ctx context.Context, namespace string, visit func(kube.Fields)) error {
	return k.listApps(ctx, namespace, "", visit)
}

func (k *kubernetes) listApps(ctx context.Context, namespace, selector string, visit func(kube.Fields)) error {
	list := func(scope string) error {
		query := url.Values{"limit": {pageSize}, "fieldSelector": {selector}}
		err := k.client.list(ctx, "apis/argoproj.io/v1alpha1/"+scope+"/applications", query, visit)
		if hasStatus(err, http.StatusNotFound) {
			return fmt.Errorf("the cluster at %s has no Argo CD; is this the right context?", k.client.base.Host)
		}
		return err
	}
	if namespace != "" {
		if !isNamespace(namespace) {
			return fmt.Errorf("%q is not a namespace's name", namespace)
		}
		return list("namespaces/" + namespace)
	}
	everywhere := list("")
	if !hasStatus(everywhere, http.StatusForbidden) {
		return everywhere
	}
	for _, fallback := range k.fallbacks {
		if err := list("namespaces/" + fallback); err == nil {
			everywhere = nil
		} else if !hasStatus(err, http.StatusForbidden) {
			return err
		}
	}
	return everywhere
}

func (k *kubernetes) app(ctx context.Context, namespace, name string) (kube.Fields, error) {
	var found []kube.Fields
	collect := func(app kube.Fields) { found = append(found, app) }
	if err := k.listApps(ctx, namespace, "metadata.name="+name, collect); err != nil {
		return nil, err
	}
	switch len(found) {
	case 0:
		return nil, ErrNotFound
	case 1:
		return found[0], nil
	}
	return nil, fmt.Errorf("%d namespaces have one of this name; write it as namespace/name", len(found))
}

func (k *kubernetes) observe(ctx context.Context, manifest kube.Fields) (observation, error) {
	app := argo.DecodeApplication(manifest)
	self := kube.Ref{Group: argo.Group, Kind: argo.ApplicationKind, Namespace: app.Namespace, Name: app.Name}
	objects := localObjects(app)
	namespaces := []string{self.Namespace}
	for ref := range objects {
		// The events of cluster-scoped objects go to the namespace default.
		namespaces = append(namespaces, cmp.Or(ref.Namespace, "default"))
	}
	slices.Sort(namespaces)
	var seen observation
	var failure error
	for _, namespace := range slices.Compact(namespaces) {
		events, err := k.eventsIn(ctx, namespace)
		if failure == nil {
			failure = err
		}
		for _, event := range events {
			object := evidence.EventObject(event)
			if object == self {
				seen.addEvent(event, kube.Ref{})
			} else if owner, ok := ownerAmong(objects, object); ok {
				seen.addEvent(event, owner)
			}
		}
	}
	return seen, failure
}

// localObjects is empty for an app on another cluster: its objects have no events here, and namesakes must not be
// taken for them.
func localObjects(app argo.Application) map[kube.Ref]bool {
	objects := map[kube.Ref]bool{}
	if !app.Spec.Destination.InCluster() {
		return objects
	}
	for _, resource := range app.Status.Resources {
		objects[resource.Ref] = true
	}
	for _, result := range app.Status.Operation.Results {
		objects[result.Ref] = true
	}
	return objects
}

func (k *kubernetes) eventsIn(ctx context.Context, namespace string) ([]kube.Fields, error) {
	if !isNamespace(namespace) {
		return nil, nil
	}
	once, _ := k.events.LoadOrStore(namespace, sync.OnceValues(func() ([]kube.Fields, error) {
		var events []kube.Fields
		path := "api/v1/namespaces/" + namespace + "/events"
		err := k.client.list(ctx, path, url.Values{"limit": {pageSize}}, func(event kube.Fields) {
			if isTrouble(event) {
				events = append(events, event)
			}
		})
		return events, err
	}))
	return once.(func() ([]kube.Fields, error))()
}
