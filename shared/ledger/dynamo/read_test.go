package dynamo

import (
	"errors"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/reprise/reprise/shared/ledger/table"
)

func TestGetIsOneConsistentRoundTrip(t *testing.T) {
	store, sent := scripted(1, answer(`{"Responses":{"ledger":[%s,%s]}}`, rowJSON("c", "3"), rowJSON("a", "1")), answer(`{}`))
	rows, err := store.Get(t.Context(), at("a"), at("b"), at("c"), at("a"))
	wantRows(t, rows, err, "a=1 b= c=3 a=1")
	rows, err = store.Get(t.Context(), at("b"))
	wantRows(t, rows, err, "b=")

	sent.wantOperations(t, "BatchGetItem GetItem")
	sent.wantField(t, 0, "RequestItems.ledger", fmt.Sprintf(`{"ConsistentRead":true,"Keys":[%s,%s,%s]}`, keyJSON("a"), keyJSON("b"), keyJSON("c")))
	sent.wantField(t, 1, "ConsistentRead", "true")
}

func TestUnprocessedKeysAreAskedForAgain(t *testing.T) {
	unprocessed := fmt.Sprintf(`"UnprocessedKeys":{"ledger":{"Keys":[%s]}}`, keyJSON("b"))
	store, sent := scripted(1,
		answer(`{"Responses":{"ledger":[%s]},%s}`, rowJSON("a", "1"), unprocessed),
		answer(`{%s}`, unprocessed),
		answer(`{"Responses":{"ledger":[%s]},"UnprocessedKeys":{}}`, rowJSON("b", "2")))
	rows, err := store.Get(t.Context(), at("a"), at("b"))
	wantRows(t, rows, err, "a=1 b=2")
	sent.wantField(t, 2, "RequestItems.ledger", fmt.Sprintf(`{"ConsistentRead":true,"Keys":[%s]}`, keyJSON("b")))

	store, _ = scripted(1, answer(`{%s}`, unprocessed))
	if rows, err := store.Get(t.Context(), at("a"), at("b")); !errors.Is(err, table.ErrUnavailable) {
		t.Fatalf("a key that was never read gave %v and %v", rows, err)
	}
}

func TestQueryReadsOnPastShortAndEmptyPages(t *testing.T) {
	store, sent := scripted(1,
		answer(`{"Items":[],"LastEvaluatedKey":%s}`, keyJSON("0")),
		answer(`{"Items":[%s],"LastEvaluatedKey":%s}`, rowJSON("a", "1"), keyJSON("a")),
		answer(`{"LastEvaluatedKey":%s}`, keyJSON("b")),
		answer(`{"Items":[%s,%s],"LastEvaluatedKey":%s}`, rowJSON("c", "1"), rowJSON("d", "1"), keyJSON("d")))
	rows, err := store.Query(t.Context(), table.Range{Partition: "run", Limit: 3})
	wantRows(t, rows, err, "a=1 c=1 d=1")
	sent.wantOperations(t, "Query Query Query Query")
	sent.wantField(t, 3, "ExclusiveStartKey", keyJSON("b"))
	sent.wantField(t, 3, "Limit", "2")
	sent.wantField(t, 3, "ConsistentRead", "true")
}

func TestFailedPageIsNotTheEnd(t *testing.T) {
	store, _ := scripted(1,
		answer(`{"Items":[%s],"LastEvaluatedKey":%s}`, rowJSON("a", "1"), keyJSON("a")),
		refusal("ProvisionedThroughputExceededException", ""))
	if rows, err := store.Query(t.Context(), table.Range{Partition: "run", Limit: 3}); !errors.Is(err, table.ErrUnavailable) {
		t.Fatalf("got %v and %v", rows, err)
	}
}

func TestStaleIndexEntriesAreReplacedByLaterOnes(t *testing.T) {
	entry := func(sort, status, position string) string {
		return fmt.Sprintf(`{"p":{"S":"run"},"s":{"S":%q},"v":{"S":"now"},"p0":{"S":"%s#0"},"s0":{"S":%q}}`, sort, status, position)
	}
	store, _ := scripted(1,
		answer(`{"Items":[%s,%s,%s],"LastEvaluatedKey":%[3]s}`, entry("deleted", "open", "1"), entry("closed", "open", "2"), entry("moved", "open", "3")),
		answer(`{"Responses":{"ledger":[%s,%s]}}`, entry("closed", "ended", "2"), entry("moved", "open", "9")),
		answer(`{"Items":[],"LastEvaluatedKey":%s}`, entry("x", "open", "4")),
		answer(`{"Items":[%s,%s]}`, entry("fresh", "open", "5"), entry("moved", "open", "9")),
		answer(`{"Responses":{"ledger":[%s,%s]}}`, entry("moved", "open", "9"), entry("fresh", "open", "5")))
	rows, err := store.QueryIndex(t.Context(), 0, table.Range{Partition: "open", Limit: 3})
	wantRows(t, rows, err, "fresh=now moved=now")
}

func TestIndexPartitionIsSpreadOverAllShards(t *testing.T) {
	store, sent := scripted(0, answer(`{}`))
	const runs = 1600
	written := map[string]int{}
	for i := range runs {
		row := table.Row{Key: table.Key{Partition: fmt.Sprint("run", i), Sort: "run"}}
		row.Entries[0] = table.Key{Partition: "open", Sort: "x"}
		written[textOf(store.encode(row), Indexes[0].PartitionKey)]++
	}
	rows, err := store.QueryIndex(t.Context(), 0, table.Range{Partition: "open", Limit: 50})
	wantRows(t, rows, err, "")
	if len(written) != DefaultShards || len(sent.requests) != DefaultShards {
		t.Fatalf("wrote to %d shards and sent %d queries", len(written), len(sent.requests))
	}
	for shard, count := range written {
		if queried := strings.Contains(fmt.Sprint(sent.requests), `"`+shard+`"`); !queried || count > 2*runs/DefaultShards {
			t.Errorf("shard %s has %d rows; queried: %t", shard, count, queried)
		}
	}
}

func TestForeignItemIsNotTakenForAnAbsentRow(t *testing.T) {
	store, _ := scripted(1, answer(`{"Item":%s}`, keyJSON("a")))
	if rows, err := store.Get(t.Context(), at("a")); err == nil {
		t.Fatalf("got %v", rows)
	}
}

func TestForbiddenBlobIsNotMissing(t *testing.T) {
	store, _ := scripted(1, reply{http.StatusForbidden, `<Error><Code>AccessDenied</Code></Error>`})
	if _, err := store.GetBlob(t.Context(), "a"); !errors.Is(err, table.ErrUnavailable) || errors.Is(err, table.ErrNoBlob) {
		t.Fatalf("got %v", err)
	}
}
