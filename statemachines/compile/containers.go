package compile

import (
	"strconv"

	"github.com/reprise/reprise/shared/task"
	"github.com/reprise/reprise/shared/workflow"
	"github.com/reprise/reprise/statemachines/asl"
)

// open adds a step's Task, and the Choice by which its reply enters one of the states or goes on.
func (b block) open(step *workflow.Step, edges []string, next string, inside ...string) *asl.State {
	name := step.ID + ".enter"
	choice := &asl.State{Type: asl.Choice, Default: next}
	for i, first := range inside {
		choice.Choices = append(choice.Choices, asl.Rule{Variable: "$.last.reply.enter", NumericEquals: new(float64(i + 1)), Next: first})
	}
	b.states[name] = choice
	state := b.task(step.ID, step, task.OpStep, edges, name)
	state.ResultSelector, state.ResultPath = asl.Template{"reply.$": "$.Payload"}, "$.last"
	return state
}

func (b block) choose(step *workflow.Step, edges []string, next string) {
	closing := step.ID + ".close"
	b.task(closing, step, task.OpClose, edges, next)
	inner := b
	inner.failed = closing
	var cases []string
	for _, branch := range step.Branches {
		cases = append(cases, inner.list(branch.Steps, closing))
	}
	b.open(step, edges, next, cases...)
}

func (b block) parallel(step *workflow.Step, edges []string, next string) {
	name, closing := step.ID+".branches", step.ID+".close"
	state := &asl.State{Type: asl.Parallel, ResultPath: asl.Null, Next: closing, Catch: b.closeOnError(step, edges, next)}
	for i, branch := range step.Branches {
		state.Branches = append(state.Branches, b.body(branch.Steps, step.ID+".done"+strconv.Itoa(i+1), false))
	}
	b.states[name] = state
	b.open(step, edges, next, name)
}

// batches has a loop's Task look at the last batch and pick the next, and a Map run it. A repeat's batch is one round.
func (b block) batches(step *workflow.Step, edges []string, next string) {
	b.loop(step, edges, next, &asl.State{
		ItemsPath: "$.last.reply.batch", ItemProcessor: b.body(step.Body(), step.ID+".done", step.OutlastsItems()),
		ItemSelector: asl.Template{"run.$": "$.run", "items.$": "$$.Map.Item.Value"},
	})
}

// loop completes a loop's Map, and adds and returns the Task that enters it until nothing is left to run.
func (b block) loop(step *workflow.Step, edges []string, next string, items *asl.State) *asl.State {
	name := step.ID + ".items"
	items.Type, items.MaxConcurrency, items.ItemProcessor.ProcessorConfig = asl.Map, step.AtOnce(), &asl.ProcessorConfig{Mode: asl.Inline}
	items.ResultPath, items.Next, items.Catch = asl.Null, step.ID, b.closeOnError(step, edges, next)
	b.states[name] = items
	opening := b.open(step, edges, next, name)
	b.letWait(step.ID, opening)
	return opening
}

// body compiles an item or a branch. It puts out next to nothing, since the outputs of a whole
// batch count toward one payload.
func (b block) body(steps []*workflow.Step, done string, goOnAfterFailure bool) *asl.Machine {
	inner := block{end: done, runsAhead: b.runsAhead, states: map[string]*asl.State{done: {Type: asl.Succeed, OutputPath: "$.items"}}}
	if goOnAfterFailure {
		inner.failed = done
	}
	return &asl.Machine{StartAt: inner.list(steps, done), States: inner.states}
}

// closeOnError adds a container's closing Task and returns the clauses that lead to it. Lambdas
// outlive an aborted branch, and that Task waits for them before any edge is taken.
func (b block) closeOnError(step *workflow.Step, edges []string, next string) []asl.Catcher {
	closing, outward := step.ID+".close", b.broken
	b.letWait(closing, b.task(closing, step, task.OpClose, edges, next))
	if outward == "" {
		outward = step.ID + ".continue"
		b.states[outward] = &asl.State{Type: asl.Fail, Error: task.Continue, Cause: "The run goes on in a fresh execution."}
	}
	return []asl.Catcher{catch(task.Continue, "$.caught", outward), catch(asl.ErrorAll, asl.Null, closing)}
}

// await parks a gate, an await or a call on a task token. However the wait ends, the step's own Task
// decides from the ledger what it means.
func (b block) await(step *workflow.Step, edges []string, next string) {
	name := step.ID + ".await"
	state := awaitToken(step)
	state.TimeoutSecondsPath, b.states[name] = "$.last.reply.seconds", state
	b.letWait(step.ID, b.open(step, edges, next, name))
}

// awaitToken is the state that waits for a token, and then leads back to the step's Task.
func awaitToken(step *workflow.Step) *asl.State {
	payload := request(task.OpAwait, step)
	payload["token.$"] = "$$.Task.Token"
	state := invoke(task.FlowFunction, payload)
	state.Resource, state.Next, state.TimeoutSeconds = asl.LambdaInvokeAndAwait, step.ID, 0
	state.Retry = crashRetriers([]string{task.Wake, task.Stop, asl.ErrorTimeout})
	state.Catch = []asl.Catcher{catch(asl.ErrorAll, asl.Null, step.ID)}
	return state
}
