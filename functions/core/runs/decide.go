package runs

import (
	"context"
	"slices"
	"strings"

	"github.com/reprise/reprise/shared/failure"
	"github.com/reprise/reprise/shared/failure/refusal"
	"github.com/reprise/reprise/shared/jsonvalue"
	"github.com/reprise/reprise/shared/ledger"
)

// Decision is an answer at a gate.
type Decision struct {
	Approve bool
	Comment string
	By      string
	// Names are all that the caller goes by, one of which must be among the gate's approvers.
	Names []string
	// Anyone turns that check off, as on a laptop.
	Anyone bool
}

// Decide records the first decision on an approval and wakes its run. It returns the gate's record.
func (s *Service) Decide(ctx context.Context, approval string, decision Decision) (gate *ledger.Step, err error) {
	var run *ledger.Run
	err = ledger.Retry(ctx, func() error {
		if gate, err = s.Ledger.Approval(ctx, approval); err != nil {
			return err
		}
		if run, err = s.Ledger.Run(ctx, gate.Run); err != nil {
			return err
		}
		if err := s.mayDecide(run, gate, approval, decision); err != nil {
			return err
		}
		if gate.Token != "" {
			run.Wakes = append(run.Wakes, gate.Token)
			run.LookAgain(s.Clock.Now().Add(Grace))
		}
		run.WaitingSteps--
		if err := s.record(ctx, run, gate, decision); err != nil {
			return err
		}
		return s.Ledger.Save(ctx, gate, run)
	})
	if err != nil {
		return nil, err
	}
	if err := s.Wake(context.WithoutCancel(ctx), run); err != nil {
		s.Log.WarnContext(ctx, "the decision is stored, and the sweep will wake the run", "run", run.ID, "step", gate.Path, "error", err)
	}
	return gate, nil
}

func (s *Service) mayDecide(run *ledger.Run, gate *ledger.Step, approval string, decision Decision) error {
	now, execution := s.Clock.Now(), run.Last()
	isApprover := func(name string) bool {
		return slices.ContainsFunc(gate.Gate.Approvers, func(approver string) bool { return strings.EqualFold(approver, name) })
	}
	switch {
	case gate.ApprovalID() != approval:
		return refusal.Coded(refusal.Conflict, refusal.ApprovalClosed, "this approval is closed: a replay has opened step %s anew", gate.Path)
	case gate.Status == ledger.Succeeded:
		return refusal.Coded(refusal.Conflict, refusal.ApprovalClosed, "step %s has already been approved", gate.Path)
	case gate.Error != nil:
		return refusal.Coded(refusal.Conflict, refusal.ApprovalClosed, "step %s is closed: %s", gate.Path, gate.Error.Message)
	case gate.Status != ledger.Waiting || execution.Number != gate.Execution || !execution.Status.Open():
		return refusal.Coded(refusal.Conflict, refusal.ApprovalClosed, "the approval at step %s has been cancelled", gate.Path)
	case !now.Before(gate.Gate.ExpiresAt) || !execution.Deadline.IsZero() && !now.Before(execution.Deadline):
		return refusal.Coded(refusal.Conflict, refusal.ApprovalClosed, "the approval at step %s has expired", gate.Path)
	case !decision.Anyone && len(gate.Gate.Approvers) > 0 && !slices.ContainsFunc(decision.Names, isApprover):
		return refusal.New(refusal.Forbidden, "%s is not among the approvers of step %s", decision.By, gate.Path)
	}
	return nil
}

func (s *Service) record(ctx context.Context, run *ledger.Run, gate *ledger.Step, decision Decision) error {
	now, words := s.Clock.Now(), " by "+decision.By
	var comment any
	if decision.Comment != "" {
		comment, words = decision.Comment, words+": "+decision.Comment
	}
	if !decision.Approve {
		plan, err := s.Ledger.Plan(ctx, run.Last().Version)
		if err == nil {
			gate.Fail(plan.Step(gate.ID), &failure.Error{Step: gate.Path, Category: failure.Rejected, Message: "rejected" + words}, now)
		}
		return err
	}
	output, err := jsonvalue.Marshal(map[string]any{"approved": true, "by": decision.By, "comment": comment})
	if err != nil {
		return err
	}
	gate.End(ledger.Succeeded, now)
	gate.Note(now, "info", "approved"+words)
	gate.Output, err = s.Ledger.Keep(ctx, run.ID, output)
	return err
}

// Wake answers the tokens of the run's decided gates, and strikes them from its record.
func (s *Service) Wake(ctx context.Context, run *ledger.Run) error {
	woken := slices.Clone(run.Wakes)
	for _, token := range woken {
		if err := s.Engine.Wake(ctx, token); err != nil {
			return err
		}
	}
	if len(woken) == 0 {
		return nil
	}
	return ledger.Retry(ctx, func() error {
		run, err := s.Ledger.Run(ctx, run.ID)
		if err != nil {
			return err
		}
		run.Wakes = slices.DeleteFunc(run.Wakes, func(token string) bool { return slices.Contains(woken, token) })
		return s.Ledger.Save(ctx, run)
	})
}
