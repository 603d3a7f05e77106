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

const maxBatchGet = 100

// Get implements table.Table, with one round trip for each 100 keys.
func (s *Store) Get(ctx context.Context, keys ...table.Key) ([]table.Row, error) {
	// DynamoDB refuses a whole batch for one repeated or impossible key.
	byKey := make(map[table.Key]table.Row, len(keys))
	wanted := make([]item, 0, len(keys))
	for _, key := range keys {
		if _, repeated := byKey[key]; !repeated && rules.ValidKey(key) {
			wanted = append(wanted, keyItem(key))
		}
		byKey[key] = table.Row{Key: key}
	}
	for batch := range slices.Chunk(wanted, maxBatchGet) {
		items, err := s.getItems(ctx, batch)
		if err != nil {
			return nil, unavailable("read rows", err)
		}
		for _, found := range items {
			row, err := decode(found)
			if err != nil {
				return nil, err
			}
			byKey[row.Key] = row
		}
	}
	rows := make([]table.Row, len(keys))
	for i, key := range keys {
		rows[i] = byKey[key]
	}
	return rows, nil
}

func (s *Store) getItems(ctx context.Context, keys []item) (found []item, err error) {
	if len(keys) == 1 {
		reply, err := s.client.GetItem(ctx, &dynamodb.GetItemInput{TableName: &s.table, Key: keys[0], ConsistentRead: aws.Bool(true)})
		if err != nil || len(reply.Item) == 0 {
			return nil, err
		}
		return []item{reply.Item}, nil
	}
	err = drain(ctx, s, keys, func(keys []item) ([]item, error) {
		reply, err := s.client.BatchGetItem(ctx, &dynamodb.BatchGetItemInput{
			RequestItems: map[string]types.KeysAndAttributes{s.table: {Keys: keys, ConsistentRead: aws.Bool(true)}},
		})
		if err != nil {
			return nil, err
		}
		found = append(found, reply.Responses[s.table]...)
		return reply.UnprocessedKeys[s.table].Keys, nil
	})
	return found, err
}
