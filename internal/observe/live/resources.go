package live

import (
	"cmp"
	"context"
	"errors"
	"net/url"
	"path"
	"strings"

	"github.com/syncmend/syncmend/internal/kube"
)

// errNotServed is for a kind that the API server doesn't have, in any version.
var errNotServed = errors.New("the kind is not served")

// A resource is how the API server serves a kind.
type resource struct {
	kube.GroupKind
	version    string
	plural     string
	namespaced bool
}

func coreResource(kind, plural string) resource {
	return groupResource("", "v1", kind, plural)
}

func groupResource(group, version, kind, plural string) resource {
	return resource{kube.GroupKind{Group: group, Kind: kind}, version, plural, !kube.IsClusterScoped(kind)}
}

func (r resource) apiVersion() string { return path.Join(r.Group, r.version) }

// qualified is the name that kubectl and a CRD use, as in deployments.apps.
func (r resource) qualified() string { return strings.TrimSuffix(r.plural+"."+r.Group, ".") }

func (r resource) path(namespace string) string {
	if namespace == "" {
		return versionPath(r.Group, r.version) + "/" + url.PathEscape(r.plural)
	}
	return versionPath(r.Group, r.version) + "/namespaces/" + url.PathEscape(namespace) + "/" + url.PathEscape(r.plural)
}

// permission words a request as a Role would grant it.
func (r resource) permission(verb, namespace string) string {
	if namespace == "" {
		return verb + " " + r.qualified()
	}
	return verb + " " + r.qualified() + " in namespace " + namespace
}

func versionPath(group, version string) string {
	if group == "" {
		return "api/" + url.PathEscape(version)
	}
	return "apis/" + url.PathEscape(group) + "/" + url.PathEscape(version)
}

// resourceOf finds a kind in this version, or else in any. It asks only about the kind's own group.
func (k *kubernetes) resourceOf(ctx context.Context, kind kube.GroupKind, version string) (resource, error) {
	if kind.Group == "" {
		return k.resourceIn(ctx, kind, "v1")
	}
	found, err := k.resourceIn(ctx, kind, cmp.Or(version, "v1"))
	if !errors.Is(err, errNotServed) {
		return found, err
	}
	group, err := k.discover(ctx, "apis/"+url.PathEscape(kind.Group))
	if err != nil {
		return resource{}, err
	}
	for _, served := range group.List("versions") {
		if found, err := k.resourceIn(ctx, kind, served.String("version")); !errors.Is(err, errNotServed) {
			return found, err
		}
	}
	return resource{}, errNotServed
}

func (k *kubernetes) resourceIn(ctx context.Context, kind kube.GroupKind, version string) (resource, error) {
	list, err := k.discover(ctx, versionPath(kind.Group, version))
	if err != nil {
		return resource{}, err
	}
	for _, entry := range list.List("resources") {
		isSubresource := strings.Contains(entry.String("name"), "/")
		if entry.String("kind") == kind.Kind && !isSubresource {
			return resource{kind, version, entry.String("name"), entry.Bool("namespaced")}, nil
		}
	}
	return resource{}, errNotServed
}

func (k *kubernetes) discover(ctx context.Context, path string) (kube.Fields, error) {
	return k.discovery.Get(ctx, path, func() (answer kube.Fields, err error) {
		if err = k.client.get(ctx, path, nil, &answer); isNotFound(err) {
			err = errNotServed
		}
		return answer, err
	})
}
