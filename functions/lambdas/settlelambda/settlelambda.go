// Package settlelambda wires the settle function: the last Task of every machine, status events,
// and the regular jobs.
package settlelambda

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"time"

	states "github.com/aws/aws-sdk-go-v2/service/sfn"

	"github.com/reprise/reprise/functions/lambdas"
	"github.com/reprise/reprise/functions/lambdas/awsenv"
	"github.com/reprise/reprise/functions/lambdas/control"
	"github.com/reprise/reprise/shared/engine/sfn"
	"github.com/reprise/reprise/shared/task"
)

const (
	// sweepTime ends one sweep before the next begins.
	sweepTime = 55 * time.Second
	// prunedAtOnce keeps a job within Step Functions' low rate for listing versions.
	prunedAtOnce = 20
)

// Event is a Task's payload, an event of EventBridge, or a job.
type Event struct {
	task.Request
	DetailType string `json:"detail-type"`
	Detail     struct {
		// Name is the machine execution's.
		Name string `json:"name"`
	} `json:"detail"`
	Job awsenv.Job `json:"job"`
}

// function holds what an Event can lead to.
type function struct {
	host      lambdas.Host
	settle    lambdas.Task
	reconcile func(ctx context.Context, execution string) error
	// sweeps are done in order, each whatever became of the one before.
	sweeps []func(context.Context) error
	pruner sfn.Pruner
}

// Wire returns the function's handler.
func Wire(host lambdas.Host) lambdas.Handler[Event, task.Reply] {
	core := control.New(host)
	needed := func(ctx context.Context, version string) (bool, error) {
		release, err := core.Catalog(ctx)
		if err != nil {
			return false, err
		}
		for _, current := range release.Workflows {
			if current.Machine == version {
				return true, nil
			}
		}
		return core.Ledger.MachineInUse(ctx, version)
	}
	return function{
		host: host, settle: lambdas.Tasks(core.Settle.Handle), reconcile: core.Settle.Reconcile,
		sweeps: []func(context.Context) error{core.Bulk(host).Resume, core.Settle.Sweep},
		pruner: sfn.Pruner{Client: states.NewFromConfig(host.AWS), Marker: host.Settings.Deployment, Needed: needed},
	}.handle
}

func (f function) handle(ctx context.Context, event Event) (task.Reply, error) {
	switch {
	case event.Op == task.OpSettle:
		return f.settle(ctx, event.Request)
	case event.DetailType == awsenv.StatusChange:
		return task.Reply{}, f.reconcile(ctx, event.Detail.Name)
	case event.Job == awsenv.Sweep:
		return task.Reply{}, f.sweep(ctx)
	case event.Job == awsenv.Prune:
		return task.Reply{}, f.prune(ctx)
	}
	return task.Reply{}, fmt.Errorf("the event is no settle Task, status change or job: op %q, detail-type %q, job %q", event.Op, event.DetailType, event.Job)
}

func (f function) sweep(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, sweepTime)
	defer cancel()
	var err error
	for _, sweep := range f.sweeps {
		err = errors.Join(err, sweep(ctx))
	}
	switch {
	case err == nil:
		f.host.Count(awsenv.Sweeps, "")
	case ctx.Err() != nil:
		// Lambda would retry a failure, alongside the next sweep. The alarm on Sweeps tells of a lasting backlog.
		f.host.Log.WarnContext(ctx, "the sweep ran out of time, and the next one goes on", "error", err)
		return nil
	}
	return err
}

// prune picks machines at random, which reaches all of them with no position to remember.
func (f function) prune(ctx context.Context) error {
	machines, err := f.pruner.Machines(ctx)
	rand.Shuffle(len(machines), func(i, j int) { machines[i], machines[j] = machines[j], machines[i] })
	for _, machine := range machines[:min(len(machines), prunedAtOnce)] {
		deleted, failure := f.pruner.Prune(ctx, machine, f.host.Clock.Now())
		for _, version := range deleted {
			f.host.Log.InfoContext(ctx, "deleted a machine version that no kept run names", "version", version)
		}
		err = errors.Join(err, failure)
	}
	return err
}
