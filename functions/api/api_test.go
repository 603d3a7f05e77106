package api

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/iotest"
	"testing/synctest"
	"time"

	"github.com/reprise/reprise/functions/core/system"
	"github.com/reprise/reprise/shared/clock"
	"github.com/reprise/reprise/shared/ledger"
	"github.com/reprise/reprise/shared/ledger/table"
	"github.com/reprise/reprise/shared/limits"
	"github.com/reprise/reprise/shared/view"
)

func zipped(text string) string {
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	_, _ = w.Write([]byte(text))
	_ = w.Close()
	return out.String()
}

func TestRefusalsNameTheirCause(t *testing.T) {
	r := newRig(t, clock.Real{})
	const start = "POST /v1/workflows/main/runs"
	run := "/v1/runs/" + r.start("").ID
	for _, c := range []struct {
		route, body, header string
		status              int
		cause               string
	}{
		{"GET /v1/nonsense", "", "", 404, "/v1/nonsense"},
		{"GET " + run + "/cancel", "", "", 405, "takes POST"},
		{"GET /v1/runs/%00", "", "", 404, "not found"},
		{"GET /v1/runs?limit=1001", "", "", 422, "1000"},
		{"GET /v1/runs?status=undone", "", "", 422, `"undone"`},
		{"GET /v1/runs?since=yesterday", "", "", 422, "since"},
		{"GET /v1/runs?workfow=main", "", "", 422, `"workfow" is unknown: this route takes workflow, status, since, until, label, q, limit, cursor`},
		{"GET /console/v1/me?limit=", "", "", 422, "takes none"},
		{"GET /v1/runs?workflow=main&workflow=open", "", "", 422, "one value"},
		{start + "?Idempotency-Key=k", "", "", 422, "takes wait"},
		{"POST " + run + "/cancel?preview=true", "", "", 422, `"preview"`},
		{"GET /v1/runs?cursor=abc", "", "", 422, "cursor"},
		{"GET /v1/runs?status=%zz", "", "", 422, "query"},
		{"GET " + run + "?wait=26s", "", "", 422, "25s"},
		{"GET " + run + "/steps?foreach=nope", "", "", 404, `"nope"`},
		{"GET /v1/workflows/main?version=0123456789abcdef", "", "", 404, "version"},
		{"GET /v1/replays/nope", "", "", 404, "bulk replay"},
		{"DELETE /v1/dead-letters/nope", "", "", 404, "dead letter"},
		{"POST /v1/workflows/nope/runs", "", "", 404, `"nope"`},
		{"POST /v1/workflows/strict/runs", "", "", 422, "order"},
		{start + "?wait=soon", "", "", 422, "wait"},
		{start, `{"a": 1} x`, "", 400, "byte 10"},
		{start, "\"\xff\"", "", 400, "UTF-8"},
		{start, strings.Repeat("[", 101) + strings.Repeat("]", 101), "", 400, "100 levels"},
		{start, zipped(strings.Repeat(" ", limits.RunInputBytes+1)), "Content-Encoding: gzip", 413, "4 MiB"},
		{start, "{}", "Content-Encoding: gzip", 400, "gzip"},
		{start, "{}", "Content-Encoding: br", 415, `"br"`},
		{"POST " + run + "/replay", `{"dry_run": true}`, "", 422, `"dry_run"`},
		{"POST " + run + "/replay", `{"execution": "1"}`, "", 422, `"execution" must be a whole number`},
		{"POST " + run + "/replay", `[]`, "", 422, "object"},
		{"POST " + run + "/replay", `{"from"`, "", 400, "not JSON"},
		{"POST " + run + "/replay", `{"resolve": {"ship": {}}}`, "", 422, "applied"},
		{"POST " + run + "/replay", ``, "", 409, "run"},
		{"POST " + run + "/replay?preview=true", "", "", 422, "body"},
		{"POST /v1/replays?workflow=main", "", "", 422, "body"},
		{"POST /v1/replays", `{"per_second": 0}`, "", 422, "per_second"},
		{"POST /v1/replays", `{"category": "flaky"}`, "", 422, `"flaky"`},
		{"POST /v1/replays", `{"definition": "newest"}`, "", 422, `"newest"`},
		{"POST /v1/approvals/nope", `{"comment": "yes"}`, "", 422, "approve"},
		{"POST /v1/approvals/nope", `{"approve": true}`, "", 404, "approval"},
		{"POST /hooks/main", "", "", 404, "webhook"},
		{"POST /hooks/github", "", "", 401, "X-Hub-Signature-256"},
		{"POST /hooks/unset", "", "", 503, "UNSET"},
		{"POST /hooks/open", "[]", "", 422, "dedupe"},
	} {
		answer := r.send(c.route, c.body, c.header)
		got := decode[view.Problem](r, answer.Code, answer)
		if got.Status != c.status || answer.Code != c.status || !strings.Contains(got.Detail, c.cause) || answer.Header().Get("Content-Type") != problemType {
			t.Errorf("%s %.40q: got %+v, want %d with %q", c.route, c.body, got, c.status, c.cause)
		}
	}
	if runs := decode[view.Page[view.Run]](r, 200, r.send("GET /v1/runs", "")).Items; len(runs) != 1 || len(runs[0].Executions) != 1 {
		t.Errorf("a refused request changed something: %+v", runs)
	}
}

func TestALargeBodyIsRefusedUnread(t *testing.T) {
	r := newRig(t, clock.Real{})
	request := httptest.NewRequest(http.MethodPost, "/v1/workflows/main/runs", iotest.ErrReader(errors.New("it was read")))
	request.ContentLength = limits.RunInputBytes + 1
	decode[view.Problem](r, 413, r.serve(request))
}

func TestInputsAsPeopleSendThem(t *testing.T) {
	r := newRig(t, clock.Real{})
	for _, c := range []struct{ body, header, want string }{
		{" \r\n", "", "{}"},
		{"null", "", "null"},
		{`{"n": 12345678901234567890.10, "s": "<&>"}`, "Content-Type: application/x-www-form-urlencoded", `{"n":12345678901234567890.10,"s":"<&>"}`},
		{"\ufeff[1]\r\n", "", "[1]"},
		{"\xff\xfe\"\x00\xfc\x00\"\x00", "", `"ü"`},
		{zipped("[2]"), "Content-Encoding: gzip", "[2]"},
	} {
		if got := r.start(c.body, c.header).Input; string(got) != c.want {
			t.Errorf("%q: got %s, want %s", c.body, got, c.want)
		}
	}
}

func TestAStoreThatIsDownGives503(t *testing.T) {
	r := newRig(t, clock.Real{})
	r.store.fault = fmt.Errorf("%w: disk full", table.ErrUnavailable)
	if got := decode[view.Problem](r, 503, r.send("POST /v1/workflows/main/runs", "")); !strings.Contains(got.Detail, "disk full") {
		t.Errorf("got %+v", got)
	}
	r.caller = Caller{}
	if got := decode[view.Problem](r, 503, r.send("POST /hooks/open", "")); strings.Contains(got.Detail, "disk full") {
		t.Errorf("a stranger was told %q", got.Detail)
	}
	decode[view.Problem](r, 401, r.send("GET /console/v1/runs", ""))
}

func TestLargeValuesStayUnderTheirPrefixAndRedirect(t *testing.T) {
	r := newRig(t, clock.Real{})
	for size, want := range map[int]int{limits.InlineBytes: http.StatusOK, servedBytes: http.StatusTemporaryRedirect} {
		input := `"` + strings.Repeat("x", size) + `"`
		ref, _ := view.RefOf(decode[view.Run](r, 202, r.send("POST /console/v1/workflows/main/runs", input)).Input)
		answer := r.send("GET "+ref.Route, "")
		served := answer.Body.String() == input || strings.HasPrefix(answer.Header().Get("Location"), "https://bucket.example/")
		if !strings.HasPrefix(ref.Route, "/console/v1/") || answer.Code != want || !served {
			t.Errorf("%s gave %d, want %d", ref.Route, answer.Code, want)
		}
	}
}

func TestWaitEndsWithTheRun(t *testing.T) {
	for _, c := range []struct {
		name         string
		poll         time.Duration
		otherProcess bool
		status       string
		soonest      time.Duration
		latest       time.Duration
	}{
		{"woken in the process", 0, false, view.Cancelled, 3 * time.Second, 3 * time.Second},
		{"by polling", time.Second, true, view.Cancelled, 3 * time.Second, 4 * time.Second},
		{"or when the time is up", 0, true, view.Cancelled, 20 * time.Second, 20 * time.Second},
	} {
		synctest.Test(t, func(t *testing.T) {
			r := newRig(t, clock.Real{})
			r.config.Poll = c.poll
			id, core, began := r.start("").ID, r.config.System, time.Now()
			if c.otherProcess {
				core = system.New(r.core)
			}
			time.AfterFunc(3*time.Second, func() { _, _ = core.Settle.Cancel(t.Context(), id, "bob") })
			run := decode[view.Run](r, 200, r.send("GET /v1/runs/"+id+"?wait=20s", ""))
			if took := time.Since(began); run.Status != c.status || run.Executions[0].CancelledBy != "bob" || took < c.soonest || took > c.latest {
				t.Errorf("%s: %s after %s", c.name, run.Status, took)
			}
		})
	}
}

func TestOnlyApproversDecide(t *testing.T) {
	r := newRig(t, clock.Real{})
	gate := &ledger.Step{Run: r.start("").ID, Address: ledger.Address{ID: "ship"}, Status: ledger.Waiting, Execution: 1,
		WaitState: ledger.WaitState{Gate: &ledger.Gate{Approvers: []string{"finance"}, ExpiresAt: time.Now().Add(time.Hour)}}}
	r.must(r.config.System.Ledger.Save(t.Context(), gate))
	route := "POST /v1/approvals/" + gate.ApprovalID()
	decode[view.Problem](r, 403, r.send(route, `{"approve": true}`))
	r.caller.Aliases = []string{"finance"}
	if got := decode[view.Decided](r, 200, r.send(route, `{"approve": true}`)); got.By != "ada" || !got.Approved {
		t.Errorf("got %+v", got)
	}
}
