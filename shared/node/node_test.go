package node

import (
	"context"
	"errors"
	"io"
	"slices"
	"strings"
	"testing"
)

func named(name string) Node {
	return Define(name, func(context.Context, Call, struct{}) (any, error) { return nil, nil })
}

func TestRegistry(t *testing.T) {
	registry, err := NewRegistry(named("b"), named("acme.reserve-stock"))
	if names := registry.Names(); err != nil || !slices.Equal(names, []string{"acme.reserve-stock", "b"}) {
		t.Errorf("got %v, %v", names, err)
	}
	for words, nodes := range map[string][]Node{
		"two nodes":       {named("a"), named("a")},
		"cannot name":     {named("a b")},
		"has no function": {Define[int, int]("a", nil)},
	} {
		if _, err := NewRegistry(nodes...); err == nil || !strings.Contains(err.Error(), words) {
			t.Errorf("got %v, want %q", err, words)
		}
	}
}

func TestMarksKeepTheCauseAndLeaveNilAlone(t *testing.T) {
	for _, mark := range []func(error) error{Retriable, Permanent, InDoubt} {
		if mark(nil) != nil || !errors.Is(mark(io.EOF), io.EOF) {
			t.Errorf("got %v and %v", mark(nil), mark(io.EOF))
		}
	}
}

func TestAMarkDoesNotVouchForTheErrorBesideIt(t *testing.T) {
	for i, c := range []struct {
		err   error
		doubt bool
	}{
		{errors.Join(io.EOF, Retriable(io.ErrClosedPipe)), true},
		{errors.Join(nil, Retriable(io.EOF), Permanent(io.EOF)), false},
		{Retriable(errors.Join(io.EOF, io.ErrClosedPipe)), false},
	} {
		if got := Explain(c.err); got != (Meaning{Category: Unavailable, InDoubt: c.doubt}) {
			t.Errorf("case %d: got %+v", i, got)
		}
	}
}
