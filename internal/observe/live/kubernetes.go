package live

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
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
	rules.ExplicitPath, rules.MigrationRules = opts.Kubeconfig, nil
	loader := clientcmd.NewNonInteractiveDeferredLoadingClientConfig(rules, &clientcmd.ConfigOverrides{CurrentContext: opts.Context})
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
	if err := k.listApps(ctx, namespace, "metadata.name="+name, func(app kube.Fields) { found = append(found, app) }); err != nil {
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

func (k *kubernetes) observe(ctx context.Context, app kube.Fields) (observation, error) {
	self := kube.Ref{Group: argo.Group, Kind: "Application", Namespace: app.String("metadata", "namespace"), Name: app.String("metadata", "name")}
	namespaces := []string{self.Namespace}
	objects := map[kube.Ref]bool{}
	// The objects of an app on another cluster have no events here, and namesakes must not be taken for them.
	if isLocal(app.Map("spec", "destination")) {
		for _, resource := range slices.Concat(app.List("status", "resources"), app.List("status", "operationState", "syncResult", "resources")) {
			ref := refOf(resource)
			objects[ref] = true
			if ref.Namespace == "" {
				ref.Namespace = "default" // where the events of cluster-scoped objects go
			}
			namespaces = append(namespaces, ref.Namespace)
		}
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

func isLocal(destination kube.Fields) bool {
	return destination.String("name") == argo.InCluster || strings.HasPrefix(destination.String("server"), "https://kubernetes.default.svc")
}

func (k *kubernetes) eventsIn(ctx context.Context, namespace string) ([]kube.Fields, error) {
	if !isNamespace(namespace) {
		return nil, nil
	}
	once, _ := k.events.LoadOrStore(namespace, sync.OnceValues(func() ([]kube.Fields, error) {
		var events []kube.Fields
		err := k.client.list(ctx, "api/v1/namespaces/"+namespace+"/events", url.Values{"limit": {pageSize}}, func(event kube.Fields) {
			if isTrouble(event) {
				events = append(events, event)
			}
		})
		return events, err
	}))
	return once.(func() ([]kube.Fields, error))()
}

// generated is the alphabet of the suffixes that controllers give to what they create.
const generated = `[bcdfghjklmnpqrstvwxz2456789]`

// owners tells from a name which workload made a pod or a ReplicaSet. Asking would take the right to read pods.
var owners = []struct {
	kind  string
	name  *regexp.Regexp
	maker []kube.GroupKind
}{
	{"ReplicaSet", regexp.MustCompile(`^(.+)-` + generated + `+$`), rollers},
	{"Pod", regexp.MustCompile(`^(.+)-` + generated + `+-` + generated + `{5}$`), rollers},
	{"Pod", regexp.MustCompile(`^(.+)-` + generated + `{5}$`), []kube.GroupKind{{Group: "batch", Kind: "Job"}, {Group: "apps", Kind: "DaemonSet"}}},
	{"Pod", regexp.MustCompile(`^(.+)-\d+$`), []kube.GroupKind{{Group: "apps", Kind: "StatefulSet"}}},
}

var rollers = []kube.GroupKind{{Group: "apps", Kind: "Deployment"}, {Group: argo.Group, Kind: "Rollout"}}

func ownerAmong(objects map[kube.Ref]bool, object kube.Ref) (kube.Ref, bool) {
	if objects[object] {
		return object, true
	}
	for _, owner := range owners {
		match := owner.name.FindStringSubmatch(object.Name)
		if owner.kind != object.Kind || match == nil {
			continue
		}
		for _, maker := range owner.maker {
			if ref := (kube.Ref{Group: maker.Group, Kind: maker.Kind, Namespace: object.Namespace, Name: match[1]}); objects[ref] {
				return ref, true
			}
		}
	}
	return kube.Ref{}, false
}
