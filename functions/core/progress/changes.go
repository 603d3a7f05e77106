package progress

import (
	"github.com/reprise/reprise/shared/ledger"
)

// Changes gives the edits and resolutions for the step, under "", and for the steps of its called run,
// under their paths. A resolution lasts until the step uses it; an edit only for the execution that
// brought it.
func (p Place) Changes() map[string]ledger.Change {
	record := p.Record()
	if record.AmendedIn == p.Execution.Number {
		return record.Changes
	}
	changes := map[string]ledger.Change{}
	for path, change := range record.Changes {
		if change.Resolve != nil {
			changes[path] = ledger.Change{Resolve: change.Resolve}
		}
	}
	return changes
}

// Amend notes this execution's changes on the record, and reports whether they were new to it. A step that
// is resolved again takes its output at once. The caller saves the record.
func (p Place) Amend(asked map[string]ledger.Change) bool {
	record := p.Record()
	if max(record.AmendedIn, record.Execution) >= p.Execution.Number {
		return false
	}
	changes := p.Changes()
	for path, change := range asked {
		if change.Resolve == nil {
			change.Resolve = changes[path].Resolve
		}
		changes[path] = change
	}
	if again := changes[""].Resolve; again != nil && record.StandsAsResolved() {
		record.Output, record.Changed = again.Value(), p.Execution.Number
		record.Output.Sealed = p.Step.Action != nil && p.Step.Action.Sensitive
		delete(changes, "")
	}
	record.Changes, record.AmendedIn = changes, p.Execution.Number
	return true
}

// ShareResolved passes the output of a step that Amend has resolved again on to its business key,
// for other runs to reuse. It returns what to write.
func (p Place) ShareResolved() []ledger.Record {
	record := p.Record()
	if !record.StandsAsResolved() || record.Changed != p.Execution.Number || record.Effect.BusinessKey == "" {
		return nil
	}
	businessKey := &ledger.BusinessKey{ID: record.Effect.BusinessKey}
	if p.Read(nil, businessKey); businessKey.Key() != record.Effect.Key || businessKey.AppliedUntil.IsZero() {
		return nil
	}
	p.Check(p.Ledger.KeepForBusinessKey(p.ctx, businessKey, record.Output))
	return []ledger.Record{businessKey}
}
