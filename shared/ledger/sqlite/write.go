package sqlite

import (
	"context"
	"runtime"
	"slices"
	"sync"

	"github.com/reprise/reprise/shared/ledger/internal/rules"
	"github.com/reprise/reprise/shared/ledger/table"
)

// request is one call of Write.
type request struct {
	writes []table.Write
	err    error
	// wake receives true if the caller is to commit the next batch, and false once err is set.
	wake chan bool
}

func (r *request) needsSync() bool {
	return slices.ContainsFunc(r.writes, func(write table.Write) bool { return !write.Unsynced })
}

// queue lets the callers that arrive during one commit share the next one, and its sync. One of
// them does the work, so a lone caller waits for no other goroutine.
type queue struct {
	mu         sync.Mutex
	requests   []*request
	committing bool
}

// join queues the request, and waits until it is done or it is its turn to commit.
func (q *queue) join(own *request) (commits bool) {
	q.mu.Lock()
	q.requests = append(q.requests, own)
	if !q.committing {
		q.committing = true
		q.mu.Unlock()
		return true
	}
	own.wake = make(chan bool, 1)
	q.mu.Unlock()
	if commits = <-own.wake; commits {
		// The callers that the last commit released are often about to write again.
		runtime.Gosched()
	}
	return commits
}

// take empties the queue. The first request is that of the caller who commits.
func (q *queue) take() []*request {
	q.mu.Lock()
	defer q.mu.Unlock()
	batch := q.requests
	q.requests = nil
	return batch
}

func (q *queue) handOver() {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.committing = len(q.requests) > 0
	if q.committing {
		q.requests[0].wake <- true
	}
}

// Write implements table.Table. Once queued, a write is finished even if its context ends.
func (s *Store) Write(ctx context.Context, writes ...table.Write) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	if err := rules.CheckWrites(writes); err != nil {
		return err
	}
	own := &request{writes: writes}
	if !s.waiting.join(own) {
		return own.err
	}
	batch := s.waiting.take()
	syncs := slices.ContainsFunc(batch, (*request).needsSync)
	err := s.withFileSyncing(context.Background(), "write rows", syncs, func(f *file) error { return s.commit(f, batch) })
	for _, done := range batch {
		if err != nil {
			// A conflict too may have been with a write that is now undone.
			done.err = err
		}
		if done != own {
			done.wake <- false
		}
	}
	s.waiting.handOver()
	return own.err
}

// change is what a batch does to one row.
type change struct{ before, after *record }

func (s *Store) commit(f *file, batch []*request) error {
	changes, err := s.plan(f, batch)
	switch {
	case err != nil || len(changes) == 0:
		return err
	case len(changes) == 1:
		err = f.apply(changes[0])
	default:
		err = f.transact(func() error {
			for _, next := range changes {
				if err := f.apply(next); err != nil {
					return err
				}
			}
			return nil
		})
	}
	if err != nil {
		s.cache.clear()
		return err
	}
	s.cache.apply(changes)
	return nil
}

// plan decides each request in turn, as if those before it had been committed. Nothing is
// written yet, so a failed condition needs no rollback.
func (s *Store) plan(f *file, batch []*request) ([]*change, error) {
	changes := make([]*change, 0, len(batch))
	byKey := make(map[table.Key]*change, len(batch))
	for _, next := range batch {
		var touched [table.MaxWrites]*change
		for i := range next.writes {
			key := next.writes[i].Row.Key
			if touched[i] = byKey[key]; touched[i] != nil {
				continue
			}
			stored, err := s.load(f, key)
			if err != nil {
				return nil, err
			}
			touched[i] = &change{before: stored, after: stored}
			byKey[key] = touched[i]
		}
		var apply bool
		apply, next.err = rules.Decide(next.writes, func(i int) string { return touched[i].after.Version })
		for i := range next.writes {
			write, target := &next.writes[i], touched[i]
			if !apply || write.Op == table.Check {
				continue
			}
			if target.after == target.before {
				changes = append(changes, target)
			}
			if write.Op == table.Put {
				target.after = &record{Row: rules.AsStored(write.Row)}
			} else {
				target.after = absent(write.Row.Key)
			}
		}
	}
	return changes, nil
}
