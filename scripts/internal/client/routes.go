package client

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"net/url"
	"path"
	"time"

	"github.com/reprise/reprise/shared/jsonvalue"
	"github.com/reprise/reprise/shared/view"
)

// Workflow is a recorded version of a workflow, or the current one if the version is empty.
func (c *Client) Workflow(ctx context.Context, name, version string) (*view.Workflow, error) {
	return get[view.Workflow](ctx, c, route("workflows", name), query("version", version))
}

// Start starts a run. With a key that was used before, it gives the first run instead.
func (c *Client) Start(ctx context.Context, workflow string, input json.RawMessage, key string) (*view.Run, error) {
	return call[view.Run](ctx, c, request{method: http.MethodPost, route: route("workflows", workflow, "runs"), body: input, header: once(key)})
}

func once(key string) http.Header {
	if key == "" {
		return nil
	}
	return http.Header{"Idempotency-Key": {key}}
}

// Run is a run as it stands.
func (c *Client) Run(ctx context.Context, id string) (*view.Run, error) {
	return get[view.Run](ctx, c, route("runs", id), nil)
}

// Await is the run once it is no longer running, or as it stands after the wait (25 s at most).
func (c *Client) Await(ctx context.Context, id string, wait time.Duration) (*view.Run, error) {
	return get[view.Run](ctx, c, route("runs", id), url.Values{"wait": {wait.String()}})
}

// Step is the record at one path.
func (c *Client) Step(ctx context.Context, run, stepPath string) (*view.Step, error) {
	return get[view.Step](ctx, c, route("runs", run, "steps", stepPath), nil)
}

// Cancel cancels a run.
func (c *Client) Cancel(ctx context.Context, id string) (*view.Run, error) {
	return post[view.Run](ctx, c, route("runs", id, "cancel"), struct{}{})
}

// Replay starts a further execution of a run.
func (c *Client) Replay(ctx context.Context, id string, fields view.ReplayRequest) (*view.Run, error) {
	fields.Preview = false
	return post[view.Run](ctx, c, route("runs", id, "replay"), fields)
}

// Preview says what Replay would do.
func (c *Client) Preview(ctx context.Context, id string, fields view.ReplayRequest) (*view.Preview, error) {
	fields.Preview = true
	return post[view.Preview](ctx, c, route("runs", id, "replay"), fields)
}

// StartBulk starts a replay of many runs, or previews it.
func (c *Client) StartBulk(ctx context.Context, fields view.BulkRequest) (*view.Bulk, error) {
	return post[view.Bulk](ctx, c, route("replays"), fields)
}

// Bulk is the progress of a replay of many runs.
func (c *Client) Bulk(ctx context.Context, id string) (*view.Bulk, error) {
	return get[view.Bulk](ctx, c, route("replays", id), nil)
}

// CancelBulk keeps a replay of many runs from starting any more.
func (c *Client) CancelBulk(ctx context.Context, id string) (*view.Bulk, error) {
	return post[view.Bulk](ctx, c, route("replays", id, "cancel"), struct{}{})
}

// Decide approves or rejects an open approval.
func (c *Client) Decide(ctx context.Context, id string, approve bool, comment string) (*view.Decided, error) {
	return post[view.Decided](ctx, c, route("approvals", id), view.Decision{Approve: &approve, Comment: comment})
}

// Dismiss closes a dead letter.
func (c *Client) Dismiss(ctx context.Context, id string) error {
	return c.remove(ctx, route("dead-letters", id))
}

// Erase erases a run.
func (c *Client) Erase(ctx context.Context, id string) error { return c.remove(ctx, route("runs", id)) }

// Memory is a value of the memory store.
func (c *Client) Memory(ctx context.Context, key string) (*view.Memory, error) {
	return get[view.Memory](ctx, c, route("memory", key), nil)
}

// Forget removes a key from the memory store.
func (c *Client) Forget(ctx context.Context, key string) error {
	return c.remove(ctx, route("memory", key))
}

func (c *Client) remove(ctx context.Context, route string) error {
	_, err := call[struct{}](ctx, c, request{method: http.MethodDelete, route: route})
	return err
}

// DismissRun takes a failed run out of its incident.
func (c *Client) DismissRun(ctx context.Context, id string) (*view.Run, error) {
	return post[view.Run](ctx, c, route("runs", id, "dismiss"), struct{}{})
}

// DismissIncident dismisses the runs of an incident.
func (c *Client) DismissIncident(ctx context.Context, fields view.DismissRequest) (*view.Dismissed, error) {
	return post[view.Dismissed](ctx, c, route("incidents", "dismiss"), fields)
}

// CancelMany cancels the open runs that match, or previews that.
func (c *Client) CancelMany(ctx context.Context, fields view.CancellationRequest) (*view.Cancellation, error) {
	return post[view.Cancellation](ctx, c, route("cancellations"), fields)
}

// SwitchService does one of `pause` and `resume` to a service.
func (c *Client) SwitchService(ctx context.Context, name, verb string) (*view.Service, error) {
	return post[view.Service](ctx, c, route("services", name, verb), struct{}{})
}

// SwitchWorkflow does one of `pause` and `resume` to a workflow.
func (c *Client) SwitchWorkflow(ctx context.Context, name, verb string) (*view.Pause, error) {
	return post[view.Pause](ctx, c, route("workflows", name, verb), struct{}{})
}

// Emit sends an event. With an idempotency key that was used before, it sends none.
func (c *Client) Emit(ctx context.Context, name string, event view.Event, idempotencyKey string) (*view.Emitted, error) {
	body, err := jsonvalue.Marshal(event)
	if err != nil {
		return nil, err
	}
	return call[view.Emitted](ctx, c, request{method: http.MethodPost, route: route("events", name), body: body, header: once(idempotencyKey)})
}

// Delivery is the headers and query, or the group, that came with a run's start.
func (c *Client) Delivery(ctx context.Context, run string) (json.RawMessage, error) {
	return c.fetch(ctx, route("runs", run, "trigger"))
}

// Value gives a value of an answer whole: as it is, or fetched if it is a reference.
func (c *Client) Value(ctx context.Context, value json.RawMessage) (json.RawMessage, error) {
	ref, isRef := view.RefOf(value)
	if !isRef {
		return value, nil
	}
	// Cleaning roots the route, so that it cannot change the host that gets the credentials.
	return c.fetch(ctx, path.Clean("/"+ref.Route))
}

// fetch follows a redirect to the store's own link, which gets no credentials.
func (c *Client) fetch(ctx context.Context, route string) ([]byte, error) {
	body, err := c.send(ctx, request{method: http.MethodGet, route: route})
	moved, isMoved := errors.AsType[*redirect](err)
	if !isMoved {
		return body, err
	}
	out, err := http.NewRequestWithContext(ctx, http.MethodGet, moved.link.String(), nil)
	if err != nil {
		return nil, err
	}
	return c.do(out)
}

// query takes names and values by turns, and leaves out the empty values.
func query(pairs ...string) url.Values {
	values := url.Values{}
	for i := 0; i < len(pairs); i += 2 {
		if pairs[i+1] != "" {
			values.Set(pairs[i], pairs[i+1])
		}
	}
	return values
}
