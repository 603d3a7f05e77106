package httpaction

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"

	"github.com/reprise/reprise/functions/actions/internal/diagnose"
	"github.com/reprise/reprise/functions/actions/internal/wire"
	"github.com/reprise/reprise/shared/action"
	"github.com/reprise/reprise/shared/failure"
	"github.com/reprise/reprise/shared/workflow"
)

// exchange is one attempt: a request, and those that its redirects lead to.
type exchange struct {
	node     *Node
	request  action.Request
	outgoing *outgoing
	delivery wire.Delivery
	// answered is set once any of the requests has had a response.
	answered bool
	cookies  cookies
	// token is the OAuth token that the last request carried, and rejectedToken one that has got a 401.
	token, rejectedToken string
}

func (e *exchange) read(ctx context.Context) (any, *action.Failure) {
	last, failed := e.sendAndFollow(ctx)
	if failed != nil {
		return nil, failed
	}
	return e.judge(ctx, last)
}

func (e *exchange) write(ctx context.Context) (any, *action.Failure) {
	e.delivery.Reuse = wire.ReuseFor(e.request.Mode)
	response, failed := e.send(ctx) //nolint:bodyclose // receive closes it.
	if failed != nil {
		return nil, failed
	}
	first := e.receive(ctx, response)
	switch {
	case first.status == http.StatusSeeOther && first.classified == "":
		return e.seeOther(ctx, first, response)
	case isRedirect(response):
		first.note = "a redirect of a write is not followed"
	}
	return e.judge(ctx, first)
}

// seeOther fetches the result of a write that was applied. Only a rule of the step's can fail it now.
func (e *exchange) seeOther(ctx context.Context, first *answer, response *http.Response) (any, *action.Failure) {
	target := e.outgoing.target(response)
	if !isRedirect(response) || target == nil || origin(target) != origin(e.outgoing.url) {
		return first.output(), nil
	}
	e.outgoing.follow(response, target)
	e.outgoing.header.Del(keyHeader(e.request))
	e.delivery.Reuse = wire.AnyOpen
	last, failed := e.sendAndFollow(ctx)
	if failed != nil || last.unread != nil || last.status/100 != 2 && last.classified != workflow.Success {
		return first.output(), nil
	}
	return e.judge(ctx, last)
}

func (e *exchange) sendAndFollow(ctx context.Context) (*answer, *action.Failure) {
	for redirects := 0; ; redirects++ {
		response, failed := e.send(ctx)
		if failed != nil {
			return nil, failed
		}
		if !isRedirect(response) {
			return e.receive(ctx, response), nil
		}
		target := e.outgoing.target(response)
		if target != nil && redirects < maxRedirects {
			e.outgoing.follow(response, target)
			discard(response)
			continue
		}
		last := e.receive(ctx, response)
		last.note = fmt.Sprintf("past the limit of %d redirects", maxRedirects)
		if target == nil {
			last.note = "its Location is no http or https address"
		}
		return last, nil
	}
}

func (e *exchange) send(ctx context.Context) (*http.Response, *action.Failure) {
	sent := e.outgoing.request(wire.Follow(ctx, &e.delivery))
	e.token = ""
	if failed := e.signIn(ctx, sent); failed != nil {
		return nil, failed
	}
	e.protect(sent.Header)
	response, err := e.node.transport.RoundTrip(sent)
	if err != nil {
		return nil, e.unanswered(ctx, err)
	}
	if e.renews(response) {
		discard(response)
		e.delivery = wire.Delivery{Reuse: e.delivery.Reuse} // The 401 says that the request had no effect.
		return e.send(ctx)
	}
	e.answered = true
	e.protect(response.Header)
	e.cookies.add(e.outgoing.url, response.Header)
	return response, nil
}

func (e *exchange) unanswered(ctx context.Context, err error) *action.Failure {
	sent := e.delivery.Sent
	if !e.delivery.Tried {
		operation, ok := errors.AsType[*net.OpError](err)
		sent = e.answered || !ok || operation.Op != "dial"
	}
	failed := diagnose.Unanswered(ctx, e.outgoing.label(), err, sent)
	if errors.Is(err, ErrLocalAddress) {
		failed.Category = failure.BadRequest
	}
	return failed
}
