package sqlite

import (
	"database/sql"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/reprise/reprise/shared/ledger/table"
	"github.com/reprise/reprise/shared/ledger/tabletest"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, got, want error) {
	t.Helper()
	if !errors.Is(got, want) {
		t.Fatalf("got %v, want %v", got, want)
	}
}

func openAt(t testing.TB, path string) *Store {
	t.Helper()
	store, err := Open(path)
	must(t, err)
	t.Cleanup(func() { must(t, store.Close()) })
	return store
}

func openFresh(t testing.TB) *Store { return openAt(t, filepath.Join(t.TempDir(), "ledger.db")) }

func pragma(t *testing.T, store *Store, text string) (value string) {
	t.Helper()
	must(t, store.file.conn.QueryRowContext(t.Context(), "PRAGMA "+text).Scan(&value))
	return value
}

func put(sort, version, ifVersion string) table.Write {
	return table.Write{Row: table.Row{Key: table.Key{Partition: "run", Sort: sort}, Version: version}, IfVersion: ifVersion}
}

func wantVersion(t *testing.T, store *Store, sort, want string) {
	t.Helper()
	rows, err := store.Get(t.Context(), table.Key{Partition: "run", Sort: sort})
	must(t, err)
	if rows[0].Version != want {
		t.Fatalf("row %s has version %q, want %q", sort, rows[0].Version, want)
	}
}

// Without a cache the file gives every answer; a tiny one keeps losing partitions.
func TestTable(t *testing.T) {
	for name, budget := range map[string]int{"cache": cacheBytes, "tiny cache": 12 * overhead, "no cache": 0} {
		open := func(t *testing.T) table.Table {
			store := openFresh(t)
			store.cache.budget = budget
			return store
		}
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			tabletest.Table(t, open)
			tabletest.RandomCalls(t, open(t), 2, 1000)
		})
	}
}

func TestBlobs(t *testing.T) { tabletest.Blobs(t, openFresh(t)) }

func TestEveryCommitIsSynced(t *testing.T) {
	store := openFresh(t)
	const full = "2"
	if mode, sync := pragma(t, store, "journal_mode"), pragma(t, store, "synchronous"); mode != "wal" || sync != full {
		t.Fatalf("journal_mode = %s, synchronous = %s", mode, sync)
	}
}

// A copy of the files of an open store is what a killed process leaves.
func TestWritesOutliveTheProcess(t *testing.T) {
	dir, copied := t.TempDir(), t.TempDir()
	store := openAt(t, filepath.Join(dir, "ledger.db"))
	must(t, store.Write(t.Context(), put("a", "1", ""), put("b", "1", "")))
	must(t, store.Write(t.Context(), put("a", "2", "1")))
	must(t, os.CopyFS(copied, os.DirFS(dir)))

	recovered := openAt(t, filepath.Join(copied, "ledger.db"))
	wantVersion(t, recovered, "a", "2")
	wantError(t, recovered.Write(t.Context(), put("b", "2", "")), table.ErrConflict)
}

func TestOddPaths(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, name := range []string{"my data", "what?mode=memory", "#1", "100%41", "größe", ":memory:"} {
		must(t, os.Mkdir(name, 0o700))
		path := filepath.Join(name, name)
		store := openAt(t, path)
		must(t, store.Write(t.Context(), put("a", name, "")))
		must(t, store.Close())
		_, err := os.Stat(path)
		must(t, err)
		wantVersion(t, openAt(t, path), "a", name)
	}
}

func TestOpenSaysWhyItRefuses(t *testing.T) {
	dir := t.TempDir()
	newer := openAt(t, filepath.Join(dir, "newer"))
	_, err := newer.file.exec(fmt.Sprint("PRAGMA user_version = ", schemaVersion+1))
	must(t, errors.Join(err, newer.Close()))
	must(t, os.WriteFile(filepath.Join(dir, "notes"), []byte(strings.Repeat("Dear diary. ", 100)), 0o600))
	must(t, openAt(t, filepath.Join(dir, "held")).Close())
	openAt(t, filepath.Join(dir, "held"))

	for name, want := range map[string]string{
		"newer": "upgrade Reprise", "notes": "not a database", "held": ErrInUse.Error(), "no/folder": "unable to open",
	} {
		path := filepath.Join(dir, name)
		if _, err := Open(path); err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), path) {
			t.Errorf("%s: got %v, want the path and %q", name, err, want)
		}
	}
}

func TestClosedStoreIsUnavailable(t *testing.T) {
	store := openFresh(t)
	first := put("a", "1", "")
	must(t, store.Write(t.Context(), first))
	must(t, store.Close())
	_, err := store.Get(t.Context(), first.Row.Key)
	wantError(t, err, table.ErrUnavailable)
	wantError(t, store.Write(t.Context(), put("b", "1", "")), table.ErrUnavailable)
}

func TestFullDisk(t *testing.T) {
	store := openFresh(t)
	must(t, store.Write(t.Context(), put("a", "1", "")))
	pragma(t, store, "max_page_count = "+pragma(t, store, "page_count"))
	large := put("large", "1", "")
	large.Row.Data = make([]byte, 100<<10)

	wantError(t, store.Write(t.Context(), large), table.ErrUnavailable)
	wantError(t, store.Write(t.Context(), put("a", "2", "1"), large), table.ErrUnavailable)
	wantError(t, store.PutBlob(t.Context(), "blob", large.Row.Data), table.ErrUnavailable)
	wantVersion(t, store, "a", "1")
	wantVersion(t, store, "large", "")

	pragma(t, store, "max_page_count = 100000")
	must(t, store.Write(t.Context(), put("a", "2", "1"), large))
	must(t, store.PutBlob(t.Context(), "blob", large.Row.Data))
	wantVersion(t, store, "large", "1")
}

func TestDeleteExpired(t *testing.T) {
	store := openFresh(t)
	now := time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)
	expiring := func(sort string, at time.Time) table.Write {
		write := put(sort, "1", "")
		write.Row.Expires = at
		return write
	}
	const due = deleteChunk + table.MaxWrites
	for first := 0; first < due; first += table.MaxWrites {
		var writes []table.Write
		for i := range table.MaxWrites {
			writes = append(writes, expiring(fmt.Sprint(first+i), now))
		}
		must(t, store.Write(t.Context(), writes...))
	}
	must(t, store.Write(t.Context(), expiring("later", now.Add(time.Millisecond)), expiring("kept", now)))
	must(t, store.Write(t.Context(), put("kept", "2", "1")))

	if deleted, err := store.DeleteExpired(t.Context(), now); err != nil || deleted != due {
		t.Fatalf("deleted %d rows, want %d; error %v", deleted, due, err)
	}
	wantVersion(t, store, "0", "")
	wantVersion(t, store, "later", "1")
	wantVersion(t, store, "kept", "2")
}

// A page then costs the same whatever the size of the table.
func TestRangesSeekAndNeedNoSorting(t *testing.T) {
	store := openFresh(t)
	for suffix, index := range map[string]string{"": "by_key", "0": "by_entry0", "1": "by_entry1", "2": "by_entry2"} {
		for _, descending := range []bool{false, true} {
			var plan []string
			must(t, store.file.each(func(rows *sql.Rows) error {
				var step string
				err := rows.Scan(new(int), new(int), new(int), &step)
				plan = append(plan, step)
				return err
			}, "EXPLAIN QUERY PLAN "+selectRecords+rangeClause(suffix, descending), "p", "a", "z", 50))
			want := fmt.Sprintf("SEARCH records USING INDEX %s (part%[2]s=? AND sort%[2]s>? AND sort%[2]s<?)", index, suffix)
			if len(plan) != 1 || plan[0] != want {
				t.Errorf("got %q, want %q", plan, want)
			}
		}
	}
}
