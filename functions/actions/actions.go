// Package actions puts together the actions that reach outside Reprise, for a laptop and for AWS.
// `memory` and `dead_letter` work on the ledger, and are not among them.
package actions

import (
	"context"
	"os"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/config"

	"github.com/reprise/reprise/functions/actions/email"
	"github.com/reprise/reprise/functions/actions/httpaction"
	"github.com/reprise/reprise/functions/actions/lambdaaction"
	"github.com/reprise/reprise/functions/actions/slack"
	"github.com/reprise/reprise/functions/actions/uses"
	"github.com/reprise/reprise/shared/action"
	"github.com/reprise/reprise/shared/clock"
	"github.com/reprise/reprise/shared/node"
	"github.com/reprise/reprise/shared/workflow"
)

// Local gives the nodes for a laptop. Email goes to the server at REPRISE_SMTP_URL, and AWS
// credentials are looked for only when a `lambda` step runs.
func Local(now clock.Clock, registry node.Registry) action.Nodes {
	web := httpaction.New(httpaction.Config{Clock: now})
	return action.Nodes{
		workflow.HTTP:   web,
		workflow.Slack:  slack.Node{HTTP: web},
		workflow.Email:  email.SMTP{URL: os.Getenv(email.URLVariable), Clock: now},
		workflow.Lambda: lambdaaction.New(func(ctx context.Context) (aws.Config, error) { return config.LoadDefaultConfig(ctx) }),
		workflow.Uses:   uses.Node{Registry: registry},
	}
}

// AWS gives the nodes for the step function. Email goes through SES, local addresses are refused,
// and no client is built before a step needs it.
func AWS(settings aws.Config, registry node.Registry) action.Nodes {
	load := func(context.Context) (aws.Config, error) { return settings, nil }
	web := httpaction.New(httpaction.Config{Allow: httpaction.RefuseLocal})
	return action.Nodes{
		workflow.HTTP:   web,
		workflow.Slack:  slack.Node{HTTP: web},
		workflow.Email:  email.NewSES(load),
		workflow.Lambda: lambdaaction.New(load),
		workflow.Uses:   uses.Node{Registry: registry},
	}
}
