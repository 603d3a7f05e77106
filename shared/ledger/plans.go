package ledger

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"time"

	"github.com/reprise/reprise/shared/ledger/table"
	"github.com/reprise/reprise/shared/workflow"
)

var planVersion = regexp.MustCompile(`^[0-9a-f]{16}$`)

// Plan reads a plan that a run has named. The version may be anything that a user typed.
func (l *Ledger) Plan(ctx context.Context, version string) (*workflow.Plan, error) {
	if planVersion.MatchString(version) {
		plan, err := decodeValue(ctx, l, "plan", Value{Blob: "plans/" + version}, workflow.Decode)
		if err == nil {
			return l.withServices(ctx, plan)
		} else if !errors.Is(err, table.ErrNoBlob) {
			return nil, err
		}
	}
	return nil, fmt.Errorf("version %q of a workflow: %w", version, ErrNotFound)
}

func (l *Ledger) withServices(ctx context.Context, plan *workflow.Plan) (*workflow.Plan, error) {
	if l.Catalog == nil || !plan.UsesServices() {
		return plan, nil
	}
	release, err := l.Catalog(ctx)
	if err != nil {
		return nil, err
	}
	return release.WithServices(plan)
}

// machineUse holds the span of time in which the runs that name a machine started. Until is set an hour
// ahead, so that the record is written about once an hour and not once a run.
type machineUse struct {
	Stored
	Machine  string    `json:"machine"`
	Workflow string    `json:"workflow"`
	From     time.Time `json:"from"`
	Until    time.Time `json:"until"`
}

const useAhead = time.Hour

func (u *machineUse) key() table.Key {
	return table.Key{Partition: "machines/" + Derive(u.Machine), Sort: "use"}
}

func (u *machineUse) covers(at time.Time) bool {
	return u.Exists() && !at.Before(u.From) && at.Before(u.Until)
}

// Register must go before an execution that names the plan and its machine is saved. It stores
// the plan, and keeps the machine for as long as the run, which started at the given time, is kept.
func (l *Ledger) Register(ctx context.Context, deployed workflow.Deployed, runStart time.Time) error {
	plan := deployed.Plan
	key := [2]string{plan.Version(), deployed.Machine}
	known, seen := l.registered.Load(key)
	if seen && known.(*machineUse).covers(runStart) {
		return nil
	}
	if !seen {
		if err := l.store.PutBlob(ctx, "plans/"+plan.Version(), plan.Encoded()); err != nil {
			return err
		}
		l.cache.add("plan plans/"+plan.Version(), plan, len(plan.Encoded()))
	}
	return Retry(ctx, func() error {
		use := &machineUse{Machine: deployed.Machine, Workflow: plan.Name, From: runStart}
		if err := l.Load(ctx, use); err != nil {
			return err
		}
		if !use.covers(runStart) {
			if runStart.Before(use.From) {
				use.From = runStart
			}
			use.Until = l.clock.Now().Add(useAhead)
			if err := l.Save(ctx, use); err != nil {
				return err
			}
		}
		l.registered.Store(key, use)
		return nil
	})
}

// MachineInUse reports whether a kept run may name the machine. It errs toward yes.
func (l *Ledger) MachineInUse(ctx context.Context, machine string) (bool, error) {
	use := &machineUse{Machine: machine}
	if err := l.Load(ctx, use); err != nil || !use.Exists() {
		return false, err
	}
	if l.clock.Now().Before(use.Until.Add(useAhead)) {
		return true, nil
	}
	runs, _, err := l.Runs(ctx, RunFilter{Workflow: use.Workflow, Since: use.From, Until: use.Until}, "", 1)
	return len(runs) > 0, err
}
