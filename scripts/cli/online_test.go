package cli

import (
	"net"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/reprise/reprise/scripts/internal/client"
	"github.com/reprise/reprise/shared/view"
)

const shipping = `steps: [{id: first, log: begun}, {id: ship, http: {method: POST, url: "${{ vars.UP }}", body: {zip: "${{ input.zip ?? 0 }}"}}}]`

func TestAFailedRunIsReportedEditedAndReplayed(t *testing.T) {
	s := serve(t, "", map[string]string{"main": shipping})
	s.answerWith(http.StatusUnprocessableEntity)
	failed := s.cli(exitFailed, "run", "main", "--input", `{"zip": 1}`)
	id := s.newest()
	failed.says("first begun", "Step ship", "Cause bad_request", "422", `\u001b[2J`, "Attempts 1", "reprise replay "+id+" --url "+s.url)
	s.cli(0, "show", id).says("main failed", "ship failed 1", `"zip": 1`)
	s.cli(0, "show", id, "--log").says("attempt 1 failed")
	s.cli(0, "runs", "--status", "failed", "--since", "1h").says(id, "ship: bad_request")
	s.cli(0, "runs", "--until", "1h").says("no runs found")
	s.cli(0, "replay", id, "--preview").says("Reuse first", "Run ship")
	s.cli(exitFailed, "replay", id, "--execution", "7")
	if sent := s.answerWith(http.StatusOK); len(sent) != 1 {
		t.Errorf("sent %q before the replay", sent)
	}

	s.cli(0, "replay", id, "--edit", `ship={"body": {"zip": 12345678901234567890}}`).says("reused, and not run again: first", "ship succeeded on attempt 2")
	if sent := s.answerWith(http.StatusOK); !slices.Equal(sent, []string{`{"zip":12345678901234567890}`}) {
		t.Errorf("the replay sent %q", sent)
	}
	s.cli(0, "show", id, "ship").says("ATTEMPT", "12345678901234567890")
	s.cli(0, "replay", id, "--from", "start", "--definition", "latest", "--input", `{"zip": 3}`, "--allow-repeats").says("execution 3, from start", "first begun")
	if sent := s.answerWith(http.StatusOK); !slices.Equal(sent, []string{`{"zip":3}`}) {
		t.Errorf("the replay with new input sent %q", sent)
	}
}

func TestAnUnknownOutcomeComesWithItsResolveFlags(t *testing.T) {
	s := serve(t, "", map[string]string{"main": `steps: [{id: each, foreach: {items: [1], steps: [{id: pay, idempotency: none, http: {method: POST, url: "${{ vars.UP }}"}}]}}]`})
	s.answerWith(0)
	s.cli(exitFailed, "run", "main").says("--resolve 'each[0].pay=applied'", "--resolve 'each[0].pay=not-applied'")
	id := s.newest()
	s.cli(exitFailed, "replay", id, "--definition", "latest").says("--definition latest --resolve 'each[0].pay=applied'")
	s.cli(exitFailed, "replay", id, "--resolve", `{"each[0].pay": {"applied": false}}`)
	s.cli(0, "replay", id, "--resolve", `each[0].pay=applied:{"id": "p-1"}`).says(`"id": "p-1"`)
	s.cli(exitFailed, "replay", id, "--from", "start").says("--from start --allow-repeats")
	if sent := s.answerWith(http.StatusOK); len(sent) != 2 {
		t.Errorf("sent %d requests, and not the first and the one resolved as not applied", len(sent))
	}
	s.cli(0, "replay", id, "--from", "start", "--allow-repeats")
}

func TestGatesAreDecidedByTheirIDOrTheirRuns(t *testing.T) {
	s := serve(t, "", map[string]string{
		"one": `steps: [{id: ask, gate: {prompt: "Pay?"}}]`,
		"two": `steps: [{id: both, parallel: [{steps: [{id: a, gate: {prompt: A}}]}, {steps: [{id: b, gate: {prompt: B}}]}]}]`,
	})
	api, err := client.New(client.Config{URL: s.url})
	s.must(err)
	waiting := func(workflow string, gates int) string {
		id := strings.TrimSpace(s.cli(0, "run", workflow, "--detach").stdout)
		for open := []view.Approval(nil); len(open) < gates; {
			_, err = api.Await(t.Context(), id, 10*time.Second)
			s.must(err)
			open = decoded[[]view.Approval](s.cli(0, "approvals", "--run", id, "--json"))
		}
		return id
	}
	id := waiting("one", 1)
	s.cli(0, "show", id).says("ask asks: Pay?", "reprise approve "+id+"-")
	s.cli(0, "approve", id, "--comment", "fine").says("Approved ask")
	s.cli(0, "show", id, "--follow").says(`"comment": "fine"`)
	s.cli(exitFailed, "reject", id).says("no open gate")

	id = waiting("one", 1)
	s.cli(0, "reject", decoded[[]view.Approval](s.cli(0, "approvals", "--json"))[0].ID)
	s.cli(exitFailed, "show", id, "--follow").says("Cause rejected")

	id = waiting("two", 2)
	s.cli(exitFailed, "approve", id).says("more than one open gate")
	s.cli(0, "cancel", id).says("cancelled")
	s.cli(exitFailed, "show", id, "--follow").says("Cancelled by local")
	s.cli(exitFailed, "approve", "nothing").says("no approval or run nothing")
}

func TestManyRunsAreReplayed(t *testing.T) {
	s := serve(t, "", map[string]string{"main": shipping})
	s.answerWith(http.StatusUnauthorized)
	for range 3 {
		s.cli(exitFailed, "run", "main")
	}
	s.cli(0, "replay", "--workflow", "main", "--since", "1h", "--preview").says("3 runs would be replayed", s.newest())
	s.cli(0, "replay", "--category", "timeout").says("No failed run matches")
	s.cli(exitFailed, "replay", "--all", "--per-second", "1000").says("3 runs replayed", "3 failed")
	s.answerWith(http.StatusOK)
	s.cli(0, "replay", "--step", "ship", "--per-second", "1000").says("3 succeeded")
}

func TestDeadLettersAreListedAndDismissed(t *testing.T) {
	s := serve(t, "", map[string]string{"main": `steps: [{id: each, foreach: {items: "${{ 1..7 }}", policy: continue, steps: [{id: stop, fail: "no ${{ item }}"}]}}]`})
	s.cli(0, "run", "main").says("0 of 7 items succeeded, 7 failed", "reprise dead-letters --run")
	s.cli(0, "show", s.newest()).says("each[6].stop failed")
	s.cli(0, "replay", s.newest(), "--preview").says("each[*].stop (7)")
	s.cli(0, "dead-letters", "--limit", "2").says("there are more")
	s.cli(0, "dead-letters", "dismiss", decoded[[]view.DeadLetter](s.cli(0, "dead-letters", "--json"))[0].ID)
	if left := decoded[[]view.DeadLetter](s.cli(0, "dead-letters", "--json", "--run", s.newest())); len(left) != 6 {
		t.Errorf("%d letters are left", len(left))
	}
}

func TestJSONHoldsALargeOutputWhole(t *testing.T) {
	s := serve(t, "", map[string]string{"main": `steps: [{id: echo, set: "${{ input }}"}]`})
	input := `"` + strings.Repeat("x", 300_000) + `"`
	if run := decoded[view.Run](s.cli(0, "run", "main", "--json", "--input", input, "--idempotency-key", "k")); string(run.Output) != input {
		t.Errorf("the output is %.80s", run.Output)
	}
	s.cli(0, "run", "main", "--input", input, "--idempotency-key", "k").says("293 KiB of JSON")
}

func TestMistakesAreNamed(t *testing.T) {
	s := serve(t, "sesame", map[string]string{"main": shipping})
	s.cli(exitFailed, "runs").says("--token")
	s.cli(0, "workflows", "--token", "sesame").says("main")
	s.cli(exitFailed, "run", "nothing", "--token", "sesame").says(`no workflow named "nothing"`)
	for line, part := range map[string]string{
		"show":                      "ID is missing",
		"cancel a b":                `"b" is one argument too many`,
		"show a --log --all":        "only one of",
		"run main --input {":        "not JSON",
		"runs --status lost":        "status must be one of",
		"runs --since soon":         "--since",
		"runs --limit -1":           "--limit",
		"dead-letters clear":        "clear",
		"replay":                    "give the ID",
		"replay --per-second 5":     "give the ID",
		"replay --workflow=":        "--workflow is empty",
		"replay --all=false":        "give the ID",
		"replay --all --from start": "--from is for a replay of one run",
		"replay a --workflow main":  "cannot go with an ID",
		"replay a --edit ship":      "PATH=VALUE",
		"replay a --resolve pay=ok": "applied:OUTPUT",
	} {
		s.cli(exitUsage, append(strings.Fields(line), "--token", "sesame")...).says(part)
	}
	s.cli(exitUsage, "replay", "", "--all").says("ID is empty")

	closed, err := net.Listen("tcp", "127.0.0.1:0")
	s.must(err)
	s.must(closed.Close())
	s.url = closed.Addr().String()
	s.cli(exitFailed, "runs").says("Is a server running at http://"+s.url, "reprise dev")
}

func TestCompletionAsksTheServer(t *testing.T) {
	s := serve(t, "", map[string]string{"main": shipping})
	var stdout, stderr strings.Builder
	run(t.Context(), []string{"__complete", "run", "--url", s.url, ""}, &stdout, &stderr, nil)
	printed{t, stdout.String(), ""}.says("main")
}

func TestAGatewaysFailureMayHideAChange(t *testing.T) {
	s := &served{t: t, status: http.StatusGatewayTimeout}
	gateway := httptest.NewServer(s)
	defer gateway.Close()
	s.url = gateway.URL
	s.cli(exitFailed, "run", "order").says("504", "The request may have arrived")
}
