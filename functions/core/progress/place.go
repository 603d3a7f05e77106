package progress

import (
	"slices"

	"github.com/reprise/reprise/shared/ledger"
	"github.com/reprise/reprise/shared/workflow"
)

// Place is a step of the plan within particular items, and so stands for one record.
type Place struct {
	*View
	Step  *workflow.Step
	Scope ledger.Scope
}

// At returns the place of a step that is in the scope, or in a scope around it.
func (v *View) At(step *workflow.Step, scope ledger.Scope) Place {
	return Place{View: v, Step: step, Scope: scope[:len(step.Loops())]}
}

// To returns the place of another step, in the same items or in those around them.
func (p Place) To(step *workflow.Step) Place { return p.At(step, p.Scope) }

// Address names the place's record.
func (p Place) Address() ledger.Address { return p.Scope.Of(p.Step) }

// Record returns the place's record, which may not exist.
func (p Place) Record() *ledger.Step { return p.View.Record(p.Address()) }

// Path is the place's name as users see it.
func (p Place) Path() string { return p.PathOf(p.Address()) }

// PathOf puts each item's index in place of its slot.
func (v *View) PathOf(address ledger.Address) string {
	path := ledger.Address{Scope: slices.Clone(address.Scope), ID: address.ID}
	for depth, item := range address.Scope {
		if each := v.Record(address.Scope[:depth+1].Loop()); each.Loop != nil && each.Loop.Reordered {
			if list := v.List(each); item.Slot < len(list.BySlot) {
				path.Scope[depth].Slot = list.BySlot[item.Slot].Index
			}
		}
	}
	return path.String()
}

// Find returns the record at a path that a user may have typed, or nil if there is none.
func (v *View) Find(path string) *ledger.Step {
	address, ok := ledger.ParseAddress(path)
	if !ok {
		return nil
	}
	for depth, item := range address.Scope {
		each := v.Record(address.Scope[:depth+1].Loop())
		if each.Loop == nil || item.Slot >= each.Loop.Slots {
			return nil
		}
		address.Scope[depth].Slot = v.Slots(each, []int{item.Slot})[0]
	}
	if record := v.Record(address); record.Exists() {
		return record
	}
	return nil
}

// List reads the list of a foreach that has one.
func (v *View) List(each *ledger.Step) *ledger.List {
	list, err := v.Ledger.List(v.ctx, each.Loop)
	if v.Check(err); err != nil {
		return &ledger.List{}
	}
	return list
}

// Slots gives the slots of a foreach's items.
func (v *View) Slots(each *ledger.Step, indexes []int) []int {
	slots := slices.Clone(indexes)
	if each.Loop.Reordered {
		if list := v.List(each); v.Err() == nil {
			for i, index := range indexes {
				slots[i] = list.SlotOf[index]
			}
		}
	}
	return slots
}

// Case is the branch that a switch chose, and its number from 1. It reports false if the switch
// has not chosen, or if the plan no longer has that branch.
func (p Place) Case() (branch *workflow.Branch, number int, chosen bool) {
	choice, branches := p.Record().Case, p.Step.Branches
	if choice == nil || choice.Number == 0 {
		return &workflow.Branch{}, 0, choice != nil
	}
	number = choice.Number
	if first := p.Plan.Step(choice.First); first != nil && first.Parent() == p.Step && first.Branch() != nil {
		number = slices.Index(branches, first.Branch()) + 1
	}
	if number > len(branches) {
		return &workflow.Branch{}, 0, false
	}
	return branches[number-1], number, true
}

// Edge is the edge that takes the step's failure, or nil.
func (p Place) Edge() *workflow.Edge {
	if record := p.Record(); record.HasFailed() {
		if at := p.Step.EdgeFor(record.Error); at >= 0 {
			return p.Step.OnFailure[at]
		}
	}
	return nil
}

// OnTheWay reports whether the step has a record, and lies on the branches and failure paths that
// the run now takes. A replay leaves records behind on those that it no longer does.
func (p Place) OnTheWay() bool {
	for step := p.Step; p.Execution.Number > 1 && step.Parent() != nil; step = step.Parent() {
		parent := p.To(step.Parent())
		if parent.Record().Status == ledger.Skipped || step.Edge() != nil && parent.Edge() != step.Edge() {
			return false
		}
		if parent.Step.Kind == workflow.Switch && step.Branch() != nil {
			if branch, _, _ := parent.Case(); branch != step.Branch() {
				return false
			}
		}
	}
	return p.Record().Exists()
}

// Beneath lists the places with a record among the steps, at any depth, each before the step around it. Of
// a foreach it takes only the current batch, since no other item can be open.
func (v *View) Beneath(steps []*workflow.Step, scope ledger.Scope) []Place {
	beside := workflow.Beside(steps)
	addresses := make([]ledger.Address, len(beside))
	for i, step := range beside {
		addresses[i] = scope.Of(step)
	}
	v.Read(addresses)
	var places []Place
	for _, step := range slices.Backward(beside) {
		if place := v.At(step, scope); place.Record().Exists() {
			if step.Kind.IsLoop() {
				places = append(places, place.Inside()...)
			}
			places = append(places, place)
		}
	}
	return places
}

// Inside is Beneath for the branches or the items of a container.
func (p Place) Inside() (places []Place) {
	if !p.Step.Kind.IsLoop() {
		for _, branch := range p.Step.Branches {
			places = append(places, p.Beneath(branch.Steps, p.Scope)...)
		}
		return places
	}
	if each := p.Record(); each.Loop != nil {
		slots := p.Slots(each, each.Loop.Batch.All())
		p.ReadItems(each.Address, slots)
		for _, slot := range slots {
			places = append(places, p.Beneath(p.Step.Body(), each.Item(slot))...)
		}
	}
	return places
}
