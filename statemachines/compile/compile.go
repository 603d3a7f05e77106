// Package compile turns a plan into a Step Functions state machine.
//
// The machine carries control flow only. Its state is a task.Input, plus the last Task's reply
// and the last error caught; every decision is a handler's, made against the ledger.
package compile

import (
	"math"
	"slices"
	"strings"

	"github.com/reprise/reprise/shared/failure"
	"github.com/reprise/reprise/shared/task"
	"github.com/reprise/reprise/shared/workflow"
	"github.com/reprise/reprise/statemachines/asl"
)

// The states that every machine has. Step ids begin in lower case, so none can clash.
const (
	entryState  = "Entry"
	settleState = "Settle"
)

// Machine compiles a sealed plan. Functions are named by the placeholders of package task.
func Machine(plan *workflow.Plan) *asl.Machine {
	// A deploy replaces each placeholder with a longer name.
	const surelyFits, roomForNames = 100, 32 << 10
	machine := build(plan, true)
	if len(plan.All()) > surelyFits {
		if definition, err := asl.Marshal(machine); err != nil || len(definition) > asl.MaxDefinitionBytes-roomForNames {
			return StepByStep(plan)
		}
	}
	return machine
}

// StepByStep compiles a machine in which nothing runs ahead. It has fewer states, for a workflow that would not fit otherwise.
func StepByStep(plan *workflow.Plan) *asl.Machine { return build(plan, false) }

func build(plan *workflow.Plan, runsAhead bool) *asl.Machine {
	machine := &asl.Machine{
		Comment:        "Reprise workflow " + plan.Name + ", version " + plan.Version(),
		StartAt:        entryState,
		TimeoutSeconds: int(math.Ceil(plan.Timeout.Seconds())),
		States:         map[string]*asl.State{settleState: settleTask()},
	}
	top := block{states: machine.States, end: settleState, failed: settleState, broken: settleState, runsAhead: runsAhead}
	first := top.list(plan.Steps, settleState)
	entry := &asl.State{Type: asl.Choice, Default: first}
	for _, group := range task.Groups(plan.Steps) {
		entry.Choices = append(entry.Choices, asl.Rule{Variable: "$.entry", StringEquals: new(group.Step.ID), Next: group.Step.ID})
	}
	entry.Choices = append(entry.Choices, asl.Rule{Variable: "$.entry", StringEquals: new(task.EntrySettle), Next: settleState})
	machine.States[entryState] = entry
	if strings.HasSuffix(first, aheadSuffix) { // A first walk then needs no Choice.
		machine.StartAt, entry.Default = first, entry.Choices[0].Next
		payloadOf(machine.States[first])["entry.$"] = "$.entry"
		catchFirst(machine.States[first], task.ToEntry, entryState)
	}
	entry.Choices = slices.DeleteFunc(entry.Choices, func(rule asl.Rule) bool { return rule.Next == entry.Default })
	return machine
}

// settleTask fails by its own error, with no Fail state after it: a Redrive then enters the
// handler again, where a Fail state would only fail again.
func settleTask() *asl.State {
	signals := []string{task.Cancelled}
	for _, category := range failure.Categories() {
		signals = append(signals, task.FailureName(category))
	}
	state := invoke(task.SettleFunction, asl.Template{
		"op": task.OpSettle, "run.$": "$.run", "caught.$": "$.caught", "context.$": "$$.Execution",
	})
	state.OutputPath, state.Retry, state.End = "$.run", crashRetriers(signals), true
	return state
}

// block is a place where states go, with the ways out of it.
type block struct {
	states map[string]*asl.State
	// end is where `then: end` goes.
	end string
	// failed takes a failure that no edge took, and broken every other error. Where one is empty
	// the error fails the Map or Parallel around the block, since no transition may leave those.
	failed, broken string
	runsAhead      bool
}

// list adds the states of the steps and returns the first one's name.
func (b block) list(steps []*workflow.Step, next string) string {
	for _, stretch := range slices.Backward(task.Stretches(steps)) {
		first := b.ownStates(stretch, next)
		if b.runsAhead && task.CanRunAhead(stretch[0].Step) && (len(stretch) > 1 || task.EndsRun(stretch)) {
			first = b.ahead(stretch, next)
		}
		next = first
	}
	return next
}

// ownStates adds the states of each of the Tasks, and returns the first one's name.
func (b block) ownStates(groups []task.Group, next string) string {
	for _, group := range slices.Backward(groups) {
		b.step(group.Step, next)
		next = group.Step.ID
	}
	return next
}

// shape adds the states of one step. edges names the first state of each of its failure paths.
type shape func(b block, step *workflow.Step, edges []string, next string)

// shapeOf gives the shape of a kind's states, or nil for a flow node that has been given none.
func shapeOf(kind workflow.Kind) shape {
	switch {
	case kind.IsAction():
		return block.attempt
	case kind.IsInline():
		return block.evaluate
	}
	return map[workflow.Kind]shape{
		workflow.Wait:     block.sleep,
		workflow.Switch:   block.choose,
		workflow.Parallel: block.parallel,
		workflow.ForEach:  block.lanes,
		workflow.Repeat:   block.batches,
		workflow.Await:    block.await,
		workflow.Gate:     block.await,
		workflow.Call:     block.await,
	}[kind]
}

func (b block) step(step *workflow.Step, next string) {
	shapeOf(step.Kind)(b, step, b.edges(step, next), next)
}

func (b block) evaluate(step *workflow.Step, edges []string, next string) {
	b.task(step.ID, step, task.OpStep, edges, next)
}

func (b block) sleep(step *workflow.Step, edges []string, next string) {
	b.letWait(step.ID, b.task(step.ID, step, task.OpStep, edges, next))
}

func (b block) attempt(step *workflow.Step, edges []string, next string) {
	state := b.task(step.ID, step, task.OpStep, edges, next)
	b.letWait(step.ID, state)
	if step.Service() != "" {
		b.letPark(step, state) // The service's policy may change, so the handler names the time of each retry.
	} else {
		retryByPolicy(step.ID, state, step.Action.Retry)
	}
}
