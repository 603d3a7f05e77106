package bulk

import (
	"cmp"
	"context"
	"errors"
	"net/http"

	"github.com/reprise/reprise/functions/core/replay"
	"github.com/reprise/reprise/shared/failure/refusal"
	"github.com/reprise/reprise/shared/ledger"
)

// Singly gives the Replayer that puts each run through the guards of a single replay.
func Singly(service *replay.Service) Replayer { return singly{service} }

type singly struct{ service *replay.Service }

func (s singly) Foresee(ctx context.Context, target ledger.BulkTarget, terms ledger.BulkTerms) (outlook Outlook, err error) {
	preview, err := s.service.Preview(ctx, target.Run, request(target, terms))
	if err == nil {
		outlook.Called, outlook.GivenUp, err = preview.Called, preview.GivenUp, preview.Refusal()
	}
	if errors.Is(err, ledger.ErrNotFound) {
		outlook.Refusal, err = refusal.CodeOfStatus(http.StatusNotFound), nil
	} else if kind := refusal.KindOf(err); kind != 0 {
		outlook.Refusal, err = cmp.Or(refusal.CodeOf(err), refusal.CodeOfStatus(int(kind))), nil
	}
	return outlook, err
}

func (s singly) Replay(ctx context.Context, target ledger.BulkTarget, terms ledger.BulkTerms) error {
	_, err := s.service.Start(ctx, target.Run, request(target, terms))
	return err
}

func request(target ledger.BulkTarget, terms ledger.BulkTerms) replay.Request {
	request := replay.Request{Execution: target.Execution, AllowRepeats: terms.AllowRepeats, SpareDismissed: true, By: terms.By}
	if terms.Latest {
		request.Definition = replay.Latest
	}
	return request
}
