package replay

import (
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/reprise/reprise/functions/progress"
	"github.com/reprise/reprise/functions/refusal"
	"github.com/reprise/reprise/shared/ledger"
	"github.com/reprise/reprise/shared/workflow"
)

// amendments checks each change against its record, and groups them by record.
func (s *survey) amendments(changes map[string]ledger.Change) ([]ledger.Amendment, error) {
	var amendments []ledger.Amendment
	for _, path := range slices.Sorted(maps.Keys(changes)) {
		own, inChild, isDeeper := strings.Cut(path, "/")
		record := s.view.Find(own)
		err := s.check(record, s.prefix+path, isDeeper, changes[path])
		if s.view.Err() != nil {
			return nil, s.view.Err()
		}
		if _, asked := s.asked[s.prefix+path]; err != nil && (asked || refusal.KindOf(err) == 0) {
			return nil, err
		}
		if err != nil {
			continue
		}
		// A resolution is worth storing even for a step that does not run now.
		s.taken[s.prefix+path] = !isDeeper && changes[path].Edit == nil
		if record.In(s.view.Plan) == nil {
			continue
		}
		if isDeeper && changes[path].Edit == nil {
			if err := s.checkInChild(record, s.prefix+own, inChild, changes[path]); err != nil {
				return nil, err
			}
		}
		at := slices.IndexFunc(amendments, func(a ledger.Amendment) bool { return a.String() == record.String() })
		if at < 0 {
			at, amendments = len(amendments), append(amendments, ledger.Amendment{Address: record.Address, Changes: map[string]ledger.Change{}})
		}
		amendments[at].Changes[inChild] = changes[path]
	}
	return amendments, nil
}

// checkInChild checks a resolution within a called run, which the replay may not go into.
func (s *survey) checkInChild(call *ledger.Step, callPath, path string, change ledger.Change) error {
	child, err := s.view.Ledger.Run(s.ctx, call.Call.Run)
	if err != nil {
		return err
	}
	inner := *s
	inner.prefix = callPath + "/"
	if _, err = inner.open(child, ledger.Terms{From: ledger.FromFailure}); err == nil {
		_, err = inner.amendments(map[string]ledger.Change{path: change})
	}
	return err
}

func (s *survey) check(record *ledger.Step, path string, isDeeper bool, change ledger.Change) error {
	switch {
	case record == nil || strings.HasSuffix(path, "/"):
		return refusal.New(refusal.Invalid, "the run has no step %q on record", path)
	case isDeeper && record.Call == nil:
		return refusal.New(refusal.Invalid, "the run has no step %q on record: %s is not a call", path, record.Path)
	case isDeeper:
		return nil // The survey of the called run checks the rest.
	case change.Resolve != nil && record.Kind == workflow.Call:
		return refusal.New(refusal.Invalid, "resolve of %q: name the step in doubt within the called run, as %s/<its path>", path, path)
	case change.Resolve != nil && !record.InDoubt():
		return refusal.New(refusal.Invalid, "resolve of %q: the step is not in doubt (its status is %s)", path, record.Shown())
	case change.Edit == nil:
		return nil
	case !record.HasFailed():
		return refusal.New(refusal.Invalid, "edit of %q: only a failed step can be edited, and its status is %s", path, record.Shown())
	case !record.Kind.IsAction() && record.Kind != workflow.Call:
		return refusal.New(refusal.Invalid, "edit of %q: only an action or a call has an input to edit, and this is a %s", path, record.Kind)
	case record.Input.IsZero():
		return refusal.New(refusal.Invalid, "edit of %q: the step failed before it had an input; give the run a new input, or fix the workflow", path)
	}
	input, err := s.view.Ledger.Tree(s.ctx, record.Input)
	if err != nil {
		return err
	}
	if _, _, err = progress.Edit(input, record.Deferred, change.Edit); errors.Is(err, progress.ErrSecretElsewhere) {
		return refusal.New(refusal.Invalid, "edit of %q: %w", path, err)
	} else if err != nil {
		return refusal.New(refusal.Invalid, "edit of %q is not JSON: %w", path, err)
	}
	kind := record.Kind
	if step := record.In(s.view.Plan); step != nil {
		kind = step.Kind
	}
	return checkSettings(kind, path, change.Edit)
}

// checkSettings refuses a patch that no attempt could send. It would stay in the recorded input,
// and fail later replays too.
func checkSettings(kind workflow.Kind, path string, patch []byte) error {
	var fields map[string]json.RawMessage
	if err := json.Unmarshal(patch, &fields); err != nil || kind.Settings() == nil {
		return err
	}
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		switch removes := string(fields[name]) == "null"; {
		case removes && kind.Requires(name):
			return refusal.New(refusal.Invalid, "edit of %q: it removes %s, which %s needs", path, name, kind)
		case !removes && !slices.Contains(kind.Settings(), name):
			return refusal.New(refusal.Invalid, "edit of %q: %s has no setting %q; it has %s", path, kind, name, strings.Join(kind.Settings(), ", "))
		}
	}
	return nil
}
