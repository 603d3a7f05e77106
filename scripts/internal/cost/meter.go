package cost

import (
	"context"
	"errors"
	"math"
	"sync"

	"github.com/reprise/reprise/shared/ledger/dynamo"
	"github.com/reprise/reprise/shared/ledger/table"
)

// Meter is a store that counts what DynamoDB and S3 would bill for the calls whose context is Billed.
type Meter struct {
	table.Store
	mutex sync.Mutex
	usage Usage
}

// Billed marks the calls that the product makes, apart from those of whoever watches it.
func Billed(ctx context.Context) context.Context { return context.WithValue(ctx, (*Meter)(nil), true) }

// Count adds to the usage, if the context is Billed.
func (m *Meter) Count(ctx context.Context, add func(*Usage)) {
	if ctx.Value((*Meter)(nil)) != nil {
		m.mutex.Lock()
		defer m.mutex.Unlock()
		add(&m.usage)
	}
}

// Usage is what has been counted.
func (m *Meter) Usage() Usage {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	return m.usage
}

// A consistent read takes a unit for each 4 KB, also of an absent item, and a write one for each 1 KB.
func readUnits(bytes int) int  { return max((bytes+4095)/4096, 1) }
func writeUnits(bytes int) int { return max((bytes+1023)/1024, 1) }

// Get implements table.Table.
func (m *Meter) Get(ctx context.Context, keys ...table.Key) ([]table.Row, error) {
	rows, err := m.Store.Get(ctx, keys...)
	m.Count(ctx, func(u *Usage) { u.ReadUnits += oneByOne(rows) })
	return rows, err
}

func oneByOne(rows []table.Row) (units int) {
	for _, row := range rows {
		units += readUnits(dynamo.SizeOf(row))
	}
	return units
}

// Query implements table.Table.
func (m *Meter) Query(ctx context.Context, within table.Range) ([]table.Row, error) {
	rows, err := m.Store.Query(ctx, within)
	m.Count(ctx, func(u *Usage) { u.ReadUnits += together(rows) })
	return rows, err
}

func together(rows []table.Row) int {
	bytes := 0
	for _, row := range rows {
		bytes += dynamo.SizeOf(row)
	}
	return readUnits(bytes)
}

// QueryIndex implements table.Table. It takes half a unit for each shard, and then reads the rows.
func (m *Meter) QueryIndex(ctx context.Context, index table.Index, within table.Range) ([]table.Row, error) {
	rows, err := m.Store.QueryIndex(ctx, index, within)
	m.Count(ctx, func(u *Usage) { u.ReadUnits += dynamo.DefaultShards/2 + oneByOne(rows) })
	return rows, err
}

// Write implements table.Table. A transaction costs twice as much, but for its index entries.
func (m *Meter) Write(ctx context.Context, writes ...table.Write) error {
	keys := make([]table.Key, len(writes))
	for i, write := range writes {
		keys[i] = write.Row.Key
	}
	before, err := m.Store.Get(ctx, keys...)
	if err != nil {
		return err
	}
	err = m.Store.Write(ctx, writes...)
	m.Count(ctx, func(u *Usage) {
		for i, write := range writes {
			u.WriteUnits += min(len(writes), 2) * writeUnits(max(dynamo.SizeOf(before[i]), dynamo.SizeOf(write.Row)))
			if err == nil && write.Op != table.Check {
				u.WriteUnits += indexWrites(before[i], write.Row)
			}
		}
	})
	return err
}

// indexWrites counts one for each entry that goes, and one for each that comes.
func indexWrites(before, after table.Row) (units int) {
	for index, old := range before.Entries {
		for _, entry := range []table.Key{old, after.Entries[index]} {
			if old != after.Entries[index] && entry != (table.Key{}) {
				units++
			}
		}
	}
	return units
}

// DeletePartition implements table.Table.
func (m *Meter) DeletePartition(ctx context.Context, partition, spared string) error {
	rows, err := m.Query(ctx, table.Range{Partition: partition, Limit: math.MaxInt32})
	m.Count(ctx, func(u *Usage) {
		for _, row := range rows {
			if row.Key.Sort != spared {
				u.WriteUnits += writeUnits(dynamo.SizeOf(row)) + indexWrites(row, table.Row{})
			}
		}
	})
	return errors.Join(err, m.Store.DeletePartition(ctx, partition, spared))
}

// PutBlob implements table.Blobs.
func (m *Meter) PutBlob(ctx context.Context, name string, data []byte) error {
	m.Count(ctx, func(u *Usage) { u.S3Writes++ })
	return m.Store.PutBlob(ctx, name, data)
}

// GetBlob implements table.Blobs.
func (m *Meter) GetBlob(ctx context.Context, name string) ([]byte, error) {
	m.Count(ctx, func(u *Usage) { u.S3Reads++ })
	return m.Store.GetBlob(ctx, name)
}

// DeleteBlobs implements table.Blobs. Its listing costs as much as a write.
func (m *Meter) DeleteBlobs(ctx context.Context, prefix string) error {
	m.Count(ctx, func(u *Usage) { u.S3Writes++ })
	return m.Store.DeleteBlobs(ctx, prefix)
}
