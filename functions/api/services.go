package api

import (
	"github.com/reprise/reprise/functions/api/history"
	"github.com/reprise/reprise/functions/core/services"
)

func (s *server) listServices(c *call) error {
	paging := c.query.paging()
	if c.query.err != nil {
		return c.query.err
	}
	release, err := s.Catalog(c.ctx)
	if err != nil {
		return err
	}
	return c.show(c.history.Services(release, paging, func(name string) (services.Status, error) { return s.System.Services.Status(c.ctx, name) }))
}

func (s *server) pauseService(c *call) error {
	status, err := s.System.Services.Pause(c.ctx, c.r.PathValue("name"))
	return c.show(history.Service(status), err)
}

func (s *server) resumeService(c *call) error {
	status, err := s.System.Services.Resume(c.ctx, c.r.PathValue("name"))
	return c.show(history.Service(status), err)
}
