package step

import (
	"cmp"
	"net/http"
	"time"

	"github.com/reprise/reprise/functions/core/variables"
	"github.com/reprise/reprise/shared/failure"
	"github.com/reprise/reprise/shared/value"
	"github.com/reprise/reprise/shared/workflow"
)

// check asks the service whether a write in doubt was applied. It reports whether the step has
// ended; if not, the doubt is gone and an attempt may go ahead. Whatever follows is written on the
// condition that the record is as it was before the question, so a stale answer decides nothing.
func (a *actionRun) check() (ended bool, err error) {
	request, failed, err := a.checkRequest()
	if fault := variables.Fault(err, ""); fault != nil {
		return true, a.hold("the check for an earlier request could not be made: " + fault.Message)
	} else if err != nil {
		return true, err
	}
	var output value.Encoded
	if failed == nil {
		output, failed = a.send(workflow.HTTP, request)
	}
	record := a.record
	if failed == nil {
		kept, err := a.store(output)
		if err != nil {
			return true, err
		}
		record.Note(a.now(), "info", "the check found that the request was applied")
		return true, a.succeed(kept)
	}
	if failed.Category != failure.NotFound || failed.Status == http.StatusGone {
		return true, a.hold("the check could not tell whether the request was applied: " + failed.Message)
	}
	record.Effect.Doubt, record.Effect.Held = false, false
	record.Note(a.now(), "info", "the check found that the request was not applied")
	if record.AttemptsIn(a.Execution.Number) > 0 {
		if last := record.Attempts[len(record.Attempts)-1].Error; !a.mayRetry(last) {
			return true, a.fail(last)
		}
	}
	if a.service != nil && a.service.Spacing > 0 { // The check has used the step's slot.
		record.Admission = nil
		return true, cmp.Or(a.Save(append(a.holdBusinessKey(time.Time{}), record)...), errAgain)
	}
	return false, nil
}
