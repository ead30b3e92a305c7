package server_test

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/syncmend/syncmend/internal/server/database/dbtest"
)

func TestChildDiesWithTheServer(t *testing.T) {
	t.Parallel()
	fetching, hungUp := make(chan struct{}), make(chan struct{})
	var first sync.Once
	charts := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, request *http.Request) {
		first.Do(func() {
			close(fetching)
			<-request.Context().Done()
			close(hungUp)
		})
	}))
	defer charts.Close()
	w := newWorld(t, dbtest.SQLite(t))
	remote := strings.NewReplacer("https://github.com/example/gitops.git", charts.URL, "path: charts/shop", "chart: shop", "HEAD", "1.0.0")
	w.install("acme/gitops", map[string]string{"shop.yaml": remote.Replace(example(t)["apps/shop.yaml"])})
	server := w.serve("--offline=false", "--allow-network=127.0.0.1")
	<-fetching
	server.kill()
	select {
	case <-hungUp:
	case <-time.After(10 * time.Second): // sooner than a fetch gives up by itself
		t.Fatal("the child outlived the server")
	}
}
