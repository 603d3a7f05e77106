package api

import (
	"net/http"

	"github.com/reprise/reprise/functions/api/history"
	"github.com/reprise/reprise/shared/view"
)

func (s *server) listWorkflows(c *call) error {
	q := c.query
	paging := q.paging()
	if q.err != nil {
		return q.err
	}
	release, err := s.Catalog(c.ctx)
	if err != nil {
		return err
	}
	page, err := c.history.Workflows(release, paging)
	if err != nil {
		return err
	}
	paused, err := s.System.Runs.Paused(c.ctx, release.Names()...)
	for i := range page.Items {
		page.Items[i].Paused = paused[page.Items[i].Name]
	}
	return c.show(page, err)
}

func (s *server) getWorkflow(c *call) error {
	release, err := s.Catalog(c.ctx)
	if err != nil {
		return err
	}
	name, version := c.r.PathValue("name"), c.query.text("version")
	current := release.Workflows[name].Plan
	plan := current
	if version != "" && (current == nil || current.Version() != version) {
		if plan, err = s.System.Ledger.Plan(c.ctx, version); err != nil {
			return err
		}
		if plan.Name != name {
			return problem(http.StatusNotFound, "the workflow %q has no version %q", name, version)
		}
	}
	if plan == nil {
		return problem(http.StatusNotFound, "there is no workflow named %q", name)
	}
	inForce, err := release.WithServices(plan)
	if err != nil {
		return err
	}
	shown := history.Definition(inForce, plan == current, s.Clock.Now())
	paused, err := s.System.Runs.Paused(c.ctx, name)
	shown.Paused = paused[name]
	return c.show(shown, err)
}

func (s *server) pauseWorkflow(c *call) error {
	name := c.r.PathValue("name")
	return c.show(view.Pause{Name: name, Paused: true}, s.System.Runs.Pause(c.ctx, name, c.caller.Name))
}

func (s *server) resumeWorkflow(c *call) error {
	name := c.r.PathValue("name")
	if !history.CanNameWorkflow(name) {
		return problem(http.StatusNotFound, "there is no workflow named %q", name)
	}
	return c.show(view.Pause{Name: name}, s.System.Runs.Resume(c.ctx, name))
}

func (s *server) listReloadErrors(c *call) error {
	page := view.Page[view.ReloadError]{Items: []view.ReloadError{}}
	if s.ReloadErrors != nil {
		page.Items = append(page.Items, s.ReloadErrors()...)
	}
	return c.show(page, nil)
}
