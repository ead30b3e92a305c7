package live

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/syncmend/syncmend/internal/argo"
	"github.com/syncmend/syncmend/internal/kube"
)

const (
	applicationsPath = "api/v1/applications"
	// maxEventRequests bounds the objects of one app whose events are read, since each takes a request.
	maxEventRequests = 20
)

// argoAPI reads through the Argo CD API. It never passes refresh, which sets the controller to work even for a
// read-only token.
type argoAPI struct{ client *client }

func newArgo(opts Options) (*argoAPI, error) {
	server := strings.TrimSpace(opts.ArgoServer)
	if !strings.Contains(server, "://") {
		server = "https://" + server
	}
	base, err := url.Parse(server)
	if err != nil || base.Host == "" || !slices.Contains([]string{"https", "http"}, base.Scheme) {
		return nil, errors.New("the Argo CD server must be a host name or an https URL")
	}
	transport := &http.Transport{
		Proxy: http.ProxyFromEnvironment, MaxIdleConnsPerHost: maxParallel, IdleConnTimeout: 10 * time.Second,
	}
	if opts.CAFile != "" {
		roots := x509.NewCertPool()
		if pem, err := os.ReadFile(opts.CAFile); err != nil || !roots.AppendCertsFromPEM(pem) {
			return nil, fmt.Errorf("can't read a certificate from %s", opts.CAFile)
		}
		transport.TLSClientConfig = &tls.Config{RootCAs: roots}
	}
	return &argoAPI{newClient(base, transport, strings.TrimSpace(opts.Token))}, nil
}

func inNamespace(namespace string) url.Values {
	if namespace == "" {
		return url.Values{}
	}
	return url.Values{"appNamespace": {namespace}}
}

func (a *argoAPI) eachApp(ctx context.Context, namespace string, visit func(kube.Fields)) error {
	return a.client.list(ctx, applicationsPath, inNamespace(namespace), visit)
}

func (a *argoAPI) app(ctx context.Context, namespace, name string) (kube.Fields, error) {
	var app kube.Fields
	err := a.client.get(ctx, applicationsPath+"/"+name, inNamespace(namespace), &app)
	// Argo CD answers 403 for an app that doesn't exist, so as not to reveal which do.
	if hasStatus(err, http.StatusForbidden) || hasStatus(err, http.StatusNotFound) {
		return nil, fmt.Errorf("%w, or the token may not read it", ErrNotFound)
	}
	return app, err
}

func (a *argoAPI) observe(ctx context.Context, app kube.Fields) (observation, error) {
	seen := observation{health: map[kube.Ref]kube.Fields{}}
	path := applicationsPath + "/" + url.PathEscape(app.String("metadata", "name"))
	namespace := app.String("metadata", "namespace")
	failure := a.client.list(ctx, path+"/events", inNamespace(namespace), func(event kube.Fields) {
		seen.addEvent(event, kube.Ref{})
	})

	var tree kube.Fields
	failure = cmp.Or(failure, a.client.get(ctx, path+"/resource-tree", inNamespace(namespace), &tree))
	nodes := map[string]kube.Fields{}
	for _, node := range tree.List("nodes") {
		nodes[node.String("uid")] = node
	}
	requests := 0
	for _, node := range tree.List("nodes") {
		ref, health := refOf(node), node.Map("health")
		seen.health[ref] = health
		if node.String("uid") == "" || health == nil || argo.Health(health.String("status")) == argo.Healthy {
			continue
		}
		owner := refOf(topOwner(nodes, node))
		seen.remarks = append(seen.remarks, remark{about: owner, text: health.String("message")})
		if requests++; requests <= maxEventRequests {
			query := inNamespace(namespace)
			query.Set("resourceName", ref.Name)
			query.Set("resourceNamespace", ref.Namespace)
			query.Set("resourceUID", node.String("uid"))
			err := a.client.list(ctx, path+"/events", query, func(event kube.Fields) { seen.addEvent(event, owner) })
			failure = cmp.Or(failure, err)
		}
	}
	return seen, failure
}

// topOwner follows a node's parents to the object that is in Git. Owner references can form a loop.
func topOwner(nodes map[string]kube.Fields, node kube.Fields) kube.Fields {
	for range len(nodes) {
		parents := node.List("parentRefs")
		if len(parents) == 0 || nodes[parents[0].String("uid")] == nil {
			break
		}
		node = nodes[parents[0].String("uid")]
	}
	return node
}
