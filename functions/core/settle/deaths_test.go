package settle_test

import (
	"context"
	"strings"
	"testing"
	"time"

	ct "github.com/reprise/reprise/functions/core/coretest"
	"github.com/reprise/reprise/functions/core/replay"
	"github.com/reprise/reprise/shared/engine"
	"github.com/reprise/reprise/shared/task"
)

func TestProgressResetsTheCountOfDeaths(t *testing.T) {
	r := ct.New(t, ct.Get("a"), ct.Get("b"), ct.Get("c"))
	id := r.Start("")
	r.Engine.State = engine.Failed
	for _, step := range []string{"a", "b"} {
		r.Task(id, step)
		for range 3 {
			sweepAfter(r, time.Minute)
		}
		ct.Equal(t, "three deaths after "+step, r.Ending(id), "running")
	}
	sweepAfter(r, time.Minute)
	ct.Equal(t, "a fourth at the same point", r.Ending(id), "failed at c: crash")
}

// deleted is an engine that has lost its machines.
type deleted struct{ *ct.Engine }

func (deleted) Start(context.Context, engine.Ref, task.Input) error { return engine.ErrNoMachine }

func TestAReplayWhoseMachineWasDeletedFails(t *testing.T) {
	r := ct.New(t, ct.Get("a"))
	r.Service.Script = ct.Script{"a": {ct.Refused}}
	id := r.Play("")
	r.Engine.State, r.Runs.Engine = engine.Missing, deleted{r.Engine}
	_, err := r.Replay.Start(t.Context(), id, replay.Request{})
	r.Must(err)
	sweepAfter(r, time.Minute)
	ct.Equal(t, "the replay", r.Ending(id), "failed at a: crash")
	ct.Equal(t, "says what to do", strings.Contains(r.Run(id).Last().Error.Message, "latest definition"), true)
}
