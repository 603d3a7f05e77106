package dynamo

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/reprise/reprise/shared/ledger/table"
)

func TestWriteOutcomes(t *testing.T) {
	var (
		put         = []table.Write{{Row: table.Row{Key: at("a"), Version: "mine"}, IfVersion: "old"}}
		remove      = []table.Write{{Op: table.Delete, Row: table.Row{Key: at("b")}, IfVersion: "old"}}
		transaction = []table.Write{remove[0], put[0]}

		done      = answer(`{}`)
		crashed   = reply{http.StatusInternalServerError, `{"__type":"InternalServerError"}`}
		cut       = reply{}
		throttled = refusal("ThrottlingException", "")
		collided  = refusal("TransactionConflictException", "")
		foundOwn  = refusal("ConditionalCheckFailedException", `,"Item":`+rowJSON("a", "mine"))
		foundNew  = refusal("ConditionalCheckFailedException", `,"Item":`+rowJSON("a", "theirs"))
	)
	cancelled := func(first, second, version string) reply {
		return refusal("TransactionCanceledException",
			fmt.Sprintf(`,"CancellationReasons":[{"Code":%q},{"Code":%q,"Item":%s}]`, first, second, rowJSON("a", version)))
	}
	const failed = "ConditionalCheckFailed"
	for name, c := range map[string]struct {
		writes  []table.Write
		replies []reply
		want    error
	}{
		"a put is one request":                   {put, []reply{done}, nil},
		"a put landed, and its answer was a 500": {put, []reply{crashed, foundOwn}, nil},
		"a put landed, and its answer was lost":  {put, []reply{cut, foundOwn}, nil},
		"a put may have been overwritten":        {put, []reply{cut, foundNew}, table.ErrUnavailable},
		"a delete may have landed":               {remove, []reply{crashed, refusal(failed+"Exception", "")}, table.ErrUnavailable},
		"a throttled put lost":                   {put, []reply{throttled, foundNew}, table.ErrConflict},
		"a put met a transaction":                {put, []reply{collided, collided, done}, nil},
		"a put kept meeting transactions":        {put, slices.Repeat([]reply{collided}, maxTries), table.ErrUnavailable},
		"the table is gone":                      {put, []reply{refusal("ResourceNotFoundException", "")}, table.ErrUnavailable},
		"a transaction met another":              {transaction, []reply{cancelled("None", "TransactionConflict", "old"), done}, nil},
		"a transaction was throttled":            {transaction, []reply{cancelled("ThrottlingError", "None", "old"), done}, nil},
		"a transaction lost":                     {transaction, []reply{cancelled("TransactionConflict", failed, "theirs")}, table.ErrConflict},
		"a transaction had landed":               {transaction, []reply{cancelled(failed, failed, "mine")}, nil},
		"a transaction was invalid":              {transaction, []reply{cancelled("ValidationError", "None", "old")}, table.ErrUnavailable},
	} {
		t.Run(name, func(t *testing.T) {
			store, sent := scripted(1, c.replies...)
			err := store.Write(t.Context(), c.writes...)
			if !errors.Is(err, c.want) || errors.Is(err, table.ErrConflict) && errors.Is(err, table.ErrUnavailable) {
				t.Errorf("got %v, want %v", err, c.want)
			}
			if len(sent.requests) != len(c.replies) {
				t.Errorf("sent %d requests, want %d", len(sent.requests), len(c.replies))
			}
			if c.writes[0].Op == table.Put {
				sent.wantField(t, 0, "ReturnValuesOnConditionCheckFailure", `"ALL_OLD"`)
			}
		})
	}
}

func TestDeletePartitionLeavesNothingBehind(t *testing.T) {
	deleteB := fmt.Sprintf(`[{"DeleteRequest":{"Key":%s}}]`, keyJSON("b"))
	store, sent := scripted(1,
		answer(`{"Items":[],"LastEvaluatedKey":%s}`, keyJSON("0")),
		answer(`{"Items":[%s,%s],"LastEvaluatedKey":%[2]s}`, keyJSON("a"), keyJSON("b")),
		answer(`{"UnprocessedItems":{"ledger":%s}}`, deleteB),
		answer(`{}`),
		answer(`{"Items":[]}`))
	if err := store.DeletePartition(t.Context(), "run", ""); err != nil {
		t.Fatal(err)
	}
	sent.wantOperations(t, "Query Query BatchWriteItem BatchWriteItem Query")
	sent.wantField(t, 3, "RequestItems.ledger", deleteB)
}

func TestDeleteBlobsReportsWhatS3Kept(t *testing.T) {
	store, sent := scripted(1,
		answer(`<ListVersionsResult><IsTruncated>true</IsTruncated><DeleteMarker><Key>run/a</Key><VersionId>2</VersionId></DeleteMarker></ListVersionsResult>`),
		answer(`<DeleteResult></DeleteResult>`),
		answer(`<ListVersionsResult><Version><Key>run/a</Key><VersionId>1</VersionId></Version></ListVersionsResult>`),
		answer(`<DeleteResult><Error><Key>run/a</Key><Code>AccessDenied</Code></Error></DeleteResult>`))
	if err := store.DeleteBlobs(t.Context(), "run/"); !errors.Is(err, table.ErrUnavailable) || !strings.Contains(err.Error(), "run/a: AccessDenied") {
		t.Fatalf("got %v", err)
	}
	sent.wantOperations(t, "GET POST GET POST")
}
