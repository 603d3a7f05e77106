package ledger

import (
	"context"

	"github.com/reprise/reprise/shared/ledger/table"
)

// probe is the row that a health check writes.
type probe struct{ Stored }

func (*probe) key() table.Key { return table.Key{Partition: "health", Sort: "probe"} }

// Probe finds out whether the store can be written.
func (l *Ledger) Probe(ctx context.Context) error {
	return Retry(ctx, func() error {
		row := &probe{}
		if err := l.Load(ctx, row); err != nil {
			return err
		}
		return l.Save(ctx, row)
	})
}
