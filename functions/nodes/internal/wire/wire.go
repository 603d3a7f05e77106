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
	"sync/atomic"
	"syscall"
	"time"
)

const (
	// idleTime is under the five seconds after which many servers close an idle connection, so
	// that a request seldom crosses such a close on its way.
	idleTime = 4 * time.Second
	// connectTime bounds a dial and a handshake, which net/http lets outlive their request.
	connectTime     = 30 * time.Second
	idleConnections = 1024
	headerBytes     = 1 << 20
)

var errLost = errors.New("the connection was lost before an answer came")

// Options adjust a Transport.
type Options struct {
	// Allow, if set, is asked about each address just before it is dialled. No proxy is used then,
	// since a proxy would dial in our place.
	Allow func(netip.Addr) error
	// TLS, if set, replaces the default settings.
	TLS *tls.Config
}

// Transport is an http.RoundTripper. It speaks HTTP/1.1 only: net/http's HTTP/2 client sends again
// after some stream errors, and has no way to turn that off.
type Transport struct {
	pooled, fresh *http.Transport
}

// New returns a Transport. It opens nothing until it is used.
func New(options Options) *Transport {
	dialer := &net.Dialer{Timeout: connectTime}
	proxy := http.ProxyFromEnvironment
	if options.Allow != nil {
		proxy = http.ProxyURL(nil)
		dialer.Control = func(_, address string, _ syscall.RawConn) error {
			target, err := netip.ParseAddrPort(address)
			if err != nil {
				return err
			}
			return options.Allow(target.Addr())
		}
	}
	pooled := &http.Transport{
		// net/http asks for the proxy before each try, so this is where a resend is stopped.
		// A try that wrote nothing may still be repeated on another connection.
		Proxy: func(request *http.Request) (*url.URL, error) {
			if request.Context().Value(tripKey{}).(*trip).wrote() {
				return nil, errLost
			}
			return proxy(request)
		},
		DialContext: func(ctx context.Context, network, address string) (net.Conn, error) {
			conn, err := dialer.DialContext(ctx, network, address)
			if err != nil {
				return nil, err
			}
			return &countingConn{Conn: conn}, nil
		},
		Protocols:              new(http.Protocols),
		TLSClientConfig:        options.TLS,
		TLSHandshakeTimeout:    connectTime,
		IdleConnTimeout:        idleTime,
		MaxIdleConns:           idleConnections,
		MaxIdleConnsPerHost:    idleConnections,
		MaxResponseHeaderBytes: headerBytes,
	}
	pooled.Protocols.SetHTTP1(true)
	fresh := pooled.Clone()
	fresh.DisableKeepAlives = true
	return &Transport{pooled: pooled, fresh: fresh}
}

// Delivery follows the requests of one attempt.
type Delivery struct {
	// Fresh asks for a connection of the request's own. A kept one may have been closed from the
	// other side, and a request written to it could not be told from one that was lost.
	Fresh bool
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
func (t *Transport) RoundTrip(request *http.Request) (*http.Response, error) {
	delivery, ok := request.Context().Value(deliveryKey{}).(*Delivery)
	if !ok {
		delivery = &Delivery{}
	}
	transport := t.pooled
	if delivery.Fresh {
		transport = t.fresh
	}
	current := &trip{}
	ctx := context.WithValue(request.Context(), tripKey{}, current)
	ctx = httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{GotConn: current.gotConn})
	response, err := transport.RoundTrip(request.WithContext(ctx))
	delivery.Tried = true
	delivery.Sent = delivery.Sent || err == nil || current.wrote()
	if errors.Is(err, io.EOF) {
		err = errLost
	}
	return response, err
}

// Do makes a Transport the HTTP client of an AWS SDK. It follows no redirect.
func (t *Transport) Do(request *http.Request) (*http.Response, error) { return t.RoundTrip(request) }

// trip is one request's hold on a connection, taken after any handshake. net/http has stopped
// writing by the time it reports an error, so the count is final then.
type trip struct {
	conn   *countingConn
	before int64
}

func (t *trip) gotConn(info httptrace.GotConnInfo) {
	conn := info.Conn
	for {
		layer, ok := conn.(*tls.Conn)
		if !ok {
			break
		}
		conn = layer.NetConn()
	}
	t.conn = conn.(*countingConn)
	t.before = t.conn.written.Load()
}

func (t *trip) wrote() bool { return t.conn != nil && t.conn.written.Load() > t.before }

type countingConn struct {
	net.Conn
	written atomic.Int64
}

// Write counts before it writes and corrects after, so that the count is never too low.
func (c *countingConn) Write(data []byte) (int, error) {
	c.written.Add(int64(len(data)))
	n, err := c.Conn.Write(data)
	c.written.Add(int64(n - len(data)))
	return n, err
}
