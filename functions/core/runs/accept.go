package runs

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"slices"
	"time"

	"github.com/reprise/reprise/functions/core/variables"
	"github.com/reprise/reprise/shared/ledger"
	"github.com/reprise/reprise/shared/ledger/table"
	"github.com/reprise/reprise/shared/workflow"
)

// Accept adds an execution to the run and saves it, with any other records given. It starts the
// execution unless that must queue or is skipped. table.ErrConflict is about the run or those records.
func (s *Service) Accept(ctx context.Context, run *ledger.Run, deployed workflow.Deployed, execution ledger.Execution, with ...ledger.Record) error {
	execution.Number, execution.Version, execution.Machine = len(run.Executions)+1, deployed.Plan.Version(), deployed.Machine
	execution.StartedAt, execution.Traced = s.Clock.Now(), s.Traced
	run.Executions, run.Output = append(run.Executions, execution), ledger.Value{}
	line, err := s.lineFor(ctx, run, deployed.Plan)
	if fault := variables.Fault(err, ""); fault != nil {
		run.Last().Unfit = cmp.Or(execution.Unfit, fault)
	} else if err != nil {
		return err
	}
	own := append(slices.Clip(with), run)
	if execution.Number == 1 {
		if err := s.label(ctx, run, deployed.Plan); err != nil {
			return err
		}
		own = append(own, run.LabelRecords()...)
	}
	for conflicts := 0; ; conflicts++ {
		shared, overdue, err := s.takeTurn(ctx, run, deployed.Plan, line)
		if err == nil {
			err = s.Ledger.Save(ctx, slices.Concat(own, shared)...)
		}
		if errors.Is(err, table.ErrConflict) && len(shared) > 0 && ctx.Err() == nil {
			if current, unread := s.Ledger.Current(ctx, own...); unread != nil {
				return unread
			} else if current && s.Clock.Sleep(ctx, stepBack(run, conflicts)) == nil {
				continue
			}
		}
		if err != nil {
			return err
		}
		if run.Status() == ledger.Running {
			s.LaunchOrLeave(ctx, run)
		} else if overdue {
			s.advanceOrLeave(ctx, line.name, 1)
		}
		return nil
	}
}

// stepBack spreads out the starts that race for one line. If all tried again at once, each would
// cost as many writes as there are racers. It takes its chance from the id, so that a virtual clock repeats it.
func stepBack(run *ledger.Run, conflicts int) time.Duration {
	const longest = 64 * time.Millisecond
	within := min(time.Millisecond<<min(conflicts, 10), longest)
	return time.Duration(crc32.ChecksumIEEE(fmt.Append(nil, run.ID, conflicts))) % within
}

// takeTurn gives the run's new execution its status, and returns what to write with it. overdue
// is set if it is queued behind others although a place is free.
func (s *Service) takeTurn(ctx context.Context, run *ledger.Run, plan *workflow.Plan, line line) (writes []ledger.Record, overdue bool, err error) {
	execution, now := run.Last(), s.Clock.Now()
	execution.Line, execution.Ticket = "", 0
	if execution.Unfit != nil {
		begin(run, plan, now)
		return nil, false, nil
	}
	turns, pause := &ledger.Turns{Line: line.name, Workflow: plan.Name}, &ledger.Pause{Workflow: plan.Name}
	if err := s.Ledger.Load(ctx, turns, pause); err != nil {
		return nil, false, err
	}
	if pause.Exists() && line.Key != nil {
		// Runs from before there was a key wait in the workflow's own line. This one goes behind them.
		keyless := &ledger.Turns{Line: ledger.Derive(plan.Name)}
		if err := s.Ledger.Load(ctx, keyless); err != nil {
			return nil, false, err
		} else if keyless.Queued > 0 {
			turns = keyless
		}
	}
	free, err := s.hasPlace(ctx, turns, line.Limit)
	switch {
	case err != nil:
		return nil, false, err
	case !pause.Exists() && free && turns.Queued == 0:
		if begin(run, plan, now); line.Limit == 0 {
			return nil, false, nil
		}
		execution.Line, turns.Holders = line.name, append(turns.Holders, ledger.Holder{Run: run.ID, Execution: execution.Number})
		return []ledger.Record{turns}, false, nil
	case !pause.Exists() && line.Skip && execution.Number == 1 && run.Trigger.Kind.MayBeSkipped():
		execution.Status, execution.EndedAt, execution.Deadline, run.Due = ledger.Skipped, now, time.Time{}, now
		return nil, false, nil
	}
	execution.Status, execution.Deadline, run.Due = ledger.Queued, time.Time{}, now.Add(queuedLook)
	if writes = []ledger.Record{turns, join(turns, run, line.Limit)}; pause.Exists() {
		writes = append(writes, ledger.Unchanged(pause)) // Or a resume could miss the ticket.
	}
	return writes, free && !pause.Exists(), nil
}

// join puts the run's last execution at the back of a line.
func join(turns *ledger.Turns, run *ledger.Run, limit int) *ledger.Ticket {
	execution := run.Last()
	turns.Queued, turns.Issued = turns.Queued+1, turns.Issued+1
	execution.Line, execution.Ticket = turns.Line, turns.Issued
	return &ledger.Ticket{Line: turns.Line, Number: turns.Issued, Holder: ledger.Holder{Run: run.ID, Execution: execution.Number}, Limit: limit}
}

// begin sets the run's last execution going. Its timeout counts from now.
func begin(run *ledger.Run, plan *workflow.Plan, now time.Time) {
	execution := run.Last()
	if execution.Status = ledger.Running; plan.Timeout > 0 {
		execution.Deadline = now.Add(plan.Timeout)
	}
	run.LookAgain(now.Add(Grace))
}
