package local

import (
	"context"
	"errors"
	"runtime"
	"time"

	"github.com/reprise/reprise/functions/triggers/schedule"
)

const (
	sweepEvery = time.Second
	// sweepRest keeps the looks at many waiting runs to a twentieth of the store's time.
	sweepRest = 5 * time.Millisecond
	// drainTime is how long a shutdown waits for attempts in flight. One that takes longer counts
	// as a crash at the next start.
	drainTime = 10 * time.Second
	// mostAtWork bounds the handlers in flight for one workflow, and so their memory and their sockets.
	mostAtWork = 5000
	// largeAtWork bounds the text of the large values that handlers hold. Decoded, it takes up to ten times as much.
	largeAtWork = 12 << 20
	// From busyAt handlers in flight, runs are resumed at no more than one in each pause.
	busyAt = 32
	pause  = 2 * time.Millisecond
)

// Serve resumes unfinished runs and serves until the context ends. It then lets requests and
// attempts in flight finish, and gives up the data folder.
func (s *Server) Serve(ctx context.Context) error {
	s.workers.Go(s.resume)
	s.workers.Go(s.sweep)
	s.workers.Go(s.tick)
	if s.exportSpans != nil {
		s.workers.Go(func() { s.exportSpans(s.life) })
	}
	if s.config.Queues {
		s.workers.Go(s.readQueues)
	}
	s.workers.Go(func() { s.project.watch(s.life, s.clock, s.reconsider) })

	failed := make(chan error, 1)
	go func() { failed <- s.http.Serve(s.listener) }()
	select {
	case err := <-failed:
		return errors.Join(err, s.shutDown())
	case <-ctx.Done():
		return s.shutDown()
	}
}

// resume may fail for some runs: the sweep finds those when they are next due.
func (s *Server) resume() { s.report("resume every unfinished run", s.system.Settle.Resume(s.life)) }

func (s *Server) reconsider() {
	s.report("apply the services' new settings", s.system.Services.Reconsider(s.life))
}

func (s *Server) tick() {
	saved, err := s.data.agenda()
	s.report("tell which ticks were missed", err)
	ticker := &schedule.Ticker{
		Clock: s.clock, Handler: schedule.Handler{Catalog: s.project.catalog, Runs: schedule.Through(s.system.Runs), Log: s.log},
		Saved: saved, Save: func(agenda schedule.Agenda) { s.report("note the next ticks", s.data.saveAgenda(agenda)) },
	}
	ticker.Run(s.life)
}

// pace keeps a backlog from crowding out new work. It slows down and never stops, since the
// handlers in flight may only be waiting for a slow service.
func (s *Server) pace(ctx context.Context) error {
	runtime.Gosched() // So that those just started are counted.
	if s.engine.InFlight() < busyAt {
		return nil
	}
	return s.clock.Sleep(ctx, pause)
}

// sweep does what a rule and DynamoDB's time to live do on AWS.
func (s *Server) sweep() {
	for last := ""; ; {
		_, expiryErr := s.data.store.DeleteExpired(s.life, s.clock.Now())
		err := errors.Join(s.bulk.Resume(s.life), s.system.Settle.Sweep(s.life), expiryErr)
		if err == nil {
			last = ""
		} else if err.Error() != last { // A full disk would otherwise be reported each second.
			last = err.Error()
			s.report("finish a sweep", err)
		}
		if s.clock.Sleep(s.life, sweepEvery) != nil {
			return
		}
	}
}

func (s *Server) shutDown() error {
	s.end()
	ctx, cancel := context.WithTimeout(context.Background(), drainTime)
	defer cancel()
	s.engine.Close()
	if s.http.Shutdown(ctx) != nil {
		_ = s.http.Close() // It only repeats the listener's error.
	}
	s.workers.Wait()
	if inFlight := s.engine.InFlight(); inFlight > 0 {
		s.project.say("waiting up to %s for the steps in flight (%d); interrupt again to stop now", drainTime, inFlight)
	}
	if s.engine.Wait(ctx) != nil {
		s.project.say("stopped with steps in flight: the next start resumes their runs")
	}
	return errors.Join(s.system.Settle.FinishErasures(context.Background()), s.data.close())
}
