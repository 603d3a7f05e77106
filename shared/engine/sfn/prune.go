package sfn

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	states "github.com/aws/aws-sdk-go-v2/service/sfn"
	"github.com/aws/aws-sdk-go-v2/service/sfn/types"
)

// VersionClient is the part of the SDK's client that a Pruner calls.
type VersionClient interface {
	ListStateMachines(context.Context, *states.ListStateMachinesInput, ...func(*states.Options)) (*states.ListStateMachinesOutput, error)
	ListStateMachineVersions(context.Context, *states.ListStateMachineVersionsInput, ...func(*states.Options)) (*states.ListStateMachineVersionsOutput, error)
	DeleteStateMachineVersion(context.Context, *states.DeleteStateMachineVersionInput, ...func(*states.Options)) (*states.DeleteStateMachineVersionOutput, error)
}

// QuietTime is how long a machine is left alone after it got a version. Until a deploy has ended
// or been rolled back, the functions do not agree on which version is current.
const QuietTime = 6 * time.Hour

const pageSize = 1000

// Pruner deletes the versions that nothing needs, since a machine can hold only 1,000.
type Pruner struct {
	Client VersionClient
	// Marker is in the name of every machine of the deployment, those of removed workflows too.
	Marker string
	// Needed reports whether a version is current, or named by a run that is still kept.
	Needed func(ctx context.Context, version string) (bool, error)
}

// Machines lists the ARNs of the deployment's machines.
func (p Pruner) Machines(ctx context.Context) ([]string, error) {
	var machines []string
	for pages := states.NewListStateMachinesPaginator(p.Client, &states.ListStateMachinesInput{MaxResults: pageSize}); pages.HasMorePages(); {
		page, err := pages.NextPage(ctx)
		if err != nil {
			return nil, fmt.Errorf("list the state machines: %w", err)
		}
		for _, machine := range page.StateMachines {
			if strings.Contains(*machine.Name, p.Marker) {
				machines = append(machines, *machine.StateMachineArn)
			}
		}
	}
	return machines, nil
}

// Prune deletes a machine's needless versions, never its newest, and returns their ARNs.
func (p Pruner) Prune(ctx context.Context, machine string, now time.Time) (deleted []string, err error) {
	versions, err := p.newestFirst(ctx, machine)
	if err != nil || len(versions) == 0 || now.Sub(*versions[0].CreationDate) < QuietTime {
		return nil, err
	}
	for _, version := range versions[1:] {
		arn := version.StateMachineVersionArn
		needed, err := p.Needed(ctx, *arn)
		if err != nil {
			return deleted, err
		}
		if needed {
			continue
		}
		if _, err := p.Client.DeleteStateMachineVersion(ctx, &states.DeleteStateMachineVersionInput{StateMachineVersionArn: arn}); err != nil {
			return deleted, fmt.Errorf("delete %s: %w", *arn, err)
		}
		deleted = append(deleted, *arn)
	}
	return deleted, nil
}

func (p Pruner) newestFirst(ctx context.Context, machine string) ([]types.StateMachineVersionListItem, error) {
	var versions []types.StateMachineVersionListItem
	input := states.ListStateMachineVersionsInput{StateMachineArn: &machine, MaxResults: pageSize}
	for {
		page, err := p.Client.ListStateMachineVersions(ctx, &input)
		if err != nil {
			return nil, fmt.Errorf("list the versions of %s: %w", machine, err)
		}
		versions = append(versions, page.StateMachineVersions...)
		if input.NextToken = page.NextToken; input.NextToken == nil {
			break
		}
	}
	slices.SortFunc(versions, func(a, b types.StateMachineVersionListItem) int { return b.CreationDate.Compare(*a.CreationDate) })
	return versions, nil
}
