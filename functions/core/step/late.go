package step

import (
	"errors"

	"github.com/reprise/reprise/shared/ledger"
	"github.com/reprise/reprise/shared/task"
	"github.com/reprise/reprise/shared/workflow"
)

// saveOpen saves a step that has begun and not ended, then makes sure that all around it is still
// going. A stop closes only the steps that it finds, and may have looked just before this write.
// A transaction with the run would do too, but the items of a foreach would collide in it.
func (s stepRun) saveOpen() error {
	if err := s.Save(s.Record()); err != nil {
		return err
	}
	return s.recheck()
}

// closeIfLate closes the step of a Task that was stopped or broke off, if it is open although its
// execution or a container around it has stopped. Nobody else may come back for it.
func (c *invocation) closeIfLate(step *workflow.Step, scope ledger.Scope, cause error) {
	if signal, isSignal := errors.AsType[*task.Signal](cause); cause == nil || isSignal && signal.Name != task.Stop {
		return
	}
	if step.Kind == workflow.Gate || step.Kind == workflow.Await || step.Kind == workflow.Call {
		return // These open only while guarded.
	}
	s, err := c.open(step, scope)
	if err != nil || s.Err() != nil {
		return
	}
	record, going := s.Record(), s.Execution.Status.Open() && s.stoppedContainer() == nil
	if going || !record.Status.Open() || record.Execution != s.Execution.Number {
		return
	}
	if _, err := c.h.Settle.Halter().Halt(c.ctx, append(s.Inside(), s.Place)); err != nil {
		c.h.Log.DebugContext(c.ctx, "the step is left for others to close", "run", s.Run.ID, "step", record.Path, "error", err)
	}
}
