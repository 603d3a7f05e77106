//go:build linux

package main

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"net/http"
	"sync/atomic"
	"time"
)

const (
	fetchFile = `
steps:
  - {id: get, http: {url: "${{ vars.SHOP }}"}}`
	sendFile = `
  - {id: put, http: {method: PUT, url: "${{ vars.SHOP }}", body: "${{ steps.get.output.body }}"}}`
	passFileOn = `
  - {id: copy, set: ["${{ steps.get.output.body }}"]}
  - id: each
    foreach:
      items: ${{ steps.copy.output }}
      steps: [{id: put, http: {method: POST, url: "${{ vars.SHOP }}", multipart: {scan: {file: "${{ item }}", name: scan.pdf}}}}]
output: ${{ steps.copy.output }}`
)

// files fetches the largest file and sends it on, each time in a new process.
func (b *bench) files(ctx context.Context) error {
	table := report{"A file of 32 MiB is sent\tRun (s)\tPeak memory (MiB)"}
	defer table.print()
	file := make([]byte, largestBody)
	_, _ = rand.Read(file) // It never fails.
	for _, way := range []struct{ name, steps string }{{"as a body", sendFile}, {"in a form, after set and foreach", passFileOn}} {
		if !b.wants(way.name) {
			continue
		}
		if err := b.relayFile(ctx, way.name, fetchFile+way.steps, file, &table); err != nil {
			return fmt.Errorf("%s: %w", way.name, err)
		}
	}
	return nil
}

func (b *bench) relayFile(ctx context.Context, name, workflow string, file []byte, table *report) error {
	var intact atomic.Bool
	shop, err := openShop(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodGet {
			_, _ = w.Write(file)
			return
		}
		body, _ := io.ReadAll(r.Body) // A short read shows as a changed file.
		intact.Store(bytes.Contains(body, file))
	})
	if err != nil {
		return err
	}
	defer shop.close()
	s, err := b.serve(ctx, shop.url, map[string]string{"main": workflow})
	if err != nil {
		return err
	}
	defer s.kill()
	began := time.Now()
	if _, err := s.finish(ctx, "main", []byte("{}"), "succeeded"); err != nil {
		return err
	}
	if !intact.Load() {
		return errors.New("the file has not arrived intact")
	}
	table.add("%s\t%.1f\t%.0f", name, time.Since(began).Seconds(), s.usage().peakMiB)
	return nil
}
