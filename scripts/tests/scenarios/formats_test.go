package scenarios

import (
	"encoding/json"
	"flag"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/reprise/reprise/functions/core/replay"
	"github.com/reprise/reprise/functions/core/runs"
	"github.com/reprise/reprise/scripts/internal/sandbox"
	"github.com/reprise/reprise/shared/failure/refusal"
	"github.com/reprise/reprise/shared/jsonvalue"
	"github.com/reprise/reprise/shared/ledger"
	"github.com/reprise/reprise/shared/ledger/sqlite"
)

var recordLedger = flag.String("record-ledger", "", "write a ledger of today's format to this new folder of testdata")

// stored uses every kind of record. Its text may change with the language; the recorded ledgers may not.
const stored = `
on_error: alert
steps:
  - id: sealed
    switch:
      - if: ${{ input.order == 'held' }}
        steps:
          - ` + echo + `
          - {id: remember, memory: {op: set, key: link, value: "${{ steps.echo.output.body.next }}"}}
          - {id: scan, GET(scan)}
          - {id: bill, POST(bill, body: "${{ steps.scan.output.body }}", headers: {Authorization: "${{ steps.echo.output.body.next }}"})}
      - if: ${{ input.order == 'recall' }}
        steps:
          - {id: recall, memory: {op: get, key: link}}
          - {id: follow, POST(follow, body: "${{ steps.recall.output.value }}")}
  - {id: login, sensitive: true, GET(login)}
  - {id: seen, memory: {op: add, key: "${{ input.order }}", value: 19.90}}
  - {id: pay, POST(pay, body: "${{ input.pad }}"), idempotency: {key: "${{ input.order }}"}}
  - {id: each, foreach: {items: [1, 2], policy: continue, steps: [{id: send, POST(send, body: "${{ item }}")}]}}
  - id: pick
    switch:
      - {if: "${{ input.order == 'gate' }}", steps: [{id: ask, gate: {prompt: ok?}}]}
      - steps: [{id: sub, call: {workflow: child}}]
  - {id: ship, POST(ship, headers: {x-token: "${{ steps.login.output.body }}"}), retry: {attempts: 2, delay: 10m}}`

// recording is what a ledger showed when it was stored.
type recording struct {
	Runs  map[string]string
	Shown json.RawMessage
	// Keys holds the key that the last write had sent in each run.
	Keys map[string]string
}

func openStored(t *testing.T, file string) *world {
	store, err := sqlite.Open(file)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := store.Close(); err != nil {
			t.Error(err)
		}
	})
	return openWith(t, sandbox.Config{Store: store}, stored, "alert", alert, "child", `steps: [{id: wire, POST(wire), idempotency: none}]`)
}

func (w *world) shown(runs map[string]string) map[string]any {
	all := map[string]any{"letters": w.letters(), "approvals": w.approvals()}
	for name, id := range runs {
		all[name] = list(w.get(id), w.steps(id))
	}
	return all
}

func TestRecordALedger(t *testing.T) {
	if *recordLedger == "" {
		t.Skip("only with -record-ledger")
	}
	folder := filepath.Join("testdata", *recordLedger)
	if err := os.Mkdir(folder, 0o750); err != nil {
		t.Fatal(err)
	}
	w := openStored(t, filepath.Join(folder, "ledger.db"))
	w.script("login", body("tok_4711"))
	w.script("send", refuse("2"))
	w.script("wire", lost, 200)
	w.script("ship", 503)
	w.script("scan", body([]byte(picture)))
	w.script("bill", lost)
	w.secrets["PIN"] = "hush-pin-4711"
	w.echoes()
	input := func(order string) string {
		return `{"order": "` + order + `", "pad": "` + strings.Repeat("x", 2100) + `"}`
	}
	runs := map[string]string{
		"held":    w.run("failed", input("held")).ID,
		"unknown": w.run("failed", input("unknown")).ID, "failed": w.run("failed", input("failed")).ID,
		"gate": w.run("waiting", input("gate")).ID, "retrying": w.start(input("retrying")),
	}
	w.Clock.Advance(time.Second)
	keys := map[string]string{"failed": w.seen["ship"][0].key, "retrying": w.seen["ship"][2].key, "held": w.seen["bill"][0].key}
	text, err := json.MarshalIndent(recording{Runs: runs, Shown: json.RawMessage(w.text(w.shown(runs))), Keys: keys}, "", " ")
	w.must(err)
	w.must(os.WriteFile(filepath.Join(folder, "shown.json"), text, 0o600))
}

func TestEveryReleasedFormatOpensWholeAndCarriesOn(t *testing.T) {
	for _, format := range []string{"format1", "format2"} {
		copied := t.TempDir()
		if err := os.CopyFS(copied, os.DirFS(filepath.Join("testdata", format))); err != nil {
			t.Fatal(err)
		}
		w := openStored(t, filepath.Join(copied, "ledger.db"))
		text, err := os.ReadFile(filepath.Join(copied, "shown.json"))
		w.must(err)
		var was recording
		w.must(json.Unmarshal(text, &was))
		then, _ := jsonvalue.Decode(was.Shown)
		now, _ := jsonvalue.Decode([]byte(w.text(w.shown(was.Runs))))
		if !holds(now, then) {
			t.Errorf("%s no longer shows all that %s has", format, filepath.Join("testdata", format, "shown.json"))
		}

		w.script("login", body("tok_renewed"))
		w.Clock.Advance(time.Hour)
		w.must(w.Settle.Resume(t.Context()))
		w.reach(was.Runs["retrying"], "succeeded")
		w.replay(was.Runs["failed"], "succeeded", fromFailure)
		w.same(list(w.seen["ship"][0].key, w.seen["ship"][1].key), w.text(list(was.Keys["retrying"], was.Keys["failed"])))
		w.approve(true)
		w.reach(was.Runs["gate"], "succeeded")
		w.replay(was.Runs["unknown"], "succeeded", resolve("sub/wire", true, "1"))
		w.same(list(w.counts("login", "pay", "send", "wire", "ship"), w.headers("ship", "x-token")),
			`[[2, 0, 2, 0, 4], ["tok_4711", "tok_renewed", "tok_4711", "tok_renewed"]]`)
		w.replay(was.Runs["failed"], "succeeded", replay.Request{From: "seen", AllowRepeats: true})
		w.same(list(w.counts("pay"), w.steps(was.Runs["failed"])["seen"].Output), `[[0], {"added": true, "value": 19.90}]`)

		if held, recorded := was.Runs["held"]; recorded {
			w.refused(held, fromFailure, refusal.Conflict, "resolve")
			w.replay(held, "succeeded", repeating)
			recall, _, err := w.Runs.Start(t.Context(), runs.Request{Workflow: "main", Input: []byte(`{"order": "recall"}`), Trigger: ledger.Trigger{Kind: ledger.ByAPI}})
			w.must(err)
			w.reach(recall.ID, "succeeded")
			bill := w.seen["bill"][0]
			w.same(list(bill.key == was.Keys["held"], bill.body == picture, bill.header.Get("Authorization"), w.seen["follow"][0].body),
				`[true, true, "page?pin=hush-pin-4711", "page?pin=hush-pin-4711"]`)
		}
	}
}

// holds reports whether now has all that then had. Later releases may add fields.
func holds(now, then any) bool {
	switch then := then.(type) {
	case map[string]any:
		fields, _ := now.(map[string]any)
		for name, value := range then {
			if field, found := fields[name]; !found || !holds(field, value) {
				return false
			}
		}
		return fields != nil
	case []any:
		items, _ := now.([]any)
		for i := range min(len(items), len(then)) {
			if !holds(items[i], then[i]) {
				return false
			}
		}
		return items != nil && len(items) == len(then)
	}
	return reflect.DeepEqual(now, then)
}
