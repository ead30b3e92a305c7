package cluster

import (
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"strings"

	"k8s.io/client-go/rest"

	"github.com/syncmend/syncmend/internal/kube"
	"github.com/syncmend/syncmend/internal/rehearse/kubeapi"
)

// etcd listens on sockets in the cluster's private folder, so other users of the machine can't reach it.
const (
	etcdClients = "unix://etcd-clients:0"
	etcdPeers   = "unix://etcd-peers:0"
)

const kubeconfigFormat = `apiVersion: v1
kind: Config
current-context: rehearsal
clusters: [{name: rehearsal, cluster: {server: %q, certificate-authority: %q}}]
users: [{name: rehearsal, user: {token: %q}}]
contexts: [{name: rehearsal, context: {cluster: rehearsal, user: rehearsal, namespace: %q}}]
`

// egressFormat sends every call that the API server makes, to a Service or to a URL, to a socket of ours.
const egressFormat = `apiVersion: apiserver.k8s.io/v1beta1
kind: EgressSelectorConfiguration
egressSelections:
  - {name: cluster, connection: {proxyProtocol: HTTPConnect, transport: {uds: {udsName: %[1]q}}}}
  - {name: controlplane, connection: {proxyProtocol: HTTPConnect, transport: {uds: {udsName: %[1]q}}}}
`

func (c *Cluster) startKubernetes() error {
	etcd := c.command("etcd", "--data-dir=etcd", "--unsafe-no-fsync",
		"--listen-client-urls="+etcdClients, "--advertise-client-urls="+etcdClients, "--listen-peer-urls="+etcdPeers,
		"--initial-advertise-peer-urls="+etcdPeers, "--initial-cluster=default="+etcdPeers)
	if err := c.spawn("etcd", etcd); err != nil {
		return err
	}
	if err := c.startAPIServer(); err != nil {
		return err
	}
	controllers := slices.Concat(c.options.Controllers, []string{
		"deployment", "replicaset", "statefulset", "daemonset", "job", "serviceaccount", "garbagecollector",
		"disruption", "clusterrole-aggregation",
	})
	manager := c.command("kube-controller-manager", "--kubeconfig=kubeconfig", "--leader-elect=false",
		"--secure-port=0", "--kube-api-qps=200", "--kube-api-burst=400",
		"--controllers="+strings.Join(controllers, ","))
	if err := c.spawn("kube-controller-manager", manager); err != nil {
		return err
	}
	return c.addNode()
}

func (c *Cluster) startAPIServer() error {
	address, port, err := FreeAddress()
	if err != nil {
		return err
	}
	c.Kubeconfig = c.path("kubeconfig")
	c.Config = &rest.Config{
		Host:            "https://" + address,
		BearerToken:     rand.Text(),
		TLSClientConfig: rest.TLSClientConfig{CAData: c.authority.certificatePEM()},
	}
	if err := c.writeAPIServerFiles(); err != nil {
		return err
	}
	server := c.command("kube-apiserver", "--etcd-servers="+etcdClients,
		"--bind-address=127.0.0.1", "--secure-port="+port, "--tls-cert-file=server.crt",
		"--tls-private-key-file=server.key", "--token-auth-file=tokens", "--authorization-mode=RBAC",
		"--advertise-address=10.96.0.254", "--endpoint-reconciler-type=none", "--service-cluster-ip-range=10.96.0.0/16",
		"--service-account-issuer=https://kubernetes.default.svc", "--service-account-key-file=server.crt",
		"--service-account-signing-key-file=server.key", "--egress-selector-config-file=egress.yaml",
		"--allow-privileged", "--enable-priority-and-fairness=false", "--profiling=false")
	if err := c.spawn("kube-apiserver", server); err != nil {
		return err
	}
	if c.API, err = kubeapi.New(c.ctx, c.Config); err != nil {
		return err
	}
	return c.Await("the API server", func() error { return c.API.Probe("/readyz") })
}

func (c *Cluster) writeAPIServerFiles() error {
	certificate, err := c.authority.issue("127.0.0.1")
	if err != nil {
		return err
	}
	key, err := c.authority.keyPEM()
	if err != nil {
		return err
	}
	token := c.Config.BearerToken
	return errors.Join(
		c.write("server.crt", encodePEM("CERTIFICATE", certificate.Certificate[0])),
		c.write("server.key", key),
		c.write("tokens", []byte(token+",admin,1,system:masters\n")),
		c.write("egress.yaml", fmt.Appendf(nil, egressFormat, c.path("egress"))),
		c.write("kubeconfig", fmt.Appendf(nil, kubeconfigFormat, c.Config.Host, c.path("ca.crt"), token, c.Namespace)),
	)
}

// addNode gives each DaemonSet a Pod to wait for. Without a node it would be Healthy at once.
func (c *Cluster) addNode() error {
	labels := kube.Fields{"kubernetes.io/os": "linux", "kubernetes.io/arch": "amd64"}
	node := kube.Fields{"apiVersion": "v1", "kind": "Node", "metadata": map[string]any{"name": "node", "labels": labels}}
	if err := c.API.Create(node); err != nil {
		return fmt.Errorf("add a node: %w", err)
	}
	_, err := c.API.Patch(kubeapi.Nodes, node, kube.Fields{"spec": kube.Fields{"taints": nil}})
	return err
}
