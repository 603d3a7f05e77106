package tabletest

import (
	"crypto/rand"
	"errors"
	"fmt"
	"sync"

	"github.com/reprise/reprise/shared/ledger/table"
)

const racers = 6

// race starts the racers together, and returns the error of each.
func race(run func(racer int) error) []error {
	errs := make([]error, racers)
	start := make(chan struct{})
	var done sync.WaitGroup
	for racer := range racers {
		done.Go(func() {
			<-start
			errs[racer] = run(racer)
		})
	}
	close(start)
	done.Wait()
	return errs
}

func oneClaimWins(s subject) {
	held := ""
	for round := range 4 {
		claim := func(racer int) table.Row { return row("run", "step", fmt.Sprint(round, "/", racer)) }
		var winners []table.Row
		for racer, err := range race(func(racer int) error { return s.table.Write(s.Context(), put(claim(racer), held)) }) {
			if !errors.Is(err, table.ErrConflict) {
				s.ok(err)
				winners = append(winners, claim(racer))
			}
		}
		s.same(s.get(key("run", "step")), winners...)
		held = winners[0].Version
	}
}

// grow adds a byte to each row, in one write, and tries until it wins.
func (s subject) grow(keys ...table.Key) error {
	for {
		rows, err := s.table.Get(s.Context(), keys...)
		if err != nil {
			return err
		}
		var writes []table.Write
		for _, old := range rows {
			writes = append(writes, put(table.Row{Key: old.Key, Version: rand.Text(), Data: make([]byte, len(old.Data)+1)}, old.Version))
		}
		if err := s.table.Write(s.Context(), writes...); !errors.Is(err, table.ErrConflict) {
			return err
		}
	}
}

func noLostUpdate(s subject) {
	counter := key("run", "counter")
	s.ok(errors.Join(race(func(int) error { return errors.Join(s.grow(counter), s.grow(counter)) })...))
	if got := len(s.get(counter)[0].Data); got != 2*racers {
		s.Fatalf("the counter is %d after %d additions", got, 2*racers)
	}
}

func overlappingTransactions(s subject) {
	counters := []table.Key{key("a", "n"), key("b", "n"), key("c", "n")}
	s.ok(errors.Join(race(func(racer int) error { return s.grow(counters[racer%3], counters[(racer+1)%3]) })...))
	for _, counter := range s.get(counters...) {
		if want := 2 * racers / 3; len(counter.Data) != want {
			s.Errorf("counter %s is %d, want %d", counter.Key.Partition, len(counter.Data), want)
		}
	}
}

func conflictsAreIsolated(s subject) {
	own := func(racer int) table.Row { return row("run", fmt.Sprint(racer), "1") }
	errs := race(func(racer int) error {
		return s.table.Write(s.Context(), put(own(racer), ""), check(key("run", "guard"), []string{"", "stale"}[racer%2]))
	})
	for racer, err := range errs {
		want, wantErr := own(racer), error(nil)
		if racer%2 == 1 {
			want, wantErr = table.Row{Key: want.Key}, table.ErrConflict
		}
		if !errors.Is(err, wantErr) {
			s.Errorf("racer %d: got %v, want %v", racer, err, wantErr)
		}
		s.holds(want)
	}
}
