// Package replay previews a replay, guards it, and starts it as a further execution of its run.
package replay

import (
	"context"
	"errors"

	"github.com/reprise/reprise/functions/core/runs"
	"github.com/reprise/reprise/functions/core/settle"
	"github.com/reprise/reprise/shared/clock"
	"github.com/reprise/reprise/shared/jsonvalue"
	"github.com/reprise/reprise/shared/ledger"
	"github.com/reprise/reprise/shared/ledger/table"
	"github.com/reprise/reprise/shared/value"
)

// The conflicts that callers tell apart. Each is wrapped by a *refusal.Error.
var (
	ErrNotEnded      = errors.New("has not ended")
	ErrInFlight      = errors.New("still has an attempt in flight")
	ErrReplayedSince = errors.New("has been replayed since")
	ErrDismissed     = errors.New("has been dismissed")
	ErrNothingToRun  = errors.New("has nothing left to run")
)

// Service replays runs.
type Service struct {
	Ledger *ledger.Ledger
	Runs   *runs.Service
	Settle *settle.Service
	Clock  clock.Clock
}

// Preview says what a replay would do, and changes nothing. It refuses only what leaves no
// preview to give; Preview.Refusal tells whether the replay itself would be refused.
func (s *Service) Preview(ctx context.Context, id string, request Request) (*Preview, error) {
	run, err := s.Ledger.Run(ctx, id)
	if err != nil {
		return nil, err
	}
	draft, err := s.draft(ctx, run, request)
	if err != nil {
		return nil, err
	}
	return draft.preview, s.warnOfCallers(ctx, run, draft.preview)
}

// Start begins the replay and returns the run. It is one conditional write, with any other
// records given, so of replays asked at the same time one starts.
func (s *Service) Start(ctx context.Context, id string, request Request, with ...ledger.Record) (*ledger.Run, error) {
	for {
		run, report, err := s.Settle.Settled(ctx, id)
		if err != nil {
			return nil, err
		}
		if request.Execution == 0 {
			request.Execution = run.Last().Number
		}
		draft, err := s.draft(ctx, run, request)
		if err != nil {
			return nil, err
		}
		draft.preview.inFlight = report.Busy()
		if err := draft.preview.Refusal(); err != nil {
			return nil, err
		}
		err = s.begin(ctx, run, draft, request, with)
		if err == nil {
			return run, nil
		}
		if !errors.Is(err, table.ErrConflict) || len(with) > 0 {
			return nil, err
		}
	}
}

func (s *Service) begin(ctx context.Context, run *ledger.Run, draft *draft, request Request, with []ledger.Record) error {
	if len(draft.amendments) > 0 {
		text, err := jsonvalue.Marshal(draft.amendments)
		if err == nil {
			draft.terms.Amendments, err = s.Ledger.KeepForRun(ctx, run.ID, value.Encoded{JSON: text})
		}
		if err != nil {
			return err
		}
	}
	if draft.terms.NewInput {
		input, err := s.Ledger.KeepForRun(ctx, run.ID, draft.input)
		if err != nil {
			return err
		}
		run.Input = input
	}
	if draft.terms.Latest {
		if err := s.Ledger.Register(ctx, draft.deployed, run.StartedAt()); err != nil {
			return err
		}
	}
	return s.Runs.Accept(ctx, run, draft.deployed, ledger.Execution{By: request.By, Terms: draft.terms}, with...)
}
