package simulation

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	jsonv1 "github.com/go-json-experiment/json/v1"

	"github.com/reprise/reprise/shared/ledger"
	"github.com/reprise/reprise/shared/ledger/table"
	"github.com/reprise/reprise/shared/workflow"
)

// witness follows the writes that land, and so knows the ledger at each moment.
type witness struct {
	// writes counts them, which puts all that happens in order.
	writes  int
	runs    map[string]*seenRun
	steps   map[stepName]*seenStep
	letters map[string]*seenLetter
	// The lists are in order of creation, since a map's order would differ from run to run.
	runList    []*seenRun
	stepList   []*seenStep
	letterList []*seenLetter
	// unsettled counts the runs that are open or owe something.
	unsettled int
	service   seenService
	events    seenEvents
}

type stepName struct{ run, address string }

type seenRun struct {
	*ledger.Run
	// ended holds the write that ended each execution.
	ended map[int]int
	// changed is the last write to a step of the run, or of one that it called.
	changed int
	promise *promise
	// crashes counts its Tasks that ended in a fault.
	crashes int
	// accepted is the write that added its last execution. idleSweeps counts the sweeps that have found it queued for nothing.
	accepted, idleSweeps int
}

type seenStep struct {
	*ledger.Step
	// ran is the last execution that began the step and did not skip it.
	ran int
	// turned is the last execution in which a switch chose another case than before.
	turned int
	// waivers counts the executions that began it with allow_repeats.
	waivers int
	// requests holds the attempts that the upstream saw.
	requests []ledger.Attempt
	// sent orders the last of them among the ledger's writes, and sentUnder is its step key.
	sent      int
	sentUnder string
	// appliedUnder is the step key of the last request that the upstream applied.
	appliedUnder string
	// lastRequest is the last that carried a key.
	lastRequest struct {
		key     string
		content object
	}
	// opener is the process that last began it, and late is set if all around it had stopped by then.
	opener *process
	late   bool
	// waitingSince is when it last began to wait.
	waitingSince time.Time
}

// attempt finds an attempt by its number. Old probes are dropped from the record.
func (s *seenStep) attempt(number int) (ledger.Attempt, bool) {
	if at := slices.IndexFunc(s.Attempts, func(a ledger.Attempt) bool { return a.Number == number }); at >= 0 {
		return s.Attempts[at], true
	}
	return ledger.Attempt{}, false
}

func newWitness() witness {
	return witness{
		runs: map[string]*seenRun{}, steps: map[stepName]*seenStep{}, letters: map[string]*seenLetter{},
		events: seenEvents{lines: map[string][]*ledger.Event{}, taken: map[takerAndLine][]time.Time{}, stored: map[string]bool{}},
	}
}

func isRun(row table.Row) bool { return row.Key.Sort == "run" }

func short(id string) string { return id[:min(len(id), 5)] }

// step returns what is known of a record, which may not exist.
func (w *witness) step(run string, at ledger.Address) *seenStep {
	if step := w.steps[stepName{run, at.String()}]; step != nil {
		return step
	}
	return &seenStep{Step: &ledger.Step{Run: run, Address: at}}
}

func (w *world) planOf(step *ledger.Step) *workflow.Plan {
	return w.plans[w.runs[step.Run].Executions[step.Execution-1].Version]
}

func decode[T any](w *world, row table.Row) *T {
	const formatAndMark = 2
	record := new(T)
	if err := json.Unmarshal(row.Data[formatAndMark:], record, jsonv1.DefaultOptionsV1()); err != nil {
		w.fail(fmt.Errorf("decode %v: %w", row.Key, err))
	}
	return record
}

func (w *world) sawWrite(p *process, writes []table.Write) {
	w.writes++
	p.wrote = true
	for _, write := range writes {
		switch row := write.Row; {
		case write.Op != table.Put:
		case isRun(row):
			w.sawRun(p, decode[ledger.Run](w, row))
		case strings.HasPrefix(row.Key.Sort, "step/"):
			w.sawStep(p, decode[ledger.Step](w, row))
		case strings.HasPrefix(row.Key.Sort, "letter/"):
			w.sawLetter(p, decode[ledger.Letter](w, row))
		case strings.HasPrefix(row.Key.Sort, "event/"):
			w.sawEvent(p, decode[ledger.Event](w, row))
		case row.Key.Sort == "state":
			w.sawService(p, decode[ledger.Service](w, row))
		case row.Key.Sort == "claim":
			claim := decode[ledger.BusinessKey](w, row)
			w.tracef("p%d writes the business key %s: held %v, sending %v, doubt %v, applied %v", p.number, short(claim.Key()), claim.Lease != nil, claim.Sending, claim.Doubt, !claim.AppliedUntil.IsZero())
		}
	}
}

func (w *world) sawRun(p *process, record *ledger.Run) {
	unsettled := func(run *ledger.Run) bool { return run != nil && (run.Status().Open() || run.Owed) }
	run, last := w.runs[record.ID], record.Last()
	if run == nil {
		run = &seenRun{ended: map[int]int{}}
		w.runs[record.ID], w.runList = run, append(w.runList, run)
		w.count("run: " + string(record.Trigger.Kind))
	}
	before := run.Run
	if run.Run = record; unsettled(before) {
		w.unsettled--
	}
	if unsettled(record) {
		w.unsettled++
	}
	w.tracef("p%d writes run %s of %s: %d.%d %s %+v, owed %v, error %v", p.number, short(run.ID), run.Workflow, last.Number, last.Segment, run.Status(), last.Terms.From, run.Owed, last.Error)
	switch {
	case before != nil && last.Number > len(before.Executions):
		w.sawReplay(p, run)
	case before != nil && last.Segment > before.Last().Segment:
		w.checkRevival(p, run)
	}
	if last.Status.Open() && (before == nil || last.Number > len(before.Executions) || before.Last().Status != last.Status) {
		w.sawTurn(run)
	}
	if !last.Status.Open() && run.ended[last.Number] == 0 {
		run.ended[last.Number] = w.writes
		w.count("execution: " + string(last.Status))
		w.checkPromisedEnd(run)
		w.reactToEnd(run)
	}
	if !unsettled(record) {
		w.checkSettled(run)
	}
	if unsettled(before) && !unsettled(record) {
		w.checkDoubtsFiled(run)
	}
}

func (w *world) sawStep(p *process, record *ledger.Step) {
	step, run := w.step(record.Run, record.Address), w.runs[record.Run]
	before := step.Step
	if before.Execution == 0 {
		w.steps[stepName{record.Run, record.String()}], w.stepList = step, append(w.stepList, step)
	}
	step.Step, w.root(record.Run).changed = record, w.writes
	if w.Trace != nil {
		w.tracef("p%d writes %s of %s: %s in %d, %s", p.number, record.Path, short(record.Run), record.Shown(), record.Execution, details(record))
	}
	if record.Execution > before.Execution {
		w.sawBegin(p, step)
	}
	if record.Case != nil && (before.Case == nil || before.Case.Number != record.Case.Number) {
		step.turned = record.Execution
	}
	if promise := w.root(run.ID).promise; promise != nil && record.Loop != nil && before.Loop != nil && !reflect.DeepEqual(record.Loop.List, before.Loop.List) {
		promise.sameChoices = false
	}
	if record.Lease != nil && record.NextAttempt() > before.NextAttempt() {
		p.claim, p.claimedLate = record, w.stoppedAround(record)
	}
	if record.Undone != nil && (before.Undone == nil || before.Undone.In != record.Undone.In) {
		w.count("step undone")
		w.undo(record.Effect.Key)
	}
	if record.Handling.Absorbed && !before.Handling.Absorbed {
		w.count("failure absorbed")
	}
	if record.WaitingFor != nil && before.WaitingFor == nil {
		step.waitingSince = w.clock.Now()
		w.count("step waits for: " + string(record.WaitingFor.Kind))
	}
	if record.Status == ledger.Waiting && record.Gate != nil && record.Execution > before.Execution {
		w.reactToGate(record)
	}
	if record.Await != nil {
		w.sawAwait(before, record)
	}
	if p.task != nil && p.task.Run.ID == run.ID && p.task.Run.Execution < run.Last().Number {
		w.root(run.ID).promise = nil // A straggler has changed what the preview was made from.
	}
	w.checkStep(before, record)
	w.checkPromisedStart(before, record)
}

func (w *world) sawBegin(p *process, step *seenStep) {
	run := w.runs[step.Run]
	w.count("step: " + string(step.Kind))
	step.opener, step.late = p, w.stoppedAround(step.Step)
	if step.Status != ledger.Skipped {
		step.ran = step.Execution
	}
	if run.Executions[step.Execution-1].Terms.AllowRepeats {
		step.waivers++
	}
	if ended := run.ended[step.Execution]; ended != 0 && ended <= p.began {
		w.violate(NothingAfterCancel, "%s began in a Task that came after execution %d of %s had ended", step.Path, step.Execution, short(run.ID))
	}
}

// stoppedAround reports whether the step's execution, or a container around it, has stopped.
func (w *world) stoppedAround(record *ledger.Step) bool {
	for step := record.In(w.planOf(record)); step.Parent() != nil; step = step.Parent() {
		around := w.step(record.Run, record.Scope.Of(step.Parent()))
		if step.Branch() != nil && around.Kind != workflow.Switch && (around.Cause != nil || around.Status != ledger.Running) {
			return true
		}
	}
	return w.runs[record.Run].ended[record.Execution] != 0
}

func details(step *ledger.Step) string {
	text := fmt.Sprintf("changed %d", step.Changed)
	if effect := step.Effect; effect.Mode != "" {
		text += fmt.Sprintf(", %d attempts, leased %v, %s %s doubt %v applied %v", len(step.Attempts), step.Lease != nil, effect.Mode, short(effect.Key), effect.Doubt, effect.Applied)
	}
	if step.Error != nil {
		text += fmt.Sprintf(", %s at %s, in doubt %v, %+v", step.Error.Category, step.Error.Step, step.Error.InDoubt, step.Handling)
	}
	if step.Cause != nil {
		text += ", stopped by " + step.Cause.Step
	}
	if loop := step.Loop; loop != nil {
		text += fmt.Sprintf(", %+v, batch %v", loop.Counts, loop.Batch)
	}
	return text
}
