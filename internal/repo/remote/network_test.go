package remote

import (
	"context"
	"encoding/pem"
	"errors"
	"net"
	"net/http/httptest"
	"net/netip"
	"path/filepath"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/syncmend/syncmend/internal/dev/testtool"
)

func TestWhichAddressesAHostedFetcherPermits(t *testing.T) {
	for address, want := range map[string]bool{
		"203.0.113.7": true, "2001:db8::7": true, "64:ff9b::cb00:7107": true, "10.20.0.7": true, "192.168.7.7": true,
		"10.21.0.7": false, "172.16.0.7": false, "192.168.7.8": false, "127.0.0.7": false, "169.254.7.7": false, "100.64.0.7": false,
		"0.0.0.0": false, "224.0.0.7": false, "255.255.255.255": false,
		"::": false, "::1": false, "fe80::7%eth0": false, "fd00::7": false, "::ffff:10.21.0.7": false, "64:ff9b::a15:7": false, "2002:a15:7::": false,
	} {
		n, err := newNetwork(true, []string{"10.20.0.0/16", " 192.168.7.7"})
		testtool.Must(t, err)
		n.resolve = func(context.Context, string, string) ([]netip.Addr, error) {
			return []netip.Addr{netip.MustParseAddr(address)}, nil
		}
		dialled := 0
		n.connect = func(context.Context, string, string) (net.Conn, error) {
			dialled++
			return nil, syscall.ECONNREFUSED
		}
		for _, host := range []string{address, "charts.test"} {
			_, err := n.dial(t.Context(), "tcp", net.JoinHostPort(host, "443"))
			if _, refused := errors.AsType[*refusedError](err); refused == want {
				t.Errorf("%s as %s gives %v", address, host, err)
			}
		}
		if (dialled > 0) != want {
			t.Errorf("%s was dialled %d times", address, dialled)
		}
	}
	_, err := New(Options{AllowedNetworks: []string{"intranet"}})
	wantError(t, err, `"intranet" is neither a CIDR range`)
}

// hostedFetcher sees "localhost" as a public host, which its dialer leads to the test's own servers.
func hostedFetcher(t *testing.T) *Fetcher {
	const public = "203.0.113.7"
	f := newFetcher(t, Options{Hosted: true})
	f.network.resolve = func(context.Context, string, string) ([]netip.Addr, error) {
		return []netip.Addr{netip.MustParseAddr("10.0.0.7"), netip.MustParseAddr(public)}, nil
	}
	f.network.connect = func(_ context.Context, network, address string) (net.Conn, error) {
		port, ok := strings.CutPrefix(address, public)
		if !ok {
			t.Errorf("%s was dialled", address)
			return nil, syscall.ECONNREFUSED
		}
		return net.Dial(network, "127.0.0.1"+port)
	}
	return f
}

func asPublic(s *server) string { return strings.Replace(s.URL, "127.0.0.1", "localhost", 1) }

func TestHostedFetchesAreGuarded(t *testing.T) {
	dir, _ := newRepo(t)
	git, inner := serve(t, gitBackend(t, dir)), serve(t, answer("inner"))
	detour := asPublic(serve(t, redirectTo(inner.URL)))
	f := hostedFetcher(t)
	if data, err := f.File(t.Context(), asPublic(serve(t, answer("public")))); err != nil || string(data) != "public" {
		t.Errorf("a public URL gives %q, %v", data, err)
	}
	if got := stateOf(f.Repo(t.Context(), asPublic(git)+"/repo", "main")); got != "main" {
		t.Errorf("a public repo gives %s", got)
	}

	const refusal = "127.0.0.1 is not a public address"
	host := strings.TrimPrefix(inner.URL, "http://")
	for _, url := range []string{inner.URL, detour, "https://" + host} {
		_, err := f.File(t.Context(), url)
		wantError(t, err, refusal)
		_, _, err = f.Chart(t.Context(), url, "shop", "1.0.0")
		wantError(t, err, refusal)
		_, err = f.Repo(t.Context(), url+"/repo", "main")
		wantError(t, err, refusal)
	}
	_, err := f.Repo(t.Context(), "oci://"+host+"/manifests", "latest")
	wantError(t, err, refusal)
	if n := inner.requests.Load(); n != 0 {
		t.Errorf("%d requests got through", n)
	}
}

func TestHostedGitOverTLSInAnAllowedNetwork(t *testing.T) {
	dir, _ := newRepo(t)
	secure := httptest.NewTLSServer(gitBackend(t, dir))
	defer secure.Close()
	ca := testtool.WriteTree(t, map[string]string{"ca.pem": string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: secure.Certificate().Raw}))})
	t.Setenv("GIT_SSL_CAINFO", filepath.Join(ca, "ca.pem"))
	if got := stateOf(newFetcher(t, Options{Hosted: true, AllowedNetworks: []string{"127.0.0.0/8"}}).Repo(t.Context(), secure.URL+"/repo", "main")); got != "main" {
		t.Error(got)
	}
}

func TestAHostThatFailedIsNotTriedAgain(t *testing.T) {
	newHome(t, nil)
	s := serve(t, answer(""))
	f := newFetcher(t, Options{})
	var dialled atomic.Int32
	f.network.connect = func(context.Context, string, string) (net.Conn, error) {
		dialled.Add(1)
		return nil, &net.DNSError{Err: "read udp: port 53124"}
	}
	want := "can't reach " + strings.TrimPrefix(s.URL, "http://") + ": its name doesn't resolve"
	_, err := f.File(t.Context(), s.URL+"/a")
	wantError(t, err, want)
	_, _, err = f.Chart(t.Context(), s.URL, "shop", "1.0.0")
	wantError(t, err, want)
	_, err = f.Repo(t.Context(), s.URL+"/repo", "main")
	wantError(t, err, want)
	if dialled.Load() != 1 || s.requests.Load() != 0 {
		t.Errorf("%d dials and %d requests", dialled.Load(), s.requests.Load())
	}
}
