package remote

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"net/url"
	"os"
	"strings"

	"go.yaml.in/yaml/v3"
	"helm.sh/helm/v3/pkg/helmpath"
)

// A helmRepository is an entry of the user's repositories.yaml, as `helm repo add` writes it.
type helmRepository struct {
	Name, URL, Username, Password string

	CertFile string `yaml:"certFile"`
	KeyFile  string `yaml:"keyFile"`
	CAFile   string `yaml:"caFile"`
	Insecure bool   `yaml:"insecure_skip_tls_verify"`
	// PassCredentials lets the index send the credentials along to wherever it keeps its archives.
	PassCredentials bool `yaml:"pass_credentials_all"`
}

func readHelmRepositories() ([]helmRepository, error) {
	path := cmp.Or(os.Getenv("HELM_REPOSITORY_CONFIG"), helmpath.ConfigPath("repositories.yaml"))
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, fs.ErrPermission) {
		return nil, nil
	}
	var file struct{ Repositories []helmRepository }
	// The parser's own error could quote a password.
	if err != nil || yaml.Unmarshal(data, &file) != nil {
		return nil, fmt.Errorf("%s is not a list of Helm repositories", path)
	}
	return file.Repositories, nil
}

// withoutAlias resolves the "@name" and "alias:name" by which a chart may name a dependency's repository.
func (f *Fetcher) withoutAlias(repoURL string) (string, error) {
	name := strings.TrimPrefix(strings.TrimPrefix(repoURL, "@"), "alias:")
	if name == repoURL {
		return repoURL, nil
	}
	repositories, err := f.repositories()
	for _, repository := range repositories {
		if repository.Name == name {
			return repository.URL, nil
		}
	}
	return "", cmp.Or(err, errors.New("no Helm repository of this name has been added"))
}

// helmClient returns a client for target, a file of the repository at base, with the credentials that the user has for
// it.
func (f *Fetcher) helmClient(ctx context.Context, base, target *url.URL) (*http.Client, error) {
	client := f.client()
	repository, err := f.helmRepositoryAt(base)
	if err != nil || repository.URL == "" {
		return client, err
	}
	own, err := f.transports.Get(ctx, repository.URL, func() (http.RoundTripper, error) {
		config, err := repository.tlsConfig()
		return f.network.transport(config), err
	})
	if err != nil {
		return nil, err
	}
	anonymous := client.Transport
	client.Transport = roundTripper(func(request *http.Request) (*http.Response, error) {
		isPassedOn := repository.PassCredentials && sameOrigin(request.URL, target)
		if !sameOrigin(request.URL, base) && !isPassedOn {
			return anonymous.RoundTrip(request)
		}
		if repository.Username != "" || repository.Password != "" {
			request = request.Clone(request.Context())
			request.SetBasicAuth(repository.Username, repository.Password)
		}
		return own.RoundTrip(request)
	})
	return client, nil
}

func (f *Fetcher) helmRepositoryAt(base *url.URL) (helmRepository, error) {
	repositories, err := f.repositories()
	for _, repository := range repositories {
		u, err := parseWebURL(repository.URL)
		if err != nil || !sameOrigin(u, base) || strings.Trim(u.Path, "/") != strings.Trim(base.Path, "/") {
			continue
		}
		if password, ok := u.User.Password(); ok && repository.Username == "" {
			repository.Username = u.User.Username()
			repository.Password = password
		}
		return repository, nil
	}
	return helmRepository{}, err
}

func (r helmRepository) tlsConfig() (*tls.Config, error) {
	config := &tls.Config{InsecureSkipVerify: r.Insecure}
	if r.CertFile != "" && r.KeyFile != "" {
		pair, err := tls.LoadX509KeyPair(r.CertFile, r.KeyFile)
		if err != nil {
			return nil, fmt.Errorf("the client certificate of Helm repository %s: %w", r.Name, err)
		}
		config.Certificates = []tls.Certificate{pair}
	}
	if r.CAFile != "" {
		config.RootCAs = x509.NewCertPool()
		if pem, err := os.ReadFile(r.CAFile); err != nil || !config.RootCAs.AppendCertsFromPEM(pem) {
			return nil, fmt.Errorf("can't read a certificate from %s, the CA file of Helm repository %s", r.CAFile, r.Name)
		}
	}
	return config, nil
}
