package api

import (
	"cmp"
	"errors"
	"net/http"

	"github.com/reprise/reprise/functions/api/history"
	"github.com/reprise/reprise/shared/failure/refusal"
	"github.com/reprise/reprise/shared/ledger"
	"github.com/reprise/reprise/shared/ledger/table"
	"github.com/reprise/reprise/shared/view"
)

// refuse answers with the problem that an error stands for.
func (s *server) refuse(c *call, err error) {
	answer, isProblem := errors.AsType[*view.Problem](err)
	if !isProblem {
		answer = problem(statusOf(err), "%v", err)
		answer.Code = cmp.Or(refusal.CodeOf(err), answer.Code)
	}
	if answer.Status >= http.StatusInternalServerError && c.ctx.Err() == nil {
		s.Log.ErrorContext(c.ctx, "a request failed", "method", c.r.Method, "path", c.r.URL.Path, "error", err)
		// The cause can name tables, roles and accounts, which a stranger need not learn.
		if !isProblem && c.caller.Name == "" {
			answer.Detail = "the request could not be handled, and the server's log has the cause: send it again"
		}
	}
	if answer.Status == http.StatusServiceUnavailable {
		c.w.Header().Set("Retry-After", "5")
	}
	writeProblem(c.w, answer)
}

func statusOf(err error) int {
	switch kind := refusal.KindOf(err); {
	case kind != 0:
		return int(kind)
	case errors.Is(err, ledger.ErrNotFound):
		return http.StatusNotFound
	case errors.Is(err, history.ErrCursor):
		return http.StatusUnprocessableEntity
	case errors.Is(err, table.ErrUnavailable):
		return http.StatusServiceUnavailable
	}
	return http.StatusInternalServerError
}
