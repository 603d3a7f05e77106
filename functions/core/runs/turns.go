package runs

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/reprise/reprise/functions/core/variables"
	"github.com/reprise/reprise/shared/ledger"
)

const (
	// queuedLook keeps the sweep off queued runs. It looks at their lines instead.
	queuedLook = 365 * 24 * time.Hour
	linesPage  = 100
)

// hasPlace reports whether fewer than limit executions hold a place; 0 is no limit. If it seems
// not, it strikes those that have ended from the record, which the caller saves.
func (s *Service) hasPlace(ctx context.Context, turns *ledger.Turns, limit int) (bool, error) {
	if limit == 0 || len(turns.Holders) < limit {
		return true, nil
	}
	records := make([]ledger.Record, len(turns.Holders))
	for i, holder := range turns.Holders {
		records[i] = &ledger.Run{ID: holder.Run}
	}
	if err := s.Ledger.Load(ctx, records...); err != nil {
		return false, err
	}
	var still []ledger.Holder
	for i, holder := range turns.Holders {
		if holder.Is(records[i].(*ledger.Run)) {
			still = append(still, holder)
		}
	}
	turns.Holders = still
	return len(still) < limit, nil
}

// Release gives up the place or the ticket of an execution that has ended, and starts the next in line.
func (s *Service) Release(ctx context.Context, run *ledger.Run) error {
	execution := run.Last()
	if execution.Line == "" {
		return nil
	}
	own := ledger.Holder{Run: run.ID, Execution: execution.Number}
	err := ledger.Retry(ctx, func() error {
		turns, ticket := &ledger.Turns{Line: execution.Line}, &ledger.Ticket{Line: execution.Line, Number: execution.Ticket}
		if err := s.Ledger.Load(ctx, turns, ticket); err != nil {
			return err
		}
		if ticket.Holder == own {
			turns.Queued--
			return s.Ledger.Save(ctx, orRemoved(turns), ledger.Removed(ticket))
		}
		// With others queued, the write that starts the next one strikes the holder too.
		if !slices.Contains(turns.Holders, own) || turns.Queued > 0 {
			return nil
		}
		turns.Holders = slices.DeleteFunc(turns.Holders, func(holder ledger.Holder) bool { return holder == own })
		return s.Ledger.Save(ctx, orRemoved(turns))
	})
	if err != nil {
		return err
	}
	return s.advance(ctx, execution.Line, linesPage)
}

// orRemoved deletes a line that nobody is in, since there is one for each key.
func orRemoved(turns *ledger.Turns) ledger.Record {
	if turns.Queued == 0 && len(turns.Holders) == 0 {
		return ledger.Removed(turns)
	}
	return turns
}

// advance starts up to the given number of a line's queued runs, oldest first, while it has places.
func (s *Service) advance(ctx context.Context, line string, most int) (err error) {
	for moved := true; moved && most > 0 && err == nil; most-- {
		err = ledger.Retry(ctx, func() (err error) {
			moved, err = s.startNext(ctx, line)
			return err
		})
	}
	return err
}

func (s *Service) advanceOrLeave(ctx context.Context, line string, most int) {
	if err := s.advance(ctx, line, most); err != nil {
		s.Log.WarnContext(ctx, "the sweep will start the queued runs", "error", err)
	}
}

func (s *Service) startNext(ctx context.Context, line string) (moved bool, err error) {
	turns := &ledger.Turns{Line: line}
	if err := s.Ledger.Load(ctx, turns); err != nil || turns.Queued == 0 {
		return false, err
	}
	ticket, err := s.Ledger.FirstTicket(ctx, line)
	if err != nil || ticket == nil {
		return false, err
	}
	run, pause := &ledger.Run{ID: ticket.Run}, &ledger.Pause{Workflow: turns.Workflow}
	if err := s.Ledger.Load(ctx, run, pause); err != nil || pause.Exists() {
		return false, err
	}
	turns.Queued--
	if !ticket.Is(run) || run.Status() != ledger.Queued {
		return true, s.Ledger.Save(ctx, orRemoved(turns), ledger.Removed(ticket))
	}
	plan, err := s.Ledger.Plan(ctx, run.Last().Version)
	if err != nil {
		return false, err
	}
	limit := ticket.Limit
	switch current, err := s.lineFor(ctx, run, plan); {
	case variables.Fault(err, "") != nil: // It stays by the rule that it was accepted under.
	case err != nil:
		return false, err
	case current.name != line:
		return true, s.changeLine(ctx, run, current, orRemoved(turns), ledger.Removed(ticket))
	default:
		limit = current.Limit
	}
	if free, err := s.hasPlace(ctx, turns, limit); err != nil || !free {
		if err == nil && limit != ticket.Limit { // Deadlocked goes by the ticket.
			ticket.Limit = limit
			err = s.Ledger.Save(ctx, ticket)
		}
		return false, err
	}
	if begin(run, plan, s.Clock.Now()); limit > 0 {
		turns.Holders = append(turns.Holders, ticket.Holder)
	} else {
		run.Last().Line = ""
	}
	if err := s.Ledger.Save(ctx, run, orRemoved(turns), ledger.Removed(ticket)); err != nil {
		return false, err
	}
	s.LaunchOrLeave(ctx, run)
	return true, nil
}

// changeLine moves a queued run to the line that a deploy has given it, in one write with the records of its leaving.
func (s *Service) changeLine(ctx context.Context, run *ledger.Run, to line, leaving ...ledger.Record) error {
	turns := &ledger.Turns{Line: to.name, Workflow: run.Workflow}
	if err := s.Ledger.Load(ctx, turns); err != nil {
		return err
	}
	if err := s.Ledger.Save(ctx, append(leaving, run, turns, join(turns, run, to.Limit))...); err != nil {
		return err
	}
	s.advanceOrLeave(ctx, to.name, 1)
	return nil
}

// SweepLines starts the queued runs that have a place, of one workflow or of all for "".
func (s *Service) SweepLines(ctx context.Context, workflow string) error {
	for after := ""; ; {
		lines, err := s.Ledger.QueuedLines(ctx, workflow, after, linesPage)
		for _, turns := range lines {
			after, err = turns.Line, cmp.Or(err, s.advance(ctx, turns.Line, turns.Queued))
		}
		if err != nil || len(lines) < linesPage {
			return err
		}
	}
}
