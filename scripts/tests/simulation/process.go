package simulation

import (
	"context"
	"errors"
	"runtime/debug"
	"time"

	"github.com/reprise/reprise/functions/core/system"
	"github.com/reprise/reprise/shared/ledger"
	"github.com/reprise/reprise/shared/ledger/table"
	"github.com/reprise/reprise/shared/task"
)

var errDead = errors.New("the process has died")

// process is one call into the product: a Task, an event, a sweep or a person's request. One that
// has died runs on, but can reach nothing, and nobody hears its answer.
type process struct {
	*world
	number int
	boot   int
	killed bool
	// began orders the process's start among the ledger's writes.
	began int
	// task is set for a Task.
	task *task.Request

	// hurt is set once a fault has cost it its life or a call to the store, and wrote once a write has landed.
	hurt, wrote bool
	// heldUp is set once it has stood still for far longer than a call takes.
	heldUp bool
	// claim is the record on which it last put an attempt. claimedLate is set if a stop came first.
	claim       *ledger.Step
	claimedLate bool
	// runAsRead is what a store without CheckAfterClaim goes on answering.
	runAsRead *table.Row
	// promise is the preview of the replay that it is asking for.
	promise *promise
}

type processKey struct{}

func processOf(ctx context.Context) *process { return ctx.Value(processKey{}).(*process) }

// work is what a process does.
type work func(ctx context.Context, core *system.System) error

// spawn does the work as a new process, and returns once it has ended.
func (w *world) spawn(request *task.Request, do work) (err error) {
	if w.core == nil {
		return errDead
	}
	w.spawned++
	w.alive++
	p := &process{world: w, number: w.spawned, boot: w.boots, began: w.writes, task: request}
	defer func() {
		w.alive--
		if value := recover(); value != nil {
			w.violate(NoPanic, "%v\n%s", value, debug.Stack())
			p.killed = true
		}
		if p.dead() {
			err, p.hurt = errDead, true
		}
	}()
	return do(context.WithValue(context.Background(), processKey{}, p), w.core)
}

func (p *process) dead() bool { return p.killed || p.boot != p.boots }

func (w *world) sleep(d time.Duration) {
	_ = w.clock.Sleep(context.Background(), d) // It fails only at shutdown, when every process is dead.
}

// travel is the way to or from the store or the engine, on which anything may happen.
func (p *process) travel() error {
	if p.dead() {
		return errDead
	}
	p.calls++
	began, inRun := p.clock.Now(), p.task != nil && p.task.Keeper == nil
	switch {
	case p.strikes(stall):
		p.sleep(p.between(20*time.Second, 3*time.Minute))
	case inRun && p.strikes(longStall):
		p.runs[p.task.Run.ID].crashes++
		p.sleep(16 * time.Minute)
	case inRun && p.strikes(meddling):
		p.meddle(p.task.Run.ID)
		p.sleep(p.between(time.Millisecond, time.Second))
	default:
		p.sleep(time.Duration(1+p.IntN(8)) * time.Millisecond)
	}
	p.heldUp = p.heldUp || p.clock.Now().Sub(began) > 100*time.Millisecond
	return p.survive()
}

// survive is a moment at which the process may die.
func (p *process) survive() error {
	switch {
	case p.dead():
	case p.strikes(lambdaDies):
		p.killed = true
	case p.strikes(laptopRestarts):
		p.restart()
	default:
		return nil
	}
	return errDead
}
