package dynamo

import (
	"context"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"

	"github.com/reprise/reprise/shared/ledger/internal/rules"
	"github.com/reprise/reprise/shared/ledger/table"
)

const (
	// maxPage is more items than fit in DynamoDB's page of 1 MB.
	maxPage       = 1 << 20
	maxBatchWrite = 25
)

var primary = IndexSchema{PartitionKey: PartitionKey, SortKey: SortKey}

// cursor reads a range of one DynamoDB partition, page by page.
type cursor struct {
	client  tableClient
	input   dynamodb.QueryInput
	sortKey string
	within  table.Range
	// items have been read and not yet taken.
	items []item
	ended bool
}

// newCursor asks with inclusive bounds, the only kind that DynamoDB takes two of.
func (s *Store) newCursor(schema IndexSchema, partition string, within table.Range) *cursor {
	condition, values := schema.PartitionKey+" = :p", item{":p": text(partition)}
	bound := func(name, value string) string {
		values[name] = text(value[:min(len(value), rules.MaxKeyPart)])
		return name
	}
	switch {
	case within.After != "" && within.Before != "":
		condition += " AND " + schema.SortKey + " BETWEEN " + bound(":a", within.After) + " AND " + bound(":b", within.Before)
	case within.After != "":
		condition += " AND " + schema.SortKey + " >= " + bound(":a", within.After)
	case within.Before != "":
		condition += " AND " + schema.SortKey + " <= " + bound(":b", within.Before)
	}
	c := &cursor{client: s.client, sortKey: schema.SortKey, within: within, input: dynamodb.QueryInput{
		TableName:                 &s.table,
		KeyConditionExpression:    &condition,
		ExpressionAttributeValues: values,
		ScanIndexForward:          aws.Bool(!within.Descending),
	}}
	if schema == primary {
		c.input.ConsistentRead = aws.Bool(true)
	} else {
		c.input.IndexName = &schema.Name
	}
	c.ended = !rules.ValidPart(within.Partition) || within.Before != "" && within.After >= within.Before
	return c
}

// fill makes sure of an item, unless the range has ended. A page may be empty and not the last.
func (c *cursor) fill(ctx context.Context, wanted int) error {
	for len(c.items) == 0 && !c.ended {
		input := c.input
		limit := min(wanted, maxPage)
		if input.ExclusiveStartKey == nil && (c.within.After != "" || c.within.Before != "") {
			limit++ // The first item may be the bound itself.
		}
		input.Limit = aws.Int32(int32(limit))
		page, err := c.client.Query(ctx, &input)
		if err != nil {
			return unavailable("query rows", err)
		}
		c.input.ExclusiveStartKey, c.ended = page.LastEvaluatedKey, len(page.LastEvaluatedKey) == 0
		c.items = slices.DeleteFunc(page.Items, func(found item) bool {
			return !rules.Contains(c.within, table.Key{Partition: c.within.Partition, Sort: textOf(found, c.sortKey)})
		})
	}
	return nil
}

func (c *cursor) take() item {
	next := c.items[0]
	c.items = c.items[1:]
	return next
}

// Query implements table.Table.
func (s *Store) Query(ctx context.Context, within table.Range) ([]table.Row, error) {
	if err := rules.CheckRange(within); err != nil {
		return nil, err
	}
	var rows []table.Row
	for c := s.newCursor(primary, within.Partition, within); len(rows) < within.Limit; {
		if err := c.fill(ctx, within.Limit-len(rows)); err != nil {
			return nil, err
		}
		if len(c.items) == 0 {
			break
		}
		row, err := decode(c.take())
		if err != nil {
			return nil, err
		}
		rows = append(rows, row)
	}
	return rows, nil
}

// DeletePartition implements table.Table.
func (s *Store) DeletePartition(ctx context.Context, partition, spared string) error {
	c := s.newCursor(primary, partition, table.Range{Partition: partition})
	c.input.ProjectionExpression = aws.String(PartitionKey + ", " + SortKey)
	for {
		if err := c.fill(ctx, maxPage); err != nil || len(c.items) == 0 {
			return err
		}
		var deletes []types.WriteRequest
		for len(c.items) > 0 && len(deletes) < maxBatchWrite {
			if key := keyOf(c.take()); key.Sort != spared {
				deletes = append(deletes, types.WriteRequest{DeleteRequest: &types.DeleteRequest{Key: keyItem(key)}})
			}
		}
		err := drain(ctx, s, deletes, func(deletes []types.WriteRequest) ([]types.WriteRequest, error) {
			reply, err := s.client.BatchWriteItem(ctx, &dynamodb.BatchWriteItemInput{RequestItems: map[string][]types.WriteRequest{s.table: deletes}})
			if err != nil {
				return nil, err
			}
			return reply.UnprocessedItems[s.table], nil
		})
		if err != nil {
			return unavailable("delete rows", err)
		}
	}
}
