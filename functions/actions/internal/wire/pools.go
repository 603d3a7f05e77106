package wire

import (
	"context"
	"crypto/tls"
	"net"
	"net/http"
	"net/url"
	"time"

	"github.com/reprise/reprise/shared/workflow"
)

const (
	// idleTime is under the five seconds after which many servers close an idle connection, so
	// that a request seldom crosses such a close on its way.
	idleTime = 4 * time.Second
	// recentTime is far under the shortest such time in common use, which is one second.
	recentTime = 250 * time.Millisecond
	// connectTime bounds a dial and a handshake, which net/http lets outlive their request.
	connectTime     = 30 * time.Second
	idleConnections = 1024
	headerBytes     = 1 << 20
)

// Reuse says which kept connections a request may take. A request that crosses the server's
// close of one cannot be told from a request that was lost, and so is in doubt.
type Reuse int

// The choices, from the fastest to the most cautious.
const (
	AnyOpen Reuse = iota
	OnlyRecent
	Never
)

// ReuseFor spends on new connections as much as a doubt would cost a step in this mode.
func ReuseFor(mode workflow.Mode) Reuse {
	switch mode {
	case workflow.ModeCareful:
		return OnlyRecent
	case workflow.ModeNone:
		return Never
	}
	return AnyOpen
}

// pools holds a transport for each Reuse.
type pools [Never + 1]*http.Transport

type dialFunc func(ctx context.Context, network, address string) (net.Conn, error)

func newPools(dial dialFunc, proxy func(*http.Request) (*url.URL, error), config *tls.Config) pools {
	open := &http.Transport{
		Proxy: proxy,
		DialContext: func(ctx context.Context, network, address string) (net.Conn, error) {
			conn, err := dial(ctx, network, address)
			if err != nil {
				return nil, err
			}
			return &countingConn{Conn: conn}, nil
		},
		Protocols:              new(http.Protocols),
		TLSClientConfig:        config,
		TLSHandshakeTimeout:    connectTime,
		IdleConnTimeout:        idleTime,
		MaxIdleConns:           idleConnections,
		MaxIdleConnsPerHost:    idleConnections,
		MaxResponseHeaderBytes: headerBytes,
	}
	open.Protocols.SetHTTP1(true)
	recent, never := open.Clone(), open.Clone()
	// net/http also holds this against the wall clock as it takes a connection, so it is kept
	// after a Lambda was frozen or a laptop slept.
	recent.IdleConnTimeout = recentTime
	never.DisableKeepAlives = true
	return pools{AnyOpen: open, OnlyRecent: recent, Never: never}
}
