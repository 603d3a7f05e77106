package sqlite

import (
	"context"
	"database/sql"
	"fmt"
	"time"

	"github.com/reprise/reprise/shared/ledger/table"
)

// schemaVersion 2 has the tables of 1, but may hold a blob in several rows.
const schemaVersion = 2

// The lock comes first: it keeps the log's index in memory, not in a shared file. The timeout
// covers the last moment of a process that was just killed.
const settings = `
PRAGMA busy_timeout = 250;
PRAGMA locking_mode = EXCLUSIVE;
PRAGMA journal_mode = WAL;
PRAGMA synchronous = FULL;
PRAGMA journal_size_limit = 16777216;
PRAGMA temp_store = MEMORY;
PRAGMA cache_size = -1536;`

// Rows are stored by id, not by key, so that the runs of one moment share a few pages and a
// commit writes few.
const schema = `
CREATE TABLE records (
	id INTEGER PRIMARY KEY,
	part TEXT NOT NULL, sort TEXT NOT NULL,
	part0 TEXT, sort0 TEXT, part1 TEXT, sort1 TEXT, part2 TEXT, sort2 TEXT,
	expires INTEGER,
	version TEXT NOT NULL,
	data BLOB
);
CREATE UNIQUE INDEX by_key ON records (part, sort);
CREATE INDEX by_entry0 ON records (part0, sort0) WHERE part0 IS NOT NULL;
CREATE INDEX by_entry1 ON records (part1, sort1) WHERE part1 IS NOT NULL;
CREATE INDEX by_entry2 ON records (part2, sort2) WHERE part2 IS NOT NULL;
CREATE INDEX by_expiry ON records (expires) WHERE expires IS NOT NULL;
CREATE TABLE blobs (name TEXT NOT NULL UNIQUE, data BLOB);`

func (f *file) setUp() error {
	ctx := context.Background()
	if _, err := f.conn.ExecContext(ctx, settings); err != nil {
		return err
	}
	var version int
	if err := f.conn.QueryRowContext(ctx, "PRAGMA user_version").Scan(&version); err != nil {
		return err
	}
	if version > schemaVersion {
		return fmt.Errorf("a newer Reprise wrote it (format %d; this one reads %d): upgrade Reprise", version, schemaVersion)
	}
	if version == schemaVersion {
		return nil
	}
	statements := fmt.Sprint("PRAGMA user_version = ", schemaVersion)
	if version == 0 {
		statements = schema + statements
	}
	return f.transact(func() error {
		_, err := f.conn.ExecContext(ctx, statements)
		return err
	})
}

// record is a row with its id in the file. That of an absent row has id 0 and only a key.
// Once the cache holds a record, it never changes.
type record struct {
	id int64
	table.Row
}

func absent(key table.Key) *record { return &record{Row: table.Row{Key: key}} }

// ownBytes keeps the copy that the driver has made, where database/sql would make another.
type ownBytes []byte

func (b *ownBytes) Scan(column any) error {
	*b, _ = column.([]byte) // Or else it is NULL.
	return nil
}

const selectRecords = `SELECT id, part, sort, part0, sort0, part1, sort1, part2, sort2, expires, version, data FROM records `

// records runs a statement that starts with selectRecords.
func (f *file) records(text string, args ...any) ([]*record, error) {
	var found []*record
	err := f.each(func(rows *sql.Rows) error {
		var (
			next         record
			parts, sorts [table.Indexes]sql.NullString
			expires      sql.NullInt64
		)
		err := rows.Scan(&next.id, &next.Key.Partition, &next.Key.Sort,
			&parts[0], &sorts[0], &parts[1], &sorts[1], &parts[2], &sorts[2], &expires, &next.Version, (*ownBytes)(&next.Data))
		for index := range next.Entries {
			next.Entries[index] = table.Key{Partition: parts[index].String, Sort: sorts[index].String}
		}
		if expires.Valid {
			next.Expires = time.Unix(expires.Int64, 0).UTC()
		}
		found = append(found, &next)
		return err
	}, text, args...)
	return found, err
}

// apply makes one change with one statement, and notes the row's id in change.after.
func (f *file) apply(change *change) error {
	before, after := change.before, change.after
	var err error
	switch {
	case after.Version == "":
		_, err = f.exec(`DELETE FROM records WHERE id = ?`, before.id)
	case before.id == 0:
		after.id, err = f.insert(&after.Row)
	case before.Entries == after.Entries && before.Expires.Equal(after.Expires):
		after.id = before.id
		_, err = f.exec(`UPDATE records SET version = ?, data = ? WHERE id = ?`, after.Version, after.Data, after.id)
	default:
		after.id = before.id
		_, err = f.exec(`UPDATE records SET part0 = ?, sort0 = ?, part1 = ?, sort1 = ?, part2 = ?, sort2 = ?,
			expires = ?, version = ?, data = ? WHERE id = ?`, append(columns(&after.Row), after.id)...)
	}
	return err
}

func (f *file) insert(row *table.Row) (id int64, err error) {
	var result sql.Result
	if row.Entries == [table.Indexes]table.Key{} && row.Expires.IsZero() {
		result, err = f.exec(`INSERT INTO records (version, data, part, sort) VALUES (?, ?, ?, ?)`,
			row.Version, row.Data, row.Key.Partition, row.Key.Sort)
	} else {
		result, err = f.exec(`INSERT INTO records (part0, sort0, part1, sort1, part2, sort2, expires, version, data, part, sort)
			VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`, append(columns(row), row.Key.Partition, row.Key.Sort)...)
	}
	if err != nil {
		return 0, err
	}
	return result.LastInsertId()
}

// columns gives the values from part0 to data, with room for a key.
func columns(row *table.Row) []any {
	values := make([]any, 0, 11)
	for _, entry := range row.Entries {
		if entry == (table.Key{}) {
			values = append(values, nil, nil)
		} else {
			values = append(values, entry.Partition, entry.Sort)
		}
	}
	var expires any
	if !row.Expires.IsZero() {
		expires = row.Expires.Unix()
	}
	return append(values, expires, row.Version, row.Data)
}
