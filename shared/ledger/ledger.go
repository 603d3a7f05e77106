// Package ledger is the only state of Reprise: runs, steps, keys and dead letters, as versioned
// records on a table.Store. Every write is conditional on the version that was read.
//
// The JSON names of the records are a stored format. Add fields with omitempty; never rename one.
package ledger

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"strconv"
	"sync"
	"sync/atomic"

	"github.com/reprise/reprise/shared/clock"
	"github.com/reprise/reprise/shared/ledger/table"
	"github.com/reprise/reprise/shared/secret"
	"github.com/reprise/reprise/shared/setting"
	"github.com/reprise/reprise/shared/workflow"
)

// ErrNotFound is wrapped by the error for a run, plan, approval or dead letter that is not on record.
var ErrNotFound = errors.New("not found")

// Ledger reads and writes records.
type Ledger struct {
	// Sealer has the key to the secrets in values.
	Sealer secret.Sealer
	// Settings says how the input of each action is evaluated, recorded and compared.
	Settings setting.ByKind
	// Catalog, if set, gives the services whose current settings each plan that is read takes.
	Catalog workflow.Catalog
	// AtOnce is how many round trips one job may have under way. It is 0, for one, on a virtual clock.
	AtOnce int

	store table.Store
	clock clock.Clock
	// epoch names the process on a laptop, where a start voids all leases. It is empty on AWS.
	epoch string

	tokenPrefix string
	tokens      atomic.Uint64
	cache       *cache
	registered  sync.Map
	watchers    watchers
}

// New returns a ledger on the store. Leases taken under another epoch count as expired.
func New(store table.Store, clock clock.Clock, epoch string) *Ledger {
	return &Ledger{store: store, clock: clock, epoch: epoch, tokenPrefix: rand.Text()[:12], cache: newCache()}
}

// Token returns a string that no other call, in any process, returns.
func (l *Ledger) Token() string { return l.tokenPrefix + strconv.FormatUint(l.tokens.Add(1), 36) }

// Load fills the records, which need only what makes their keys, in one consistent read.
// An absent record is left as it is.
func (l *Ledger) Load(ctx context.Context, records ...Record) error {
	rows, err := l.get(ctx, records)
	if err != nil {
		return err
	}
	for i, row := range rows {
		if err := l.decode(ctx, row, records[i]); err != nil {
			return err
		}
	}
	return nil
}

// Current reports whether none of the records has been written since it was read.
func (l *Ledger) Current(ctx context.Context, records ...Record) (bool, error) {
	rows, err := l.get(ctx, records)
	for i, row := range rows {
		if row.Version != records[i].stamp().version {
			return false, nil
		}
	}
	return err == nil, err
}

func (l *Ledger) get(ctx context.Context, records []Record) ([]table.Row, error) {
	if len(records) == 0 {
		return nil, nil
	}
	keys := make([]table.Key, len(records))
	for i, record := range records {
		keys[i] = record.key()
	}
	return l.store.Get(ctx, keys...)
}

// Save writes all the records or none. It returns table.ErrConflict if any has been written
// since it was read; the caller then reads again and decides again.
func (l *Ledger) Save(ctx context.Context, records ...Record) error {
	return l.save(ctx, records, false)
}

// SaveUnsynced is Save without the wait for the disk. A power cut before the next Save may lose the write,
// as if the process had died just before it, so use it only if nothing outside depends on the write until
// then.
func (l *Ledger) SaveUnsynced(ctx context.Context, records ...Record) error {
	return l.save(ctx, records, true)
}

func (l *Ledger) save(ctx context.Context, records []Record, unsynced bool) error {
	writes := make([]table.Write, len(records))
	for i, record := range records {
		write := table.Write{Row: table.Row{Key: record.key()}, IfVersion: record.stamp().version, Unsynced: unsynced}
		if other, notPut := record.(operation); notPut {
			write.Op = other.op
		} else if err := l.encode(ctx, record, &write.Row); err != nil {
			return err
		}
		writes[i] = write
	}
	if err := l.store.Write(ctx, writes...); err != nil {
		return fmt.Errorf("write %s %s: %w", writes[0].Row.Key.Partition, writes[0].Row.Key.Sort, err)
	}
	for i, record := range records {
		if writes[i].Op != table.Check {
			record.stamp().version = writes[i].Row.Version
		}
		if run, isRun := record.(*Run); isRun {
			l.watchers.notify(run.ID)
		}
	}
	return nil
}

// operation has Save do something other than put a record.
type operation struct {
	Record
	op table.Op
}

// Unchanged has Save only require that the record is as it was read.
func Unchanged(record Record) Record { return operation{record, table.Check} }

// Removed has Save delete the record.
func Removed(record Record) Record { return operation{record, table.Delete} }

// Retry repeats a read, decide and save for as long as another writer gets in between.
func Retry(ctx context.Context, attempt func() error) error {
	for {
		if err := attempt(); !errors.Is(err, table.ErrConflict) || ctx.Err() != nil {
			return err
		}
	}
}
