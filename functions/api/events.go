package api

import (
	"bytes"
	"cmp"
	"encoding/json"
	"net/http"

	"github.com/reprise/reprise/shared/jsonvalue"
	"github.com/reprise/reprise/shared/ledger"
	"github.com/reprise/reprise/shared/limits"
	"github.com/reprise/reprise/shared/value"
	"github.com/reprise/reprise/shared/view"
	"github.com/reprise/reprise/shared/workflow"
)

var eventLimit = sizeLimit{limits.EventBytes + fieldsLimit.bytes, "an event"}

func (s *server) emit(c *call) error {
	name := c.r.PathValue("name")
	if err := workflow.CheckEventName(name); err != nil {
		return invalid("%v", err)
	}
	event, err := readFields[view.Event](c.r, eventLimit)
	if err != nil {
		return err
	}
	given, _ := jsonvalue.Decode(event.Key) // One that is left out stays nil.
	key, err := workflow.EventKey(given)
	if err != nil {
		return invalid("%v", err)
	}
	data := bytes.NewBufferString("null")
	if event.Data != nil {
		data.Reset()
		if err := cmp.Or(jsonvalue.CheckDepth(event.Data), json.Compact(data, event.Data)); err != nil {
			return problem(http.StatusBadRequest, "the event's data: %v", err)
		}
	}
	isNew, err := s.System.Events.Emit(c.ctx, ledger.Emission{Name: name, Key: key, Data: value.Encoded{JSON: data.Bytes()}, Once: c.r.Header.Get("Idempotency-Key")})
	if err != nil {
		return err
	}
	return c.answer(startStatus(isNew), view.Emitted{Name: name, Key: key})
}
