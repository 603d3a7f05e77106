package compile

import (
	"slices"

	"github.com/reprise/reprise/shared/task"
	"github.com/reprise/reprise/shared/workflow"
	"github.com/reprise/reprise/statemachines/asl"
)

const aheadSuffix = ".ahead"

// ahead adds the Task that takes a whole stretch. Where it stops, the steps' own states take over.
func (b block) ahead(stretch []task.Group, next string) (name string) {
	name = stretch[0].Step.ID + aheadSuffix
	state := b.task(name, stretch[0].Step, task.OpAhead, nil, next)
	if task.EndsRun(stretch) {
		state.Next, state.End, state.OutputPath = "", true, "$.run"
		catchFirst(state, task.ToSettle, next)
	}
	for _, way := range slices.Backward(waysOnward(stretch)) {
		catchFirst(state, way.onward.Name(), way.state)
	}
	return name
}

type wayOnward struct {
	onward task.Onward
	state  string
}

func waysOnward(groups []task.Group) (ways []wayOnward) {
	for _, group := range groups {
		step := group.Step
		if ways = append(ways, wayOnward{task.OwnState(step), step.ID}); step.Service() != "" {
			ways = append(ways, wayOnward{task.ParkedState(step), step.ID + parkedSuffix})
		}
	}
	return ways
}

// lanes has a foreach's Task open lanes, and a Map run them. A lane's Task runs ahead through one item
// after another. It hands an item that needs more to the item's own states, which lead back to it.
func (b block) lanes(step *workflow.Step, edges []string, next string) {
	if !b.runsAhead {
		b.batches(step, edges, next)
		return
	}
	lane, choose, done := step.ID+".lane", step.ID+".next", step.ID+".done"
	inner := block{end: lane, runsAhead: true, states: map[string]*asl.State{done: {Type: asl.Succeed, OutputPath: "$.enter"}}}
	if step.OutlastsItems() {
		inner.failed = lane
	}
	own := task.Stretches(step.Body())[0]
	last := own[len(own)-1]
	inner.ownStates(own, inner.list(step.Body()[last.Step.Position()+len(last.After)+1:], lane))

	choice := &asl.State{Type: asl.Choice, Default: done}
	for _, way := range waysOnward(task.Groups(step.Body())) {
		choice.Choices = append(choice.Choices, asl.Rule{Variable: "$.enter", NumericEquals: new(float64(way.onward)), Next: way.state})
	}
	inner.states[choose] = choice
	state := block{states: inner.states}.task(lane, step, task.OpLane, nil, choose)
	state.ResultPath, state.OutputPath, payloadOf(state)["lane.$"] = "", "$.Payload", "$.lane"

	opening := b.loop(step, edges, next, &asl.State{
		ItemsPath: "$.last.reply.lanes", ItemProcessor: &asl.Machine{StartAt: lane, States: inner.states},
		ItemSelector: asl.Template{"run.$": "$.run", "items.$": "$.items", "lane.$": "$$.Map.Item.Value"},
	})
	payloadOf(opening)["in_lanes"] = true
}
