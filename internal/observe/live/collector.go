package live

import (
	"context"
	"errors"
	"net/http"
	"sync"

	"github.com/syncmend/syncmend/internal/argo"
	"github.com/syncmend/syncmend/internal/kube"
	"github.com/syncmend/syncmend/internal/model"
)

// A collector fills the snapshot of one cluster from parallel requests.
type collector struct {
	snapshot *model.Snapshot
	*shared
}

// shared is what the collectors of all clusters have in common.
type shared struct {
	mu       sync.Mutex
	warn     func(message string)
	warnings int
}

// maxWarnings keeps a server that fails every request from filling the screen.
const maxWarnings = 3

// at returns the collector of a destination.
func (c *collector) at(destination argo.Destination) *collector {
	c.mu.Lock()
	defer c.mu.Unlock()
	return &collector{snapshot: c.snapshot.Cluster(destination), shared: c.shared}
}

func (c *collector) add(object model.LiveObject) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.snapshot.Add(object)
}

func (c *collector) addBody(body kube.Fields) { c.add(model.LiveObject{Body: body}) }

// listed records that the snapshot has all there is in a scope.
func (c *collector) listed(scope model.Scope) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.snapshot.Listed = append(c.snapshot.Listed, scope)
}

// failed records why a scope stays unseen. permission is what the request takes. A nil error records nothing.
func (c *collector) failed(err error, scope model.Scope, permission string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	switch {
	case err == nil, errors.Is(err, context.Canceled):
	case hasStatus(err, http.StatusForbidden):
		c.snapshot.Forbidden = append(c.snapshot.Forbidden, model.Refusal{Scope: scope, Permission: permission})
	case c.warnings < maxWarnings:
		c.warnings++
		c.warn("some live objects stay unseen: " + err.Error())
	}
}
