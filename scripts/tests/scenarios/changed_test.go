package scenarios

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/reprise/reprise/functions/core/replay"
	"github.com/reprise/reprise/shared/failure/refusal"
)

func TestAChangedRequestNeverGoesUnderAKeyThatWasUsed(t *testing.T) {
	for part, request := range map[string]string{
		"body":    `method: POST, url: UP/pay, body: "${{ input.n }}"`,
		"form":    `method: POST, url: UP/pay, form: {n: "${{ input.n }}"}`,
		"query":   `method: POST, url: UP/pay, query: {n: "${{ input.n }}"}`,
		"address": `method: PUT, url: "UP/pay/${{ input.n }}"`,
	} {
		for name, text := range nestings(`{id: pay, http: {` + request + `}, idempotency: key, retry: {attempts: 1}}`) {
			for answer, status := range map[int]string{200: "succeeded", 500: "failed"} {
				t.Run(part+" "+name+" "+status, func(t *testing.T) {
					w := open(t, text.main, "child", text.child)
					w.script("pay", answer, 200)
					id, changed := w.run(status, `{"n": 10}`).ID, withInput(`{"n": 25}`)
					if answer == 200 {
						changed.From = "start"
					}
					w.same(w.guards(id, from("start", withInput(`{"n": 10, "other": 1}`))), `{}`)
					w.same(w.guards(id, changed), `{"repeats": ["`+text.prefix+`pay"]}`)
					w.refused(id, changed, refusal.Conflict, "allow_repeats")
					w.replay(id, "succeeded", allowed(changed))
					w.replay(id, "succeeded", fromStart)
					w.same(w.keys("pay"), "abb")
				})
			}
		}
	}
}

func TestAChangeThatThePreviewCannotSeeHoldsTheStep(t *testing.T) {
	for kind, amount := range map[string]string{
		"plain":       `"${{ steps.quote.output.body }}"`,
		"with a key":  `"${{ step.key }}/${{ steps.quote.output.body }}"`,
		"with secret": `"${{ secrets.PIN }}/${{ steps.quote.output.body }}"`,
	} {
		for name, text := range nestings(`{id: quote, GET(quote)}, {id: pay, POST(pay, body: ` + amount + `), idempotency: key}`) {
			t.Run(kind+" "+name, func(t *testing.T) {
				w := open(t, text.main, "child", text.child)
				w.secrets["PIN"] = "hunter22"
				w.script("quote", body(10), body(10), body(25))
				id := w.run("succeeded", "").ID
				w.replay(id, "succeeded", fromStart)
				w.same(w.guards(id, fromStart), `{}`)
				w.same(w.replay(id, "failed", fromStart).Error.Category, "unknown_outcome")
				w.refused(id, fromFailure, refusal.Conflict, "pay")
				w.same(w.keys("pay"), "aa")
				w.replay(id, "succeeded", repeating)
				w.same(w.keys("pay"), "aab")
				w.says(w.seen["pay"][2].body, "25")
			})
		}
	}
}

func TestAHeldChangeCanBeResolved(t *testing.T) {
	for applied, keys := range map[bool]string{true: "a", false: "ab"} {
		w := open(t, trustsKeys+`steps: [{id: quote, GET(quote)}, {id: pay, POST(pay, body: "${{ steps.quote.output.body }}")}]`)
		w.script("quote", body(10), body(25))
		id := w.run("succeeded", "").ID
		w.replay(id, "failed", fromStart)
		w.replay(id, "succeeded", resolve("pay", applied, ""))
		w.same(w.keys("pay"), keys)
	}
}

func TestAnEditOfAWriteInDoubtIsAChange(t *testing.T) {
	for _, patch := range []string{`{"body": {"n": 25}}`, `{"method": "PATCH"}`, `{"method": "PUT"}`, `{"body": {"pin": "other-pin"}}`, `{"body": {"ref": null}}`} {
		w := open(t, trustsKeys+`steps: [{id: pay, POST(pay, body: {n: 10, pin: "${{ secrets.PIN }}", ref: "${{ step.key }}"}), retry: {attempts: 1}}]`)
		w.secrets["PIN"] = "hunter22"
		w.script("pay", 500, 200)
		id := w.run("failed", "").ID
		w.same(w.guards(id, edit("pay", `{"headers": {"x-trace": "1"}}`)), `{}`)
		w.same(w.guards(id, edit("pay", patch)), `{"repeats": ["pay"]}`)
		w.replay(id, "succeeded", allowed(edit("pay", patch)))
		w.same(w.keys("pay"), "ab")
	}
}

func TestAnEditOfAHeldWriteIsBothUnresolvedAndARepeat(t *testing.T) {
	w := open(t, barePost)
	w.script("pay", lost, 200)
	id := w.run("failed", `{"n": 10}`).ID
	w.same(w.guards(id, edit("pay", `{"body": {"n": 25}}`)), `{"repeats": ["pay"], "unresolved": ["pay"]}`)
	w.replay(id, "succeeded", allowed(edit("pay", `{"body": {"n": 25}}`)))
	w.same(w.keys("pay"), "ab")
}

func TestAChangedRequestUnderABusinessKeyInDoubtGetsANewKey(t *testing.T) {
	w := open(t, `steps: [{id: pay, POST(pay, body: "${{ input.n }}"), retry: {attempts: 1}, idempotency: {mode: key, key: "${{ input.order }}"}}]`)
	w.script("pay", 500, 200)
	id, changed := w.run("failed", `{"order": 1, "n": 10}`).ID, withInput(`{"order": 1, "n": 25}`)
	w.refused(id, changed, refusal.Conflict, "allow_repeats")
	w.replay(id, "succeeded", allowed(changed))
	w.run("succeeded", `{"order": 1, "n": 25}`)
	w.same(w.keys("pay"), "ab")
}

func TestItemsThatMayBeTheSameStopAReplay(t *testing.T) {
	for name, step := range map[string]string{"a write": `POST(pay, body: "${{ item.id }}")`, "a call": `call: {workflow: child, input: "${{ item.id }}"}`} {
		t.Run(name, func(t *testing.T) {
			paid := func() (*world, string) {
				w := open(t, trustsKeys+`steps: [{id: due, GET(due)}, {id: each, foreach: {items: "${{ steps.due.output.body }}", concurrency: 1, steps: [{id: pay, `+step+`}]}}]`,
					"child", trustsKeys+barePost)
				w.script("due", body(json.RawMessage(`[{"id": 1, "at": 1}, {"id": 2}]`)), body(json.RawMessage(`[{"id": 2}, {"id": 1, "at": 2}]`)))
				id := w.run("succeeded", "").ID
				for _, ask := range []replay.Request{fromStart, fromFailure} {
					cause := w.replay(id, "failed", ask).Error
					w.same(list(cause.Step, cause.Category, w.counts("pay")), `["each", "unknown_outcome", [2]]`)
					w.says(cause.Message, "`key`")
				}
				return w, id
			}
			w, id := paid()
			w.replay(id, "succeeded", repeating)
			w.same(w.keys("pay")[len(w.keys("pay"))-1:], "c")

			w, id = paid()
			w.redefine("main", "items:", `key: "${{ item.id }}", items:`)
			w.replay(id, "succeeded", onLatest)
			w.same(strings.Trim(w.keys("pay"), "ab"), "")
		})
	}
}

func TestAListMayChangeWhereNoWriteCouldHappenTwice(t *testing.T) {
	w := open(t, trustsKeys+`steps: [{id: each, foreach: {items: "${{ input }}", policy: continue, concurrency: 1, steps: [{id: pay, POST(pay, body: "${{ item }}")}]}}]`)
	w.script("pay", refuse("2"))
	id := w.run("succeeded", `[1, 2]`).ID
	for _, items := range []string{`[1, 3]`, `[4, 3, 1]`, `[4]`} {
		w.replay(id, "succeeded", from("start", withInput(items)))
	}
	w.same(w.keys("pay"), "abacdcad")
	w.same(w.replay(id, "failed", from("start", withInput(`[4, 5]`))).Error.Category, "unknown_outcome")
}
