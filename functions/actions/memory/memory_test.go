package memory_test

import (
	"strings"
	"testing"
	"time"

	"github.com/reprise/reprise/functions/actions/memory"
	ct "github.com/reprise/reprise/functions/core/coretest"
	"github.com/reprise/reprise/shared/action"
	"github.com/reprise/reprise/shared/jsonvalue"
	"github.com/reprise/reprise/shared/limits"
)

// attempt gives the output, or the category of the failure.
func attempt(r *ct.Rig, stepKey string, settings ct.Object) string {
	output, failed := memory.Node{Ledger: r.Ledger, Clock: r.Clock}.Attempt(r.T.Context(), action.Request{Key: stepKey, Settings: settings})
	if failed != nil {
		return string(failed.Category)
	}
	text, err := jsonvalue.Marshal(output)
	r.Must(err)
	return string(text)
}

func TestOperationsInTurn(t *testing.T) {
	r := ct.New(t)
	for _, c := range []struct {
		after                    time.Duration
		by, op, value, ttl, want string
	}{
		{op: "get", want: `{"value":null}`},
		{op: "delete", want: `{"value":null}`},
		{by: "first", op: "add", value: "a", ttl: "1h", want: `{"added":true,"value":"a"}`},
		{by: "second", op: "add", value: "b", want: `{"added":false,"value":"a"}`},
		{by: "first", op: "add", value: "a", want: `{"added":true,"value":"a"}`},
		{after: 59 * time.Minute, op: "get", want: `{"value":"a"}`},
		{after: time.Minute, op: "get", want: `{"value":null}`},
		{by: "second", op: "add", value: "b", ttl: "1h", want: `{"added":true,"value":"b"}`},
		{op: "set", value: "c", want: `{"value":"c"}`},
		{after: ct.Day, by: "second", op: "add", value: "b", want: `{"added":false,"value":"c"}`},
		{op: "set", value: strings.Repeat("x", limits.MemoryValueBytes), want: "too_large"},
		{op: "set", ttl: "soon", want: "bad_request"},
		{op: "append", want: "bad_request"},
		{op: "get", want: `{"value":"c"}`},
		{op: "delete", want: `{"value":null}`},
		{op: "get", want: `{"value":null}`},
	} {
		r.Clock.Advance(c.after)
		ct.Equal(t, c.by+" "+c.op, attempt(r, c.by, ct.Object{"op": c.op, "key": "k", "value": c.value, "ttl": c.ttl}), c.want)
	}
}

func TestOfTwoAddsAtOnceOneWins(t *testing.T) {
	r := ct.New(t)
	add := func(by string) string { return attempt(r, by, ct.Object{"op": "add", "key": "k", "value": by}) }
	r.Store.Before = func() error {
		ct.Equal(t, "the quicker", add("b"), `{"added":true,"value":"b"}`)
		return nil
	}
	ct.Equal(t, "the slower", add("a"), `{"added":false,"value":"b"}`)
}
