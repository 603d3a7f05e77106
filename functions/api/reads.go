package api

import (
	"net/http"
	"slices"

	"github.com/reprise/reprise/functions/api/history"
	"github.com/reprise/reprise/shared/ledger"
	"github.com/reprise/reprise/shared/view"
)

var (
	runStatuses  = []string{view.Queued, view.Running, view.Waiting, view.Succeeded, view.Failed, view.Cancelled, view.Skipped}
	stepStatuses = slices.Concat(runStatuses[1:], []string{view.Unknown, view.Undone})
)

// run reads the run that the route names, unless the query was faulty.
func (s *server) run(c *call, q *query) (*ledger.Run, error) {
	if q != nil && q.err != nil {
		return nil, q.err
	}
	return s.System.Ledger.Run(c.ctx, c.r.PathValue("id"))
}

func (s *server) listRuns(c *call) error {
	q := c.query
	filter, paging := q.runFilter(runStatuses...), q.paging()
	if q.err != nil {
		return q.err
	}
	return c.show(c.history.Runs(c.ctx, filter, paging))
}

func (s *server) getRun(c *call) error {
	q := c.query
	wait := q.wait()
	run, err := s.run(c, q)
	if err != nil {
		return err
	}
	return s.answerRun(c, http.StatusOK, run, wait)
}

func (q *query) extent() history.Extent {
	return history.Extent{Top: slices.Contains(q.choices("scope", "top", "all"), "top"), Foreach: q.text("foreach")}
}

func (s *server) listSteps(c *call) error {
	q := c.query
	filter, paging := history.StepFilter{Extent: q.extent(), Statuses: q.choices("status", stepStatuses...)}, q.paging()
	filter.FailedItems = len(q.choices("items", view.Failed)) > 0
	run, err := s.run(c, q)
	if err != nil {
		return err
	}
	return c.show(c.history.Steps(c.ctx, run, filter, paging))
}

func (s *server) getStep(c *call) error {
	run, err := s.run(c, nil)
	if err != nil {
		return err
	}
	return c.show(c.history.Step(c.ctx, run, c.r.PathValue("path")))
}

func (s *server) listLog(c *call) error {
	q := c.query
	extent, paging := q.extent(), q.paging()
	run, err := s.run(c, q)
	if err != nil {
		return err
	}
	return c.show(c.history.Log(c.ctx, run, extent, paging))
}

func (s *server) listApprovals(c *call) error {
	q := c.query
	paging := q.paging()
	if q.err != nil {
		return q.err
	}
	return c.show(c.history.Approvals(c.ctx, q.text("run"), paging))
}

func (s *server) listDeadLetters(c *call) error {
	q := c.query
	filter, paging := history.LetterFilter{Run: q.text("run"), Workflow: q.text("workflow"), Label: q.label()}, q.paging()
	if q.err != nil {
		return q.err
	}
	return c.show(c.history.DeadLetters(c.ctx, filter, paging))
}
