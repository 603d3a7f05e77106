package scenarios

import (
	"fmt"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/reprise/reprise/scripts/internal/sandbox"
	"github.com/reprise/reprise/shared/ledger"
	"github.com/reprise/reprise/shared/value"
)

const awaitsPayment = `{id: paid, await: {event: payment, key: "${{ input }}", timeout: 1h}}`

func (w *world) emit(key, data string) {
	w.t.Helper()
	_, err := w.Events.Emit(w.t.Context(), ledger.Emission{Name: "payment", Key: key, Data: value.Encoded{JSON: []byte(data)}})
	w.must(err)
}

func TestAnAwaitWorksInEveryPlace(t *testing.T) {
	for name, n := range nestings(awaitsPayment + `, {id: a, POST(a, body: "${{ steps.paid.output }}")}`) {
		t.Run(name, func(t *testing.T) {
			w := open(t, n.main, "child", n.child)
			id := w.start("41")
			w.Clock.Advance(time.Minute)
			w.emit("42", "1")
			w.same(w.reach(id, "failed").Error.Category, "timeout")
			w.emit("41", "2")
			w.replay(id, "succeeded", fromFailure)
			w.same(w.bodies("a"), "[2]")
		})
	}
}

func TestEachRunTakesEachEventOnceOldestFirst(t *testing.T) {
	w := open(t, `steps: [{id: pause, wait: 1m}, {id: all, repeat: {steps: [`+awaitsPayment+`], until: "${{ index == 2 }}"}}]`)
	w.emit("7", `"too early"`)
	w.Clock.Advance(time.Second)
	runs := []string{w.start("7"), w.start(`"7"`)}
	w.emit("7", "1")
	w.emit("7", "2")
	w.same(w.steps(w.reach(runs[0], "waiting").ID)["all[2].paid"].WaitingFor, `{"kind": "event", "name": "payment"}`)
	w.emit("7", "3")
	w.emit("7", "4")
	for _, id := range runs {
		w.same(w.reach(id, "succeeded").Output, `{"rounds": 3, "last": 3, "results": [1, 2, 3]}`)
	}
	w.same(w.replay(runs[0], "succeeded", fromStart).Output, `{"rounds": 3, "last": 3, "results": [1, 2, 3]}`)
	w.same(w.Clock.Now().Sub(sandbox.Dawn) < time.Hour, "true")
}

func TestLookbackAndACallersStartWidenWhatCounts(t *testing.T) {
	w := open(t, `steps: [{id: pause, wait: 1h}, {id: sub, call: {workflow: child}}]`, "child", `steps:
  - {id: since_start, await: {event: payment, key: k}}
  - {id: earlier, await: {event: payment, key: k, lookback: 10m}}
  - {id: later, await: {event: payment, key: k, lookback: 10m}}
  - {id: all, set: "${{ [steps.since_start.output, steps.earlier.output, steps.later.output] }}"}`)
	for _, data := range []string{"0", "1"} {
		w.emit("k", data)
		w.Clock.Advance(9 * time.Minute)
	}
	id := w.start("{}")
	w.emit("k", "2")
	w.emit("k", "3")
	w.same(w.reach(id, "succeeded").Output, "[2, 1, 3]")
}

func TestAnEmitHappensOnceHoweverItIsReplayed(t *testing.T) {
	w := open(t, `steps:
  - {id: tell, emit: {event: payment, key: k, data: "${{ uuid() }}"}}
  - {id: first, await: {event: payment, key: k}}
  - {id: second, await: {event: payment, key: k, timeout: 1m}}`)
	id := w.run("failed", "{}").ID
	w.same(w.replay(id, "failed", allowed(fromStart)).Error.Step, "second")
}

func TestAnEventPastALimitIsRefusedByName(t *testing.T) {
	w := open(t, `steps: [`+awaitsPayment+`]`)
	w.says(w.run("failed", strconv.Quote(strings.Repeat("k", 1025))).Error.Message, "limit of 1024 bytes")
	w.says(w.run("failed", "null").Error.Message, "null or empty")
	_, err := w.Events.Emit(t.Context(), ledger.Emission{Name: "payment", Key: "k", Data: value.Encoded{JSON: make([]byte, 4<<20+1)}})
	w.says(fmt.Sprint(err), "limit of 4 MiB")
}

func TestALargeEventIsTakenAndLaterDeleted(t *testing.T) {
	w := open(t, `steps: [{id: paid, await: {event: payment, key: k, lookback: 7d, timeout: 1s}}, {id: size, set: "${{ len(steps.paid.output) }}"}]`)
	w.emit("k", strconv.Quote(strings.Repeat("x", 1<<20)))
	w.same(w.run("succeeded", "{}").Output, "1048576")
	w.pass(8 * 24 * time.Hour)
	w.run("failed", "{}")
}

func TestAnItemThatUsedAnEventIsNotTakenForANewOne(t *testing.T) {
	for _, kind := range []string{"emit", "await"} {
		w := open(t, `steps:
  - {id: list, GET(list)}
  - {id: each, foreach: {items: "${{ steps.list.output.body }}", steps: [{id: e, `+kind+`: {event: payment, key: "${{ item.id }}"}}]}}`)
		w.script("list", body([]any{map[string]any{"id": "x", "at": 1}}), body([]any{map[string]any{"id": "x", "at": 2}}))
		id := w.start("{}")
		w.emit("x", "1")
		w.reach(id, "succeeded")
		w.says(w.replay(id, "failed", fromStart).Error.Message, "used an event", "`key`")
		w.redefine("main", "foreach: {", `foreach: {key: "${{ item.id }}", `)
		w.replay(id, "succeeded", onLatest)
	}
}

func TestAnEmitThatSendsNothingSaysSo(t *testing.T) {
	w := open(t, `steps: [{id: tell, emit: {event: payment, key: k, data: "${{ uuid() }}"}}]`)
	id := w.run("succeeded", "{}").ID
	w.replay(id, "succeeded", fromStart)
	record := &ledger.Step{Run: id, Address: ledger.Address{ID: "tell"}}
	w.must(w.Ledger.Load(t.Context(), record))
	w.same(len(record.Lines), "1")
	w.says(record.Lines[0].Message, "nothing was sent")
}
