// Package inmemory is a store that keeps nothing on disk, for tests and simulations. Its answers
// depend only on the calls made to it.
package inmemory

import (
	"context"
	"fmt"
	"maps"
	"strings"
	"sync"

	"github.com/reprise/reprise/shared/ledger/internal/rules"
	"github.com/reprise/reprise/shared/ledger/table"
)

// Store is a table.Store in memory. It is safe for concurrent use, and keeps expired rows.
type Store struct {
	mu      sync.RWMutex
	rows    map[table.Key]*table.Row
	byKey   order
	indexes [table.Indexes]order
	blobs   map[string][]byte
}

var _ table.Store = (*Store)(nil)

// New returns an empty store.
func New() *Store {
	store := &Store{rows: map[table.Key]*table.Row{}, byKey: newOrder(), blobs: map[string][]byte{}}
	for index := range store.indexes {
		store.indexes[index] = newOrder()
	}
	return store
}

// Get implements table.Table.
func (s *Store) Get(ctx context.Context, keys ...table.Key) ([]table.Row, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	rows := make([]table.Row, len(keys))
	s.mu.RLock()
	defer s.mu.RUnlock()
	for i, key := range keys {
		rows[i].Key = key
		if row := s.rows[key]; row != nil {
			rows[i] = *row
		}
	}
	return rows, nil
}

// Write implements table.Table.
func (s *Store) Write(ctx context.Context, writes ...table.Write) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	if err := rules.CheckWrites(writes); err != nil {
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	apply, err := rules.Decide(writes, func(i int) string {
		if row := s.rows[writes[i].Row.Key]; row != nil {
			return row.Version
		}
		return ""
	})
	if !apply {
		return err
	}
	for i := range writes {
		switch write := &writes[i]; write.Op {
		case table.Put:
			s.put(rules.AsStored(write.Row))
		case table.Delete:
			s.remove(write.Row.Key)
		case table.Check:
		}
	}
	return nil
}

func (s *Store) put(next table.Row) {
	row := s.rows[next.Key]
	if row == nil {
		row = &table.Row{Key: next.Key}
		s.rows[next.Key] = row
		s.byKey.move(row, table.Key{}, next.Key)
	}
	for index := range s.indexes {
		s.indexes[index].move(row, row.Entries[index], next.Entries[index])
	}
	*row = next
}

func (s *Store) remove(key table.Key) {
	row := s.rows[key]
	if row == nil {
		return
	}
	delete(s.rows, key)
	s.byKey.move(row, key, table.Key{})
	for index := range s.indexes {
		s.indexes[index].move(row, row.Entries[index], table.Key{})
	}
}

// Query implements table.Table.
func (s *Store) Query(ctx context.Context, within table.Range) ([]table.Row, error) {
	if err := rules.CheckRange(within); err != nil {
		return nil, err
	}
	return s.query(ctx, s.byKey, within)
}

// QueryIndex implements table.Table. The index never lags.
func (s *Store) QueryIndex(ctx context.Context, index table.Index, within table.Range) ([]table.Row, error) {
	if err := rules.CheckIndexRange(index, within); err != nil {
		return nil, err
	}
	return s.query(ctx, s.indexes[index], within)
}

func (s *Store) query(ctx context.Context, by order, within table.Range) ([]table.Row, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	s.mu.RLock()
	defer s.mu.RUnlock()
	return by.rows(within), nil
}

// Entries implements table.Table.
func (s *Store) Entries(ctx context.Context, index table.Index, within table.Range) (entries []table.Entry, err error) {
	rows, err := s.QueryIndex(ctx, index, within)
	for _, row := range rows {
		entries = append(entries, table.Entry{Sort: row.Entries[index].Sort, Row: row.Key})
	}
	return entries, err
}

// DeletePartition implements table.Table.
func (s *Store) DeletePartition(ctx context.Context, partition, spared string) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, row := range s.byKey.rows(table.Range{Partition: partition, Limit: len(s.rows)}) {
		if row.Key.Sort != spared {
			s.remove(row.Key)
		}
	}
	return nil
}

// PutBlob implements table.Blobs.
func (s *Store) PutBlob(ctx context.Context, name string, data []byte) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.blobs[name] = data
	return nil
}

// GetBlob implements table.Blobs. The caller must not change the bytes.
func (s *Store) GetBlob(ctx context.Context, name string) ([]byte, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	s.mu.RLock()
	defer s.mu.RUnlock()
	data, found := s.blobs[name]
	if !found {
		return nil, fmt.Errorf("%w: %s", table.ErrNoBlob, name)
	}
	return data, nil
}

// DeleteBlobs implements table.Blobs.
func (s *Store) DeleteBlobs(ctx context.Context, prefix string) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	maps.DeleteFunc(s.blobs, func(name string, _ []byte) bool { return strings.HasPrefix(name, prefix) })
	return nil
}
