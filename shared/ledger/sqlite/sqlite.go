// Package sqlite is the store on a laptop: one file, owned by one process.
//
// One connection does all the work and locks the file while it is open. That spares SQLite its
// locking calls, and lets a cache answer most reads and decide most conditions. The price is
// that a read which misses the cache waits for the commit in progress.
package sqlite

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"path/filepath"
	"strings"
	"sync"

	driver "modernc.org/sqlite"
	codes "modernc.org/sqlite/lib"

	"github.com/reprise/reprise/shared/ledger/table"
)

// ErrInUse means that another store, in this process or another, has the file open.
var ErrInUse = errors.New("another process is using it")

// Store is a table.Store in a SQLite file. It is safe for concurrent use.
type Store struct {
	// mu guards file. It is held from a commit until the cache shows it, and while a row is
	// read into the cache, so that the two never disagree.
	mu      sync.Mutex
	file    *file
	cache   *cache
	waiting queue
}

var _ table.Store = (*Store)(nil)

// Open opens the file, and creates it if it is missing. Its folder must exist.
func Open(path string) (*Store, error) {
	// It is as durable as fsync, and spares the file system a journal commit for the file's times.
	_, _ = driver.Fdatasync(true) // Where there is none, fsync stays.
	opened, err := openFile(path)
	var failure *driver.Error
	if errors.As(err, &failure) && failure.Code()&0xff == codes.SQLITE_BUSY {
		err = ErrInUse
	}
	if err != nil {
		return nil, fmt.Errorf("open the ledger %s: %w", path, err)
	}
	return &Store{file: opened, cache: newCache(cacheBytes)}, nil
}

// Close releases the file. Later calls on the store fail with table.ErrUnavailable.
func (s *Store) Close() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.file == nil {
		return nil
	}
	closing := s.file
	s.file = nil
	s.cache.clear()
	return closing.close()
}

// withFile runs the work with the file to itself, and marks its errors as the store's.
func (s *Store) withFile(ctx context.Context, action string, work func(*file) error) error {
	return s.withFileSyncing(ctx, action, true, work)
}

func (s *Store) withFileSyncing(ctx context.Context, action string, syncs bool, work func(*file) error) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.file == nil {
		return fmt.Errorf("%s: %w: it is closed", action, table.ErrUnavailable)
	}
	err := s.file.setSyncing(syncs)
	if err == nil {
		err = work(s.file)
	}
	if err != nil {
		return fmt.Errorf("%s: %w: %w", action, table.ErrUnavailable, err)
	}
	return nil
}

// file is the connection and its prepared statements. Statements take no caller's context:
// each is short, and an interrupt would roll back the writes of other callers.
type file struct {
	pool       *sql.DB
	conn       *sql.Conn
	statements map[string]*sql.Stmt
	unsynced   bool
}

// setSyncing says whether commits wait for the disk. The log is one file, so a commit that does
// takes all earlier ones with it.
func (f *file) setSyncing(syncs bool) error {
	if f.unsynced != syncs {
		return nil
	}
	pragma := "PRAGMA synchronous = NORMAL"
	if syncs {
		pragma = "PRAGMA synchronous = FULL"
	}
	// SQLite acts on this pragma as it prepares it, so the statement cannot be kept.
	if _, err := f.conn.ExecContext(context.Background(), pragma); err != nil {
		return err
	}
	f.unsynced = !syncs
	return nil
}

func openFile(path string) (*file, error) {
	absolute, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	address := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(absolute), "/")}
	pool, err := sql.Open("sqlite", address.String())
	if err != nil {
		return nil, err
	}
	conn, err := pool.Conn(context.Background())
	if err != nil {
		return nil, errors.Join(err, pool.Close())
	}
	opened := &file{pool: pool, conn: conn, statements: map[string]*sql.Stmt{}}
	if err := opened.setUp(); err != nil {
		return nil, errors.Join(err, opened.close())
	}
	return opened, nil
}

func (f *file) close() error {
	var err error
	for _, statement := range f.statements {
		err = errors.Join(err, statement.Close())
	}
	return errors.Join(err, f.conn.Close(), f.pool.Close())
}

func (f *file) prepared(text string) (*sql.Stmt, error) {
	if statement := f.statements[text]; statement != nil {
		return statement, nil
	}
	statement, err := f.conn.PrepareContext(context.Background(), text)
	if err == nil {
		f.statements[text] = statement
	}
	return statement, err
}

func (f *file) exec(text string, args ...any) (sql.Result, error) {
	statement, err := f.prepared(text)
	if err != nil {
		return nil, err
	}
	return statement.Exec(args...)
}

// each calls scan for every row of the result.
func (f *file) each(scan func(*sql.Rows) error, text string, args ...any) error {
	statement, err := f.prepared(text)
	if err != nil {
		return err
	}
	rows, err := statement.Query(args...)
	if err != nil {
		return err
	}
	for rows.Next() {
		if err := scan(rows); err != nil {
			return errors.Join(err, rows.Close())
		}
	}
	return rows.Err()
}

// transact commits the work, or none of it.
func (f *file) transact(work func() error) error {
	_, err := f.exec("BEGIN")
	if err == nil {
		err = work()
	}
	if err == nil {
		_, err = f.exec("COMMIT")
	}
	if err != nil {
		// After some errors, a full disk among them, SQLite has rolled back already and refuses this.
		_, _ = f.exec("ROLLBACK")
	}
	return err
}
