package sqlite

import (
	"fmt"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/reprise/reprise/shared/ledger/table"
)

// Here the system refuses the log's bytes in the middle of a commit, as a full disk does.
// The limit binds the whole process, so this test must not run in parallel.
func TestLogThatCannotGrow(t *testing.T) {
	dir, copied := t.TempDir(), t.TempDir()
	store := openAt(t, filepath.Join(dir, "ledger.db"))
	var usual syscall.Rlimit
	must(t, syscall.Getrlimit(syscall.RLIMIT_FSIZE, &usual))
	lift := func() { must(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &usual)) }
	defer lift()
	must(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: 200 << 10, Max: usual.Max}))

	var err error
	written := -1
	for err == nil && written < 1000 {
		written++
		err = store.Write(t.Context(), put(fmt.Sprint(written), "1", ""))
	}
	wantError(t, err, table.ErrUnavailable)
	wantVersion(t, store, fmt.Sprint(written-1), "1")
	wantVersion(t, store, fmt.Sprint(written), "")

	lift()
	must(t, store.Write(t.Context(), put(fmt.Sprint(written), "2", "")))
	must(t, os.CopyFS(copied, os.DirFS(dir)))
	recovered := openAt(t, filepath.Join(copied, "ledger.db"))
	wantVersion(t, recovered, fmt.Sprint(written-1), "1")
	wantVersion(t, recovered, fmt.Sprint(written), "2")
}
