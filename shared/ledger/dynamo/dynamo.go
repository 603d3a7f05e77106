// Package dynamo is the store on AWS: rows in one DynamoDB table, blobs in one S3 bucket.
package dynamo

import (
	"cmp"
	"context"
	"fmt"
	"math/rand/v2"
	"sync"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/s3"

	"github.com/reprise/reprise/shared/clock"
	"github.com/reprise/reprise/shared/ledger/table"
)

// DefaultShards is the value of Config.Shards when it is not set.
const DefaultShards = 16

// Config says where the store is.
type Config struct {
	AWS    aws.Config
	Table  string
	Bucket string
	// Shards is how many DynamoDB partitions share each index partition. Each takes 1,000 writes
	// a second, and adds one query to every page. All readers need the highest value that any
	// writer has used: it may be raised, never lowered.
	Shards int
}

type tableClient interface {
	GetItem(context.Context, *dynamodb.GetItemInput, ...func(*dynamodb.Options)) (*dynamodb.GetItemOutput, error)
	BatchGetItem(context.Context, *dynamodb.BatchGetItemInput, ...func(*dynamodb.Options)) (*dynamodb.BatchGetItemOutput, error)
	Query(context.Context, *dynamodb.QueryInput, ...func(*dynamodb.Options)) (*dynamodb.QueryOutput, error)
	PutItem(context.Context, *dynamodb.PutItemInput, ...func(*dynamodb.Options)) (*dynamodb.PutItemOutput, error)
	DeleteItem(context.Context, *dynamodb.DeleteItemInput, ...func(*dynamodb.Options)) (*dynamodb.DeleteItemOutput, error)
	BatchWriteItem(context.Context, *dynamodb.BatchWriteItemInput, ...func(*dynamodb.Options)) (*dynamodb.BatchWriteItemOutput, error)
	TransactWriteItems(context.Context, *dynamodb.TransactWriteItemsInput, ...func(*dynamodb.Options)) (*dynamodb.TransactWriteItemsOutput, error)
}

// Store is a table.Store on DynamoDB and S3. It is safe for concurrent use.
type Store struct {
	client tableClient
	table  string
	shards int
	bucket string
	// objects and presigner build their clients on first use: most invocations need no blob.
	objects   func() objectClient
	presigner func() *s3.PresignClient
	pause     func(ctx context.Context, tries int) error
}

var (
	_ table.Store  = (*Store)(nil)
	_ table.Linker = (*Store)(nil)
)

// New returns the store. It makes no request.
func New(config Config) *Store {
	objects := sync.OnceValue(func() *s3.Client {
		// An emulator has no host name for each bucket.
		return s3.NewFromConfig(config.AWS, func(o *s3.Options) { o.UsePathStyle = o.BaseEndpoint != nil })
	})
	return &Store{
		client:    dynamodb.NewFromConfig(config.AWS),
		table:     config.Table,
		shards:    cmp.Or(max(config.Shards, 0), DefaultShards),
		bucket:    config.Bucket,
		objects:   func() objectClient { return objects() },
		presigner: sync.OnceValue(func() *s3.PresignClient { return s3.NewPresignClient(objects()) }),
		pause:     backOff,
	}
}

// maxTries bounds the tries at what the SDK does not retry: a collision with a transaction, and
// a batch that gets no further. Their pauses add up to 2.5 s at most.
const maxTries = 8

func backOff(ctx context.Context, tries int) error {
	return clock.Real{}.Sleep(ctx, rand.N(10*time.Millisecond<<tries))
}

// drain sends a batch, then whatever DynamoDB left unprocessed, until nothing is left.
func drain[T any](ctx context.Context, s *Store, batch []T, send func([]T) (left []T, err error)) error {
	for fruitless := 0; len(batch) > 0; {
		left, err := send(batch)
		if err != nil || len(left) == 0 {
			return err
		}
		if len(left) < len(batch) {
			fruitless = 0
		}
		if fruitless++; fruitless == maxTries {
			return fmt.Errorf("DynamoDB keeps leaving %d items unprocessed", len(left))
		}
		if err := s.pause(ctx, fruitless); err != nil {
			return err
		}
		batch = left
	}
	return nil
}

// unavailable marks an error as the store's own. It passes nil through.
func unavailable(action string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w: %w", action, table.ErrUnavailable, err)
}
