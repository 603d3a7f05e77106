package simulation

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"slices"
	"time"

	"github.com/reprise/reprise/functions/actions/httpaction"
	"github.com/reprise/reprise/shared/action"
	"github.com/reprise/reprise/shared/jsonvalue"
	"github.com/reprise/reprise/shared/workflow"
)

// nodes sends every kind of request through the real http node to the one upstream, so that the
// product's own code puts the key in and judges the answer.
func (w *world) nodes() action.Nodes {
	node := action.Func(func(ctx context.Context, request action.Request) (any, *action.Failure) {
		web := httpaction.New(httpaction.Config{Clock: w.clock, Transport: exchange{processOf(ctx), request}})
		if request.Step.Kind != workflow.HTTP && !request.Check {
			request.Settings = object{"method": http.MethodPost, "url": service}
		}
		// The upstream keeps the timeout, on virtual time. The context's is on real time.
		request.Timeout = 0
		return web.Attempt(context.WithoutCancel(ctx), request)
	})
	nodes := action.Nodes{}
	for kind := range subjectAt {
		nodes[kind] = node
	}
	return nodes
}

// exchange is the network for one request.
type exchange struct {
	*process
	request action.Request
}

// mishap is a way in which a request fails.
type mishap struct {
	name string
	// applied is set if the upstream does the work all the same.
	applied bool
	answer  httpaction.Canned
	err     error
}

var mishaps = []mishap{
	{name: "no connection", err: &net.OpError{Op: "dial", Err: io.ErrClosedPipe}},
	{name: "402", answer: httpaction.Canned{Status: http.StatusPaymentRequired}},
	{name: "402", answer: httpaction.Canned{Status: http.StatusPaymentRequired}},
	{name: "429", answer: httpaction.Canned{Status: http.StatusTooManyRequests, Headers: map[string]string{"Retry-After": "20"}}},
	{name: "503", answer: httpaction.Canned{Status: http.StatusServiceUnavailable, Headers: map[string]string{"Retry-After": "600"}}},
	{name: "timeout", err: os.ErrDeadlineExceeded},
	{name: "503 after the work", applied: true, answer: httpaction.Canned{Status: http.StatusServiceUnavailable}},
	{name: "500 after the work", applied: true, answer: httpaction.Canned{Status: http.StatusInternalServerError}},
	{name: "timeout after the work", applied: true, err: os.ErrDeadlineExceeded},
	{name: "hang-up after the work", applied: true, err: io.ErrUnexpectedEOF},
}

// silences are the mishaps of a service that is down.
var silences = slices.DeleteFunc(slices.Clone(mishaps), func(m mishap) bool { return m.answer.Status/100 == 4 || m.answer.Headers != nil })

// RoundTrip implements http.RoundTripper.
func (e exchange) RoundTrip(sent *http.Request) (*http.Response, error) {
	if err := e.survive(); err != nil {
		return nil, err
	}
	if !e.request.Check {
		e.sawRequest(e.process, e.request)
	}
	if e.claim != nil && sent.Header.Get(e.request.KeyHeader) != "" {
		e.checkSameRequest(e.step(e.request.Run, e.claim.Address), e.request)
	}
	if e.request.Service != nil {
		defer e.sawServiceRequest(e.process, e.request)()
	}
	// Once it has left, a request arrives whatever becomes of its sender.
	e.underWay[e.request.Key]++
	e.sleep(e.between(time.Millisecond, 500*time.Millisecond))
	e.underWay[e.request.Key]--
	outcome := mishap{name: "answered", applied: true}
	if e.request.Service != nil && !e.calm && e.clock.Now().Before(e.service.downUntil) {
		outcome = pick(e.dice, silences...)
	} else if e.strikes(upstreamFails) {
		outcome = pick(e.dice, mishaps...)
	} else if e.stagedMishap != nil {
		outcome = *cmp.Or(e.stagedMishap(e.request), &outcome)
	}
	if outcome.applied {
		if answer := e.serve(sent); outcome.answer.Status == 0 {
			outcome.answer = answer
		}
	}
	e.tracef("p%d requests %s of %s, check %v, key %s: %s %d", e.number, e.request.Path, short(e.request.Run), e.request.Check, short(e.request.Key), outcome.name, outcome.answer.Status)
	if os.IsTimeout(outcome.err) {
		e.sleep(e.request.Timeout)
	} else {
		e.sleep(e.between(time.Millisecond, 3*time.Second))
	}
	if err := e.survive(); err != nil {
		return nil, err
	}
	if outcome.err != nil {
		return nil, outcome.err
	}
	return outcome.answer.RoundTrip(sent)
}

// serve does what the request asks.
func (e exchange) serve(sent *http.Request) httpaction.Canned {
	request := e.request
	switch {
	case request.Check && e.applied[request.Key]:
		e.count("check: applied")
	case request.Check:
		e.count("check: not applied")
		return httpaction.Canned{Status: http.StatusNotFound}
	case request.Mode == workflow.ModeSafe:
		return httpaction.Canned{Body: e.read()}
	case e.claim != nil:
		write := application{
			request: request, step: e.step(request.Run, e.claim.Address), attempt: e.claim.Attempts[len(e.claim.Attempts)-1], at: e.clock.Now(),
		}
		if e.Without != KeyDelivery {
			write.key = sent.Header.Get(request.KeyHeader)
		}
		subject := fmt.Sprint(jsonvalue.At(request.Settings, subjectAt[request.Step.Kind]...))
		return httpaction.Canned{Status: e.write(write, e.effectOf(request, subject))}
	}
	return httpaction.Canned{}
}

// effectOf names what a write does in the world. The name follows neither from the key nor
// from anything that a replay may change: an item's other fields, or the rest of the request.
func (e exchange) effectOf(request action.Request, subject string) string {
	switch settings := request.Step.Action; {
	case settings.Idempotency.Key != nil:
		return fmt.Sprintf("%s of %s for %s", request.Step.ID, request.Workflow, subject)
	case settings.Undoes != "":
		// Each time that a step runs, there is something new to undo.
		target := e.step(request.Run, e.claim.Scope.Of(e.planOf(e.claim).Step(settings.Undoes)))
		subject += fmt.Sprintf(", undoing execution %d of %s", target.ran, settings.Undoes)
	}
	path := request.Step.ID
	if call := e.callerOf(request.Run); call != nil {
		path = call.ID + "/" + path
	}
	return fmt.Sprintf("%s of run %s for %s", path, short(e.root(request.Run).ID), subject)
}
