package progress

import (
	"iter"
	"path"
	"slices"
	"strings"

	"github.com/reprise/reprise/shared/failure"
	"github.com/reprise/reprise/shared/ledger"
	"github.com/reprise/reprise/shared/metrics"
	"github.com/reprise/reprise/shared/workflow"
)

// doubtLetter is the dead letter of a write in doubt, whose path may lead into a called run. It is
// nil if the write was undone.
func (v *View) doubtLetter(doubt *failure.Error, round int, why string) *ledger.Letter {
	own, inCalled, _ := strings.Cut(doubt.Step, "/")
	letter := ledger.LetterOf(v.Run.ID, "doubt", doubt.Step)
	if record := v.Find(own); record != nil {
		if record.Undone != nil {
			return nil
		}
		// By its address, since a replay may move the item that holds it.
		letter = ledger.LetterOf(v.Run.ID, "doubt", path.Join(record.String(), inCalled))
		letter.Data, letter.Origin = record.Input, &record.Address
	}
	letter.Round, letter.Workflow, letter.Source = round, v.Plan.Name, ledger.FromDoubt
	letter.Step, letter.Error, letter.Reason = doubt.Step, doubt, doubt.Step+" may have taken effect, and "+why
	return letter
}

func (v *View) file(letter *ledger.Letter, count metrics.Recorder) error {
	if letter == nil || v.Err() != nil {
		return v.Err()
	}
	return v.Ledger.File(v.ctx, letter, count)
}

// FileAbsorbedDoubt makes a dead letter of a write in doubt that an edge of this step goes past.
// No replay closes it, since the failure path may have done the same work.
func (p Place) FileAbsorbedDoubt(doubt *failure.Error, count metrics.Recorder) error {
	letter := p.doubtLetter(doubt, p.Record().Execution, "the run went on by an edge of "+p.Record().Path)
	if letter != nil {
		letter.Origin = nil
	}
	return p.file(letter, count)
}

// LeftOut is the reason in the dead letter of a write in doubt that a replay has skipped or never come to.
const LeftOut = "the run went on without it in a replay"

// Definitions yields the view under each definition that the run has had, since a later one may lack a step.
func (v *View) Definitions() iter.Seq[*View] {
	return func(yield func(*View) bool) {
		done := map[string]bool{}
		for _, execution := range v.Run.Executions {
			if done[execution.Version] {
				continue
			}
			done[execution.Version] = true
			plan, err := v.Ledger.Plan(v.ctx, execution.Version)
			then := *v
			then.Plan = plan
			if v.Check(err); err != nil || !yield(&then) {
				return
			}
		}
	}
}

// FileDoubts makes a dead letter of each write in doubt among the steps that has none, and that nobody has
// resolved. It leaves out those in reported, which the run's own failure tells of.
func (v *View) FileDoubts(steps []*workflow.Step, scope ledger.Scope, why string, reported []*failure.Error, count metrics.Recorder) error {
	for place := range v.Writes(steps, scope) {
		doubts, round := place.doubts()
		for _, doubt := range doubts {
			isReported := slices.ContainsFunc(reported, func(other *failure.Error) bool { return other.Step == doubt.Step })
			if isReported || place.hasItemLetter(len(scope)) {
				continue
			}
			if err := v.file(v.doubtLetter(doubt, round, why), count); err != nil {
				return err
			}
		}
	}
	return v.Err()
}

// doubts gives the doubts of a write or a call, and a number that grows each time that one arises anew.
func (p Place) doubts() (doubts []*failure.Error, round int) {
	record := p.Record()
	if record.Call != nil {
		return p.doubtsOfCall()
	}
	if !record.InDoubt() || !record.Effect.Doubt || record.Changes[""].Resolve != nil {
		return nil, 0
	}
	for _, attempt := range slices.Backward(record.Attempts) {
		if attempt.Error != nil && attempt.Error.InDoubt {
			doubt := *attempt.Error
			doubt.Step = p.Path()
			return []*failure.Error{&doubt}, attempt.Execution
		}
	}
	return nil, 0 // The doubt is that of another run with the same business key.
}

func (p Place) doubtsOfCall() (doubts []*failure.Error, round int) {
	record := p.Record()
	if record.Status == ledger.Succeeded || record.Handling.Absorbed {
		return nil, 0
	}
	child, err := p.Ledger.Run(p.ctx, record.Call.Run)
	if p.Check(err); err != nil || !child.Last().InDoubt {
		return nil, 0
	}
	for _, doubt := range record.Doubts { // A replay may have moved the call's item since.
		moved := *doubt
		_, inCalled, _ := strings.Cut(doubt.Step, "/")
		moved.Step, doubts = path.Join(p.Path(), inCalled), append(doubts, &moved)
	}
	if doubts == nil {
		doubts = []*failure.Error{{
			Step: p.Path(), Category: failure.UnknownOutcome, InDoubt: true,
			Message: "the called run " + child.ID + " has ended with a write in doubt",
		}}
	}
	return doubts, child.Last().Number
}

// hasItemLetter reports whether an item around the step, below the given depth, has a dead letter that tells of a doubt.
// One from before the step last began tells of another.
func (p Place) hasItemLetter(depth int) bool {
	for ; depth < len(p.Scope); depth++ {
		letter := p.ItemLetter(p.Scope[:depth+1])
		if p.Read(nil, letter); (letter.Open() || letter.Dismissed()) && letter.Error.InDoubt && letter.Round >= p.Record().Execution {
			return true
		}
	}
	return false
}
