package sqlite

import (
	"bytes"
	"testing"

	"github.com/reprise/reprise/shared/ledger/table"
)

var threePieces = bytes.Repeat([]byte("0123456789"), pieceBytes/4)

func wantBlob(t *testing.T, store *Store, name string, want []byte) {
	t.Helper()
	got, err := store.GetBlob(t.Context(), name)
	if must(t, err); !bytes.Equal(got, want) {
		t.Fatalf("%s has %d bytes that are not the %d stored", name, len(got), len(want))
	}
}

func TestABlobThatAnEarlierReleaseStoredInOneRowStaysWhole(t *testing.T) {
	store := openFresh(t)
	_, err := store.file.exec(`INSERT INTO blobs (name, data) VALUES ('run/a', ?)`, threePieces)
	must(t, err)
	must(t, store.PutBlob(t.Context(), "run/a", threePieces))
	wantBlob(t, store, "run/a", threePieces)
}

func TestABlobWhoseDeletionWasCutShortIsGoneUntilItIsStoredAgain(t *testing.T) {
	store := openFresh(t)
	must(t, store.PutBlob(t.Context(), "run/a", threePieces))
	must(t, store.PutBlob(t.Context(), "run/ab", []byte("a neighbour")))
	_, err := store.file.exec(`DELETE FROM blobs WHERE name = 'run/a'`)
	must(t, err)
	_, err = store.GetBlob(t.Context(), "run/a")
	wantError(t, err, table.ErrNoBlob)
	must(t, store.PutBlob(t.Context(), "run/a", threePieces))
	wantBlob(t, store, "run/a", threePieces)
}
