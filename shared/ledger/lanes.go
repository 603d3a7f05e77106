package ledger

import "github.com/reprise/reprise/shared/ledger/table"

// Lanes says which items the lanes of a foreach have taken. It stands apart from the foreach's
// record, which every step of an item reads. Losing it would lose no work: the steps' records decide.
type Lanes struct {
	Stored
	Run  string  `json:"run"`
	Each Address `json:"each"`
	// Execution and Pass say which opening of the lanes the rest is about.
	Execution int `json:"execution"`
	Pass      int `json:"pass"`
	// Next is the first index that no lane has taken, and Returned holds those that one has given back.
	Next     int   `json:"next"`
	Returned []int `json:"returned,omitempty"`
	// Held has the indexes that each lane took last. It is empty for one that is still at its first item.
	Held [][]int `json:"held"`
}

func (l *Lanes) key() table.Key {
	return table.Key{Partition: runPartition(l.Run), Sort: "lanes/" + l.Each.String()}
}
