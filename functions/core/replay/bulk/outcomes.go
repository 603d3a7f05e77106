package bulk

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/reprise/reprise/shared/ledger"
	"github.com/reprise/reprise/shared/ledger/table"
)

const (
	// haltAfter is how many replays must fail in a row for the bulk replay to halt.
	haltAfter = 20
	// listsWatched is how many lists one look goes through. The others have their turn at the next.
	listsWatched = 4
	// gone is the outcome of a run that was erased, or that its caller's replay did not come to.
	gone ledger.Status = "gone"
)

// note gives a target of the list its outcome, and keeps the bulk replay's counts in line.
func note(bulk *ledger.Bulk, list *ledger.BulkList, target *ledger.BulkTarget, outcome ledger.Status) {
	if bulk.Outcomes == nil {
		bulk.Outcomes = map[ledger.Status]int{}
	}
	if target.Outcome != "" {
		bulk.Outcomes[target.Outcome]--
	}
	bulk.Outcomes[outcome]++
	if target.Outcome = outcome; outcome.Open() && !slices.Contains(bulk.Watched, list.Number) {
		bulk.Watched = append(bulk.Watched, list.Number)
	}
}

// ending is how a replay stands, and when it ended if it has.
type ending struct {
	status ledger.Status
	at     time.Time
}

// watch looks at replays that had not ended, and returns the lists to save with the bulk replay.
// inHand, if set, is a list that the caller holds and saves itself.
func (s *Service) watch(ctx context.Context, bulk *ledger.Bulk, inHand *ledger.BulkList) (changed []ledger.Record, err error) {
	var ended []ending
	for range min(len(bulk.Watched), listsWatched) {
		list := inHand
		if number := bulk.Watched[0]; list == nil || list.Number != number {
			list = bulk.List(number)
			if err := s.Ledger.Load(ctx, list); err != nil {
				return changed, err
			}
		}
		found, err := s.look(ctx, list)
		if err != nil {
			return changed, err
		}
		bulk.Watched = bulk.Watched[1:]
		hasChanged := false
		for _, i := range slices.Sorted(maps.Keys(found)) {
			hasChanged = hasChanged || found[i].status != list.Runs[i].Outcome
			if note(bulk, list, &list.Runs[i], found[i].status); !found[i].at.IsZero() {
				ended = append(ended, found[i])
			}
		}
		if hasChanged && list != inHand {
			changed = append(changed, list)
		}
	}
	slices.SortStableFunc(ended, func(a, b ending) int { return a.at.Compare(b.at) })
	for _, next := range ended {
		if bulk.FailedAgain++; next.status != ledger.Failed {
			bulk.FailedAgain = 0
		}
	}
	return changed, nil
}

// look reads how the list's open replays stand now, by their positions.
func (s *Service) look(ctx context.Context, list *ledger.BulkList) (map[int]ending, error) {
	runs := map[string]*ledger.Run{}
	// Callers are read first: once one has ended, the runs that it replayed show that.
	for _, idOf := range []func(ledger.BulkTarget) string{
		func(t ledger.BulkTarget) string { return t.Replayed().Run }, func(t ledger.BulkTarget) string { return t.Run },
	} {
		var records []ledger.Record
		for _, target := range list.Runs {
			if id := idOf(target); target.Outcome.Open() && runs[id] == nil {
				runs[id] = &ledger.Run{ID: id}
				records = append(records, runs[id])
			}
		}
		if err := s.Ledger.Load(ctx, records...); err != nil {
			return nil, err
		}
	}
	found := map[int]ending{}
	for i, target := range list.Runs {
		if !target.Outcome.Open() {
			continue
		}
		found[i] = replayOf(runs[target.Run], target)
		if caller := replayOf(runs[target.Replayed().Run], target.Replayed()); found[i].status == gone && caller.status.Open() {
			found[i] = caller
		}
	}
	return found, nil
}

func replayOf(run *ledger.Run, target ledger.BulkTarget) ending {
	if len(run.Executions) <= target.Execution {
		return ending{status: gone}
	}
	replay := run.Executions[target.Execution]
	if replay.Status.Open() {
		return ending{status: run.Status()}
	}
	return ending{replay.Status, replay.EndedAt}
}

// catchUp does a worker's watching for a bulk replay that has none any more, since its replays outlast it.
func (s *Service) catchUp(ctx context.Context, bulk *ledger.Bulk) error {
	if bulk.Status.Open() || s.Ledger.Holds(bulk.Lease) {
		return nil
	}
	watched := slices.Clone(bulk.Watched)
	changed, err := s.watch(ctx, bulk, nil)
	if err != nil || len(changed) == 0 && slices.Equal(watched, bulk.Watched) {
		return err
	}
	if err := s.Ledger.Save(ctx, append(changed, bulk)...); !errors.Is(err, table.ErrConflict) { // Another reader has noted the same.
		return err
	}
	return nil
}
