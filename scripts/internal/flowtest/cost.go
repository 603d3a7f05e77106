package flowtest

import (
	"cmp"
	"context"
	"math"

	"github.com/reprise/reprise/scripts/cli/terminal"
	"github.com/reprise/reprise/scripts/internal/cost"
	"github.com/reprise/reprise/scripts/internal/sandbox"
	"github.com/reprise/reprise/shared/engine"
	"github.com/reprise/reprise/shared/ledger"
	"github.com/reprise/reprise/shared/ledger/inmemory"
	"github.com/reprise/reprise/shared/task"
	"github.com/reprise/reprise/statemachines/interpreter"
)

// meter has the sandbox count what its run would use on AWS.
func (y *play) meter(config *sandbox.Config) {
	billed, around := cost.Billed(context.Background()), config.Around
	y.usage = &cost.Meter{Store: inmemory.New()}
	config.Store, config.Engine.Context = y.usage, billed
	config.Engine.OnCounts = func(_ engine.Ref, counts interpreter.Counts) {
		y.usage.Count(billed, func(u *cost.Usage) { u.AddMachine(counts) })
	}
	config.Around = func(ctx context.Context, request task.Request, handle func() (task.Reply, error)) (task.Reply, error) {
		y.usage.Count(ctx, func(u *cost.Usage) { u.Invocations++ })
		// The virtual clock moves only while the handler waits.
		began := y.box.Clock.Now()
		defer y.usage.Count(ctx, func(u *cost.Usage) { u.Waited += y.box.Clock.Now().Sub(began) })
		return around(context.Background(), request, handle)
	}
}

// request gives the context of a start or a replay.
func (y *play) request(ctx context.Context) context.Context {
	if y.usage != nil {
		ctx = cost.Billed(ctx)
		y.usage.Count(ctx, func(u *cost.Usage) { u.Requests++ })
	}
	return ctx
}

// bill deletes the test's runs, as the sweep would in the end, and gives what they have used.
func (y *play) bill(ctx context.Context) (*cost.Usage, error) {
	runs, _, err := y.box.Ledger.Runs(ctx, ledger.RunFilter{}, "", math.MaxInt32)
	attempts := 0
	for _, run := range runs {
		for step, unread := range y.box.Ledger.EachStep(ctx, run.ID) {
			if unread != nil {
				return nil, unread
			}
			attempts += len(step.Attempts)
		}
		err = cmp.Or(err, y.box.Ledger.DeleteRun(cost.Billed(ctx), run))
	}
	usage := y.usage.Usage()
	usage.Attempts = attempts
	for _, counts := range y.box.Engine.OpenCounts() {
		usage.AddMachine(counts)
	}
	return new(usage.Priced()), err
}

func costLine(u *cost.Usage) terminal.Line {
	return terminal.Dim.Linef("        %s, %s, %d read and %d write units: $%.2f for a million runs",
		counted(u.States, "state"), counted(u.Invocations, "invocation"), u.ReadUnits, u.WriteUnits, u.USDPerMillion)
}
