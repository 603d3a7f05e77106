package ledger

import (
	"fmt"
	"slices"
	"strings"

	"github.com/reprise/reprise/shared/workflow"
)

// Item is one item of a foreach. Its Slot follows the item's identity for the life of the run,
// and equals its index until a replay gives the foreach another list.
type Item struct {
	Each string `json:"each"`
	Slot int    `json:"slot"`
}

// Scope is the items around a step, outermost first.
type Scope []Item

// Address names a step's record within a run.
type Address struct {
	Scope Scope  `json:"scope,omitempty"`
	ID    string `json:"id"`
}

// ScopeOf pairs the loops around a step with the slots that a Task carries.
func ScopeOf(step *workflow.Step, slots []int) Scope {
	var scope Scope
	for i, loop := range step.Loops() {
		scope = append(scope, Item{Each: loop.ID, Slot: slots[i]})
	}
	return scope
}

// Of addresses a step that can be seen from the scope: one in it, or in a scope around it.
func (s Scope) Of(step *workflow.Step) Address {
	return Address{Scope: s[:len(step.Loops())], ID: step.ID}
}

// Slots is the scope as a Task carries it.
func (s Scope) Slots() []int {
	slots := make([]int, len(s))
	for i, item := range s {
		slots[i] = item.Slot
	}
	return slots
}

// Item is the scope of one item of the foreach at this address.
func (a Address) Item(slot int) Scope {
	return append(slices.Clip(a.Scope), Item{Each: a.ID, Slot: slot})
}

// Loop is the address of the foreach that the scope is an item of.
func (s Scope) Loop() Address { return Address{Scope: s[:len(s)-1], ID: s[len(s)-1].Each} }

// String is unique within a run. It is the step's path with slots in place of indexes.
func (a Address) String() string {
	if len(a.Scope) == 0 {
		return a.ID
	}
	var text strings.Builder
	for _, item := range a.Scope {
		fmt.Fprintf(&text, "%s[%d].", item.Each, item.Slot)
	}
	return text.String() + a.ID
}

// In returns the plan's step for the address, or nil if the plan has none in those loops.
func (a Address) In(plan *workflow.Plan) *workflow.Step {
	step := plan.Step(a.ID)
	if step == nil || !slices.EqualFunc(step.Loops(), a.Scope, func(loop *workflow.Step, item Item) bool { return loop.ID == item.Each }) {
		return nil
	}
	return step
}

// prefix starts the sort keys of the scope's steps. The items of one foreach sort together, by
// slot, and apart from the items of any foreach inside them.
func (s Scope) prefix() string {
	if len(s) == 0 {
		return "step//"
	}
	return fmt.Sprintf("step/%s/%07d/", s.Loop(), s[len(s)-1].Slot)
}
