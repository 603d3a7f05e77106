// Package wire is an HTTP transport that sends a request at most once, and knows whether it did.
package wire

import (
	"context"
	"crypto/tls"
	"errors"
	"io"
	"net"
	"net/http"
	"net/http/httptrace"
	"net/netip"
	"net/url"
	"sync"
	"syscall"

	"golang.org/x/net/http/httpproxy"
)

var errLost = errors.New("the connection was lost before an answer came")

// Options adjust a Transport.
type Options struct {
	// Allow, if set, is asked about each address just before it is dialled. No proxy is used then,
	// since a proxy would dial in our place.
	Allow func(netip.Addr) error
	// TLS, if set, stands in place of DefaultTLS.
	TLS *tls.Config
}

// Transport is an http.RoundTripper. It speaks HTTP/1.1 only: net/http's HTTP/2 client sends again
// after some stream errors, and has no way to turn that off.
type Transport struct {
	plain pools
	// secure is put off, since reading certificates would slow the start of a process that needs none.
	secure func() (pools, error)
}

// New returns a Transport. It opens nothing until it is used.
func New(options Options) *Transport {
	dialer := &net.Dialer{Timeout: connectTime}
	if options.Allow != nil {
		dialer.Control = func(_, address string, _ syscall.RawConn) error {
			target, err := netip.ParseAddrPort(address)
			if err != nil {
				return err
			}
			return options.Allow(target.Addr())
		}
	}
	return newTransport(options, dialer.DialContext)
}

func newTransport(options Options, dial dialFunc) *Transport {
	proxies := httpproxy.FromEnvironment()
	if options.Allow != nil {
		proxies = &httpproxy.Config{}
	}
	proxyFor := proxies.ProxyFunc()
	// net/http asks for the proxy before each try, so this is where a resend is stopped.
	// A try that wrote nothing may still be repeated on another connection.
	proxy := func(request *http.Request) (*url.URL, error) {
		if request.Context().Value(tripKey{}).(*trip).wrote() {
			return nil, errLost
		}
		return proxyFor(request.URL)
	}
	return &Transport{
		plain: newPools(dial, proxy, options.TLS),
		secure: sync.OnceValues(func() (pools, error) {
			if options.TLS != nil {
				return newPools(dial, proxy, options.TLS), nil
			}
			config, err := DefaultTLS()
			return newPools(dial, proxy, config), err
		}),
	}
}

// Delivery follows the requests of one attempt.
type Delivery struct {
	Reuse Reuse
	// Tried is set once a request reached the transport, and Sent once any byte of one left.
	Tried, Sent bool
}

type (
	deliveryKey struct{}
	tripKey     struct{}
)

// Follow returns a context whose requests are recorded in delivery.
func Follow(ctx context.Context, delivery *Delivery) context.Context {
	return context.WithValue(ctx, deliveryKey{}, delivery)
}

// RoundTrip implements http.RoundTripper.
func (t *Transport) RoundTrip(request *http.Request) (response *http.Response, err error) {
	delivery, ok := request.Context().Value(deliveryKey{}).(*Delivery)
	if !ok {
		delivery = &Delivery{}
	}
	delivery.Tried = true
	transports := t.plain
	if request.URL.Scheme == "https" {
		if transports, err = t.secure(); err != nil {
			return nil, err
		}
	}
	current := &trip{}
	ctx := context.WithValue(request.Context(), tripKey{}, current)
	ctx = httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{GotConn: current.gotConn})
	response, err = transports[delivery.Reuse].RoundTrip(request.WithContext(ctx))
	delivery.Sent = delivery.Sent || err == nil || current.wrote()
	if errors.Is(err, io.EOF) {
		err = errLost
	}
	return response, err
}

// Do makes a Transport the HTTP client of an AWS SDK. It follows no redirect.
func (t *Transport) Do(request *http.Request) (*http.Response, error) { return t.RoundTrip(request) }
