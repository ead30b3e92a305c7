package register_test

import (
	"context"
	"encoding/json"
	"errors"
	"html"
	"io"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/syncmend/syncmend/internal/dev/testtool"
	"github.com/syncmend/syncmend/internal/forge/github/githubtest"
	"github.com/syncmend/syncmend/internal/server/register"
)

func visit(t *testing.T, address string, want int) string {
	t.Helper()
	response, err := http.Get(address)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	page, _ := io.ReadAll(response.Body)
	if response.StatusCode != want {
		t.Fatalf("%s: got %d %s, want %d", address, response.StatusCode, page, want)
	}
	return string(page)
}

func attribute(page, name string) string {
	return html.UnescapeString(regexp.MustCompile(name + `="([^"]*)"`).FindStringSubmatch(page)[1])
}

func TestManifestFlow(t *testing.T) {
	github := githubtest.New(t)
	app, dir := github.AddApp(), filepath.Join(t.TempDir(), "credentials")
	pages, ended := make(chan string), make(chan error)
	go func() {
		_, err := register.Create(t.Context(), register.Options{
			Name: `"><b>bot`, Org: "acme", PublicURL: "https://bot.example/", APIURL: github.URL + githubtest.EnterprisePath,
			Listen: "127.0.0.1:0", Dir: dir, Ready: func(page string) { pages <- page },
		})
		ended <- err
	}()
	form := visit(t, <-pages, http.StatusOK)
	var manifest struct {
		Name        string
		Hook        struct{ URL string } `json:"hook_attributes"`
		Redirect    string               `json:"redirect_url"`
		Permissions map[string]string    `json:"default_permissions"`
		Events      []string             `json:"default_events"`
	}
	if err := json.Unmarshal([]byte(attribute(form, "value")), &manifest); err != nil {
		t.Fatal(err)
	}
	if manifest.Name != `"><b>bot` || manifest.Hook.URL != "https://bot.example/webhooks/github" ||
		len(manifest.Permissions) != 7 || manifest.Permissions["checks"] != "write" || manifest.Permissions["contents"] != "write" || !slices.Contains(manifest.Events, "issues") {
		t.Errorf("got the manifest %+v", manifest)
	}
	target, state, _ := strings.Cut(attribute(form, "action"), "?")
	if target != github.URL+"/organizations/acme/settings/apps/new" {
		t.Errorf("the form goes to %s", target)
	}

	code := "&code=" + url.QueryEscape(githubtest.ManifestCode)
	visit(t, manifest.Redirect+"?state=forged"+code, http.StatusBadRequest)
	visit(t, manifest.Redirect+"?"+state+"&code=expired", http.StatusBadGateway)
	visit(t, manifest.Redirect+"?"+state+code, http.StatusOK)
	if err := <-ended; err != nil {
		t.Fatal(err)
	}
	for name, want := range map[string]string{"app-id": "4711", "private-key": string(app.PrivateKey), "webhook-secret": githubtest.AppWebhookSecret} {
		got, err := os.ReadFile(filepath.Join(dir, name))
		if string(got) != want {
			t.Fatalf("%s holds %q, %v", name, got, err)
		}
		if info, _ := os.Stat(filepath.Join(dir, name)); runtime.GOOS != "windows" && info.Mode().Perm() != 0o600 {
			t.Errorf("%s has the mode %s", name, info.Mode())
		}
	}
}

func TestRefusesBeforeAnythingIsCreated(t *testing.T) {
	for want, opts := range map[string]register.Options{
		"must be empty": {PublicURL: "https://bot.example", Dir: testtool.WriteTree(t, map[string]string{"private-key": "in use"})},
		"must be a URL": {PublicURL: "bot.example", Dir: t.TempDir()},
	} {
		opts.Listen, opts.Ready = "127.0.0.1:0", func(string) { t.Fatal("the page was served") }
		if _, err := register.Create(t.Context(), opts); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestInterruptedRunCanBeRepeated(t *testing.T) {
	dir := t.TempDir()
	for range 2 {
		ctx, cancel := context.WithCancel(t.Context())
		_, err := register.Create(ctx, register.Options{PublicURL: "https://bot.example", Listen: "127.0.0.1:0", Dir: dir, Ready: func(string) { cancel() }})
		if cancel(); !errors.Is(err, context.Canceled) {
			t.Fatal(err)
		}
	}
}
