package dynamo_test

import (
	"io"
	"net/http"
	"os"
	"strings"
	"testing"

	"github.com/reprise/reprise/shared/ledger/dynamo"
	"github.com/reprise/reprise/shared/ledger/dynamo/dynamotest"
	"github.com/reprise/reprise/shared/ledger/table"
	"github.com/reprise/reprise/shared/ledger/tabletest"
	"github.com/reprise/reprise/shared/testtools"
)

func TestTable(t *testing.T) {
	t.Parallel()
	endpoint := os.Getenv("REPRISE_TEST_DYNAMODB")
	if endpoint == "" {
		endpoint = testtools.Serialize(t, testtools.Moto(t))
	}
	tabletest.Table(t, func(t *testing.T) table.Table {
		// Every shard is a request for each page, and moto is slow.
		return dynamo.New(dynamo.Config{AWS: testtools.AWSConfig(endpoint), Table: dynamotest.CreateTable(t, endpoint), Shards: 4})
	})
}

func TestBlobs(t *testing.T) {
	t.Parallel()
	store := dynamo.New(dynamotest.Create(t, testtools.Moto(t)))
	tabletest.Blobs(t, store)

	t.Run("a link fetches without credentials", func(t *testing.T) {
		const name, want = "runs/1/step[2] out", `{"a":1}`
		if err := store.PutBlob(t.Context(), name, []byte(want)); err != nil {
			t.Fatal(err)
		}
		link, err := store.LinkBlob(t.Context(), name)
		if err != nil || !strings.Contains(link, "X-Amz-Expires=300") {
			t.Fatalf("got %q and %v", link, err)
		}
		reply, err := http.Get(link)
		if err != nil {
			t.Fatal(err)
		}
		defer func() { _ = reply.Body.Close() }()
		if got, err := io.ReadAll(reply.Body); err != nil || string(got) != want {
			t.Fatalf("got %q and %v", got, err)
		}
	})
}
