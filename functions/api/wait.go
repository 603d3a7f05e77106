package api

import (
	"time"

	"github.com/reprise/reprise/shared/ledger"
)

const (
	// firstPoll is short, and doubles up to Config.Poll, since most runs end soon.
	firstPoll = 50 * time.Millisecond
	// timeToAnswer is kept back from a request's deadline, at which Lambda ends the function.
	timeToAnswer = 2 * time.Second
)

// answerRun sends the run, once it is no longer queued or running, or the wait is over.
func (s *server) answerRun(c *call, status int, run *ledger.Run, wait time.Duration) error {
	shown, err := c.history.Run(c.ctx, s.await(c, run, wait))
	if err != nil {
		return err
	}
	return c.answer(status, shown)
}

// await gives the run as it was last read. A read that fails is no error: the run was accepted,
// and its caller must learn its id.
func (s *server) await(c *call, run *ledger.Run, wait time.Duration) *ledger.Run {
	if deadline, bounded := c.r.Context().Deadline(); bounded {
		wait = min(wait, time.Until(deadline)-timeToAnswer)
	}
	if wait <= 0 || !isBusy(run) {
		return run
	}
	saved, stopWatching := s.System.Ledger.Watch(run.ID)
	defer stopWatching()
	end := s.Clock.Now().Add(wait)
	for pause := firstPoll; ; pause = min(2*pause, s.Poll) {
		now, err := s.System.Ledger.Run(c.ctx, run.ID)
		if err != nil {
			return run
		}
		run = now
		left := end.Sub(s.Clock.Now())
		if !isBusy(run) || left <= 0 {
			return run
		}
		if s.Poll > 0 {
			left = min(left, pause)
		}
		if !s.pause(c, saved, left) {
			return run
		}
	}
}

// pause reports false if there is no point in waiting on.
func (s *server) pause(c *call, saved <-chan struct{}, most time.Duration) bool {
	over := make(chan struct{})
	defer s.Clock.AfterFunc(most, func() { close(over) })()
	select {
	case <-saved:
	case <-over:
	case <-c.r.Context().Done():
		return false
	case <-s.Closing:
		return false
	}
	return true
}

func isBusy(run *ledger.Run) bool {
	return run.Status() == ledger.Running || run.Status() == ledger.Queued
}
