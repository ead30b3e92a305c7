package remote

import (
	"context"
	"io"
	"net"
	"net/http"
	"net/http/httputil"
	"sync/atomic"
)

// throughGuard runs git behind a proxy of our own, so that the guard sees each of its connections, redirects included.
func (g *git) throughGuard(ctx context.Context, args []string) ([]byte, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	listener, err := (&net.ListenConfig{}).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	transport := &http.Transport{DialContext: g.network.dial, DisableKeepAlives: true, DisableCompression: true}
	proxy := &guardProxy{network: g.network, transport: transport}
	server := &http.Server{
		Handler:           proxy,
		ReadHeaderTimeout: answerTimeout,
		BaseContext:       func(net.Listener) context.Context { return ctx },
	}
	defer server.Close()
	go func() { _ = server.Serve(listener) }()

	out, err := g.output(ctx, append([]string{"-c", "http.proxy=http://" + listener.Addr().String()}, args...)...)
	if cause := proxy.failure.Load(); err != nil && cause != nil {
		return nil, *cause
	}
	return out, err
}

type guardProxy struct {
	network   *network
	transport http.RoundTripper
	// failure is why a connection was not made, which git would report only as a bad gateway.
	failure atomic.Pointer[error]
}

func (p *guardProxy) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if r.Method != http.MethodConnect {
		forward := httputil.ReverseProxy{
			Rewrite:      func(*httputil.ProxyRequest) {},
			Transport:    p.transport,
			ErrorHandler: p.fail,
		}
		forward.ServeHTTP(w, r)
		return
	}
	server, err := p.network.dial(r.Context(), "tcp", r.Host)
	if err != nil {
		p.fail(w, r, err)
		return
	}
	defer server.Close()
	client, buffered, err := http.NewResponseController(w).Hijack()
	if err != nil {
		return
	}
	defer client.Close()
	// Errors on either side end the tunnel, and git reports them.
	_, _ = io.WriteString(client, "HTTP/1.1 200 OK\r\n\r\n")
	go func() {
		defer server.Close()
		_, _ = io.Copy(server, buffered)
	}()
	_, _ = io.Copy(client, server)
}

func (p *guardProxy) fail(w http.ResponseWriter, _ *http.Request, err error) {
	p.failure.CompareAndSwap(nil, &err)
	w.WriteHeader(http.StatusBadGateway)
}
