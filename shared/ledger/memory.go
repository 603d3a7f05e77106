package ledger

import (
	"encoding/json"
	"time"

	"github.com/reprise/reprise/shared/ledger/table"
)

// Memory is one key of the store behind the `memory` node.
type Memory struct {
	Stored
	// Name is derived from the user's key, which may be any text.
	Name  string          `json:"name"`
	Value json.RawMessage `json:"value"`
	// Tagged is as in Value. A memory value has secrets, but no files.
	Tagged bool      `json:"tagged,omitempty"`
	Until  time.Time `json:"until,omitzero"`
	// AddedBy is the key of the step whose `add` stored the value, so that its retry knows it won.
	AddedBy string `json:"added_by,omitempty"`
}

// MemoryOf names the record of a user's key.
func MemoryOf(key string) *Memory { return &Memory{Name: Derive(key)} }

// Live reports whether there is a value. The store deletes expired ones only some time later.
func (m *Memory) Live(now time.Time) bool {
	return m.Exists() && (m.Until.IsZero() || now.Before(m.Until))
}

func (m *Memory) key() table.Key { return table.Key{Partition: "memory/" + m.Name, Sort: "value"} }

func (m *Memory) index(row *table.Row) { row.Expires = m.Until }

// Held is the value that the key holds.
func (m *Memory) Held() Value { return Value{JSON: m.Value, Tagged: m.Tagged} }
