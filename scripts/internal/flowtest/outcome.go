package flowtest

import (
	"context"
	"encoding/json"
	"slices"

	"github.com/reprise/reprise/functions/api/history"
	"github.com/reprise/reprise/shared/ledger"
	"github.com/reprise/reprise/shared/view"
)

// outcome is how things stand after a stage, as users would see them, with large values in place.
type outcome struct {
	// refused is why the start or the replay did not happen.
	refused string
	preview *view.Preview
	// handler is that of the run's last execution, or nil.
	run, handler *view.Run
	// steps and log cover the run, the runs that it called and its handlers'.
	steps   []recorded
	log     []string
	letters []view.DeadLetter
	sent    []sent
}

// recorded is a step's record at its site.
type recorded struct {
	site
	view.Step
}

const pageSize = 1000

// every reads a list to its end.
func every[T any](read func(history.Paging) (view.Page[T], error)) (all []T, err error) {
	for paging := (history.Paging{Limit: pageSize}); ; {
		page, err := read(paging)
		if all, paging.Cursor = append(all, page.Items...), string(page.Next); err != nil || page.Next == "" {
			return all, err
		}
	}
}

func (y *play) observe(ctx context.Context, o *outcome) (err error) {
	o.sent = slices.Clip(y.sent)
	if o.run, err = y.observeRun(ctx, o, y.run); err != nil {
		return err
	}
	for _, execution := range o.run.Executions {
		if o.handler = nil; execution.HandlerRun != "" {
			if o.handler, err = y.observeRun(ctx, o, string(execution.HandlerRun)); err != nil {
				return err
			}
		}
	}
	o.letters, err = every(func(paging history.Paging) (view.Page[view.DeadLetter], error) {
		return y.box.History.DeadLetters(ctx, history.LetterFilter{}, paging)
	})
	slices.Reverse(o.letters)
	for i, shown := range o.letters {
		if isRef(shown.Data) {
			letter, err := y.box.Ledger.Letter(ctx, shown.ID)
			if err != nil {
				return err
			}
			o.letters[i].Data = y.whole(ctx, letter.Data)
		}
	}
	y.note(err)
	return y.fault
}

func (y *play) observeRun(ctx context.Context, o *outcome, id string) (*view.Run, error) {
	run, err := y.box.Ledger.Run(ctx, id)
	if err != nil {
		return nil, err
	}
	if run.Workflow == understudy {
		return nil, nil
	}
	from, err := y.origin(ctx, id)
	y.note(err)
	shown, err := y.box.History.Run(ctx, run)
	y.note(err)
	shown.Input, shown.Output = y.whole(ctx, run.Input), y.whole(ctx, run.Output)
	lines, err := every(func(paging history.Paging) (view.Page[view.LogLine], error) {
		return y.box.History.Log(ctx, run, history.Extent{}, paging)
	})
	y.note(err)
	for _, line := range lines {
		o.log = append(o.log, line.Message)
	}
	steps, err := every(func(paging history.Paging) (view.Page[view.Step], error) {
		return y.box.History.Steps(ctx, run, history.StepFilter{}, paging)
	})
	y.note(err)
	for _, step := range steps {
		// A foreach's results are left as a reference, since they may be too large to hold.
		if step.Counts == nil && (isRef(step.Input) || isRef(step.Output)) {
			record, err := y.box.History.Record(ctx, run, step.Path)
			if err != nil {
				return nil, err
			}
			step.Input, step.Output = y.whole(ctx, record.Input), y.whole(ctx, record.Output)
		}
		if o.steps = append(o.steps, recorded{from.site(step.Path), step}); step.CalledRun != "" {
			_, err := y.observeRun(ctx, o, string(step.CalledRun))
			y.note(err)
		}
	}
	return &shown, y.fault
}

func isRef(value json.RawMessage) bool {
	_, is := view.RefOf(value)
	return is
}

func (y *play) whole(ctx context.Context, value ledger.Value) json.RawMessage {
	text, err := y.box.Ledger.Show(ctx, value, y.box.History.Prefix)
	y.note(err)
	return text
}

// stepsAt gives the records that a target names. Of a handler that ran twice, only the later count.
func (o *outcome) stepsAt(t target) []recorded {
	var steps []recorded
	places := map[string]int{}
	for _, step := range o.steps {
		if at, seen := places[step.name]; seen {
			steps[at] = step
		} else if t.matches(step.site) {
			places[step.name], steps = len(steps), append(steps, step)
		}
	}
	return steps
}
