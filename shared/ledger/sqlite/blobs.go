package sqlite

import (
	"context"
	"database/sql"
	"fmt"

	"github.com/reprise/reprise/shared/ledger/table"
)

// PutBlob implements table.Blobs.
func (s *Store) PutBlob(ctx context.Context, name string, data []byte) error {
	return s.withFile(ctx, "store a blob", func(f *file) error {
		_, err := f.exec(`INSERT INTO blobs (name, data) VALUES (?, ?) ON CONFLICT DO NOTHING`, name, data)
		return err
	})
}

// GetBlob implements table.Blobs.
func (s *Store) GetBlob(ctx context.Context, name string) (data []byte, err error) {
	found := false
	err = s.withFile(ctx, "read a blob", func(f *file) error {
		return f.each(func(rows *sql.Rows) error {
			found = true
			return rows.Scan((*ownBytes)(&data))
		}, `SELECT data FROM blobs WHERE name = ?`, name)
	})
	if err == nil && !found {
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
			result, err := f.exec(`DELETE FROM blobs WHERE rowid IN (SELECT rowid FROM blobs WHERE name >= ? AND name < ? LIMIT +?)`,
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
