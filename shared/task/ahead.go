package task

import (
	"slices"
	"strconv"

	"github.com/reprise/reprise/shared/workflow"
)

// Stretches splits a list of steps into stretches: Tasks in a row that one call of the step function
// can take. Any other Task is a stretch by itself.
func Stretches(steps []*workflow.Step) (stretches [][]Group) {
	for _, group := range Groups(steps) {
		if last := len(stretches) - 1; last >= 0 && CanRunAhead(group.Step) && CanRunAhead(stretches[last][0].Step) {
			stretches[last] = append(stretches[last], group)
		} else {
			stretches = append(stretches, []Group{group})
		}
	}
	return stretches
}

// CanRunAhead reports whether a step needs neither the engine nor states besides its own.
func CanRunAhead(step *workflow.Step) bool { return InStepFunction(step) || step.Kind.IsInline() }

// StretchFrom gives the Tasks from a step's own to the end of its stretch; none if that cannot run ahead.
func StretchFrom(step *workflow.Step) []Group {
	groups := Groups(step.Siblings())
	groups = groups[slices.IndexFunc(groups, func(group Group) bool { return group.Step == step }):]
	if end := slices.IndexFunc(groups, func(group Group) bool { return !CanRunAhead(group.Step) }); end >= 0 {
		return groups[:end]
	}
	return groups
}

// EndsRun reports whether nothing follows the stretch in its workflow.
func EndsRun(stretch []Group) bool {
	last := stretch[len(stretch)-1]
	return last.Step.Parent() == nil && last.Step.Position()+len(last.After) == len(last.Step.Siblings())-1
}

// Onward names the state at which the machine takes over from a handler that has run ahead.
type Onward int

// OwnState is the step's own Task.
func OwnState(step *workflow.Step) Onward { return Onward(2*step.Position() + 1) }

// ParkedState is where Park leads from that Task.
func ParkedState(step *workflow.Step) Onward { return OwnState(step) + 1 }

// Name is the signal by which OpAhead asks for the state.
func (o Onward) Name() string { return "Reprise.To." + strconv.Itoa(int(o)) }

// The further signals of OpAhead.
const (
	// ToEntry is for a walk that does not begin at the first step.
	ToEntry = "Reprise.To.Entry"
	// ToSettle is for a run whose steps are done, and whose end needs the settle function.
	ToSettle = "Reprise.To.Settle"
)

// Lane is one of the places that a foreach's `concurrency` gives its items.
type Lane struct {
	Number int `json:"number"`
	// Pass tells this entry into the foreach's Map from earlier ones.
	Pass int `json:"pass"`
	// First is the index of the item that it begins with, and Dealt the index after that of the last lane.
	First int `json:"first"`
	Dealt int `json:"dealt"`
	// Handed counts the items that it has handed to the machine, and Reserved those that the history has room for.
	Handed   int `json:"handed"`
	Reserved int `json:"reserved"`
}
