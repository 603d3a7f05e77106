package local

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/reprise/reprise/shared/view"
)

// shop answers 400 until it is open, and counts the requests that it took.
type shop struct {
	url  string
	open atomic.Bool
	took atomic.Int32
}

func newShop(t *testing.T) *shop {
	s := &shop{}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		if s.open.Load() {
			s.took.Add(1)
		} else {
			w.WriteHeader(http.StatusBadRequest)
		}
	}))
	t.Cleanup(server.Close)
	s.url = server.URL
	return s
}

func (s *shop) workflow() map[string]string {
	return map[string]string{"main.yaml": fmt.Sprintf(`
steps:
  - {id: note, log: "order ${{ input.n }}"}
  - {id: ship, http: {method: POST, url: %q}}
output: ${{ input.n }}`, s.url)}
}

func TestARunFailsAndIsReplayed(t *testing.T) {
	shop := newShop(t)
	r := newRig(t, shop.workflow()).serve()
	run := r.run(`{"n": 9007199254740993}`, view.Failed)
	route := "/v1/runs/" + run.ID
	if run.Error.Step != "ship" || *run.Error.Status != 400 || run.URL != r.server.URL+"/runs/"+run.ID {
		t.Errorf("got %+v with %+v", run, run.Error)
	}
	if preview := ask[view.Preview](r, 200, "POST "+route+"/replay", `{"preview": true}`); !slices.Contains(preview.Run, "ship") || preview.Repeats == nil {
		t.Errorf("the preview is %+v", preview)
	}
	shop.open.Store(true)
	run = ask[view.Run](r, 202, "POST "+route+"/replay?wait=20s", `{"execution": 1}`)
	if run.Status != view.Succeeded || string(run.Output) != "9007199254740993" || run.Executions[1].By != "local" {
		t.Errorf("after the replay: %+v", run)
	}
	ask[view.Problem](r, 409, "POST "+route+"/replay", "")
	ask[view.Problem](r, 409, "POST "+route+"/cancel", "")
	if ship := ask[view.Step](r, 200, "GET "+route+"/steps/ship", ""); len(ship.Attempts) != 2 || ship.Key == "" {
		t.Errorf("the step is %+v", ship)
	}
	log := ask[view.Page[view.LogLine]](r, 200, "GET "+route+"/log", "").Items
	if log[1].Message != "order 9007199254740993" || log[len(log)-1].Message != "run succeeded" {
		t.Errorf("the log is %+v", log)
	}
}

func TestManyRunsAreReplayed(t *testing.T) {
	shop := newShop(t)
	r := newRig(t, shop.workflow()).serve()
	for range 3 {
		r.run(`{"n": 1}`, view.Failed)
	}
	shop.open.Store(true)
	if none := ask[view.Bulk](r, 202, "POST /v1/replays", `{"category": "timeout"}`); none.Total != 0 || none.Status != view.BulkDone {
		t.Errorf("with nothing to replay: %+v", none)
	}
	bulk := ask[view.Bulk](r, 202, "POST /v1/replays", `{"workflow": "main", "step": "ship", "per_second": 1000}`)
	for bulk.Status == view.Running {
		bulk = ask[view.Bulk](r, 200, "GET /v1/replays/"+string(bulk.ID), "")
	}
	for _, id := range bulk.Runs {
		r.reach(id, view.Succeeded)
	}
	if bulk.Replayed != 3 || shop.took.Load() != 3 {
		t.Errorf("got %+v and %d shipments", bulk, shop.took.Load())
	}
}

func TestAnOpenGateOutlivesARestart(t *testing.T) {
	r := newRig(t, map[string]string{"main.yaml": `steps: [{id: ok, gate: {prompt: Ship it, approvers: [ada]}}]`}).serve()
	run := r.run("", view.Waiting)
	r.stop()
	r.serve()
	approval := ask[view.Page[view.Approval]](r, 200, "GET /v1/approvals", "").Items[0]
	ask[view.Decided](r, 200, "POST /v1/approvals/"+approval.ID, `{"approve": true, "comment": "go"}`)
	ask[view.Problem](r, 409, "POST /v1/approvals/"+approval.ID, `{"approve": false}`)
	if got := r.reach(run.ID, view.Succeeded).Output; string(got) != `{"approved":true,"by":"local","comment":"go"}` {
		t.Errorf("the output is %s", got)
	}
}

func TestLargeValuesAndDeadLetters(t *testing.T) {
	r := newRig(t, map[string]string{"main.yaml": `
steps:
  - id: each
    foreach:
      items: ${{ 0..4 }}
      steps: [{id: copy, set: "${{ input }}"}]
  - {id: keep, dead_letter: {reason: too long, data: "${{ input }}"}}`}).serve()
	input := `"` + strings.Repeat("x", 300<<10) + `"`
	run := r.run(input, view.Succeeded)
	whole := func(value json.RawMessage) string {
		ref, isRef := view.RefOf(value)
		if !isRef {
			t.Fatalf("%.100s is no reference", value)
		}
		text := ask[json.RawMessage](r, 200, "GET "+ref.Route, "")
		if int64(len(text)) != ref.Bytes {
			t.Errorf("%s has %d bytes, not %d", ref.Route, len(text), ref.Bytes)
		}
		return string(text)
	}
	steps := ask[view.Page[view.Step]](r, 200, "GET /v1/runs/"+run.ID+"/steps", "").Items
	letter := ask[view.Page[view.DeadLetter]](r, 200, "GET /v1/dead-letters?run="+run.ID, "").Items[0]
	if whole(run.Input) != input || whole(steps[1].Output) != input || whole(letter.Data) != input || strings.Count(whole(steps[0].Output), input) != 5 {
		t.Error("a value changed on its way")
	}
	ask[struct{}](r, 204, "DELETE /v1/dead-letters/"+letter.ID, "")
	if left := ask[view.Page[view.DeadLetter]](r, 200, "GET /v1/dead-letters", "").Items; len(left) > 0 {
		t.Errorf("still open: %v", left)
	}
}

func TestWhatKeepsAServerFromStarting(t *testing.T) {
	r := newRig(t, map[string]string{"main.yaml": "steps: [{id: a, set: 1}]"}).serve()
	if info, err := os.Stat(r.config.Data); err != nil || info.Mode().Perm() != 0o700 {
		t.Errorf("the data folder: %v, %v", info, err)
	}
	if _, err := Start(r.config); err == nil || !strings.Contains(err.Error(), "in use by another server") {
		t.Errorf("a second server: %v", err)
	}
	r.stop()
	r.write("other.yaml", "steps: [{id: a, sett: 1}]")
	if _, err := Start(r.config); !errors.Is(err, ErrInvalidProject) {
		t.Errorf("an invalid project: %v", err)
	}
	for _, address := range []string{":0", "0.0.0.0:0", "192.0.2.1:80", "nonsense"} {
		if _, err := resolve(address, ""); !errors.Is(err, ErrAddress) {
			t.Errorf("%s without a token: %v", address, err)
		}
	}
}
