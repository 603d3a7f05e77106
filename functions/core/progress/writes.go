package progress

import (
	"iter"
	"slices"

	"github.com/reprise/reprise/shared/ledger"
	"github.com/reprise/reprise/shared/workflow"
)

// Writes yields the writes and calls on record among the steps, at any depth, in every item that
// their loops have ever had. It frees the records of those items as it goes.
func (v *View) Writes(steps []*workflow.Step, scope ledger.Scope) iter.Seq[Place] {
	return func(yield func(Place) bool) { v.writes(steps, scope, false, yield) }
}

// writes also yields the emits and awaits if withEvents is set.
func (v *View) writes(steps []*workflow.Step, scope ledger.Scope, withEvents bool, yield func(Place) bool) bool {
	for _, step := range workflow.Beside(steps) {
		if !mayWrite(step, withEvents) {
			continue
		}
		place := v.At(step, scope)
		switch record := place.Record(); {
		case step.Kind.IsLoop():
			if record.Loop != nil && !place.writesOfItems(withEvents, yield) {
				return false
			}
		case record.IsWrite() || record.Call != nil || usesEvents(step):
			if !yield(place) {
				return false
			}
		}
	}
	return v.Err() == nil
}

func (p Place) writesOfItems(withEvents bool, yield func(Place) bool) bool {
	each := p.Record()
	defer p.ForgetItems(each.Address)
	for first := 0; first < each.Loop.Slots; first += ledger.PageSize {
		slots := ledger.Indexes{{first, min(first+ledger.PageSize, each.Loop.Slots)}}.All()
		p.ForgetItems(each.Address)
		p.ReadItems(each.Address, slots)
		for _, slot := range slots {
			if !p.writes(p.Step.Body(), each.Item(slot), withEvents, yield) {
				return false
			}
		}
	}
	return true
}

func mayWrite(step *workflow.Step, withEvents bool) bool {
	if step.Kind.IsLoop() {
		return slices.ContainsFunc(workflow.Beside(step.Body()), func(inner *workflow.Step) bool { return mayWrite(inner, withEvents) })
	}
	return step.Kind == workflow.Call || step.MayWrite() || withEvents && usesEvents(step)
}

func usesEvents(step *workflow.Step) bool {
	return step.Kind == workflow.Emit || step.Kind == workflow.Await
}

// AnyWrite reports whether a write among the steps, or in a run that they called, passes the test.
func (v *View) AnyWrite(steps []*workflow.Step, scope ledger.Scope, test func(write *ledger.Step) bool) bool {
	return v.anyPasses(steps, scope, false, test)
}

// AnyEffect is AnyWrite for emits and awaits too.
func (v *View) AnyEffect(steps []*workflow.Step, scope ledger.Scope, test func(*ledger.Step) bool) bool {
	return v.anyPasses(steps, scope, true, test)
}

func (v *View) anyPasses(steps []*workflow.Step, scope ledger.Scope, withEvents bool, test func(*ledger.Step) bool) (found bool) {
	v.writes(steps, scope, withEvents, func(place Place) bool {
		if record := place.Record(); record.Call == nil {
			found = test(record)
		} else if called := place.Called(); called != nil {
			// A called run takes events by itself, and so leaves its caller's to be taken.
			found = called.anyPasses(called.Plan.Steps, nil, withEvents, func(record *ledger.Step) bool { return record.Had == nil && test(record) })
			v.Check(called.Err())
		}
		return !found
	})
	return found
}

// Called opens the run that a call has started. It is nil if that cannot be read.
func (p Place) Called() *View {
	child, err := p.Ledger.Run(p.ctx, p.Record().Call.Run)
	if p.Check(err); err != nil {
		return nil
	}
	called, err := Open(p.ctx, p.Ledger, child)
	if p.Check(err); err != nil {
		return nil
	}
	return called
}

// HoldsDoubt reports whether a write inside a container or a call that has been halted is in
// doubt, even one whose failure was absorbed.
func (p Place) HoldsDoubt() bool {
	unsettled := func(write *ledger.Step) bool { return write.InDoubt() && write.Changes[""].Resolve == nil }
	if p.Step.Kind == workflow.Call {
		called := p.Called()
		if called == nil {
			return false
		}
		defer func() { p.Check(called.Err()) }()
		return called.AnyWrite(called.Plan.Steps, nil, unsettled)
	}
	if !p.Step.Kind.IsLoop() {
		return slices.ContainsFunc(p.Step.Branches, func(branch *workflow.Branch) bool { return p.AnyWrite(branch.Steps, p.Scope, unsettled) })
	}
	if !p.Run.HadDoubt() && !mayGoPastDoubt(p.Step.Body()) && !p.Step.OutlastsItems() {
		return false // Only the current batch could hold one, and package halt has looked through that.
	}
	return !p.writesOfItems(false, func(place Place) bool {
		if place.Record().Call != nil {
			return !place.HoldsDoubt()
		}
		return !unsettled(place.Record())
	})
}

func mayGoPastDoubt(steps []*workflow.Step) bool {
	return slices.ContainsFunc(workflow.Beside(steps), func(step *workflow.Step) bool {
		return len(step.OnFailure) > 0 || step.Kind == workflow.Call || step.Kind.IsLoop()
	})
}
