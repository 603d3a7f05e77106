package coretest

import (
	"errors"
	"time"

	"github.com/reprise/reprise/shared/ledger"
	"github.com/reprise/reprise/shared/task"
	"github.com/reprise/reprise/shared/workflow"
)

// The ends of a walk through a list, besides the names of signals.
const (
	finished = ""
	ended    = "ended by an edge"
	atGate   = "at a gate"
)

// Task calls the step handler once, and gives the name of its signal, or "" if there is none.
func (r *Rig) Task(id, step string) (signal string) {
	r.T.Helper()
	run := r.Run(id)
	_, got := r.invoke(task.Request{Op: task.OpStep, Run: run.Walk(run.Last()), Step: step})
	return got.Name
}

// Walk calls the handlers as a state machine would, with one branch or item after another, until the
// run has ended or waits at a gate. The gate's token is its id.
func (r *Rig) Walk(id string) {
	r.T.Helper()
	view := r.View(id)
	at := task.Request{Run: view.Run.Walk(view.Execution)}
	end := r.walkList(view.Plan.Steps, at)
	if end == atGate {
		return
	}
	at.Op, at.Caught = task.OpSettle, &task.Caught{Error: end}
	if r.invoke(at); end == task.Continue {
		r.Walk(id)
	}
}

func (r *Rig) invoke(request task.Request) (task.Reply, task.Signal) {
	r.T.Helper()
	function := task.FlowFunction
	if request.Op == task.OpSettle {
		function = task.SettleFunction
	}
	reply, err := r.Invoke(r.T.Context(), function, request)
	if signal, isSignal := errors.AsType[*task.Signal](err); isSignal {
		return reply, *signal
	}
	r.Must(err)
	return reply, task.Signal{}
}

// invokePatiently sits out back-offs and waits.
func (r *Rig) invokePatiently(request task.Request, op task.Op) (task.Reply, string) {
	request.Op = op
	for range 100 {
		switch reply, signal := r.invoke(request); signal.Name {
		case task.Retry: // A handler that is called too early waits by itself.
		case task.Wait:
			until, err := time.Parse(time.RFC3339, signal.Message)
			r.Must(err)
			r.Clock.RunTo(until)
		default:
			return reply, signal.Name
		}
	}
	r.T.Fatalf("step %s never ends", request.Step)
	return task.Reply{}, ""
}

func (r *Rig) walkList(steps Steps, at task.Request) string {
	next := 0
	for _, group := range task.Groups(steps) {
		step := group.Step
		if at.Step = step.ID; step.Position() < next {
			continue
		}
		end := r.walkStep(step, at)
		for number, edge := range step.OnFailure {
			if end != task.EdgeName(number) {
				continue
			}
			if end = r.walkList(edge.Steps, at); end == finished {
				at.Edge = number
				_, end = r.invokePatiently(at, task.OpEdge)
			}
			if end == finished && edge.Then == workflow.ThenEnd {
				end = ended
			} else if edge.Then == workflow.ThenJump {
				next = step.Sibling(edge.Target).Position()
			}
		}
		if end != finished {
			return end
		}
	}
	return finished
}

func (r *Rig) walkStep(step *workflow.Step, at task.Request) string {
	for {
		reply, end := r.invokePatiently(at, task.OpStep)
		if reply.Enter == 0 || end != finished {
			return end
		}
		switch step.Kind {
		case workflow.Gate:
			at.Token = step.ID
			r.invokePatiently(at, task.OpAwait)
			return atGate
		case workflow.Call:
			record, err := r.Ledger.Step(r.T.Context(), at.Run.ID, ledger.ScopeOf(step, at.Items).Of(step))
			r.Must(err)
			if r.Walk(record.Call.Run); r.Run(record.Call.Run).Status().Open() {
				return atGate
			}
		case workflow.ForEach:
			for _, slots := range reply.Batch {
				r.walkList(step.Body(), task.Request{Run: at.Run, Items: slots})
			}
		default:
			for i, branch := range step.Branches {
				if step.Kind == workflow.Parallel || i+1 == reply.Enter {
					r.walkList(branch.Steps, at)
				}
			}
			_, end = r.invokePatiently(at, task.OpClose)
			return end
		}
	}
}
