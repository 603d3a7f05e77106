package simulation

import (
	"context"
	"slices"
	"time"

	"github.com/reprise/reprise/functions/core/system"
	"github.com/reprise/reprise/shared/ledger"
)

// addTurns has the runs of some workflows take turns.
func (p *project) addTurns(d dice) {
	for _, name := range []string{mainWorkflow, calledWorkflow, handlerWorkflow} {
		rule := object{"limit": pick(d, 1, 1, 2), "overflow": pick(d, "queue", "queue", "queue", "skip")}
		if d.chance(0.5) {
			rule["key"] = "${{ input.order ?? 'none' }}"
		}
		if d.chance(0.6) {
			p.workflows[name]["concurrency"] = rule
		}
	}
	p.takesTurns = true
}

// schedulePause has someone pause a workflow for a while.
func (w *world) schedulePause() {
	name := pick(w.dice, mainWorkflow, calledWorkflow)
	w.later(w.between(time.Millisecond, 5*time.Minute), func() {
		w.paused++
		w.background("pause", func(ctx context.Context, core *system.System) error { return core.Runs.Pause(ctx, name, "someone") })
		w.later(w.between(time.Second, time.Hour), func() {
			w.insist(func(ctx context.Context, core *system.System) error {
				err := core.Runs.Resume(ctx, name)
				if err == nil {
					w.paused = 0
				}
				return err
			})
		})
	})
}

// rivals gives the other runs that are in the same line as this one: those under way, and those that are queued.
func (w *world) rivals(run *seenRun) (underWay int, queued []*seenRun) {
	for _, other := range w.runList {
		switch last := other.Last(); {
		case other == run || last.Line != run.Last().Line || !last.Status.Open():
		case last.Status == ledger.Queued:
			queued = append(queued, other)
		default:
			underWay++
		}
	}
	return underWay, queued
}

// sawTurn judges an execution that has just been queued or set going.
func (w *world) sawTurn(run *seenRun) {
	last, rule := run.Last(), w.plans[run.Last().Version].Concurrency
	if last.Status == ledger.Queued {
		w.count("execution queued")
		run.accepted = w.writes
		return
	}
	if last.Ticket == 0 {
		run.accepted = w.writes
	}
	if rule == nil {
		return
	}
	underWay, queued := w.rivals(run)
	if underWay >= rule.Limit {
		w.violate(LimitKept, "%s started while %d runs of its key were under way", short(run.ID), underWay)
	}
	if slices.ContainsFunc(queued, func(other *seenRun) bool { return other.accepted < run.accepted }) {
		w.violate(OrderKept, "%s started before a run that was accepted earlier", short(run.ID))
	}
}

// checkQueued objects to a line that nobody has been under way in for long, once the faults have stopped.
func (w *world) checkQueued() {
	for _, run := range w.runList {
		underWay, _ := w.rivals(run)
		if run.idleSweeps++; !w.calm || w.paused > 0 || run.Status() != ledger.Queued || underWay > 0 {
			run.idleSweeps = 0
		}
		if run.idleSweeps > 20 {
			w.violate(NoPlaceLeaked, "%s stays queued, though no run of its key is under way", short(run.ID))
		}
	}
}

func (w *world) checkTurnsAtRest() {
	if !w.project.takesTurns {
		return
	}
	w.clock.Advance(30 * time.Minute)
	lines, err := ledger.New(w.store, w.clock, w.epoch()).QueuedLines(context.Background(), "", "", 1)
	if w.fail(err); len(lines) > 0 {
		w.violate(NothingLeftOpen, "a line of %s still counts %d queued runs", lines[0].Workflow, lines[0].Queued)
	}
}
