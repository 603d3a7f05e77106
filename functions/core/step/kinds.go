package step

import (
	"github.com/reprise/reprise/functions/core/progress"
	"github.com/reprise/reprise/shared/task"
	"github.com/reprise/reprise/shared/workflow"
)

// kindHandler takes a step of one kind as far as it can go now.
type kindHandler func(stepRun, progress.Verdict) (task.Reply, error)

// flowHandlers has a row for every flow node.
var flowHandlers = map[workflow.Kind]kindHandler{
	workflow.Set:      withoutReply(stepRun.inline),
	workflow.Log:      withoutReply(stepRun.inline),
	workflow.Fail:     withoutReply(stepRun.inline),
	workflow.Wait:     withoutReply(stepRun.wait),
	workflow.Switch:   stepRun.choose,
	workflow.Parallel: stepRun.parallel,
	workflow.ForEach: func(s stepRun, verdict progress.Verdict) (task.Reply, error) {
		return forEachRun{loopRun{s}}.advance(verdict)
	},
	workflow.Repeat: func(s stepRun, verdict progress.Verdict) (task.Reply, error) {
		return repeatRun{loopRun{s}}.advance(verdict)
	},
	workflow.Await: func(s stepRun, verdict progress.Verdict) (task.Reply, error) { return awaitRun{s}.advance(verdict) },
	workflow.Gate:  func(s stepRun, verdict progress.Verdict) (task.Reply, error) { return gateRun{s}.advance(verdict) },
	workflow.Call:  func(s stepRun, verdict progress.Verdict) (task.Reply, error) { return callRun{s}.advance(verdict) },
}

func handlerOf(kind workflow.Kind) kindHandler {
	if kind.IsAction() {
		return withoutReply(stepRun.act)
	}
	return flowHandlers[kind]
}

// withoutReply is for the kinds that the machine never enters.
func withoutReply(handle func(stepRun, progress.Verdict) error) kindHandler {
	return func(s stepRun, verdict progress.Verdict) (task.Reply, error) { return task.Reply{}, handle(s, verdict) }
}
