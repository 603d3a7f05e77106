package compile

import (
	"slices"
	"strconv"

	"github.com/reprise/reprise/shared/task"
	"github.com/reprise/reprise/shared/workflow"
	"github.com/reprise/reprise/shared/workflow/retry"
	"github.com/reprise/reprise/statemachines/asl"
)

// taskSeconds is above a Lambda's own timeout, so that the machine never gives up on a live one.
const taskSeconds = 930

// throttleRetries is more than a history has room for, at three events each.
const throttleRetries = 9999

func invoke(function string, payload asl.Template) *asl.State {
	return &asl.State{
		Type: asl.Task, Resource: asl.LambdaInvoke, TimeoutSeconds: taskSeconds, ResultPath: asl.Null,
		Parameters: asl.Template{"FunctionName": function, "Payload": payload},
	}
}

func request(op task.Op, step *workflow.Step) asl.Template {
	payload := asl.Template{"op": op, "step": step.ID, "run.$": "$.run"}
	if len(step.Loops()) > 0 {
		payload["items.$"] = "$.items"
	}
	return payload
}

// crashRetriers call the handler again for any error but those that it names itself. They have
// counts of their own, so even a crash on the last attempt takes its edge.
//
// A throttle is retried more often than a history has room for, and settle carries a full history
// on in a new segment. So throttling only ever delays a run.
func crashRetriers(named []string) []asl.Retrier {
	return []asl.Retrier{
		{ErrorEquals: []string{task.Throttled}, MaxAttempts: new(throttleRetries), MaxDelaySeconds: 90, JitterStrategy: asl.JitterFull},
		{ErrorEquals: named, MaxAttempts: new(0)},
		{ErrorEquals: []string{asl.ErrorAll}, MaxAttempts: new(task.CrashRetries)},
	}
}

// task adds the Task that asks op of a step. edges names the first state of each failure path.
func (b block) task(name string, step *workflow.Step, op task.Op, edges []string, next string) *asl.State {
	function := task.FlowFunction
	if task.InStepFunction(step) && op == task.OpStep || op == task.OpAhead || op == task.OpLane {
		function = task.StepFunction
	}
	state := invoke(function, request(op, step))
	state.Next = next
	named := []string{task.Wait, task.Failed, task.Stop}
	if len(step.Branches) > 0 { // Only loops give it, and the largest workflows have no bytes to spare.
		named = append(named, task.Continue)
	}
	for i, first := range edges {
		named = append(named, task.EdgeName(i))
		state.Catch = append(state.Catch, catch(task.EdgeName(i), asl.Null, first))
	}
	if b.failed != b.broken {
		state.Catch = append(state.Catch, catch(task.Failed, asl.Null, b.failed))
	}
	if b.broken != "" {
		state.Catch = append(state.Catch, catch(asl.ErrorAll, "$.caught", b.broken))
	}
	state.Retry = crashRetriers(named)
	b.states[name] = state
	return state
}

func catch(name string, keepAt asl.Path, next string) asl.Catcher {
	return asl.Catcher{ErrorEquals: []string{name}, ResultPath: keepAt, Next: next}
}

// catchFirst has a further signal lead from a Task to a state.
func catchFirst(state *asl.State, signal, next string) {
	state.Catch = slices.Insert(state.Catch, 0, catch(signal, asl.Null, next))
	named := &state.Retry[len(state.Retry)-2].ErrorEquals
	*named = append(*named, signal)
}

func payloadOf(state *asl.State) asl.Template { return state.Parameters["Payload"].(asl.Template) }

// retryByPolicy has the machine wait out the step's back-off. The handler counts the attempts,
// since a retrier forgets its count whenever its state is entered again.
func retryByPolicy(name string, state *asl.State, policy retry.Policy) {
	retrier := asl.Retrier{
		ErrorEquals: []string{task.Retry}, MaxAttempts: new(policy.Attempts - 1), BackoffRate: policy.Multiplier,
		IntervalSeconds: int(policy.Delay.Seconds()), MaxDelaySeconds: int(policy.MaxDelay.Seconds()),
	}
	if policy.Jitter == retry.JitterFull {
		retrier.JitterStrategy = asl.JitterFull
	}
	state.Retry = slices.Insert(state.Retry, 0, retrier)
	state.Catch = slices.Insert(state.Catch, 0, catch(task.Retry, asl.Null, name))
}

// letWait lets a handler that is called too early name the time at which to call it again.
func (b block) letWait(name string, state *asl.State) {
	early, sleep := name+".early", name+".sleep"
	state.Catch = slices.Insert(state.Catch, 0, catch(task.Wait, "$.early", early))
	b.states[early] = &asl.State{
		Type: asl.Pass, Parameters: asl.Template{"cause.$": "States.StringToJson($.early.Cause)"}, ResultPath: "$.early", Next: sleep,
	}
	b.states[sleep] = &asl.State{Type: asl.Wait, TimestampPath: "$.early.cause.errorMessage", Next: name}
}

// edges adds a step's failure paths, each with the Task that ends it, and names their first states.
func (b block) edges(step *workflow.Step, next string) []string {
	var firsts []string
	for i, edge := range step.OnFailure {
		name, after := step.ID+".edge"+strconv.Itoa(i+1), next
		switch edge.Then {
		case workflow.ThenJump:
			after = task.TaskOf(step.Sibling(edge.Target)).ID
		case workflow.ThenEnd:
			after = b.end
		case workflow.ThenContinue, workflow.ThenFail: // For `fail`, the handler's error leads outward.
		}
		payloadOf(b.task(name, step, task.OpEdge, nil, after))["edge"] = i
		firsts = append(firsts, b.list(edge.Steps, name))
	}
	return firsts
}
