// Package rules holds what all stores decide alike, so that a laptop refuses what DynamoDB would.
package rules

import (
	"errors"
	"fmt"
	"time"
	"unicode/utf8"

	"github.com/reprise/reprise/shared/ledger/table"
)

// MaxKeyPart is the longest part of a key: DynamoDB's limit for a sort key.
const MaxKeyPart = 1024

// ValidPart reports whether a row could have this partition or sort key. Reads by any other find nothing.
func ValidPart(part string) bool {
	return part != "" && len(part) <= MaxKeyPart && utf8.ValidString(part)
}

// ValidKey reports whether a row could have this key.
func ValidKey(key table.Key) bool { return ValidPart(key.Partition) && ValidPart(key.Sort) }

// CheckWrites refuses a call that breaks the rules of table.Table.
func CheckWrites(writes []table.Write) error {
	if len(writes) > table.MaxWrites {
		return fmt.Errorf("%d writes at once: the limit is %d", len(writes), table.MaxWrites)
	}
	for i := range writes {
		key := writes[i].Row.Key
		err := checkWrite(&writes[i])
		for j := range i {
			if writes[j].Row.Key == key {
				err = errors.New("it is named twice in one transaction")
			}
		}
		if err != nil {
			return fmt.Errorf("cannot write row %.100q %.100q: %w", key.Partition, key.Sort, err)
		}
	}
	return nil
}

func checkWrite(write *table.Write) error {
	row := &write.Row
	switch {
	case !ValidKey(row.Key):
		return fmt.Errorf("each part of a key is text of 1 to %d bytes", MaxKeyPart)
	case write.Op == table.Delete || write.Op == table.Check:
		return nil
	case write.Op != table.Put:
		return fmt.Errorf("unknown operation %d", write.Op)
	case row.Version == "" || row.Version == write.IfVersion:
		return errors.New("it needs a new version")
	case len(row.Data) > table.MaxData:
		return fmt.Errorf("it has %d bytes: the limit is %d", len(row.Data), table.MaxData)
	}
	for index, entry := range row.Entries {
		if entry != (table.Key{}) && !ValidKey(entry) {
			return fmt.Errorf("each part of its entry in index %d is text of 1 to %d bytes", index, MaxKeyPart)
		}
	}
	return nil
}

// CheckRange refuses a range without a limit.
func CheckRange(within table.Range) error {
	if within.Limit <= 0 {
		return fmt.Errorf("a query's limit must be above 0, not %d", within.Limit)
	}
	return nil
}

// CheckIndexRange refuses an index that the table lacks, or a range without a limit.
func CheckIndexRange(index table.Index, within table.Range) error {
	if index < 0 || index >= table.Indexes {
		return fmt.Errorf("the table has no index %d", index)
	}
	return CheckRange(within)
}

// Contains reports whether the key lies in the range.
func Contains(within table.Range, key table.Key) bool {
	return key.Partition == within.Partition && key.Sort > within.After &&
		(within.Before == "" || key.Sort < within.Before)
}

// Decide tests the conditions against the stored version of each write's row. It reports
// whether to apply the writes; not to, without an error, means that they have landed before.
func Decide(writes []table.Write, stored func(i int) (version string)) (apply bool, err error) {
	for i := range writes {
		version := stored(i)
		if writes[i].Op == table.Put && version == writes[i].Row.Version {
			return false, nil
		}
		if version != writes[i].IfVersion {
			err = table.ErrConflict
		}
	}
	return err == nil, err
}

// AsStored gives the row as every store returns it: empty Data is nil, and Expires is rounded
// up to a whole second, in UTC.
func AsStored(row table.Row) table.Row {
	if len(row.Data) == 0 {
		row.Data = nil
	}
	if !row.Expires.IsZero() {
		row.Expires = time.Unix(row.Expires.Add(time.Second-1).Unix(), 0).UTC()
	}
	return row
}
