package flowtest

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"slices"

	"github.com/reprise/reprise/functions/actions"
	"github.com/reprise/reprise/functions/actions/httpaction"
	"github.com/reprise/reprise/scripts/internal/sandbox"
	"github.com/reprise/reprise/shared/action"
	"github.com/reprise/reprise/shared/failure"
	"github.com/reprise/reprise/shared/ledger"
	"github.com/reprise/reprise/shared/node"
	"github.com/reprise/reprise/shared/secret"
	"github.com/reprise/reprise/shared/workflow"
)

// world is all that lies outside a run: it answers every action, and keeps what was sent.
type world struct {
	box      *sandbox.Sandbox
	registry node.Registry
	secrets  map[string]any
	// layers are the mocks of the file, the test and its replays. A later one hides an earlier.
	layers  []mocks
	used    map[turn]int
	sent    []sent
	outages []outage
	plans   []*workflow.Plan
}

// turn is one site's way through one mock.
type turn struct {
	mock *mock
	site string
}

// sent is a request that reached its service.
type sent struct {
	site
	request action.Request
	answer  answer
	mocked  bool
}

// Get implements secret.Source. The placeholder is an address, so that it also serves as a webhook.
func (w *world) Get(_ context.Context, name string) (string, error) {
	value, given := w.secrets[name]
	if !given {
		return "https://secret.invalid/" + name, nil
	}
	if text, _ := value.(string); text != "" {
		return text, nil
	}
	return "", fmt.Errorf("secret %s %w", name, secret.ErrMissing)
}

func (w *world) nodes() action.Nodes {
	nodes := action.Nodes{}
	for _, spec := range actions.All {
		nodes[spec.Kind] = action.Func(func(ctx context.Context, request action.Request) (any, *action.Failure) {
			// The attempt's deadline is on the real clock, where a busy computer could pass it.
			return w.attempt(context.WithoutCancel(ctx), spec, request)
		})
	}
	return nodes
}

// next takes a site's next answer, and reports whether it has a mock.
func (w *world) next(at site, check bool) (answer, bool) {
	for _, layer := range slices.Backward(w.layers) {
		if m := layer.find(at, check); m != nil {
			key := turn{m, at.acrossRounds(w.plans)}
			w.used[key]++
			return m.answers[min(w.used[key], len(m.answers))-1], true
		}
	}
	return answer{}, false
}

func (w *world) origin(ctx context.Context, id string) (origin, error) {
	run, err := w.box.Ledger.Run(ctx, id)
	if err != nil {
		return origin{}, err
	}
	if run.Trigger.Kind == ledger.ByError || run.Trigger.Kind == ledger.ByOutage {
		return handlerOrigin(run.Workflow), nil
	}
	if run.Trigger.Kind != ledger.ByCall {
		return origin{workflow: run.Workflow}, nil
	}
	call, err := w.box.Ledger.Step(ctx, run.Trigger.Run, *run.Trigger.Call)
	if err != nil {
		return origin{}, err
	}
	caller, err := w.origin(ctx, run.Trigger.Run)
	return caller.site(call.Path).called(run.Workflow), err
}

func (w *world) attempt(ctx context.Context, spec action.Spec, request action.Request) (any, *action.Failure) {
	if request = signedIn(request); request.Service != nil && w.isDown(request.Service.Name) {
		return nil, refusedConnection(request.Service.Name)
	}
	if request.Run == "" { // A probe that is no step's.
		return nil, nil
	}
	from, err := w.origin(ctx, request.Run)
	if err != nil {
		return nil, &action.Failure{Category: failure.Crash, Message: err.Error(), Refused: true}
	}
	at := from.site(request.Path)
	if failed := w.unbuildable(ctx, spec, request); failed != nil {
		return nil, failed
	}
	a, mocked := w.next(at, request.Check)
	local := w.local(spec)
	if request.Workflow == understudy {
		local = nil
	} else {
		w.sent = append(w.sent, sent{site: at, request: request, answer: a, mocked: mocked || local != nil})
	}

	if a.after > request.Timeout {
		a = answer{fail: failure.Timeout, inDoubt: true}
	}
	if a.fail == failure.Timeout && a.after == 0 && a.response.Status == 0 && request.Workflow != understudy {
		a.after, a.message = request.Timeout, cmp.Or(a.message, "no answer within "+request.Timeout.String())
	}
	if a.after > 0 && w.box.Clock.Sleep(ctx, a.after) != nil {
		return nil, &action.Failure{Category: failure.Crash, Message: "the test has ended"}
	}
	switch {
	case a.fail != "":
		return nil, &action.Failure{
			Category: a.fail, Message: cmp.Or(a.message, "a mocked failure"), Status: a.response.Status,
			Refused: !a.inDoubt, RetryAfter: a.retryAfter,
		}
	case a.hasOutput:
		return a.output, nil
	case spec.Reach == action.Web:
		request.Timeout = 0
		return spec.New(action.Env{Clock: w.box.Clock, HTTP: w.web(a.response)}).Attempt(ctx, request)
	case local != nil && (spec.Reach == action.Ledger || !mocked):
		return local.Attempt(ctx, request)
	}
	return spec.MockOutput, nil
}

// local gives the real node of an action that runs inside Reprise, or nil.
func (w *world) local(spec action.Spec) action.Node {
	if leavesReprise(spec) {
		return nil
	}
	return spec.New(action.Env{Clock: w.box.Clock, Ledger: w.box.Ledger, Emit: w.box.Events.Emit, Registry: w.registry})
}

func leavesReprise(spec action.Spec) bool {
	return spec.Reach == action.Service || spec.Reach == action.Web
}

func (w *world) web(transport http.RoundTripper) action.Node {
	return httpaction.New(httpaction.Config{Clock: w.box.Clock, Transport: transport, AWS: testAccount})
}

// unbuildable lets the real node go as far as the wire, so that a request that production would
// refuse to send fails in a test too.
func (w *world) unbuildable(ctx context.Context, spec action.Spec, request action.Request) *action.Failure {
	if !leavesReprise(spec) {
		return nil
	}
	wire := &cutWire{}
	node := spec.New(action.Env{Clock: w.box.Clock, HTTP: w.web(wire), AWS: wire.awsConfig})
	request.Timeout = 0
	if _, failed := node.Attempt(ctx, request); !wire.reached {
		return failed
	}
	return nil
}
