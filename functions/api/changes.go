package api

import (
	"net/http"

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
