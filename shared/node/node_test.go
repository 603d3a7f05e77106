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
