package simulation

import (
	"context"
	"encoding/json"
	"strconv"
	"time"

	"github.com/reprise/reprise/functions/core/runs"
	"github.com/reprise/reprise/functions/core/system"
	"github.com/reprise/reprise/shared/failure/refusal"
	"github.com/reprise/reprise/shared/ledger"
)

// people start, cancel, approve, dismiss and replay. They are careless about timing, but never lie.
type people struct {
	// planned counts what has been put off until later.
	planned int
	// patience is how many more times someone will replay a run while the faults last.
	patience int
	// restless is set if they often replay what succeeded, from the start or with another input.
	restless bool
	// paused is above 0 while a workflow may be paused.
	paused int
}

func (w *world) schedulePeople() {
	w.patience, w.restless = 2+w.IntN(7), w.chance(0.3)
	for i := range pick(w.dice, 1, 1, 2, 3) {
		request := runs.Request{Workflow: mainWorkflow, Input: w.input(), Trigger: ledger.Trigger{Kind: ledger.ByAPI}, Key: strconv.Itoa(i)}
		w.later(w.between(time.Millisecond, 10*time.Minute), func() { w.submit(request) })
	}
	if w.chance(0.35) {
		w.later(w.between(time.Second, 10*time.Minute), func() { w.deploy(1) })
	}
}

// input makes most runs share an order, and so their business keys. An item is the same thing
// for as long as it has the same name.
func (w *world) input() json.RawMessage {
	names := []string{"a", "b", "c", "d"}
	w.Shuffle(len(names), func(i, j int) { names[i], names[j] = names[j], names[i] })
	names = names[:pick(w.dice, 0, 2, 2, 3, 3)]
	for i := 0; w.project.long && i < 70; i++ {
		names = append(names, strconv.Itoa(i)+"-")
	}
	items := make([]object, len(names))
	for i, name := range names {
		items[i] = object{"name": name, "updated": pick(w.dice, 1, 1, 2)}
	}
	text, err := json.Marshal(object{"order": pick(w.dice, "A", "A", "A", "B"), "flag": w.chance(0.5), "items": items, "for": "all"})
	w.fail(err)
	return text
}

// submit asks for a run until it is accepted.
func (w *world) submit(request runs.Request) {
	err := w.spawn(nil, func(ctx context.Context, core *system.System) error {
		_, _, err := core.Runs.Start(ctx, request)
		return err
	})
	switch {
	case refusal.KindOf(err) != 0:
		w.fail(err)
	case err != nil:
		w.later(time.Minute, func() { w.submit(request) })
	case w.runs[request.ID()] == nil:
		w.violate(EveryRunEnds, "%s was accepted, and is not on record", short(request.ID()))
	}
}

// meddle has someone act on a run at this very moment.
func (w *world) meddle(id string) {
	if w.chance(0.3) {
		id = pick(w.dice, w.runList...).ID
	}
	run := w.runs[id]
	w.later(0, func() {
		switch draw := w.IntN(10); {
		case draw < 6:
			w.tracef("cancel %s", short(id))
			w.background("cancel", func(ctx context.Context, core *system.System) error {
				_, err := core.Settle.Cancel(ctx, id, "someone")
				return err
			})
		case draw < 7 && w.onAWS:
			w.tracef("stop %s in the AWS console", short(id))
			w.count("stop in the AWS console")
			w.fail(w.engine.Stop(context.Background(), run.Ref(run.Last()), "by hand"))
		default:
			w.tryAgain(run)
		}
	})
}

func (w *world) reactToEnd(run *seenRun) {
	odds := 0.9
	if run.Status() == ledger.Succeeded && !w.restless || run.Trigger.Kind != ledger.ByAPI {
		odds = 0.2
	}
	if w.calm || !w.chance(odds) {
		return
	}
	delay := w.between(10*time.Millisecond, 2*time.Hour)
	for range pick(w.dice, 1, 1, 1, 2) {
		w.later(delay, func() { w.tryAgain(run) })
	}
}

// tryAgain replays a run in some way, or presses Redrive.
func (w *world) tryAgain(run *seenRun) {
	if w.calm || w.patience == 0 {
		return
	}
	if w.patience--; !w.onAWS || w.chance(0.8) {
		w.tracef("replay %s: %v", short(run.ID), w.replay(run, w.someReplay(run), w.chance(0.4)))
		return
	}
	execution := run.Last()
	if w.chance(0.2) {
		execution = &run.Executions[w.IntN(len(run.Executions))]
	}
	w.tracef("Redrive %s %d: %v", short(run.ID), execution.Number, w.engine.Redrive(run.Ref(execution)))
}

// reactToLetter dismisses some letters, sooner or later.
func (w *world) reactToLetter(letter *seenLetter) {
	if !w.calm && w.chance(0.25) {
		w.later(w.between(time.Second, time.Hour), func() { w.dismiss(letter) })
	}
}

func (w *world) dismiss(letter *seenLetter) {
	w.count("dead letter dismissed")
	w.background("dismiss", func(ctx context.Context, core *system.System) error {
		return core.Ledger.Dismiss(ctx, letter.ID(), dismisser)
	})
}

// reactToGate answers most gates, and all of them at once after the faults have stopped.
func (w *world) reactToGate(gate *ledger.Step) {
	delay, decision := time.Second, runs.Decision{Approve: true, By: "someone", Anyone: true}
	if !w.calm {
		delay, decision.Approve = w.between(time.Millisecond, 10*time.Minute), w.chance(0.75)
	}
	w.later(delay, func() {
		w.background("decide", func(ctx context.Context, core *system.System) error {
			_, err := core.Runs.Decide(ctx, gate.ApprovalID(), decision)
			return err
		})
	})
}
