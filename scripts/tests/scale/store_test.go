package scale

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/reprise/reprise/functions/api"
	"github.com/reprise/reprise/functions/core/system"
	"github.com/reprise/reprise/scripts/internal/sandbox"
	"github.com/reprise/reprise/shared/action"
	"github.com/reprise/reprise/shared/clock"
	"github.com/reprise/reprise/shared/failure"
	"github.com/reprise/reprise/shared/ledger"
	"github.com/reprise/reprise/shared/ledger/inmemory"
	"github.com/reprise/reprise/shared/ledger/sqlite"
	"github.com/reprise/reprise/shared/ledger/table"
	"github.com/reprise/reprise/shared/testtools"
)

// request passes a request through the API, and gives the answer.
func (r *rig) request(method, target, body string) *httptest.ResponseRecorder {
	if r.api == nil {
		r.api = api.Guard{}.Wrap(api.New(api.Config{System: r.System, Clock: r.Clock, Log: slog.New(slog.DiscardHandler)}))
	}
	answer := httptest.NewRecorder()
	r.api.ServeHTTP(answer, httptest.NewRequest(method, "http://127.0.0.1"+target, strings.NewReader(body)))
	return answer
}

func openSQLite(t testing.TB) *sqlite.Store {
	store, err := sqlite.Open(filepath.Join(t.TempDir(), "ledger.db"))
	must(t, err)
	t.Cleanup(func() { must(t, store.Close()) })
	return store
}

// ailing is a store that can be full, which fails writes, or out of reach, which fails reads too.
type ailing struct {
	table.Store
	full, unreachable bool
}

func (s *ailing) Write(ctx context.Context, writes ...table.Write) error {
	if s.full || s.unreachable {
		return table.ErrUnavailable
	}
	return s.Store.Write(ctx, writes...)
}

func (s *ailing) Get(ctx context.Context, keys ...table.Key) ([]table.Row, error) {
	if s.unreachable {
		return nil, table.ErrUnavailable
	}
	return s.Store.Get(ctx, keys...)
}

func TestOutageGives503AndLosesNoAcceptedRun(t *testing.T) {
	// The longer one outlasts the machine's own retries, and leaves the runs to the sweep.
	for _, lasts := range []time.Duration{5 * time.Second, 24 * time.Hour} {
		for _, unreachable := range []bool{false, true} {
			t.Run(fmt.Sprint("unreachable=", unreachable, " for ", lasts), func(t *testing.T) { testOutage(t, unreachable, lasts) })
		}
	}
}

func testOutage(t *testing.T, unreachable bool, lasts time.Duration) {
	var r *rig
	store, keys := &ailing{Store: inmemory.New()}, map[string]bool{}
	r = newRig(t, sandbox.Config{Store: store}, func(ctx context.Context, request action.Request) (any, *action.Failure) {
		keys[request.Key] = true
		must(t, r.Clock.Sleep(ctx, time.Second))
		return "done", nil
	}, map[string]string{"main": `
steps:
  - {id: charge, http: {method: POST, url: https://shop.example}, idempotency: {mode: key, window: 7d}}
  - {id: ship, http: {method: POST, url: https://shop.example}, idempotency: {mode: key, window: 7d}}`})
	// The outage finds runs at each stage: in either attempt, and not yet begun.
	accepted := make([]struct{ ID string }, 5)
	for i := range accepted {
		r.Clock.Advance(400 * time.Millisecond)
		must(t, json.Unmarshal(r.request(http.MethodPost, "/v1/workflows/main/runs", "").Body.Bytes(), &accepted[i]))
	}
	store.full, store.unreachable = true, unreachable
	if answer := r.request(http.MethodPost, "/v1/workflows/main/runs", ""); answer.Code != http.StatusServiceUnavailable || answer.Header().Get("Retry-After") == "" {
		t.Errorf("a start got %d: %s", answer.Code, answer.Body)
	}
	r.Clock.Advance(lasts)
	store.full, store.unreachable = false, false
	must(t, r.Settle.Sweep(t.Context()))
	for _, run := range accepted {
		r.end(run.ID, ledger.Succeeded)
	}
	if len(keys) != 2*len(accepted) {
		t.Errorf("%d runs of two writes sent %d keys", len(accepted), len(keys))
	}
}

func TestWaitingRunsOutliveTheirServer(t *testing.T) {
	testtools.Slow(t, "it starts many runs")
	t.Parallel()
	const runs = 250 // More than a page of the sweep.
	store, calls := inmemory.New(), 0
	boot := func(at time.Time) *rig {
		return newRig(t, sandbox.Config{Store: store, Clock: clock.NewVirtual(at)}, func(_ context.Context, request action.Request) (any, *action.Failure) {
			if calls++; request.Attempt == 1 {
				return nil, &action.Failure{Category: failure.Unavailable}
			}
			return "done", nil
		}, map[string]string{"main": `
steps:
  - id: both
    parallel:
      - steps: [{id: approve, gate: {prompt: Ship it}}]
      - steps: [{id: send, retry: {delay: 1h}, http: {url: https://shop.example}}]`})
	}
	r := boot(sandbox.Dawn)
	for range runs {
		_, err := r.Start(t.Context(), "main", nil)
		must(t, err)
	}
	r.Clock.Advance(time.Minute)
	r.Close()

	r = boot(sandbox.Dawn.Add(30 * time.Minute))
	must(t, r.Settle.Resume(t.Context()))
	if r.Clock.Advance(29 * time.Minute); calls != runs {
		t.Fatalf("%d calls before the back-off was over, want %d", calls, runs)
	}
	gates, err := r.Ledger.Approvals(t.Context(), "", runs+1)
	must(t, err)
	for _, gate := range gates {
		if answer := r.request(http.MethodPost, "/v1/approvals/"+gate.ApprovalID(), `{"approve": true}`); answer.Code != http.StatusOK {
			t.Fatal(answer.Body)
		}
	}
	r.Clock.Advance(2 * time.Minute)
	succeeded, _, err := r.Ledger.Runs(t.Context(), ledger.RunFilter{Statuses: []ledger.Status{ledger.Succeeded}}, "", runs+1)
	if must(t, err); len(succeeded) != runs || calls != 2*runs {
		t.Errorf("%d of %d runs succeeded, with %d calls", len(succeeded), runs, calls)
	}
}

func TestExpiredHistoryLeavesSQLite(t *testing.T) {
	store := openSQLite(t)
	r := newRig(t, sandbox.Config{Store: store}, agree, map[string]string{"main": "steps: " + each("all", 3, 1, "")})
	input := `"` + strings.Repeat("x", 100<<10) + `"`
	old := r.run(input, ledger.Succeeded)
	r.Clock.Advance(time.Hour)
	kept := r.run(input, ledger.Succeeded)
	r.Clock.Advance(system.DefaultRetention - time.Minute)
	must(t, r.Settle.Sweep(t.Context()))

	for run, wanted := range map[*ledger.Run]bool{old: false, kept: true} {
		rows, err := store.Query(t.Context(), table.Range{Partition: "runs/" + run.ID, Limit: 100})
		must(t, err)
		_, err = store.GetBlob(t.Context(), run.Input.Blob)
		if len(rows) > 0 != wanted || errors.Is(err, table.ErrNoBlob) == wanted {
			t.Errorf("kept is to be %t: there are %d rows, and its input gives %v", wanted, len(rows), err)
		}
	}
}
