package remote

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"
)

const connectTimeout = 10 * time.Second

// network makes every connection. It remembers the hosts that are down, and guards addresses when hosted.
type network struct {
	guarded bool
	allowed []netip.Prefix
	resolve func(ctx context.Context, network, host string) ([]netip.Addr, error)
	connect func(ctx context.Context, network, address string) (net.Conn, error)
	// down maps host:port to its *unreachableError.
	down sync.Map
}

func newNetwork(guarded bool, allowed []string) (*network, error) {
	n := &network{guarded: guarded, resolve: net.DefaultResolver.LookupNetIP, connect: (&net.Dialer{}).DialContext}
	for _, text := range allowed {
		text = strings.TrimSpace(text)
		prefix, err := netip.ParsePrefix(text)
		if err != nil {
			address, err := netip.ParseAddr(text)
			if err != nil {
				const format = "the allowed network %q is neither a CIDR range such as 10.0.0.0/8 nor an address"
				return nil, fmt.Errorf(format, text)
			}
			prefix = netip.PrefixFrom(address, address.BitLen())
		}
		n.allowed = append(n.allowed, prefix)
	}
	return n, nil
}

// unreachableError reads the same for the call that failed and for those that then fail fast, so that reports don't
// vary.
type unreachableError struct{ address, reason string }

func (e *unreachableError) Error() string { return "can't reach " + e.address + ": " + e.reason }

// refusedError is the guard's answer. It names no address, which would tell a stranger about the private network.
type refusedError struct{ host string }

func (e *refusedError) Error() string {
	return e.host + " is not a public address, and is outside the allowed networks"
}

func (n *network) markDown(address, reason string) error {
	first, _ := n.down.LoadOrStore(address, &unreachableError{address, reason})
	return first.(error)
}

func (n *network) checkUp(address string) error {
	known, _ := n.down.Load(address)
	err, _ := known.(error)
	return err
}

func (n *network) dial(ctx context.Context, _, address string) (net.Conn, error) {
	if err := n.checkUp(address); err != nil {
		return nil, err
	}
	limited, cancel := context.WithTimeout(ctx, connectTimeout)
	defer cancel()
	dial := n.connect
	if n.guarded {
		dial = n.connectIfPermitted
	}
	conn, err := dial(limited, "tcp", address)
	if _, refused := errors.AsType[*refusedError](err); err == nil || refused || ctx.Err() != nil {
		return conn, err
	}
	return nil, n.markDown(address, reasonOf(err))
}

// reasonOf leaves out the addresses and ports in err, which differ from run to run.
func reasonOf(err error) string {
	if _, ok := errors.AsType[*net.DNSError](err); ok {
		return "its name doesn't resolve"
	}
	if errno, ok := errors.AsType[syscall.Errno](err); ok {
		return errno.Error()
	}
	return "it doesn't answer"
}

// connectIfPermitted connects to the very address that it checked, so that a second lookup can't give another.
func (n *network) connectIfPermitted(ctx context.Context, protocol, address string) (net.Conn, error) {
	host, port, err := net.SplitHostPort(address)
	if err != nil {
		return nil, err
	}
	var addresses []netip.Addr
	if literal, notLiteral := netip.ParseAddr(host); notLiteral == nil {
		addresses = []netip.Addr{literal}
	} else if addresses, err = n.resolve(ctx, "ip", host); err != nil {
		return nil, err
	}
	err = &refusedError{host}
	for _, ip := range addresses {
		if ip = ip.Unmap().WithZone(""); !n.permits(ip) {
			continue
		}
		// One address that drops packets must leave time for the next.
		attempt, cancel := context.WithTimeout(ctx, connectTimeout/time.Duration(min(len(addresses), 3)))
		var conn net.Conn
		conn, err = n.connect(attempt, protocol, net.JoinHostPort(ip.String(), port))
		cancel()
		if err == nil {
			return conn, nil
		}
	}
	return nil, err
}

func (n *network) permits(ip netip.Addr) bool {
	return isPublic(ip) || slices.ContainsFunc(n.allowed, func(p netip.Prefix) bool { return p.Contains(ip) })
}

func isPublic(ip netip.Addr) bool {
	if netip.MustParsePrefix("64:ff9b::/96").Contains(ip) {
		// NAT64 leads to the IPv4 address in the last four bytes.
		bytes := ip.As16()
		ip = netip.AddrFrom4([4]byte(bytes[12:]))
	}
	reserved := []string{
		"0.0.0.0/8", "100.64.0.0/10", "192.0.0.0/24", "198.18.0.0/15", "240.0.0.0/4",
		"168.63.129.16/32", // Azure's host agent
		"::/96", "64:ff9b:1::/48", "2001::/32", "2002::/16", "fec0::/10",
	}
	return ip.IsGlobalUnicast() && !ip.IsPrivate() &&
		!slices.ContainsFunc(reserved, func(p string) bool { return netip.MustParsePrefix(p).Contains(ip) })
}
