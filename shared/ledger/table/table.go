// Package table is the narrow store that the ledger is written on. DynamoDB with S3, SQLite and
// a store in memory each give it, and pass one contract suite.
package table

import (
	"context"
	"errors"
	"time"
)

var (
	// ErrConflict means that a condition did not hold, and that nothing was written.
	ErrConflict = errors.New("the record has changed")
	// ErrNoBlob means that no blob has the name.
	ErrNoBlob = errors.New("no such blob")
	// ErrUnavailable is wrapped by every error of the store itself: unreachable, throttled or full.
	// A write that returns it may have landed.
	ErrUnavailable = errors.New("the store is unavailable")
)

// MaxData is the most that a row holds, and MaxWrites the most that one Write call takes.
const (
	MaxData   = 350 << 10
	MaxWrites = 50
)

// Key names a row. Both parts are ASCII, and neither is empty.
type Key struct{ Partition, Sort string }

// Index is one of the table's sparse secondary indexes.
type Index int

// Indexes is how many there are.
const Indexes = 3

// Row is one record. Callers and stores never change Data once it has been passed on.
type Row struct {
	Key Key
	// Version is a token that the writer makes, new for each write. It is empty for an absent row.
	Version string
	Data    []byte
	// Entries holds the row's key in each index; the zero Key leaves it out. No two rows have the
	// same entry. A store may spread an index partition over shards, so many rows may share one.
	Entries [Indexes]Key
	// Expires, if set, lets the store delete the row at some time after it. Reads return it until then.
	Expires time.Time
}

// Entry is a row's place in an index: the sort key there, and the row's own key.
type Entry struct {
	Sort string
	Row  Key
}

// Op is what a Write does.
type Op int

// The operations.
const (
	// Put stores Row.
	Put Op = iota
	// Delete removes the row at Row.Key.
	Delete
	// Check only tests the condition on Row.Key.
	Check
)

// Write is one conditional change.
type Write struct {
	Op  Op
	Row Row
	// IfVersion is the version that the row must have; empty if it must be absent.
	IfVersion string
	// Unsynced lets a store answer before its disk has the change. The change still outlives the
	// process, and is on the disk by the time that any later write without this mark is.
	Unsynced bool
}

// Range selects rows of one partition by their sort keys, in byte order.
type Range struct {
	Partition string
	// After and Before are exclusive bounds; an empty one is open.
	After, Before string
	Descending    bool
	// Limit is above 0. Fewer rows come back only when there are no more.
	Limit int
	// Wanted, if set, says by its data whether a row of QueryIndex is of use. Of one that is not, a
	// store may give only its sort key in that index, where that is faster.
	Wanted func(data []byte) bool
}

// Table holds rows. A write is durable when it returns.
type Table interface {
	// Get reads consistently, and returns a row for each key, in order. An absent one has only its Key.
	Get(ctx context.Context, keys ...Key) ([]Row, error)
	// Write makes all the changes or none. One alone is a plain conditional write; more, each to
	// a different row, are a transaction. A Put that finds its own Version stored has succeeded.
	Write(ctx context.Context, writes ...Write) error
	// Query reads consistently.
	Query(ctx context.Context, within Range) ([]Row, error)
	// QueryIndex selects by Entries[index]. The index may lag and miss a new entry, but each
	// row comes back as it is now, and only if it still has an entry in the range.
	QueryIndex(ctx context.Context, index Index, within Range) ([]Row, error)
	// Entries is QueryIndex without the rows, and so much cheaper. It may lag both ways.
	Entries(ctx context.Context, index Index, within Range) ([]Entry, error)
	// DeletePartition removes every row of a partition but the one with the sort key spared, not atomically.
	DeletePartition(ctx context.Context, partition, spared string) error
}

// Blobs holds values that are too large for a row. A name is a path of ASCII, and always has
// the same content.
type Blobs interface {
	PutBlob(ctx context.Context, name string, data []byte) error
	GetBlob(ctx context.Context, name string) ([]byte, error)
	// DeleteBlobs removes every blob whose name starts with the prefix, in all its versions.
	DeleteBlobs(ctx context.Context, prefix string) error
}

// Store is a table with its blobs.
type Store interface {
	Table
	Blobs
}

// Linker is a Store that can let a client fetch a blob directly, for a short time.
type Linker interface {
	LinkBlob(ctx context.Context, name string) (url string, err error)
}

// Downloads is a Store that can let a client save a blob directly, for a short time.
type Downloads interface {
	// BlobSize gives a blob's length without reading it, or ErrNoBlob.
	BlobSize(ctx context.Context, name string) (int64, error)
	// LinkDownload gives an address that serves the blob as an attachment of that type.
	LinkDownload(ctx context.Context, name, mediaType string) (url string, err error)
}

// Purger is a Store whose files may still hold what has been deleted from it.
type Purger interface {
	// Purge rewrites them without it.
	Purge(ctx context.Context) error
}
