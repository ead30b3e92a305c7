package ghapp

import (
	"context"
	"net/url"
	"strings"

	gogithub "github.com/google/go-github/v62/github"

	"github.com/syncmend/syncmend/internal/forge/github"
)

// Registration is GitHub's side of creating an App from a manifest.
type Registration struct{ api *gogithub.Client }

// Credentials are what GitHub hands out, once, for a new App.
type Credentials struct {
	ID                        int64
	PrivateKey, WebhookSecret string
	// URL is the App's web page.
	URL string
}

// NewRegistration makes no call.
func NewRegistration(apiURL string) (Registration, error) {
	api, err := github.NewAPI(github.Options{APIURL: apiURL})
	return Registration{api}, err
}

// FormURL is where a browser posts the manifest. Without an organization, the App belongs to the user who confirms it.
func (r Registration) FormURL(org, state string) string {
	api := r.api.BaseURL
	site := &url.URL{Scheme: api.Scheme, Host: api.Host, Path: "/", RawQuery: "state=" + state}
	if isEnterpriseServer := strings.HasPrefix(api.Path, "/api/"); !isEnterpriseServer {
		site.Host = strings.TrimPrefix(api.Host, "api.")
	}
	if org != "" {
		site = site.JoinPath("organizations", url.PathEscape(org))
	}
	return site.JoinPath("settings/apps/new").String()
}

// Complete exchanges the code with which GitHub sent the browser back. Its error may quote the code.
func (r Registration) Complete(ctx context.Context, code string) (Credentials, error) {
	app, _, err := r.api.Apps.CompleteAppManifest(ctx, url.PathEscape(code))
	return Credentials{
		ID:            app.GetID(),
		PrivateKey:    app.GetPEM(),
		WebhookSecret: app.GetWebhookSecret(),
		URL:           app.GetHTMLURL(),
	}, github.Failed("fetch the App's credentials", err)
}
