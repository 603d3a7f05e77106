// Package httpaction is the `http` action.
package httpaction

import (
	"context"
	"crypto/tls"
	"net/http"
	"net/netip"
	"sync/atomic"

	"github.com/aws/aws-sdk-go-v2/aws"

	"github.com/reprise/reprise/functions/actions/internal/diagnose"
	"github.com/reprise/reprise/functions/actions/internal/wire"
	"github.com/reprise/reprise/shared/action"
	"github.com/reprise/reprise/shared/clock"
	"github.com/reprise/reprise/shared/workflow"
)

// Config adjusts a Node. Its zero value reaches any address, on the system's clock.
type Config struct {
	// Clock gives the time from which a date in Retry-After is counted.
	Clock clock.Clock
	// Allow, if set, is asked about each address before it is dialled. See RefuseLocal.
	Allow func(netip.Addr) error
	// TLS, if set, replaces the default settings.
	TLS *tls.Config
	// Transport, if set, stands in for the network. An error from it leaves the attempt in doubt,
	// unless it is a *net.OpError whose Op is "dial".
	Transport http.RoundTripper
	// AWS gives the credentials that sign the requests of a service with `auth.aws`.
	AWS func(context.Context) (aws.Config, error)
}

// Node implements action.Node. It is safe for concurrent use, and keeps connections between attempts.
type Node struct {
	clock     clock.Clock
	transport http.RoundTripper
	loadAWS   func(context.Context) (aws.Config, error)
	aws       atomic.Pointer[aws.Config]
}

// New returns a Node.
func New(config Config) *Node {
	node := &Node{clock: config.Clock, transport: config.Transport, loadAWS: config.AWS}
	if node.clock == nil {
		node.clock = clock.Real{}
	}
	if node.transport == nil {
		node.transport = wire.New(wire.Options{Allow: config.Allow, TLS: config.TLS})
	}
	return node
}

// Attempt implements action.Node.
func (n *Node) Attempt(ctx context.Context, request action.Request) (any, *action.Failure) {
	outgoing, err := build(request)
	if err != nil {
		return nil, diagnose.Unbuildable(err)
	}
	ctx, cancel := diagnose.Deadline(ctx, request)
	defer cancel()
	e := &exchange{node: n, request: request, outgoing: outgoing}
	if request.Check || request.Mode == workflow.ModeSafe {
		return e.read(ctx)
	}
	return e.write(ctx)
}
