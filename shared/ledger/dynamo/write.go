package dynamo

import (
	"context"
	"errors"
	"net/http"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"
	"github.com/aws/smithy-go/middleware"
	smithyhttp "github.com/aws/smithy-go/transport/http"

	"github.com/reprise/reprise/shared/ledger/internal/rules"
	"github.com/reprise/reprise/shared/ledger/table"
)

var (
	errBusy    = errors.New("the row is busy")
	errInDoubt = errors.New("the row changed after a try that got no answer")
)

// Write implements table.Table.
func (s *Store) Write(ctx context.Context, writes ...table.Write) error {
	if err := rules.CheckWrites(writes); err != nil || len(writes) == 0 {
		return err
	}
	if len(writes) == 1 && writes[0].Op == table.Check {
		rows, err := s.Get(ctx, writes[0].Row.Key)
		if err == nil && rows[0].Version != writes[0].IfVersion {
			return table.ErrConflict
		}
		return err
	}
	send := s.writeOne
	if len(writes) > 1 {
		send = s.transact
	}
	var earlier doubt
	for tries := 1; ; tries++ {
		err := send(ctx, writes, earlier.watch)
		switch {
		case errors.Is(err, table.ErrConflict) && !earlier.mayHaveLanded:
			return err
		case errors.Is(err, table.ErrConflict):
			// A conflict promises that nothing was written, and that is no longer known.
			err = errInDoubt
		case errors.Is(err, errBusy) && tries < maxTries:
			if err = s.pause(ctx, tries); err == nil {
				continue
			}
		}
		return unavailable("write rows", err)
	}
}

func condition(write *table.Write) (expression *string, values item) {
	if write.IfVersion == "" {
		return aws.String("attribute_not_exists(" + PartitionKey + ")"), nil
	}
	return aws.String(versionAttribute + " = :v"), item{":v": text(write.IfVersion)}
}

// landed reports whether the item that failed a condition is the write's own, from an earlier try.
func landed(write *table.Write, stored item) bool {
	return write.Op == table.Put && textOf(stored, versionAttribute) == write.Row.Version
}

func (s *Store) writeOne(ctx context.Context, writes []table.Write, option func(*dynamodb.Options)) (err error) {
	write := &writes[0]
	expression, values := condition(write)
	if write.Op == table.Put {
		_, err = s.client.PutItem(ctx, &dynamodb.PutItemInput{
			TableName: &s.table, Item: s.encode(rules.AsStored(write.Row)),
			ConditionExpression: expression, ExpressionAttributeValues: values,
			ReturnValuesOnConditionCheckFailure: types.ReturnValuesOnConditionCheckFailureAllOld,
		}, option)
	} else {
		_, err = s.client.DeleteItem(ctx, &dynamodb.DeleteItemInput{
			TableName: &s.table, Key: keyItem(write.Row.Key),
			ConditionExpression: expression, ExpressionAttributeValues: values,
		}, option)
	}
	if failed, ok := errors.AsType[*types.ConditionalCheckFailedException](err); ok {
		if landed(write, failed.Item) {
			return nil
		}
		return table.ErrConflict
	}
	if _, ok := errors.AsType[*types.TransactionConflictException](err); ok {
		return errBusy
	}
	return err
}

func (s *Store) transact(ctx context.Context, writes []table.Write, option func(*dynamodb.Options)) error {
	actions := make([]types.TransactWriteItem, len(writes))
	for i := range writes {
		actions[i] = s.action(&writes[i])
	}
	_, err := s.client.TransactWriteItems(ctx, &dynamodb.TransactWriteItemsInput{TransactItems: actions}, option)
	cancelled, ok := errors.AsType[*types.TransactionCanceledException](err)
	if !ok || len(cancelled.CancellationReasons) != len(writes) {
		return err
	}
	var conflict, passing bool
	for i, reason := range cancelled.CancellationReasons {
		switch aws.ToString(reason.Code) {
		case "ConditionalCheckFailed":
			if landed(&writes[i], reason.Item) {
				return nil
			}
			conflict = true
		case "TransactionConflict", "ThrottlingError", "ProvisionedThroughputExceeded":
			passing = true
		}
	}
	switch {
	case conflict:
		return table.ErrConflict
	case passing:
		return errors.Join(errBusy, err)
	}
	return err
}

func (s *Store) action(write *table.Write) types.TransactWriteItem {
	expression, values := condition(write)
	switch write.Op {
	case table.Put:
		return types.TransactWriteItem{Put: &types.Put{
			TableName: &s.table, Item: s.encode(rules.AsStored(write.Row)),
			ConditionExpression: expression, ExpressionAttributeValues: values,
			ReturnValuesOnConditionCheckFailure: types.ReturnValuesOnConditionCheckFailureAllOld,
		}}
	case table.Delete:
		return types.TransactWriteItem{Delete: &types.Delete{
			TableName: &s.table, Key: keyItem(write.Row.Key), ConditionExpression: expression, ExpressionAttributeValues: values,
		}}
	default:
		return types.TransactWriteItem{ConditionCheck: &types.ConditionCheck{
			TableName: &s.table, Key: keyItem(write.Row.Key), ConditionExpression: expression, ExpressionAttributeValues: values,
		}}
	}
}

// doubt notes whether one of the SDK's own tries at a write failed without being refused.
type doubt struct{ mayHaveLanded bool }

func (d *doubt) watch(options *dynamodb.Options) {
	options.APIOptions = append(options.APIOptions, func(stack *middleware.Stack) error {
		return stack.Finalize.Insert(middleware.FinalizeMiddlewareFunc("NoteDoubt", d.eachTry), "Retry", middleware.After)
	})
}

func (d *doubt) eachTry(ctx context.Context, in middleware.FinalizeInput, next middleware.FinalizeHandler) (middleware.FinalizeOutput, middleware.Metadata, error) {
	out, metadata, err := next.HandleFinalize(ctx, in)
	if reply, ok := errors.AsType[*smithyhttp.ResponseError](err); err != nil && (!ok || reply.HTTPStatusCode() != http.StatusBadRequest) {
		d.mayHaveLanded = true
	}
	return out, metadata, err
}
