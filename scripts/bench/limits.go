//go:build linux

package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"strings"
	"time"
)

// limits passes each limit, in a process of its own, and requires a refusal that names it.
func (b *bench) limits(ctx context.Context) (err error) {
	table := report{"Past the limit\tTime (ms)\tPeak memory (MiB)\tRefusal"}
	defer table.print()
	shop, err := openShop(answerExcessively(bomb()))
	if err != nil {
		return err
	}
	defer shop.close()
	try := func(cases []excess, refuse func(context.Context, *server, excess) (rebuff, error)) {
		for _, c := range cases {
			if !b.wants(c.name) {
				continue
			}
			ctx, cancel := context.WithTimeout(ctx, time.Minute)
			s, failed := b.project(shop.url, map[string]string{"main": c.workflow})
			var got rebuff
			if failed == nil {
				got, failed = refuse(ctx, s, c)
			}
			cancel()
			if failed == nil && !strings.Contains(got.message, c.want) {
				failed = fmt.Errorf("%q is not in %.300q", c.want, got.message)
			}
			if failed != nil {
				err = errors.Join(err, fmt.Errorf("%s: %w", c.name, failed))
			}
			line, _, _ := strings.Cut(got.message, "\n")
			table.add("%s\t%.0f\t%.0f\t%.140s", c.name, milliseconds(got.took), got.peakMiB, line)
		}
	}
	try(excessiveFiles(), refuseFile)
	try(excessiveRuns(), refuseRun)
	return err
}

type rebuff struct {
	message string
	took    time.Duration
	peakMiB float64
}

func refuseFile(ctx context.Context, s *server, _ excess) (rebuff, error) {
	began := time.Now()
	check, err := launch(s.dir, nil, s.binary, "check", "main.yaml")
	if err != nil {
		return rebuff{}, err
	}
	defer check.kill()
	// The peak that Linux reports at an exit counts the parent's memory too, so it is read while the child lives.
	var got rebuff
	for {
		got.peakMiB = max(got.peakMiB, check.usage().peakMiB)
		select {
		case <-time.After(2 * time.Millisecond):
		case <-ctx.Done():
			return got, ctx.Err()
		case <-check.exited:
			output, err := os.ReadFile(check.log)
			if got.took, got.message = time.Since(began), string(output); check.command.ProcessState.ExitCode() != 1 {
				err = fmt.Errorf("check ended with %s", check.command.ProcessState)
			}
			return got, err
		}
	}
}

func refuseRun(ctx context.Context, s *server, c excess) (rebuff, error) {
	if err := s.boot(ctx); err != nil {
		return rebuff{}, err
	}
	defer s.kill()
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, s.url+"/v1/workflows/main/runs?wait=20s", bytes.NewReader(c.input))
	if err != nil {
		return rebuff{}, err
	}
	request.Header.Set("Expect", "100-continue")
	if c.gzipped {
		request.Header.Set("Content-Encoding", "gzip")
	}
	var r run
	began := time.Now()
	if err = send(request, &r); err == nil {
		err = s.follow(ctx, &r, "failed")
	}
	got := rebuff{r.Error.Category + ": " + r.Error.Message, time.Since(began), s.usage().peakMiB}
	if answer, ok := errors.AsType[*refusal](err); ok && answer.status/100 == 4 {
		got.message, err = fmt.Sprintf("%d: %s", answer.status, answer.detail()), nil
	}
	return got, err
}
