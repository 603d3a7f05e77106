package step

import (
	"errors"

	"github.com/reprise/reprise/functions/core/progress"
	"github.com/reprise/reprise/shared/failure"
	"github.com/reprise/reprise/shared/ledger"
)

// prepareInput evaluates or reads the action's input, applies a replay's edit, and records it.
func (a *actionRun) prepareInput(keeps bool, change ledger.Change) (err error) {
	if keeps {
		a.input, err = a.Ledger.Tree(a.ctx, a.record.Input)
	} else {
		a.input, a.record.Deferred, err = a.h.Variables.Input(a.ctx, a.Place, nil)
	}
	if err != nil || keeps && change.Edit == nil {
		return err
	}
	if change.Edit != nil {
		input, deferred, err := a.Edit(a.input, a.record.Deferred, change)
		if errors.Is(err, progress.ErrSecretElsewhere) {
			return failure.New(failure.BadRequest, "%v", err)
		} else if err != nil {
			return err
		}
		a.input, a.record.Deferred = input, deferred
		a.record.Note(a.now(), "info", "the input was edited by "+a.Execution.By)
	}
	return a.keepInput(a.input)
}
