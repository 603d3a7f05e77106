package sqlite

import (
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/reprise/reprise/shared/ledger/table"
)

func runRow(number int, status string, size int) table.Row {
	id := fmt.Sprintf("%026d", number)
	row := table.Row{Key: table.Key{Partition: "run#" + id, Sort: "run"}, Version: status, Data: make([]byte, size)}
	row.Entries[0] = table.Key{Partition: status, Sort: id}
	row.Entries[1] = table.Key{Partition: "checkout#" + status, Sort: id}
	if status == "running" {
		row.Entries[2] = table.Key{Partition: "due", Sort: id}
	}
	return row
}

// fiveSteps makes the calls of one run with five actions: 12 writes and 12 reads.
func fiveSteps(ctx context.Context, store *Store, number int) (err error) {
	write := func(row table.Row, ifVersion string) {
		if err == nil {
			err = store.Write(ctx, table.Write{Row: row, IfVersion: ifVersion})
		}
	}
	get := func(keys ...table.Key) {
		if err == nil {
			_, err = store.Get(ctx, keys...)
		}
	}
	run := runRow(number, "running", 500)
	write(run, "")
	for _, name := range []string{"s#reserve", "s#charge", "s#pack", "s#ship", "s#notify"} {
		step := table.Key{Partition: run.Key.Partition, Sort: name}
		get(run.Key, step)
		write(table.Row{Key: step, Version: "claimed", Data: make([]byte, 400)}, "")
		get(run.Key)
		write(table.Row{Key: step, Version: "recorded", Data: make([]byte, 700)}, "claimed")
	}
	get(run.Key)
	write(runRow(number, "succeeded", 600), "running")
	if err == nil {
		_, err = store.Query(ctx, table.Range{Partition: run.Key.Partition, Limit: 100})
	}
	return err
}

func BenchmarkRun(b *testing.B) {
	for _, callers := range []int{1, 32} {
		b.Run(fmt.Sprint("callers=", callers), func(b *testing.B) {
			store := openFresh(b)
			var started atomic.Int64
			var done sync.WaitGroup
			b.ReportAllocs()
			b.ResetTimer()
			for range callers {
				done.Go(func() {
					for number := int(started.Add(1)); number <= b.N; number = int(started.Add(1)) {
						if err := fiveSteps(b.Context(), store, number); err != nil {
							b.Error(err)
							return
						}
					}
				})
			}
			done.Wait()
			b.ReportMetric(float64(b.N)/b.Elapsed().Seconds(), "runs/s")
		})
	}
}

// BenchmarkTwelveSyncs is the disk's share of a lone run.
func BenchmarkTwelveSyncs(b *testing.B) {
	file, err := os.Create(filepath.Join(b.TempDir(), "log"))
	must(b, err)
	page := make([]byte, 4096)
	for b.Loop() {
		for i := range 12 {
			_, err := file.WriteAt(page, int64(i*len(page)))
			must(b, err)
			must(b, file.Sync())
		}
	}
	must(b, file.Close())
}

// BenchmarkIndexPage reads the newest page, and pages from anywhere, which miss SQLite's page cache.
func BenchmarkIndexPage(b *testing.B) {
	const size = 50
	for _, rows := range []int{10_000, 1_000_000} {
		b.Run(fmt.Sprint("rows=", rows), func(b *testing.B) {
			store := openFresh(b)
			must(b, store.file.transact(func() (err error) {
				for number := 0; number < rows && err == nil; number++ {
					row := runRow(number, "succeeded", 300)
					_, err = store.file.insert(&row)
				}
				return err
			}))
			readBefore := func(b *testing.B, number int) {
				within := table.Range{Partition: "succeeded", Before: fmt.Sprintf("%026d", number), Descending: true, Limit: size}
				if page, err := store.QueryIndex(b.Context(), 0, within); err != nil || len(page) != size {
					b.Fatalf("got %d rows and %v", len(page), err)
				}
			}
			b.Run("newest", func(b *testing.B) {
				for b.Loop() {
					readBefore(b, rows)
				}
			})
			b.Run("anywhere", func(b *testing.B) {
				for b.Loop() {
					readBefore(b, size+rand.IntN(rows-size))
				}
			})
		})
	}
}
