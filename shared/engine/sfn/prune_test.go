package sfn_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	states "github.com/aws/aws-sdk-go-v2/service/sfn"
	"github.com/aws/aws-sdk-go-v2/service/sfn/types"

	"github.com/reprise/reprise/shared/engine/sfn"
)

var now = time.Date(2027, 1, 8, 12, 0, 0, 0, time.UTC)

// account lists one thing a page. ages holds the age of each version, from number 1.
type account struct {
	names   []string
	ages    []time.Duration
	deleted []string
}

func page(token *string, total int) (at int, next *string) {
	at, _ = strconv.Atoi(aws.ToString(token))
	if at+1 < total {
		next = aws.String(strconv.Itoa(at + 1))
	}
	return at, next
}

func (a *account) ListStateMachines(_ context.Context, in *states.ListStateMachinesInput, _ ...func(*states.Options)) (*states.ListStateMachinesOutput, error) {
	at, next := page(in.NextToken, len(a.names))
	item := types.StateMachineListItem{Name: &a.names[at], StateMachineArn: aws.String(machines + a.names[at])}
	return &states.ListStateMachinesOutput{StateMachines: []types.StateMachineListItem{item}, NextToken: next}, nil
}

func (a *account) ListStateMachineVersions(_ context.Context, in *states.ListStateMachineVersionsInput, _ ...func(*states.Options)) (*states.ListStateMachineVersionsOutput, error) {
	at, next := page(in.NextToken, len(a.ages))
	item := types.StateMachineVersionListItem{
		StateMachineVersionArn: aws.String(fmt.Sprintf("%s:%d", *in.StateMachineArn, at+1)), CreationDate: aws.Time(now.Add(-a.ages[at])),
	}
	return &states.ListStateMachineVersionsOutput{StateMachineVersions: []types.StateMachineVersionListItem{item}, NextToken: next}, nil
}

func (a *account) DeleteStateMachineVersion(_ context.Context, in *states.DeleteStateMachineVersionInput, _ ...func(*states.Options)) (*states.DeleteStateMachineVersionOutput, error) {
	a.deleted = append(a.deleted, *in.StateMachineVersionArn)
	return nil, nil
}

func TestMachinesAreThoseOfTheDeployment(t *testing.T) {
	client := &account{names: []string{"Reprise1Checkout-a", "Reprise2Checkout-b", "Theirs", "Reprise1Removed-c"}}
	got, err := sfn.Pruner{Client: client, Marker: "Reprise1"}.Machines(t.Context())
	if want := []string{machines + "Reprise1Checkout-a", machines + "Reprise1Removed-c"}; err != nil || !slices.Equal(got, want) {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestPrune(t *testing.T) {
	const day = 24 * time.Hour
	onlySecond := func(_ context.Context, version string) (bool, error) { return version == "m:2", nil }
	unreachable := func(context.Context, string) (bool, error) { return false, errors.New("the ledger is down") }
	for name, c := range map[string]struct {
		ages   []time.Duration
		needed func(context.Context, string) (bool, error)
		want   []string
		fails  bool
	}{
		"keeps the newest and the needed": {[]time.Duration{9 * day, 8 * day, 7 * day, day}, onlySecond, []string{"m:3", "m:1"}, false},
		"waits out a deploy":              {[]time.Duration{9 * day, 8 * day, time.Minute}, onlySecond, nil, false},
		"deletes nothing when unsure":     {[]time.Duration{9 * day, day}, unreachable, nil, true},
	} {
		t.Run(name, func(t *testing.T) {
			client := &account{ages: c.ages}
			deleted, err := sfn.Pruner{Client: client, Needed: c.needed}.Prune(t.Context(), "m", now)
			if (err != nil) != c.fails || !slices.Equal(client.deleted, c.want) || !slices.Equal(deleted, c.want) {
				t.Errorf("deleted %v and reported %v, %v; want %v", client.deleted, deleted, err, c.want)
			}
		})
	}
}
