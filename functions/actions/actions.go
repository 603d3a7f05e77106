// Package actions lists the actions, and makes their nodes for a laptop and for AWS.
package actions

import (
	"context"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/config"

	"github.com/reprise/reprise/functions/actions/deadletter"
	"github.com/reprise/reprise/functions/actions/email"
	"github.com/reprise/reprise/functions/actions/emit"
	"github.com/reprise/reprise/functions/actions/eventbridgeaction"
	"github.com/reprise/reprise/functions/actions/httpaction"
	"github.com/reprise/reprise/functions/actions/lambdaaction"
	"github.com/reprise/reprise/functions/actions/memory"
	"github.com/reprise/reprise/functions/actions/s3action"
	"github.com/reprise/reprise/functions/actions/slack"
	"github.com/reprise/reprise/functions/actions/snsaction"
	"github.com/reprise/reprise/functions/actions/sqsaction"
	"github.com/reprise/reprise/functions/actions/uses"
	"github.com/reprise/reprise/shared/action"
	"github.com/reprise/reprise/shared/clock"
	"github.com/reprise/reprise/shared/node"
)

// All lists the actions in the manual's order. The parser, the editor schema, the core, the API,
// workflow tests and the stack learn of an action from here.
var All = action.Specs{
	httpaction.Spec,
	memory.Spec,
	slack.Spec,
	email.Spec,
	lambdaaction.Spec,
	sqsaction.Spec,
	snsaction.Spec,
	eventbridgeaction.Spec,
	s3action.Spec,
	emit.Spec,
	deadletter.Spec,
	uses.Spec,
}

// outward leaves out the actions that work on the ledger, whose nodes the system makes.
var outward = []action.Reach{action.Service, action.Web, action.Program}

// Local gives the nodes for a laptop. AWS credentials are looked for only when a step needs them.
func Local(now clock.Clock, registry node.Registry) action.Nodes {
	account := func(ctx context.Context) (aws.Config, error) { return config.LoadDefaultConfig(ctx) }
	return All.Nodes(action.Env{
		Clock: now, Registry: registry, OnLaptop: true, AWS: account, HTTP: httpaction.New(httpaction.Config{Clock: now, AWS: account}),
	}, outward...)
}

// AWS gives the nodes for the step function. Local addresses are refused, and no client is built
// before a step needs it.
func AWS(settings aws.Config, ledgerBucket string, registry node.Registry) action.Nodes {
	account := func(context.Context) (aws.Config, error) { return settings, nil }
	return All.Nodes(action.Env{
		Clock: clock.Real{}, Registry: registry, LedgerBucket: ledgerBucket, AWS: account, HTTP: httpaction.New(httpaction.Config{Allow: httpaction.RefuseLocal, AWS: account}),
	}, outward...)
}
