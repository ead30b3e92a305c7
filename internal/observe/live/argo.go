package live

import (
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

	"github.com/syncmend/syncmend/internal/kube"
	"github.com/syncmend/syncmend/internal/model"
)

const applicationsPath = "api/v1/applications"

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

// eachApp claims no scope, since Argo CD silently leaves out the apps that the token may not read.
func (a *argoAPI) eachApp(ctx context.Context, namespace string, visit func(kube.Fields)) ([]model.Scope, error) {
	return nil, a.client.list(ctx, applicationsPath, inNamespace(namespace), visit)
}

func (a *argoAPI) app(ctx context.Context, namespace, name string) (kube.Fields, error) {
	var app kube.Fields
	err := a.client.get(ctx, applicationsPath+"/"+name, inNamespace(namespace), &app)
	// Argo CD answers 403 for an app that doesn't exist, so as not to reveal which do.
	if hasStatus(err, http.StatusForbidden) || isNotFound(err) {
		return nil, fmt.Errorf("%w, or the token may not read it", ErrNotFound)
	}
	return app, err
}

func appPath(app kube.Fields, below string) string {
	return applicationsPath + "/" + url.PathEscape(app.String("metadata", "name")) + "/" + below
}

func (a *argoAPI) appEvents(ctx context.Context, app kube.Fields, visit func(kube.Fields)) error {
	return a.events(ctx, app, inNamespace(app.String("metadata", "namespace")), visit)
}

func (a *argoAPI) events(ctx context.Context, app kube.Fields, query url.Values, visit func(kube.Fields)) error {
	return a.client.list(ctx, appPath(app, "events"), query, func(event kube.Fields) {
		setKind(event, "v1", "Event")
		visit(event)
	})
}
