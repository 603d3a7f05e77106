package flowtest

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/reprise/reprise/functions/core/runs"
	"github.com/reprise/reprise/shared/failure"
	"github.com/reprise/reprise/shared/ledger"
)

// answerGates gives each gate that has just opened its answer.
func (y *play) answerGates(ctx context.Context) error {
	for after := ""; ; {
		gates, err := y.box.Ledger.Approvals(ctx, after, pageSize)
		for _, gate := range gates {
			if after = gate.ApprovalCursor(); !y.answered[gate.ApprovalID()] {
				y.answered[gate.ApprovalID()] = true
				err = errors.Join(err, y.answerGate(ctx, gate))
			}
		}
		if err != nil || len(gates) < pageSize {
			return err
		}
	}
}

func (y *play) answerGate(ctx context.Context, gate *ledger.Step) error {
	from, err := y.origin(ctx, gate.Run)
	if err != nil {
		return err
	}
	approval := gate.ApprovalID()
	open := func() bool {
		now, err := y.box.Ledger.Approval(ctx, approval)
		return err == nil && now.Status == ledger.Waiting && now.ApprovalID() == approval
	}
	switch a, mocked := y.next(from.site(gate.Path), false); {
	case !mocked:
		return y.stopBefore(ctx, gate.Run, gate.Gate.ExpiresAt, open)
	case a.fail != failure.Timeout:
		y.schedule(a.after, open, func() error {
			_, err := y.box.Runs.Decide(ctx, approval, runs.Decision{Approve: a.fail == "", Comment: a.comment, By: cmp.Or(a.by, tester), Anyone: true})
			return err
		})
	}
	return nil
}

// stopBefore stops the test just before time would end a wait that it does not answer, when all else
// has had its turn. That is when the wait expires, or its run or a caller passes its timeout.
func (y *play) stopBefore(ctx context.Context, id string, closes time.Time, open func() bool) error {
	for id != "" {
		run, err := y.box.Ledger.Run(ctx, id)
		if err != nil {
			return err
		}
		if last := run.Last(); last.Status.Open() && !last.Deadline.IsZero() && last.Deadline.Before(closes) {
			closes = last.Deadline
		}
		id = run.Trigger.Run
	}
	y.schedule(closes.Sub(y.box.Clock.Now())-time.Millisecond, open, func() error {
		y.stuck = true
		return nil
	})
	return nil
}
