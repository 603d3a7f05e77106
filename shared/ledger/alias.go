package ledger

import (
	"context"
	"time"

	"github.com/reprise/reprise/shared/ledger/table"
)

// alias ties a second name of a start, such as a webhook's delivery id, to the key of its run.
type alias struct {
	Stored
	Name  string    `json:"name"`
	Key   string    `json:"key"`
	Until time.Time `json:"until"`
}

func (a *alias) key() table.Key { return table.Key{Partition: "alias/" + a.Name, Sort: "alias"} }

func (a *alias) index(row *table.Row) { row.Expires = a.Until }

// FirstKey returns the key that first came with the name, and remembers a new one for the given time.
func (l *Ledger) FirstKey(ctx context.Context, name, key string, keep time.Duration) (first string, err error) {
	err = Retry(ctx, func() error {
		record, now := &alias{Name: Derive(name)}, l.clock.Now()
		if err := l.Load(ctx, record); err != nil || now.Before(record.Until) {
			first = record.Key
			return err
		}
		first, record.Key, record.Until = key, key, now.Add(keep)
		return l.Save(ctx, record)
	})
	return first, err
}
