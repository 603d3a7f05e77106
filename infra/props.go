package infra

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/aws/aws-cdk-go/awscdk/v2/awscertificatemanager"
	"github.com/aws/aws-cdk-go/awscdk/v2/awsec2"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awslogs"

	"github.com/reprise/reprise/shared/ledger/dynamo"
	"github.com/reprise/reprise/shared/node"
)

// Props are the construct's settings. Only Project must be given.
type Props struct {
	// Project is the folder of workflow files.
	Project string

	// Env names one of the environments of reprise.yaml, if any. The stack's name must hold it.
	Env string
	// Nodes are the Go nodes that `uses` may take, and StepPackage is the main package that
	// serves them through steplambda.Main, as `go build` takes it.
	Nodes       node.Registry
	StepPackage string

	// Retention is how long an ended run is kept: 90 days if left out.
	Retention time.Duration
	// LogRetention is how long the logs of the functions and the API are kept: a month if left out.
	LogRetention awslogs.RetentionDays
	// MemoryMB is each function's memory: 1,024 if left out.
	MemoryMB int
	// IndexShards is how many DynamoDB partitions share each list of runs: 16 if left out, which
	// serves a few thousand runs a second. It may be raised, but never lowered.
	IndexShards int
	// WebhookRate is how many deliveries a second all webhooks together may get: 200 if left out.
	WebhookRate int
	// SecretPrefix stands before a secret's name in Secrets Manager: reprise/STACK/ if left out.
	SecretPrefix string
	// AlarmEmail, if set, is subscribed to the alarms.
	AlarmEmail string
	// VPC, if set, holds the step function, in Subnets and with SecurityGroups if those are given. It
	// needs a NAT, or endpoints, to reach DynamoDB, S3, Secrets Manager and your services.
	VPC            awsec2.IVpc
	Subnets        *awsec2.SubnetSelection
	SecurityGroups []awsec2.ISecurityGroup
	// DomainName, if set, is the address of the API and the console. Its Certificate must be in the stack's region.
	DomainName  string
	Certificate awscertificatemanager.ICertificate

	// Tracing holds OpenTelemetry's variables, such as OTEL_EXPORTER_OTLP_ENDPOINT, for the functions that export spans.
	Tracing map[string]string
	// SmokeTest adds the workflow reprise-smoke-test, which scripts/smoke runs.
	SmokeTest bool
	// OIDC names your own issuer. Without it, the stack makes a Cognito user pool.
	OIDC *OIDC
}

// OIDC is an issuer at which people sign in to the console. Register a public client there (code
// flow with PKCE, no secret) whose callback is the API's address with a final slash.
type OIDC struct {
	Issuer   string
	ClientID string
	// Scope must be in an access token for the API to take it. ID tokens lack it, and are refused.
	Scope string
	// Audience is the `aud` of the issuer's access tokens: ClientID if left out.
	Audience string
	// NameClaim is the claim that goes on the record and is matched against a gate's
	// `approvers`: `sub` if left out. Choose one that users cannot change.
	NameClaim string
}

func (p Props) withDefaults(stackName string) (Props, error) {
	p.Retention = cmp.Or(p.Retention, 90*24*time.Hour)
	p.LogRetention = cmp.Or(p.LogRetention, awslogs.RetentionDays_ONE_MONTH)
	p.MemoryMB = cmp.Or(p.MemoryMB, 1024)
	p.IndexShards = cmp.Or(p.IndexShards, dynamo.DefaultShards)
	p.WebhookRate = cmp.Or(p.WebhookRate, 200)
	if p.SecretPrefix != "" && p.Env != "" {
		p.SecretPrefix += p.Env + "/"
	}
	p.SecretPrefix = cmp.Or(p.SecretPrefix, "reprise/"+stackName+"/")
	switch {
	case !strings.Contains(strings.ToLower(stackName), p.Env) && !*awscdk.Token_IsUnresolved(stackName):
		return p, fmt.Errorf("the environment %s needs a stack of its own, and would overwrite %s: name the stack with infra.StackName", p.Env, stackName)
	case slices.ContainsFunc(slices.Collect(maps.Keys(p.Tracing)), func(name string) bool { return !strings.HasPrefix(name, "OTEL_") }):
		return p, errors.New("the names in Tracing must start with OTEL_")
	case p.Project == "":
		return p, errors.New("the construct needs Project, the folder of workflow files")
	case len(p.Nodes.Names()) > 0 && p.StepPackage == "":
		return p, fmt.Errorf("the nodes %s need StepPackage, the main package that serves them", strings.Join(p.Nodes.Names(), ", "))
	case p.Retention < time.Hour:
		return p, fmt.Errorf("the retention is %s, and must be an hour or more", p.Retention)
	case p.MemoryMB < 128 || p.MemoryMB > 10240:
		return p, fmt.Errorf("MemoryMB is %d, and must be from 128 to 10,240", p.MemoryMB)
	case p.IndexShards < dynamo.DefaultShards:
		return p, fmt.Errorf("IndexShards is %d, and must be %d or more", p.IndexShards, dynamo.DefaultShards)
	case p.WebhookRate < 1:
		return p, fmt.Errorf("WebhookRate is %d, and must be 1 or more", p.WebhookRate)
	case strings.ContainsAny(p.SecretPrefix, "*?"):
		return p, fmt.Errorf("the secret prefix %q holds a wildcard", p.SecretPrefix)
	case p.VPC == nil && (p.Subnets != nil || len(p.SecurityGroups) > 0):
		return p, errors.New("the settings Subnets and SecurityGroups need VPC")
	case (p.DomainName == "") != (p.Certificate == nil):
		return p, errors.New("a domain needs both DomainName and Certificate")
	case p.OIDC == nil:
		return p, nil
	case p.OIDC.ClientID == "" || p.OIDC.Scope == "" || p.OIDC.Issuer == "":
		return p, errors.New("your own OIDC issuer needs all of Issuer, ClientID and Scope")
	case !strings.HasPrefix(p.OIDC.Issuer, "https://") && !*awscdk.Token_IsUnresolved(p.OIDC.Issuer):
		return p, fmt.Errorf("the OIDC issuer is %q, and must be an address that starts with https://", p.OIDC.Issuer)
	case len(strings.Fields(p.OIDC.Scope)) != 1:
		return p, fmt.Errorf("the OIDC scope is %q, and must be one word: API Gateway lets in a token with any one of several", p.OIDC.Scope)
	}
	return p, nil
}
