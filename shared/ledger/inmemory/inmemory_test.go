package inmemory_test

import (
	"testing"

	"github.com/reprise/reprise/shared/ledger/inmemory"
	"github.com/reprise/reprise/shared/ledger/table"
	"github.com/reprise/reprise/shared/ledger/tabletest"
)

func TestTable(t *testing.T) {
	tabletest.Table(t, func(*testing.T) table.Table { return inmemory.New() })
}

func TestBlobs(t *testing.T) { tabletest.Blobs(t, inmemory.New()) }

func TestManyRandomCalls(t *testing.T) { tabletest.RandomCalls(t, inmemory.New(), 2, 3000) }
