package scenarios

import (
	"context"
	"errors"
	"testing"

	"github.com/reprise/reprise/functions/core/replay"
	"github.com/reprise/reprise/scripts/internal/sandbox"
	"github.com/reprise/reprise/shared/failure/refusal"
	"github.com/reprise/reprise/shared/ledger/inmemory"
	"github.com/reprise/reprise/shared/ledger/table"
)

const barePost = `steps: [{id: pay, POST(pay, body: "${{ input }}")}]`

func TestACarefulWriteIsHeldAtItsFirstDoubt(t *testing.T) {
	for _, answer := range []any{lost, 500, 502, 504} {
		w := open(t, barePost)
		w.script("pay", answer, 200)
		run := w.run("failed", "")
		w.same(list(run.Error.Category, run.Error.InDoubt, w.statuses(run.ID), w.counts("pay"), w.seen["pay"][0].key != ""),
			`["unknown_outcome", true, "pay unknown", [1], true]`)
		w.says(run.Error.Message, "resolve", "idempotency: key")
	}
}

func TestWhichDoubtsACarefulWriteRetries(t *testing.T) {
	for name, c := range map[string]struct {
		defaults, own string
		answers       []any
		status, keys  string
	}{
		"a 503":                         {"", "", []any{503, 200}, "succeeded", "aa"},
		"a refusal":                     {"", "", []any{429, 200}, "succeeded", "aa"},
		"a conflict after a 503":        {"", "", []any{503, 409, 200}, "succeeded", "aaa"},
		"a 500 after a 503":             {"", "", []any{503, 500, 200}, "failed", "aa"},
		"its own retry":                 {"", "retry: {attempts: 2}", []any{lost, 200}, "succeeded", "aa"},
		"its own retry of one attempt":  {"", "retry: {attempts: 1}", []any{lost, 200}, "failed", "a"},
		"its own retry for other kinds": {"", "retry: {attempts: 3, when: [rate_limited]}", []any{lost, 200}, "failed", "a"},
		"its own timeout":               {"", "timeout: 5s", []any{lost, 200}, "failed", "a"},
		"a retry in defaults":           {"retry: {attempts: 5}", "", []any{lost, 200}, "failed", "a"},
		"keys in defaults":              {"idempotency: key", "", []any{lost, 200}, "succeeded", "aa"},
		"a header for its key":          {"", "idempotency: {header: Idempotency-Key}", []any{lost, 200}, "succeeded", "aa"},
		"a business key":                {"", `idempotency: {key: "${{ run.id }}"}`, []any{lost, 200}, "failed", "a"},
	} {
		t.Run(name, func(t *testing.T) {
			w := open(t, "defaults: {"+c.defaults+"}\nsteps: [{id: pay, POST(pay), "+c.own+"}]")
			w.script("pay", c.answers...)
			w.run(c.status, "")
			w.same(w.keys("pay"), c.keys)
		})
	}
}

func TestAnExemptDoubtCountsAsInModeKey(t *testing.T) {
	for own, answer := range map[string]int{"": 503, "retry: {attempts: 3}": 500} {
		w := open(t, `steps: [{id: pay, POST(pay), `+own+`}]`)
		w.script("pay", answer, answer, answer, 200)
		run := w.run("failed", "")
		w.same(list(run.Error.Category, run.Error.InDoubt, w.statuses(run.ID)), `["unavailable", true, "pay failed"]`)
		w.same(w.guards(run.ID, fromFailure), `{}`)
		w.replay(run.ID, "succeeded", fromFailure)
		w.same(w.keys("pay"), "aaaa")
	}
}

func TestACheckSettlesACarefulWrite(t *testing.T) {
	for answer, want := range map[int][2]string{200: {"succeeded", "a"}, 404: {"succeeded", "aa"}, 500: {"failed", "a"}} {
		w := open(t, `steps: [{id: pay, POST(pay), idempotency: {check: {url: "UP/check/${{ step.key }}"}}}]`)
		w.script("pay", lost, 200)
		w.script("check", answer)
		w.run(want[0], "")
		w.same(w.keys("pay"), want[1])
	}
}

func TestACrashDuringACarefulWriteHoldsIt(t *testing.T) {
	for own, want := range map[string][2]string{"": {"failed", "a"}, "retry: {attempts: 2}": {"succeeded", "aa"}} {
		store := &brittle{Store: inmemory.New()}
		w := openWith(t, sandbox.Config{Store: store}, `steps: [{id: pay, POST(pay), `+own+`}]`)
		w.script("pay", func(request) any { store.breaks = true; return 200 }, 200)
		w.run(want[0], "")
		w.same(w.keys("pay"), want[1])
	}
}

// brittle is a store that loses one write, as a process that dies would.
type brittle struct {
	table.Store
	breaks bool
}

func (b *brittle) Write(ctx context.Context, writes ...table.Write) error {
	if b.breaks {
		b.breaks = false
		return errors.New("the process died")
	}
	return b.Store.Write(ctx, writes...)
}

func TestTheWaysOnFromAHold(t *testing.T) {
	for name, text := range nestings(`{id: pay, POST(pay)}`) {
		t.Run(name, func(t *testing.T) {
			held := func() (*world, string) {
				w := open(t, text.main, "child", text.child)
				w.script("pay", lost, 200)
				return w, w.run("failed", "").ID
			}
			path := text.prefix + "pay"
			w, id := held()
			for _, ask := range []replay.Request{fromFailure, fromStart, onLatest} {
				w.same(w.guards(id, ask), `{"unresolved": ["`+path+`"]}`)
				w.refused(id, ask, refusal.Conflict, "resolve")
			}
			w.replay(id, "succeeded", resolve(path, true, ""))
			w.same(list(w.keys("pay"), w.letters()), `["a", []]`)

			w, id = held()
			w.replay(id, "succeeded", resolve(path, false, ""))
			w.same(list(w.keys("pay"), w.letters()), `["ab", []]`)

			w, id = held()
			w.same(w.guards(id, repeating), `{"repeats": ["`+path+`"]}`)
			w.replay(id, "succeeded", repeating)
			w.same(list(w.keys("pay"), w.letters()), `["aa", []]`)

			w, id = held()
			w.redefine("main", "POST(pay)", "POST(pay), idempotency: key")
			w.redefine("child", "POST(pay)", "POST(pay), idempotency: key")
			w.same(list(w.guards(id, fromFailure), w.guards(id, onLatest)), `[{"unresolved": ["`+path+`"]}, {}]`)
			w.replay(id, "succeeded", onLatest)
			w.same(list(w.keys("pay"), w.letters()), `["aa", []]`)
		})
	}
}

func TestACarefulWriteThatSucceededIsARepeat(t *testing.T) {
	for name, text := range nestings(`{id: pay, POST(pay)}`) {
		t.Run(name, func(t *testing.T) {
			w := open(t, text.main, "child", text.child)
			id := w.run("succeeded", "").ID
			for range 2 {
				w.same(w.guards(id, fromStart), `{"repeats": ["`+text.prefix+`pay"]}`)
				w.refused(id, fromStart, refusal.Conflict, "allow_repeats")
				w.replay(id, "succeeded", from("start", repeating))
			}
			w.same(w.keys("pay"), "aaa")
		})
	}
}

func TestARepeatThatIsLostIsHeldAgain(t *testing.T) {
	w := open(t, barePost)
	w.script("pay", lost, lost, 200)
	id := w.run("failed", "").ID
	w.same(w.replay(id, "failed", repeating).Error.Category, "unknown_outcome")
	w.same(list(w.guards(id, fromFailure), w.keys("pay")), `[{"unresolved": ["pay"]}, "aa"]`)
}

func TestAHeldBusinessKeyHoldsEveryRun(t *testing.T) {
	w := open(t, `steps: [{id: pay, POST(pay), idempotency: {key: "${{ input.order }}"}}]`)
	w.script("pay", lost, body("paid"))
	first, second := w.run("failed", `{"order": 1}`), w.run("failed", `{"order": 1}`)
	w.same(list(second.Error.Category, w.counts("pay")), `["unknown_outcome", [1]]`)
	w.replay(first.ID, "succeeded", repeating)
	w.same(list(w.replay(second.ID, "succeeded", resolve("pay", false, "")).Status, w.keys("pay")), `["succeeded", "aa"]`)
}

func TestTheModeFollowsTheRequestThatIsSent(t *testing.T) {
	for method, want := range map[string][2]string{"get": {"succeeded", "[2]"}, "PUT": {"succeeded", "[2]"}, "PATCH": {"failed", "[1]"}} {
		w := open(t, `steps: [{id: a, http: {method: "${{ input }}", url: UP/a}}]`)
		w.script("a", lost, 200)
		w.run(want[0], `"`+method+`"`)
		w.same(w.counts("a"), want[1])
	}
	for _, method := range []string{"GET", "PUT"} {
		w := open(t, `steps: [{id: a, http: {method: `+method+`, url: UP/a}}]`)
		w.script("a", 405, lost, 200)
		id := w.run("failed", "").ID
		w.same(w.replay(id, "failed", edit("a", `{"method": "POST"}`)).Error.Category, "unknown_outcome")
		w.same(list(w.counts("a"), w.guards(id, fromFailure)), `[[2], {"unresolved": ["a"]}]`)
	}
}

func TestABusinessKeyWithAHoleFailsItsStep(t *testing.T) {
	for _, key := range []string{`${{ input.shop }}-${{ input.order }}`, `${{ [input.shop, input.order] }}`, `${{ {shop: input.shop, order: input.order} }}`,
		`${{ input.shop + '-' + input.order }}`, `${{ toJSON([input.shop, input.order]) }}`, `${{ input.shop }}-${{ string(input.order) }}`} {
		w := open(t, `steps: [{id: pay, POST(pay), idempotency: {key: "`+key+`"}}]`)
		for _, input := range []string{`{"shop": "s"}`, `{"shop": "s", "order": null}`, `{"shop": "s", "order": ""}`} {
			id := w.start(input)
			w.Clock.RunUntilIdle()
			if cause := w.get(id).Error; cause == nil || cause.Category != "expression" {
				t.Errorf("%s with %s gave %+v", key, input, cause)
			}
		}
		w.run("succeeded", `{"shop": "s", "order": "1"}`)
	}
	for _, key := range []string{`${{ input.order ?? input.shop }}`, `${{ input.note != '' ? input.note : input.shop }}`, `${{ input.n }}-${{ input.no }}`} {
		open(t, `steps: [{id: pay, POST(pay), idempotency: {key: "`+key+`"}}]`).run("succeeded", `{"shop": "s", "note": "", "n": 0, "no": false}`)
	}
}
