package scenarios

import (
	"encoding/json"
	"testing"
	"time"
)

func TestAFlowStepHasAKeyOfItsOwnThatReplaysKeep(t *testing.T) {
	w := open(t, `
steps:
  - id: each
    foreach:
      items: [1, 2]
      concurrency: 1
      steps:
        - {id: sub, call: {workflow: child, input: {reference: "${{ step.key }}"}}}
  - {id: ask, gate: {prompt: "${{ len(step.key) }}"}}`,
		"child", `steps: [{id: send, idempotency: safe, POST(send, headers: {Idempotency-Key: "${{ input.reference }}"})}]`)
	id := w.run("waiting", "").ID
	w.same(w.approvals()[0].Prompt, "26")
	w.cancel(id)
	w.replay(id, "waiting", fromStart)
	w.run("waiting", "")
	w.same(w.keys("send"), "ababcd")
}

func TestAnEdgesOutputSeesTheKeyThatWasSent(t *testing.T) {
	w := open(t, `steps: [{id: pay, POST(pay), on_failure: {output: ["${{ step.key }}"]}}]`)
	w.script("pay", 402)
	w.same(w.run("succeeded", "").Output, w.text(list(w.seen["pay"][0].key)))
}

func TestAVarThatIsNotDefinedReadsAsNull(t *testing.T) {
	w := open(t, `steps: [{id: region, set: "${{ vars.NO_SUCH_REGION ?? 'eu' }}"}, {id: say, log: "in ${{ vars.NO_SUCH_REGION }}"}]`)
	run := w.run("failed", "")
	w.same(list(w.steps(run.ID)["region"].Output, run.Error.Step, run.Error.Category), `["eu", "say", "expression"]`)
}

func TestASpaceBesideAnExpressionIsTextButALineBreakIsNot(t *testing.T) {
	w := open(t, `
steps:
  - id: both
    if: "${{ true }} "
    set:
      quoted: "${{ 7 }} "
      folded: >
        ${{ 7 }}
`)
	w.same(w.run("succeeded", "").Output, `{"quoted": "7 ", "folded": 7}`)
}

func TestAnAddNeedsNoValueToGuard(t *testing.T) {
	w := open(t, `steps: [{id: first, memory: {op: add, key: welcome}}]`)
	outputs := []json.RawMessage{w.run("succeeded", "").Output, w.run("succeeded", "").Output}
	w.same(outputs, `[{"added": true, "value": null}, {"added": false, "value": null}]`)
}

func TestALetterOfARunThatAHandlerCalledBelongsToTheFailedRun(t *testing.T) {
	w := open(t, `{on_error: alert, steps: [{id: pay, POST(pay)}]}`,
		"alert", `steps: [{id: sub, call: {workflow: review}}]`, "review", `steps: [{id: keep, dead_letter: {reason: look}}]`)
	w.script("pay", 402, 200)
	id := w.run("failed", "").ID
	w.pass(time.Second)
	w.same(w.letters(), `["pay"]`)
	w.replay(id, "succeeded", fromFailure)
	w.same(w.letters(), `[]`)
}

func TestASlowItemLeavesTheOtherPlacesToTheRestOfANestedLoop(t *testing.T) {
	w := open(t, `
steps:
  - id: orders
    foreach:
      items: ${{ 1..6 }}
      concurrency: 2
      steps:
        - {id: ask, if: "${{ item == 1 }}", gate: {prompt: "Sure?"}}
        - {id: lines, foreach: {items: [a, b], steps: [{id: send, POST(send)}]}}`)
	id := w.run("waiting", "").ID
	w.pass(time.Minute)
	w.same(w.counts("send"), `[10]`)
	w.approve(true)
	w.reach(id, "succeeded")
	w.same(w.counts("send"), `[12]`)
}
