package sqlite

import (
	"cmp"
	"context"
	"database/sql"
	"fmt"

	"github.com/reprise/reprise/shared/ledger/internal/rules"
	"github.com/reprise/reprise/shared/ledger/table"
)

// afterAll sorts after any UTF-8 text.
const afterAll = "\xff"

// readAhead is how many rows are read of a partition that is not in the cache. A run that is taken
// up after a wait mostly has fewer, and then needs the file no more.
const readAhead = 8

// Get implements table.Table.
func (s *Store) Get(ctx context.Context, keys ...table.Key) ([]table.Row, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	rows := make([]table.Row, len(keys))
	next := 0
	for ; next < len(keys); next++ {
		cached := s.cache.get(keys[next])
		if cached == nil {
			break
		}
		rows[next] = cached.Row
	}
	if next == len(keys) {
		return rows, nil
	}
	err := s.withFile(ctx, "read rows", func(f *file) error {
		for ; next < len(keys); next++ {
			found, err := s.load(f, keys[next])
			if err != nil {
				return err
			}
			rows[next] = found.Row
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return rows, nil
}

// load reads a record through the cache. It must not run inside a transaction.
func (s *Store) load(f *file, key table.Key) (*record, error) {
	if cached := s.cache.get(key); cached != nil {
		return cached, nil
	}
	if !s.cache.has(key.Partition) {
		first, err := f.records(selectRecords+`WHERE part = ? ORDER BY sort LIMIT +?`, key.Partition, readAhead)
		if err != nil {
			return nil, err
		}
		s.cache.putFirst(key.Partition, first, len(first) < readAhead)
		if cached := s.cache.get(key); cached != nil {
			return cached, nil
		}
	}
	found, err := f.records(selectRecords+`WHERE part = ? AND sort = ?`, key.Partition, key.Sort)
	if err != nil {
		return nil, err
	}
	if len(found) == 0 {
		found = append(found, absent(key))
	}
	s.cache.put(found[0])
	return found[0], nil
}

// Query implements table.Table.
func (s *Store) Query(ctx context.Context, within table.Range) ([]table.Row, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	if err := rules.CheckRange(within); err != nil {
		return nil, err
	}
	if rows, known := s.cache.query(within); known {
		return rows, nil
	}
	return s.query(ctx, "", within)
}

// QueryIndex implements table.Table. The index never lags.
func (s *Store) QueryIndex(ctx context.Context, index table.Index, within table.Range) ([]table.Row, error) {
	if err := rules.CheckIndexRange(index, within); err != nil {
		return nil, err
	}
	if within.Wanted != nil {
		return s.sift(ctx, index, within)
	}
	return s.query(ctx, fmt.Sprint(index), within)
}

// sift reads only the wanted rows whole, since most of a query's time goes into handing over columns.
func (s *Store) sift(ctx context.Context, index table.Index, within table.Range) (rows []table.Row, err error) {
	statement := fmt.Sprintf("SELECT id, sort%d, data FROM records ", index) + rangeClause(fmt.Sprint(index), within.Descending)
	err = s.withFile(ctx, "query an index", func(f *file) error {
		var (
			next record
			into = []any{&next.id, &next.Entries[index].Sort, (*ownBytes)(&next.Data)}
		)
		return f.each(func(found *sql.Rows) error {
			if err := found.Scan(into...); err != nil {
				return err
			}
			if rows == nil {
				rows = make([]table.Row, 0, within.Limit)
			}
			if !within.Wanted(next.Data) {
				rows = append(rows, table.Row{Entries: next.Entries})
				return nil
			}
			whole, err := f.records(selectRecords+`WHERE id = ?`, next.id)
			if err == nil {
				rows = append(rows, whole[0].Row)
			}
			return err
		}, statement, bounds(within)...)
	})
	return rows, err
}

// Entries implements table.Table.
func (s *Store) Entries(ctx context.Context, index table.Index, within table.Range) (entries []table.Entry, err error) {
	if err := rules.CheckIndexRange(index, within); err != nil {
		return nil, err
	}
	statement := fmt.Sprintf("SELECT sort%d, part, sort FROM records ", index) + rangeClause(fmt.Sprint(index), within.Descending)
	err = s.withFile(ctx, "query an index", func(f *file) error {
		return f.each(func(rows *sql.Rows) error {
			var entry table.Entry
			err := rows.Scan(&entry.Sort, &entry.Row.Partition, &entry.Row.Sort)
			entries = append(entries, entry)
			return err
		}, statement, bounds(within)...)
	})
	return entries, err
}

// query leaves the cache alone, so that paging through history does not push out the open runs.
func (s *Store) query(ctx context.Context, suffix string, within table.Range) (rows []table.Row, err error) {
	err = s.withFile(ctx, "query rows", func(f *file) error {
		found, err := f.records(selectRecords+rangeClause(suffix, within.Descending), bounds(within)...)
		if err != nil {
			return err
		}
		rows = make([]table.Row, len(found))
		for i, next := range found {
			rows[i] = next.Row
		}
		return nil
	})
	return rows, err
}

// rangeClause selects by the columns part and sort with the suffix. SQLite plans a statement
// again whenever a plain LIMIT parameter is bound; the plus sign prevents that.
func rangeClause(suffix string, descending bool) string {
	direction := "ASC"
	if descending {
		direction = "DESC"
	}
	return fmt.Sprintf(`WHERE part%[1]s = ? AND sort%[1]s > ? AND sort%[1]s < ? ORDER BY sort%[1]s %[2]s LIMIT +?`, suffix, direction)
}

// bounds gives the parameters of a rangeClause.
func bounds(within table.Range) []any {
	return []any{within.Partition, within.After, cmp.Or(within.Before, afterAll), within.Limit}
}
