package cost

import (
	"errors"
	"testing"

	"github.com/reprise/reprise/shared/ledger/inmemory"
	"github.com/reprise/reprise/shared/ledger/table"
)

func TestUnitsFollowDynamoDBsRules(t *testing.T) {
	meter, ctx := &Meter{Store: inmemory.New()}, Billed(t.Context())
	row := func(sort, version string, bytes int, entry string) table.Row {
		return table.Row{Key: table.Key{Partition: "p", Sort: sort}, Version: version, Data: make([]byte, bytes), Entries: [3]table.Key{{Partition: entry, Sort: sort}}}
	}
	_, unbilled := meter.Get(t.Context(), table.Key{Partition: "p", Sort: "a"})
	err := errors.Join(unbilled,
		meter.Write(ctx, table.Write{Row: row("a", "1", 5000, "open")}),                                                             // 5, and 1 for its entry
		meter.Write(ctx, table.Write{Row: row("a", "2", 10, "ended"), IfVersion: "1"}, table.Write{Row: row("b", "1", 10, "open")}), // 2 × (5 + 1), and 3
		meter.DeletePartition(ctx, "p", "a"))                                                                                        // 1, and 1 for its entry
	if got := meter.Usage(); err != nil || got != (Usage{ReadUnits: 1, WriteUnits: 23}) {
		t.Errorf("got %+v and %v", got, err)
	}
}

func TestThePrice(t *testing.T) {
	// 75 + 25 + 2.5 + 0.4 + 12.67 + 2.1 + 1 + 5
	if got := (Usage{States: 1, Machines: 1, WriteUnits: 40, ReadUnits: 20, Invocations: 1, Requests: 1, Attempts: 5, S3Writes: 1}).Priced(); got.USDPerMillion != 123.67 {
		t.Errorf("got %+v", got)
	}
}
