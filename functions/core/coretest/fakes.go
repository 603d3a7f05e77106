package coretest

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/reprise/reprise/shared/action"
	"github.com/reprise/reprise/shared/engine"
	"github.com/reprise/reprise/shared/failure"
	"github.com/reprise/reprise/shared/ledger/table"
	"github.com/reprise/reprise/shared/task"
)

// The ways in which the Service fails.
var (
	TimedOut    = &action.Failure{Category: failure.Timeout, Message: "no answer"}
	Broken      = &action.Failure{Category: failure.Unavailable, Status: 500, Message: "broken"}
	Overloaded  = &action.Failure{Category: failure.Unavailable, Status: 503, Message: "overloaded"}
	Refused     = &action.Failure{Category: failure.BadRequest, Status: 400, Message: "refused", Refused: true}
	NotFound    = &action.Failure{Category: failure.NotFound, Status: 404, Message: "not found", Refused: true}
	RateLimited = &action.Failure{Category: failure.RateLimited, Status: 429, Message: "slow down", Refused: true}
)

// Script holds the answers for each path, in order, and under "path?" those for its check. A nil answer
// is a success, as is every one after the last.
type Script map[string][]*action.Failure

// Service stands for the http node and all that it calls. A success gives {"from": the step's path}.
type Service struct {
	Script   Script
	Requests []action.Request
	// During, if set, runs while a request is in flight.
	During func(action.Request)
}

// Attempt implements action.Node.
func (s *Service) Attempt(_ context.Context, request action.Request) (any, *action.Failure) {
	if request.Check {
		request.Path += "?"
	}
	turn := 0
	for _, earlier := range s.Requests {
		if earlier.Path == request.Path {
			turn++
		}
	}
	if s.Requests = append(s.Requests, request); s.During != nil {
		s.During(request)
	}
	if answers := s.Script[request.Path]; turn < len(answers) && answers[turn] != nil {
		return nil, answers[turn]
	}
	return Object{"from": request.Path}, nil
}

// Sent lists the requests by path. Each key that was sent is a letter, given in the order in which the
// keys first came: "find pay:A pay:A ship:B".
func (s *Service) Sent() string {
	var keys, all []string
	for _, request := range s.Requests {
		if !request.Mode.SendsKey() {
			all = append(all, request.Path)
			continue
		}
		if !slices.Contains(keys, request.Key) {
			keys = append(keys, request.Key)
		}
		all = append(all, request.Path+":"+string(rune('A'+slices.Index(keys, request.Key))))
	}
	return strings.Join(all, " ")
}

// Engine notes what it is asked, and runs nothing.
type Engine struct {
	Started        []task.Input
	Stopped, Woken []string
	// State is what Describe says, and Err, if set, fails every call.
	State engine.State
	Err   error
}

// Start implements engine.Engine.
func (e *Engine) Start(_ context.Context, _ engine.Ref, input task.Input) error {
	return note(&e.Started, input, e.Err)
}

// Stop implements engine.Engine.
func (e *Engine) Stop(_ context.Context, ref engine.Ref, _ string) error {
	return note(&e.Stopped, ref.Name, e.Err)
}

// Wake implements engine.Engine.
func (e *Engine) Wake(_ context.Context, token string) error { return note(&e.Woken, token, e.Err) }

// Describe implements engine.Engine.
func (e *Engine) Describe(context.Context, engine.Ref) (engine.State, error) {
	if e.State == "" {
		return engine.Running, e.Err
	}
	return e.State, e.Err
}

func note[T any](list *[]T, entry T, err error) error {
	if err == nil {
		*list = append(*list, entry)
	}
	return err
}

// Store lets a test get in between two writes.
type Store struct {
	table.Store
	Writes int
	// Before, if set, runs before the next write, which fails with its error.
	Before func() error
}

// Write implements table.Table.
func (s *Store) Write(ctx context.Context, writes ...table.Write) error {
	if before := s.Before; before != nil {
		s.Before = nil
		if err := before(); err != nil {
			return err
		}
	}
	s.Writes++
	return s.Store.Write(ctx, writes...)
}

// Day is a day.
const Day = 24 * time.Hour
