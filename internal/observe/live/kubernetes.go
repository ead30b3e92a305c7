package live

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"

	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/syncmend/syncmend/internal/argo"
	"github.com/syncmend/syncmend/internal/cache"
	"github.com/syncmend/syncmend/internal/kube"
	"github.com/syncmend/syncmend/internal/model"
)

var applications = groupResource(argo.Group, "v1alpha1", argo.ApplicationKind, "applications")

type kubernetes struct {
	client *client
	// fallbacks are where to look when the identity may not list across namespaces.
	fallbacks []string
	// discovery holds what the API server says of its groups, by path.
	discovery cache.Map[string, kube.Fields]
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

func (k *kubernetes) eachApp(ctx context.Context, namespace string, visit func(kube.Fields)) ([]model.Scope, error) {
	return k.listApps(ctx, namespace, "", visit)
}

func (k *kubernetes) listApps(
	ctx context.Context, namespace, selector string, visit func(kube.Fields),
) (listed []model.Scope, err error) {
	list := func(namespace string) error {
		err := k.list(ctx, applications, namespace, url.Values{"fieldSelector": {selector}}, visit)
		if isNotFound(err) {
			return fmt.Errorf("the cluster at %s has no Argo CD; is this the right context?", k.client.base.Host)
		}
		if err == nil {
			listed = append(listed, model.Scope{Group: argo.Group, Kind: argo.ApplicationKind, Namespace: namespace})
		}
		return err
	}
	if namespace != "" && !isNamespace(namespace) {
		return nil, fmt.Errorf("%q is not a namespace's name", namespace)
	}
	err = list(namespace)
	if namespace != "" || !hasStatus(err, http.StatusForbidden) {
		return listed, err
	}
	for _, fallback := range k.fallbacks {
		if failure := list(fallback); failure == nil {
			err = nil
		} else if !hasStatus(failure, http.StatusForbidden) {
			return nil, failure
		}
	}
	return listed, err
}

func (k *kubernetes) app(ctx context.Context, namespace, name string) (kube.Fields, error) {
	var found []kube.Fields
	collect := func(app kube.Fields) { found = append(found, app) }
	if _, err := k.listApps(ctx, namespace, "metadata.name="+name, collect); err != nil {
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

func (k *kubernetes) appEvents(ctx context.Context, app kube.Fields, visit func(kube.Fields)) error {
	self := refOfApp(app)
	selector := url.Values{"fieldSelector": {"involvedObject.kind=Application,involvedObject.name=" + self.Name}}
	return k.list(ctx, events, self.Namespace, selector, visit)
}

// list visits the objects of a kind, a page at a time. An empty namespace means all.
func (k *kubernetes) list(
	ctx context.Context, kind resource, namespace string, query url.Values, visit func(kube.Fields),
) error {
	query.Set("limit", pageSize)
	return k.client.list(ctx, kind.path(namespace), query, func(item kube.Fields) {
		setKind(item, kind.apiVersion(), kind.Kind)
		visit(item)
	})
}
