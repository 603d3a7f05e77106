package api

import (
	"context"
	"net/http"
	"time"

	"github.com/reprise/reprise/functions/core/runs"
	"github.com/reprise/reprise/shared/view"
)

func (s *server) cancelRun(c *call) error {
	run, err := s.System.Settle.Cancel(c.ctx, c.r.PathValue("id"), c.caller.Name)
	if err != nil {
		return err
	}
	return s.answerRun(c, http.StatusOK, run, 0)
}

func (s *server) cancelRuns(c *call) error {
	if c.r.ContentLength == 0 { // A body that was forgotten must not cancel everything.
		return invalid("give filters in the body, or {} to cancel every open run")
	}
	request, err := readFields[view.CancellationRequest](c.r, fieldsLimit)
	if err != nil {
		return err
	}
	filter, err := filterOf(map[string]string{
		"workflow": request.Workflow, "status": request.Status, "since": request.Since, "until": request.Until, "label": request.Label, "q": request.Text,
	}, view.Queued, view.Running, view.Waiting)
	if err != nil {
		return err
	}
	done, err := s.System.Settle.CancelMany(c.ctx, filter, c.caller.Name, request.Preview)
	shown := view.Cancellation{Status: view.BulkDone, Total: len(done.Runs), Runs: append([]string{}, done.Runs[:min(len(done.Runs), maxPageSize)]...), More: done.More}
	if request.Preview {
		shown.Status = view.BulkPreview
	}
	return c.show(shown, err)
}

// eraseTime leaves room under API Gateway's 30 seconds. The sweep does the rest.
const eraseTime = 25 * time.Second

func (s *server) eraseRun(c *call) error {
	ctx, cancel := context.WithTimeout(c.ctx, eraseTime)
	defer cancel()
	if err := s.System.Settle.Erase(ctx, c.r.PathValue("id")); err != nil {
		return err
	}
	return c.noContent()
}

func (s *server) decide(c *call) error {
	decision, err := readFields[view.Decision](c.r, fieldsLimit)
	if err != nil {
		return err
	}
	if decision.Approve == nil {
		return invalid(`the body must say "approve": true or false`)
	}
	id := c.r.PathValue("id")
	gate, err := s.System.Runs.Decide(c.ctx, id, runs.Decision{
		Approve: *decision.Approve, Comment: decision.Comment,
		By: c.caller.Name, Names: append([]string{c.caller.Name}, c.caller.Aliases...), Anyone: c.caller.ApprovesAll,
	})
	if err != nil {
		return err
	}
	return c.answer(http.StatusOK, view.Decided{
		ID: id, Run: gate.Run, Step: gate.Path, Approved: *decision.Approve, By: c.caller.Name, Comment: view.Text(decision.Comment),
	})
}

func (s *server) dismissDeadLetter(c *call) error {
	if err := s.System.Ledger.Dismiss(c.ctx, c.r.PathValue("id"), c.caller.Name); err != nil {
		return err
	}
	return c.noContent()
}
