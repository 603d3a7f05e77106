// Package tabletest is the contract that every store passes. Only tests import it.
package tabletest

import (
	"errors"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/reprise/reprise/shared/ledger/table"
)

// Table runs the contract of table.Table. Each case calls open for an empty table, whose
// indexes must not lag.
func Table(t *testing.T, open func(*testing.T) table.Table) {
	for _, c := range []struct {
		name string
		run  func(subject)
	}{
		{"rows/come back as stored", rowsComeBackAsStored},
		{"rows/many keys in order", manyKeysInOrder},
		{"rows/conditions", conditions},
		{"rows/a repeated put succeeds", repeatedPut},
		{"rows/bad calls are refused", badCalls},
		{"rows/an ended context", endedContext},
		{"rows/delete a partition", deletePartition},
		{"transactions/all or none", allOrNone},
		{"transactions/repeated", repeatedTransaction},
		{"ranges/bounds", rangeBounds},
		{"ranges/large rows", largePages},
		{"indexes/bounds", indexBounds},
		{"indexes/entries follow the row", entriesFollowTheRow},
		{"indexes/paging", indexPaging},
		{"indexes/unwanted rows", unwantedRowsKeepTheirPlace},
		{"races/one claim wins", oneClaimWins},
		{"races/no update is lost", noLostUpdate},
		{"races/overlapping transactions", overlappingTransactions},
		{"races/a conflict harms no other write", conflictsAreIsolated},
		{"model/random calls", randomCalls},
	} {
		t.Run(c.name, func(t *testing.T) { c.run(subject{t, open(t)}) })
	}
}

// subject is a table under test. Its helpers end the test on an error.
type subject struct {
	*testing.T
	table table.Table
}

func key(partition, sort string) table.Key { return table.Key{Partition: partition, Sort: sort} }

func row(partition, sort, version string) table.Row {
	return table.Row{Key: key(partition, sort), Version: version, Data: []byte(sort + " at " + version)}
}

func put(next table.Row, ifVersion string) table.Write {
	return table.Write{Row: next, IfVersion: ifVersion}
}

func remove(at table.Key, ifVersion string) table.Write {
	return table.Write{Op: table.Delete, Row: table.Row{Key: at}, IfVersion: ifVersion}
}

func check(at table.Key, ifVersion string) table.Write {
	return table.Write{Op: table.Check, Row: table.Row{Key: at}, IfVersion: ifVersion}
}

func (s subject) ok(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

func (s subject) write(writes ...table.Write) {
	s.Helper()
	s.ok(s.table.Write(s.Context(), writes...))
}

func (s subject) create(rows ...table.Row) {
	s.Helper()
	for _, next := range rows {
		s.write(put(next, ""))
	}
}

func (s subject) conflict(writes ...table.Write) {
	s.Helper()
	if err := s.table.Write(s.Context(), writes...); !errors.Is(err, table.ErrConflict) {
		s.Fatalf("got %v, want a conflict", err)
	}
}

func (s subject) get(keys ...table.Key) []table.Row {
	s.Helper()
	rows, err := s.table.Get(s.Context(), keys...)
	s.ok(err)
	return rows
}

func (s subject) query(within table.Range) []table.Row {
	s.Helper()
	rows, err := s.table.Query(s.Context(), within)
	s.ok(err)
	return rows
}

func (s subject) queryIndex(index table.Index, within table.Range) []table.Row {
	s.Helper()
	rows, err := s.table.QueryIndex(s.Context(), index, within)
	s.ok(err)
	return rows
}

func (s subject) same(got []table.Row, want ...table.Row) {
	s.Helper()
	asText := cmp.Transformer("text", func(data []byte) string { return string(data) })
	if diff := cmp.Diff(want, got, asText, cmp.FilterValues(func(_, _ []table.Row) bool { return true }, cmpopts.EquateEmpty())); diff != "" {
		s.Fatalf("rows differ (-want +got):\n%.4000s", diff)
	}
}

// holds asserts what Get gives for the key of each row.
func (s subject) holds(want ...table.Row) {
	s.Helper()
	keys := make([]table.Key, len(want))
	for i := range want {
		keys[i] = want[i].Key
	}
	s.same(s.get(keys...), want...)
}
