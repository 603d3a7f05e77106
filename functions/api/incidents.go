package api

import (
	"cmp"
	"net/http"

	"github.com/reprise/reprise/functions/api/history"
	"github.com/reprise/reprise/shared/failure"
	"github.com/reprise/reprise/shared/ledger"
	"github.com/reprise/reprise/shared/view"
)

func (s *server) listIncidents(c *call) error {
	paging := c.query.paging()
	if c.query.err != nil {
		return c.query.err
	}
	all, err := s.System.Incidents.List(c.ctx)
	if err != nil {
		return err
	}
	return c.show(c.history.Incidents(c.ctx, all, paging))
}

func (s *server) dismissRun(c *call) error {
	run, err := s.System.Incidents.DismissRun(c.ctx, c.r.PathValue("id"), c.caller.Name)
	if err != nil {
		return err
	}
	return s.answerRun(c, http.StatusOK, run, 0)
}

func (s *server) dismissIncident(c *call) error {
	request, err := readFields[view.DismissRequest](c.r, fieldsLimit)
	if err != nil {
		return err
	}
	cause := ledger.Cause{Workflow: request.Workflow, Step: string(request.Step), Category: failure.Category(request.Category)}
	until, err := parseTime("last_at", request.LastAt)
	switch {
	case err != nil:
		return err
	case !history.CanNameWorkflow(cause.Workflow):
		return invalid("workflow must be that of the incident, and is %q", cause.Workflow)
	case !cause.Category.Known():
		return invalid("category must be one of %v, and is %q", failure.Categories(), cause.Category)
	}
	runs, more, err := s.System.Incidents.Dismiss(c.ctx, cause, cmp.Or(until, s.Clock.Now()), c.caller.Name)
	return c.show(view.Dismissed{Runs: runs, More: more}, err)
}
