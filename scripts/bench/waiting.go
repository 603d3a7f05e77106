//go:build linux

package main

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

var waits = []struct{ name, status, steps string }{
	{"at a gate", "waiting", `[{id: approve, gate: {prompt: "Ship ${{ input.order }}?"}}]`},
	{"in a back-off", "running", `[{id: send, retry: {delay: 1h}, http: {method: POST, url: "${{ vars.SHOP }}/down"}}]`},
}

// waiting parks runs, kills the server, and has a new one take them up while it is asked for more.
func (b *bench) waiting(ctx context.Context) error {
	table := report{"Runs that wait\tPhase\tSeconds\tPeak memory (MiB)\tOther runs meanwhile: median (ms)\tslowest (ms)"}
	defer table.print()
	shop, err := openShop(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusServiceUnavailable) })
	if err != nil {
		return err
	}
	defer shop.close()
	for _, wait := range waits {
		if !b.wants(wait.name) {
			continue
		}
		if err := b.park(ctx, shop, wait.name, wait.status, wait.steps, &table); err != nil {
			return fmt.Errorf("%s: %w", wait.name, err)
		}
	}
	return nil
}

func (b *bench) park(ctx context.Context, shop *shop, name, status, steps string, table *report) error {
	s, err := b.serve(ctx, shop.url, map[string]string{"main": "steps: " + steps, "other": "steps: [{id: one, set: 1}]"})
	if err != nil {
		return err
	}
	defer func() { s.kill() }()
	phase := func(phase string, work func() error) error {
		began, stop := time.Now(), s.probe(ctx)
		err := work()
		if err == nil {
			err = s.settle(ctx)
		}
		times, failed := stop()
		if err = errors.Join(err, failed); err == nil {
			table.add("%d %s\t%s\t%.1f\t%.0f\t%.1f\t%.0f", b.size, name, phase, (time.Since(began) - quietTime).Seconds(),
				s.usage().peakMiB, milliseconds(median(times)), milliseconds(slices.Max(times)))
		}
		return err
	}
	err = phase("starting them", func() error {
		_, err := together(func(number int) bool { return number <= b.size }, func(number int) error {
			_, err := s.start(ctx, "main", "0s", fmt.Appendf(nil, `{"order": "order-%d"}`, number))
			return err
		})
		return err
	})
	if err != nil {
		return err
	}
	calls := shop.calls.Load()
	s.kill()
	if err := s.boot(ctx); err != nil {
		return err
	}
	if err := phase("after kill -9", func() error { return nil }); err != nil {
		return err
	}
	open, err := s.count(ctx, "/v1/runs?workflow=main&status="+status)
	if err == nil && (open != b.size || shop.calls.Load() != calls) {
		err = fmt.Errorf("after the restart %d runs are %s, and %d calls came early", open, status, shop.calls.Load()-calls)
	}
	if err != nil || status != "waiting" {
		return err
	}
	return s.approveOne(ctx)
}

func (s *server) approveOne(ctx context.Context) error {
	var open struct{ Items []struct{ ID, Run string } }
	if err := s.get(ctx, "/v1/approvals?limit=1", &open); err != nil || len(open.Items) == 0 {
		return errors.Join(errors.New("no approval is listed"), err)
	}
	if err := call(ctx, s.url+"/v1/approvals/"+open.Items[0].ID, []byte(`{"approve": true}`), nil); err != nil {
		return err
	}
	return s.follow(ctx, &run{ID: open.Items[0].Run, Status: "running"}, "succeeded")
}

const quietTime = 2 * time.Second

// settle waits until the server has used under a tenth of a core for quietTime.
func (s *server) settle(ctx context.Context) error {
	before := s.usage().cpu - quietTime
	return s.until(ctx, quietTime, func() error {
		used := s.usage().cpu - before
		if before += used; used > quietTime/10 {
			return errors.New("the server is still busy")
		}
		return nil
	})
}

// probe times a small run ten times a second, until stop is called.
func (s *server) probe(ctx context.Context) (stop func() ([]time.Duration, error)) {
	var (
		times   []time.Duration
		err     error
		stopped atomic.Bool
		probing sync.WaitGroup
	)
	probing.Go(func() {
		for err == nil && !stopped.Load() {
			began := time.Now()
			_, err = s.finish(ctx, "other", []byte("{}"), "succeeded")
			times = append(times, time.Since(began))
			time.Sleep(100 * time.Millisecond)
		}
	})
	return func() ([]time.Duration, error) {
		stopped.Store(true)
		probing.Wait()
		return times, err
	}
}
