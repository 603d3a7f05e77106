package embedded_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/reprise/reprise/scripts/internal/embedded"
	"github.com/reprise/reprise/shared/engine"
	"github.com/reprise/reprise/shared/task"
)

func TestExecutionsPastTheConcurrencyWaitTheirTurn(t *testing.T) {
	r := newRig(t, embedded.Config{Concurrency: 2}, action("a"))
	r.handle = func(request task.Request) (task.Reply, error) {
		if request.Op == task.OpSettle {
			return task.Reply{}, nil
		}
		return task.Reply{}, r.clock.Sleep(t.Context(), time.Second)
	}
	for i := range 4 {
		must(t, r.Start(t.Context(), engine.Ref{Machine: ref.Machine, Name: fmt.Sprint("other-", i)}, input))
	}
	r.expectLog("step:a@0s", "step:a@0s", "settle:@1s", "step:a@1s", "settle:@1s", "step:a@1s", "settle:@2s", "step:a@2s", "settle:@2s", "settle:@3s")
}
