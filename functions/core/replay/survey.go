package replay

import (
	"context"

	"github.com/reprise/reprise/functions/core/progress"
	"github.com/reprise/reprise/shared/failure/refusal"
	"github.com/reprise/reprise/shared/ledger"
	"github.com/reprise/reprise/shared/workflow"
)

// survey walks one run as its replay would, supposing that each step that runs succeeds. It marks
// those steps in its own view, which is never saved, so that later verdicts follow from them.
type survey struct {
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
	// aside is set within a branch or a failure path that the replay may or may not take.
	aside bool
	// inputUnknown is set in a called run whose input rests on a step that is yet to run again.
	inputUnknown bool
	// relisted is set within a foreach whose list may come out differently.
	relisted bool
	// alone is set where no team may share a foreach: within one, and where an item may change a
	// record outside itself.
	alone bool
}

// open makes the view of the execution that the replay would be.
func (s *survey) open(run *ledger.Run, terms ledger.Terms) (deployed workflow.Deployed, err error) {
	last := run.Last()
	if s.recorded, err = s.service.Ledger.Plan(s.ctx, last.Version); err != nil {
		return deployed, err
	}
	deployed = workflow.Deployed{Plan: s.recorded, Machine: last.Machine}
	if terms.Latest {
		if deployed, err = s.service.Runs.Deployed(s.ctx, run.Workflow); refusal.KindOf(err) != 0 {
			return deployed, refusal.New(refusal.Invalid, "workflow %s has been removed, so it has no latest definition", run.Workflow)
		} else if err != nil {
			return deployed, err
		}
	}
	terms.Renew, s.logins = loginsInLoops(deployed.Plan), &logins{}
	s.view = progress.New(s.ctx, s.service.Ledger, deployed.Plan, run, &ledger.Execution{Number: last.Number + 1, Terms: terms})
	s.view.ReadTop()
	return deployed, s.view.Err()
}

func (s *survey) walk(changes map[string]ledger.Change) ([]ledger.Amendment, error) {
	amendments, err := s.amendments(changes)
	if err != nil {
		return nil, err
	}
	s.amended = map[string]map[string]ledger.Change{}
	for _, amendment := range amendments {
		s.amended[amendment.String()] = amendment.Changes
		action := amendment.In(s.view.Plan).Action
		s.alone = s.alone || action != nil && action.Undoes != ""
	}
	s.dropped(s.recorded, s.view.Plan)
	s.list(s.view.Plan.Steps, nil)
	return amendments, s.view.Err()
}

// list surveys a list of steps, and reports whether an edge that stands ends it.
func (s *survey) list(steps []*workflow.Step, scope ledger.Scope) (ended bool) {
	// A failure path's changes count before its owner's verdict, as they do once they are stored.
	for _, step := range workflow.Beside(steps) {
		if changes := s.amended[scope.Of(step).String()]; changes != nil {
			if place := s.view.At(step, scope); place.Amend(changes) {
				place.UndoAsResolved(s.service.Clock.Now())
			}
		}
	}
	for i := 0; i < len(steps) && !ended && s.view.Err() == nil; i++ {
		place := s.view.At(steps[i], scope)
		switch verdict := place.Verdict(); verdict {
		case progress.Done:
			s.reuse(place)
			ended = place.Record().Ends && place.Step.Top().Position() >= s.view.From()
		case progress.Failed:
			if place.Record().Execution >= s.view.Execution.Number {
				s.view.Check(refusal.New(refusal.Conflict, "run %s %w it was read: look at it again", s.view.Run.ID, ErrReplayedSince))
				return false
			}
			ended = s.handled(place)
			if edge := place.Edge(); edge.Then == workflow.ThenJump {
				i = place.Step.Sibling(edge.Target).Position() - 1
			}
		default:
			ended = s.run(place, verdict)
		}
	}
	return ended
}

// handled surveys a failure that stands, with its failure path.
func (s *survey) handled(place progress.Place) (ended bool) {
	record, edge := place.Record(), place.Edge()
	if record.Handling.Absorbed {
		s.note(&s.preview.Reuse, place)
		s.reuseInside(place)
	}
	ended = s.list(edge.Steps, place.Scope)
	if path := place.Follow(edge.Steps, place.Scope); path.Status != ledger.Succeeded || !place.Absorbed(path) {
		s.preview.work = s.preview.work || !s.aside
		record.Changed, record.Handling.Absorbed = s.view.Execution.Number, edge.Then != workflow.ThenFail
	}
	return ended || edge.Then == workflow.ThenEnd
}

// reuse lists a step that stays as it is, with all that is inside it.
func (s *survey) reuse(place progress.Place) {
	record := place.Record()
	if s.aside || !record.Exists() || record.Status == ledger.Skipped {
		return
	}
	s.note(&s.preview.Reuse, place)
	s.warnOfReads(place)
	if record.StandsAsResolved() {
		s.warnOfNoOutput(place, record.Output)
	}
	s.reuseInside(place)
	if edge := place.Edge(); edge != nil {
		s.reuseAll(edge.Steps, place.Scope)
	}
}

// reuseInside lists the steps in the branches or the items of a container that stays as it is.
func (s *survey) reuseInside(place progress.Place) {
	switch {
	case s.aside:
	case place.Step.Kind == workflow.Each:
		s.items(place, progress.Done)
	default:
		for _, branch := range place.Step.Branches {
			s.reuseAll(branch.Steps, place.Scope)
		}
	}
}

func (s *survey) reuseAll(steps []*workflow.Step, scope ledger.Scope) {
	for _, step := range steps {
		if place := s.view.At(step, scope); place.OnTheWay() {
			s.reuse(place)
		}
	}
}

// run surveys a step that begins again.
func (s *survey) run(place progress.Place, verdict progress.Verdict) (ended bool) {
	record, step, number := place.Record(), place.Step, s.view.Execution.Number
	s.preview.work = s.preview.work || !s.aside
	if path := s.prefix + place.Path(); s.asked[path].Edit != nil {
		s.taken[path] = true
	}
	s.renewFor(place)
	changed := number
	if place.OnlyRenews() {
		changed = record.Changed
	}
	if step.Kind.IsAction() {
		s.action(place)
	} else if record.Exists() {
		s.note(&s.preview.Run, place)
	}
	switch step.Kind {
	case workflow.Call:
		s.call(place, verdict)
	case workflow.Each:
		if verdict == progress.Reenter && !s.aside {
			s.warnOfReads(place)
		}
		inner := *s
		inner.relisted = verdict == progress.Start && record.Loop != nil && s.foresee(place).changes
		inner.items(place, verdict)
	case workflow.Switch, workflow.Parallel:
		chosen, _, _ := place.Case()
		for _, branch := range step.Branches {
			if step.Kind == workflow.Parallel || branch == chosen {
				ended = s.list(branch.Steps, place.Scope) && step.Kind == workflow.Switch && verdict == progress.Reenter
			} else if verdict == progress.Start {
				s.perhaps(branch.Steps, place.Scope)
			}
		}
	default:
	}
	s.warnOfPath(place)
	record.Execution, record.Changed, record.Status, record.Undone, record.Ends = number, changed, ledger.Succeeded, nil, ended
	for _, edge := range step.OnFailure {
		s.perhaps(edge.Steps, place.Scope)
	}
	return ended
}

// perhaps looks for doubts and repeats among steps that the replay may or may not come to.
func (s *survey) perhaps(steps []*workflow.Step, scope ledger.Scope) {
	beside := workflow.Beside(steps)
	before := make([]ledger.Step, len(beside))
	for i, step := range beside {
		before[i] = *s.view.At(step, scope).Record()
	}
	aside := *s
	aside.aside = true
	aside.list(steps, scope)
	// Later verdicts must not take these steps to have run.
	for i, step := range beside {
		*s.view.At(step, scope).Record() = before[i]
	}
}

func (s *survey) note(list *[]string, place progress.Place) {
	if !s.aside && len(*list) < listed {
		add(list, s.prefix+place.Path())
	}
}

func (s *survey) action(place progress.Place) {
	record, now := place.Record(), s.service.Clock.Now()
	if !record.Exists() {
		return
	}
	s.preview.inFlight = s.preview.inFlight || place.Ledger.Holds(record.Lease)
	past := place.Past(now)
	if past.Settled != nil {
		s.note(&s.preview.Reuse, place)
		s.warnOfNoOutput(place, past.Settled.Value())
		return
	}
	s.note(&s.preview.Run, place)
	if !record.IsWrite() || !past.Effect.Stands() {
		return
	}
	switch decision, path := past.Decide(s.intent(place), now), s.prefix+place.Path(); {
	case decision.Unresolved:
		add(&s.preview.Unresolved, path)
	case decision.Repeats:
		add(&s.preview.Repeats, path)
	}
}
