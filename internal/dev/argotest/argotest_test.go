package argotest

import (
	"io"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"testing"

	"github.com/syncmend/syncmend/internal/dev/testtool"
	"github.com/syncmend/syncmend/internal/rehearse/fake"
	"github.com/syncmend/syncmend/internal/rehearse/judge"
)

func scenario(t *testing.T, name string) map[string]string {
	return testtool.ReadTree(t, filepath.Join(testtool.Root(t), "testdata", "scenarios", name))
}

func TestArgoCDFollowsAnAppThroughItsLife(t *testing.T) {
	c := Start(t, Options{Controllers: []string{"resourcequota", "namespace", "ttl-after-finished", "pvc-protection"}})
	posted := make(chan string, 100)
	receiver := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		posted <- string(body)
	}))
	defer receiver.Close()
	c.StartNotifications(t, map[string]string{
		"service.webhook.test": "url: " + receiver.URL,
		"template.name":        `webhook: {test: {method: POST, body: "{{.app.metadata.name}}"}}`,
		"trigger.synced":       `[{when: "app.status.sync.status == 'Synced'", send: [name]}]`,
		"subscriptions":        "[{recipients: [test], triggers: [synced]}]",
	}, nil)

	broken := scenario(t, "presync-needs-configmap/before")
	repo := c.Serve(t, URL, broken)
	c.ApplyRoots(t, broken)
	if result := c.Judge(t); result.Outcome != judge.Stuck || !strings.Contains(Summary(result), `configmap "orders" not found`) {
		t.Fatal(Summary(result))
	}

	fixed := scenario(t, "presync-needs-configmap/after")
	commit := repo.Commit(t, fixed)
	c.Refresh(t, "orders")
	c.Terminate(t, "orders")
	c.WaitFor(t, "orders", Settled, Is("status.sync.revision", commit))

	lift := c.Fakes.AddFault(fake.PodFault{Prefix: "orders/", Image: "/orders:", ExitCode: 137, Reason: "OOMKilled"})
	c.WaitFor(t, "orders", Is("status.health.status", "Progressing"))
	lift()
	c.Sync(t, "orders")
	c.StartServer(t, "g, syncmend, role:readonly")
	c.WaitFor(t, "orders", Settled, Is("status.operationState.operation.initiatedBy.username", "admin"))
	c.Eventually(t, func() error {
		if len(posted) == 0 {
			return io.EOF
		}
		return nil
	})
	if name := <-posted; name != "orders" {
		t.Errorf("the notification says %q", name)
	}
}
