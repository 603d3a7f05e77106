package tabletest

import (
	"bytes"
	"errors"
	"fmt"
	"testing"

	"github.com/reprise/reprise/shared/ledger/table"
)

// Blobs runs the contract of table.Blobs on an empty store.
func Blobs(t *testing.T, blobs table.Blobs) {
	store := func(t *testing.T, name string, data []byte) {
		t.Helper()
		if err := blobs.PutBlob(t.Context(), name, data); err != nil {
			t.Fatal(err)
		}
	}
	expect := func(t *testing.T, name string, want []byte, wantErr error) {
		t.Helper()
		if got, err := blobs.GetBlob(t.Context(), name); !errors.Is(err, wantErr) || !bytes.Equal(got, want) {
			t.Errorf("%s: got %d bytes and %v, want %d and %v", name, len(got), err, len(want), wantErr)
		}
	}

	t.Run("come back as stored", func(t *testing.T) {
		for name, data := range map[string][]byte{
			"empty":             {},
			"odd/a[0] %20+#?.x": {0, 0xff},
			"large":             bytes.Repeat([]byte("0123456789"), 300_000),
		} {
			expect(t, name, nil, table.ErrNoBlob)
			store(t, name, data)
			store(t, name, data)
			expect(t, name, data, nil)
		}
	})

	t.Run("delete by prefix", func(t *testing.T) {
		kept := []string{"runs/a_", "runs/ab/1", "runs/A_/1", "runs/a_0"}
		for _, name := range kept {
			store(t, name, []byte(name))
		}
		const doomed = 20
		for i := range doomed {
			store(t, fmt.Sprint("runs/a_/", i), []byte("x"))
		}
		for range 2 {
			if err := blobs.DeleteBlobs(t.Context(), "runs/a_/"); err != nil {
				t.Fatal(err)
			}
		}
		for i := range doomed {
			expect(t, fmt.Sprint("runs/a_/", i), nil, table.ErrNoBlob)
		}
		for _, name := range kept {
			expect(t, name, []byte(name), nil)
		}
	})
}
