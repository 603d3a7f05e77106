//go:build linux

package main

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"sync"
	"time"
)

// crowd measures what runs do to each other: many with large values, and many that hang.
func (b *bench) crowd(ctx context.Context) (err error) {
	if b.wants("values") {
		err = b.crowdOfValues(ctx)
	}
	if b.wants("hanging") {
		err = errors.Join(err, b.crowdThatHangs(ctx))
	}
	return err
}

func (b *bench) crowdOfValues(ctx context.Context) error {
	const runs = 100
	value := listOf(smallRecord, 5<<20)
	shop, err := openShop(func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(value) })
	if err != nil {
		return err
	}
	defer shop.close()
	s, err := b.serve(ctx, shop.url, map[string]string{"main": fetchFile + "\noutput: ${{ len(steps.get.output.body) }}"})
	if err != nil {
		return err
	}
	defer s.kill()
	var (
		going sync.WaitGroup
		errs  [runs]error
	)
	began := time.Now()
	for i := range runs {
		going.Go(func() { _, errs[i] = s.finish(ctx, "main", []byte("{}"), "succeeded") })
	}
	going.Wait()
	fmt.Printf("%d runs at once, each with 5 MiB of JSON: %.1f s, peak memory %.0f MiB\n", runs, time.Since(began).Seconds(), s.usage().peakMiB)
	return errors.Join(errs[:]...)
}

func (b *bench) crowdThatHangs(ctx context.Context) error {
	const loops, atOnce = 125, 40
	shop, err := openShop(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/hang" {
			<-r.Context().Done()
			return
		}
		giveReceipt(w, r)
	})
	if err != nil {
		return err
	}
	defer shop.close()
	s, err := b.serve(ctx, shop.url, map[string]string{"healthy": onePost, "hangs": fmt.Sprintf(`
steps:
  - id: each
    foreach: {items: "${{ 1..%d }}", concurrency: %[1]d, steps: [{id: get, timeout: 10m, http: {url: "${{ vars.SHOP }}/hang"}}]}`, atOnce)})
	if err != nil {
		return err
	}
	defer s.kill()
	usual, err := s.medianRun(ctx, "healthy")
	if err != nil {
		return err
	}
	before := shop.calls.Load()
	for range loops {
		if _, err := s.start(ctx, "hangs", "0s", []byte("{}")); err != nil {
			return err
		}
	}
	if err := s.until(ctx, 50*time.Millisecond, func() error { return shop.reached(before + loops*atOnce) }); err != nil {
		return err
	}
	beside, err := s.medianRun(ctx, "healthy")
	fmt.Printf("A healthy run takes %.2f ms alone, and %.2f ms beside %d hanging attempts: %.2f times as long, with a peak memory of %.0f MiB\n",
		milliseconds(usual), milliseconds(beside), loops*atOnce, float64(beside)/float64(usual), s.usage().peakMiB)
	return err
}
