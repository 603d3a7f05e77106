package replay

import (
	"context"

	"github.com/reprise/reprise/functions/core/progress"
	"github.com/reprise/reprise/shared/failure/refusal"
	"github.com/reprise/reprise/shared/ledger"
	"github.com/reprise/reprise/shared/workflow"
)

// planner walks one run as its replay would, supposing that each step that runs succeeds. It marks
// those steps in its own view, which is never saved, so that later verdicts follow from them.
type planner struct {
	service *Service
	ctx     context.Context
	preview *Preview
	// asked holds the request's changes by their whole paths, and taken those that have a use.
	asked map[string]ledger.Change
	taken map[string]bool

	// prefix is the path of the call that leads to this run, with its slash.
	prefix   string
	view     *progress.View
	recorded *workflow.Plan
	amended  map[string]map[string]ledger.Change
	logins   *logins
	// aside is set within a branch or a failure path that the replay may or may not take. Only repeats and
	// doubts are listed there.
	aside bool
	// cutOff is set past a failure that goes outward. Writes there are still checked, but no step there is ahead.
	cutOff bool
	// inputUnknown is set in a called run whose input rests on a step that is yet to run again.
	inputUnknown bool
	// relisted is set within a foreach whose list may come out differently.
	relisted bool
	// alone is set where a foreach's items must not be planned in parallel: within another that is, and where
	// an item may change a record outside itself.
	alone bool
}

// open makes the view of the execution that the replay would be.
func (p *planner) open(run *ledger.Run, terms ledger.Terms) (deployed workflow.Deployed, err error) {
	last := run.Last()
	if p.recorded, err = p.service.Ledger.Plan(p.ctx, last.Version); err != nil {
		return deployed, err
	}
	deployed = workflow.Deployed{Plan: p.recorded, Machine: last.Machine}
	if terms.Latest {
		if deployed, err = p.service.Runs.Deployed(p.ctx, run.Workflow); refusal.KindOf(err) != 0 {
			return deployed, refusal.New(refusal.Invalid, "workflow %s has been removed, so it has no latest definition", run.Workflow)
		} else if err != nil {
			return deployed, err
		}
	}
	terms.Renew, p.logins = loginsInLoops(deployed.Plan), &logins{}
	p.view = progress.New(p.ctx, p.service.Ledger, deployed.Plan, run, &ledger.Execution{Number: last.Number + 1, Terms: terms})
	p.view.ReadTop()
	return deployed, p.view.Err()
}

func (p *planner) walk(changes map[string]ledger.Change) ([]ledger.Amendment, error) {
	amendments, err := p.amendments(changes)
	if err != nil {
		return nil, err
	}
	p.amended = map[string]map[string]ledger.Change{}
	for _, amendment := range amendments {
		p.amended[amendment.String()] = amendment.Changes
		action := amendment.In(p.view.Plan).Action
		p.alone = p.alone || action != nil && action.Undoes != ""
	}
	// An undo in a loop may undo a step that is planned before the loop is.
	for _, amendment := range amendments {
		if p.alone && len(amendment.Scope) > 0 {
			p.amend(amendment.In(p.view.Plan), amendment.Scope)
		}
	}
	p.dropped(p.recorded, p.view.Plan)
	p.list(p.view.Plan.Steps, nil)
	return amendments, p.view.Err()
}

// amend notes the replay's changes to a step in the planner's view, as the launch will in the ledger.
func (p *planner) amend(step *workflow.Step, scope ledger.Scope) {
	if changes := p.amended[scope.Of(step).String()]; changes != nil {
		if place := p.view.At(step, scope); place.Amend(changes) {
			place.UndoAsResolved(p.service.Clock.Now())
		}
	}
}

// list plans a list of steps, and reports whether an edge that stands ends it.
func (p *planner) list(steps []*workflow.Step, scope ledger.Scope) (ended bool) {
	// A failure path's changes count before its owner's verdict, as they do once they are stored.
	for _, step := range workflow.Beside(steps) {
		p.amend(step, scope)
	}
	for i := 0; i < len(steps) && !ended && p.view.Err() == nil; i++ {
		place, escapes := p.view.At(steps[i], scope), p.preview.escapes
		switch verdict := place.Verdict(); verdict {
		case progress.Done:
			p.reuse(place)
			ended = place.Record().Ends && place.Step.Top().Position() >= p.view.From()
		case progress.Failed:
			if place.Record().Execution >= p.view.Execution.Number {
				p.view.Check(refusal.Coded(refusal.Conflict, refusal.ReplayedSince, "run %s %w it was read: look at it again", p.view.Run.ID, ErrReplayedSince))
				return false
			}
			ended = p.handled(place)
			if edge := place.Edge(); edge.Then == workflow.ThenJump {
				i = place.Step.Sibling(edge.Target).Position() - 1
			}
		default:
			if ended = p.run(place, verdict); mayCatch(place.Step) {
				p.preview.escapes = escapes
			}
		}
		if p.preview.escapes > escapes {
			rest := *p
			rest.cutOff, p = true, &rest
		}
	}
	return ended
}

// handled plans a failure that stands, with its failure path.
func (p *planner) handled(place progress.Place) (ended bool) {
	record, edge := place.Record(), place.Edge()
	if record.Handling.Absorbed {
		p.note(&p.preview.Reuse, place)
		p.reuseInside(place)
	}
	if ended = p.list(edge.Steps, place.Scope); !ended && edge.Then == workflow.ThenFail {
		p.noteFailing(place)
	}
	if path := place.Follow(edge.Steps, place.Scope); path.Status != ledger.Succeeded || !place.Absorbed(path) {
		p.preview.work = p.preview.work || !p.aside
		record.Changed, record.Handling.Absorbed = p.view.Execution.Number, edge.Then != workflow.ThenFail
	}
	return ended || edge.Then == workflow.ThenEnd
}

// reuse lists a step that stays as it is, with all that is inside it.
func (p *planner) reuse(place progress.Place) {
	record := place.Record()
	if p.aside || !record.Exists() || record.Status == ledger.Skipped {
		return
	}
	p.note(&p.preview.Reuse, place)
	p.warnOfReads(place)
	if record.StandsAsResolved() {
		p.warnOfNoOutput(place, record.Output)
		p.noteReaders(place)
	}
	p.reuseInside(place)
	if edge := place.Edge(); edge != nil {
		p.reuseAll(edge.Steps, place.Scope)
	}
}

// reuseInside lists the steps in the branches or the items of a container that stays as it is.
func (p *planner) reuseInside(place progress.Place) {
	switch {
	case p.aside:
	case place.Step.Kind.IsLoop():
		p.items(place, progress.Done)
	default:
		for _, branch := range place.Step.Branches {
			p.reuseAll(branch.Steps, place.Scope)
		}
	}
}

func (p *planner) reuseAll(steps []*workflow.Step, scope ledger.Scope) {
	for _, step := range steps {
		if place := p.view.At(step, scope); place.OnTheWay() {
			p.reuse(place)
		}
	}
}

// run plans a step that begins again.
func (p *planner) run(place progress.Place, verdict progress.Verdict) (ended bool) {
	record, step, number := place.Record(), place.Step, p.view.Execution.Number
	p.preview.work = p.preview.work || !p.aside
	if path := p.prefix + place.Path(); p.asked[path].Edit != nil {
		p.taken[path] = true
	}
	p.renewFor(place)
	p.noteAhead(place)
	p.noteInput(place)
	p.noteReaders(place)
	changed := number
	if place.OnlyRenews() {
		changed = record.Changed
	}
	if step.Kind.IsAction() {
		p.action(place)
	} else if record.Exists() {
		p.note(&p.preview.Run, place)
	}
	switch step.Kind {
	case workflow.Call:
		p.call(place, verdict)
	case workflow.ForEach:
		if verdict == progress.Reenter && !p.aside {
			p.warnOfReads(place)
		}
		inner := *p
		inner.relisted = verdict == progress.Start && record.Loop != nil && p.foresee(place).changes
		inner.items(place, verdict)
	case workflow.Repeat:
		p.items(place, verdict)
	case workflow.Switch, workflow.Parallel:
		chosen, _, _ := place.Case()
		for _, branch := range step.Branches {
			if step.Kind == workflow.Parallel || branch == chosen {
				ended = p.list(branch.Steps, place.Scope) && step.Kind == workflow.Switch && verdict == progress.Reenter
			} else if verdict == progress.Start {
				p.perhaps(branch.Steps, place.Scope)
			}
		}
	default:
	}
	p.warnOfPath(place)
	record.Execution, record.Changed, record.Status, record.Undone, record.Ends = number, changed, ledger.Succeeded, nil, ended
	for _, edge := range step.OnFailure {
		p.perhaps(edge.Steps, place.Scope)
	}
	return ended
}

// perhaps looks for doubts and repeats among steps that the replay may or may not come to.
func (p *planner) perhaps(steps []*workflow.Step, scope ledger.Scope) {
	beside := workflow.Beside(steps)
	before := make([]ledger.Step, len(beside))
	for i, step := range beside {
		before[i] = *p.view.At(step, scope).Record()
	}
	aside := *p
	aside.aside = true
	aside.list(steps, scope)
	// Later verdicts must not take these steps to have run.
	for i, step := range beside {
		*p.view.At(step, scope).Record() = before[i]
	}
}

func (p *planner) note(list *[]string, place progress.Place) {
	if !p.aside && len(*list) < listed {
		add(list, p.prefix+place.Path())
	}
}

func (p *planner) action(place progress.Place) {
	record, now := place.Record(), p.service.Clock.Now()
	if !record.Exists() {
		return
	}
	p.preview.inFlight = p.preview.inFlight || place.Ledger.Holds(record.Lease)
	past := place.Past(now)
	if past.Settled != nil {
		p.note(&p.preview.Reuse, place)
		p.warnOfNoOutput(place, past.Settled.Value())
		return
	}
	p.note(&p.preview.Run, place)
	if !record.IsWrite() || !past.Effect.Stands() {
		return
	}
	next, path := p.intent(place), p.prefix+place.Path()
	decision := past.Decide(next, now)
	if decision.Unresolved {
		add(&p.preview.Unresolved, path)
		allowed := past
		if allowed.Terms.AllowRepeats = true; !allowed.Decide(next, now).Unresolved {
			add(&p.preview.Resendable, path)
		}
	}
	if decision.Repeats {
		add(&p.preview.Repeats, path)
	}
	if !decision.Unresolved && !decision.Changed && !past.KeyMoved && !past.Reusable && past.Effect.Mode.SendsKey() && next.Mode.SendsKey() &&
		(next.BusinessKey == "" || next.BusinessKey == past.Effect.BusinessKey) {
		p.note(&p.preview.SameKey, place)
	}
}
