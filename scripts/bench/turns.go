//go:build linux

package main

import (
	"context"
	"fmt"
	"time"
)

// events measures how long an event takes to end its run, beside few runs that wait and beside many.
// It does so at once, and again when the sweep has begun to look at them, a minute after their start.
func (b *bench) events(ctx context.Context) error {
	const woken, firstLook = 100, 65 * time.Second
	servers, ids, loading := map[int]*server{}, map[int][]string{}, time.Now()
	for _, waiting := range []int{woken, b.size} {
		s, err := b.serve(ctx, "", map[string]string{"main": `steps: [{id: paid, await: {event: payment, key: "${{ input.n }}"}}]`})
		if err != nil {
			return err
		}
		defer s.kill()
		servers[waiting], ids[waiting] = s, make([]string, waiting+1)
		if _, err := together(func(n int) bool { return n <= waiting }, func(n int) error {
			r, err := s.start(ctx, "main", "20s", fmt.Appendf(nil, `{"n":%d}`, n))
			ids[waiting][n] = r.ID
			return err
		}); err != nil {
			return err
		}
	}
	for half, when := range []string{"At once", "During the sweep"} {
		time.Sleep(time.Until(loading.Add(time.Duration(half) * firstLook)))
		took := map[int][]time.Duration{}
		for turn := 1 + half; turn <= woken; turn += 2 {
			for waiting, s := range servers {
				n, began := turn*(waiting/woken), time.Now()
				if err := call(ctx, s.url+"/v1/events/payment", fmt.Appendf(nil, `{"key":"%d"}`, n), nil); err != nil {
					return err
				}
				if err := s.until(ctx, 100*time.Microsecond, func() error { return s.hasSucceeded(ctx, ids[waiting][n]) }); err != nil {
					return err
				}
				took[waiting] = append(took[waiting], time.Since(began))
				time.Sleep(50 * time.Millisecond) // So that they cover a few seconds.
			}
		}
		few, many := median(took[woken]), median(took[b.size])
		fmt.Printf("%s, an event ends its run in %.2f ms with %d runs waiting, and in %.2f ms with %d: %.2f times as long\n",
			when, milliseconds(few), woken, milliseconds(many), b.size, float64(many)/float64(few))
	}
	return nil
}

// queue measures how long the runs that are queued on one key take to drain. The two sizes take
// turns, so that a change in the machine's load falls on both.
func (b *bench) queue(ctx context.Context) error {
	took := map[int][]time.Duration{}
	for range b.rounds {
		for _, runs := range []int{1000, 10_000, 1000} {
			drained, err := b.drain(ctx, runs)
			if err != nil {
				return err
			}
			took[runs] = append(took[runs], drained)
		}
	}
	short, long := median(took[1000]), median(took[10_000])
	fmt.Printf("1,000 runs drain in %.1f s, and 10,000 in %.1f s: %.1f times as long\n", short.Seconds(), long.Seconds(), float64(long)/float64(short))
	return nil
}

func (b *bench) drain(ctx context.Context, runs int) (time.Duration, error) {
	shop, err := openShop(giveReceipt)
	if err != nil {
		return 0, err
	}
	defer shop.close()
	s, err := b.serve(ctx, shop.url, map[string]string{"main": "concurrency: {limit: 1}\n" + onePost})
	if err != nil {
		return 0, err
	}
	defer s.kill()
	if err := call(ctx, s.url+"/v1/workflows/main/pause", []byte("{}"), nil); err != nil {
		return 0, err
	}
	began := time.Now()
	if _, err := together(func(n int) bool { return n <= runs }, func(int) error {
		_, err := s.start(ctx, "main", "0s", []byte("{}"))
		return err
	}); err != nil {
		return 0, err
	}
	fmt.Printf("%d runs are queued in %.1f s\n", runs, time.Since(began).Seconds())
	began = time.Now()
	if err := call(ctx, s.url+"/v1/workflows/main/resume", []byte("{}"), nil); err != nil {
		return 0, err
	}
	err = s.until(ctx, 10*time.Millisecond, func() error { return shop.reached(int64(runs)) })
	return time.Since(began), err
}

// repeat measures a loop of a tenth of the size, and of the whole.
func (b *bench) repeat(ctx context.Context) error {
	table := report{"Rounds\tTime (s)\tFor each (ms)\tPeak memory (MiB)"}
	defer table.print()
	shop, err := openShop(giveReceipt)
	if err != nil {
		return err
	}
	defer shop.close()
	for _, rounds := range []int{b.size / 10, b.size} {
		s, err := b.serve(ctx, shop.url, map[string]string{"main": fmt.Sprintf(`
steps:
  - id: pages
    repeat: {max: %d, until: "${{ index + 1 == %[1]d }}", steps: [{id: get, http: {url: "${{ vars.SHOP }}/page"}}, {id: keep, set: 1}]}
output: ${{ steps.pages.output.rounds }}`, rounds)})
		if err != nil {
			return err
		}
		defer s.kill()
		began := time.Now()
		if _, err := s.finish(ctx, "main", []byte("{}"), "succeeded"); err != nil {
			return err
		}
		took := time.Since(began)
		table.add("%d\t%.1f\t%.2f\t%.0f", rounds, took.Seconds(), milliseconds(took)/float64(rounds), s.usage().peakMiB)
	}
	return nil
}
