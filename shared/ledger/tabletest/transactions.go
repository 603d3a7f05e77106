package tabletest

import (
	"slices"

	"github.com/reprise/reprise/shared/ledger/table"
)

func allOrNone(s subject) {
	updated, deleted, checked := row("one", "a", "1"), row("one", "b", "1"), row("two", "c", "1")
	s.create(updated, deleted, checked)
	created, missing := row("three", "d", "1"), key("two", "e")
	writes := []table.Write{
		put(row("one", "a", "2"), "1"), remove(deleted.Key, "1"), check(checked.Key, "1"), put(created, ""), check(missing, ""),
	}
	for i := range writes {
		spoiled := slices.Clone(writes)
		spoiled[i].IfVersion = "stale"
		s.conflict(spoiled...)
		s.holds(updated, deleted, checked, table.Row{Key: created.Key})
	}
	s.write(writes...)
	s.holds(writes[0].Row, table.Row{Key: deleted.Key}, checked, created, table.Row{Key: missing})
}

// One row with the transaction's version proves that all of it landed, whatever happened since.
func repeatedTransaction(s subject) {
	old := row("run", "old", "1")
	s.create(old)
	writes := []table.Write{remove(old.Key, "1"), put(row("run", "a", "1"), ""), put(row("run", "b", "1"), "")}
	s.write(writes...)
	later := row("run", "a", "2")
	s.write(put(later, "1"))
	s.write(writes...)
	s.holds(table.Row{Key: old.Key}, later, writes[2].Row)
}
