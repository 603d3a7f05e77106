package sqlite

import (
	"errors"
	"fmt"
	"runtime"
	"slices"
	"sync"
	"testing"

	"github.com/reprise/reprise/shared/ledger/table"
)

// writeTogether queues the calls in order, behind a commit that seems to be in progress.
func writeTogether(t *testing.T, store *Store, calls ...[]table.Write) []error {
	store.waiting.committing = true
	queued := func() int {
		store.waiting.mu.Lock()
		defer store.waiting.mu.Unlock()
		return len(store.waiting.requests)
	}
	errs := make([]error, len(calls))
	var done sync.WaitGroup
	for i, writes := range calls {
		done.Go(func() { errs[i] = store.Write(t.Context(), writes...) })
		for queued() <= i {
			runtime.Gosched()
		}
	}
	store.waiting.handOver()
	done.Wait()
	return errs
}

func TestWritesOfOneBatchSeeEachOther(t *testing.T) {
	store := openFresh(t)
	must(t, store.Write(t.Context(), put("again", "1", "")))
	remove := func(sort, ifVersion string) table.Write {
		write := put(sort, "", ifVersion)
		write.Op = table.Delete
		return write
	}
	got := writeTogether(t, store,
		[]table.Write{put("a", "1", ""), put("brief", "1", "")},
		[]table.Write{put("loser", "1", ""), put("a", "other", "")},
		[]table.Write{put("a", "2", "1"), remove("brief", "1"), remove("again", "1")},
		[]table.Write{put("again", "2", "")},
	)
	if want := []error{nil, table.ErrConflict, nil, nil}; !slices.EqualFunc(got, want, errors.Is) {
		t.Fatalf("got %v, want %v", got, want)
	}
	for range 2 {
		for sort, want := range map[string]string{"a": "2", "brief": "", "loser": "", "again": "2"} {
			wantVersion(t, store, sort, want)
		}
		store.cache.clear()
	}
}

func TestFailedBatchReportsNoConflictWithItself(t *testing.T) {
	store := openFresh(t)
	pragma(t, store, "max_page_count = "+pragma(t, store, "page_count"))
	large := put("a", "1", "")
	large.Row.Data = make([]byte, 100<<10)
	for _, err := range writeTogether(t, store, []table.Write{put("b", "1", "")}, []table.Write{large}, []table.Write{put("a", "2", "")}) {
		wantError(t, err, table.ErrUnavailable)
	}
	wantVersion(t, store, "b", "")
}

func TestYoungPartitionIsReadWithoutTheFile(t *testing.T) {
	store := openFresh(t)
	must(t, store.Write(t.Context(), put("a", "1", "")))
	opened := store.file
	store.file = nil
	defer func() { store.file = opened }()

	wantVersion(t, store, "a", "1")
	wantVersion(t, store, "never read before", "")
	if rows, err := store.Query(t.Context(), table.Range{Partition: "run", Limit: 5}); err != nil || len(rows) != 1 {
		t.Fatalf("got %v and %v", rows, err)
	}
}

func TestCacheKeepsToItsBudget(t *testing.T) {
	const budget = 64 << 10
	c := newCache(budget)
	for i := range 5000 {
		c.putFirst(fmt.Sprint("empty", i), nil, true)
		c.put(&record{Row: table.Row{Key: table.Key{Partition: fmt.Sprint(i % 2 * i), Sort: fmt.Sprint(i % 300)}, Data: make([]byte, i)}})
		held := 0
		for _, p := range c.partitions {
			for _, r := range p.records {
				held += r.size()
			}
		}
		if held > c.size || c.size > budget || len(c.partitions) > budget/overhead {
			t.Fatalf("after %d rows: %d bytes held, %d counted, %d partitions", i, held, c.size, len(c.partitions))
		}
	}
}

// Reads by key come from the cache, and reads by index from the file: neither may lag the other.
func TestReadsNeverGoBackInTime(t *testing.T) {
	store := openFresh(t)
	const last = "0200"
	var writer sync.WaitGroup
	defer writer.Wait()
	writer.Go(func() {
		for i, previous := 1, ""; previous != last; i++ {
			next := put("a", fmt.Sprintf("%04d", i), previous)
			next.Row.Entries[0] = next.Row.Key
			if err := store.Write(t.Context(), next); err != nil {
				t.Error(err)
				return
			}
			previous = next.Row.Version
		}
	})
	for seen := ""; seen != last && !t.Failed(); {
		indexed, err := store.QueryIndex(t.Context(), 0, table.Range{Partition: "run", Limit: 1})
		must(t, err)
		keyed, err := store.Get(t.Context(), table.Key{Partition: "run", Sort: "a"})
		must(t, err)
		for _, row := range append(indexed, keyed...) {
			if row.Version < seen {
				t.Fatalf("read version %q after %q", row.Version, seen)
			}
			seen = row.Version
		}
	}
}

func TestOnlyABatchOfUnsyncedWritesSkipsTheSync(t *testing.T) {
	store := openFresh(t)
	unsynced := func(sort string) []table.Write {
		write := put(sort, "1", "")
		write.Unsynced = true
		return []table.Write{write}
	}
	const normal, full = 1, 2
	expect := func(after string, want int, errs ...error) {
		t.Helper()
		must(t, errors.Join(errs...))
		var level int
		must(t, store.file.conn.QueryRowContext(t.Context(), "PRAGMA synchronous").Scan(&level))
		if level != want {
			t.Errorf("%s committed at synchronous = %d, want %d", after, level, want)
		}
	}
	expect("unsynced writes", normal, writeTogether(t, store, unsynced("a"), unsynced("b"))...)
	expect("a mixed batch", full, writeTogether(t, store, unsynced("c"), []table.Write{put("d", "1", "")})...)
	expect("an unsynced write", normal, store.Write(t.Context(), unsynced("e")...))
	expect("a blob", full, store.PutBlob(t.Context(), "name", []byte("data")))
}
