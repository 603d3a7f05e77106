package report

import (
	"cmp"
	"context"
	"fmt"
	"strconv"
	"time"

	"github.com/reprise/reprise/scripts/internal/client"
	"github.com/reprise/reprise/shared/view"
)

// idsListed is the most runs that a preview names one by one.
const idsListed = 10

// BulkPreview prints what a replay of many would take, by incident, and what it would leave out.
func (r *Reporter) BulkPreview(bulk *view.Bulk) {
	r.Screen.Print(bold.Linef("A preview: %s would be replayed, and nothing has changed.", selected(bulk)))
	section(r, bulk.Causes, func(cause view.BulkCause) []line {
		return []line{text(strconv.Itoa(cause.Runs)), text(cause.Workflow), text(cmp.Or(string(cause.Step), noStep)), text(string(cause.Category))}
	}, "RUNS", "WORKFLOW", "STEP", "CATEGORY")
	if bulk.Total <= idsListed {
		section(r, bulk.Runs, func(id string) []line { return []line{text(id)} }, "RUN")
	}
	r.LeftOut(bulk)
}

// LeftOut prints how many runs a replay of many leaves out, and why, and how many go without their callers.
func (r *Reporter) LeftOut(bulk *view.Bulk) {
	if bulk.Alone > 0 {
		r.Screen.Print(text("Replayed alone: " + count(bulk.Alone, "called run") + ". Their callers do not go on, since that would also send called runs that are dismissed or not selected."))
	}
	section(r, bulk.LeftOut, func(left view.LeftOut) []line { return []line{text(strconv.Itoa(left.Runs)), text(left.Detail)} }, "LEFT OUT", "BECAUSE")
}

// Bulks prints a table of replays of many runs.
func (r *Reporter) Bulks(bulks []view.Bulk) {
	r.Screen.Print(r.Screen.Fit(table(r, bulks, func(b view.Bulk) []line {
		return []line{
			text(string(b.ID)), text(b.Status), text(r.moment(b.StartedAt)), text(fmt.Sprintf("%d of %d", b.Replayed, b.Total)),
			text(strconv.Itoa(b.Outcomes.Succeeded)), text(strconv.Itoa(b.Outcomes.Failed)), text(string(b.By)),
		}
	}, "REPLAY", "STATUS", "STARTED", "REPLAYED", "SUCCEEDED", "FAILED", "BY")...)...)
}

func selected(bulk *view.Bulk) string {
	if bulk.Counting {
		return "at least " + count(bulk.Total, "run")
	}
	return count(bulk.Total, "run")
}

// FollowBulk shows a replay of many until none of its runs is left to start or is running, and
// returns it. A run that waits may do so for days.
func (r *Reporter) FollowBulk(ctx context.Context, bulk *view.Bulk) (_ *view.Bulk, err error) {
	defer r.Screen.Draw()
	r.Screen.Print(line{bold.Textf("Replaying %s", selected(bulk)), dim.Textf("  %v a second, as %s", bulk.PerSecond, bulk.ID)})
	started, ended, id := r.meter("started"), r.meter("ended"), string(bulk.ID)
	for bulk.Status == view.Running || bulk.Outcomes.Running > 0 {
		if bulk.Status == view.Running {
			started(bulk.Replayed+bulk.Skipped, bulk.Total)
		} else {
			ended(bulk.Replayed-bulk.Outcomes.Running, bulk.Replayed)
		}
		if err := r.Clock.Sleep(ctx, 3*frameTime); err != nil {
			return nil, err
		}
		if bulk, err = patiently(ctx, r, func() (*view.Bulk, error) { return r.API.Bulk(ctx, id) }); err != nil {
			return nil, err
		}
	}
	r.bulkOutcome(bulk)
	return bulk, nil
}

// meter returns a function that draws a bar, or in a pipe prints a line for each tenth.
func (r *Reporter) meter(verb string) func(done, total int) {
	told := 0
	return func(done, total int) {
		words := plain.Textf("%d of %d %s", done, total, verb)
		r.Screen.Draw(append(append(line{plain.Text("  ")}, bar(done, total)...), words))
		if tenths := 10 * done / max(total, 1); tenths > told && !r.Screen.Live() {
			told = tenths
			r.Screen.Print(line{plain.Text("  "), words})
		}
	}
}

func (r *Reporter) bulkOutcome(bulk *view.Bulk) {
	summary, of := count(bulk.Replayed, "run")+" replayed", bulk.Outcomes
	if bulk.Skipped > 0 {
		summary += fmt.Sprintf(", and %d skipped that could no longer be", bulk.Skipped)
	}
	summary += map[string]string{view.Cancelled: " before this was cancelled", view.BulkHalted: " before this halted, since 20 in a row had failed again"}[bulk.Status]
	r.Screen.Print(plain.Linef("%s:", summary))
	counts := map[string]int{view.Succeeded: of.Succeeded, view.Waiting: of.Waiting, view.Cancelled: of.Cancelled, view.Failed: of.Failed, view.Skipped: of.Gone}
	for _, name := range []string{view.Succeeded, view.Waiting, view.Cancelled, view.Skipped, view.Failed} {
		if counts[name] > 0 {
			r.Screen.Print(line{plain.Text("  "), looks[name].mark(), looks[name].style.Textf("%d %s", counts[name], name)})
		}
	}
	r.LeftOut(bulk)
	if of.Failed > 0 {
		r.Suggest("See why:", "incidents")
	}
}

// patiently repeats a read while the server is away.
func patiently[T any](ctx context.Context, r *Reporter, read func() (*T, error)) (*T, error) {
	for began := r.Clock.Now(); ; {
		answer, err := read()
		if !client.Transient(err) || r.Clock.Now().Sub(began) > patience || r.Clock.Sleep(ctx, time.Second) != nil {
			return answer, err
		}
	}
}
