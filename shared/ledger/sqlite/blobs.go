package sqlite

import (
	"context"
	"database/sql"
	"fmt"

	"github.com/reprise/reprise/shared/ledger/table"
)

// A blob is stored in pieces, since SQLite makes two whole copies of a row that it writes. The
// first piece has the blob's name, and each later one that name, pieceMark and its number.
const (
	pieceBytes = 1 << 20
	pieceMark  = "\x01"
)

// PutBlob implements table.Blobs.
func (s *Store) PutBlob(ctx context.Context, name string, data []byte) error {
	return s.withFile(ctx, "store a blob", func(f *file) error {
		return f.transact(func() error {
			first := data[:min(len(data), pieceBytes)]
			result, err := f.exec(`INSERT INTO blobs (name, data) VALUES (?, ?) ON CONFLICT DO NOTHING`, name, first)
			if err != nil {
				return err
			}
			if added, err := result.RowsAffected(); added == 0 {
				return err
			}
			for at := pieceBytes; at < len(data) && err == nil; at += pieceBytes {
				_, err = f.exec(`INSERT OR REPLACE INTO blobs (name, data) VALUES (?, ?)`,
					fmt.Sprintf("%s%s%06d", name, pieceMark, at/pieceBytes), data[at:min(at+pieceBytes, len(data))])
			}
			return err
		})
	})
}

// GetBlob implements table.Blobs.
func (s *Store) GetBlob(ctx context.Context, name string) (data []byte, err error) {
	const ofBlob = ` FROM blobs WHERE name >= ? AND name < ?`
	var size sql.NullInt64
	err = s.withFile(ctx, "read a blob", func(f *file) error {
		end := name + pieceMark + afterAll
		// Without its first piece a blob is gone, whatever a deletion has left of the others.
		err := f.each(func(rows *sql.Rows) error { return rows.Scan(&size) }, `SELECT ifnull(sum(length(data)), 0)`+ofBlob+` HAVING min(name) = ?`, name, end, name)
		if err != nil || !size.Valid {
			return err
		}
		data = make([]byte, 0, size.Int64)
		return f.each(func(rows *sql.Rows) error {
			var piece ownBytes
			err := rows.Scan(&piece)
			data = append(data, piece...)
			return err
		}, `SELECT data`+ofBlob+` ORDER BY name`, name, end)
	})
	if err == nil && !size.Valid {
		err = fmt.Errorf("%w: %s", table.ErrNoBlob, name)
	}
	return data, err
}

// DeleteBlobs implements table.Blobs.
func (s *Store) DeleteBlobs(ctx context.Context, prefix string) error {
	// Blobs are large, and a deletion reads every page that it frees.
	const chunk = 16
	for deleted := int64(chunk); deleted == chunk; {
		err := s.withFile(ctx, "delete blobs", func(f *file) error {
			result, err := f.exec(`DELETE FROM blobs WHERE rowid IN (SELECT rowid FROM blobs WHERE name >= ? AND name < ? ORDER BY name LIMIT +?)`,
				prefix, prefix+afterAll, chunk)
			if err == nil {
				deleted, err = result.RowsAffected()
			}
			return err
		})
		if err != nil {
			return err
		}
	}
	return nil
}
