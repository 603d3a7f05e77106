package dynamo

import (
	"context"

	"golang.org/x/sync/errgroup"

	"github.com/reprise/reprise/shared/ledger/internal/rules"
	"github.com/reprise/reprise/shared/ledger/table"
)

// QueryIndex implements table.Table. It merges the keys from all shards, then reads their rows.
func (s *Store) QueryIndex(ctx context.Context, index table.Index, within table.Range) ([]table.Row, error) {
	if err := rules.CheckIndexRange(index, within); err != nil {
		return nil, err
	}
	entries, err := s.openShards(ctx, Indexes[index], within)
	if err != nil {
		return nil, err
	}
	var rows []table.Row
	returned := map[table.Key]bool{}
	for len(rows) < within.Limit {
		keys, sorts, err := entries.next(ctx, min(within.Limit-len(rows), maxBatchGet))
		if err != nil {
			return nil, err
		}
		if len(keys) == 0 {
			break
		}
		current, err := s.Get(ctx, keys...)
		if err != nil {
			return nil, err
		}
		for i, row := range current {
			// A row that has moved is left for its new entry to find, even within the range: here
			// it would be out of order, and a caller who paged on from it would skip others.
			if row.Entries[index] == (table.Key{Partition: within.Partition, Sort: sorts[i]}) && !returned[row.Key] {
				returned[row.Key] = true
				rows = append(rows, row)
			}
		}
	}
	return rows, nil
}

// Entries implements table.Table.
func (s *Store) Entries(ctx context.Context, index table.Index, within table.Range) (entries []table.Entry, err error) {
	if err := rules.CheckIndexRange(index, within); err != nil {
		return nil, err
	}
	shards, err := s.openShards(ctx, Indexes[index], within)
	if err != nil {
		return nil, err
	}
	keys, sorts, err := shards.next(ctx, within.Limit)
	for i, key := range keys {
		entries = append(entries, table.Entry{Sort: sorts[i], Row: key})
	}
	return entries, err
}

// merge reads the shards of an index partition as one ordered list.
type merge struct {
	shards     []*cursor
	page       int
	descending bool
}

func (s *Store) openShards(ctx context.Context, schema IndexSchema, within table.Range) (*merge, error) {
	// Twice a shard's fair share, and some: a second page is then rare.
	m := &merge{page: min(within.Limit, 2*within.Limit/s.shards+8, maxPage), descending: within.Descending}
	group, ctx := errgroup.WithContext(ctx)
	for shard := range s.shards {
		c := s.newCursor(schema, shardName(within.Partition, shard), within)
		m.shards = append(m.shards, c)
		group.Go(func() error { return c.fill(ctx, m.page) })
	}
	return m, group.Wait()
}

// next takes up to count entries, and gives the key of each one's row, and its own sort key.
func (m *merge) next(ctx context.Context, count int) (keys []table.Key, sorts []string, err error) {
	for len(keys) < count {
		var (
			first     *cursor
			firstSort string
		)
		for _, shard := range m.shards {
			if err := shard.fill(ctx, m.page); err != nil {
				return nil, nil, err
			}
			if len(shard.items) == 0 {
				continue
			}
			if sort := textOf(shard.items[0], shard.sortKey); first == nil || (sort < firstSort) != m.descending {
				first, firstSort = shard, sort
			}
		}
		if first == nil {
			break
		}
		keys, sorts = append(keys, keyOf(first.take())), append(sorts, firstSort)
	}
	return keys, sorts, nil
}
