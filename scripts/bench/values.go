//go:build linux

package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"sync"
	"sync/atomic"
	"time"
)

// largestBody leaves an output of 32 MiB room for the status and the headers.
const largestBody = 32<<20 - 1<<10

const smallRecord = `{"email":"customer@shop.example","id":9007199254740993,"paid":true,"total":19.90}`

var relay = map[string]string{
	"main": `
on_error: handler
steps:
  - {id: get, http: {url: "${{ vars.SHOP }}/large"}}
  - {id: copy, set: "${{ steps.get.output.body }}"}
  - {id: put, http: {method: PUT, url: "${{ vars.SHOP }}/put", body: "${{ steps.copy.output }}"}}
output: ${{ steps.copy.output }}`,
	"handler": `
steps:
  - {id: tell, http: {method: PUT, url: "${{ vars.SHOP }}/tell", body: "${{ input.run.steps.get.output.body }}"}}`,
}

// listOf repeats the element in a JSON list of nearly that many bytes.
func listOf(element string, size int) []byte {
	return append(append([]byte("["), bytes.Repeat([]byte(element+","), size/(len(element)+1)-1)...), element+"]"...)
}

// values passes the largest value between steps, into the error handler, through a replay and out of the API.
func (b *bench) values(ctx context.Context) error {
	table := report{"32 MiB of\tRun and handler (s)\tReplay (s)\tPeak memory (MiB)"}
	defer table.print()
	for _, shape := range []struct{ name, element string }{
		{"long texts", `"` + string(bytes.Repeat([]byte("text "), 2000)) + `"`},
		{"small records", smallRecord},
	} {
		if !b.wants(shape.name) {
			continue
		}
		if err := b.relay(ctx, shape.name, listOf(shape.element, largestBody), &table); err != nil {
			return fmt.Errorf("%s: %w", shape.name, err)
		}
	}
	return nil
}

func (b *bench) relay(ctx context.Context, name string, value []byte, table *report) error {
	var (
		mended atomic.Bool
		intact sync.Map
	)
	shop, err := openShop(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/large" {
			_, _ = w.Write(value)
			return
		}
		body, _ := io.ReadAll(r.Body) // A short read shows as a changed value.
		if r.URL.Path == "/put" && !mended.Load() {
			w.WriteHeader(http.StatusBadRequest)
		} else {
			intact.Store(r.URL.Path, bytes.Equal(body, value))
		}
	})
	if err != nil {
		return err
	}
	defer shop.close()
	s, err := b.serve(ctx, shop.url, relay)
	if err != nil {
		return err
	}
	defer s.kill()
	arrived := func(path string) error {
		if same, _ := intact.Load(path); same != true {
			return errors.New("the value has not reached " + path + " intact")
		}
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, 2*time.Minute)
	defer cancel()

	began := time.Now()
	r, err := s.finish(ctx, "main", []byte("{}"), "failed")
	if err == nil {
		err = s.until(ctx, 10*time.Millisecond, func() error { return arrived("/tell") })
	}
	if err != nil {
		return err
	}
	failed := time.Now()
	mended.Store(true)
	if err := errors.Join(s.replay(ctx, &r), arrived("/put")); err != nil {
		return err
	}
	replayed := time.Now()
	var output json.RawMessage
	if err := s.get(ctx, "/v1/runs/"+r.ID+"/output", &output); err != nil || !bytes.Equal(output, value) {
		return errors.Join(errors.New("the API does not give the output back"), err)
	}
	table.add("%s\t%.1f\t%.1f\t%.0f", name, failed.Sub(began).Seconds(), replayed.Sub(failed).Seconds(), s.usage().peakMiB)
	return nil
}
