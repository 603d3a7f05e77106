// Package dynamotest creates the store's table and bucket on an emulator. Only tests import it.
package dynamotest

import (
	"crypto/rand"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"
	"github.com/aws/aws-sdk-go-v2/service/s3"

	"github.com/reprise/reprise/shared/ledger/dynamo"
	"github.com/reprise/reprise/shared/testtools"
)

// Create makes an empty table and an empty bucket at the endpoint.
func Create(t testing.TB, endpoint string) dynamo.Config {
	t.Helper()
	return dynamo.Config{AWS: testtools.AWSConfig(endpoint), Table: CreateTable(t, endpoint), Bucket: CreateBucket(t, endpoint)}
}

// CreateTable makes an empty table with the store's schema, and returns its name.
func CreateTable(t testing.TB, endpoint string) string {
	t.Helper()
	input := &dynamodb.CreateTableInput{TableName: aws.String(freshName()), BillingMode: types.BillingModePayPerRequest}
	keys := func(partition, sort string) []types.KeySchemaElement {
		input.AttributeDefinitions = append(input.AttributeDefinitions,
			types.AttributeDefinition{AttributeName: &partition, AttributeType: types.ScalarAttributeTypeS},
			types.AttributeDefinition{AttributeName: &sort, AttributeType: types.ScalarAttributeTypeS})
		return []types.KeySchemaElement{{AttributeName: &partition, KeyType: types.KeyTypeHash}, {AttributeName: &sort, KeyType: types.KeyTypeRange}}
	}
	input.KeySchema = keys(dynamo.PartitionKey, dynamo.SortKey)
	for _, index := range dynamo.Indexes {
		input.GlobalSecondaryIndexes = append(input.GlobalSecondaryIndexes, types.GlobalSecondaryIndex{
			IndexName:  &index.Name,
			KeySchema:  keys(index.PartitionKey, index.SortKey),
			Projection: &types.Projection{ProjectionType: types.ProjectionTypeKeysOnly},
		})
	}
	if _, err := dynamodb.NewFromConfig(testtools.AWSConfig(endpoint)).CreateTable(t.Context(), input); err != nil {
		t.Fatalf("create the table: %v", err)
	}
	return *input.TableName
}

// CreateBucket makes an empty bucket, and returns its name.
func CreateBucket(t testing.TB, endpoint string) string {
	t.Helper()
	name := freshName()
	client := s3.NewFromConfig(testtools.AWSConfig(endpoint), func(o *s3.Options) { o.UsePathStyle = true })
	if _, err := client.CreateBucket(t.Context(), &s3.CreateBucketInput{Bucket: &name}); err != nil {
		t.Fatalf("create the bucket: %v", err)
	}
	return name
}

func freshName() string { return "reprise-test-" + strings.ToLower(rand.Text()) }
