package history

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/reprise/reprise/shared/failure"
	"github.com/reprise/reprise/shared/ledger"
	"github.com/reprise/reprise/shared/view"
	"github.com/reprise/reprise/shared/workflow"
)

// logPosition is a place in the log. Lines live in the steps' records, so the log is read a
// stretch of steps at a time, as many as one walk covers, and each stretch is put in time order.
type logPosition struct {
	Stretch position `json:"s"`
	// Time is that of the next line, and Ties counts the lines of that very time before it.
	Time time.Time `json:"t"`
	Ties int       `json:"n"`
}

// Log lists a run's log, oldest first. In a run of more than about 10,000 steps, that order holds
// within each stretch of that many.
func (r Reader) Log(ctx context.Context, run *ledger.Run, extent Extent, paging Paging) (view.Page[view.LogLine], error) {
	const list = "log"
	page := view.Page[view.LogLine]{Items: []view.LogLine{}}
	start, err := decodeCursor[logPosition](list, paging.Cursor)
	if err != nil {
		return page, err
	}
	lines, next, err := r.stretch(ctx, run, extent, start.Stretch)
	if err != nil {
		return page, err
	}
	at, size := logPosition{Stretch: start.Stretch}, 0
	for _, line := range lines {
		if !line.Time.Equal(at.Time) {
			at.Time, at.Ties = line.Time.Time, 0
		}
		if at.Time.After(start.Time) || at.Time.Equal(start.Time) && at.Ties >= start.Ties {
			if len(page.Items) == paging.Limit || size >= pageBytes {
				page.Next = encodeCursor(list, at)
				return page, nil
			}
			page.Items, size = append(page.Items, line), size+len(line.Message)+fieldsBytes
		}
		at.Ties++
	}
	if next != nil {
		page.Next = encodeCursor(list, logPosition{Stretch: *next})
	}
	return page, nil
}

// stretch gives the lines of one stretch in time order, and where the next begins, if one does.
func (r Reader) stretch(ctx context.Context, run *ledger.Run, extent Extent, start position) (lines []view.LogLine, next *position, err error) {
	own := runLines(run)
	if extent.Foreach == "" && len(start.Scope) == 0 {
		lines = append(lines, own[0])
	}
	walk := &walk{ledger: r.Ledger, run: run, extent: extent, wanted: chunkRecords, visit: func(step *ledger.Step, at position) (bool, error) {
		lines = append(lines, stepLines(step, view.Text(at.String()))...)
		return true, nil
	}}
	paused, err := walk.from(ctx, start)
	if paused {
		next = &walk.resume
	} else if extent.Foreach == "" {
		lines = append(lines, own[1:]...)
	}
	slices.SortStableFunc(lines, func(a, b view.LogLine) int { return a.Time.Compare(b.Time.Time) })
	return lines, next, err
}

func runLines(run *ledger.Run) (lines []view.LogLine) {
	note := func(at time.Time, level, message string) {
		lines = append(lines, view.LogLine{Time: view.At(at), Level: level, Message: message})
	}
	for _, e := range run.Executions {
		if e.Number == 1 {
			note(e.StartedAt, "info", fmt.Sprintf("run started (%s)%s", run.Trigger.Kind, by(e.By)))
		} else {
			note(e.StartedAt, "info", fmt.Sprintf("replay from %s started%s, as execution %d", e.Terms.From, by(e.By), e.Number))
		}
		switch {
		case e.Status == ledger.Succeeded:
			note(e.EndedAt, "info", "run succeeded")
		case e.Status == ledger.Skipped:
			note(e.EndedAt, "warn", "run skipped: its `concurrency` had no place for it")
		case e.Status == ledger.Cancelled:
			note(e.EndedAt, "warn", "run cancelled"+by(e.CancelledBy))
		case e.Error != nil:
			note(e.EndedAt, "error", "run failed: "+e.Error.Error())
		}
		if e.Handler != "" {
			note(e.EndedAt, "info", "the error handler runs as "+e.Handler)
		}
	}
	return lines
}

func by(name string) string {
	if name == "" {
		return ""
	}
	return " by " + name
}

func stepLines(step *ledger.Step, path view.Text) (lines []view.LogLine) {
	note := func(at time.Time, level, message string) {
		lines = append(lines, view.LogLine{Time: view.At(at), Level: level, Step: path, Message: message})
	}
	for _, a := range step.Attempts {
		switch {
		case a.EndedAt.IsZero():
			note(a.StartedAt, "info", fmt.Sprintf("attempt %d started", a.Number))
		case a.Error == nil:
			note(a.EndedAt, "info", fmt.Sprintf("attempt %d succeeded in %s", a.Number, between(a.StartedAt, a.EndedAt)))
		case a.RetryAt.IsZero():
			note(a.EndedAt, "error", fmt.Sprintf("attempt %d failed: %s", a.Number, cause(a.Error)))
		default:
			note(a.EndedAt, "warn", fmt.Sprintf("attempt %d failed: %s; retry in %s", a.Number, cause(a.Error), between(a.EndedAt, a.RetryAt)))
		}
	}
	for _, line := range step.Lines {
		note(line.Time, line.Level, line.Message)
	}
	return lines
}

func cause(err *failure.Error) string {
	if err.InDoubt {
		return fmt.Sprintf("%s (in doubt): %s", err.Category, err.Message)
	}
	return fmt.Sprintf("%s: %s", err.Category, err.Message)
}

func between(start, end time.Time) string {
	return workflow.FormatDuration(max(end.Sub(start), 0).Round(time.Millisecond))
}
