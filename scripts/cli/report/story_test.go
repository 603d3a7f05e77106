package report

import (
	"strings"
	"testing"
	"time"

	"github.com/reprise/reprise/scripts/cli/terminal"
	"github.com/reprise/reprise/shared/view"
)

func at(seconds float64) view.Time {
	return view.At(time.Date(2027, 1, 8, 6, 0, 0, 0, time.UTC).Add(time.Duration(seconds * float64(time.Second))))
}

func TestAStoryTellsEachThingOnceAndCountsDown(t *testing.T) {
	var out strings.Builder
	screen := terminal.New(&out)
	story := newStory(&Reporter{Screen: screen}, &view.Run{Executions: []view.Execution{{}, {StartedAt: at(10)}}})
	down := &view.Error{Step: "ship", Category: "unavailable", Message: "503"}
	reused := view.Step{Path: "charge", Status: view.Succeeded, EndedAt: at(1)}
	ship := view.Step{Path: "ship", Status: view.Running, RetryAt: at(15), Attempts: []view.Attempt{
		{Number: 1, EndedAt: at(2), Error: down}, {Number: 2, StartedAt: at(10), EndedAt: at(11), Error: down},
	}}
	loop := view.Step{Path: "notify", Status: view.Running, Counts: &view.Counts{Total: 1200, Failed: 3}}
	gates := []view.Approval{{ID: "A1", Step: "ask", Prompt: "Pay?"}}

	first := snapshot{run: &view.Run{}, steps: []view.Step{reused, ship, loop}, done: map[string]int{"notify": 600}, gates: gates}
	story.tell(first)
	first.done["notify"] = 0
	story.tell(first)
	screen.Print(story.ongoing(first, at(12.5).Time)...)
	ship.Status, ship.RetryAt, ship.EndedAt, ship.Error = view.Failed, view.Time{}, at(16), down
	ship.Attempts = append(ship.Attempts, view.Attempt{Number: 3, StartedAt: at(15), EndedAt: at(16), Error: down})
	story.tell(snapshot{steps: []view.Step{reused, ship}, gates: gates})

	want := `
  ship      attempt 2 failed, retry in 4s  unavailable: 503
  notify    running  600 of 1,200 items, 3 failed
  ask       asks  Pay?
      reprise approve A1
      reprise reject A1
  ship      attempt 3 in 3s
  notify    ████████████░░░░░░░░░░░░ 600 of 1,200 items, 3 failed
  ship      failed on attempt 3  the same cause
`
	if out.String() != want[1:] {
		t.Errorf("got:\n%swant:%s", &out, want)
	}
}

func TestCommandsAreQuotedForAShell(t *testing.T) {
	r := &Reporter{Flags: []string{"--url", "http://127.0.0.1:1"}}
	if got, want := r.Command("replay", "a[0].b=it's $x"), `reprise replay 'a[0].b=it'\''s $x' --url http://127.0.0.1:1`; got != want {
		t.Errorf("got %s", got)
	}
}
