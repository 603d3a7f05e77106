package inmemory

import (
	"cmp"

	"github.com/google/btree"

	"github.com/reprise/reprise/shared/ledger/internal/rules"
	"github.com/reprise/reprise/shared/ledger/table"
)

// order sorts rows by their own keys, or by their entries in one index.
type order struct{ tree *btree.BTreeG[position] }

// position places a row. Without a row it is a place to search from, before all rows at that key.
type position struct {
	at  table.Key
	row *table.Row
}

func newOrder() order {
	const degree = 16
	return order{btree.NewG(degree, func(a, b position) bool {
		if c := compare(a.at, b.at); c != 0 {
			return c < 0
		}
		return b.row != nil && (a.row == nil || compare(a.row.Key, b.row.Key) < 0)
	})}
}

func compare(a, b table.Key) int {
	if a.Partition != b.Partition {
		return cmp.Compare(a.Partition, b.Partition)
	}
	return cmp.Compare(a.Sort, b.Sort)
}

// move gives the row a new place; the zero key is none.
func (o order) move(row *table.Row, from, to table.Key) {
	if from == to {
		return
	}
	if from != (table.Key{}) {
		o.tree.Delete(position{from, row})
	}
	if to != (table.Key{}) {
		o.tree.ReplaceOrInsert(position{to, row})
	}
}

func (o order) rows(within table.Range) []table.Row {
	var rows []table.Row
	collect := func(next position) bool {
		if !rules.Contains(within, next.at) {
			return false
		}
		rows = append(rows, *next.row)
		return len(rows) < within.Limit
	}
	// A text with a zero byte added is the next one in byte order.
	switch {
	case !within.Descending:
		o.tree.AscendGreaterOrEqual(position{at: table.Key{Partition: within.Partition, Sort: within.After + "\x00"}}, collect)
	case within.Before == "":
		o.tree.DescendLessOrEqual(position{at: table.Key{Partition: within.Partition + "\x00"}}, collect)
	default:
		o.tree.DescendLessOrEqual(position{at: table.Key{Partition: within.Partition, Sort: within.Before}}, collect)
	}
	return rows
}
