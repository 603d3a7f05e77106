package simulation

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"time"

	"github.com/reprise/reprise/functions/core/replay"
	"github.com/reprise/reprise/functions/core/system"
	"github.com/reprise/reprise/shared/failure"
	"github.com/reprise/reprise/shared/ledger"
	"github.com/reprise/reprise/shared/workflow"
)

// someReplay draws a request, which may well be refused.
func (w *world) someReplay(run *seenRun) replay.Request {
	request := replay.Request{Resolve: map[string]replay.Resolve{}, Edit: map[string]json.RawMessage{}}
	step := pick(w.dice, w.plans[run.Last().Version].Steps...).ID
	request.From = pick(w.dice, ledger.FromFailure, ledger.FromFailure, ledger.FromFailure, ledger.FromStart, step)
	if w.restless && w.chance(0.5) {
		request.From = ledger.FromStart
	}
	if w.chance(0.3) {
		request.Definition = replay.Latest
	}
	if run.Trigger.Kind == ledger.ByAPI && (w.chance(0.15) || w.restless && w.chance(0.4)) {
		request.Input = w.input()
	}
	request.AllowRepeats = w.chance(0.08)
	for _, step := range w.stepList {
		switch {
		case step.Run != run.ID:
		case step.InDoubt() && w.chance(0.3):
			request.Resolve[w.view(run.ID).PathOf(step.Address)] = w.truthOf(step)
		case step.HasFailed() && step.Kind == workflow.HTTP && step.IsWrite() && w.chance(0.15):
			request.Edit[w.view(run.ID).PathOf(step.Address)] = json.RawMessage(`{"body":{"amount":25}}`)
		case step.HasFailed() && step.Kind == workflow.HTTP && w.chance(0.08):
			request.Edit[w.view(run.ID).PathOf(step.Address)] = json.RawMessage(`{"headers":{"x-edited":"yes"}}`)
		}
	}
	return request
}

// truthOf looks a write up in the upstream's books.
func (w *world) truthOf(step *seenStep) replay.Resolve {
	return replay.Resolve{Applied: new(w.applied[step.Effect.Key])}
}

var errChanged = errors.New("an attempt was under way while its outcome was looked up")

// replay goes about it as a careful person does: preview, find out what is in doubt, and only
// then start, naming the execution that was looked at.
func (w *world) replay(run *seenRun, request replay.Request, acceptRepeats bool) error {
	request.Execution, request.By = run.Last().Number, "someone"
	return w.spawn(nil, func(ctx context.Context, core *system.System) error {
		p := processOf(ctx)
		for {
			made := w.writes
			preview, err := core.Replay.Preview(ctx, run.ID, request)
			if p.wrote {
				w.violate(PreviewHolds, "a preview of %s wrote to the ledger", short(run.ID))
			}
			if err != nil {
				return err
			}
			w.tracef("p%d previews %s from %s %s, input %s; reuse, run, repeats, unresolved and warnings: %v", p.number, short(run.ID), request.From, request.Definition, string(request.Input), []any{preview.Reuse, preview.Run, preview.Repeats, preview.Unresolved, preview.Warnings})
			if w.resolve(run, &request, preview) {
				continue
			}
			if w.stillInFlight(run, request) {
				return errChanged
			}
			request.AllowRepeats = request.AllowRepeats || acceptRepeats && (len(preview.Repeats) > 0 || w.heldAList(run))
			p.promise = w.promiseOf(run.ID, made, request, preview)
			_, err = core.Replay.Start(ctx, run.ID, request)
			return err
		}
	})
}

// heldAList reports whether a foreach of the run, or of one that it called, would not go on with a changed list.
func (w *world) heldAList(run *seenRun) bool {
	return slices.ContainsFunc(w.stepList, func(step *seenStep) bool {
		return (step.Run == run.ID || w.root(step.Run) == run) && step.Kind == workflow.ForEach && step.HasFailed() && !step.Entered &&
			step.Error.Category == failure.UnknownOutcome
	})
}

// resolve adds the resolutions that the preview asks for, and reports whether any was new.
func (w *world) resolve(run *seenRun, request *replay.Request, preview *replay.Preview) (added bool) {
	for _, path := range preview.Unresolved {
		step := w.find(run.ID, path)
		if _, given := request.Resolve[path]; !given && step != nil {
			request.Resolve[path], added = w.truthOf(step), true
		}
	}
	return added
}

// stillInFlight reports whether a resolution is no longer true, or is about a request that may yet
// arrive. Nobody can truthfully say that such a request was not applied.
func (w *world) stillInFlight(run *seenRun, request replay.Request) bool {
	for path, resolve := range request.Resolve {
		if step := w.find(run.ID, path); step == nil || *resolve.Applied != *w.truthOf(step).Applied || w.underWay[step.Effect.Key] > 0 {
			return true
		}
	}
	return false
}

// heal lets every run end, then replays those that did not succeed until they do. It reports
// whether they all did.
func (w *world) heal() bool {
	// One replay is not always enough: it may only finish a failure path that ends in `then: fail`.
	const rounds, patience = 8, 24 * time.Hour
	for round, furthest := 0, 0; ; round++ {
		if !w.runUntilRest(patience) {
			w.violate(EveryRunEnds, "a day after the faults stopped, %d runs are open or owe something", w.unsettled)
			return false
		}
		unfinished := slices.DeleteFunc(slices.Clone(w.runList), func(run *seenRun) bool {
			return run.Status() == ledger.Succeeded || run.Trigger.Kind == ledger.ByCall
		})
		if len(unfinished) == 0 {
			return true
		}
		// Each item of a long list may need a replay of its own, as when a repeat in it meets its `max`.
		if reached := w.stepsReached(); reached > furthest {
			round, furthest = 0, reached
		}
		if round == rounds {
			w.violate(EveryRunEnds, "%s is still %s after %d replays without faults: %v", short(unfinished[0].ID), unfinished[0].Status(), rounds, unfinished[0].Last().Error)
			return false
		}
		for _, run := range unfinished {
			w.later(time.Duration(round+1)*time.Minute, func() {
				w.tracef("replay %s: %v", short(run.ID), w.replay(run, replay.Request{Resolve: map[string]replay.Resolve{}}, true))
			})
		}
	}
}

// stepsReached counts the steps on record, but for those of handlers, which every failure adds to.
func (w *world) stepsReached() (count int) {
	for _, step := range w.stepList {
		if w.root(step.Run).Trigger.Kind != ledger.ByError {
			count++
		}
	}
	return count
}
