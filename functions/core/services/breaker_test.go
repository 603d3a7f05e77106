package services

import (
	"testing"
	"time"

	"github.com/reprise/reprise/shared/action"
	"github.com/reprise/reprise/shared/failure"
	"github.com/reprise/reprise/shared/ledger"
	"github.com/reprise/reprise/shared/workflow"
)

var noon = time.Date(2027, time.January, 4, 12, 0, 0, 0, time.UTC)

func TestWhatIsASignOfAnOutage(t *testing.T) {
	for failed, want := range map[action.Failure]bool{
		{Category: failure.Timeout}: true, {Category: failure.Network}: true, {Category: failure.Unavailable, Status: 502}: true,
		{Category: failure.Unavailable, Status: 409}: false, {Category: failure.RateLimited, Status: 429}: false,
		{Category: failure.Auth, Status: 401}: false, {Category: failure.Crash}: false,
	} {
		if IsOutage(&failed) != want {
			t.Errorf("%+v: want %v", failed, want)
		}
	}
}

func TestTheBreakersRule(t *testing.T) {
	down, refused := &action.Failure{Category: failure.Network}, &action.Failure{Category: failure.NotFound, Status: 404}
	for name, c := range map[string]struct {
		before         ledger.Service
		answer         Answer
		down           bool
		streak, alerts int
	}{
		"a first failure":                  {answer: Answer{Step: "a", Failed: down}, streak: 1},
		"the same step again":              {before: ledger.Service{Streak: []string{"a"}}, answer: Answer{Step: "a", Failed: down}, streak: 1},
		"a second step":                    {before: ledger.Service{Streak: []string{"a"}}, answer: Answer{Step: "b", Failed: down}, down: true, alerts: 1},
		"any other answer":                 {before: ledger.Service{Streak: []string{"a"}}, answer: Answer{Step: "b", Failed: refused}},
		"a straggler's success while down": {before: ledger.Service{Down: true}, down: true},
		"a failure from before it came up": {before: ledger.Service{Since: noon}, answer: Answer{Step: "a", Failed: down, Began: noon.Add(-time.Second)}},
		"a probe that fails":               {before: ledger.Service{Down: true}, answer: Answer{Probe: true, Failed: down}, down: true},
		"a probe that is refused":          {before: ledger.Service{Down: true}, answer: Answer{Probe: true, Failed: refused}, alerts: 1},
	} {
		state := c.before
		noteAnswer(&state, &workflow.Breaker{Failures: 2}, c.answer, time.Time{}, noon)
		if state.Down != c.down || len(state.Streak) != c.streak || len(state.Alerts) != c.alerts {
			t.Errorf("%s: %+v", name, state)
		}
	}
}
