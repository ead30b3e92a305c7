package remote

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strings"
	"time"
)

const (
	answerTimeout = 30 * time.Second
	maxRedirects  = 10
	userAgent     = "syncmend"
)

// File returns the content of an http or https URL.
func (f *Fetcher) File(ctx context.Context, rawURL string) ([]byte, error) {
	if _, err := parseWebURL(rawURL); err != nil {
		return nil, failed(rawURL, err)
	}
	e, err := f.get(ctx, download{key: "file " + rawURL, title: rawURL, maxAge: Freshness,
		fill: func(ctx context.Context, path string) (string, error) {
			return "", save(ctx, f.client(), rawURL, path, f.limits.file)
		},
	})
	if err != nil {
		return nil, failed(rawURL, err)
	}
	data, err := os.ReadFile(e.path)
	return data, failed(rawURL, err)
}

func parseWebURL(rawURL string) (*url.URL, error) {
	u, err := url.Parse(rawURL)
	if err != nil || !slices.Contains([]string{"http", "https"}, u.Scheme) || u.Hostname() == "" {
		return nil, errors.New("not an http or https URL")
	}
	return u, nil
}

// addressOf gives host:port, with the scheme's own port if the URL has none.
func addressOf(u *url.URL) string {
	port := cmp.Or(u.Port(), map[string]string{"http": "80", "https": "443", "ssh": "22", "git": "9418"}[u.Scheme])
	return net.JoinHostPort(strings.ToLower(u.Hostname()), port)
}

func sameOrigin(a, b *url.URL) bool { return a.Scheme == b.Scheme && addressOf(a) == addressOf(b) }

// client is the client that holds no credentials.
func (f *Fetcher) client() *http.Client {
	return &http.Client{Transport: f.anonymous(), CheckRedirect: checkRedirect}
}

type roundTripper func(*http.Request) (*http.Response, error)

func (r roundTripper) RoundTrip(request *http.Request) (*http.Response, error) { return r(request) }

func (n *network) transport(config *tls.Config) http.RoundTripper {
	transport := &http.Transport{
		DialContext: n.dial, TLSClientConfig: config, ForceAttemptHTTP2: true, MaxIdleConnsPerHost: maxParallel,
		TLSHandshakeTimeout: connectTimeout, ResponseHeaderTimeout: answerTimeout, IdleConnTimeout: answerTimeout,
	}
	// A proxy would resolve the name itself, out of the guard's sight.
	if !n.guarded {
		transport.Proxy = http.ProxyFromEnvironment
	}
	return roundTripper(func(request *http.Request) (*http.Response, error) {
		address := addressOf(request.URL)
		if err := n.checkUp(address); err != nil {
			return nil, err
		}
		response, err := transport.RoundTrip(request)
		if cause, ok := errors.AsType[net.Error](err); ok && cause.Timeout() && request.Context().Err() == nil {
			err = n.markDown(address, reasonOf(err))
		}
		return response, err
	})
}

// checkRedirect is stricter than net/http, which passes credentials on to subdomains and other ports.
func checkRedirect(request *http.Request, via []*http.Request) error {
	if len(via) >= maxRedirects {
		return fmt.Errorf("more than %d redirects", maxRedirects)
	}
	if via[len(via)-1].URL.Scheme == "https" && request.URL.Scheme != "https" {
		return errors.New("redirected from https to an unencrypted URL")
	}
	if !sameOrigin(request.URL, via[0].URL) {
		request.Header.Del("Authorization")
		request.Header.Del("Referer")
	}
	return nil
}

func save(ctx context.Context, client *http.Client, rawURL, path string, limit int64) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, rawURL, nil)
	if err != nil {
		return err
	}
	request.Header.Set("User-Agent", userAgent)
	if strings.HasSuffix(request.URL.Path, "gz") {
		// Otherwise a server that labels the archive's own compression as an encoding gets it unpacked.
		request.Header.Set("Accept-Encoding", "identity")
	}
	response, err := client.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	switch status := response.StatusCode; {
	case status == http.StatusUnauthorized || status == http.StatusForbidden:
		return fmt.Errorf("the server answers %d %s: credentials are missing or refused", status, http.StatusText(status))
	case status != http.StatusOK:
		return fmt.Errorf("the server answers %d %s", status, http.StatusText(status))
	case response.ContentLength > limit:
		return tooLarge(limit)
	}
	return writeLimited(path, response.Body, limit)
}

func writeLimited(path string, content io.Reader, limit int64) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	n, err := io.Copy(file, io.LimitReader(content, limit+1))
	if err == nil && n > limit {
		err = tooLarge(limit)
	}
	return cmp.Or(err, file.Close())
}
