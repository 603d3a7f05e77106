package api

import (
	"net/http"
	"strconv"
)

// download stands for an answer that is a file, of any type.
type download struct{}

// getFile serves a file only as a download. A stored page or SVG comes from outside, and must
// never run at the console's origin.
func (s *server) getFile(c *call) error {
	run, err := s.run(c, nil)
	if err != nil {
		return err
	}
	records, name := s.System.Ledger, c.r.PathValue("name")
	link, err := records.LinkFile(c.ctx, run.ID, name, servedBytes)
	if err != nil {
		return err
	}
	if link != "" {
		return c.redirect(link)
	}
	file, err := records.ReadFile(c.ctx, run.ID, name)
	if err != nil {
		return err
	}
	data, err := file.Bytes(c.ctx)
	if err != nil {
		return err
	}
	setHeaders(c.w, file.Type)
	header := c.w.Header()
	header.Set("Content-Disposition", "attachment")
	header.Set("Content-Security-Policy", "sandbox; default-src 'none'")
	header.Set("Cross-Origin-Resource-Policy", "same-origin")
	header.Set("Content-Length", strconv.Itoa(len(data)))
	c.w.WriteHeader(http.StatusOK)
	_, _ = c.w.Write(data) // A client that has gone away needs no answer.
	return nil
}
