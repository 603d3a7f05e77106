package runs

import (
	"context"
	"slices"

	"github.com/reprise/reprise/functions/core/progress"
	"github.com/reprise/reprise/shared/ledger"
)

// Deadlocked reports whether a queued run's turn can never come, since every holder of a place in
// its line waits for it, through calls. Calls form no cycle within one release, but those of runs
// from before a deploy and from after it can.
func (s *Service) Deadlocked(ctx context.Context, queued *ledger.Run) (bool, error) {
	return s.isStuck(ctx, queued, nil)
}

// isStuck follows what the run waits for. lines holds those on the way to it.
func (s *Service) isStuck(ctx context.Context, run *ledger.Run, lines []string) (bool, error) {
	switch status := run.Status(); {
	case status == ledger.Queued:
		return s.lineIsStuck(ctx, run.Last().Line, lines)
	case !status.Open():
		return false, nil
	}
	view, err := progress.Open(ctx, s.Ledger, run)
	if err != nil {
		return false, err
	}
	for _, place := range view.Beneath(view.Plan.Steps, nil) {
		if record := place.Record(); record.Call != nil && record.Status.Open() {
			child, err := s.Ledger.Run(ctx, record.Call.Run)
			if err != nil {
				return false, err
			}
			if stuck, err := s.isStuck(ctx, child, lines); stuck || err != nil {
				return stuck, err
			}
		}
	}
	return false, view.Err()
}

func (s *Service) lineIsStuck(ctx context.Context, line string, lines []string) (bool, error) {
	if slices.Contains(lines, line) {
		return line == lines[0], nil // A cycle further on is found by one of its own calls.
	}
	turns := &ledger.Turns{Line: line}
	if err := s.Ledger.Load(ctx, turns); err != nil {
		return false, err
	}
	first, err := s.Ledger.FirstTicket(ctx, line)
	if err != nil || first == nil || first.Limit == 0 || len(turns.Holders) < first.Limit {
		return false, err
	}
	for _, holder := range turns.Holders {
		run := &ledger.Run{ID: holder.Run}
		if err := s.Ledger.Load(ctx, run); err != nil || !holder.Is(run) {
			return false, err
		}
		if stuck, err := s.isStuck(ctx, run, append(slices.Clip(lines), line)); !stuck || err != nil {
			return false, err
		}
	}
	return true, nil
}
