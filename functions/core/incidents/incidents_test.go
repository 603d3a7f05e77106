package incidents_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/reprise/reprise/functions/core/incidents"
	"github.com/reprise/reprise/shared/clock"
	"github.com/reprise/reprise/shared/failure"
	"github.com/reprise/reprise/shared/failure/refusal"
	"github.com/reprise/reprise/shared/ledger"
	"github.com/reprise/reprise/shared/ledger/inmemory"
)

func TestIncidentsCountEveryRunAndADismissalSparesLaterOnes(t *testing.T) {
	dawn := time.Date(2027, 1, 8, 0, 0, 0, 0, time.UTC)
	now := clock.NewVirtual(dawn)
	defer now.Close()
	s := &incidents.Service{Ledger: ledger.New(inmemory.New(), now, ""), Clock: now}
	for i := range 10_500 {
		at := dawn.Add(time.Duration(i) * time.Second)
		execution := ledger.Execution{Status: ledger.Failed, StartedAt: at, EndedAt: at, Error: &failure.Error{Step: fmt.Sprintf("each[%d].ship", i), Category: failure.Timeout}}
		if i == 0 {
			execution.Status = ledger.Succeeded
		}
		if err := s.Ledger.Save(t.Context(), &ledger.Run{ID: fmt.Sprintf("%026d", i), Workflow: "main", Executions: []ledger.Execution{execution}}); err != nil {
			t.Fatal(err)
		}
	}
	expect := func(want string) {
		t.Helper()
		all, err := s.List(t.Context())
		if err != nil || len(all) != 1 || fmt.Sprint(all[0].Cause, all[0].Runs, all[0].FirstAt.Sub(dawn), all[0].LastAt.Sub(dawn)) != want {
			t.Errorf("got %+v and %v, want %s", all[0], err, want)
		}
	}
	expect("{main ship timeout} 10499 1s 2h54m59s")
	if runs, more, err := s.Dismiss(t.Context(), ledger.Cause{Workflow: "main", Step: "ship", Category: failure.Timeout}, dawn.Add(time.Minute), "ada"); runs != 60 || more || err != nil {
		t.Errorf("dismissed %d, %v, %v", runs, more, err)
	}
	expect("{main ship timeout} 10439 1m1s 2h54m59s")
	if _, err := s.DismissRun(t.Context(), fmt.Sprintf("%026d", 0), "ada"); refusal.CodeOf(err) != refusal.NotFailed {
		t.Errorf("a run that succeeded gave %v", err)
	}
}
