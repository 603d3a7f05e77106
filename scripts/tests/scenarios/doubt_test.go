package scenarios

import (
	"testing"
	"time"

	"github.com/reprise/reprise/functions/core/replay"
)

func TestAContainerIsInDoubtIfAnyWriteInsideIs(t *testing.T) {
	const refusal = `{id: stop, POST(stop)}`
	for inside, steps := range map[string]string{
		"cancelled": `{id: both, parallel: [{steps: [{id: pay, POST(pay), retry: {delay: 1h}}]}, {steps: [{id: nap, wait: 1m}, ` + refusal + `]}]}`,
		"absorbed":  `{id: pay, POST(pay), retry: {attempts: 1}, on_failure: {output: 0}}, ` + refusal,
		"an item":   `{id: all, foreach: {items: [1], policy: continue, steps: [{id: pay, POST(pay), retry: {attempts: 1}}]}}, ` + refusal,
	} {
		for name, text := range containers(steps, `on_failure: {when: [refused], steps: [{id: other, POST(other)}]}`) {
			t.Run(inside+" in "+name, func(t *testing.T) {
				w := open(t, text.main, "child", text.child)
				w.script("stop", 402)
				w.script("pay", 503)
				w.same(list(w.run("failed", "").Error.InDoubt, w.counts("other")), `[true, [0]]`)
				w.script("pay", 200)
				w.run("succeeded", "")
				w.same(w.counts("other"), `[1]`)
			})
		}
	}
}

func TestADoubtThatArisesWhileAContainerStopsCounts(t *testing.T) {
	w := open(t, `steps: [{id: each, foreach: {items: [1, 2], steps: [{id: pay, POST(pay, body: "${{ item }}")}]},
  on_failure: {when: [refused], steps: [{id: other, POST(other)}]}}]`)
	answers := map[string]any{"1": slow{10 * time.Second, lost}, "2": slow{time.Second, 402}}
	w.script("pay", func(r request) any { return answers[r.body] })
	run := w.run("failed", "")
	w.same(list(run.Error.InDoubt, w.counts("other"), w.guards(run.ID, fromFailure)), `[true, [0], {"unresolved": ["each[0].pay"]}]`)
}

func TestAFallbackThatWritesTakesNoDoubtUnlessItSaysSo(t *testing.T) {
	const pay, fallback = `{id: pay, POST(pay)`, `steps: [{id: other, POST(other)}]}`
	for when, status := range map[string]string{"": "failed", "when: [retriable, permanent], ": "succeeded"} {
		texts := containers(pay+`}`, `on_failure: {`+when+fallback)
		texts["step"] = nesting{`steps: [` + pay + `, on_failure: {` + when + fallback + `}]`, `steps: [{id: a, set: 1}]`, ""}
		for name, text := range texts {
			t.Run(when+name, func(t *testing.T) {
				w := open(t, text.main, "child", text.child)
				w.script("pay", 402, 503)
				w.run("succeeded", "")
				w.run(status, "")
				w.same(list(w.counts("other"), len(w.letters())), map[string]string{"failed": `[[1], 0]`, "succeeded": `[[2], 1]`}[status])
			})
		}
	}
}

func TestACancelFilesEachWriteInDoubt(t *testing.T) {
	for when, answer := range map[string]any{"between attempts": 503, "in flight": slow{20 * time.Second, lost}} {
		for name, text := range nestings(`{id: pay, POST(pay), retry: {delay: 1h, when: [503]}}`) {
			t.Run(when+" in "+name, func(t *testing.T) {
				w := open(t, text.main, "child", text.child)
				w.script("pay", answer, 200)
				id := w.start("")
				w.Clock.Advance(time.Second)
				w.cancel(id)
				w.pass(time.Minute)
				w.pass(time.Minute)
				w.same(list(w.letters(), w.outlive(id)), `[["`+text.prefix+`pay"], true]`)
				w.replay(id, "succeeded", resolve(text.prefix+"pay", true, ""))
				w.same(list(w.letters(), w.counts("pay")), `[[], [1]]`)
			})
		}
	}
}

func TestACancelLeavesNoLetterOfAWriteThatThenSucceeds(t *testing.T) {
	w := open(t, `steps: [{id: pay, POST(pay), retry: {delay: 1s, jitter: none}}, {id: next, POST(next)}]`)
	w.script("pay", 503, slow{20 * time.Second, 200})
	id := w.start("")
	w.Clock.Advance(5 * time.Second)
	w.cancel(id)
	w.pass(time.Minute)
	w.same(list(w.statuses(id), w.letters()), `["pay succeeded", []]`)
}

func TestADoubtThatAReplayLeavesOutBecomesALetter(t *testing.T) {
	const pay = `{id: pay, POST(pay)}`
	for path, main := range map[string]string{
		"each[0].pay": `{id: each, foreach: {items: "${{ input }}", key: "${{ item }}", steps: [` + pay + `]}}`,
		"pay":         `{id: pick, switch: [{if: "${{ len(input) > 0 }}", steps: [` + pay + `]}]}`,
		"sub":         `{id: sub, if: "${{ len(input) > 0 }}", call: {workflow: child}}`,
	} {
		for status, last := range map[string]string{"succeeded": `set: 1`, "failed": `fail: no`, "waiting": `gate: {prompt: ok?}`} {
			t.Run(path+" "+status, func(t *testing.T) {
				w := open(t, `steps: [`+main+`, {id: last, `+last+`}]`, "child", `steps: [`+pay+`]`)
				w.script("pay", 503)
				id := w.run("failed", `[1]`).ID
				w.replay(id, status, from("start", withInput(`[]`)))
				w.same(w.letters(), `["`+path+`"]`)
			})
		}
	}
}

func TestAFailedRunWithADoubtOutlastsItsRetention(t *testing.T) {
	for name, text := range nestings(`{id: pay, POST(pay)}`) {
		t.Run(name, func(t *testing.T) {
			w := open(t, text.main, "child", text.child)
			w.script("pay", lost, lost, 402)
			settled, dismissed, refused := w.run("failed", "").ID, w.run("failed", "").ID, w.run("failed", "").ID
			w.same(list(w.outlive(refused), w.outlive(settled), w.outlive(dismissed)), `[false, true, true]`)
			w.replay(settled, "succeeded", resolve(text.prefix+"pay", true, ""))
			w.same(len(w.letters()), "1")
			w.dismiss(w.letters()[0])
			w.same(list(w.outlive(settled), w.outlive(dismissed), len(w.runsOf("child"))), `[false, false, 0]`)
		})
	}
}

func TestADoubtOutlastsATimeout(t *testing.T) {
	for name, text := range nestings(`{id: pay, POST(pay)}`) {
		t.Run(name, func(t *testing.T) {
			w := open(t, "timeout: 5s\n"+text.main, "child", text.child)
			w.script("pay", slow{20 * time.Second, lost})
			id := w.run("failed", "").ID
			w.pass(time.Minute)
			w.pass(time.Minute)
			w.same(list(w.guards(id, fromFailure), w.outlive(id), w.letters()), `[{"unresolved": ["`+text.prefix+`pay"]}, true, ["`+text.prefix+`pay"]]`)
		})
	}
}

func TestADoubtOutlastsAReplayThatFailsBeforeIt(t *testing.T) {
	for name, text := range nestings(`{id: first, GET(first)}, {id: pay, POST(pay)}`) {
		t.Run(name, func(t *testing.T) {
			w := open(t, text.main, "child", text.child)
			w.script("first", 200, 404)
			w.script("pay", 503)
			id := w.run("failed", "").ID
			w.replay(id, "failed", fromStart)
			w.same(w.outlive(id), "true")
		})
	}
}

func TestTheLetterOfACallThatMovedNamesItsItem(t *testing.T) {
	w := open(t, `steps:
  - id: each
    foreach:
      items: ${{ input }}
      key: ${{ item }}
      concurrency: 2
      steps:
        - {id: first, GET(first, query: {of: "${{ item }}"})}
        - {id: sub, call: {workflow: child}}`, "child", trustsKeys+`steps: [{id: pay, POST(pay), retry: {delay: 1h, max_delay: 1h}}]`)
	w.script("pay", lost)
	w.script("first", func(r request) any {
		if r.url.Query().Get("of") == "a" {
			return slow{time.Second, 404}
		}
		return 200
	})
	id := w.run("failed", `["a", "b"]`).ID
	w.script("first", 404)
	w.replay(id, "failed", replay.Request{From: "start", Input: []byte(`["b", "a"]`)})
	w.replay(id, "succeeded", replay.Request{From: "start", Input: []byte(`[]`)})
	w.same(w.letters(), `["each[0].sub/pay"]`)
}
