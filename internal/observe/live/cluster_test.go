package live

import (
	"bytes"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/syncmend/syncmend/internal/dev/testtool"
)

// A cluster is a real kube-apiserver and etcd on loopback. Each user's token is its name.
type cluster struct {
	t        *testing.T
	url, dir string
	admin    *http.Client
}

func freePort(t *testing.T) int {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	testtool.Must(t, err)
	defer listener.Close()
	return listener.Addr().(*net.TCPAddr).Port
}

func startCluster(t *testing.T) *cluster {
	etcd, apiserver := testtool.Path(t, "etcd"), testtool.Path(t, "kube-apiserver")
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	testtool.Must(t, err)
	der, err := x509.MarshalECPrivateKey(key)
	testtool.Must(t, err)
	dir := testtool.WriteTree(t, map[string]string{
		"account.key": string(pem.EncodeToMemory(&pem.Block{Type: "EC PRIVATE KEY", Bytes: der})),
		"tokens.csv":  "admin,admin,1,system:masters\nreader,reader,2\ntenant,tenant,3\nnobody,nobody,4\n",
	})
	store, peer, port := fmt.Sprint("http://127.0.0.1:", freePort(t)), fmt.Sprint("http://127.0.0.1:", freePort(t)), freePort(t)
	c := &cluster{t: t, dir: dir, url: fmt.Sprint("https://127.0.0.1:", port)}
	c.start(etcd, "--data-dir=etcd", "--listen-client-urls="+store, "--advertise-client-urls="+store, "--listen-peer-urls="+peer,
		"--initial-advertise-peer-urls="+peer, "--initial-cluster=default="+peer)
	c.start(apiserver, "--etcd-servers="+store, "--bind-address=127.0.0.1", "--advertise-address=127.0.0.1", fmt.Sprint("--secure-port=", port),
		"--endpoint-reconciler-type=none", "--cert-dir=.", "--token-auth-file=tokens.csv", "--authorization-mode=RBAC",
		"--service-account-key-file=account.key", "--service-account-signing-key-file=account.key", "--service-account-issuer="+c.url,
		"--service-cluster-ip-range=10.0.0.0/24", "--enable-priority-and-fairness=false")
	c.await("the API server", func() bool {
		roots := x509.NewCertPool()
		certificate, _ := os.ReadFile(filepath.Join(dir, "apiserver.crt"))
		roots.AppendCertsFromPEM(certificate)
		c.admin = &http.Client{Transport: &http.Transport{TLSClientConfig: &tls.Config{RootCAs: roots}}, Timeout: 30 * time.Second}
		code, _ := c.send(http.MethodGet, "/readyz", nil)
		return code == http.StatusOK
	})
	return c
}

func (c *cluster) start(program string, args ...string) {
	log, err := os.Create(filepath.Join(c.dir, filepath.Base(program)+".log"))
	testtool.Must(c.t, err)
	cmd := exec.Command(program, args...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = c.dir, log, log
	testtool.Must(c.t, cmd.Start())
	c.t.Cleanup(func() {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
		log.Close()
	})
}

func (c *cluster) await(what string, ready func() bool) {
	c.t.Helper()
	for deadline := time.Now().Add(2 * time.Minute); !ready(); time.Sleep(200 * time.Millisecond) {
		if time.Now().After(deadline) {
			log, _ := os.ReadFile(filepath.Join(c.dir, "kube-apiserver.log"))
			c.t.Fatalf("%s did not become ready:\n%s", what, log[max(0, len(log)-2000):])
		}
	}
}

func (c *cluster) send(method, path string, body []byte) (int, string) {
	request, err := http.NewRequest(method, c.url+path, bytes.NewReader(body))
	testtool.Must(c.t, err)
	request.Header.Set("Authorization", "Bearer admin")
	request.Header.Set("Content-Type", "application/yaml")
	response, err := c.admin.Do(request)
	if err != nil {
		return 0, err.Error()
	}
	defer response.Body.Close()
	text, _ := io.ReadAll(response.Body)
	return response.StatusCode, string(text)
}

// create takes YAML text, or a value to encode.
func (c *cluster) create(path string, object any) {
	c.t.Helper()
	body, err := json.Marshal(object)
	testtool.Must(c.t, err)
	if text, ok := object.(string); ok {
		body = []byte(text)
	}
	if code, answer := c.send(http.MethodPost, path, body); code != http.StatusCreated {
		c.t.Fatalf("POST %s: %d %s", path, code, answer)
	}
}

func (c *cluster) installApplications() {
	c.create("/apis/apiextensions.k8s.io/v1/customresourcedefinitions", `
metadata: {name: applications.argoproj.io}
spec:
  group: argoproj.io
  scope: Namespaced
  names: {kind: Application, plural: applications}
  versions:
    - {name: v1alpha1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}`)
	c.await("the CRD", func() bool {
		code, _ := c.send(http.MethodGet, "/apis/argoproj.io/v1alpha1/applications", nil)
		return code == http.StatusOK
	})
}

// grantReading lets reader list Applications and events everywhere, and tenant only the Applications in argocd.
func (c *cluster) grantReading() {
	const rbac = "/apis/rbac.authorization.k8s.io/v1/"
	c.create(rbac+"clusterroles", `
metadata: {name: applications}
rules: [{apiGroups: [argoproj.io], resources: [applications], verbs: [list]}]`)
	c.create(rbac+"clusterroles", `
metadata: {name: events}
rules: [{apiGroups: [""], resources: [events], verbs: [list]}]`)
	const binding = "metadata: {name: %[1]s}\nroleRef: {kind: ClusterRole, name: %[1]s}\nsubjects: [{kind: User, name: %[2]s}]"
	c.create(rbac+"clusterrolebindings", fmt.Sprintf(binding, "applications", "reader"))
	c.create(rbac+"clusterrolebindings", fmt.Sprintf(binding, "events", "reader"))
	c.create(rbac+"namespaces/argocd/rolebindings", fmt.Sprintf(binding, "applications", "tenant"))
}

// as gives options whose kubeconfig has a context for each user.
func (c *cluster) as(user string) Options {
	config := fmt.Sprintf("clusters: [{name: test, cluster: {server: %q, certificate-authority: apiserver.crt}}]\n", c.url)
	users, contexts := "users:\n", "contexts:\n"
	for _, name := range []string{"reader", "tenant", "nobody", "expired"} {
		users += fmt.Sprintf("- {name: %[1]s, user: {token: %[1]s}}\n", name)
		contexts += fmt.Sprintf("- {name: %[1]s, context: {cluster: test, user: %[1]s}}\n", name)
	}
	path := filepath.Join(c.dir, "kubeconfig")
	testtool.Must(c.t, os.WriteFile(path, []byte(config+users+contexts), 0o600))
	return Options{Kubeconfig: path, Context: user, Now: later}
}
