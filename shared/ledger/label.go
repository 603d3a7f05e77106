package ledger

import (
	"maps"
	"slices"

	"github.com/reprise/reprise/shared/ledger/table"
)

// label puts a run into the list of those with one NAME:VALUE. It lies among the run's own rows, and goes with them.
type label struct {
	Stored
	run  *Run
	name string
}

func labelPartition(pair string) string { return "label/" + Derive(pair) }

func (b *label) key() table.Key {
	return table.Key{Partition: runPartition(b.run.ID), Sort: "label/" + b.name}
}

func (b *label) index(row *table.Row) {
	row.Entries[byWorkflow] = table.Key{Partition: labelPartition(b.name + ":" + b.run.Labels[b.name]), Sort: b.run.Cursor()}
}

// LabelRecords is what to save with a new run, so that its labels find it.
func (r *Run) LabelRecords() (records []Record) {
	for _, name := range slices.Sorted(maps.Keys(r.Labels)) {
		records = append(records, &label{run: r, name: name})
	}
	return records
}
