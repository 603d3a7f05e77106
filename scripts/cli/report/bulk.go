package report

import (
	"context"
	"fmt"
	"time"

	"github.com/reprise/reprise/scripts/internal/client"
	"github.com/reprise/reprise/shared/view"
)

// BulkPreview prints the runs that a replay of many would take.
func (r *Reporter) BulkPreview(bulk *view.Bulk) {
	r.Screen.Print(bold.Linef("A preview: %s would be replayed, and nothing has changed.", selected(bulk)))
	for _, id := range bulk.Runs {
		r.Screen.Print(plain.Linef("  %s", id))
	}
	if more := bulk.Total - len(bulk.Runs); more > 0 {
		r.Screen.Print(dim.Linef("  and %d more", more))
	}
}

func selected(bulk *view.Bulk) string {
	if bulk.Counting {
		return "at least " + count(bulk.Total, "run")
	}
	return count(bulk.Total, "run")
}

// FollowBulk shows a replay of many until all of its replays have started, then waits for the
// runs that it lists. It returns the replay, and those runs counted by their status.
func (r *Reporter) FollowBulk(ctx context.Context, bulk *view.Bulk) (*view.Bulk, map[string]int, error) {
	defer r.Screen.Draw()
	r.Screen.Print(line{bold.Textf("Replaying %s", selected(bulk)), dim.Textf("  %v a second, as %s", bulk.PerSecond, bulk.ID)})
	for meter := r.meter("started"); bulk.Status == view.Running; {
		meter(bulk.Replayed+bulk.Skipped, bulk.Total)
		if err := r.Clock.Sleep(ctx, 3*frameTime); err != nil {
			return nil, nil, err
		}
		id := string(bulk.ID)
		var err error
		if bulk, err = patiently(ctx, r, func() (*view.Bulk, error) { return r.API.Bulk(ctx, id) }); err != nil {
			return nil, nil, err
		}
	}
	statuses, meter := map[string]int{}, r.meter("ended")
	for i := 0; i < len(bulk.Runs); {
		meter(i, len(bulk.Runs))
		run, err := patiently(ctx, r, func() (*view.Run, error) { return r.API.Await(ctx, bulk.Runs[i], 20*time.Second) })
		if err != nil {
			return nil, nil, err
		}
		// One that waits at a gate may do so for days.
		if run.Status != view.Running {
			statuses[run.Status]++
			i++
		}
	}
	r.bulkOutcome(bulk, statuses)
	return bulk, statuses, nil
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

func (r *Reporter) bulkOutcome(bulk *view.Bulk, statuses map[string]int) {
	summary := count(bulk.Replayed, "run") + " replayed"
	if bulk.Skipped > 0 {
		summary += fmt.Sprintf(", and %d skipped that could no longer be", bulk.Skipped)
	}
	if bulk.Status == view.Cancelled {
		summary += " before this was cancelled"
	}
	if bulk.Total > len(bulk.Runs) {
		summary += fmt.Sprintf(". Of the newest %d", len(bulk.Runs))
	}
	r.Screen.Print(plain.Linef("%s:", summary))
	for _, name := range []string{view.Succeeded, view.Waiting, view.Cancelled, view.Failed} {
		if statuses[name] > 0 {
			r.Screen.Print(line{plain.Text("  "), looks[name].mark(), looks[name].style.Textf("%d %s", statuses[name], name)})
		}
	}
	if statuses[view.Failed] > 0 {
		r.Suggest("See which:", "runs", "--status", view.Failed)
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
