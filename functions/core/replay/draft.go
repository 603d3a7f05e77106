package replay

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/reprise/reprise/functions/core/progress"
	"github.com/reprise/reprise/shared/failure"
	"github.com/reprise/reprise/shared/failure/refusal"
	"github.com/reprise/reprise/shared/ledger"
	"github.com/reprise/reprise/shared/value"
	"github.com/reprise/reprise/shared/workflow"
)

// draft is a checked request, ready to be stored.
type draft struct {
	deployed   workflow.Deployed
	terms      ledger.Terms
	input      value.Encoded
	amendments []ledger.Amendment
	preview    *Preview
}

func (s *Service) draft(ctx context.Context, run *ledger.Run, request Request) (*draft, error) {
	if request.Definition != "" && request.Definition != Recorded && request.Definition != Latest {
		return nil, refusal.New(refusal.Invalid, "definition is %q, and must be %s or %s", request.Definition, Recorded, Latest)
	}
	asked, err := request.changes(s.Clock.Now())
	if err != nil {
		return nil, err
	}
	switch last := run.Last(); {
	case request.Execution < 0 || request.Execution > last.Number:
		return nil, refusal.New(refusal.Invalid, "run %s has no execution %d: its last is %d", run.ID, request.Execution, last.Number)
	case request.Execution != 0 && request.Execution < last.Number:
		return nil, refusal.Coded(refusal.Conflict, refusal.ReplayedSince, "run %s %w execution %d: look at execution %d first", run.ID, ErrReplayedSince, request.Execution, last.Number)
	case last.Status.Open():
		return nil, refusal.Coded(refusal.Conflict, refusal.NotEnded, "run %s %w: it is %s", run.ID, ErrNotEnded, run.Status())
	case request.SpareDismissed && run.Dismissed():
		return nil, refusal.Coded(refusal.Conflict, refusal.Dismissed, "run %s %w", run.ID, ErrDismissed)
	}
	d := &draft{
		terms: ledger.Terms{
			From: cmp.Or(request.From, ledger.FromFailure), Latest: request.Definition == Latest,
			NewInput: request.Input != nil || request.Made != nil, AllowRepeats: request.AllowRepeats, SpareDismissed: request.SpareDismissed,
		},
		preview: &Preview{
			Reuse: []string{}, Run: []string{}, Repeats: []string{}, Unresolved: []string{}, Warnings: []string{},
			Ahead: []string{}, Failing: []string{}, SameKey: []string{}, Resendable: []string{},
			run: run.ID, allowRepeats: request.AllowRepeats, work: run.Status() != ledger.Succeeded, guide: newGuide(request),
		},
	}
	top := &planner{service: s, ctx: ctx, preview: d.preview, asked: asked, taken: map[string]bool{}}
	if d.deployed, err = top.open(run, d.terms); err != nil {
		return nil, err
	}
	if d.terms.NewInput {
		if d.input, err = s.Runs.CheckInput(ctx, d.deployed.Plan, request.Input, request.Made); err != nil {
			return nil, err
		}
		top.suppose(d.input)
	} else if unfit := run.Last().Unfit; unfit != nil && unfit.Category == failure.BadRequest {
		if err := s.checkRecordedInput(ctx, run, d.deployed.Plan); err != nil {
			return nil, err
		}
	}
	if err := checkFrom(top.view); err != nil {
		return nil, err
	}
	if err := top.seal(asked); err != nil {
		return nil, err
	}
	changes := maps.Clone(asked)
	maps.Copy(changes, request.Inherited)
	if d.amendments, err = top.walk(changes); err != nil {
		return nil, err
	}
	d.terms.Renew, d.terms.Revisit = top.logins.all(top.view), top.view.Execution.Terms.Revisit
	if err := checkNothingUndone(top.view); err != nil { // Again, since a resolution may have undone a step.
		return nil, err
	}
	for _, path := range slices.Sorted(maps.Keys(asked)) {
		switch {
		case top.taken[path]:
		case asked[path].Edit != nil:
			return nil, refusal.Coded(refusal.Invalid, refusal.BadEdit, "%q would not run in this replay, so it cannot be changed", path)
		default:
			if err := top.checkInChild(path, asked[path]); err != nil {
				return nil, err
			}
		}
	}
	return d, nil
}

// checkRecordedInput keeps a replay from taking an input past the schema that it failed.
func (s *Service) checkRecordedInput(ctx context.Context, run *ledger.Run, plan *workflow.Plan) error {
	recorded, err := s.Ledger.Encoded(ctx, run.Input)
	if err == nil {
		_, err = s.Runs.CheckInput(ctx, plan, nil, &recorded)
	}
	return err
}

// checkFrom refuses a `from` that is no top-level step, or that has an unfinished step before it.
func checkFrom(view *progress.View) error {
	from := view.Execution.Terms.From
	if from == ledger.FromFailure || from == ledger.FromStart {
		return nil
	}
	step := view.Plan.Step(from)
	if step == nil || step.Parent() != nil {
		return refusal.Coded(refusal.Invalid, refusal.BadFrom, "from is %q, and must be failure, start or the id of a top-level step of %s", from, view.Plan.Name)
	}
	before, asIs := view.Plan.Steps[:step.Position()], view.Following()
	if err := checkNothingUndone(view); err != nil {
		return err
	}
	for {
		outcome := asIs.Follow(before, nil)
		at := outcome.At
		if outcome.Ended {
			at = unreached(view, before)
		}
		if at == nil {
			return view.Err()
		}
		// A foreach that succeeded with failed items is finished enough to go on from.
		if record := view.At(at, nil).Record(); record.Status != ledger.Succeeded && !record.Handling.Absorbed {
			return cmp.Or(view.Err(), refusal.Coded(refusal.Invalid, refusal.BadFrom, "cannot replay from %s: %s, before it, is not finished", from, at.ID))
		}
		before = view.Plan.Steps[at.Position()+1 : step.Position()]
	}
}

// unreached is the first of the steps that has no record, or nil.
func unreached(view *progress.View, steps []*workflow.Step) *workflow.Step {
	for _, step := range steps {
		if !view.At(step, nil).Record().Exists() {
			return step
		}
	}
	return nil
}

// checkNothingUndone refuses to begin after a step that one of those to run again has undone.
func checkNothingUndone(view *progress.View) error {
	for _, earlier := range workflow.Beside(view.Plan.Steps[:view.From()]) {
		if undo := view.At(earlier, nil).Record().Undone; undo != nil {
			if by := undo.By.In(view.Plan); by == nil || by.Top().Position() >= view.From() {
				return refusal.Coded(refusal.Invalid, refusal.BadFrom, "cannot replay from %s: %s, before it, was undone", view.Execution.Terms.From, earlier.ID)
			}
		}
	}
	return nil
}
