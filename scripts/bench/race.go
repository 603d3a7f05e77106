//go:build linux

package main

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/reprise/reprise/scripts/bench/peers/order"
)

const (
	// firstTries is the pause between tries at a server that is starting.
	firstTries = time.Millisecond
	warmUpRuns = 320
	loneRuns   = 300
)

// The figures of one turn.
const (
	throughput = iota
	latency
	memory
	firstRun
	cpuPerRun
	figures
)

var figureNames = [figures]struct{ name, target string }{
	throughput: {"Runs per second, 32 callers", "3 or more"},
	latency:    {"Median run, 1 caller (ms)", "0.33 or less"},
	memory:     {"Peak memory (MiB)", "0.25 or less"},
	firstRun:   {"Start to first finished run (ms)", "0.25 or less"},
	cpuPerRun:  {"CPU time per run (ms)", ""},
}

type entrant struct {
	name  string
	enter func(ctx context.Context, c *contestant, shop string) error
	// taken holds each figure of each turn.
	taken [figures][]float64
}

// race gives the contestants turns, each in a new process on empty data, so that a change in the
// machine's load falls on all of them.
func (b *bench) race(ctx context.Context) error {
	reprise, restate := &entrant{name: "Reprise", enter: b.enterReprise}, &entrant{name: "Restate", enter: b.enterRestate}
	entrants := slices.DeleteFunc([]*entrant{reprise, restate, {name: "Plain Go", enter: b.enterPlain}}, func(e *entrant) bool { return !b.wants(e.name) })
	for round := range b.rounds {
		for i := range entrants {
			next := entrants[(round+i)%len(entrants)]
			if err := b.turn(ctx, next); err != nil {
				return fmt.Errorf("%s: %w", next.name, err)
			}
		}
	}
	table := report{fmt.Sprintf("Median (range) of %d turns", b.rounds)}
	for _, e := range entrants {
		table[0] += "\t" + e.name
	}
	table[0] += "\tReprise/Restate\tTarget"
	for figure, label := range figureNames {
		row, ratio := label.name, ""
		for _, e := range entrants {
			taken := e.taken[figure]
			row += fmt.Sprintf("\t%s (%s-%s)", rounded(median(taken)), rounded(slices.Min(taken)), rounded(slices.Max(taken)))
		}
		if reprise.taken[figure] != nil && restate.taken[figure] != nil {
			ratio = fmt.Sprintf("%.2f", median(reprise.taken[figure])/median(restate.taken[figure]))
		}
		table.add("%s\t%s\t%s", row, ratio, label.target)
	}
	table.print()
	return nil
}

func rounded(figure float64) string {
	if figure < 100 {
		return fmt.Sprintf("%.3g", figure)
	}
	return fmt.Sprintf("%.0f", figure)
}

func (b *bench) turn(ctx context.Context, e *entrant) error {
	ctx, cancel := context.WithTimeout(ctx, b.duration+2*time.Minute)
	defer cancel()
	shop, err := openShop(giveReceipt)
	if err != nil {
		return err
	}
	defer shop.close()
	c := &contestant{}
	defer c.kill()
	if err := e.enter(ctx, c, shop.url); err != nil {
		return err
	}
	once := func(number int) error {
		receipt, err := c.run(ctx, fmt.Appendf(nil, `{"order":"order-%d"}`, number))
		if want := order.Steps[len(order.Steps)-1] + "-1"; err == nil && receipt.ID != want {
			return fmt.Errorf("a run gave %q, not %q", receipt.ID, want)
		}
		return err
	}
	note := func(figure int, value float64) { e.taken[figure] = append(e.taken[figure], value) }

	if err := c.main.until(ctx, firstTries, func() error { return once(0) }); err != nil {
		return err
	}
	note(firstRun, milliseconds(time.Since(c.began)))
	if _, err := together(func(number int) bool { return number <= warmUpRuns }, once); err != nil {
		return err
	}

	times := make([]time.Duration, loneRuns)
	for i := range times {
		began := time.Now()
		if err := once(i); err != nil {
			return err
		}
		times[i] = time.Since(began)
	}
	note(latency, milliseconds(median(times)))

	began, cpu, calls := time.Now(), c.cpu(), shop.calls.Load()
	runs, err := together(func(int) bool { return time.Since(began) < b.duration }, once)
	if err != nil {
		return err
	}
	if calls = shop.calls.Load() - calls; int(calls) != runs*len(order.Steps) {
		return fmt.Errorf("%d runs made %d calls", runs, calls)
	}
	note(throughput, float64(runs)/time.Since(began).Seconds())
	note(cpuPerRun, milliseconds(c.cpu()-cpu)/float64(runs))
	note(memory, c.main.usage().peakMiB)
	return nil
}
