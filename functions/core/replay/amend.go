package replay

import (
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/reprise/reprise/functions/core/progress"
	"github.com/reprise/reprise/shared/failure/refusal"
	"github.com/reprise/reprise/shared/jsonvalue"
	"github.com/reprise/reprise/shared/ledger"
	"github.com/reprise/reprise/shared/setting"
	"github.com/reprise/reprise/shared/value"
	"github.com/reprise/reprise/shared/workflow"
)

// amendments checks each change against its record, and groups them by record.
func (p *planner) amendments(changes map[string]ledger.Change) ([]ledger.Amendment, error) {
	var amendments []ledger.Amendment
	paths, positions := slices.Sorted(maps.Keys(changes)), map[string]int{}
	p.readAhead(paths)
	for _, path := range paths {
		own, inChild, isDeeper := strings.Cut(path, "/")
		record := p.view.Find(own)
		err := p.check(record, p.prefix+path, isDeeper, changes[path])
		if p.view.Err() != nil {
			return nil, p.view.Err()
		}
		_, asked := p.asked[p.prefix+path]
		if err != nil && (asked || refusal.KindOf(err) == 0) {
			return nil, err
		}
		if resolution := changes[path].Resolve; err != nil || !asked && !isDeeper && resolution != nil && resolution.Outdated(record) {
			continue
		}
		// A resolution is worth storing even for a step that does not run now.
		p.taken[p.prefix+path] = !isDeeper && changes[path].Edit == nil
		if record.In(p.view.Plan) == nil {
			continue
		}
		if _, target := p.target(path); target != nil && target.StandsAsResolved() && changes[path].Resolve != nil {
			terms := &p.view.Execution.Terms
			terms.Revisit, p.preview.work = append(terms.Revisit, record.Address), true
		}
		at, known := positions[record.String()]
		if !known {
			positions[record.String()] = len(amendments)
			at, amendments = len(amendments), append(amendments, ledger.Amendment{Address: record.Address, Changes: map[string]ledger.Change{}})
		}
		amendments[at].Changes[inChild] = changes[path]
	}
	return amendments, nil
}

// readAhead fetches in one go the records that the paths name, unless their items have moved.
func (p *planner) readAhead(paths []string) {
	var addresses []ledger.Address
	for _, path := range paths {
		own, _, _ := strings.Cut(path, "/")
		if address, ok := ledger.ParseAddress(own); ok {
			addresses = append(addresses, address)
		}
	}
	p.view.Read(addresses)
}

// checkCallInput refuses an edit that leaves a call with an input which its workflow would not take.
func (p *planner) checkCallInput(call progress.Place) error {
	path := p.prefix + call.Path()
	if p.asked[path].Edit == nil {
		return nil
	}
	foreseen := p.foresee(call)
	plan, err := p.calledPlan(call)
	if !foreseen.known || refusal.KindOf(err) != 0 {
		return nil // The call itself will tell.
	} else if err != nil {
		return err
	}
	input, err := value.Encode(foreseen.input)
	if err == nil {
		_, err = p.service.Runs.CheckInput(p.ctx, plan, nil, &input)
	}
	if refusal.KindOf(err) != 0 {
		return refusal.Coded(refusal.Invalid, refusal.BadEdit, "edit of %q: %v", path, err)
	}
	return err
}

// checkInChild checks a resolution within a called run that the replay does not go into. The
// first part of its path has been checked.
func (p *planner) checkInChild(path string, change ledger.Change) error {
	own, inChild, _ := strings.Cut(path, "/")
	call := p.view.Find(own)
	if call == nil {
		return p.view.Err()
	}
	child, err := p.view.Ledger.Run(p.ctx, call.Call.Run)
	if err != nil {
		return err
	}
	inner := *p
	inner.prefix += own + "/"
	if _, err = inner.open(child, ledger.Terms{From: ledger.FromFailure}); err == nil {
		_, err = inner.amendments(map[string]ledger.Change{inChild: change})
	}
	if err != nil || !strings.Contains(inChild, "/") {
		return err
	}
	return inner.checkInChild(inChild, change)
}

func (p *planner) check(record *ledger.Step, path string, isDeeper bool, change ledger.Change) error {
	switch {
	case record == nil || strings.HasSuffix(path, "/"):
		return refusal.New(refusal.Invalid, "the run has no step %q on record", path)
	case isDeeper && record.Call == nil:
		return refusal.New(refusal.Invalid, "the run has no step %q on record: %s is not a call", path, record.Path)
	case isDeeper:
		return nil // The planner of the called run checks the rest.
	case change.Resolve != nil && record.Kind == workflow.Call:
		return refusal.Coded(refusal.Invalid, refusal.BadResolve, "resolve of %q: name the step in doubt within the called run, as %s/<its path>", path, path)
	case change.Resolve != nil && record.StandsAsResolved() && !change.Resolve.Applied:
		return refusal.Coded(refusal.Invalid, refusal.BadResolve, "resolve of %q: the step was resolved as applied and the run went on, so it can only be given another output", path)
	case change.Resolve != nil && !progress.Resolvable(record):
		return refusal.Coded(refusal.Invalid, refusal.BadResolve, "resolve of %q: the step is not in doubt (its status is %s)", path, record.Shown())
	case change.Edit == nil:
		return nil
	}
	if err := progress.CheckEditable(record); err != nil {
		return refusal.Coded(refusal.Invalid, refusal.BadEdit, "edit of %q: %w", path, err)
	}
	input, err := p.view.Ledger.Tree(p.ctx, record.Input)
	if err != nil {
		return err
	}
	if _, _, err = p.view.Edit(input, record.Deferred, change); errors.Is(err, progress.ErrSecretElsewhere) {
		return refusal.Coded(refusal.Invalid, refusal.BadEdit, "edit of %q: %w", path, err)
	} else if err != nil {
		return err
	}
	kind := record.Kind
	if step := record.In(p.view.Plan); step != nil {
		kind = step.Kind
	}
	return checkSettings(p.view.Ledger.Settings[kind], kind, path, change.Edit, jsonvalue.At(input, "service") != nil)
}

// checkSettings refuses a patch that no attempt could send. It would stay in the recorded input,
// and fail later replays too.
func checkSettings(settings setting.List, kind workflow.Kind, path string, patch []byte, hasService bool) error {
	var fields map[string]json.RawMessage
	if err := json.Unmarshal(patch, &fields); err != nil || settings == nil {
		return err
	}
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		switch removes := string(fields[name]) == "null"; {
		case kind == workflow.HTTP && (name == "service" || name == "path" && !hasService):
			return refusal.Coded(refusal.Invalid, refusal.BadEdit, "edit of %q: only the workflow can say which service a step uses", path)
		case removes && (settings.Get(name).Required || kind == workflow.HTTP && name == "url" && fields["path"] == nil):
			return refusal.Coded(refusal.Invalid, refusal.BadEdit, "edit of %q: it removes %s, which %s needs", path, name, kind)
		case !removes && !slices.Contains(settings.Names(), name):
			return refusal.Coded(refusal.Invalid, refusal.BadEdit, "edit of %q: %s has no setting %q; it has %s", path, kind, name, strings.Join(settings.Names(), ", "))
		}
	}
	return nil
}
