package api

import (
	"net/http"
	"strconv"

	"github.com/reprise/reprise/shared/ledger"
)

// servedBytes is the largest value or file that goes through Lambda. A larger one comes from S3.
const servedBytes = 1 << 20

func runValue(pick func(*ledger.Run) ledger.Value) func(*server, *call) error {
	return func(s *server, c *call) error {
		run, err := s.run(c, nil)
		if err != nil {
			return err
		}
		return s.serveValue(c, run.ID, pick(run))
	}
}

func stepValue(pick func(*ledger.Step) ledger.Value) func(*server, *call) error {
	return func(s *server, c *call) error {
		run, err := s.run(c, nil)
		if err != nil {
			return err
		}
		step, err := c.history.Record(c.ctx, run, c.r.PathValue("path"))
		if err != nil {
			return err
		}
		return s.serveValue(c, run.ID, pick(step))
	}
}

func (s *server) getDeadLetterData(c *call) error {
	letter, err := s.System.Ledger.Letter(c.ctx, c.r.PathValue("id"))
	if err != nil {
		return err
	}
	return s.serveValue(c, letter.Run, letter.Data)
}

func (s *server) serveValue(c *call, run string, value ledger.Value) error {
	records := s.System.Ledger
	if value = value.Public(); value.Size() > servedBytes {
		link, err := records.Link(c.ctx, run, value, c.history.Prefix)
		if err != nil {
			return err
		}
		if link != "" {
			return c.redirect(link)
		}
	}
	if value.Results == nil || value.Size() <= servedBytes {
		text, err := records.Show(c.ctx, value, c.history.Prefix)
		if err != nil {
			return err
		}
		setHeaders(c.w, jsonType)
		c.w.Header().Set("Content-Length", strconv.Itoa(len(text)))
		_, _ = c.w.Write(text) // A client that has gone away needs no answer.
		return nil
	}
	// A foreach's results can be too large to hold, so they are sent as they are read.
	setHeaders(c.w, jsonType)
	if err := records.ShowTo(c.ctx, c.w, value, c.history.Prefix); err != nil {
		s.Log.WarnContext(c.ctx, "a value was cut short", "path", c.r.URL.Path, "error", err)
		panic(http.ErrAbortHandler) // The only way left to tell the client.
	}
	return nil
}

// redirect sends the client to the store's own, short-lived link.
func (c *call) redirect(link string) error {
	c.w.Header().Set("Cache-Control", "no-store")
	c.w.Header().Set("Location", link)
	c.w.WriteHeader(http.StatusTemporaryRedirect)
	return nil
}
