package dynamo

import (
	"fmt"
	"hash/crc32"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"

	"github.com/reprise/reprise/shared/ledger/table"
)

// The table's attributes. Names count toward the size that is billed, so they are short.
const (
	// PartitionKey and SortKey are strings.
	PartitionKey = "p"
	SortKey      = "s"
	// TimeToLive holds Row.Expires.
	TimeToLive = "t"

	versionAttribute = "v"
	dataAttribute    = "d"
)

// IndexSchema names a global secondary index and its two string keys.
type IndexSchema struct{ Name, PartitionKey, SortKey string }

// Indexes has the index for each table.Index. Each projects only keys, so a write that leaves a
// row's entries as they were costs nothing there.
var Indexes = [table.Indexes]IndexSchema{
	{Name: "index0", PartitionKey: "p0", SortKey: "s0"},
	{Name: "index1", PartitionKey: "p1", SortKey: "s1"},
	{Name: "index2", PartitionKey: "p2", SortKey: "s2"},
}

type item = map[string]types.AttributeValue

func text(value string) types.AttributeValue { return &types.AttributeValueMemberS{Value: value} }

func textOf(from item, name string) string {
	if value, ok := from[name].(*types.AttributeValueMemberS); ok {
		return value.Value
	}
	return ""
}

func keyItem(key table.Key) item {
	return item{PartitionKey: text(key.Partition), SortKey: text(key.Sort)}
}

func keyOf(from item) table.Key {
	return table.Key{Partition: textOf(from, PartitionKey), Sort: textOf(from, SortKey)}
}

func shardName(partition string, shard int) string { return partition + "#" + strconv.Itoa(shard) }

func (s *Store) shardOf(key table.Key) int {
	return int(crc32.ChecksumIEEE([]byte(key.Partition+"\x00"+key.Sort)) % uint32(s.shards))
}

func (s *Store) encode(row table.Row) item {
	encoded := keyItem(row.Key)
	encoded[versionAttribute] = text(row.Version)
	// Text costs the same as bytes, and an operator can read it in the AWS console.
	if !utf8.Valid(row.Data) {
		encoded[dataAttribute] = &types.AttributeValueMemberB{Value: row.Data}
	} else if len(row.Data) > 0 {
		encoded[dataAttribute] = text(string(row.Data))
	}
	if !row.Expires.IsZero() {
		encoded[TimeToLive] = &types.AttributeValueMemberN{Value: strconv.FormatInt(row.Expires.Unix(), 10)}
	}
	for index, entry := range row.Entries {
		if entry != (table.Key{}) {
			encoded[Indexes[index].PartitionKey] = text(shardName(entry.Partition, s.shardOf(row.Key)))
			encoded[Indexes[index].SortKey] = text(entry.Sort)
		}
	}
	return encoded
}

// SizeOf is the size in bytes that DynamoDB bills for a row.
func SizeOf(row table.Row) (bytes int) {
	for name, value := range (&Store{shards: DefaultShards}).encode(row) {
		switch bytes += len(name); value := value.(type) {
		case *types.AttributeValueMemberS:
			bytes += len(value.Value)
		case *types.AttributeValueMemberN:
			bytes += len(value.Value)
		case *types.AttributeValueMemberB:
			bytes += len(value.Value)
		}
	}
	return bytes
}

func decode(from item) (table.Row, error) {
	row := table.Row{Key: keyOf(from), Version: textOf(from, versionAttribute)}
	if row.Version == "" {
		return row, fmt.Errorf("item %q %q is not a row of the ledger: it has no version", row.Key.Partition, row.Key.Sort)
	}
	switch data := from[dataAttribute].(type) {
	case *types.AttributeValueMemberS:
		row.Data = []byte(data.Value)
	case *types.AttributeValueMemberB:
		row.Data = data.Value
	}
	if expires, ok := from[TimeToLive].(*types.AttributeValueMemberN); ok {
		seconds, err := strconv.ParseInt(expires.Value, 10, 64)
		if err != nil {
			return row, fmt.Errorf("the expiry of item %q %q: %w", row.Key.Partition, row.Key.Sort, err)
		}
		row.Expires = time.Unix(seconds, 0).UTC()
	}
	for index, schema := range Indexes {
		shard := textOf(from, schema.PartitionKey)
		if end := strings.LastIndexByte(shard, '#'); end >= 0 {
			row.Entries[index] = table.Key{Partition: shard[:end], Sort: textOf(from, schema.SortKey)}
		}
	}
	return row, nil
}
