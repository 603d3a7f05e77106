//go:build linux

package main

import (
	"context"
	"fmt"
	"net/http"
	"sync"
	"time"
)

const concurrency = 40

const sendAll = `
steps:
  - id: each
    foreach:
      items: '${{ map(1..input.count, ({id: #, email: "customer-" + string(#) + "@shop.example"})) }}'
      concurrency: 40
      steps:
        - {id: send, http: {method: POST, url: "${{ vars.SHOP }}/send", body: "${{ item }}"}}
output: ${{ steps.each.output.succeeded }}`

// foreach sends a tenth of the items and then all, each in a new server.
func (b *bench) foreach(ctx context.Context) error {
	table := report{"Items\tSeconds\tTime per item (ms)\tCPU time per item (ms)\tPeak memory (MiB)\tMost at once"}
	defer table.print()
	var each []float64
	for _, items := range []int{b.size / 10, b.size} {
		took, err := b.sendItems(ctx, items, &table)
		if err != nil {
			return err
		}
		each = append(each, milliseconds(took)/float64(items))
	}
	table.add("Ratio\t\t%.2f", each[1]/each[0])
	return nil
}

func (b *bench) sendItems(ctx context.Context, items int, table *report) (time.Duration, error) {
	var (
		mutex          sync.Mutex
		inFlight, most int
	)
	count := func(change int) int {
		mutex.Lock()
		defer mutex.Unlock()
		inFlight += change
		most = max(most, inFlight)
		return most
	}
	shop, err := openShop(func(w http.ResponseWriter, r *http.Request) {
		count(+1)
		defer count(-1)
		time.Sleep(time.Millisecond)
		giveReceipt(w, r)
	})
	if err != nil {
		return 0, err
	}
	defer shop.close()
	s, err := b.serve(ctx, shop.url, map[string]string{"main": sendAll})
	if err != nil {
		return 0, err
	}
	defer s.kill()
	began := time.Now()
	r, err := s.finish(ctx, "main", fmt.Appendf(nil, `{"count": %d}`, items), "succeeded")
	if err != nil {
		return 0, err
	}
	took, used := time.Since(began), s.usage()
	if string(r.Output) != fmt.Sprint(items) || shop.calls.Load() != int64(items) || count(0) > concurrency {
		return 0, fmt.Errorf("of %d items %s succeeded, with %d calls and %d at once", items, r.Output, shop.calls.Load(), count(0))
	}
	table.add("%d\t%.1f\t%.3f\t%.3f\t%.0f\t%d", items, took.Seconds(), milliseconds(took)/float64(items), milliseconds(used.cpu)/float64(items), used.peakMiB, count(0))
	return took, nil
}
