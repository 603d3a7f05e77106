package step

import (
	"cmp"
	"errors"
	"time"

	"github.com/reprise/reprise/functions/core/progress"
	"github.com/reprise/reprise/shared/ledger"
	"github.com/reprise/reprise/shared/limits"
	"github.com/reprise/reprise/shared/room"
	"github.com/reprise/reprise/shared/task"
	"github.com/reprise/reprise/shared/workflow"
)

const (
	// aheadTime is how long a call goes on beginning steps. After that a deploy's new code and settings
	// take over, and other functions get a turn at Lambda's concurrency.
	aheadTime = time.Minute
	// callTime is the part of a Lambda's 15 minutes by which an attempt must have ended.
	callTime = limits.AttemptTime + leaseMargin
)

// hasTimeFor reports whether the call may begin something that can take so long. Its first work always may.
func (c *invocation) hasTimeFor(length time.Duration) bool {
	select {
	case <-c.h.Closing:
		return !c.busy
	default:
		return !c.busy || c.h.Clock.Now().Sub(c.began) <= min(aheadTime, callTime-length)
	}
}

// stretch serves OpAhead.
func (c *invocation) stretch(first *workflow.Step, scope ledger.Scope, entry string) error {
	if entry != "" {
		return &task.Signal{Name: task.ToEntry, Message: entry}
	}
	s, err := c.open(first, scope)
	if err = cmp.Or(s.Err(), err); err != nil {
		return err
	}
	groups := task.StretchFrom(first)
	if len(groups) > 1 || task.EndsRun(groups) {
		s.ReadScope(scope)
	}
	view, onward, err := c.runAhead(s.View, groups, scope)
	switch {
	case onward != 0:
		return &task.Signal{Name: onward.Name(), Message: "the step goes on in its own state"}
	case err != nil || !task.EndsRun(groups):
		return err
	}
	return ledger.Retry(c.ctx, func() (err error) {
		if s = c.on(cmp.Or(view, s.View), first, scope); view == nil {
			s, err = c.open(first, scope)
			s.ReadScope(scope)
		}
		if view, err = nil, cmp.Or(s.Err(), err); err != nil {
			return err
		}
		if err := s.guard(); err != nil {
			return err
		}
		if closed, err := c.h.Settle.CloseAtOnce(c.ctx, s.View); closed || err != nil {
			return err
		}
		return &task.Signal{Name: task.ToSettle, Message: "the steps are done"}
	})
}

// runAhead takes the Tasks one after another, on what it has read so far. It stops at one that needs
// its own state, and names that. An error is a failure that goes outward, a stop, or a crash.
func (c *invocation) runAhead(view *progress.View, groups []task.Group, scope ledger.Scope) (_ *progress.View, onward task.Onward, err error) {
	c.ahead = true
	for i, group := range groups {
		if !c.hasTimeFor(0) {
			return nil, task.OwnState(group.Step), nil
		}
		// The step before took time, in which the run may have been stopped.
		if i > 0 && view != nil {
			if current, err := c.h.Ledger.Current(c.ctx, c.on(view, group.Step, scope).guarded()...); err != nil {
				return nil, 0, err
			} else if !current {
				view = nil
			}
		}
		view, _, err = c.do(view, group.Step, scope, task.Request{Op: task.OpStep})
		c.busy = true
		room.Leave(c.ctx)
		switch signal, isSignal := errors.AsType[*task.Signal](err); {
		case err == nil:
		case !isSignal || signal.Name == task.Stop || signal.Name == task.Failed:
			return nil, 0, err
		case signal.Name == task.Park:
			return nil, task.ParkedState(group.Step), nil
		default:
			return nil, task.OwnState(group.Step), nil
		}
	}
	return view, 0, nil
}
