package simulation

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/reprise/reprise/shared/ledger/table"
)

var errStore = fmt.Errorf("a simulated fault: %w", table.ErrUnavailable)

// faultyStore is the store as the product sees it: slow, unreliable, and watched.
type faultyStore struct{ table.Store }

// reach makes one call to the store.
func reach[T any](ctx context.Context, call func(p *process) (T, error)) (result T, err error) {
	p := processOf(ctx)
	if err := p.travel(); err != nil {
		return result, err
	}
	if p.strikes(storeOutage) {
		p.outageEnds = p.clock.Now().Add(p.between(10*time.Second, 15*time.Minute))
	}
	if !p.calm && p.clock.Now().Before(p.outageEnds) || p.strikes(storeError) {
		p.hurt = true
		return result, errStore
	}
	answer, err := call(p)
	if err := p.travel(); err != nil {
		return result, err
	}
	return answer, err
}

func (s faultyStore) Get(ctx context.Context, keys ...table.Key) ([]table.Row, error) {
	return reach(ctx, func(p *process) ([]table.Row, error) {
		rows, err := s.Store.Get(ctx, keys...)
		if at := slices.IndexFunc(rows, isRun); at >= 0 && p.Without == CheckAfterClaim {
			if p.claim != nil && p.runAsRead != nil && p.runAsRead.Key == rows[at].Key {
				rows[at] = *p.runAsRead
			}
			p.runAsRead = &rows[at]
		}
		return rows, err
	})
}

func (s faultyStore) Write(ctx context.Context, writes ...table.Write) error {
	_, err := reach(ctx, func(p *process) (none struct{}, err error) {
		if p.beforeWrite != nil {
			if p.beforeWrite(p, writes); p.dead() {
				return none, errDead
			}
		}
		if p.Without == ConditionalWrites {
			writes = s.unconditional(ctx, writes)
		}
		if err := s.Store.Write(ctx, writes...); err != nil {
			return none, err
		}
		if p.sawWrite(p, writes); p.strikes(landedError) {
			p.hurt = true
			return none, errStore
		}
		return none, nil
	})
	return err
}

func (s faultyStore) unconditional(ctx context.Context, writes []table.Write) []table.Write {
	writes = slices.Clone(writes)
	for i, write := range writes {
		if rows, err := s.Store.Get(ctx, write.Row.Key); err == nil {
			writes[i].IfVersion = rows[0].Version
		}
	}
	return writes
}

func (s faultyStore) Query(ctx context.Context, within table.Range) ([]table.Row, error) {
	return reach(ctx, func(p *process) ([]table.Row, error) {
		if p.beforeQuery != nil {
			p.beforeQuery()
		}
		return s.Store.Query(ctx, within)
	})
}

func (s faultyStore) QueryIndex(ctx context.Context, index table.Index, within table.Range) ([]table.Row, error) {
	return reach(ctx, func(p *process) ([]table.Row, error) {
		rows, err := s.Store.QueryIndex(ctx, index, within)
		if len(rows) > 0 && p.strikes(indexLag) {
			rows = rows[1:]
		}
		return rows, err
	})
}

func (s faultyStore) GetBlob(ctx context.Context, name string) ([]byte, error) {
	return reach(ctx, func(*process) ([]byte, error) { return s.Store.GetBlob(ctx, name) })
}

func (s faultyStore) PutBlob(ctx context.Context, name string, data []byte) error {
	_, err := reach(ctx, func(*process) (struct{}, error) { return struct{}{}, s.Store.PutBlob(ctx, name, data) })
	return err
}
