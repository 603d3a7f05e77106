// Package compile turns a plan into a Step Functions state machine.
//
// The machine carries control flow only. Its state is a task.Input, plus the last Task's reply
// and the last error caught; every decision is a handler's, made against the ledger.
package compile

import (
	"math"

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
	machine := &asl.Machine{
		Comment:        "Reprise workflow " + plan.Name + ", version " + plan.Version(),
		StartAt:        entryState,
		TimeoutSeconds: int(math.Ceil(plan.Timeout.Seconds())),
		States:         map[string]*asl.State{settleState: settleTask()},
	}
	top := block{states: machine.States, end: settleState, failed: settleState, broken: settleState}
	entry := &asl.State{Type: asl.Choice, Default: top.list(plan.Steps, settleState)}
	for _, group := range task.Groups(plan.Steps) {
		if id := group.Step.ID; id != entry.Default {
			entry.Choices = append(entry.Choices, asl.Rule{Variable: "$.entry", StringEquals: new(id), Next: id})
		}
	}
	entry.Choices = append(entry.Choices, asl.Rule{Variable: "$.entry", StringEquals: new(task.EntrySettle), Next: settleState})
	machine.States[entryState] = entry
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
}

// list adds the states of the steps and returns the first one's name.
func (b block) list(steps []*workflow.Step, next string) string {
	groups := task.Groups(steps)
	for i := len(groups) - 1; i >= 0; i-- {
		b.step(groups[i].Step, next)
		next = groups[i].Step.ID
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
		workflow.ForEach:  block.loop,
		workflow.Repeat:   block.loop,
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
