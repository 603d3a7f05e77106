// Package bulk replays many failed runs at a set rate. Its state is in the ledger, and its work
// comes in slices, so it outlives a restart and Lambda's time limit.
package bulk

import (
	"context"
	"crypto/rand"
	"log/slog"
	"time"

	"github.com/reprise/reprise/shared/clock"
	"github.com/reprise/reprise/shared/failure/refusal"
	"github.com/reprise/reprise/shared/ledger"
	"github.com/reprise/reprise/shared/view"
)

// The rates, in replays a second.
const (
	DefaultRate = 10
	MinRate     = 0.01
	MaxRate     = 1000
)

const (
	// idsShown is how many ids an answer lists.
	idsShown = 1000
	// A request counts runs for so long, to answer within API Gateway's 30 seconds. After a start
	// the worker counts the rest.
	countInStart   = 5 * time.Second
	countInPreview = 18 * time.Second
)

// Replayer replays single runs from their failure, if the execution is still the run's last.
type Replayer interface {
	Foresee(ctx context.Context, target ledger.BulkTarget, terms ledger.BulkTerms) (Outlook, error)
	Replay(ctx context.Context, target ledger.BulkTarget, terms ledger.BulkTerms) error
}

// Outlook is what Replay would do now.
type Outlook struct {
	// Refusal is the code of the refusal that it would get, or "".
	Refusal refusal.Code
	// Called and GivenUp are as in replay.Preview.
	Called  []*ledger.Run
	GivenUp bool
}

// Service starts, shows and works through bulk replays.
type Service struct {
	Ledger   *ledger.Ledger
	Clock    clock.Clock
	Replayer Replayer
	// Kick has Work called for the id, elsewhere, and does not wait for it. A lost or doubled
	// kick does no harm.
	Kick func(ctx context.Context, id string) error
	Log  *slog.Logger
}

func (s *Service) draft(terms ledger.BulkTerms) *ledger.Bulk {
	now := s.Clock.Now()
	return &ledger.Bulk{Terms: terms, Status: ledger.Running, StartedAt: now, NextAt: now, Counting: true}
}

// Preview shows which runs Start would replay, and changes nothing.
func (s *Service) Preview(ctx context.Context, terms ledger.BulkTerms) (view.Bulk, error) {
	bulk := s.draft(terms)
	ids, err := s.countFor(ctx, bulk, countInPreview, func(*ledger.BulkList) error { return nil })
	shown := show(bulk, ids)
	shown.Status = view.BulkPreview
	return shown, err
}

// Start stores a bulk replay of the runs that have failed by now, and sets it going.
func (s *Service) Start(ctx context.Context, terms ledger.BulkTerms) (view.Bulk, error) {
	bulk := s.draft(terms)
	bulk.ID = ledger.Derive(rand.Text())
	ids, err := s.countFor(ctx, bulk, countInStart, func(list *ledger.BulkList) error { return s.Ledger.Save(ctx, list) })
	if err != nil {
		return view.Bulk{}, err
	}
	s.endIfDone(bulk)
	if err := s.Ledger.Save(ctx, bulk); err != nil {
		return view.Bulk{}, err
	}
	if bulk.Status.Open() {
		if err := s.Kick(ctx, bulk.ID); err != nil {
			s.Log.WarnContext(ctx, "a bulk replay will begin with the next sweep", "replay", bulk.ID, "error", err)
		}
	}
	return show(bulk, ids), nil
}

// Progress shows a bulk replay.
func (s *Service) Progress(ctx context.Context, id string) (view.Bulk, error) {
	bulk, err := s.Ledger.Bulk(ctx, id)
	if err == nil {
		err = s.catchUp(ctx, bulk)
	}
	if err != nil {
		return view.Bulk{}, err
	}
	// Lists can be short, so they are read many at a time.
	const together = 25
	var ids []string
	for first := 0; first < bulk.Lists && len(ids) < idsShown; first += together {
		var lists []ledger.Record
		for number := first; number < min(first+together, bulk.Lists); number++ {
			lists = append(lists, bulk.List(number))
		}
		if err := s.Ledger.Load(ctx, lists...); err != nil {
			return view.Bulk{}, err
		}
		for _, list := range lists {
			ids = appendIDs(ids, list.(*ledger.BulkList))
		}
	}
	return show(bulk, ids), nil
}

// Summary shows a bulk replay without the ids of its runs.
func (s *Service) Summary(ctx context.Context, bulk *ledger.Bulk) (view.Bulk, error) {
	err := s.catchUp(ctx, bulk)
	return show(bulk, nil), err
}

// Cancel stops a bulk replay. The replays that it has started go on. It waits for the worker's
// turn to end, so that its answer counts them all.
func (s *Service) Cancel(ctx context.Context, id string) (view.Bulk, error) {
	const looks, pause = 50, 100 * time.Millisecond
	var bulk *ledger.Bulk
	err := ledger.Retry(ctx, func() (err error) {
		if bulk, err = s.Ledger.Bulk(ctx, id); err != nil || !bulk.Status.Open() {
			return err
		}
		s.end(bulk, ledger.Cancelled)
		return s.Ledger.Save(ctx, bulk)
	})
	// A worker whose next replay is further off than that is asleep, and looks before it goes on.
	for look := 0; err == nil && look < looks && s.Ledger.Holds(bulk.Lease) && bulk.NextAt.Sub(s.Clock.Now()) < looks*pause; look++ {
		if err = s.Clock.Sleep(ctx, pause); err == nil {
			bulk, err = s.Ledger.Bulk(ctx, id)
		}
	}
	if err != nil {
		return view.Bulk{}, err
	}
	return s.Progress(ctx, id)
}

// Resume kicks each bulk replay that has work due and no worker. The sweep calls it.
func (s *Service) Resume(ctx context.Context) error {
	const pageSize = 100
	for after := ""; ; {
		bulks, err := s.Ledger.OpenBulks(ctx, after, pageSize)
		for _, bulk := range bulks {
			if after = bulk.ID; s.isFree(bulk) {
				if err := s.Kick(ctx, bulk.ID); err != nil {
					return err
				}
			}
		}
		if err != nil || len(bulks) < pageSize {
			return err
		}
	}
}

func (s *Service) endIfDone(bulk *ledger.Bulk) {
	switch {
	case !bulk.Status.Open() || bulk.Counting:
	case bulk.ListsDone == bulk.Lists:
		s.end(bulk, ledger.Succeeded)
	case bulk.FailedAgain >= haltAfter:
		s.end(bulk, ledger.Failed)
	}
}

func (s *Service) end(bulk *ledger.Bulk, status ledger.Status) {
	bulk.Status, bulk.EndedAt, bulk.Terms.Label, bulk.Terms.Text = status, s.Clock.Now(), "", ""
}

func appendIDs(ids []string, list *ledger.BulkList) []string {
	for _, target := range list.Runs[:min(len(list.Runs), idsShown-len(ids))] {
		ids = append(ids, target.Run)
	}
	return ids
}
