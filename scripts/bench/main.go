//go:build linux

// Bench builds the reprise binary and measures it from outside.
//
//	go run -C scripts/bench . [flags] [MEASUREMENT]...
//
// With no argument it runs race: Reprise beside Restate and plain Go.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"maps"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"
	"text/tabwriter"
	"time"
)

// bench is what every measurement needs.
type bench struct {
	// work holds the binaries, and each server's project, data and log.
	work    string
	reprise string

	rounds   int
	duration time.Duration
	size     int
	only     string
}

var measurements = map[string]func(*bench, context.Context) error{
	"race": (*bench).race, "foreach": (*bench).foreach, "waiting": (*bench).waiting,
	"values": (*bench).values, "files": (*bench).files, "limits": (*bench).limits, "disk": (*bench).disk,
	"crowd": (*bench).crowd, "events": (*bench).events, "queue": (*bench).queue, "repeat": (*bench).repeat, "tracing": (*bench).tracing,
}

func main() {
	b := &bench{}
	flag.IntVar(&b.rounds, "rounds", 5, "race: how often each contestant takes its turn")
	flag.DurationVar(&b.duration, "for", 5*time.Second, "race: how long a turn keeps 32 callers busy")
	flag.IntVar(&b.size, "size", 100_000, "foreach: items; waiting, events: runs; repeat: rounds")
	flag.StringVar(&b.only, "only", "", "only the contestants or cases whose name holds this `text`")
	flag.StringVar(&b.reprise, "reprise", "", "measure this `binary` rather than build one")
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := b.run(ctx, flag.Args())
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func (b *bench) run(ctx context.Context, names []string) (err error) {
	if len(names) == 0 {
		names = []string{"race"}
	}
	for _, name := range names {
		if measurements[name] == nil {
			return fmt.Errorf("no measurement is called %q: choose from %s", name, strings.Join(slices.Sorted(maps.Keys(measurements)), ", "))
		}
	}
	if b.work = os.Getenv(workVariable); b.work == "" {
		return b.buildAndIsolate(ctx, slices.Contains(names, "race"))
	}
	if err := checkIsolated(); err != nil {
		return err
	}
	b.reprise = b.binary("reprise")
	for _, name := range names {
		fmt.Printf("\n%s (load average %s)\n", name, loadAverage())
		if failed := measurements[name](b, ctx); failed != nil {
			err = errors.Join(err, fmt.Errorf("%s: %w", name, failed))
		}
	}
	return err
}

func (b *bench) wants(name string) bool { return strings.Contains(name, b.only) }

// report is a table, written with tabs between its cells.
type report []string

func (r *report) add(format string, args ...any) { *r = append(*r, fmt.Sprintf(format, args...)) }

func (r *report) print() {
	columns := tabwriter.NewWriter(os.Stdout, 0, 0, 3, ' ', 0)
	_, _ = fmt.Fprintln(columns, strings.Join(*r, "\n")) // There is nowhere else to report to.
	_ = columns.Flush()
}

func median[T float64 | time.Duration](values []T) T {
	return slices.Sorted(slices.Values(values))[len(values)/2]
}

func milliseconds(d time.Duration) float64 { return d.Seconds() * 1000 }
