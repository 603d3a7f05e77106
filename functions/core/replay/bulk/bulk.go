// Package bulk replays many failed runs at a set rate. Its state is in the ledger, and its work
// comes in slices, so it outlives a restart and Lambda's time limit.
package bulk

import (
	"context"
	"crypto/rand"
	"log/slog"
	"time"

	"github.com/reprise/reprise/shared/clock"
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
	// Ready reports whether Replay would start an execution now.
	Ready(ctx context.Context, target ledger.BulkTarget, terms ledger.BulkTerms) (bool, error)
	Replay(ctx context.Context, target ledger.BulkTarget, terms ledger.BulkTerms) error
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

// Cancel stops a bulk replay within about a second. The replays that it has started go on.
func (s *Service) Cancel(ctx context.Context, id string) (view.Bulk, error) {
	err := ledger.Retry(ctx, func() error {
		bulk, err := s.Ledger.Bulk(ctx, id)
		if err != nil || !bulk.Status.Open() {
			return err
		}
		bulk.Status, bulk.EndedAt = ledger.Cancelled, s.Clock.Now()
		return s.Ledger.Save(ctx, bulk)
	})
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
	if bulk.Status.Open() && !bulk.Counting && bulk.ListsDone == bulk.Lists {
		bulk.Status, bulk.EndedAt = ledger.Succeeded, s.Clock.Now()
	}
}

func appendIDs(ids []string, list *ledger.BulkList) []string {
	for _, target := range list.Runs[:min(len(list.Runs), idsShown-len(ids))] {
		ids = append(ids, target.Run)
	}
	return ids
}

func show(bulk *ledger.Bulk, ids []string) view.Bulk {
	shown := view.Bulk{
		ID: view.Text(bulk.ID), Total: bulk.Total, Runs: append([]string{}, ids...), Status: string(bulk.Status),
		Counting: bulk.Counting && bulk.Status.Open(), Replayed: bulk.Replayed, Skipped: bulk.Skipped, PerSecond: bulk.Terms.PerSecond,
		By: view.Text(bulk.Terms.By), StartedAt: view.At(bulk.StartedAt), EndedAt: view.At(bulk.EndedAt),
	}
	if bulk.Status == ledger.Succeeded {
		shown.Status = view.BulkDone
	}
	return shown
}
