package register

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"html/template"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/syncmend/syncmend/internal/forge/github/ghapp"
	"github.com/syncmend/syncmend/internal/server/webhook"
)

// confirmTimeout is as long as GitHub's code stays valid.
const confirmTimeout = time.Hour

const formPage = `<!doctype html>
<meta charset="utf-8">
<title>Create the syncmend App</title>
<form method="post" action="{{.Action}}">
<p>GitHub will show the App's name, and ask you to confirm.</p>
<input type="hidden" name="manifest" value="{{.Manifest}}">
<button>Continue to GitHub</button>
</form>
`

// Options describe the App to create.
type Options struct {
	Name string
	// Org owns the App. Empty means the user who confirms.
	Org string
	// PublicURL is where GitHub will reach the server.
	PublicURL string
	APIURL    string
	// Listen is the local address of the page.
	Listen string
	// Dir is a new folder for the credentials.
	Dir string
	// Ready is told the page's address.
	Ready func(page string)
}

// Create serves the page until the App exists and its credentials are in opts.Dir. It returns the App's page on GitHub.
func Create(ctx context.Context, opts Options) (appURL string, err error) {
	f, err := newFlow(opts)
	if err != nil {
		return "", err
	}
	listener, err := net.Listen("tcp", opts.Listen)
	if err != nil {
		return "", err
	}
	defer listener.Close()
	// GitHub hands the key out once, so a place for it is made sure of first.
	if err := prepareFolder(opts.Dir); err != nil {
		return "", err
	}
	f.origin = "http://" + listener.Addr().String()
	mux := http.NewServeMux()
	mux.HandleFunc("GET /"+f.state, f.showForm)
	mux.HandleFunc("GET /created", f.finish)
	server := &http.Server{Handler: mux, ReadHeaderTimeout: 10 * time.Second}
	go func() { _ = server.Serve(listener) }()
	defer func() {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Second)
		defer cancel()
		_ = server.Shutdown(ctx)
	}()
	opts.Ready(f.origin + "/" + f.state)
	select {
	case end := <-f.ended:
		return end.appURL, end.err
	case <-time.After(confirmTimeout):
		return "", errors.New("the App wasn't confirmed within an hour")
	case <-ctx.Done():
		return "", ctx.Err()
	}
}

type flow struct {
	Options
	registration ghapp.Registration
	// state is a secret that ties the reply from GitHub to this run.
	state, origin string
	ended         chan ending
}

type ending struct {
	appURL string
	err    error
}

func newFlow(opts Options) (*flow, error) {
	public, err := url.Parse(opts.PublicURL)
	if err != nil || public.Host == "" || !slices.Contains([]string{"http", "https"}, public.Scheme) {
		return nil, fmt.Errorf("the server's address must be a URL such as https://syncmend.example.com, not %q",
			opts.PublicURL)
	}
	opts.PublicURL = strings.TrimSuffix(strings.TrimRight(opts.PublicURL, "/"), webhook.GitHubPath)
	registration, err := ghapp.NewRegistration(opts.APIURL)
	return &flow{Options: opts, registration: registration, state: rand.Text(), ended: make(chan ending, 1)}, err
}

func (f *flow) showForm(w http.ResponseWriter, _ *http.Request) {
	manifest, _ := json.Marshal(map[string]any{
		"name":                f.Name,
		"url":                 f.PublicURL,
		"description":         "Opens a draft pull request when a change in Git cures a stuck Argo CD app.",
		"public":              false,
		"hook_attributes":     map[string]string{"url": f.PublicURL + webhook.GitHubPath},
		"redirect_url":        f.origin + "/created",
		"default_permissions": ghapp.Permissions(),
		"default_events":      webhook.Subscriptions(),
	})
	page := template.Must(template.New("form").Parse(formPage))
	_ = page.Execute(w, map[string]string{"Action": f.registration.FormURL(f.Org, f.state), "Manifest": string(manifest)})
}

func (f *flow) finish(w http.ResponseWriter, r *http.Request) {
	code := r.FormValue("code")
	if r.FormValue("state") != f.state || code == "" {
		http.Error(w, "This reply doesn't belong to the waiting `syncmend app create`.", http.StatusBadRequest)
		return
	}
	// A closed tab must not cut off the only copy of the key.
	app, err := f.registration.Complete(context.WithoutCancel(r.Context()), code)
	if err != nil {
		cause := strings.ReplaceAll(err.Error(), code, "CODE")
		http.Error(w, "GitHub didn't hand over the App's credentials. Reload to try again.\n"+cause, http.StatusBadGateway)
		return
	}
	if err = save(f.Dir, app); err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
	} else {
		fmt.Fprintln(w, "The App is created. Go back to the terminal.")
	}
	select {
	case f.ended <- ending{app.URL, err}:
	default:
	}
}
