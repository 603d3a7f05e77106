package api

import (
	"net/http"

	"github.com/reprise/reprise/functions/core/runs"
	"github.com/reprise/reprise/shared/ledger"
	"github.com/reprise/reprise/shared/tracecontext"
)

func (s *server) startRun(c *call) error {
	q := c.query
	wait := q.wait()
	if q.err != nil {
		return q.err
	}
	body, err := readBody(c.r, inputLimit)
	if err != nil {
		return err
	}
	input, err := asUTF8(body)
	if err != nil {
		return err
	}
	run, created, err := s.System.Runs.Start(c.ctx, runs.Request{
		Workflow: c.r.PathValue("name"), Input: input, Trigger: ledger.Trigger{Kind: ledger.ByAPI},
		By: c.caller.Name, Key: c.r.Header.Get("Idempotency-Key"), Trace: tracecontext.Read(c.r.Header),
	})
	if err != nil {
		return err
	}
	c.w.Header().Set("Location", c.history.Prefix+"/runs/"+run.ID)
	return s.answerRun(c, startStatus(created), run, wait)
}

func startStatus(created bool) int {
	if created {
		return http.StatusAccepted
	}
	return http.StatusOK
}
