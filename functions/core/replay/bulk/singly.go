package bulk

import (
	"context"
	"errors"

	"github.com/reprise/reprise/functions/core/replay"
	"github.com/reprise/reprise/shared/failure/refusal"
	"github.com/reprise/reprise/shared/ledger"
)

// Singly gives the Replayer that puts each run through the guards of a single replay.
func Singly(service *replay.Service) Replayer { return singly{service} }

type singly struct{ service *replay.Service }

func (s singly) Ready(ctx context.Context, target ledger.BulkTarget, terms ledger.BulkTerms) (bool, error) {
	preview, err := s.service.Preview(ctx, target.Run, request(target, terms))
	if refusal.KindOf(err) != 0 || errors.Is(err, ledger.ErrNotFound) {
		return false, nil
	}
	return err == nil && preview.Refusal() == nil, err
}

func (s singly) Replay(ctx context.Context, target ledger.BulkTarget, terms ledger.BulkTerms) error {
	_, err := s.service.Start(ctx, target.Run, request(target, terms))
	return err
}

func request(target ledger.BulkTarget, terms ledger.BulkTerms) replay.Request {
	request := replay.Request{Execution: target.Execution, AllowRepeats: terms.AllowRepeats, By: terms.By}
	if terms.Latest {
		request.Definition = replay.Latest
	}
	return request
}
