package cluster

import (
	"cmp"
	"crypto/tls"
	"io"
	"log"
	"maps"
	"net"
	"net/http"
	"slices"
	"time"
)

// Router returns the handler that stands for a host, or nil if a connection to it is to be refused.
type Router func(host string) http.Handler

// RouteWebhooks says who answers the API server's calls to webhooks. For a Service, the host is its cluster IP.
func (c *Cluster) RouteWebhooks(router Router) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.webhooks = router
}

// Refused lists the hosts and repos that Argo CD asked the proxy for in vain.
func (c *Cluster) Refused() []string {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.Sorted(maps.Keys(c.refused))
}

func (c *Cluster) refuse(what string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.refused[what] = true
}

func (c *Cluster) startProxies() error {
	forArgoCD, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	c.proxyAddress = forArgoCD.Addr().String()
	c.serveTunnels(forArgoCD, c.routeGit)

	forAPIServer, err := net.Listen("unix", c.path("egress"))
	if err != nil {
		return err
	}
	c.serveTunnels(forAPIServer, func(host string) http.Handler {
		c.mu.Lock()
		router := c.webhooks
		c.mu.Unlock()
		if router == nil {
			return nil
		}
		return router(host)
	})
	return nil
}

// serveTunnels answers CONNECT by speaking TLS as the host itself. It never dials.
func (c *Cluster) serveTunnels(listener net.Listener, route Router) {
	server := quietServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		host := r.URL.Hostname()
		if r.Method != http.MethodConnect {
			c.refuse(host)
			http.Error(w, "a rehearsal has no network", http.StatusBadGateway)
			return
		}
		connection, _, err := http.NewResponseController(w).Hijack()
		if err != nil {
			return
		}
		handler := route(host)
		if handler == nil {
			_, _ = io.WriteString(connection, "HTTP/1.1 502 connection refused\r\nContent-Length: 0\r\n\r\n")
			_ = connection.Close()
			return
		}
		_, _ = io.WriteString(connection, "HTTP/1.1 200 OK\r\n\r\n")
		issue := func(hello *tls.ClientHelloInfo) (*tls.Certificate, error) {
			return c.authority.issue(cmp.Or(hello.ServerName, host))
		}
		secured := tls.Server(connection, &tls.Config{GetCertificate: issue})
		_ = quietServer(handler).Serve(&oneConnection{connection: secured})
	}))
	c.listeners = append(c.listeners, server)
	go func() { _ = server.Serve(listener) }()
}

func quietServer(handler http.Handler) *http.Server {
	return &http.Server{Handler: handler, ReadHeaderTimeout: time.Minute, ErrorLog: log.New(io.Discard, "", 0)}
}

// oneConnection is a listener that hands out one connection. The server goes on serving it after Accept has failed.
type oneConnection struct {
	connection net.Conn
	accepted   bool
}

func (l *oneConnection) Accept() (net.Conn, error) {
	if l.accepted {
		return nil, net.ErrClosed
	}
	l.accepted = true
	return l.connection, nil
}

func (l *oneConnection) Close() error   { return nil }
func (l *oneConnection) Addr() net.Addr { return l.connection.LocalAddr() }
