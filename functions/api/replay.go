package api

import (
	"net/http"

	"github.com/reprise/reprise/functions/core/replay"
	"github.com/reprise/reprise/shared/jsonvalue"
	"github.com/reprise/reprise/shared/view"
)

func (s *server) replayRun(c *call) error {
	q := c.query
	wait := q.wait()
	if q.err != nil {
		return q.err
	}
	fields, err := readFields[view.ReplayRequest](c.r, replayLimit)
	if err != nil {
		return err
	}
	request, err := replayRequest(fields, c.caller)
	if err != nil {
		return err
	}
	id := c.r.PathValue("id")
	if fields.Preview {
		request.Inputs, request.Prefix = fields.Inputs, c.history.Prefix
		p, err := s.System.Replay.Preview(c.ctx, id, request)
		if err != nil {
			return err
		}
		return c.answer(http.StatusOK, p.Shown())
	}
	run, err := s.System.Replay.Start(c.ctx, id, request)
	if err != nil {
		return err
	}
	return s.answerRun(c, http.StatusAccepted, run, wait)
}

func replayRequest(fields view.ReplayRequest, caller Caller) (replay.Request, error) {
	request := replay.Request{
		From: fields.From, Definition: fields.Definition, Edit: fields.Edit, Resolve: map[string]replay.Resolve{},
		AllowRepeats: fields.AllowRepeats, By: caller.Name,
	}
	// Null is no value here as everywhere in the API, and must not wipe the run's input.
	if string(fields.Input) != "null" {
		request.Input = fields.Input
	}
	if number := fields.Execution; number != nil {
		if request.Execution = *number; *number < 1 {
			return request, invalid("execution counts from 1, and is %d", *number)
		}
	}
	for _, path := range sortedKeys(fields.Edit) {
		if err := jsonvalue.CheckDepth(fields.Edit[path]); err != nil {
			return request, invalid("edit of %q: %v", path, err)
		}
	}
	for path, resolution := range fields.Resolve {
		request.Resolve[path] = replay.Resolve(resolution)
	}
	return request, nil
}
