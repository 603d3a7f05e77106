// Package httpnode is the `http` action.
package httpnode

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"strings"

	"github.com/reprise/reprise/functions/nodes/internal/verdict"
	"github.com/reprise/reprise/functions/nodes/internal/wire"
	"github.com/reprise/reprise/shared/action"
	"github.com/reprise/reprise/shared/clock"
	"github.com/reprise/reprise/shared/failure"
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
}

// Node implements action.Node. It is safe for concurrent use, and keeps connections between attempts.
type Node struct {
	clock     clock.Clock
	transport http.RoundTripper
}

// New returns a Node.
func New(config Config) *Node {
	node := &Node{clock: config.Clock, transport: config.Transport}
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
		return nil, verdict.Unbuildable(err)
	}
	ctx, cancel := verdict.Deadline(ctx, request)
	defer cancel()
	read := request.Check || request.Mode == workflow.ModeSafe
	// Only an unkeyed write cannot get over a doubt, so only it pays for a new connection.
	delivery := &wire.Delivery{Fresh: !read && request.Mode != workflow.ModeKey}
	ctx = wire.Follow(ctx, delivery)

	for redirects := 0; ; redirects++ {
		response, err := n.transport.RoundTrip(outgoing.request(ctx))
		if err != nil {
			return nil, unanswered(ctx, outgoing, err, delivery, redirects)
		}
		note := ""
		switch {
		case !isRedirect(response):
		case !read:
			note = " (a redirect of a write is not followed)"
		case redirects == maxRedirects:
			note = fmt.Sprintf(" (past the limit of %d redirects)", maxRedirects)
		case outgoing.follow(response):
			discard(response)
			continue
		default:
			note = " (its Location is no http or https address)"
		}
		return n.judge(ctx, request, outgoing.label(), response, note)
	}
}

func unanswered(ctx context.Context, outgoing *outgoing, err error, delivery *wire.Delivery, redirects int) *action.Failure {
	sent := delivery.Sent
	if !delivery.Tried {
		operation, ok := errors.AsType[*net.OpError](err)
		sent = redirects > 0 || !ok || operation.Op != "dial"
	}
	failed := verdict.Unanswered(ctx, outgoing.label(), err, sent)
	if errors.Is(err, ErrLocalAddress) {
		failed.Category = failure.BadRequest
	}
	return failed
}

// judge turns a response into the step's output or its failure.
func (n *Node) judge(ctx context.Context, request action.Request, label string, response *http.Response, note string) (any, *action.Failure) {
	status := response.StatusCode
	content, err := readContent(response)
	output := outputOf(response, content.value)
	// The service may still be working on the earlier attempt, so this one settles nothing.
	busy := status == http.StatusConflict && request.EarlierDoubt && request.Mode == workflow.ModeKey && !request.Check
	failed := &action.Failure{
		Category: verdict.OfStatus(status), Status: status,
		Refused: verdict.Refuses(status) && !busy, RetryAfter: verdict.RetryAfter(response.Header, n.clock.Now()),
	}
	if busy {
		failed.Category = failure.Unavailable
	}
	success := status/100 == 2
	// Rules may read the body, so they cannot judge a 2xx whose body is missing.
	if request.Classify != nil && (err == nil || !success) {
		if as := request.Classify(output); as != "" {
			success, failed.Category, note = as == workflow.Success, failure.Category(as), " (classified as "+as+")"
		}
	}

	answer := strings.TrimSpace(fmt.Sprintf("%s answered %d %s", label, status, http.StatusText(status)))
	switch {
	case success && err == nil:
		return output, nil
	case success && errors.As(err, new(tooLarge)):
		failed.Category, failed.Applied = failure.TooLarge, status/100 == 2
		failed.Message = fmt.Sprintf("%s, but %v", answer, err)
	case success:
		broken := verdict.Unanswered(ctx, answer+", but its body could not be read", err, true)
		failed.Category, failed.Message = broken.Category, broken.Message
	default:
		failed.Message = answer + note
		if excerpt := verdict.Excerpt(request, content.text); excerpt != "" {
			failed.Message += ": " + excerpt
		}
	}
	return nil, failed
}
