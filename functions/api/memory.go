package api

import (
	"net/http"

	"github.com/reprise/reprise/shared/ledger"
	"github.com/reprise/reprise/shared/view"
)

func (s *server) getMemory(c *call) error {
	key := c.r.PathValue("key")
	record := ledger.MemoryOf(key)
	if err := s.System.Ledger.Load(c.ctx, record); err != nil {
		return err
	}
	if !record.Live(s.Clock.Now()) {
		return problem(http.StatusNotFound, "the memory has no key %.200q", key)
	}
	shown, err := s.System.Ledger.Show(c.ctx, record.Held(), c.history.Prefix)
	return c.show(view.Memory{Key: key, Value: shown, ExpiresAt: view.At(record.Until)}, err)
}

func (s *server) deleteMemory(c *call) error {
	err := ledger.Retry(c.ctx, func() error {
		record := ledger.MemoryOf(c.r.PathValue("key"))
		if err := s.System.Ledger.Load(c.ctx, record); err != nil || !record.Exists() {
			return err
		}
		return s.System.Ledger.Save(c.ctx, ledger.Removed(record))
	})
	if err != nil {
		return err
	}
	return c.noContent()
}
