package cluster

import (
	"cmp"
	"crypto/rand"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/syncmend/syncmend/internal/argo"
	"github.com/syncmend/syncmend/internal/kube"
	"github.com/syncmend/syncmend/internal/rehearse/kubeapi"
)

func (c *Cluster) startArgoCD() error {
	c.SigningKey = rand.Text()
	for _, step := range []func() error{c.startRedis, c.startRepoServer, c.installArgoCD, c.startControllers} {
		if err := step(); err != nil {
			return err
		}
	}
	return c.Await("kube-controller-manager", func() error {
		_, err := c.API.Get(kubeapi.ServiceAccounts, c.Namespace, "default")
		return err
	})
}

func (c *Cluster) startRedis() error {
	address, port, err := FreeAddress()
	if err != nil {
		return err
	}
	c.RedisAddress = address
	c.redisPassword = rand.Text()
	settings := fmt.Sprintf("bind 127.0.0.1\nport %s\nsave \"\"\nrequirepass %s\n", port, c.redisPassword)
	if err := c.write("valkey.conf", []byte(settings)); err != nil {
		return err
	}
	if err := c.spawn("valkey-server", c.command("valkey-server", c.path("valkey.conf"))); err != nil {
		return err
	}
	return c.awaitListener("Valkey", address)
}

func (c *Cluster) startRepoServer() error {
	address, port, err := FreeAddress()
	if err != nil {
		return err
	}
	c.RepoServerAddress = address
	flags := []string{
		"--redis=" + c.RedisAddress, "--address=127.0.0.1", "--port=" + port, "--disable-tls",
		"--metrics-address=127.0.0.1", "--metrics-port=0", "--parallelismlimit=4",
	}
	// From 3.5 on, it doesn't start without this flag, which earlier versions refuse.
	usage := c.command("argocd", "--help")
	usage.Env = append(usage.Env, "ARGOCD_BINARY_NAME=argocd-repo-server")
	if text, _ := usage.Output(); strings.Contains(string(text), "--client-ca-path") {
		flags = append(flags, "--client-ca-path=")
	}
	return c.StartComponent("argocd-repo-server", flags...)
}

func (c *Cluster) installArgoCD() error {
	var objects []kube.Fields
	for _, kind := range []string{argo.ApplicationKind, argo.AppProjectKind, argo.ApplicationSetKind} {
		definition := kubeapi.Definition{
			GroupKind: kube.GroupKind{Group: argo.Group, Kind: kind},
			Plural:    strings.ToLower(kind) + "s",
			Versions:  []string{"v1alpha1"},
			Status:    kind == argo.ApplicationSetKind,
		}
		objects = append(objects, definition.CRD())
	}
	objects = append(objects,
		kube.Fields{"apiVersion": "v1", "kind": "Namespace", "metadata": map[string]any{"name": c.Namespace}},
		c.OwnObject("ConfigMap", "argocd-cm", WithStockSettings(c.options.Settings)),
		c.OwnObject("Secret", "argocd-secret", map[string]string{"server.secretkey": c.SigningKey}),
		OpenProject(c.Namespace, "default"),
	)
	for _, object := range objects {
		if err := c.Await(kubeapi.RefOf(object).String(), func() error { return c.API.Create(object) }); err != nil {
			return err
		}
	}
	// The first request for the OpenAPI document is slow, and the application controller gives up on it after 32 s.
	for _, path := range []string{"/apis/argoproj.io/v1alpha1/applicationsets", "/openapi/v2"} {
		if err := c.Await(path, func() error { return c.API.Probe(path) }); err != nil {
			return err
		}
	}
	return nil
}

func (c *Cluster) startControllers() error {
	if err := c.awaitListener("the repo-server", c.RepoServerAddress); err != nil {
		return err
	}
	resync := cmp.Or(c.options.Resync, 2*time.Minute)
	err := c.StartComponent("argocd-application-controller", "--redis="+c.RedisAddress,
		"--repo-server="+c.RepoServerAddress, "--repo-server-plaintext", "--repo-server-timeout-seconds=180",
		"--metrics-port=0", fmt.Sprintf("--app-resync=%.0f", resync.Seconds()), "--app-resync-jitter=0")
	if err != nil {
		return err
	}
	return c.StartComponent("argocd-applicationset-controller", "--argocd-repo-server="+c.RepoServerAddress,
		"--repo-server-plaintext", "--metrics-addr=0", "--probe-addr=0", "--webhook-addr=127.0.0.1:0",
		"--enable-scm-providers=false")
}

// StartComponent runs the argocd binary as one of its components, such as "argocd-server".
func (c *Cluster) StartComponent(name string, flags ...string) error {
	proxy := "http://" + c.proxyAddress
	cmd := c.command("argocd", flags...)
	cmd.Env = slices.Concat(cmd.Env, paramVariables(c.options.Params), []string{
		"ARGOCD_BINARY_NAME=" + name,
		"ARGOCD_FAKE_IN_CLUSTER=true",
		"ARGOCD_GPG_ENABLED=false",
		"ARGOCD_REPO_SERVER_MAX_COMBINED_DIRECTORY_MANIFESTS_SIZE=100M",
		"ARGOCD_GIT_MODULES_ENABLED=false",
		"ARGOCD_PLUGINSOCKFILEPATH=" + c.path("plugins"),
		"ARGOCD_ASK_PASS_SOCK=" + c.path("ask-pass"),
		"REDIS_PASSWORD=" + c.redisPassword,
		"HTTPS_PROXY=" + proxy, "https_proxy=" + proxy, "HTTP_PROXY=" + proxy, "http_proxy=" + proxy,
		"GIT_SSL_CAINFO=" + c.path("ca.crt"),
		"GIT_ALLOW_PROTOCOL=https",
	})
	return c.spawn(name, cmd)
}

// ArgoVersion asks the argocd binary for its version, such as "v3.4.3".
func (c *Cluster) ArgoVersion() (string, error) {
	out, err := c.command("argocd", "version", "--client", "--short").Output()
	if err != nil {
		return "", fmt.Errorf("argocd version: %w", err)
	}
	version, _, _ := strings.Cut(strings.TrimSpace(strings.TrimPrefix(string(out), "argocd:")), "+")
	return version, nil
}

// OwnObject makes a ConfigMap or a Secret that Argo CD takes for one of its own.
func (c *Cluster) OwnObject(kind, name string, data map[string]string) kube.Fields {
	labels := kube.Fields{"app.kubernetes.io/part-of": "argocd"}
	metadata := map[string]any{"name": name, "namespace": c.Namespace, "labels": labels}
	object := kube.Fields{"apiVersion": "v1", "kind": kind, "metadata": metadata}
	if kind == "Secret" {
		object["stringData"] = data
	} else {
		object["data"] = data
	}
	return object
}

// OpenProject makes an AppProject that permits everything.
func OpenProject(namespace, name string) kube.Fields {
	return kube.Fields{
		"apiVersion": "argoproj.io/v1alpha1",
		"kind":       argo.AppProjectKind,
		"metadata":   map[string]any{"name": name, "namespace": namespace},
		"spec": map[string]any{
			"sourceRepos":              []any{"*"},
			"sourceNamespaces":         []any{"*"},
			"destinations":             []any{map[string]any{"server": "*", "namespace": "*"}},
			"clusterResourceWhitelist": []any{map[string]any{"group": "*", "kind": "*"}},
		},
	}
}
