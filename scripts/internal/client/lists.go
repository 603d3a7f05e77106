package client

import (
	"context"
	"iter"
	"maps"
	"net/url"
	"strconv"

	"github.com/reprise/reprise/shared/view"
)

const pageSize = 1000

// List is a list of the API's. Nothing is fetched until it is read.
type List[T any] struct {
	client *Client
	route  string
	query  url.Values
}

// Each gives the first items, or all if most is 0, a page at a time. An error ends it.
func (l List[T]) Each(ctx context.Context, most int) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		for cursor, given := "", 0; ; {
			size := pageSize
			if most > 0 {
				size = min(size, most-given)
			}
			values := query("limit", strconv.Itoa(size), "cursor", cursor)
			maps.Copy(values, l.query)
			page, err := get[view.Page[T]](ctx, l.client, l.route, values)
			if err != nil {
				yield(*new(T), err)
				return
			}
			for _, item := range page.Items {
				if given++; !yield(item, nil) || given == most {
					return
				}
			}
			if cursor = string(page.Next); cursor == "" {
				return
			}
		}
	}
}

// First gives the first items, or all if most is 0. It is never nil without an error.
func (l List[T]) First(ctx context.Context, most int) ([]T, error) {
	items := []T{}
	for item, err := range l.Each(ctx, most) {
		if err != nil {
			return nil, err
		}
		items = append(items, item)
	}
	return items, nil
}

// All gives every item.
func (l List[T]) All(ctx context.Context) ([]T, error) { return l.First(ctx, 0) }

// Workflows lists the workflows by name.
func (c *Client) Workflows() List[view.WorkflowSummary] {
	return List[view.WorkflowSummary]{c, route("workflows"), nil}
}

// RunFilter selects runs. Status may hold several, with commas.
type RunFilter struct{ Workflow, Status, Since, Until, Label, Text string }

// Runs lists runs, newest first.
func (c *Client) Runs(f RunFilter) List[view.Run] {
	return List[view.Run]{c, route("runs"), query("workflow", f.Workflow, "status", f.Status, "since", f.Since, "until", f.Until, "label", f.Label, "q", f.Text)}
}

// StepFilter selects steps: by Status, with commas; with Scope `top` those outside foreach items;
// or those within the items of the foreach at a path.
type StepFilter struct{ Status, Scope, Foreach string }

// Steps lists a run's steps in order.
func (c *Client) Steps(run string, f StepFilter) List[view.Step] {
	return List[view.Step]{c, route("runs", run, "steps"), query("status", f.Status, "scope", f.Scope, "foreach", f.Foreach)}
}

// Log lists a run's log, oldest first.
func (c *Client) Log(run string) List[view.LogLine] {
	return List[view.LogLine]{c, route("runs", run, "log"), nil}
}

// TopLog is the part of a run's log that is outside foreach items.
func (c *Client) TopLog(run string) List[view.LogLine] {
	return List[view.LogLine]{c, route("runs", run, "log"), query("scope", "top")}
}

// Approvals lists the open approvals of a run, or of all if it is empty, oldest first.
func (c *Client) Approvals(run string) List[view.Approval] {
	return List[view.Approval]{c, route("approvals"), query("run", run)}
}

// DeadLetters lists the open dead letters of a run, or of all if it is empty, newest first.
func (c *Client) DeadLetters(run string) List[view.DeadLetter] {
	return List[view.DeadLetter]{c, route("dead-letters"), query("run", run)}
}

// Services lists the services by name.
func (c *Client) Services() List[view.Service] { return List[view.Service]{c, route("services"), nil} }

// Incidents lists the incidents, the one that began last first.
func (c *Client) Incidents() List[view.Incident] {
	return List[view.Incident]{c, route("incidents"), nil}
}

// Bulks lists the replays of many runs, newest first.
func (c *Client) Bulks() List[view.Bulk] { return List[view.Bulk]{c, route("replays"), nil} }
