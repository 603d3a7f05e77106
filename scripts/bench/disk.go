//go:build linux

package main

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"sync"
	"time"

	"golang.org/x/sys/unix"
)

// disk lets the server's files stop growing under load, as on a full disk, and then makes room:
// once while it runs on, and once after it has been killed.
func (b *bench) disk(ctx context.Context) error {
	table := report{"Room is made\tAccepted\tRefused with 503\tAccepted and succeeded\tSeconds until they had"}
	defer table.print()
	return errors.Join(b.fill(ctx, "while it runs", false, &table), b.fill(ctx, "after kill -9", true, &table))
}

func (s *server) limitFiles(bytes uint64) error {
	return unix.Prlimit(s.command.Process.Pid, unix.RLIMIT_FSIZE, &unix.Rlimit{Cur: bytes, Max: unix.RLIM_INFINITY}, nil)
}

func (b *bench) fill(ctx context.Context, name string, restart bool, table *report) error {
	ctx, cancel := context.WithTimeout(ctx, 5*time.Minute)
	defer cancel()
	shop, err := openShop(giveReceipt)
	if err != nil {
		return err
	}
	defer shop.close()
	// A result that found no room before the kill is in doubt, and is sent again only under a trusted key.
	s, err := b.serve(ctx, shop.url, map[string]string{"checkout": "defaults: {idempotency: key}\n" + checkout()})
	if err != nil {
		return err
	}
	defer func() { s.kill() }()
	if err := s.limitFiles(6 << 20); err != nil {
		return err
	}
	var (
		mutex    sync.Mutex
		accepted []run
		refused  int
	)
	_, err = together(func(int) bool {
		mutex.Lock()
		defer mutex.Unlock()
		return refused < 1000
	}, func(int) error {
		r, err := s.start(ctx, "checkout", "0s", []byte(`{"order": "A-1"}`))
		mutex.Lock()
		defer mutex.Unlock()
		if answer, ok := errors.AsType[*refusal](err); ok && answer.status == http.StatusServiceUnavailable {
			refused++
			return nil
		}
		accepted = append(accepted, r)
		return err
	})
	if err != nil {
		return err
	}
	if restart {
		s.kill()
		err = s.boot(ctx)
	} else {
		err = s.limitFiles(unix.RLIM_INFINITY)
	}
	began := time.Now()
	for i := 0; i < len(accepted) && err == nil; i++ {
		accepted[i].Status = "running"
		err = s.follow(ctx, &accepted[i], "succeeded")
	}
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	table.add("%s\t%d\t%d\t%[2]d\t%.1[4]f", name, len(accepted), refused, time.Since(began).Seconds())
	return nil
}
