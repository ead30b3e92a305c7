package argotest

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v4"

	"github.com/syncmend/syncmend/internal/dev/testtool"
	"github.com/syncmend/syncmend/internal/kube"
	"github.com/syncmend/syncmend/internal/rehearse/cluster"
	"github.com/syncmend/syncmend/internal/rehearse/kubeapi"
)

// Account is the local account of Argo CD whose token StartServer returns.
const Account = "syncmend"

// StartServer runs argocd-server over plain HTTP. The policy is the policy.csv that gives Account its rights, such as
// "g, syncmend, role:readonly".
func (c *Cluster) StartServer(t testing.TB, policy string) (url, token string) {
	t.Helper()
	issued := time.Now().Add(-time.Minute).Unix()
	claims := jwt.MapClaims{"iss": "argocd", "sub": Account + ":apiKey", "jti": "test", "iat": issued, "nbf": issued}
	token, err := jwt.NewWithClaims(jwt.SigningMethodHS256, claims).SignedString([]byte(c.SigningKey))
	testtool.Must(t, err)
	tokens := fmt.Sprintf(`[{"id": "test", "iat": %d}]`, issued)
	for resource, object := range map[kubeapi.Resource]kube.Fields{
		kubeapi.ConfigMaps: c.OwnObject("ConfigMap", "argocd-cm", map[string]string{"accounts." + Account: "apiKey"}),
		kubeapi.Secrets: c.OwnObject("Secret", "argocd-secret",
			map[string]string{"accounts." + Account + ".tokens": tokens}),
	} {
		_, err := c.API.Patch(resource, object, object)
		testtool.Must(t, err)
	}
	c.apply(t, c.OwnObject("ConfigMap", "argocd-rbac-cm", map[string]string{"policy.csv": policy}))

	address, port, err := cluster.FreeAddress()
	testtool.Must(t, err)
	testtool.Must(t, c.StartComponent("argocd-server", "--insecure", "--address=127.0.0.1", "--port="+port,
		"--metrics-address=127.0.0.1", "--metrics-port=0", "--redis="+c.RedisAddress,
		"--repo-server="+c.RepoServerAddress, "--repo-server-plaintext"))
	url = "http://" + address
	c.Eventually(t, func() error { return listApplications(url, token) })
	return url, token
}

func listApplications(url, token string) error {
	request, err := http.NewRequest(http.MethodGet, url+"/api/v1/applications", nil)
	if err != nil {
		return err
	}
	request.Header.Set("Authorization", "Bearer "+token)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("argocd-server answers %s", response.Status)
	}
	return nil
}

// StartNotifications runs the notifications controller, with the data of argocd-notifications-cm and of
// argocd-notifications-secret. It can post to loopback only.
func (c *Cluster) StartNotifications(t testing.TB, settings, secrets map[string]string) {
	t.Helper()
	c.apply(t, c.OwnObject("ConfigMap", "argocd-notifications-cm", settings))
	c.apply(t, c.OwnObject("Secret", "argocd-notifications-secret", secrets))
	testtool.Must(t, c.StartComponent("argocd-notifications", "--metrics-port=0",
		"--argocd-repo-server="+c.RepoServerAddress, "--argocd-repo-server-plaintext"))
}
