package compile

import (
	"github.com/reprise/reprise/shared/task"
	"github.com/reprise/reprise/shared/workflow"
	"github.com/reprise/reprise/statemachines/asl"
)

// letPark lets an action wait for its service on a task token. The wait has no timeout of its
// own, since the service's keeper ends it.
func (b block) letPark(step *workflow.Step, state *asl.State) {
	b.states[step.ID+parkedSuffix] = awaitToken(step)
	catchFirst(state, task.Park, step.ID+parkedSuffix)
}

const parkedSuffix = ".parked"

// Keeper compiles the machine that looks after one service while it is down or has steps in line.
func Keeper() *asl.Machine {
	const tend, choose, probe, done = "Tend", "Next", "Probe", "Done"
	payload := func(op task.Op) asl.Template { return asl.Template{"op": op, "keeper.$": "$.keeper"} }
	goesTo := func(enter float64, next string) asl.Rule {
		return asl.Rule{Variable: "$.last.reply.enter", NumericEquals: &enter, Next: next}
	}
	tending, probing := invoke(task.FlowFunction, payload(task.OpTend)), invoke(task.StepFunction, payload(task.OpProbe))
	tending.Next, tending.Retry = choose, crashRetriers([]string{task.Wait})
	tending.ResultSelector, tending.ResultPath = asl.Template{"reply.$": "$.Payload"}, "$.last"
	probing.Next, probing.Retry = tend, crashRetriers([]string{task.Stop})
	b := block{states: map[string]*asl.State{
		tend: tending, probe: probing, done: {Type: asl.Succeed},
		choose: {Type: asl.Choice, Default: done, Choices: []asl.Rule{goesTo(task.KeeperProbes, probe), goesTo(task.KeeperGoesOn, tend)}},
	}}
	b.letWait(tend, tending)
	return &asl.Machine{Comment: "Reprise looks after a service", StartAt: tend, States: b.states}
}
