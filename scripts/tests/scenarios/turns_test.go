package scenarios

import (
	"fmt"
	"testing"
	"time"
)

func takesTurns(settings string) string {
	return `concurrency: {key: "${{ input.account }}", ` + settings + `}
timeout: 90s
steps: [{id: pause, wait: 1m}, {id: a, POST(a, body: "${{ input.n }}")}]`
}

func (w *world) statusesOf(ids ...string) (statuses []string) {
	for _, id := range ids {
		statuses = append(statuses, w.get(id).Status)
	}
	return statuses
}

func TestRunsOfOneKeyTakeTurnsHoweverTheyEnd(t *testing.T) {
	w := open(t, takesTurns(""))
	w.script("a", 400, 200)
	var ids []string
	for n := range 5 {
		ids = append(ids, w.start(fmt.Sprintf(`{"account": "a", "n": %d}`, n)))
	}
	w.same(list(w.statusesOf(ids[0], ids[1], w.start(`{"account": "b", "n": 9}`)), w.get(ids[3]).Ahead), `[["running", "queued", "running"], 2]`)
	w.cancel(ids[2])
	w.reach(ids[0], "failed")
	w.cancel(ids[1])
	w.replay(ids[0], "succeeded", fromFailure)
	w.same(w.bodies("a"), "[0, 9, 3, 4, 0]")
	w.same(w.run("failed", "{}").Error.Category, "expression")
}

func TestOverflowSkipsAStartButQueuesItsReplay(t *testing.T) {
	w := open(t, takesTurns("overflow: skip"))
	w.start(`{"account": "a", "n": 1}`)
	skipped := w.start(`{"account": "a", "n": 2}`)
	w.same(w.get(skipped).Status, "skipped")
	w.replay(skipped, "succeeded", fromFailure)
	w.same(w.gaps("a"), "[60]")
}

func TestAPausedWorkflowQueuesItsStartsUntilItIsResumed(t *testing.T) {
	w := open(t, `steps: [{id: pause, wait: 1m}]`)
	going := w.start("{}")
	w.must(w.Runs.Pause(t.Context(), "main", "local"))
	held := w.start("{}")
	w.pass(time.Hour)
	w.same(w.statusesOf(going, held), `["succeeded", "queued"]`)
	w.must(w.Runs.Resume(t.Context(), "main"))
	w.reach(held, "succeeded")
}

func TestACallWhoseTurnCanNeverComeFails(t *testing.T) {
	w := open(t, "concurrency: {}\nsteps: [{id: pause, wait: 1m}, {id: sub, call: {workflow: child}}]", "child", "steps: [{id: one, set: 1}]")
	id := w.start("{}")
	w.files["child"] = "steps: [{id: back, call: {workflow: main}}]"
	w.redefine("main", ", {id: sub, call: {workflow: child}}", "")
	w.says(w.reach(id, "failed").Error.Message, "`concurrency` wait for it")
}

func TestAQueuedRunCountsOnlyThoseThatAreStillAhead(t *testing.T) {
	w := open(t, takesTurns(""))
	var ids []string
	for range 5 {
		ids = append(ids, w.start(`{"account": "a"}`))
	}
	w.same(list(w.get(ids[1]).Ahead, w.get(ids[4]).Ahead), "[0, 3]")
	w.cancel(ids[2])
	w.same(list(w.get(ids[3]).Ahead, w.get(ids[4]).Ahead), "[1, 2]")
	w.cancel(ids[1])
	w.same(list(w.get(ids[3]).Ahead, w.get(ids[4]).Ahead), "[0, 1]")
}

func TestRunsFromBeforeALimitKeepToIt(t *testing.T) {
	for _, rule := range []string{`{}`, `{key: "${{ input.account }}"}`} {
		w := open(t, `steps: [{id: pause, wait: 1m}, {id: a, POST(a, body: "${{ input.n }}")}]`)
		start := func(n int) string { return w.start(fmt.Sprintf(`{"account": "a", "n": %d}`, n)) }
		w.script("a", 400, 200)
		failed := w.reach(start(0), "failed").ID
		w.must(w.Runs.Pause(t.Context(), "main", "local"))
		ids := []string{start(1), start(2)}
		w.redefine("main", "steps:", "concurrency: "+rule+"\nsteps:")
		ids = append(ids, start(3), failed)
		w.must(w.Runs.Resume(t.Context(), "main"))
		_, err := w.Replay.Start(t.Context(), failed, fromFailure)
		w.must(err)
		w.same(w.statusesOf(ids...), `["running", "queued", "queued", "queued"]`)
		w.reach(failed, "succeeded")
		w.same(w.bodies("a"), "[0, 1, 2, 3, 0]")
	}
}

func TestAReplayWhoseInputLacksTheNewKeyStillRuns(t *testing.T) {
	w := open(t, `steps: [{id: a, POST(a)}]`)
	w.script("a", 400, 200)
	id := w.run("failed", "{}").ID
	w.redefine("main", "steps:", `concurrency: {key: "${{ input.account }}"}`+"\nsteps:")
	w.replay(id, "succeeded", fromFailure)
}
