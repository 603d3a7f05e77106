//go:build linux

package main

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"
)

// tracing takes turns between a server that exports spans and one that does not.
func (b *bench) tracing(ctx context.Context) error {
	shop, err := openShop(giveReceipt)
	if err != nil {
		return err
	}
	defer shop.close()
	collector, err := openShop(func(_ http.ResponseWriter, r *http.Request) { _, _ = io.Copy(io.Discard, r.Body) })
	if err != nil {
		return err
	}
	defer collector.close()
	var steps strings.Builder
	for i := range 5 {
		fmt.Fprintf(&steps, "\n  - {id: s%d, http: {method: POST, url: \"${{ vars.SHOP }}/pay\"}}", i)
	}
	var servers []*server
	for _, environment := range [][]string{nil, {"OTEL_EXPORTER_OTLP_ENDPOINT=" + collector.url}} {
		s, err := b.project(shop.url, map[string]string{"main": "steps:" + steps.String()})
		if err != nil {
			return err
		}
		s.environment = environment
		if err := s.boot(ctx); err != nil {
			return err
		}
		defer s.kill()
		servers = append(servers, s)
	}
	var took [2]time.Duration
	const turns = 3000
	for turn := range 2 * turns {
		began := time.Now()
		if _, err := servers[turn%2].finish(ctx, "main", []byte("{}"), "succeeded"); err != nil {
			return err
		}
		took[turn%2] += time.Since(began)
	}
	fmt.Printf("A run of five actions takes %.2f ms, and %.2f ms when traced: %.3f times as long\n",
		milliseconds(took[0])/turns, milliseconds(took[1])/turns, float64(took[1])/float64(took[0]))
	return collector.reached(1)
}
