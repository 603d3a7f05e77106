package progress

import (
	"slices"

	"github.com/reprise/reprise/shared/failure"
	"github.com/reprise/reprise/shared/ledger"
	"github.com/reprise/reprise/shared/metrics"
)

// FileDoubt makes a dead letter of a write in doubt that the run has gone past in the way named,
// unless the write was undone or that round has filed it.
func (v *View) FileDoubt(doubt *failure.Error, round int, way string, count metrics.Recorder) error {
	letter := ledger.LetterOf(v.Run.ID, "doubt", doubt.Step)
	letter.Round, letter.Workflow, letter.Source = round, v.Plan.Name, ledger.FromDoubt
	letter.Step, letter.Error = doubt.Step, doubt
	letter.Reason = doubt.Step + " may have taken effect, and the run went on " + way
	if write := v.Find(doubt.Step); write != nil {
		if write.Undone != nil {
			return nil
		}
		letter.Data = write.Input
	}
	if v.Err() != nil {
		return v.Err()
	}
	return v.Ledger.File(v.ctx, letter, count)
}

// FilePassedDoubt is FileDoubt for a step that a replay has skipped or never come to. It does
// nothing if the step left no doubt, or someone has resolved it.
func (v *View) FilePassedDoubt(record *ledger.Step, count metrics.Recorder) error {
	if !record.InDoubt() || !record.Effect.Doubt || record.Changes[""].Resolve != nil {
		return nil
	}
	for _, attempt := range slices.Backward(record.Attempts) {
		if attempt.Error != nil && attempt.Error.InDoubt {
			doubt := *attempt.Error
			doubt.Step = v.PathOf(record.Address)
			return v.FileDoubt(&doubt, attempt.Execution, "without it in a replay", count)
		}
	}
	return nil
}
