package api

import (
	"encoding/json"
	"net/http"

	"github.com/reprise/reprise/functions/core/replay/bulk"
	"github.com/reprise/reprise/shared/failure"
	"github.com/reprise/reprise/shared/ledger"
	"github.com/reprise/reprise/shared/view"
)

func (s *server) startBulk(c *call) error {
	request, err := readFields[view.BulkRequest](c.r, fieldsLimit)
	if err != nil {
		return err
	}
	terms, err := bulkTerms(request, c.caller)
	if err != nil {
		return err
	}
	if request.Preview {
		return c.show(s.Bulk.Preview(c.ctx, terms))
	}
	started, err := s.Bulk.Start(c.ctx, terms)
	if err != nil {
		return err
	}
	c.w.Header().Set("Location", c.history.Prefix+"/replays/"+string(started.ID))
	return c.answer(http.StatusAccepted, started)
}

func bulkTerms(request view.BulkRequest, caller Caller) (ledger.BulkTerms, error) {
	filter, err := filterOf(map[string]string{
		"workflow": request.Workflow, "since": request.Since, "until": request.Until, "label": request.Label, "q": request.Text,
	})
	terms := ledger.BulkTerms{
		Workflow: filter.Workflow, Since: filter.Since, Until: filter.Until, Label: filter.Label, Text: filter.Text,
		NoStep: string(request.Step) == "null", Category: request.Category, Latest: request.Definition == "latest",
		AllowRepeats: request.AllowRepeats, PerSecond: bulk.DefaultRate, By: caller.Name,
	}
	if request.PerSecond != nil {
		terms.PerSecond = *request.PerSecond
	}
	switch category := request.Category; {
	case request.Step != nil && json.Unmarshal(request.Step, &terms.Step) != nil:
		return terms, invalid(`the field "step" must be a string or null`)
	case category != "" && category != failure.GroupRetriable && category != failure.GroupPermanent && !failure.Category(category).Known():
		return terms, invalid("category must be retriable, permanent or one of %v, and is %q", failure.Categories(), category)
	case request.Definition != "" && request.Definition != "recorded" && !terms.Latest:
		return terms, invalid("definition must be recorded or latest, and is %q", request.Definition)
	case terms.PerSecond < bulk.MinRate || terms.PerSecond > bulk.MaxRate:
		return terms, invalid("per_second must be from %v to %v, and is %v", bulk.MinRate, bulk.MaxRate, terms.PerSecond)
	}
	return terms, err
}

func (s *server) listBulks(c *call) error {
	paging := c.query.paging()
	if c.query.err != nil {
		return c.query.err
	}
	return c.show(c.history.Bulks(c.ctx, paging, s.Bulk.Summary))
}

func (s *server) getBulk(c *call) error { return c.show(s.Bulk.Progress(c.ctx, c.r.PathValue("id"))) }

func (s *server) cancelBulk(c *call) error { return c.show(s.Bulk.Cancel(c.ctx, c.r.PathValue("id"))) }
