package tabletest

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/reprise/reprise/shared/ledger/table"
)

func randomCalls(s subject) { RandomCalls(s.T, s.table, 1, 120) }

// RandomCalls makes seeded calls on an empty table, and compares each answer with that of a map.
func RandomCalls(t *testing.T, empty table.Table, seed uint64, calls int) {
	m := model{subject{t, empty}, rand.New(rand.NewPCG(seed, 0)), map[table.Key]table.Row{}}
	for call := range calls {
		switch choice := m.random.IntN(40); {
		case choice < 22:
			m.someWrites(fmt.Sprint(call))
		case choice < 30:
			m.holds(m.someRow(), m.someRow())
		case choice < 37:
			within := m.someRange()
			m.same(m.query(within), m.expect(within, func(r table.Row) table.Key { return r.Key })...)
		case choice < 39:
			within, index := m.someRange(), table.Index(m.random.IntN(table.Indexes))
			m.same(m.queryIndex(index, within), m.expect(within, func(r table.Row) table.Key { return r.Entries[index] })...)
		default:
			partition := m.someKey().Partition
			m.ok(empty.DeletePartition(m.Context(), partition, ""))
			maps.DeleteFunc(m.rows, func(at table.Key, _ table.Row) bool { return at.Partition == partition })
		}
	}
}

type model struct {
	subject
	random *rand.Rand
	rows   map[table.Key]table.Row
}

func (m model) someKey() table.Key {
	return key(fmt.Sprint("p", m.random.IntN(3)), fmt.Sprint(m.random.IntN(6)))
}

func (m model) someRow() table.Row {
	at := m.someKey()
	found := m.rows[at]
	found.Key = at
	return found
}

func (m model) someRange() table.Range {
	within := table.Range{Partition: m.someKey().Partition, Descending: m.random.IntN(2) == 0, Limit: 1 + m.random.IntN(6)}
	for _, bound := range []*string{&within.After, &within.Before} {
		if m.random.IntN(3) == 0 {
			*bound = m.someKey().Sort
		}
	}
	return within
}

func (m model) someWrites(version string) {
	var writes []table.Write
	for range 1 + m.random.IntN(3) {
		old := m.someRow()
		if slices.ContainsFunc(writes, func(w table.Write) bool { return w.Row.Key == old.Key }) {
			continue
		}
		next := put(row(old.Key.Partition, old.Key.Sort, version), old.Version)
		next.Op = []table.Op{table.Put, table.Put, table.Put, table.Delete, table.Check}[m.random.IntN(5)]
		for index := range next.Row.Entries {
			if entry := m.someKey(); m.random.IntN(3) == 0 {
				next.Row.Entries[index] = key(entry.Partition, entry.Sort+old.Key.Partition+old.Key.Sort)
			}
		}
		writes = append(writes, next)
	}
	if m.random.IntN(5) == 0 {
		writes[m.random.IntN(len(writes))].IfVersion = "stale"
		m.conflict(writes...)
		return
	}
	m.write(writes...)
	for _, done := range writes {
		switch done.Op {
		case table.Put:
			m.rows[done.Row.Key] = done.Row
		case table.Delete:
			delete(m.rows, done.Row.Key)
		case table.Check:
		}
	}
}

func (m model) expect(within table.Range, keyOf func(table.Row) table.Key) []table.Row {
	rows := slices.DeleteFunc(slices.Collect(maps.Values(m.rows)), func(r table.Row) bool {
		at := keyOf(r)
		return at.Partition != within.Partition || at.Sort <= within.After || within.Before != "" && at.Sort >= within.Before
	})
	slices.SortFunc(rows, func(a, b table.Row) int { return strings.Compare(keyOf(a).Sort, keyOf(b).Sort) })
	if within.Descending {
		slices.Reverse(rows)
	}
	return rows[:min(len(rows), within.Limit)]
}
