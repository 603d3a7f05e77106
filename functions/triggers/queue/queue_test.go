package queue

import (
	"context"
	"fmt"
	"log/slog"
	"testing"

	"github.com/reprise/reprise/functions/core/runs"
	"github.com/reprise/reprise/shared/ledger"
	"github.com/reprise/reprise/shared/ledger/table"
)

// starter stores all but the input "down".
type starter struct{ inputs []string }

func (s *starter) Start(_ context.Context, request runs.Request, _ ...ledger.Record) (*ledger.Run, bool, error) {
	if string(request.Input) == `"down"` {
		return nil, false, table.ErrUnavailable
	}
	s.inputs = append(s.inputs, string(request.Input))
	return nil, true, nil
}

func TestAMessageThatIsNotStoredHoldsBackOnlyItsGroup(t *testing.T) {
	runs := &starter{}
	stored := Receiver{Runs: runs, Log: slog.New(slog.DiscardHandler)}.Receive(t.Context(), "main", "arn", []Message{
		{"1", "a", "1"}, {"2", "a", "down"}, {"3", "b", "some text"}, {"4", "a", "4"}, {"5", "", "down"}, {"6", "", `{"n": 6}`},
	})
	if got := fmt.Sprint(stored, runs.inputs); got != `[true false true false false true] [1 "some text" {"n": 6}]` {
		t.Error(got)
	}
}
