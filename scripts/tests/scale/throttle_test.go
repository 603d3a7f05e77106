package scale

import (
	"context"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/reprise/reprise/scripts/internal/sandbox"
	"github.com/reprise/reprise/shared/action"
	"github.com/reprise/reprise/shared/ledger"
	"github.com/reprise/reprise/shared/task"
)

// A new account may run only ten functions at once.
func TestThrottlingOnlyDelaysARun(t *testing.T) {
	const items = 120
	for name, starved := range map[string]time.Duration{"ten at once": 0, "and none for hours, so that histories fill": 20 * time.Hour} {
		t.Run(name, func(t *testing.T) {
			var r *rig
			running, sent := 0, 0
			quota := func(_ context.Context, request task.Request, handle func() (task.Reply, error)) (task.Reply, error) {
				if running == 10 || request.Op == task.OpLane && r.Clock.Now().Before(sandbox.Dawn.Add(starved)) {
					return task.Reply{}, &task.Signal{Name: task.Throttled}
				}
				running++
				defer func() { running-- }()
				return handle()
			}
			slow := func(ctx context.Context, _ action.Request) (any, *action.Failure) {
				sent++
				must(t, r.Clock.Sleep(context.WithoutCancel(ctx), 4*time.Minute))
				return "done", nil
			}
			r = newRig(t, sandbox.Config{Around: quota}, slow, map[string]string{"main": `
steps:
  - id: each
    foreach:
      items: ${{ input }}
      concurrency: 40
      steps: [{id: send, timeout: 5m, http: {method: POST, url: "https://shop.example"}}]
output: ${{ steps.each.output.succeeded }}`})
			run := r.run("["+strings.Repeat("0,", items-1)+"0]", ledger.Succeeded)
			r.wantOutput(run, strconv.Itoa(items))
			if segment := run.Last().Segment; sent != items || starved > 0 && segment < 4 {
				t.Errorf("sent %d requests for %d items, and ended in segment %d", sent, items, segment)
			}
		})
	}
}
