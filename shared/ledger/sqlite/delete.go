package sqlite

import (
	"context"
	"database/sql"
	"time"
)

// deleteChunk bounds how long a large deletion keeps other callers from the file.
const deleteChunk = 500

// DeletePartition implements table.Table.
func (s *Store) DeletePartition(ctx context.Context, partition, spared string) error {
	_, err := s.deleteWhere(ctx, "part = ? AND sort != ?", partition, spared)
	return err
}

// DeleteExpired removes the rows whose Expires is not after now, and counts them. It is the
// laptop's twin of DynamoDB's time to live; the store never calls it by itself.
func (s *Store) DeleteExpired(ctx context.Context, now time.Time) (int, error) {
	return s.deleteWhere(ctx, "expires <= ?", now.Unix())
}

func (s *Store) deleteWhere(ctx context.Context, condition string, values ...any) (int, error) {
	statement := `DELETE FROM records WHERE id IN (SELECT id FROM records WHERE ` + condition + ` LIMIT +?) RETURNING part`
	for total := 0; ; {
		deleted := 0
		forget := func(rows *sql.Rows) error {
			var partition string
			err := rows.Scan(&partition)
			s.cache.forget(partition)
			deleted++
			return err
		}
		err := s.withFile(ctx, "delete rows", func(f *file) error {
			return f.transact(func() error { return f.each(forget, statement, append(values, deleteChunk)...) })
		})
		if err != nil {
			return total, err
		}
		if total += deleted; deleted < deleteChunk {
			return total, nil
		}
	}
}

// Purge implements table.Purger. SQLite's own secure_delete would miss what earlier releases freed,
// and the copies that it leaves when it moves rows between pages.
func (s *Store) Purge(ctx context.Context) error {
	return s.withFile(ctx, "rewrite the file", func(f *file) error {
		_, err := f.conn.ExecContext(context.Background(), "PRAGMA temp_store = FILE; VACUUM; PRAGMA temp_store = MEMORY; PRAGMA wal_checkpoint(TRUNCATE)")
		return err
	})
}
