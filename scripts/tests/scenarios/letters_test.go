package scenarios

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/reprise/reprise/shared/failure/refusal"
)

func TestADismissedItemIsLeftOutOfReplaysFromTheFailure(t *testing.T) {
	for name, text := range nestings(`{id: each, foreach: {items: [1, 2, 3], policy: continue, concurrency: 1, steps: [{id: pay, POST(pay, body: "${{ item }}")}]}}`) {
		for _, answer := range []int{400, lost} {
			t.Run(fmt.Sprint(name, answer), func(t *testing.T) {
				w := open(t, text.main, "child", text.child)
				w.script("pay", answer, 400, 200, 400, 200)
				id := w.run("succeeded", "").ID
				w.dismiss(w.letters()[0])
				w.same(w.guards(id, fromFailure), `{}`)
				w.replay(id, "succeeded", fromFailure)
				w.replay(id, "succeeded", onLatest)
				w.same(list(w.bodies("pay"), w.letters()), `[[1, 2, 3, 2, 2], []]`)
			})
		}
	}
}

func TestALetterOnAFailurePathClosesWhenItsStepSucceeds(t *testing.T) {
	const keep = `{id: keep, dead_letter: {reason: look}}`
	for how, path := range map[string]string{"directly": keep, "in a loop": `{id: all, foreach: {items: [1], steps: [` + keep + `]}}`, "by a call": `{id: ask, call: {workflow: review}}`} {
		for name, text := range nestings(`{id: pay, POST(pay), on_failure: {steps: [` + path + `], then: fail}}`) {
			t.Run(how+" "+name, func(t *testing.T) {
				w := open(t, text.main, "child", text.child, "review", `steps: [`+keep+`]`)
				w.script("pay", 402, 402, 200)
				id := w.run("failed", "").ID
				w.replay(id, "failed", fromFailure)
				w.same(len(w.letters()), "1")
				w.replay(id, "succeeded", fromFailure)
				w.same(w.letters(), `[]`)
			})
		}
	}
}

func TestALetterClosesEvenIfALaterStepFailsOrWaits(t *testing.T) {
	for status, last := range map[string]string{"failed": `fail: no`, "waiting": `gate: {prompt: ok?}`} {
		w := open(t, `steps: [{id: pay, POST(pay), on_failure: {steps: [{id: keep, dead_letter: {reason: look}}], then: fail}}, {id: last, `+last+`}]`)
		w.script("pay", 402, 200)
		w.replay(w.run("failed", "").ID, status, fromFailure)
		w.same(w.letters(), `[]`)
	}
}

func TestAHandlersLetterIsUpdatedWhenItsRunFailsAgain(t *testing.T) {
	w := open(t, `{on_error: alert, steps: [{id: a, POST(a)}, {id: b, POST(b)}]}`, "alert", alert)
	w.script("a", 400, 200)
	w.script("b", 400)
	id := w.run("failed", "").ID
	w.pass(time.Second)
	w.replay(id, "failed", fromFailure)
	w.pass(time.Second)
	w.same(w.letters(), `["b"]`)
}

func TestAResolvedStepCanBeGivenAnOutputLater(t *testing.T) {
	for name, text := range nestings(`{id: pay, POST(pay)}, {id: ref, set: "${{ steps.pay.output?.body?.id }}"}, {id: ship, POST(ship, body: {ref: "${{ steps.ref.output }}"})}`) {
		t.Run(name, func(t *testing.T) {
			w := open(t, text.main, "child", text.child)
			w.script("pay", lost)
			w.script("ship", refuse(`{"ref":null}`))
			id, path := w.run("failed", "").ID, text.prefix+"pay"
			bare, whole := resolve(path, true, ""), resolve(path, true, `{"body": {"id": 7}}`)
			w.says(strings.Join(w.preview(id, bare).Warnings, " "), path, "output")
			w.same(w.preview(id, whole).Warnings, `[]`)
			w.replay(id, "failed", bare)
			w.refused(id, resolve(path, false, ""), refusal.Invalid, "another output")
			w.replay(id, "succeeded", whole)
			w.same(list(w.counts("pay"), w.bodies("ship")), `[[1], [{"ref": null}, {"ref": 7}]]`)
		})
	}
}

func TestAResolvedStepOfARunThatSucceededCanBeGivenAnOutput(t *testing.T) {
	for name, text := range nestings(`{id: pay, POST(pay)}`) {
		t.Run(name, func(t *testing.T) {
			w := open(t, text.main, "child", text.child)
			w.script("pay", lost)
			id := w.run("failed", "").ID
			w.replay(id, "succeeded", resolve(text.prefix+"pay", true, ""))
			w.says(string(w.replay(id, "succeeded", resolve(text.prefix+"pay", true, `"receipt"`)).Output), "receipt")
			w.same(w.counts("pay"), `[1]`)
		})
	}
}

func TestADismissedItemStaysOutAfterACancel(t *testing.T) {
	w := open(t, `
steps:
  - {id: each, foreach: {items: [1, 2], policy: continue, concurrency: 1, steps: [{id: pay, POST(pay, body: "${{ item }}")}]}}
  - {id: ask, gate: {prompt: ok?}}`)
	w.script("pay", 400, 400, 200)
	id := w.run("waiting", "").ID
	w.dismiss("each[0].pay")
	w.cancel(id)
	w.replay(id, "waiting", withInput(`{"other": 1}`))
	w.same(list(w.bodies("pay"), w.letters()), `[[1, 2, 2], []]`)
}
